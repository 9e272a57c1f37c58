"""Opens a file, unpacking it first if it is compressed."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from xopen import xopen

from reproscope.data.errors import InputError
from reproscope.data.reading import limits
from reproscope.data.reading.formats.archive import Member, members
from reproscope.data.reading.refusal import damage

# By their first bytes, since endings lie. A zstd file may open with a skippable frame.
_CODECS = {
    "gz": rb"\x1f\x8b",
    "bz2": rb"BZh\d(?:1AY|\x17rE)",
    "xz": rb"\xfd7zXZ",
    "zst": rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18",
}
_LAYERS = 3  # such as a .gz file in a .tar.gz


@contextmanager
def unpacked(path: Path, name: str) -> Iterator[IO[bytes]]:
    """A seekable file. Unpacking comes first, so that damage shows before any of it is used."""
    with path.open("rb") as file, _unpacked(file, name) as plain:
        yield plain


@contextmanager
def _unpacked(file: IO[bytes], name: str) -> Iterator[IO[bytes]]:
    size = _size(file)
    limits.check(size, limits.MAX_UPLOAD_BYTES, "bytes", name)
    with ExitStack() as stack:
        for _ in range(_LAYERS):
            with damage(name, "a compressed file"):
                if (packed := _packed_stream(file, name)) is None:
                    break
                source, file = file, stack.enter_context(tempfile.TemporaryFile())
                with packed:
                    _copy(packed, file, name, size, source)
        file.seek(0)
        yield file


@contextmanager
def extracted(member: Member, archive: IO[bytes], name: str) -> Iterator[IO[bytes]]:
    """One file of the archive called `name`, unpacked in its turn."""
    with tempfile.TemporaryFile() as file:
        with damage(name, "an archive"), member.open() as packed:
            _copy(packed, file, name, _size(archive))
        with _unpacked(file, f"{member.path} in {name}") as plain:
            yield plain


def signature(file: IO[bytes]) -> bytes:
    file.seek(0)
    start = file.read(512)
    file.seek(0)
    return start


def _size(file: IO[bytes]) -> int:
    return os.fstat(file.fileno()).st_size


def _copy(
    packed: IO[bytes], target: IO[bytes], name: str, size: int, source: IO[bytes] | None = None
) -> None:
    """gzip does not state its true size, so that is projected from what `source` has given."""
    while chunk := packed.read(2**20):
        target.write(chunk)
        if target.tell() > max(limits.MAX_EXPANSION * size, 2**25):
            raise InputError(
                f"{name} unpacks to more than {limits.MAX_EXPANSION:,} times its size, which no "
                "table of measurements does. If it is one, unpack it and add it again."
            )
        if source and target.tell() > limits.MAX_UNPACKED_BYTES / 32:
            projected = target.tell() * _size(source) // source.tell()
            limits.check(projected, limits.MAX_UNPACKED_BYTES, "bytes unpacked", name)
    target.flush()


def _packed_stream(file: IO[bytes], name: str) -> IO[bytes] | None:
    start = signature(file)
    for codec, pattern in _CODECS.items():
        if re.match(pattern, start):
            return xopen(file, "rb", threads=0, format=codec)
    found = members(file, name)
    return found[0].open() if found and len(found) == 1 else None
