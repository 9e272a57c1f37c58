"""Verdicts on real controls: `python -m benchmarks.modules_error_rates [COHORT.csv …]`.

Each further cohort, a matrix, is halved at random, and its reference half is clustered.
Random sets and broken modules are the negative controls, intact modules the positive.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, linkage

from benchmarks.timing import print_table
from reproscope.compute.core.example import BUNDLE
from reproscope.compute.core.runner import Runner
from reproscope.compute.modules.scores import Scorer
from reproscope.compute.modules.stats.standardise import standardise
from reproscope.compute.modules.verdicts import VERDICTS
from reproscope.data.scale import detect_scale, to_log2

GENES, CLUSTERS, PERMUTATIONS, REPEATS = 2500, 15, 400, 6
Case = tuple[np.ndarray, np.ndarray, list[np.ndarray]]  # reference, test, modules
rng = np.random.default_rng(4)


def breast() -> Case:
    reference, test = (
        pd.read_csv(BUNDLE / f"breast/{name}.csv.gz", index_col=0).to_numpy()
        for name in ("rnaseq", "microarray")
    )
    colours = pd.read_csv(BUNDLE / "breast_modules/wgcna-modules.csv")["module"]
    return reference, test, [np.flatnonzero(colours == c) for c in sorted({*colours} - {"grey"})]


def halves(path: Path) -> Case:
    values = pd.read_csv(path, index_col=0).dropna().to_numpy(float, copy=True)
    if detect_scale(values).needs_log:
        to_log2(values)
    varied = values[np.argsort(-values.var(axis=1))[:GENES]]
    reference, test = np.array_split(rng.permutation(varied, axis=1), 2, axis=1)
    labels = fcluster(linkage(standardise(reference), "ward"), CLUSTERS, "maxclust")
    return (
        reference,
        test,
        [np.flatnonzero(labels == n) for n in np.flatnonzero(np.bincount(labels) >= 20)],
    )


def scored(reference: np.ndarray, test: np.ndarray, modules: list[np.ndarray]) -> pd.DataFrame:
    scorer = Scorer(standardise(reference), standardise(test), modules, "unsigned")
    return scorer.scores(test.shape[1], PERMUTATIONS, int(rng.integers(2**32)), Runner()).modules


def controls(reference: np.ndarray, test: np.ndarray, modules: list) -> Iterator[tuple]:
    def broken(replaced: bool) -> pd.DataFrame:
        """Three modules at once, among the intact others."""
        chosen, changed = rng.choice(len(modules), 3, replace=False), test.copy()
        for genes in (modules[n] for n in chosen):
            others = test[rng.choice(len(test), len(genes), replace=False)]
            changed[genes] = others if replaced else rng.permuted(test[genes], axis=1)
        return scored(reference, changed, modules).iloc[chosen]

    def random_sets() -> pd.DataFrame:
        sizes = np.geomspace(5, 300, 250).astype(int)
        return scored(reference, test, [rng.choice(len(test), n, replace=False) for n in sizes])

    def few_genes() -> pd.DataFrame:
        return scored(reference, test, [rng.choice(genes, 6, replace=False) for genes in modules])

    def few_samples() -> pd.DataFrame:
        return scored(reference, rng.permutation(test, axis=1)[:, :12], modules)

    yield "intact modules", scored(reference, test, modules)
    for name, run in {
        "intact, 6 genes of each": few_genes,
        "intact, 12 test samples": few_samples,
        "broken: samples shuffled in each gene": lambda: broken(False),
        "broken: other real genes put in": lambda: broken(True),
        "random sets of 5 to 300 genes": random_sets,
    }.items():
        yield name, pd.concat(run() for _ in range(REPEATS))


def rows(cases: dict[str, Case]) -> Iterator[list[object]]:
    found = {data: dict(controls(*case)) for data, case in cases.items()}
    found["all together"] = {
        control: pd.concat(each[control] for each in found.values()) for control in found["breast"]
    }
    for data, tables in found.items():
        for control, table in tables.items():
            shares = [table["p"] <= 0.05, table["z_summary"] > 2]
            shares += [table["verdict"] == verdict for verdict in VERDICTS]
            yield [data, control, len(table), *(f"{share.mean():.1%}" for share in shares)]


if __name__ == "__main__":
    cohorts = {"/".join(Path(path).parts[-2:]): halves(Path(path)) for path in sys.argv[1:]}
    header = ["data", "control", "modules", "p ≤ 0.05", "Zsummary > 2", *VERDICTS]
    print_table(header, rows({"breast": breast()} | cohorts))
