"""The files in a zip or tar archive."""

import re
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import PurePosixPath
from typing import IO, NamedTuple

from reproscope.data.reading import limits

_WORKBOOK_PARTS = {"[Content_Types].xml", "mimetype"}


class Member(NamedTuple):
    path: PurePosixPath
    size: int
    open: Callable[[], IO[bytes]]


def members(file: IO[bytes], name: str) -> list[Member] | None:
    """Less folders and hidden files. None for a file that is no archive, or is a workbook."""
    file.seek(0)
    start = file.read(512)
    file.seek(0)
    if start.startswith(b"PK\x03\x04"):
        listed = _in_zip(zipfile.ZipFile(file))
    elif re.match(rb"(?s).{257}ustar(?:\x0000|  \x00)", start):
        listed = _in_tar(tarfile.TarFile(fileobj=file))
    else:
        return None
    found = list(islice(listed, limits.MAX_MEMBERS + 1))
    limits.check(len(found), limits.MAX_MEMBERS, "files", name)
    size = sum(member.size for member in found)
    if any(str(member.path) in _WORKBOOK_PARTS for member in found):
        limits.check(size, limits.MAX_WORKBOOK_BYTES, "bytes of worksheets", name)
        return None
    limits.check(size, limits.MAX_UNPACKED_BYTES, "bytes unpacked", name)
    return [member for member in found if not member.path.name.startswith(".")]


def _in_zip(archive: zipfile.ZipFile) -> Iterator[Member]:
    for entry in archive.infolist():
        if not entry.is_dir():
            path = PurePosixPath(entry.filename.replace("\\", "/"))
            yield Member(path, entry.file_size, partial(archive.open, entry))


def _in_tar(archive: tarfile.TarFile) -> Iterator[Member]:
    def opened(entry: tarfile.TarInfo) -> IO[bytes]:
        stream = archive.extractfile(entry)
        assert stream  # as for every plain file
        return stream

    for entry in archive:
        if entry.isfile():
            yield Member(PurePosixPath(entry.name), entry.size, partial(opened, entry))
