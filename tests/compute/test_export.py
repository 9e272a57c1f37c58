import io
import json
import pickle
import random
import zipfile
from contextlib import suppress

import pytest

from reproscope.compute import export as exchange
from reproscope.compute.export import MANIFEST, import_analysis
from reproscope.data.errors import InputError
from reproscope.data.store import Store
from tests.studies import TITLE, Study

STUDY = Study("tables")
with zipfile.ZipFile(io.BytesIO(STUDY.archive())) as _archive:
    MEMBERS = {name: _archive.read(name) for name in _archive.namelist()}
INPUT = list(MEMBERS)[1]


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "deep" / "store")


def imported(store, content):
    (path := store.disk.staging / "export").write_bytes(content)
    try:
        return import_analysis(path, "export.zip", store.uploads)
    finally:
        path.unlink()


def packed(members, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", compression) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def manifest(specification=(), **changes):
    fields = json.loads(MEMBERS[MANIFEST]) | changes
    fields["specification"].update(specification)
    return json.dumps(fields).encode()


def test_an_archive_brings_its_inputs_once(store):
    for _ in range(2):
        exported = imported(store, STUDY.archive())
        assert (exported.specification, exported.title) == (STUDY.specification, TITLE)
        assert {u.source() for u in store.uploads.all()} == set(STUDY.specification.sources())
        assert len(store.uploads.all()) == 2


def test_no_name_in_an_archive_is_used_as_a_path(store, tmp_path):
    link = zipfile.ZipInfo("inputs/link")
    link.external_attr = 0o120777 << 16
    names = ["../out", "../../out", str(tmp_path / "out"), "inputs/../../out", "store.json", link]
    renamed = MEMBERS[MANIFEST].replace(b"<em>u0.csv", b"../../../out")
    members = MEMBERS | {MANIFEST: renamed} | dict.fromkeys(names, "..")
    imported(store, packed(members))
    written = {p.relative_to(store.folder) for p in tmp_path.rglob("*") if p.is_file()}
    assert sorted(path.parts[0] for path in written) == sorted([*["files", "uploads"] * 2])
    assert not Store(store.folder).uploads.damaged()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not an exported"),
        (b"[]", "not an exported"),
        (b"[" * 100_000, "not an exported"),
        (pickle.dumps(print), "not an exported"),
        (manifest(title="\ud800"), "not an exported"),
        (manifest(versions=3), "not an exported"),
        (packed({"other": ""}), "not an exported"),
        (packed(MEMBERS, zipfile.ZIP_BZIP2), "not an exported"),
        (packed(MEMBERS | {MANIFEST: b" " * 10**7 * 2 + MEMBERS[MANIFEST]}), "not an exported"),
        (packed(MEMBERS | {INPUT: "changed"}), "hash differs"),
        (manifest(format=99), "later ReproScope"),
        (manifest({"kind": "os.system"}), "no analysis called"),
        (manifest({"resamples": 10**9}), "Setting “resamples”"),
        (MEMBERS[MANIFEST].replace(INPUT[7:].encode(), b"../key.json"), "Setting “sha256”"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_export_is_refused_and_leaves_nothing(store, content, message):
    with pytest.raises(InputError, match=message):
        imported(store, content)
    assert store.disk.used_bytes() == 0


def test_an_input_past_the_limit_or_the_quota_is_not_unpacked(store, monkeypatch):
    store.disk.quota_bytes = len(STUDY.archive()) + 10
    with pytest.raises(InputError, match="quota"):
        imported(store, STUDY.archive())
    monkeypatch.setattr(exchange, "MAX_UPLOAD_BYTES", 10)
    with pytest.raises(InputError, match="unpacks to"):
        imported(store, STUDY.archive())


def test_a_manifest_saved_by_an_editor_is_read(store):
    saved = MEMBERS[MANIFEST].decode().replace("\n", "\r\n").encode("utf-8-sig")
    assert imported(store, saved).specification == STUDY.specification


def test_damage_gives_the_same_analysis_or_a_message(store):
    rng, whole = random.Random(0), STUDY.archive()
    for _ in range(400):
        damaged = bytearray(whole)
        damaged[-rng.randint(1, rng.choice([300, len(whole)]))] = rng.randrange(256)
        with suppress(InputError):
            assert imported(store, damaged).specification == STUDY.specification
