"""The files, or tables in memory, that a command or a function was given."""

import os
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from reproscope.components.core.command import comma_separated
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
        self.named: set[Path] = set()  # also texts, and files that are copies of another
        self.load = cache(self._load)
        self._spellings = {""}  # by which an override may name an input
        self._overrides = [_override(text) for text in overrides]

    def source(self, given: Any, kind: Kind | None = None, name: str = "table") -> Source:
        """With no `kind`, the reader guesses it. `name` is for a table in memory."""
        given = given if isinstance(given, Input) else Input(given)
        if isinstance(given.data, str | os.PathLike):
            typed = Path(given.data).expanduser()
            path, name, chosen = _located(typed)
        else:
            typed = path = self._written(given.data, kind)
            chosen = {}
        name = given.name or name
        names = {"", name, typed.name, path.name}
        options = {"kind": kind} | {
            option: value
            for file, option, value in self._overrides
            if file in names or Path(file) in (typed, path)
        }
        options |= chosen | (given.read or {})
        source = Source(sha256=sha256_of(path), name=name, options=ReadOptions(**options))
        self._spellings |= names
        self.paths[source.sha256] = path
        self.named.add(path)
        return source

    def optional(self, given: Any, kind: Kind, name: str = "table") -> Source | None:
        return None if given is None else self.source(given, kind, name)

    def text(self, path: Path) -> str:
        self.named.add(path)
        return read_text(path)

    def is_temporary(self, path: Path) -> bool:
        return "_folder" in vars(self) and path.is_relative_to(self._folder.name)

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

    def _load(self, source: Source) -> Content:
        try:
            return read(self.paths[source.sha256], source.name, source.options)
        except Unreadable as error:
            if not error.remedies:
                raise
            raise InputError(
                f'{error} Options are set like --read "{source.name}:{error.remedies[0]}=…".'
            ) from None

    def _written(self, table: Any, kind: Kind | None) -> Path:
        raise InputError(f"A {type(table).__name__} is not a path.")

    @cached_property
    def _folder(self) -> Any:
        return tempfile.TemporaryDirectory(prefix="reproscope-")


def for_each(value: Any, files: int, name: str) -> list[Any]:
    """One value for all the files, or a list with one for each."""
    values = list(value) if isinstance(value, list | tuple) else [value]
    if len(values) not in (1, files):
        raise InputError(f"Give {name} one value, or one for each of the {files} files.")
    return values * (files // len(values))


def _located(path: Path) -> tuple[Path, str, dict[str, str]]:
    """The file, its name and its options: "book.xlsx#May" is one worksheet."""
    workbook, _, worksheet = path.name.partition("#")
    if path.is_file():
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
