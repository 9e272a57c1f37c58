"""Command lines for each analysis at three sizes. All but the examples are simulated."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from benchmarks.agreement import GENES, PATHWAYS, SAMPLES
from reproscope.compute.core.example import BUNDLE

Arguments = list[str | Path]
rng = np.random.default_rng(7)


def cases(folder: Path) -> Iterator[tuple[str, Arguments]]:
    breast, tissues, corn = (BUNDLE / name for name in ("breast", "tissues", "corn"))
    makers: dict[str, Callable[[], Arguments]] = {
        "Agreement: breast, estimates alone": lambda: [
            *_studies(breast / "rnaseq", breast / "microarray", ".gz"),
            "--resamples=0",
        ],
        "Agreement: breast example": partial(
            _studies, breast / "rnaseq", breast / "microarray", ".gz"
        ),
        f"Agreement: {GENES:,} genes, {PATHWAYS} pathways": partial(_agreement, folder, PATHWAYS),
        f"Agreement: {10 * PATHWAYS:,} pathways, 100 resamples": lambda: [
            *_agreement(folder, 10 * PATHWAYS),
            "--resamples=100",
        ],
        "Rankings: tissues example": lambda: ["rankings", *sorted(tissues.iterdir())],
        "Rankings: 20,000 genes, 10 × 10 lists": partial(_rankings, folder, 10),
        "Rankings: 100 × 100 lists": partial(_rankings, folder, 100),
        "Sessions: corn example": lambda: [
            "sessions",
            corn / "matrix.csv.gz",
            "--samples",
            corn / "samples.csv",
        ],
        "Sessions: 46 samples × 4, 500 features": partial(_sessions, folder, 46),
        "Sessions: 460 samples × 4": partial(_sessions, folder, 460),
    }
    return ((name, make()) for name, make in makers.items())


def _write(path: Path, values: np.ndarray, columns: list[str]) -> Path:
    rows = {"feature": [f"item{n}" for n in range(len(values))]}
    csv.write_csv(pa.table(rows | dict(zip(columns, values.T.round(3), strict=True))), path)
    return path


def _studies(a: Path, b: Path, packed: str = "") -> Arguments:
    matrices = [f"{study}.csv{packed}" for study in (a, b)]
    return [
        "agreement",
        *matrices,
        "--samples-a",
        f"{a}.samples.csv",
        "--samples-b",
        f"{b}.samples.csv",
    ]


def _agreement(folder: Path, pathways: int) -> Arguments:
    loadings = rng.standard_normal((GENES, 3)) / 2
    for study, sizes in zip("ab", SAMPLES, strict=True):
        n = sum(sizes)
        sheet = pd.DataFrame({"sample": [f"s{i}" for i in range(n)]})
        sheet["tissue"] = rng.permutation(np.repeat(list("WXYZ"), sizes))
        sheet.to_csv(folder / f"{study}.samples.csv", index=False)
        values = loadings @ rng.standard_normal((3, n)) + rng.standard_normal((GENES, n))
        _write(folder / f"{study}.csv", values, sheet["sample"].tolist())
    with (folder / "sets.gmt").open("w") as file:
        for n, size in enumerate(rng.lognormal(np.log(45), 0.7, pathways).clip(10, 500)):
            genes = (f"item{gene}" for gene in rng.choice(GENES, int(size), replace=False))
            print(f"set{n}", "simulated", *genes, sep="\t", file=file)
    return [*_studies(folder / "a", folder / "b"), "--pathways", folder / "sets.gmt"]


def _rankings(folder: Path, lists: int) -> Arguments:
    truth, names = rng.standard_normal((20_000, lists)), [f"tissue {n}" for n in range(lists)]
    noisy = (8 + truth + rng.standard_normal(truth.shape) for _ in "ab")
    return ["rankings", *(_write(folder / f"{side}.csv", next(noisy), names) for side in "ab")]


def _sessions(folder: Path, samples: int) -> Arguments:
    sample, session = np.indices((samples, 4)).reshape(2, -1)
    values = (
        rng.standard_normal((500, samples))[:, sample] + rng.normal(0, 0.3, (500, 4))[:, session]
    )
    values += rng.standard_normal(values.shape)
    values[:20] += sample % 2
    names = [f"run{n}" for n in range(len(sample))]
    sheet = {"measurement": names, "sample": sample, "session": session, "class": sample % 2}
    pd.DataFrame(sheet).to_csv(folder / "runs.csv", index=False)
    return [
        "sessions",
        _write(folder / "matrix.csv", values, names),
        "--samples",
        folder / "runs.csv",
    ]
