"""Nothing of a user's is lost, overwritten or changed behind their back."""

import errno
import gzip
import os
import shutil
import subprocess
import sys
import tempfile

import pandas as pd
import pytest

from reproscope.components.catalogue import PAGES
from reproscope.components.cli import run_command
from reproscope.components.outline import REVISION
from reproscope.components.web.forms import fill
from reproscope.data import library
from tests.inline import Site
from tests.server import ROOT
from tests.studies import TITLE, Study

UNITS = pd.DataFrame({"x": [1, 5, 2, 9, 4, 7], "y": [3, 1, 8, 2, 9, 4.5]}, [*"abcdef"])


@pytest.fixture
def site(tmp_path):
    site = Site(tmp_path)
    site.token = site.member.start(Study("tables").archive())
    site.twin = site.member.finished(site.token)
    return site


def restarted(site):
    later = Site(site.workspace.store.folder)
    later.workspace.tidy()
    return later


def command(*words):
    return run_command([*map(str, words)])


def test_a_users_own_cache_folder_is_left_alone(tmp_path):
    own = [tmp_path / "cache" / name for name in ("cache.db", "thesis.val", "ab/cd/notes.val")]
    for path in own:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("mine")
    site = Site(tmp_path)
    site.workspace.tidy()
    site.member.send("upload", UNITS.to_csv().encode())
    site.workspace.delete_upload(site.workspace.store.uploads.all()[0])
    assert [path.read_text() for path in own] == ["mine"] * 3


def test_results_whose_links_are_gone_are_offered_back(site):
    shutil.rmtree(site.workspace.store.folder / "links")
    later = restarted(site)
    assert "1 result found without a record" in later.member.page("/results").text
    later.member.trigger("restore-results", {"restore-results": 1})
    (link,) = later.workspace.store.links.all()
    twin = later.member.finished(link.id)
    assert [twin[part] for part in ("tables", "specification")] == [
        site.twin[part] for part in ("tables", "specification")
    ]


def test_files_whose_records_are_gone_are_offered_back_by_name(site):
    names = {upload.name for upload in site.workspace.store.uploads.all()}
    shutil.rmtree(site.workspace.store.folder / "uploads")
    later = restarted(site)
    assert "2 files found without a record" in later.member.page("/library").text
    later.member.trigger("restore-files", {"restore-files": 1})
    assert {upload.name for upload in later.workspace.store.uploads.all()} == names


def test_saving_a_title_keeps_a_colleagues_note_and_a_clash_is_shown(site):
    def save(**texts):
        opened = {"title": TITLE, "note": TITLE}
        return site.member.press(site.token, "save", edited=opened, **opened | texts)

    save(note="theirs")
    save(title="mine")
    assert "Their note: theirs" in str(save(note="mine")["clash"])
    link = site.workspace.store.links.get(site.token)
    assert (link.title, link.note) == ("mine", "theirs")


def test_a_renamed_file_finds_its_results_which_can_be_deleted_with_it(site):
    upload = site.workspace.store.uploads.all()[0]
    site.workspace.store.uploads.update(upload.id, name="renamed.csv")
    assert site.token in site.member.trigger("find-result", {"find-result": "renamed"}).text
    assert site.token in site.member.page(f"/library/{upload.id}").text
    values = {"delete-with-results": 1, "reading-of": {"id": upload.id}}
    site.member.trigger("delete-upload", values | {"made-from": [site.token]})
    assert site.workspace.store.links.all() == []
    assert site.workspace.store.results.keys() == set()


def test_revoking_asks_first(site):
    assert '"data-confirm":"Revoke this link?' in site.member.page(f"/r/{site.token}").text


def test_a_damaged_result_is_computed_again(site):
    for path in (site.workspace.store.folder / "results").glob("*/*.parquet"):
        path.write_bytes(b"")
    site.member.page(f"/r/{site.token}")
    assert site.member.finished(site.token) == site.twin


