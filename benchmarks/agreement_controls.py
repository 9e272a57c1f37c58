"""Agreement's verdicts on real negative and positive controls.

python -m benchmarks.agreement_controls [RUNS]

The leukaemia and bladder cohorts are read from ../shared/testdata, and left out if it is absent.
"""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import print_table
from reproscope.compute.agreement.assessment import assess
from reproscope.compute.agreement.options import DrawCounts
from reproscope.compute.agreement.stats import independence, preservation
from reproscope.compute.agreement.stats.matrices import assumed_variance, preservation_matrices
from reproscope.compute.agreement.stats.networks import (
    ConditionValues,
    standardise,
    without_samples,
)
from reproscope.compute.agreement.stats.scan import Scan
from reproscope.compute.agreement.summary import against_ceiling, would_more_samples_help
from reproscope.compute.agreement.tables import estimate
from reproscope.compute.core.example import BUNDLE
from reproscope.compute.core.runner import Runner
from reproscope.data.gene_sets import collection

COHORTS = Path(__file__).parents[2] / "shared" / "testdata" / "cohorts"
FILES = {  # the matrix, and the column of its sheet that has real conditions
    "breast RNA-seq": (BUNDLE / "breast" / "rnaseq", "condition"),
    "breast microarray": (BUNDLE / "breast" / "microarray", "condition"),
    "CEL-seq2 cells": (BUNDLE / "cell_lines" / "celseq2", "cell_line"),
    "leukaemia": (COHORTS / "all", "lineage"),
    "bladder": (COHORTS / "bladder", None),
}
GENES, SET_SIZES = 2400, np.geomspace(10, 80, 20).astype(int)
# Fewer draws than the default where they change no verdict.
EFFORT = DrawCounts.of(1000, 50)._replace(bootstraps=30, random_sets=20, subsamples=25)
rng = np.random.default_rng(0)

type Study = pd.Series  # each sample's condition


@dataclass(frozen=True)
class Cohort:
    values: pd.DataFrame
    sheet: pd.DataFrame
    real: Study

    @cached_property
    def pathways(self) -> list[np.ndarray]:
        """Hallmark where genes have symbols. Otherwise random sets, and as many modules."""
        sets = [np.flatnonzero(self.values.index.isin(m)) for m in collection("hallmark").members]
        if sets := [genes for genes in sets if len(genes) >= 10]:
            return sets
        r = np.corrcoef(self.values)
        modules = [np.argsort(-r[rng.integers(len(r))])[:size] for size in SET_SIZES]
        return modules + [rng.choice(len(r), size, replace=False) for size in SET_SIZES]


@cache
def cohort(name: str) -> Cohort:
    if name == "breast":
        a, b = cohort("breast RNA-seq"), cohort("breast microarray")
        return Cohort(a.values.join(b.values, how="inner"), b.sheet, a.real)
    path, column = FILES[name]
    values = pd.read_csv(f"{path}.csv.gz", index_col=0)
    sheet = pd.read_csv(f"{path}.samples.csv", index_col=0, dtype=str)
    if "cells" in name:
        values = np.log2(1 + values / values.sum() * 1e6)[(values > 0).mean(axis=1) > 0.5]
    values = values.loc[values.var(axis=1).nlargest(GENES).index]
    return Cohort(values, sheet, sheet[column or "class"])


def analysed(
    data: Cohort, studies: list[Study], effort: DrawCounts | None = EFFORT
) -> pd.DataFrame:
    """As the command does it, but from arrays. With no effort, the estimates alone."""
    values, names = data.values.to_numpy(float).copy(), sorted(set(studies[0]))
    groups = [
        ConditionValues(values=values, rows=np.arange(len(values)), columns=columns)
        for study in studies
        for name in names
        for columns in [data.values.columns.get_indexer(study.index[study == name])]
    ]
    networks, checks = standardise(groups, len(names))
    usable, unnamed = np.flatnonzero(checks.usable), [*map(str, range(networks.bounds[-1]))]
    copies = independence.shared_places(networks, usable, unnamed)
    if len(copies):
        left_out = independence.copies_to_leave_out(networks, copies)
        networks, _ = standardise(without_samples(groups, left_out), len(names))
    pathways = [own for genes in data.pathways if len(own := np.intersect1d(genes, usable)) >= 8]
    scan = Scan(networks, pathways, "edges", Runner(workers=1))
    z = preservation_matrices(
        preservation.observed(networks, pathways, "edges", scan.runner), len(names)
    )
    table, _ = estimate(z, assumed_variance(scan.sizes, "edges"), len(studies), 0)
    if effort:
        table = assess(scan, table, usable, effort, int(rng.integers(2**32))).table
    return table.assign(copies=len(copies))


def split(study: Study, parts: int = 2) -> list[Study]:
    study = study.sample(frac=1, random_state=rng)
    turn = study.groupby(study).cumcount() % parts
    return [study[turn == n] for n in range(parts)]


def shuffled(study: Study) -> Study:
    return pd.Series(rng.permutation(study), study.index)


def at_random(study: Study, shares: list[int], most: int = 400) -> Study:
    """Conditions of these relative sizes that mean nothing."""
    study = study.sample(min(most, len(study)), random_state=rng)
    ends = np.cumsum(shares) / sum(shares)
    return pd.Series(np.searchsorted(ends, (np.arange(len(study)) + 0.5) / len(study)), study.index)


def one_shuffled(data: Cohort, parts: int) -> list[Study]:
    *real, last = split(data.real, parts)
    return [*real, shuffled(last)]


