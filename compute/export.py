"""Analyses and results as files that travel. An export holds settings and inputs, never code."""

import errno
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import IO, Any

import orjson
from pydantic import BaseModel, ValidationError

from reproscope.compute.core.specification import Specification
from reproscope.compute.migrations import stored_specification
from reproscope.data.errors import InputError, explain
from reproscope.data.reading.limits import MAX_UPLOAD_BYTES
from reproscope.data.result import Result
from reproscope.data.source import Source
from reproscope.data.spreadsheet import in_parts
from reproscope.data.store.links import MAX_NOTE
from reproscope.data.store.uploads import Uploads
from reproscope.data.versions import FORMAT
from reproscope.data.wording import size

MANIFEST = "analysis.json"
REVISED = "The method has been revised since this was exported: numbers may differ."
_MAX_MANIFEST_BYTES = 16 * 10**6


@dataclass(frozen=True)
class Exported:
    specification: Specification
    title: str
    note: str
    versions: Mapping[str, str]
    paths: Mapping[str, str] = field(default_factory=dict)  # by hash, relative to the manifest
    method_version: int | None = None  # that gave the numbers, if not this release's

    def json(self) -> bytes:
        fields = {
            "format": FORMAT,
            "title": self.title,
            "note": self.note,
            "versions": self.versions,
            "method_version": self.method_version or self.specification.method_version,
            "specification": self.specification.model_dump(mode="json"),
            "paths": self.paths,
        }
        return orjson.dumps(fields, option=orjson.OPT_INDENT_2)


class _Manifest(BaseModel):
    format: int
    specification: dict[str, Any]
    method_version: int
    title: str = ""
    note: str = ""
    versions: dict[str, str] = {}
    paths: dict[str, str] = {}


def result_json(
    result: Result, specification: Mapping[str, Any], title: str, note: str
) -> Iterator[bytes]:
    """The JSON twin, in parts: everything but the arrays, which can hold the input data."""
    fields = {
        "title": title,
        "note": note,
        "complete": result.complete,
        "summary": result.summary,
        "account": result.account,
        "methods": result.methods,
        "versions": result.versions,
        "specification": specification,
    }
    left_out = {name: len(result.tables[name]) for name in result.facts.get("csv_only", ())}
    fields |= {"rows_only_in_csv": left_out} if left_out else {}
    tables = {name: table for name, table in result.tables.items() if name not in left_out}
    options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS
    spelled = partial(orjson.dumps, option=options, default=lambda _missing: None)
    yield spelled(fields)[:-1] + b',"tables":{'
    for place, (name, table) in enumerate(tables.items()):
        yield b"," * bool(place) + spelled(name) + b":["
        for part, rows in enumerate(in_parts(table, 200_000)):
            cells = zip(*(column.tolist() for _, column in rows.items()), strict=True)
            records = list(map(dict, map(partial(zip, rows.columns.tolist()), cells)))
            yield b"," * bool(part) + spelled(records)[1:-1]
        yield b"]"
    yield b"}}"


def write_archive(file: IO[bytes], exported: Exported, uploads: Uploads) -> None:
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(MANIFEST, exported.json())
        for source in _distinct_files(exported.specification):
            archive.write(uploads.path(source), _member(source))


def import_analysis(path: Path, name: str, uploads: Uploads) -> Exported:
    """Reads a manifest or an archive, and adds an archive's inputs to `uploads`.

    Only the members that the manifest's hashes name are read, and no name from the archive is
    ever used as a path.
    """
    with _understood(name):
        if not zipfile.is_zipfile(path):
            with path.open("rb") as file:
                return _read_manifest(file, name)
        with zipfile.ZipFile(path) as archive:
            with _opened(archive, MANIFEST) as file:
                exported = _read_manifest(file, name)
            for source in _distinct_files(exported.specification):
                if _member(source) in archive.namelist():
                    _add_input(archive, source, uploads, name)
            for source in exported.specification.sources():  # one file may be read in two ways
                uploads.entry_for(source, exact=True)
        return exported


def _add_input(archive: zipfile.ZipFile, source: Source, uploads: Uploads, name: str) -> None:
    declared = archive.getinfo(_member(source)).file_size  # zipfile never yields more than this
    if declared > MAX_UPLOAD_BYTES:
        raise InputError(
            f"{name}: {source.name} unpacks to {size(declared)}; "
            f"the limit is {size(MAX_UPLOAD_BYTES)}."
        )
    with _opened(archive, _member(source)) as file:
        uploads.add_stream(file, source, declared)


def _opened(archive: zipfile.ZipFile, member: str) -> IO[bytes]:
    if archive.getinfo(member).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise NotImplementedError("zipfile unpacks bzip2 and LZMA with no bound on memory")
    return archive.open(member)


def _read_manifest(file: IO[bytes], name: str) -> Exported:
    found = _Manifest.model_validate_json(file.read(_MAX_MANIFEST_BYTES).decode("utf-8-sig"))
    if found.format > FORMAT:
        raise InputError(f"{name} was exported by a later ReproScope. Upgrade this one to open it.")
    try:
        specification = stored_specification(found.specification, found.format)
    except ValidationError as error:
        raise InputError(f"{name}: {explain(error)}") from error
    note = found.note
    if found.method_version != specification.method_version:
        note = f"{REVISED} {note}".strip()
    return Exported(specification, found.title, note[:MAX_NOTE], found.versions, found.paths)


@contextmanager
def _understood(name: str) -> Iterator[None]:
    try:
        yield
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        RuntimeError,  # encrypted, or compressed in another way
        ValueError,
        KeyError,
        OSError,
    ) as error:
        if isinstance(error, OSError) and error.errno != errno.EINVAL:  # a seek before the start
            raise
        raise InputError(
            f"{name} is not an exported ReproScope analysis, or is damaged. "
            "Export it again from the result's Download button."
        ) from error


def _distinct_files(specification: Specification) -> list[Source]:
    return list({source.sha256: source for source in specification.sources()}.values())


def _member(source: Source) -> str:
    return f"inputs/{source.sha256}"
