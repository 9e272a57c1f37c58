"""Results on disk: a folder each, of JSON, Parquet and npy files."""

import json
from functools import lru_cache
from pathlib import Path
from types import SimpleNamespace
from typing import Literal

import numpy as np
import pandas as pd

from data.result import Result
from data.store.disk import Disk, read_json

Stage = Literal["complete", "estimates"]
STAGES: tuple[Stage, ...] = ("complete", "estimates")
_SMALL_FIELDS = ("summary", "account", "methods", "facts", "versions", "format")


class Results:
    def __init__(self, disk: Disk) -> None:
        self._disk = disk
        self._folder = disk.folder("results")

    def stage(self, key: str) -> Stage | None:
        """How far the stored result is."""
        # "complete" is looked for again, since the estimates go once it is there.
        return next((s for s in (*STAGES, "complete") if self._path(key, s).exists()), None)

    def load(self, key: str) -> Result | None:
        for stage in (*STAGES, STAGES[0]):
            path = self._path(key, stage)
            try:
                return _read(path, path.stat().st_mtime_ns)
            except FileNotFoundError:
                continue
        return None

    def save(self, key: str, result: Result) -> None:
        target = self._path(key, "complete" if result.complete else "estimates")
        if not target.exists() and self.stage(key) != "complete":
            with self._disk.scratch() as scratch:
                self._disk.require_room(sum(array.nbytes for array in result.arrays.values()))
                _write(scratch, result)
                self._disk.publish(scratch, target)
        if result.complete:
            self._disk.remove(self._path(key, "estimates"))

    def delete(self, key: str) -> None:
        for stage in reversed(STAGES):
            self._disk.remove(self._path(key, stage))
        _read.cache_clear()

    def keep_only(self, keys: set[str]) -> None:
        for stage in STAGES:
            for path in self._folder.glob(f"*.{stage}"):
                if path.stem not in keys or stage != self.stage(path.stem):
                    self._disk.remove(path)

    def _path(self, key: str, stage: Stage) -> Path:
        return self._folder / f"{key}.{stage}"


def _write(folder: Path, result: Result) -> None:
    for name, table in result.tables.items():
        (folder / f"{name}.parquet").write_bytes(table.to_parquet())
    for name, array in result.arrays.items():
        with (folder / f"{name}.npy").open("wb") as file:
            # Given a real file, NumPy writes past Python, and does not say that a disk is full.
            np.save(SimpleNamespace(write=file.write), array, allow_pickle=False)
    index = {name: getattr(result, name) for name in _SMALL_FIELDS}
    index |= {"tables": list(result.tables), "arrays": list(result.arrays)}
    (folder / "result.json").write_text(json.dumps(index), encoding="utf-8")


@lru_cache(maxsize=32)
def _read(folder: Path, _modified: int) -> Result:
    index = {"format": 1} | read_json(folder / "result.json")
    return Result(
        **{name: index[name] for name in _SMALL_FIELDS},
        complete=folder.suffix == ".complete",
        tables={name: pd.read_parquet(folder / f"{name}.parquet") for name in index["tables"]},
        arrays={name: np.load(folder / f"{name}.npy", mmap_mode="r") for name in index["arrays"]},
    )
