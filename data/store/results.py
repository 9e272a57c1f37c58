"""Results on disk: a folder each, of JSON, Parquet and npy files, with their checksums."""

import json
import re
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Literal

import numpy as np
import pandas as pd
from cachetools import LRUCache, cached

from reproscope.data.errors import InputError, machine_trouble
from reproscope.data.hashing import sha256_of, stamp_of
from reproscope.data.result import Result
from reproscope.data.store.disk import Disk, read_json

Stage = Literal["complete", "estimates"]
STAGES: tuple[Stage, ...] = ("complete", "estimates")
_SMALL_FIELDS = ("summary", "account", "methods", "facts", "versions", "format")
_INDEX, _CHECKSUMS = "result.json", "sha256.json"
_FOLDER = re.compile(r"([a-z-]+-\d+-[0-9a-f]{40})\.(?:complete|estimates)")
_MEMORY_BYTES = 2**30  # for the results that were last looked at
_MOST_IN_MEMORY = 32


class DamagedResult(InputError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"The stored result is damaged: its {path.name} is changed or missing.")


class Results:
    def __init__(self, disk: Disk) -> None:
        self._disk = disk
        self._folder = disk.folder("results")

    def keys(self) -> set[str]:
        named = (_FOLDER.fullmatch(path.name) for path in self._folder.iterdir())
        return {match[1] for match in named if match}

    def stage(self, key: str) -> Stage | None:
        """How far the stored result is."""
        # "complete" is looked for again, since the estimates go once it is there.
        return next((s for s in (*STAGES, "complete") if self._path(key, s).exists()), None)

    def load(self, key: str) -> Result | None:
        for stage in (*STAGES, STAGES[0]):
            path = self._path(key, stage)
            try:
                return _read(path, frozenset(map(stamp_of, path.iterdir())))
            except FileNotFoundError:
                continue
            except DamagedResult:
                if path.exists():  # otherwise it was replaced or deleted as it was read
                    raise
        return None

    def index(self, key: str) -> dict[str, Any]:
        """What it says of itself, unchecked; nothing if that cannot be read."""
        with suppress(OSError, ValueError, TypeError):
            return dict(read_json(self._path(key, self.stage(key) or "complete") / _INDEX))
        return {}

    def save(self, key: str, result: Result, specification: Mapping[str, Any]) -> None:
        """With its specification, so that it can be restored whole if its link is lost."""
        target = self._path(key, "complete" if result.complete else "estimates")
        if not target.exists() and self.stage(key) != "complete":
            with self._disk.scratch() as scratch:
                self._disk.require_room(sum(array.nbytes for array in result.arrays.values()))
                _write(scratch, result, specification)
                self._disk.publish(scratch, target)
        if result.complete:
            self._disk.remove(self._path(key, "estimates"))

    def delete(self, key: str) -> None:
        for stage in reversed(STAGES):
            self._disk.remove(self._path(key, stage))
        _read.cache_clear()

    def drop_replaced_estimates(self) -> None:
        for key in self.keys():
            if self.stage(key) == "complete":
                self._disk.remove(self._path(key, "estimates"))

    def _path(self, key: str, stage: Stage) -> Path:
        return self._folder / f"{key}.{stage}"


def _write(folder: Path, result: Result, specification: Mapping[str, Any]) -> None:
    for name, table in result.tables.items():
        (folder / f"{name}.parquet").write_bytes(table.to_parquet())
    for name, array in result.arrays.items():
        with (folder / f"{name}.npy").open("wb") as file:
            # Given a real file, NumPy writes past Python, and does not say that a disk is full.
            np.save(SimpleNamespace(write=file.write), array, allow_pickle=False)
    index = {name: getattr(result, name) for name in _SMALL_FIELDS}
    index |= {"tables": list(result.tables), "arrays": list(result.arrays)}
    index |= {"specification": specification}
    (folder / _INDEX).write_text(json.dumps(index), encoding="utf-8")
    checksums = {path.name: sha256_of(path) for path in folder.iterdir()}
    (folder / _CHECKSUMS).write_text(json.dumps(checksums), encoding="utf-8")


def _weight(result: Result) -> int:
    arrays = sum(array.nbytes for array in result.arrays.values())
    tables = sum(int(table.memory_usage().sum()) for table in result.tables.values())
    return min(max(arrays + tables, _MEMORY_BYTES // _MOST_IN_MEMORY), _MEMORY_BYTES)


@cached(LRUCache(_MEMORY_BYTES, _weight), condition=threading.Condition())
def _read(folder: Path, _stamps: frozenset[tuple[int, ...]]) -> Result:
    """Into memory: a mapped file would stay open, and could change after it was checked."""
    with _blamed(folder / _INDEX) as path:
        index = {"format": 1} | read_json(path)
        fields = {name: index[name] for name in _SMALL_FIELDS}
        tables, arrays = index["tables"], index["arrays"]
    with _blamed(folder / _CHECKSUMS) as path:  # format 1 has none
        checksums = dict(read_json(path)) if fields["format"] != 1 or path.exists() else {}
    for name, checksum in checksums.items():
        with _blamed(folder / name) as path:
            if sha256_of(path) != checksum:
                raise ValueError("another checksum")
    result = Result(**fields, complete=folder.suffix == ".complete")
    for name in tables:
        with _blamed(folder / f"{name}.parquet") as path:
            result.tables[name] = pd.read_parquet(path)
    for name in arrays:
        with _blamed(folder / f"{name}.npy") as path:
            result.arrays[name] = np.load(path)
            result.arrays[name].flags.writeable = False  # every viewer shares it
    return result


@contextmanager
def _blamed(path: Path) -> Iterator[Path]:
    try:
        yield path
    except Exception as error:  # each format's library has errors of its own
        if machine_trouble(error):
            raise
        raise DamagedResult(path) from error
