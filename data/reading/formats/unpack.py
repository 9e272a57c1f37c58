"""Opens a file, unpacking it first if it is compressed."""

import os
import re
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from xopen import xopen

from reproscope.data.errors import InputError, machine_trouble
from reproscope.data.reading import limits
from reproscope.data.wording import listing

_COMPRESSED = re.compile(rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd")
_WORKBOOK_PARTS = {"[Content_Types].xml", "mimetype"}


@contextmanager
def unpacked(path: Path, name: str) -> Iterator[IO[bytes]]:
    """A seekable file. Unpacking comes first, so that damage shows before any of it is used."""
    with ExitStack() as stack:
        file: IO[bytes] = stack.enter_context(path.open("rb"))
        limits.check(path.stat().st_size, limits.MAX_UPLOAD_BYTES, "bytes", name)
        for _ in range(2):  # a .gz file that a browser or a mail program packed again
            with _damage(name):
                packed = _packed_stream(file, name)
            if packed is None:
                break
            with packed:
                source, file = file, stack.enter_context(tempfile.TemporaryFile())
                with _damage(name):
                    _copy(packed, source, file, name)
        file.seek(0)
        yield file


@contextmanager
def _damage(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # each codec has errors of its own
        if isinstance(error, InputError) or machine_trouble(error):
            raise
        raise InputError(
            f"{name} could not be unpacked: it is damaged or cut short ({error}). "
            "Download or compress it again."
        ) from None


def _copy(packed: IO[bytes], source: IO[bytes], target: IO[bytes], name: str) -> None:
    """gzip does not state its true size, so that is projected from what has come so far."""
    total = os.fstat(source.fileno()).st_size
    while chunk := packed.read(2**20):
        target.write(chunk)
        if target.tell() > limits.MAX_UNPACKED_BYTES / 32:
            projected = target.tell() * total // source.tell()
            limits.check(projected, limits.MAX_UNPACKED_BYTES, "bytes unpacked", name)
    target.flush()


def signature(file: IO[bytes]) -> bytes:
    file.seek(0)
    start = file.read(512)
    file.seek(0)
    return start


def _packed_stream(file: IO[bytes], name: str) -> IO[bytes] | None:
    start = signature(file)
    if _COMPRESSED.match(start):
        return xopen(file, "rb", threads=0)
    if not start.startswith(b"PK\x03\x04"):
        return None
    archive = zipfile.ZipFile(file)
    if _WORKBOOK_PARTS & set(archive.namelist()):
        size = sum(member.file_size for member in archive.infolist())
        limits.check(size, limits.MAX_WORKBOOK_BYTES, "bytes of worksheets", name)
        return None
    members = [
        member
        for member in archive.infolist()
        if not member.is_dir() and not Path(member.filename).name.startswith(".")
    ]
    if len(members) != 1:
        raise InputError(
            f"{name} is an archive of several files ({listing(m.filename for m in members)}). "
            "Unzip it and add the one that you need."
        )
    limits.check(members[0].file_size, limits.MAX_UNPACKED_BYTES, "bytes unpacked", name)
    return archive.open(members[0])
