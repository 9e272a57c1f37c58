"""Stores written by earlier releases must open, and show what they showed."""

import json
import shutil

import pytest

from reproscope.components.cli import run_command
from reproscope.components.outline import outline
from tests.inline import Site
from tests.make_store import FIXTURES, fingerprint

RELEASED = [int(path.name.removeprefix("store-")) for path in sorted(FIXTURES.glob("store-*"))]


@pytest.mark.parametrize("version", RELEASED)
def test_every_result_opens_whole(version, tmp_path):
    folder = shutil.copytree(FIXTURES / f"store-{version}", tmp_path / "store")
    expected, site = json.loads((folder / "fingerprints.json").read_text()), Site(folder)
    site.workspace.tidy()
    site.workspace.workers.use = None  # nothing may be computed again
    links, caller = site.workspace.store.links.all(), site.member
    assert {link.id: fingerprint(caller.finished(link.id)) for link in links} == expected
    for link in links:
        page = caller.page(f"/r/{link.id}").text
        assert "sendNotifications" not in page
        sections = outline(link.specification["kind"], site.workspace.store.results.load(link.key))
        assert len(sections) > 2
        for section in sections:
            assert section.blocks({}) and f'"section":"{section.name}"' in page
        for download in "report.html", "tables.zip", "analysis.zip":
            assert caller.get(f"/r/{link.id}/{download}").status_code == 200
        assert caller.press(link.id, "copy").keys() == {"drafts", "go"}


@pytest.mark.parametrize("export", sorted(FIXTURES.glob("exports-*/*.json")), ids=lambda p: p.stem)
def test_every_export_replays(export, tmp_path):
    store = FIXTURES / export.parent.name.replace("exports", "store")
    assert run_command([*map(str, ["run", export, "--data-dir", store, "--out", tmp_path])]) == 0
    replayed, stored = (json.loads(p.read_bytes()) for p in (tmp_path / "result.json", export))
    assert replayed["title"] == stored["title"] and any(replayed["tables"].values())
