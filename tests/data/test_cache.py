import shutil
import sqlite3
import tracemalloc

import diskcache
import numpy as np
import pytest

from reproscope.data.cache import Cache
from reproscope.data.versions import VERSION

LIMIT = 4 * 10**6


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "cache"


def contents(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


def test_it_stays_within_its_size(folder):
    cache, rng = Cache(folder, LIMIT), np.random.default_rng(0)
    for n in range(60):
        cache.set_array(str(n), np.ones(rng.choice([10**3, 10**4, 2 * 10**5, 10**6])), "tag")
        cache.set(f"text {n}", "x" * 40_000)
        assert sum(path.stat().st_size for path in folder.rglob("*.val")) <= LIMIT


def test_eviction_takes_no_more_than_it_must(folder):
    cache, array = Cache(folder, LIMIT), np.ones(int(0.36 * LIMIT / 8))
    for key in "abc":
        cache.set_array(key, array, "tag")
    assert [cache.get_array(key, array.shape) is not None for key in "abc"] == [False, True, True]


@pytest.mark.parametrize("damage", [lambda old: old[:-9], lambda old: old[:-9] + b"7" + old[-8:]])
def test_a_damaged_value_is_a_miss_and_is_made_again(folder, damage):
    cache, array = Cache(folder, LIMIT), np.ones(10**4)
    cache.set_array("a", array, "tag")
    cache.set("k", "1" * 10**5)
    assert cache.get_array("a", array.shape) is not None
    for path in folder.rglob("*.val"):
        path.write_bytes(damage(path.read_bytes()))
    assert cache.get_array("a", array.shape) is None
    assert [cache.remember("k", lambda: 2), cache.get("k")] == [2, 2]


def test_values_and_arrays_come_back(folder):
    cache, array = Cache(folder, LIMIT), np.arange(6.0).reshape(2, 3).T
    cache.set_array("a", array, "tag")
    np.testing.assert_array_equal(cache.get_array("a", (3, 2)), array)
    assert [cache.remember("k", lambda n=n: {"n": n}) for n in (1, 2)] == [{"n": 1}] * 2


def test_a_transposed_array_is_not_copied_whole(folder, monkeypatch):
    monkeypatch.setattr("reproscope.data.cache._STRIP_BYTES", 10**5)
    cache, array = Cache(folder, LIMIT), np.arange(200_000.0).reshape(400, 500).T
    cache.set("opened", 1)
    tracemalloc.start()
    cache.set_array("a", array, "tag")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < array.nbytes / 3
    np.testing.assert_array_equal(cache.get_array("a", array.shape), array)


def test_a_pickle_is_a_miss(folder):
    with diskcache.Cache(folder) as raw:
        raw.set(f"{VERSION}:k", {"pickled": True})
    assert Cache(folder, LIMIT).get("k") is None


def test_processes_meet_again_after_the_folder_is_deleted(folder):
    server, worker = Cache(folder, LIMIT), Cache(folder, LIMIT)
    server.set("k", 1), worker.set("k", 1)
    shutil.rmtree(folder)
    assert server.get("k") is None
    worker.set("k", 2)
    assert server.get("k") == 2


def test_a_damaged_cache_starts_afresh(folder):
    folder.mkdir()
    (folder / "cache.db").write_bytes(b"not a database" * 100)
    cache = Cache(folder, LIMIT)
    assert cache.remember("k", lambda: 1) == 1
    assert cache.get("k") == 1


def test_forgetting_a_file_leaves_none_of_its_bytes(folder):
    cache = Cache(folder, LIMIT)
    cache.set("small", "private", "file")
    cache.set("large", "private" * 10**4, "file")
    cache.set("derived", "private")
    cache.set("other", "kept", "another file")
    (left_by_a_killed_writer := folder / "00" / "00" / f"{'0' * 28}.val").parent.mkdir(parents=True)
    left_by_a_killed_writer.write_text("private")
    cache.forget("file")
    assert b"private" not in contents(folder)
    assert cache.get("other") == "kept"


def test_a_cache_that_cannot_be_written_to_still_forgets(folder, monkeypatch):
    def full(*_, **__):
        raise sqlite3.OperationalError("database or disk is full")

    cache = Cache(folder, LIMIT)
    cache.set("k", "private", "file")
    monkeypatch.setattr(diskcache.Cache, "evict", full)
    cache.forget("file")
    assert b"private" not in contents(folder)
