import errno
import io
import os
import resource
import signal
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from reproscope.data.errors import InputError
from reproscope.data.result import Result
from reproscope.data.store import Store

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
    store.results.save("k", estimates)
    assert not store.results.load("k").complete
    for result in RESULT, estimates, RESULT:
        store.results.save("k", result)
        assert names(store, "results") == ["k.complete"]
    found = store.results.load("k")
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
            store.results.save("k", large)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert failure.value.errno == errno.EFBIG
    assert (store.results.load("k"), store.disk.used_bytes()) == (None, 0)


def test_nothing_is_pickled_or_unpickled(store):
    with pytest.raises(ValueError, match="allow_pickle"):
        store.results.save("k", replace(RESULT, arrays={"x": np.array([print])}))
    store.results.save("k", RESULT)
    np.save(pickled := io.BytesIO(), np.array([print]))
    (store.folder / "results/k.complete/turned.npy").write_bytes(pickled.getvalue())
    with pytest.raises(ValueError, match="Python objects"):
        store.results.load("k")


def test_bytes_are_kept_once_and_go_with_their_last_name(store):
    first, second = upload(store, "a"), upload(store, "b")
    assert upload(store, " a ") == first
    store.uploads.delete(first)
    assert names(store, "files") == [second.sha256]
    store.uploads.delete(second)
    with pytest.raises(InputError, match="b is not in the library"):
        store.uploads.path(second.source())


def test_tidying_removes_only_what_a_kill_left(store):
    kept = upload(store, "a")
    link(store, "linked")
    for key in "linked", "unlinked":
        store.results.save(key, RESULT)
    for left in "results/linked.estimates", "reproscope-staging/1-a.scratch":
        (store.folder / left).mkdir()
    for left in "files/" + "0" * 64, "files/notes.txt", "reproscope-staging/a.part":
        (store.folder / left).touch()
    store.tidy()
    assert names(store, "results") == ["linked.complete"]
    assert names(store, "files") == sorted([kept.sha256, "notes.txt"])
    assert names(store, "reproscope-staging") == []


def test_only_a_dead_process_loses_its_scratch(store):
    (store.disk.staging / "0-a.scratch").mkdir()
    with store.disk.scratch() as mine:
        store.disk.drop_scratch(lambda: {os.getpid()})
        assert list(store.disk.staging.iterdir()) == [mine]


def test_a_damaged_record_hides_no_other_and_costs_no_data(store):
    good, bad, file = link(store, "good"), link(store, "bad"), upload(store, "a")
    store.results.save("bad", RESULT)
    for record in f"links/{bad.id}.json", f"uploads/{file.id}.json":
        (store.folder / record).write_text("{")
    store.tidy()
    assert store.links.all() == [good]
    assert store.results.load("bad") and store.uploads.holds(file.sha256)


@pytest.mark.parametrize("token", [None, 7, [], "", "../store", "0" * 32, "0" * 32 + "\n"])
def test_only_a_token_finds_a_link(store, token):
    link(store, "k")
    assert store.links.get(token) is None


def test_a_later_format_is_refused(store):
    store.disk.write_json(store.folder / "store.json", {"format": 99})
    with pytest.raises(InputError, match="Upgrade ReproScope"):
        Store(store.folder)
