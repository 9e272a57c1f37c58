import errno
import io
import os
import resource
import signal
from dataclasses import replace

import numpy as np
import pandas as pd
import psutil
import pytest

from reproscope.data.errors import InputError
from reproscope.data.result import Result
from reproscope.data.store import Store
from reproscope.data.store.results import DamagedResult

KEY = "tables-1-" + "0" * 40
RESULT = Result(
    summary=["λ"],
    account=[],
    methods="",
    facts={"labels": ["NA", "007"]},
    tables={"t": pd.DataFrame({"id": ["NA", "007", ""], "x": [np.nan, np.inf, 1 / 3]})},
    arrays={"turned": np.arange(6.0).reshape(2, 3).T, "empty": np.empty((0, 3), np.int32)},
)


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path)


def upload(store, name, content=b"text"):
    (staged := store.disk.staging / "file").write_bytes(content)
    return store.uploads.add(staged, name)


def link(store, key):
    return store.links.create(key=key, specification={}, title="t")


def names(store, folder):
    return sorted(path.name for path in (store.folder / folder).iterdir())


def test_a_result_comes_back_exactly_and_replaces_its_estimates(store):
    estimates = replace(RESULT, complete=False)
    store.results.save(KEY, estimates, {})
    assert not store.results.load(KEY).complete
    for result in RESULT, estimates, RESULT:
        store.results.save(KEY, result, {})
        assert names(store, "results") == [f"{KEY}.complete"]
    found = store.results.load(KEY)
    assert (found.complete, found.facts, found.summary) == (True, RESULT.facts, ["λ"])
    pd.testing.assert_frame_equal(found.tables["t"], RESULT.tables["t"], check_exact=True)
    for name, array in RESULT.arrays.items():
        np.testing.assert_array_equal(found.arrays[name], array, strict=True)


@pytest.mark.parametrize("part", ["arrays", "tables"])
def test_a_write_cut_short_gives_its_cause_and_leaves_nothing(store, part):
    noise = np.random.default_rng(0).random(10**6)
    large = replace(
        RESULT, **{part: {"x": noise if part == "arrays" else pd.DataFrame({"x": noise})}}
    )
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    assert signal.getsignal(signal.SIGXFSZ) == signal.SIG_IGN
    resource.setrlimit(resource.RLIMIT_FSIZE, (4 * 10**6, limits[1]))
    try:
        with pytest.raises(OSError) as failure:
            store.results.save(KEY, large, {})
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert failure.value.errno == errno.EFBIG
    assert (store.results.load(KEY), store.disk.used_bytes()) == (None, 0)


def test_nothing_is_pickled_or_unpickled(store):
    with pytest.raises(ValueError, match="allow_pickle"):
        store.results.save(KEY, replace(RESULT, arrays={"x": np.array([print])}), {})
    store.results.save(KEY, RESULT, {})
    np.save(pickled := io.BytesIO(), np.array([print]))
    (store.folder / f"results/{KEY}.complete/turned.npy").write_bytes(pickled.getvalue())
    with pytest.raises(DamagedResult, match=r"turned\.npy"):
        store.results.load(KEY)


def test_bytes_are_kept_once_and_go_with_their_last_name(store):
    first, second = upload(store, "a"), upload(store, "b")
    assert upload(store, " a ") == first
    store.uploads.delete(first)
    assert names(store, "files") == [second.sha256]
    store.uploads.delete(second)
    with pytest.raises(InputError, match="b is not in the library"):
        store.uploads.path(second.source())


def test_tidying_removes_only_what_a_kill_left(store):
    store.results.save(KEY, RESULT, {})  # with no link
    for left in f"results/{KEY}.estimates", "reproscope-staging/1-a.scratch":
        (store.folder / left).mkdir()
    for left in "files/" + "0" * 64, "files/notes.txt", "reproscope-staging/a.part":
        (store.folder / left).touch()
    store.tidy()
    assert names(store, "results") == [f"{KEY}.complete"]
    assert names(store, "files") == ["0" * 64, "notes.txt"]
    assert names(store, "reproscope-staging") == []


@pytest.mark.parametrize("name", ["result.json", "sha256.json", "t.parquet", "turned.npy"])
@pytest.mark.parametrize("damage", [lambda old: b"", lambda old: old[:-3] + b"7" + old[-2:]])
def test_a_damaged_result_is_refused(store, name, damage):
    store.results.save(KEY, RESULT, {"kind": "tables"})
    assert store.results.load(KEY)
    path = store.folder / "results" / f"{KEY}.complete" / name
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(DamagedResult):
        store.results.load(KEY)


def test_a_changed_upload_is_named_and_uploading_it_again_mends_it(store):
    source = upload(store, "a.csv").source()
    store.uploads.path(source).write_bytes(b"test")
    with pytest.raises(InputError, match=r"a\.csv is damaged"):
        store.uploads.path(source)
    upload(store, "a.csv")
    assert store.uploads.path(source).read_bytes() == b"text"


def test_an_emptied_marker_is_made_again(store):
    kept = upload(store, "a")
    (store.folder / "store.json").write_text("")
    (later := Store(store.folder)).tidy()
    assert later.uploads.all() == [kept]
    assert "format" in (store.folder / "store.json").read_text()


def test_results_hold_no_file_open(store):
    before = psutil.Process().num_fds()
    keys = [f"{KEY}{n}" for n in range(5)]
    for key in keys:
        store.results.save(key, RESULT, {})
    held = list(map(store.results.load, keys))
    assert all(held) and psutil.Process().num_fds() <= before


def test_only_a_dead_process_loses_its_scratch(store):
    (store.disk.staging / "0-a.scratch").mkdir()
    with store.disk.scratch() as mine:
        store.disk.drop_scratch(lambda: {os.getpid()})
        assert list(store.disk.staging.iterdir()) == [mine]


def test_a_damaged_record_hides_no_other_and_costs_no_data(store):
    good, bad, file = link(store, "good"), link(store, "bad"), upload(store, "a")
    store.results.save("bad", RESULT, {})
    for record in f"links/{bad.id}.json", f"uploads/{file.id}.json":
        (store.folder / record).write_text("{")
    store.tidy()
    assert store.links.all() == [good]
    assert store.results.load("bad") and store.uploads.holds(file.sha256)


@pytest.mark.parametrize("token", [None, 7, [], "", "../store", "0" * 32, "0" * 32 + "\n"])
def test_only_a_token_finds_a_link(store, token):
    link(store, KEY)
    assert store.links.get(token) is None


def test_a_later_format_is_refused(store):
    store.disk.write_json(store.folder / "store.json", {"format": 99})
    with pytest.raises(InputError, match="Upgrade ReproScope"):
        Store(store.folder)
