"""A file's identity is the hash of its bytes."""

import hashlib
from functools import lru_cache
from pathlib import Path

_QUICK_BYTES = 2**22


def sha256_of(path: Path) -> str:
    """A large file is read again only once the system says that it was touched."""
    stamp = stamp_of(path)
    return _read(path) if stamp[0] < _QUICK_BYTES else _remembered(path, stamp)


def stamp_of(path: Path) -> tuple[int, ...]:
    found = path.stat()
    return found.st_size, found.st_ino, found.st_mtime_ns, found.st_ctime_ns


@lru_cache(1024)
def _remembered(path: Path, _stamp: tuple[int, ...]) -> str:
    return _read(path)


def _read(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
