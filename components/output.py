"""Runs an analysis outside the dashboard, and writes it to a folder."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import pandas as pd
from tqdm import tqdm

from reproscope.components.core.blocks import Download, Table
from reproscope.components.core.command import printable
from reproscope.components.core.inputs import Inputs
from reproscope.components.report import Layout, laid_out, report
from reproscope.compute.cluster import open_runner
from reproscope.compute.core.runner import Progress
from reproscope.compute.core.specification import Context, Specification
from reproscope.compute.export import MANIFEST, Exported, result_json
from reproscope.data.errors import InputError
from reproscope.data.result import Result
from reproscope.data.spreadsheet import csv_parts


def compute(
    specification: Specification, inputs: Inputs, scheduler: str | None, progress: bool = True
) -> Result:
    inputs.check_overrides(specification.sources())
    with _progress_bar(progress) as report, open_runner(scheduler, report) as runner:
        *_, result = specification.run(Context(inputs.load, runner))
    inputs.forget_contents()  # a notebook keeps its results, and would keep the matrices with them
    return result


def tables_of(result: Result, shown: Layout) -> dict[str, pd.DataFrame]:
    """Those that are written as CSV."""
    blocks = [block for _, blocks in shown for block in blocks]
    tables = {b.name: b.frame for b in blocks if isinstance(b, Table)}
    downloads = {b.name: b.frame() for b in blocks if isinstance(b, Download) and b.saved}
    return tables | result.tables | downloads


def save(
    out: Path,
    specification: Specification,
    inputs: Inputs,
    result: Result,
    title: str,
    note: str,
    view: Mapping[str, str],
) -> None:
    out.mkdir(parents=True, exist_ok=True)
    shown = laid_out(specification.kind, result, view)
    files: dict[str, Iterable[bytes]] = {
        f"{name}.csv": csv_parts(table) for name, table in tables_of(result, shown).items()
    }
    paths = {digest: _relative(path, out) for digest, path in inputs.places.items()}
    files["result.json"] = result_json(result, specification.model_dump(mode="json"), title, note)
    files[MANIFEST] = [Exported(specification, title, note, result.versions, paths).json()]
    files["report.html"] = [report(specification.kind, result, title, note, shown).encode()]
    given = {path.resolve() for path in (*inputs.places.values(), *inputs.named)}
    if clashes := [name for name in files if (out / name).resolve() in given]:
        raise InputError(f"{out / clashes[0]} is an input and would be overwritten. Change --out.")
    _replace_together(out, files)


def _replace_together(folder: Path, files: Mapping[str, Iterable[bytes]]) -> None:
    """None is replaced until all are written, so a full disk leaves the previous run whole."""
    with tempfile.TemporaryDirectory(prefix=".reproscope-", dir=folder) as staging:
        for name, content in files.items():
            if (folder / name).is_dir():
                raise InputError(f"{folder / name} is a folder. Move it, or change --out.")
            with Path(staging, name).open("wb") as file:
                file.writelines(content)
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


@contextmanager
def _progress_bar(wanted: bool) -> Iterator[Progress]:
    layout = "{desc} {percentage:3.0f}% {bar} {elapsed}<{remaining}"
    is_watched = wanted and (sys.stderr.isatty() or "ipykernel" in sys.modules)
    with tqdm(
        total=1, disable=not is_watched, leave=False, file=sys.stderr, bar_format=layout
    ) as bar:

        def report(stage: str, done: int, total: int) -> None:
            if done == 0:
                bar.set_description_str(printable(stage), refresh=False)
                bar.reset(total or 1)
            bar.update(done - bar.n)

        yield report
