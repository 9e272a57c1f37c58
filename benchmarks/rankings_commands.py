"""Whole commands, and a contrast beside limma: `python -m benchmarks.rankings_commands`.

All but the cortex data are simulated. Linux only; the comparison needs R with limma.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from benchmarks.timing import best_seconds, print_table
from reproscope.compute.core.example import BUNDLE
from reproscope.compute.rankings.analysis import warm_up
from reproscope.compute.rankings.stats.moderated_t import Contrast
from reproscope.compute.rankings.stats.permutation_test import permuted

GENES, SAMPLES, PERMUTATIONS = 20_000, 40, 1_000
LIMMA = f"""
library(limma); y <- matrix(rnorm({GENES} * {SAMPLES}), {GENES}); x <- rep(0:1, {SAMPLES} / 2)
once <- function() eBayes(lmFit(y, cbind(1, sample(x))))$t
invisible(once()); cat(min(replicate(8, system.time(once())[["elapsed"]])))
"""
rng = np.random.default_rng(0)


def commands(folder: Path) -> Iterator[tuple[str, list[object]]]:
    def write(name: str, values: np.ndarray) -> Path:
        columns = {f"s{k}": column for k, column in enumerate(values.round(3))}
        items = [f"item{k}" for k in range(values.shape[1])]
        csv.write_csv(pa.table({"feature": items} | columns), folder / name)
        return folder / name

    truth = rng.normal(size=(100, GENES))
    yield "100 × 100 lists", [write(f"{n}.csv", truth + rng.normal(size=truth.shape)) for n in "ab"]

    cortex = sorted((BUNDLE / "cortex").iterdir())
    yield "Cortex example", [*cortex[::2], "--samples", *cortex[1::2]]

    sheet = pd.DataFrame({"sample": [f"s{k}" for k in range(SAMPLES)]})
    sheet.assign(condition=["x", "y"] * (SAMPLES // 2)).to_csv(folder / "sheet.csv", index=False)
    means = 8 + 2 * truth[0] + np.outer(np.arange(SAMPLES) % 2, truth[1])
    studies = [write(f"{n}.csv", means + rng.normal(size=means.shape)) for n in "ab"]
    contrast = ["--samples", folder / "sheet.csv", "--contrast", "x", "y"]
    yield f"Contrast, {SAMPLES} samples in each study", [*studies, *contrast]

    library = rng.normal(size=(20_000, 978))
    query = write("a.csv", library[:1] + rng.normal(size=978))
    yield "Search of 20,000 lists of 978 genes", [query, write("b.csv", library)]


def command_rows() -> Iterator[list[str]]:
    with tempfile.TemporaryDirectory() as folder:
        for name, words in commands(Path(folder)):
            start = time.perf_counter()
            command = [
                sys.executable,
                "app.py",
                "rankings",
                *map(str, words),
                "--out",
                folder + "/o",
            ]
            with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
                _, status, usage = os.wait4(process.pid, 0)
            assert status == 0
            yield [name, f"{time.perf_counter() - start:.1f}", f"{usage.ru_maxrss / 1e3:,.0f}"]


def limma_row() -> list[str]:
    design = np.arange(SAMPLES) % 2, np.zeros(SAMPLES, int), np.empty((SAMPLES, 0))
    values = rng.normal(size=(SAMPLES, GENES))

    def all_permutations() -> None:
        model = Contrast.fit(values, *design)
        for designs in np.split(permuted(model, PERMUTATIONS, rng), 20):
            model.scores(designs)

    ours = best_seconds(all_permutations)
    theirs = PERMUTATIONS * float(subprocess.check_output(["Rscript", "-e", LIMMA]))
    return [
        f"{PERMUTATIONS:,} moderated t",
        f"{ours:.2f}",
        f"{theirs:.0f}",
        f"{theirs / ours:.0f}×",
    ]


if __name__ == "__main__":
    warm_up()
    print_table([f"{GENES:,} genes, unless stated", "seconds", "MB"], command_rows())
    print_table(["one core", "ours, s", "limma, s, from one fit", "ratio"], [limma_row()])
