"""Modules beside WGCNA, in numbers and in time: `python -m benchmarks.modules [PART …]`.

The parts are `numbers`, `speed` (which needs R with WGCNA) and `scale`.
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

from benchmarks.timing import print_table
from reproscope.compute.core.example import BUNDLE
from reproscope.compute.modules.analysis import warm_up
from reproscope.compute.modules.stats.preservation import NETWORKS
from tests.compute.modules.wgcna import against_wgcna

BREAST = [BUNDLE / "breast/rnaseq.csv.gz", BUNDLE / "breast/microarray.csv.gz"]
COLOURS = BUNDLE / "breast_modules/wgcna-modules.csv"


def command(*words: object) -> tuple[float, float, float]:
    """Seconds on the clock, seconds of processor time, and GB."""
    with tempfile.TemporaryDirectory() as out:
        start = time.perf_counter()
        line = [sys.executable, "app.py", "modules", *map(str, words), "--out", out]
        process = subprocess.Popen(line, stdout=subprocess.DEVNULL)
        _, status, used = os.wait4(process.pid, 0)
        assert status == 0
        return time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss / 1e6


def numbers(_: Path) -> None:
    def rows() -> Iterator[list[object]]:
        for network in NETWORKS:
            observed, errors = against_wgcna(network, repeats=200)
            spread = (
                f"{errors.mean():+.2f}, {np.sqrt(np.mean(errors**2)):.2f}, {abs(errors).max():.2f}"
            )
            yield [network, f"{observed:.1e}", spread]

    header = "Zsummary's difference in Monte Carlo errors: mean, root mean square, largest"
    print_table(["network", "largest difference of a statistic", header], rows())


def speed(folder: Path) -> None:
    def wgcna(permutations: int) -> float:
        line = ["Rscript", "benchmarks/modules_wgcna.R", "unsigned", folder / "r.csv"]
        return float(subprocess.check_output([*line, str(permutations)]).split()[-1])

    few, more = wgcna(2), wgcna(6)
    each = (more - few) / 4
    theirs = few + 998 * each
    clock, processor, _ = min(command(*BREAST, "--modules", COLOURS) for _ in range(3))
    print_table(
        ["breast, 1,000 permutations", "clock", "processor", "WGCNA's processor time over it"],
        [
            [f"WGCNA, from {each:.1f} s a permutation", "", f"{theirs:,.0f} s", 1],
            [
                "the whole command",
                f"{clock:.1f} s",
                f"{processor:.1f} s",
                f"{theirs / processor:,.0f}",
            ],
        ],
    )


def scale(folder: Path) -> None:
    """Simulated: 20,000 genes in 40 modules of 30 to 3,000, with the breast studies' samples."""
    rng, sizes = np.random.default_rng(0), np.geomspace(30, 3000, 40)
    sizes = np.maximum(sizes * np.where(sizes < 3000, 0.55, 1), 30).astype(int)
    labels = np.repeat(np.arange(41), [20_000 - sizes.sum(), *sizes])
    genes = pd.Index([f"g{n}" for n in range(len(labels))], name="gene")
    loadings = rng.uniform(0.3, 1.2, (len(labels), 1)) * (labels > 0)[:, None]
    files = [folder / "reference.parquet", folder / "test.parquet"]
    for path, samples in zip(files, (735, 359), strict=True):
        values = loadings * rng.normal(size=(41, samples))[labels]
        values += rng.normal(8, 1, values.shape)
        pd.DataFrame(values, genes).add_prefix(path.stem).reset_index().to_parquet(path)
    pd.Series(labels, genes, name="module").to_csv(folder / "modules.csv")
    cases = {
        "20,000 simulated genes, 40 modules": [*files, "--modules", folder / "modules.csv"],
        "breast, GO biological process": [*BREAST, "--modules", "go_bp"],
    }
    print_table(
        ["1,000 permutations", "clock", "processor", "memory"],
        (
            [name, *"{:.1f} s|{:.1f} s|{:.2f} GB".format(*command(*words)).split("|")]
            for name, words in cases.items()
        ),
    )


if __name__ == "__main__":
    warm_up()
    parts = {part.__name__: part for part in (numbers, speed, scale)}
    with tempfile.TemporaryDirectory() as temporary:
        for name in sys.argv[1:] or parts:
            parts[name](Path(temporary))
