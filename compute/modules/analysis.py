"""Runs a Modules analysis: the observed statistics first, then the permutations."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from reproscope.compute.core.runner import Runner
from reproscope.compute.core.specification import Context
from reproscope.compute.modules import summary
from reproscope.compute.modules.inputs import DatasetPair, Prepared, prepare
from reproscope.compute.modules.scores import Scorer
from reproscope.compute.modules.specification import Modules
from reproscope.compute.modules.stats.membership import drawn, hubs, membership, picture
from reproscope.compute.modules.stats.preservation import STATISTICS
from reproscope.compute.modules.stats.standardise import standardise
from reproscope.compute.modules.verdicts import TOO_SMALL
from reproscope.data.notes import sentences
from reproscope.data.result import Result

_COLUMNS = [
    *("module", "name", "test", "verdict", "genes", "listed_genes"),
    *("z_summary", "median_rank", "p", "q", "reference_cor", "kept"),
    *("random_mean_cor", "random_95", "reference_p", *STATISTICS),
    *("z_density", "z_connectivity", *(f"z_{name}" for name in STATISTICS)),
]


def run(specification: Modules, context: Context) -> Iterator[Result]:
    context.runner.progress("Reading the data", 0, 0)
    prepared = prepare(specification, context.load)
    comparisons = prepared.comparisons
    scored = [[_at_most(g, specification.largest) for g in c.members.values()] for c in comparisons]
    scorers = [
        Scorer(each.reference, each.test, genes, specification.network)
        for each, genes in zip(comparisons, scored, strict=True)
    ]
    table = _table(comparisons, [scorer.estimates() for scorer in scorers])
    genes, arrays = _members(comparisons, scorers, scored)
    estimates = Result(
        summary=summary.findings(table, prepared.notes),
        account=sentences(prepared.notes),
        methods=summary.methods(specification, prepared, permutations=0),
        facts={"reference": specification.names()[0], "genes": genes},
        tables={"modules": table},
        arrays=arrays,
        complete=not specification.resamples,
    )
    yield estimates
    if specification.resamples:
        yield _completed(estimates, specification, prepared, scorers, context.runner)


def warm_up() -> None:
    values = standardise(np.random.default_rng(0).normal(size=(8, 8)))
    Scorer(values, values, [np.arange(5)], "unsigned").scores(8, 2, 0, Runner(workers=1))


def _completed(
    estimates: Result,
    specification: Modules,
    prepared: Prepared,
    scorers: list[Scorer],
    runner: Runner,
) -> Result:
    permutations, tables, yardsticks = specification.resamples, [], []
    for each, scorer in zip(prepared.comparisons, scorers, strict=True):
        stage = f"Drawing random genes in {each.name}"
        found = scorer.scores(
            each.independent_samples, permutations, specification.seed, runner, stage
        )
        tables.append(found.modules)
        yardsticks.append(found.yardsticks.assign(test=each.name)[["test", "genes", "z_summary"]])
    table, random_sets = (
        _table(prepared.comparisons, tables),
        pd.concat(yardsticks, ignore_index=True),
    )
    return replace(
        estimates,
        summary=summary.findings(table, prepared.notes, permutations),
        methods=summary.methods(specification, prepared, permutations),
        tables={"modules": table, "random_sets": random_sets},
        complete=True,
    )


def _at_most(genes: np.ndarray, largest: int) -> np.ndarray:
    """The same choice for every seed, so that the observed statistics do not depend on it."""
    if len(genes) <= largest:
        return genes
    return np.random.default_rng(0).choice(genes, largest, replace=False)


def _table(comparisons: list[DatasetPair], scores: list[pd.DataFrame]) -> pd.DataFrame:
    parts = []
    for each, found in zip(comparisons, scores, strict=True):
        found = found.set_axis(list(each.members)).assign(
            verdict=found.get("verdict", [""] * len(found))
        )
        parts.append(each.modules.join(found).assign(test=each.name).fillna({"verdict": TOO_SMALL}))
    return pd.concat(parts, ignore_index=True).reindex(columns=_COLUMNS)


def _members(
    comparisons: list[DatasetPair], scorers: list[Scorer], scored: list[list[np.ndarray]]
) -> tuple[list[str], dict[str, np.ndarray]]:
    """All modules' genes end to end, each module's by falling membership in the reference.

    `row` is a gene's module, as a row of the table. Each module's `picture` follows the last.
    """
    names = sorted({gene for each in comparisons for gene in each.genes})
    number_of = {gene: n for n, gene in enumerate(names)}
    parts, first_row = [], 0
    for each, scorer, used in zip(comparisons, scorers, scored, strict=True):
        numbers = np.array([number_of[gene] for gene in each.genes], np.int32)
        for n, (row, genes) in enumerate(each.members.items()):
            ours, theirs = (
                membership(values[genes], values[used[n]], weights)
                for values, weights in zip(
                    (each.reference, each.test), scorer.memberships(n), strict=True
                )
            )
            theirs *= 1 if np.sign(ours) @ theirs >= 0 else -1
            order = np.argsort(-ours, kind="stable")
            shown = genes[order[drawn(len(genes))]]
            parts.append(
                {
                    "row": np.full(len(genes), first_row + row, np.int32),
                    "gene": numbers[genes[order]],
                    "reference_kme": ours[order],
                    "test_kme": theirs[order],
                    "hub": hubs(ours, theirs)[order],
                    "picture": picture(each.reference[shown], each.test[shown]),
                }
            )
        first_row += len(each.modules)
    return names, {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}
