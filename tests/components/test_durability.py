"""Kills, full disks, quotas and deletion."""

import errno
import os
import shutil
from pathlib import Path

import pytest

from reproscope.compute.jobs import tasks
from tests.inline import Site
from tests.killing import Ordeal, has_ended
from tests.server import Server, eventually
from tests.studies import TITLE, Study

MATRIX = b"gene,first,second\n" + b"".join(b"private%d,%d,2.5\n" % (n, n) for n in range(6000))


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)


def stored(site):
    folders = "files", "uploads", "links", "results", "reproscope-staging"
    return [path for name in folders for path in (site.workspace.store.folder / name).iterdir()]


def test_a_killed_server_loses_nothing_and_its_work_can_be_run_again(tmp_path):
    with Server(tmp_path / "data") as server:
        ordeal = Ordeal(server)
        for moment in "upload", "job", "save":
            ordeal.kill_during(moment)
        last = ordeal.store.links.all()[0].id
        ordeal.caller.press(last, "resume")
        assert ordeal.caller.finished(last)["tables"]["pairs"]
        children = server.children()
    assert server.process.returncode == 0
    eventually(lambda: all(map(has_ended, children)), 30)
    assert " ERROR " not in server.log.read_text()


def test_pieces_make_the_file_and_a_lost_piece_leaves_nothing(site):
    def send(start, end, transfer="ab"):
        place = {"size": len(MATRIX), "transfer": transfer, "offset": start}
        return site.member.send("upload", MATRIX[start:end], "../../m.csv", **place)

    send(0, 100)
    assert "interrupted" in send(200, 300).text
    assert "hexadecimal" in send(0, 100, "../x").text
    assert "limit is" in site.member.send("upload", b"", size=10**12).text
    assert stored(site) == []
    assert [send(0, 0).json, send(0, 100).json] == [{}, {}]
    assert send(100, None).json["description"]["n_features"] == 6000
    (upload,) = site.workspace.store.uploads.all()
    assert site.workspace.store.uploads.path(upload.source()).read_bytes() == MATRIX


def test_the_quota_holds_for_uploads_side_by_side_and_for_runs(tmp_path):
    site = Site(tmp_path, quota_bytes=len(MATRIX) + 1000)
    first, second = ({"size": len(MATRIX), "transfer": name} for name in "ab")
    assert site.member.send("upload", b"", **first).json == {}
    assert site.member.send("upload", b"", **second).json == {}
    assert site.member.send("upload", MATRIX[:2000], **second).json == {}
    assert "--quota-gb" in site.member.send("upload", MATRIX, **first).text
    assert site.member.send("upload", MATRIX[2000:], offset=2000, **second).json["id"]
    assert "--quota-gb" in site.member.send("import", Study("kappa").archive()).text
    assert site.workspace.store.links.all() == []


def test_a_full_disk_is_named_and_can_be_freed(site, monkeypatch):
    token = site.member.start(Study("tables").archive())
    twin = site.member.finished(token)

    def full(*_, **__):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(Path, "mkdir", full)
    assert "disk is full" in site.member.send("upload", MATRIX).text
    edit = {"edited": {"title": TITLE, "note": ""}, "title": "new", "note": ""}
    assert "disk is full" in str(site.member.press(token, "save", **edit))
    usage = shutil.disk_usage(".")._replace(free=0)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    assert "disk is full" in site.member.send("upload", b"", size=10**9).text
    assert site.member.finished(token) == twin
    site.member.press(token, "delete")
    for upload in site.workspace.store.uploads.all():
        site.workspace.delete_upload(upload)
    assert stored(site) == []


def test_deleting_leaves_no_trace(site):
    specification = Study("agreement").add_to(site.workspace)
    site.workspace.preview(specification)
    first, second = (site.workspace.start(specification) for _ in range(2))
    site.member.finished(first.id)
    eventually(lambda: not site.workspace._queue.find(first.key, first.id))
    site.workspace.delete(first)
    assert site.member.finished(second.id)
    site.workspace.delete(second)
    assert site.holds("<em>liver")
    for upload in site.workspace.store.uploads.all():
        site.workspace.delete_upload(upload)
    assert stored(site) == []
    assert not site.holds("<em>")


def test_a_job_that_outlives_its_link_and_inputs_keeps_nothing(site, monkeypatch):
    specification = Study("tables").add_to(site.workspace)
    library, run = tasks._open(site.workspace.settings).library, type(specification).run

    def deleted_meanwhile(self, context):
        results, source = list(run(self, context)), self.sources()[0]
        matrix = context.load(source)
        site.workspace.delete(site.workspace.store.links.all()[0])
        for upload in site.workspace.store.uploads.all():
            site.workspace.delete_upload(upload)
        library._keep(source, matrix)
        yield from results

    monkeypatch.setattr(type(specification), "run", deleted_meanwhile)
    site.workspace.start(specification)
    eventually(lambda: not site.workspace._queue._unfinished)
    assert stored(site) == []
    assert not site.holds("<em>")


def test_a_repeat_comes_from_the_store_even_without_the_cache(site):
    archive = Study("tables").archive()
    twin = site.member.finished(site.member.start(archive))
    shutil.rmtree(site.workspace.store.folder / "cache")
    later = Site(site.workspace.store.folder)
    later.workspace.workers.use = None
    assert later.member.get(f"/r/{later.member.start(archive)}.json").json == twin