def with_copies(data: Cohort) -> list[Study]:
    a, b = split(at_random(data.real, [1, 1, 1], 180))
    return [a, pd.concat([b, a.groupby(a).head(3)])]


def subtypes_against_series(data: Cohort) -> list[Study]:
    """Both studies have real, strong differences, which have nothing to do with each other."""
    subtypes, series = rng.permutation(data.real.unique())[:3], data.sheet["cohort"]
    return [
        data.real[data.real.isin(subtypes)],
        series.map(dict(zip(series.unique(), subtypes, strict=True))),
    ]


def available() -> Iterator[tuple[str, Cohort]]:
    return ((name, cohort(name)) for name, (path, _) in FILES.items() if path.parent.is_dir())


def negatives() -> Iterator[tuple[str, Cohort, Callable[[], list[Study]]]]:
    for name, data in available():
        for shares in [1, 1], [1, 1, 1, 1], [1, 2, 6]:
            if len(data.real) * shares[0] / sum(shares) >= 10:
                design = f"{name}, random conditions {':'.join(map(str, shares))}"
                yield design, data, lambda d=data, s=shares: split(at_random(d.real, s))
        if FILES[name][1]:
            yield f"{name}, one half's labels shuffled", data, partial(one_shuffled, data, 2)
    data, both = cohort("breast microarray"), cohort("breast")
    yield "breast microarray, one third's labels shuffled", data, partial(one_shuffled, data, 3)
    yield "breast microarray, 9 shared samples", data, partial(with_copies, data)
    yield "breast subtypes against microarray series", both, partial(subtypes_against_series, both)


def restart(seed: int) -> None:
    rng.bit_generator.state = np.random.default_rng(seed).bit_generator.state


def percent(*shares: float) -> list[str]:
    return [f"{100 * share:.1f}" for share in shares]


def negative_rows(runs: int) -> Iterator[list[str]]:
    rates, quick = {}, EFFORT._replace(subsamples=2)
    for design, data, studies in negatives():
        tables = [analysed(data, studies(), quick) for _ in range(runs)]
        found = [(table["verdict"] != "none").any() for table in tables]
        table = pd.concat(tables)
        rates[design] = np.mean(table["p"] <= 0.05), np.mean(table["q"] <= 0.05), np.mean(found)
        yield [design, *percent(*rates[design]), f"{table['copies'].mean():.1f}"]
    yield ["**Mean**", *percent(*np.mean([*rates.values()], axis=0)), ""]
    worst = max(rates, key=rates.__getitem__)
    yield [f"**Worst**: {worst}", *percent(*rates[worst]), ""]


def positive_rows(runs: int) -> Iterator[list[str]]:
    restart(1)
    for name, data in available():
        if not FILES[name][1]:
            continue
        names = data.real.unique()
        for design, labels in ("its halves", names), ("conditions mismatched", np.roll(names, 1)):
            tables = [
                analysed(data, [a, b.map(dict(zip(names, labels, strict=True)))])
                for a, b in (split(data.real) for _ in range(runs))
            ]
            table, said = pd.concat(tables), [against_ceiling(own) for own in tables]
            yield [
                f"{name}, {design}",
                *percent(np.mean(table["q"] <= 0.05), np.mean(table["verdict"] == "distinguishes")),
                *(f"{table[key].mean():.2f}" for key in ("ceiling", "halves_lambda")),
                *(str(said.count(word)) for word in ("at", "short", "unknown")),
            ]


def doubling_rows(runs: int) -> Iterator[list[str]]:
    """What is said of two quarters of the RNA-seq study, against what two halves then give."""
    data, tables = cohort("breast RNA-seq"), []
    data = replace(data, real=data.real[data.real != "Her2"])  # too few to be cut so small
    for run in range(2 * runs):
        a, b = split(data.real)
        b = b.map({"Basal": "LumA", "LumA": "LumB", "LumB": "Basal"}) if run % 2 else b
        quarters = [split(a)[0], split(b)[0]]
        table = analysed(data, quarters)
        eighths = [analysed(data, [split(q)[0] for q in quarters], None) for _ in range(10)]
        table["said"] = [would_more_samples_help(table[n : n + 1]) for n in range(len(table))]
        table["gain"] = analysed(data, [a, b], None)["lambda"] - table["lambda"]
        table["trend"] = table["lambda"] - sum(own["lambda"] for own in eighths) / len(eighths)
        tables.append(table)
    for said, rows in pd.concat(tables).groupby("said"):
        errors = rows["gain"].abs().mean(), (rows["gain"] - rows["trend"]).abs().mean()
        figures = [f"{x:.2f}" for x in (rows["gain"].mean(), *errors)]
        yield [str(said), str(len(rows)), *percent(np.mean(rows["gain"] > 0)), *figures]


if __name__ == "__main__":
    runs = int(sys.argv[1]) if sys.argv[1:] else 30
    header = ["p ≤ 0.05, %", "q ≤ 0.05, %", "Runs with any finding, %", "Shared samples found"]
    print_table(["Negative control", *header], negative_rows(runs))
    header = ["q ≤ 0.05, %", "Distinguishes, %", "Ceiling", "Between", "At", "Short", "Unknown"]
    print_table(["Real conditions", *header], positive_rows(runs // 5))
    header = ["Pathways", "λ rose, %", "Mean rise", "Error of no change", "Error of the trend"]
    print_table(["Said before doubling the samples", *header], doubling_rows(runs // 5))
