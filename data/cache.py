"""Keeps what can be computed again. Any trouble with it counts as a miss, never as a failure."""

import hashlib
import json
import logging
import shutil
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from types import SimpleNamespace
from typing import IO, Any

import diskcache
import numpy as np

from reproscope.data.hashing import sha256_of
from reproscope.data.versions import VERSION

log = logging.getLogger(__name__)
_DERIVED = "derived"
_STRIP_BYTES = 2**25
_MAPPED_BYTES = 2**25  # smaller arrays are read, since a map holds its file open
_DATABASE = diskcache.core.DBNAME
_VALUE_FILES = "/".join("[0-9a-f]" * digits for digits in (2, 2, 28)) + ".val"


class _NoPickle(diskcache.Disk):
    """diskcache unpickles what it finds in its folder; this refuses to."""

    def get(self, key: Any, raw: bool) -> Any:
        return super().get(key, True)

    def fetch(self, mode: int, filename: str, value: Any, read: bool) -> Any:
        if mode not in (diskcache.core.MODE_RAW, diskcache.core.MODE_BINARY):
            raise OSError("not bytes")  # diskcache takes this for a missing entry
        return super().fetch(mode, filename, value, read)


class Cache:
    """Entries are tagged with the hash of the one file they come from, if there is just one.

    Each carries a checksum, so that a damaged one is a miss.
    """

    def __init__(self, folder: Path, limit_bytes: int) -> None:
        self._folder = folder
        self._limit_bytes = limit_bytes
        self._opened: diskcache.Cache | None = None
        self._quiet_until = 0.0

    def get(self, key: str) -> Any:
        sealed = self._try(lambda cache: cache.get(_versioned(key)))
        if isinstance(sealed, bytes) and sealed == _sealed(key, text := sealed[32:]):
            return json.loads(text)
        return None

    def set(self, key: str, value: Any, tag: str = _DERIVED) -> None:
        self._put(key, _sealed(key, json.dumps(value).encode()), tag, read=False)

    def remember(self, key: str, make: Callable[[], Any]) -> Any:
        value = self.get(key)
        if value is None:
            value = make()
            self.set(key, value)
        return value

    def get_array(self, key: str, shape: tuple[int, ...]) -> np.ndarray | None:
        expected = self.get(f"sha256:{key}")

        def load(cache: diskcache.Cache) -> np.ndarray | None:
            file: IO[bytes] | None = cache.get(_versioned(key), read=True)
            if file is None:
                return None
            with file:
                if sha256_of(path := Path(file.name)) != expected:
                    return None
                if path.stat().st_size < _MAPPED_BYTES:
                    return np.frombuffer(file.read()).reshape(shape)
                return np.asarray(np.memmap(file, dtype=np.float64, mode="r", shape=shape))

        return expected and self._try(load)

    def set_array(self, key: str, array: np.ndarray, tag: str) -> None:
        free = self._try(lambda _: shutil.disk_usage(self._folder).free) or 0
        if not 0 < array.nbytes < min(self._limit_bytes, free) / 2:
            return
        checksum = hashlib.sha256()

        def strips() -> Iterator[memoryview]:
            """A matrix with samples in rows is a transposed view, perhaps of a file."""
            for part in np.array_split(array, min(len(array), -(-array.nbytes // _STRIP_BYTES))):
                checksum.update(strip := np.ascontiguousarray(part, np.float64).data.cast("B"))
                yield strip

        unread = strips()
        if self._put(key, SimpleNamespace(read=lambda _: next(unread, b"")), tag, read=True):
            self.set(f"sha256:{key}", checksum.hexdigest(), tag)

    def forget(self, sha256: str) -> None:
        """Drops everything that may hold something of this file."""
        if self._try(lambda cache: [cache.evict(tag, retry=True) for tag in (sha256, _DERIVED)]):
            self.sweep()
        else:
            self._erase()

    def sweep(self) -> None:
        """Removes the files that killed writers left."""
        with suppress(OSError, sqlite3.Error):
            found = set(self._folder.glob(_VALUE_FILES))
            with closing(sqlite3.connect(self._folder / _DATABASE)) as database:
                names = database.execute("SELECT filename FROM Cache WHERE filename NOT NULL")
                for path in found - {self._folder / name for (name,) in names}:
                    path.unlink(missing_ok=True)

    def _erase(self) -> None:
        """Works even on a full disk, and spares any file that is not named as diskcache's are."""
        for pattern in _DATABASE, f"{_DATABASE}-journal", _VALUE_FILES:
            for path in self._folder.glob(pattern):
                with suppress(OSError):
                    path.unlink()

    def _put(self, key: str, value: Any, tag: str, *, read: bool) -> bool:
        def put(cache: diskcache.Cache) -> bool:
            cache.set(newest := _versioned(key), value, read=read, tag=tag)
            # One at a time: diskcache's own eviction takes ten, however large they are.
            for oldest in cache if cache.volume() > self._limit_bytes else ():
                if oldest != newest and cache.volume() > self._limit_bytes:
                    cache.delete(oldest)
            return True

        return bool(self._try(put))

    def _try(self, action: Callable[[diskcache.Cache], Any]) -> Any:
        try:
            # Each thread has a connection of its own, which nothing else could close.
            with closing(self._open()) as cache:
                return action(cache)
        except (OSError, sqlite3.Error, diskcache.Timeout, ValueError, TypeError) as error:
            if time.monotonic() > self._quiet_until:
                log.warning("The cache is unavailable: %r", error)
                self._quiet_until = time.monotonic() + 60
            self._opened = None
            if _is_damage(error):
                self._erase()
            return None

    def _open(self) -> diskcache.Cache:
        opened = self._opened
        if opened is None or not (self._folder / _DATABASE).exists():
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            opened = diskcache.Cache.__new__(diskcache.Cache)
            with closing(opened):  # also if it fails half-way
                opened.__init__(
                    self._folder,
                    timeout=2,
                    disk=_NoPickle,
                    eviction_policy="none",
                    cull_limit=0,
                    sqlite_journal_mode="delete",  # a write-ahead log would keep deleted entries
                    sqlite_synchronous=0,
                    sqlite_secure_delete=1,
                )
            self._opened = opened
        return opened


def drop_cache_of_format_1(folder: Path) -> None:
    """It shared its folder with whatever a user had there, so only its own entries go."""
    if not (folder / _DATABASE).is_file():
        return
    with suppress(OSError, sqlite3.Error):
        with closing(sqlite3.connect(folder / _DATABASE)) as database:
            entries = database.execute("SELECT key, filename FROM Cache").fetchall()
        if entries and all(str(key).startswith("0.1.0:") for key, _ in entries):
            listed = {folder / name for _, name in entries if name}
            journals = (folder / f"{_DATABASE}{ending}" for ending in ("-wal", "-shm", ""))
            for path in [*listed.intersection(folder.glob(_VALUE_FILES)), *journals]:
                path.unlink(missing_ok=True)


def _is_damage(error: Exception) -> bool:
    """As opposed to a database that is busy, or a disk that is full."""
    damage = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")
    return isinstance(error, ValueError | TypeError) or getattr(
        error, "sqlite_errorname", ""
    ).startswith(damage)


def _versioned(key: str) -> str:
    return f"{VERSION}:{key}"


def _sealed(key: str, text: bytes) -> bytes:
    return hashlib.sha256(key.encode() + text).digest() + text
