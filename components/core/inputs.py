"""The files, or tables in memory, that a command or a function was given."""

import os
import shutil
import tempfile
import weakref
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from reproscope.components.core.command import comma_separated
from reproscope.compute.core.specification import Specification
from reproscope.data.content import Content
from reproscope.data.errors import InputError
from reproscope.data.hashing import sha256_of
from reproscope.data.options import options_of
from reproscope.data.reading import Unreadable, read, read_text
from reproscope.data.source import Kind, ReadOptions, Source
from reproscope.data.wording import listing, worksheet_name


@dataclass(frozen=True)
class Input:
    """A path or a table, with a name of your choice or corrections to how it is read.

    `Input("data.xlsx", read={"worksheet": "TPM"})`, or `Input(frame, name="RNA-seq")`.
    """

    data: Any
    name: str | None = None
    read: dict[str, Any] | None = None


class Inputs:
    def __init__(self, overrides: Sequence[str] = ()) -> None:
        """`overrides` are the command's --read."""
        self.paths: dict[str, Path] = {}  # by hash
        self.places: dict[str, Path] = {}  # by hash, where the user has them; not tables in memory
        self.named: set[Path] = set()  # also texts, and files that are copies of another
        self._read: dict[Source, Content] = {}
        self._spellings = {""}  # by which an override may name an input
        self._overrides = [_override(text) for text in overrides]

    def source(self, given: Any, kind: Kind | None = None, name: str = "table") -> Source:
        """With no `kind`, the reader guesses it. `name` is for a table in memory."""
        given = given if isinstance(given, Input) else Input(given)
        typed, stated = None, dict[str, Any]()
        if isinstance(given.data, str | os.PathLike):
            typed = Path(given.data).expanduser()
            found, name, chosen = _located(typed)
            path = self.as_file(found)
        else:
            from reproscope.data.tables_in_memory import write_table

            layer, chosen = (given.read or {}).get("layer"), {}
            path, stated = write_table(given.data, self._folder, kind, layer)
        name = given.name or name
        spellings = {typed, found} if typed else set()
        names = {"", name, *(each.name for each in spellings)}
        options = (
            {"kind": kind}
            | stated
            | {
                option: value
                for file, option, value in self._overrides
                if file in names or Path(file) in spellings
            }
        )
        options |= chosen | (given.read or {})
        source = Source(sha256=sha256_of(path), name=name, options=ReadOptions(**options))
        self._spellings |= names
        self.paths[source.sha256] = path
        if typed:
            self.places[source.sha256] = found
            self.named.add(found)
        return source

    def as_file(self, path: Path) -> Path:
        """Cell Ranger's three files travel as one."""
        if path.is_dir() or ".mtx" in path.name:
            from reproscope.data.reading.cells.mtx import pack_mtx

            path = pack_mtx(path, self._folder) or path
        if path.is_dir():
            raise InputError(f"{path} is a folder, with no 10x matrix in it. Name a file.")
        return path

    def named_apart[Made: Specification](self, specification: Made) -> Made:
        """Files of one name, as tools write one for each sample, go by their folders."""
        sources = [source for source in specification.sources() if source.sha256 in self.places]

        def renamed(source: Source) -> Source:
            namesakes = {other.sha256 for other in sources if other.name == source.name}
            if len(namesakes) < 2 or source.sha256 not in namesakes:
                return source
            folders = {sha: self.places[sha].resolve().parent.parts[::-1] for sha in namesakes}
            for names in zip(*folders.values(), strict=False):
                if len(set(names)) == len(names):
                    folder = dict(zip(folders, names, strict=True))[source.sha256]
                    return source.model_copy(update={"name": folder + Path(source.name).suffix})
            return source

        return specification.with_sources(renamed)

    def optional(self, given: Any, kind: Kind, name: str = "table") -> Source | None:
        return None if given is None else self.source(given, kind, name)

    def text(self, path: Path) -> str:
        self.named.add(path)
        return read_text(path)

    def forget_contents(self) -> None:
        self._read.clear()

    def check_overrides(self, sources: list[Source]) -> None:
        names = [source.name for source in sources]
        worksheets: dict[str, str] = {}
        for file, option, value in self._overrides:
            if Path(file).name not in self._spellings:
                raise InputError(f"--read names {file}, but the inputs are {listing(names)}.")
            if option == "worksheet" and worksheets.setdefault(file, value) != value:
                raise InputError(
                    f"--read gives {file or 'the files'} two worksheets. Put each after its file's "
                    f"name instead, as in “{file or 'book.xlsx'}#{value}”."
                )

    def load(self, source: Source) -> Content:
        try:
            if source not in self._read:
                self._read[source] = read(self.paths[source.sha256], source.name, source.options)
            return self._read[source]
        except Unreadable as error:
            if not error.remedies:
                raise
            raise InputError(
                f'{error} Options are set like --read "{source.name}:{error.remedies[0]}=…".'
            ) from None

    @cached_property
    def _folder(self) -> Path:
        folder = tempfile.mkdtemp(prefix="reproscope-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        return Path(folder)


def for_each(value: Any, files: int, name: str) -> list[Any]:
    """One value for all the files, or a list with one for each."""
    values = list(value) if isinstance(value, list | tuple) else [value]
    if len(values) not in (1, files):
        raise InputError(f"Give {name} one value, or one for each of the {files} files.")
    return values * (files // len(values))


def _located(path: Path) -> tuple[Path, str, dict[str, str]]:
    """The file, its name and its options: "book.xlsx#May" is one worksheet."""
    workbook, _, worksheet = path.name.partition("#")
    if path.exists():
        return path, path.name, {}
    if workbook and worksheet and (file := path.with_name(workbook)).is_file():
        return file, worksheet_name(workbook, worksheet), {"worksheet": worksheet}
    raise InputError(f"There is no file {path}. Check the name and the folder.")


def _override(text: str) -> tuple[str, str, Any]:
    target, equals, value = text.partition("=")
    file, _, name = target.rpartition(":")
    options = options_of(ReadOptions)
    option = options.get(name.strip().replace("-", "_"))
    if not equals or option is None:
        raise InputError(
            f"--read {text} is not FILE:OPTION=VALUE with one of {listing(options, len(options))}."
        )
    return file, option.name, comma_separated(value) if option.many else value
