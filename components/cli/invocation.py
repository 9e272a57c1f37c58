"""Runs one analysis from files on the command line into a folder."""

import argparse
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from tqdm import tqdm

from reproscope.components.core.command import comma_separated, printable
from reproscope.components.core.reading import READ_OPTIONS, options_named
from reproscope.compute.cluster import open_runner
from reproscope.compute.core.runner import Progress
from reproscope.compute.core.specification import Context, Specification
from reproscope.data.content import Content
from reproscope.data.errors import InputError
from reproscope.data.hashing import sha256_of
from reproscope.data.reading import read
from reproscope.data.result import Result
from reproscope.data.source import Kind, ReadOptions, Source
from reproscope.data.spreadsheet import to_csv
from reproscope.data.wording import listing, worksheet_name


class Invocation:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.arguments = arguments
        self.paths: dict[str, Path] = {}  # by hash
        self._named: set[Path] = set()  # also texts, and files that are copies of another
        self._spellings = {""}  # by which --read may name an input
        self.load = cache(self._load)
        self._overrides = [_override(text) for text in getattr(arguments, "read", [])]

    @property
    def chance(self) -> dict[str, int]:
        return {"seed": self.arguments.seed, "resamples": self.arguments.resamples}

    def source(self, path: Path, kind: Kind | None = None) -> Source:
        """With no `kind`, the reader guesses it. "book.xlsx#May" is one worksheet."""
        name, chosen = path.name, {}
        workbook, _, worksheet = path.name.partition("#")
        if not path.exists() and workbook and worksheet and path.with_name(workbook).is_file():
            name, chosen = worksheet_name(workbook, worksheet), {"worksheet": worksheet}
        typed, path = path, path.with_name(workbook) if chosen else path
        spellings = {typed, path}
        if not path.is_file():
            raise InputError(f"There is no file {path}. Check the name and the folder.")
        names = {"", name, *(each.name for each in spellings)}
        options = {"kind": kind} | {
            option: value
            for file, option, value in self._overrides
            if file in names or Path(file) in spellings
        }
        self._spellings |= names
        source = Source(sha256=sha256_of(path), name=name, options=ReadOptions(**options | chosen))
        self.paths[source.sha256] = path
        self._named.add(path)
        return source

    def text(self, path: Path) -> str:
        from reproscope.data.reading.text import read_text

        self._named.add(path)
        return read_text(path)

    def run(self, specification: Specification, title: str | None = None, note: str = "") -> None:
        self.check_overrides(specification.sources())
        self.arguments.out.mkdir(parents=True, exist_ok=True)
        with _progress_bar() as progress, open_runner(self.arguments.scheduler, progress) as runner:
            *_, result = specification.run(Context(self.load, runner))
        title = title or getattr(self.arguments, "title", None) or specification.title()
        self._write(specification, result, title, note)
        lines = [*result.summary, "", *(f"- {line}" for line in result.account), ""]
        print(printable("\n".join([*lines, f"Tables and report.html are in {self.arguments.out}"])))

    def check_overrides(self, sources: list[Source]) -> None:
        names = [source.name for source in sources]
        for file, _, _ in self._overrides:
            if Path(file).name not in self._spellings:
                raise InputError(f"--read names {file}, but the inputs are {listing(names)}.")
        worksheets: dict[str, str] = {}
        for file, option, value in self._overrides:
            if option == "worksheet" and worksheets.setdefault(file, value) != value:
                raise InputError(
                    f"--read gives {file or 'the files'} two worksheets. Put each after its file's "
                    f"name instead, as in “{file or 'book.xlsx'}#{value}”."
                )

    def _load(self, source: Source) -> Content:
        try:
            return read(self.paths[source.sha256], source.name, source.options)
        except InputError as error:
            if not (named := options_named(str(error))) or "read" not in self.arguments:
                raise
            raise InputError(
                f'{error} Options are set like --read "{source.name}:{named[0]}=…".'
            ) from None

    def _write(self, specification: Specification, result: Result, title: str, note: str) -> None:
        from reproscope.components.core.blocks import Table
        from reproscope.components.report import laid_out, report
        from reproscope.compute.export import MANIFEST, Exported, result_json

        out: Path = self.arguments.out
        paths = {digest: _relative(path, out) for digest, path in self.paths.items()}
        view = {name: value for name, _, value in (v.partition("=") for v in self.arguments.view)}
        shown = laid_out(specification.kind, result, view)
        tables = {b.name: b.frame for _, blocks in shown for b in blocks if isinstance(b, Table)}
        files = {f"{name}.csv": to_csv(table) for name, table in (tables | result.tables).items()}
        files["result.json"] = result_json(
            result, specification.model_dump(mode="json"), title, note
        )
        files[MANIFEST] = Exported(specification, title, note, result.versions, paths).json()
        files["report.html"] = report(specification.kind, result, title, note, shown).encode()
        inputs = {path.resolve() for path in (*self.paths.values(), *self._named)}
        if clashes := [name for name in files if (out / name).resolve() in inputs]:
            raise InputError(
                f"{out / clashes[0]} is an input and would be overwritten. Change --out."
            )
        _replace_together(out, files)


def _replace_together(folder: Path, files: dict[str, bytes]) -> None:
    """None is replaced until all are written, so a full disk leaves the previous run whole."""
    with tempfile.TemporaryDirectory(prefix=".reproscope-", dir=folder) as staging:
        for name, content in files.items():
            if (folder / name).is_dir():
                raise InputError(f"{folder / name} is a folder. Move it, or change --out.")
            with Path(staging, name).open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            with suppress(FileNotFoundError):  # a file that was made private stays so
                shutil.copymode(folder / name, Path(staging, name))
        for name in files:
            Path(staging, name).replace(folder / name)


def _relative(path: Path, folder: Path) -> str:
    same_drive = path.resolve().anchor == folder.resolve().anchor
    return Path(
        os.path.relpath(path.resolve(), folder.resolve()) if same_drive else path
    ).as_posix()


def _override(text: str) -> tuple[str, str, Any]:
    target, equals, value = text.partition("=")
    file, _, name = target.rpartition(":")
    options = {option.name: option for option in READ_OPTIONS}
    option = options.get(name.strip().replace("-", "_"))
    if not equals or option is None:
        raise InputError(
            f"--read {text} is not FILE:OPTION=VALUE with one of {listing(options, len(options))}."
        )
    return file, option.name, comma_separated(value) if option.type is tuple else value


@contextmanager
def _progress_bar() -> Iterator[Progress]:
    layout = "{desc} {percentage:3.0f}% {bar} {elapsed}<{remaining}"
    with tqdm(total=1, disable=None, leave=False, file=sys.stderr, bar_format=layout) as bar:

        def report(stage: str, done: int, total: int) -> None:
            if done == 0:
                bar.set_description_str(printable(stage), refresh=False)
                bar.reset(total or 1)
            bar.update(done - bar.n)

        yield report
