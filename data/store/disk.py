"""Writes that happen whole or not at all, within a quota."""

import json
import logging
import os
import secrets
import shutil
import tempfile
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from reproscope.data.errors import InputError
from reproscope.data.wording import size

log = logging.getLogger(__name__)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


class Disk:
    """Everything is written under `staging`, flushed, and then renamed into place."""

    def __init__(self, folder: Path, quota_bytes: int | None) -> None:
        self.root = folder
        self.quota_bytes = quota_bytes
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.staging = self.folder("reproscope-staging")

    def folder(self, name: str) -> Path:
        (self.root / name).mkdir(mode=0o700, exist_ok=True)
        return self.root / name

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A folder that disappears afterwards, with whatever was not published from it."""
        path = self._scratch_name()
        path.mkdir()
        try:
            yield path
        finally:
            shutil.rmtree(path, ignore_errors=True)

    def hold_temporary_files(self) -> None:
        """This process's. The system's folder for them may be small, or not writable."""
        tempfile.tempdir = str(self.staging)

    def drop_scratch(self, living: Callable[[], Container[int | None]]) -> None:
        """Removes what killed processes were writing."""
        found = list(self.staging.glob("*.scratch"))  # first, as a process may start meanwhile
        spared = living()
        for path in found:
            if int(path.name.partition("-")[0]) not in spared:
                shutil.rmtree(path, ignore_errors=True)

    def publish(self, staged: Path, target: Path) -> None:
        for path in [*staged.iterdir(), staged] if staged.is_dir() else [staged]:
            _flush(path)
        staged.replace(target)
        _flush(target.parent)

    def write_json(self, target: Path, value: Any) -> None:
        with self.scratch() as scratch:
            (scratch / target.name).touch(mode=0o600)
            (scratch / target.name).write_text(json.dumps(value), encoding="utf-8")
            self.publish(scratch / target.name, target)

    def read_own_json(self, name: str, shape: Any) -> Any:
        """None if it is missing or damaged. Whatever a damaged one holds is kept beside it."""
        path = self.root / name
        try:
            return TypeAdapter(shape).validate_python(read_json(path), strict=True)
        except FileNotFoundError:
            return None
        except ValidationError:
            raise InputError(
                f"{path} is not ReproScope's. Move it, or choose another folder with --data-dir."
            ) from None
        except ValueError:
            log.warning("%s is damaged, and is made anew", path)
            with suppress(OSError):
                if path.stat().st_size:
                    path.rename(path.with_suffix(f".damaged-{secrets.token_hex(4)}"))
            return None

    def remove(self, target: Path) -> None:
        """Works on a full disk. A folder moves away first, so that half of one is never seen."""
        with suppress(FileNotFoundError):
            if target.is_dir():
                shutil.rmtree(target.replace(self._scratch_name()), ignore_errors=True)
            else:
                target.unlink()
            _flush(target.parent)

    def used_bytes(self) -> int:
        return sum(_bytes_in(self.root / name) for name in ("files", "results", self.staging.name))

    def require_room(self, needed: int) -> None:
        remedy = "Delete uploads or results that are no longer needed"
        if self.quota_bytes is not None and (used := self.used_bytes()) + needed > self.quota_bytes:
            raise InputError(
                f"The library holds {size(used)} of its quota of {size(self.quota_bytes)}, and "
                f"this needs at least {size(needed)}. {remedy}, or start the server with a larger "
                "--quota-gb."
            )
        if needed > (free := shutil.disk_usage(self.root).free):
            raise InputError(
                f"The disk is full: {size(free)} is free and this needs at least {size(needed)}. "
                f"{remedy}."
            )

    def _scratch_name(self) -> Path:
        return self.staging / f"{os.getpid()}-{secrets.token_hex(8)}.scratch"


def _flush(path: Path) -> None:
    if path.is_dir() and os.name == "nt":  # Windows cannot open a folder
        return
    handle = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(handle)
    finally:
        os.close(handle)


def _bytes_in(folder: Path | str) -> int:
    total = 0
    with suppress(FileNotFoundError), os.scandir(folder) as entries:
        for entry in entries:
            with suppress(FileNotFoundError):  # published or deleted meanwhile
                total += _bytes_in(entry.path) if entry.is_dir() else entry.stat().st_size
    return total
