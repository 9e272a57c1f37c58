"""The library: each file's bytes once, under their hash, and a record for every upload."""

import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from reproscope.data.errors import InputError
from reproscope.data.hashing import sha256_of
from reproscope.data.source import Digest, Kind, ReadOptions, Source
from reproscope.data.store.disk import Disk, now
from reproscope.data.store.records import Record, Records
from reproscope.data.wording import worksheet_name

MAX_NAME = 200


class Upload(Record):
    sha256: Digest
    name: str
    size: int
    options: ReadOptions = ReadOptions()
    description: dict[str, Any] | None = None  # what reading found, if it has succeeded
    error: str | None = None
    worksheets: tuple[str, ...] = ()  # of a workbook, those that this entry does not read

    @property
    def kind(self) -> Kind | None:
        return self.description["kind"] if self.description else None

    def source(self, *kinds: Kind) -> Source:
        """The file as it was read; or as the first of `kinds`, if it was taken for none of them."""
        source = Source(sha256=self.sha256, name=self.name, options=self.options)
        return source.read_with(kind=kinds[0]) if kinds and self.kind not in kinds else source


class Uploads(Records[Upload]):
    def __init__(self, disk: Disk) -> None:
        super().__init__(disk, "uploads", Upload)
        self._files = disk.folder("files")

    def add(self, staged: Path, name: str) -> Upload:
        """Moves a file from the staging folder into the library."""
        source = Source(sha256=sha256_of(staged), name=name.strip()[:MAX_NAME] or "unnamed")
        with self._keeping(staged, source.sha256):
            same = (u for u in self.entries(source.sha256) if u.name == source.name)
            return next(same, None) or self._list(source)

    def add_stream(self, stream: IO[bytes], source: Source, size: int) -> None:
        """Adds the input of an analysis, under its name and as that analysis reads it."""
        with self._disk.scratch() as scratch:
            self._disk.require_room(size)
            with (scratch / "upload").open("wb") as file:
                shutil.copyfileobj(stream, file)
            if sha256_of(scratch / "upload") != source.sha256:
                raise InputError(
                    f"{source.name} is not the file that was exported: its hash differs."
                )
            with self._keeping(scratch / "upload", source.sha256):
                if source not in (entry.source() for entry in self.entries(source.sha256)):
                    self._list(source)

    def holds(self, sha256: Digest) -> bool:
        return (self._files / sha256).exists()

    def path(self, source: Source) -> Path:
        """Of bytes that are still those that were uploaded."""
        if not self.holds(source.sha256):
            raise InputError(f"{source.name} is not in the library. Upload it, then try again.")
        if not self._is_sound(source.sha256):
            raise InputError(
                f"The library's copy of {source.name} is damaged: it has changed since it was "
                "uploaded. Upload the file again, which mends it."
            )
        return self._files / source.sha256

    def entries(self, sha256: Digest) -> list[Upload]:
        return [upload for upload in self.all() if upload.sha256 == sha256]

    def entry_for(self, source: Source, *, exact: bool = False) -> Upload | None:
        """The one most like `source`, made if need be; None if the file is gone.

        An `exact` one reads the file just as `source` does.
        """
        with self._lock:
            if not self.holds(source.sha256):
                return None
            entries = self.entries(source.sha256)
            entries = [each for each in entries if not exact or each.options == source.options]
            return most_like(source, entries) or self._list(source)

    def entry_for_worksheet(self, workbook: Upload, worksheet: str) -> Upload:
        """Each worksheet that is used has an entry, with corrections of its own."""
        with self._lock:
            same = (u for u in self.entries(workbook.sha256) if u.options.worksheet == worksheet)
            name = worksheet_name(workbook.name, worksheet)
            options = ReadOptions(worksheet=worksheet)
            source = Source(sha256=workbook.sha256, name=name, options=options)
            return next(same, None) or self._list(source)

    def unlisted(self) -> dict[Digest, int]:
        """The sizes of the files that no record names, as after a partial restore."""
        with self._lock:
            listed = {upload.sha256 for upload in self.all()}
            paths = self._files.glob("[0-9a-f]" * 64)
            return {path.name: path.stat().st_size for path in paths if path.name not in listed}

    def delete(self, record: Upload) -> None:
        with self._lock:
            super().delete(record)
            if not self.entries(record.sha256):
                self._disk.remove(self._files / record.sha256)

    @contextmanager
    def _keeping(self, staged: Path, sha256: Digest) -> Iterator[None]:
        """New bytes stay only if they are listed meanwhile."""
        with self._lock:
            is_new = not self.holds(sha256)
            if is_new or not self._is_sound(sha256):
                self._disk.publish(staged, self._files / sha256)
            try:
                yield
            except BaseException:
                if is_new:
                    self._disk.remove(self._files / sha256)
                raise

    def _is_sound(self, sha256: Digest) -> bool:
        return sha256_of(self._files / sha256) == sha256

    def _list(self, source: Source) -> Upload:
        fields = dict(source) | {"name": source.name[:MAX_NAME]}
        size = (self._files / source.sha256).stat().st_size
        return self.put(Upload(id=secrets.token_hex(16), created=now(), size=size, **fields))


def most_like(source: Source, uploads: Iterable[Upload]) -> Upload | None:
    """Of those that hold its bytes."""

    def likeness(upload: Upload) -> tuple[bool, ...]:
        ours, wanted = upload.options, source.options
        same_table = (ours.worksheet, ours.layer) == (wanted.worksheet, wanted.layer)
        return same_table, upload.name == source.name, ours == wanted

    return max((u for u in uploads if u.sha256 == source.sha256), key=likeness, default=None)
