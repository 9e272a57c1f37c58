"""Storing a large matrix, against a bare pandas read of the same file.

python -m benchmarks.reading

Each measurement has a process of its own, so that its peak memory is its own. The matrices are
simulated.
"""

import multiprocessing
import resource
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import print_table
from reproscope.compute.jobs.settings import Settings
from reproscope.data.library import Library
from reproscope.data.reading import dispatch  # noqa: F401  (imports are not timed, on either side)

LONG = "a row for each value"
# What the file is, its rows and columns, how a value is written, and pandas' options for it.
CASES = [
    ("TSV, 4 decimals", 20_000, 1_000, "%.4f", {"sep": "\t"}),
    ("TSV, counts", 20_000, 1_000, "%d", {"sep": "\t"}),
    ("CSV, 15 digits, quoted names (R)", 20_000, 300, "%.15g", {"sep": ","}),
    ("semicolons, decimal commas", 20_000, 300, "%.4f", {"sep": ";", "decimal": ","}),
    ("TSV, 4 decimals", 60_000, 12, "%.4f", {"sep": "\t"}),
    ("TSV, long, which pandas pivots", 20_000, 100, LONG, {"sep": "\t"}),
]


def write(path: Path, rows: int, columns: int, layout: str, dialect: dict[str, str]) -> None:
    random, separator = np.random.default_rng(0), dialect["sep"]
    name = '"{}"' if separator == "," else "{}"
    if layout == LONG:
        places = [[f"S{n}" for n in range(columns)], [f"G{n}" for n in range(rows)]]
        index = pd.MultiIndex.from_product(places, names=["sample", "gene"])
        table = pd.Series(random.lognormal(1.5, 1.5, len(index)).round(4), index, name="value")
        table.to_csv(path, sep=separator)
        return
    with path.open("w") as file:
        titles = ["gene", *(f"S{column}" for column in range(columns))]
        print(*map(name.format, titles), sep=separator, file=file)
        for row in range(rows):
            values = random.lognormal(4 if layout == "%d" else 1.5, 1.5, columns)
            line = separator.join([layout] * columns) % tuple(values)
            line = line.replace(".", dialect.get("decimal", "."))
            print(name.format(f"G{row}"), line, sep=separator, file=file)


def with_pandas(path: Path, dialect: dict[str, str]) -> None:
    table = pd.read_csv(path, index_col=0, **dialect)
    if "value" in table:
        table.pivot(columns="gene", values="value")


def with_reproscope(path: Path, _dialect: dict[str, str]) -> None:
    """All that follows an upload: hash, move into the library, read, and keep the numbers."""
    settings = Settings(path.with_suffix(".data"))
    store = settings.store()
    staged = store.disk.staging / path.name
    staged.hardlink_to(path)
    upload = store.uploads.add(staged, path.name)
    Library(store.uploads, settings.cache()).load(upload.source())


def measure(work: Callable[..., None], path: Path, dialect: dict[str, str]) -> tuple[float, ...]:
    """Seconds on the clock, seconds of all cores together, and the process's peak in MB."""
    shutil.rmtree(path.with_suffix(".data"), ignore_errors=True)
    clock, cores = time.perf_counter(), time.process_time()
    work(path, dialect)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / 1e6 * (1 if sys.platform == "darwin" else 1024)
    return time.perf_counter() - clock, time.process_time() - cores, megabytes


def results() -> Iterator[list[str]]:
    for title, rows, columns, layout, dialect in CASES:
        with (
            tempfile.TemporaryDirectory() as folder,
            multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool,
        ):
            path = Path(folder) / "matrix.txt"
            write(path, rows, columns, layout, dialect)
            runs = [
                [pool.apply(measure, (w, path, dialect)) for w in (with_pandas, with_reproscope)]
                for _ in range(3)
            ]
            base, ours = np.min(runs, axis=0)
            yield [
                f"{title}, {rows:,} × {columns:,} ({path.stat().st_size / 1e6:.0f} MB)",
                *(f"{seconds:.2f} s, {peak:.0f} MB" for seconds, _, peak in (base, ours)),
                *(f"{ratio:.2f}" for ratio in (ours / base)[:2]),
            ]


if __name__ == "__main__":
    header = ["file", "pandas reads", "ReproScope stores", "time ratio", "CPU time ratio"]
    print_table(header, results())