def test_a_revised_method_is_announced_and_the_old_result_stays(site, monkeypatch):
    model = type(Study("tables").specification)
    assert REVISION not in site.member.page(f"/r/{site.token}").text
    monkeypatch.setattr(model, "method_version", model.method_version + 1)
    assert REVISION in site.member.page(f"/r/{site.token}").text
    again = site.member.press(site.token, "rerun")["go"]["data"]["href"].rpartition("/")[2]
    assert site.member.finished(site.token) == site.twin
    assert site.member.finished(again) == site.twin | {"title": f"{TITLE} (revised method)"}
    assert len(site.workspace.store.results.keys()) == 2


def test_a_good_upload_outlives_a_full_disk(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    site = Site(tmp_path)
    with monkeypatch.context() as meanwhile:
        meanwhile.setattr(library, "read", full)
        site.member.send("upload", UNITS.to_csv().encode())
        (upload,) = site.workspace.store.uploads.all()
        page = site.member.page(f"/library/{upload.id}").text
        assert "disk is full" in page and "delete-upload" in page
    assert site.workspace.read_upload(upload).error is None


def test_a_full_disk_leaves_the_previous_run_whole(tmp_path, monkeypatch, capsys):
    def contents():
        return {path.name: path.read_bytes() for path in (tmp_path / "out").iterdir()}

    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    UNITS.to_csv(units := tmp_path / "units.csv")
    assert command("tables", units, units, "--out", tmp_path / "out") == 0
    before = contents()
    monkeypatch.setattr(os, "fsync", full)
    assert command("tables", units, units, "--seed", 1, "--out", tmp_path / "out") == 2
    assert "disk is full" in capsys.readouterr().err
    assert contents() == before


def test_one_workbook_supplies_two_worksheets(tmp_path):
    with pd.ExcelWriter(book := tmp_path / "book.xlsx") as writer:
        UNITS.to_excel(writer, sheet_name="May")
        (UNITS**2).to_excel(writer, sheet_name="June")
    assert command("tables", f"{book}#May", f"{book}#June", "--out", tmp_path / "out") == 0
    site = Site(tmp_path / "data")
    upload = site.member.send("upload", book.read_bytes(), book.name).json["id"]

    def ask(form):
        return [form.load(form.file(name, name, "matrix")).values.max() for name in "ab"]

    with site.app.server.test_request_context():
        _, largest = fill(ask, {"a": upload, "b": f"{upload}#June"})
    assert largest == [9, 81]


def test_a_renamed_file_keeps_its_settings(tmp_path):
    site = Site(tmp_path)
    fields = Study("rankings").specification.model_dump()
    study = Study("rankings", a=[fields["a"][0] | {"top": "lowest"}])
    token = site.member.start(study.archive())
    answers = site.member.press(token, "copy")["drafts"]["data"]["rankings"]
    for n, upload in enumerate(site.workspace.store.uploads.all()):
        site.workspace.store.uploads.update(upload.id, name=f"renamed {n}")
    with site.app.server.test_request_context():
        assert fill(PAGES["rankings"].form, answers)[1].a[0].top == "lowest"
    site.member.finished(token)


def test_output_need_not_be_utf8(tmp_path):
    UNITS.to_csv(units := tmp_path / "units.csv")
    words = [sys.executable, ROOT / "app.py", "tables", units, units, "--out", tmp_path / "out"]
    printed = subprocess.check_output(words, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert rb"\u03bb" in printed


def test_temporary_files_lie_in_the_data_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    site = Site(tmp_path / "data")
    site.workspace.store.disk.hold_temporary_files()
    assert site.member.send("upload", gzip.compress(UNITS.to_csv().encode())).json["description"]


def test_a_section_that_was_replaced_as_it_asked_is_left_alone(site):
    answer = site.member.trigger("section", {"token": site.token, "view": None})
    assert answer.status_code in (200, 204) and "sendNotifications" not in answer.text


def test_a_rerun_says_what_differs_and_unreadable_settings_stop_nothing(site):
    first, second = (Study("tables", resamples=n).specification for n in (100, 7))
    fields = {"specification": {"kind": "tables", "?": 1}, "title": first.title()}
    site.workspace.store.links.create(key="tables-1-0", **fields)
    links = [site.workspace.start(each) for each in (first, second)]
    titles = [site.member.finished(link.id)["title"] for link in links]
    assert titles == [first.title(), f"{first.title()} (resamples: 7)"]
    assert links[1].id in site.member.trigger("find-result", {"find-result": "u0.csv"}).text
