"""Compares ranked lists: the scores and their trees first, then the tests and other measures."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from reproscope.compute.core.inference import LEVEL, q_values
from reproscope.compute.core.runner import Runner
from reproscope.compute.core.specification import Context
from reproscope.compute.rankings import matches, summary
from reproscope.compute.rankings.comparison import Compared, best_first, merit
from reproscope.compute.rankings.inputs import PreparedLists, prepare
from reproscope.compute.rankings.methods import methods
from reproscope.compute.rankings.pathways import pathway_tests
from reproscope.compute.rankings.significance import Scored, significance
from reproscope.compute.rankings.specification import Rankings
from reproscope.compute.rankings.stats.batches import measure_pairs, score_pairs
from reproscope.compute.rankings.stats.list_null import list_nulls
from reproscope.compute.rankings.stats.lists import Lists, all_pairs
from reproscope.compute.rankings.stats.measures import Measures, other_measures
from reproscope.compute.rankings.stats.profiles import against_median, group_means
from reproscope.compute.rankings.stats.r2ks import Rectangles
from reproscope.compute.rankings.stats.scoring import MATCHES, MIN_SHARED, Scoring, identical_scores
from reproscope.compute.rankings.stats.spearman import spearman
from reproscope.data.result import Result

_COLUMNS = [
    *("a", "b", "genes", "score", "normalised", "chance", "chance_95", "p", "q", "matched"),
    *("cut_a", "cut_b", "overlap", "expected", *Measures._fields, "verdict", "null"),
    *(
        "permutations",
        "null_width",
        "opposite_score",
        "opposite_p",
        "opposite_q",
        "opposite_matched",
    ),
    *("opposite_cut_a", "opposite_cut_b", "opposite_overlap", "identical_score"),
    *("shuffled_genes_score", "shuffled_genes_p"),
]
_TYPES = {"verdict": "str", "null": "str", "permutations": "Int64"}


def run(specification: Rankings, context: Context) -> Iterator[Result]:
    inputs = prepare(specification, context)
    batches = [_score(inputs, *each, context.runner) for each in _scorings(specification, inputs)]
    pairs = _pairs_table(inputs, [columns for _, columns in batches])
    cells = matches.cells_of(inputs.table, inputs.pairs)
    arrays = {"ranks": inputs.lists.rank, "tests": inputs.tests, "cells": cells}
    if not inputs.query:
        arrays |= matches.trees(pairs, cells, opposite=specification.ends == "opposite")
    if inputs.pathways:
        arrays |= pathway_tests(inputs.pathways, inputs.lists, inputs.studies)
    yield _result(specification, inputs, pairs, arrays, complete=False)

    finished = []
    for scored, columns in batches:
        given = inputs.lists, inputs.values, scored.pairs, scored.scorings[0], context.runner
        later = measure_pairs(*given)._asdict()
        if specification.resamples:
            later |= significance(specification, context, inputs, scored)
        finished.append(columns.assign(**later))
    pairs = _with_verdicts(_pairs_table(inputs, finished), specification)
    yield _result(specification, inputs, pairs, arrays, complete=True)


def warm_up() -> None:
    lists, pairs = Lists.from_ranks([np.arange(MIN_SHARED)] * 2), all_pairs(2)
    list_nulls(lists, pairs, lists.length[:1], Scoring(), 1, 0, Runner(workers=1))
    spearman(lists, pairs)
    for precision in (np.float32, np.float64):
        against_median(group_means(lists.rank.astype(precision), pairs), were_unlogged=False)
    other_measures(lists, lists.rank, pairs, Scoring())


def _scorings(
    specification: Rankings, inputs: PreparedLists
) -> Iterator[tuple[np.ndarray, Scoring]]:
    """Rows of the table of pairs, and how to score them. A signature has no top to weigh."""
    signed = inputs.table.signature.to_numpy()[inputs.pairs].any(axis=1)
    usual = specification.pivot * (specification.weighting == "pivot")
    for these, pivot in ((~signed, usual), (signed, 0.0)):
        if len(rows := np.flatnonzero(these & (inputs.shared >= MIN_SHARED))):
            yield rows, Scoring(pivot, specification.ends)


def _score(
    inputs: PreparedLists, rows: np.ndarray, scoring: Scoring, runner: Runner
) -> tuple[Scored, pd.DataFrame]:
    pairs, shared = inputs.pairs[rows], inputs.shared[rows]
    scorings = list(dict.fromkeys([scoring, replace(scoring, ends="opposite")]))
    found = [score_pairs(inputs.lists, pairs, each, runner) for each in scorings]
    asked = found[0]
    columns = {
        **_rectangle(asked),
        **{f"opposite_{name}": column for name, column in _rectangle(found[-1]).items()},
        "normalised": asked.score * np.sqrt(shared),
        "expected": asked.cut_a * asked.cut_b / shared,
        "identical_score": identical_scores(shared, scoring.pivot),
    }
    scores = np.array([each.score for each in found])
    return Scored(pairs, shared, scorings, scores), pd.DataFrame(columns, index=rows)


def _rectangle(scores: Rectangles) -> dict[str, object]:
    counts = {name: getattr(scores, name) for name in ("cut_a", "cut_b", "overlap")}
    return {
        "score": scores.score,
        "matched": pd.array(MATCHES, dtype="str").take(scores.match),
        **{name: pd.array(column, dtype="Int64") for name, column in counts.items()},
    }


def _pairs_table(inputs: PreparedLists, batches: list[pd.DataFrame]) -> pd.DataFrame:
    a, b = (inputs.table.list.array.take(side) for side in inputs.pairs.T)
    table = pd.DataFrame({"a": a, "b": b, "genes": inputs.shared}).join(pd.concat(batches))
    return table.reindex(columns=_COLUMNS).astype(_TYPES)


def _with_verdicts(pairs: pd.DataFrame, specification: Rankings) -> pd.DataFrame:
    q, opposite_q = (q_values(pairs[name].to_numpy()) for name in ("p", "opposite_p"))
    is_match = (q <= LEVEL) & (specification.ends != "opposite")
    is_reversed = (opposite_q <= LEVEL) & ~(is_match & (pairs.score >= pairs.opposite_score))
    verdict = np.select([is_reversed, is_match], ["reversed", "match"], "none")
    return pairs.assign(
        q=q, opposite_q=opposite_q, verdict=pd.Series(verdict, dtype="str").where(pairs.p.notna())
    )


def _result(
    specification: Rankings,
    inputs: PreparedLists,
    pairs: pd.DataFrame,
    arrays: dict[str, np.ndarray],
    *,
    complete: bool,
) -> Result:
    lists = matches.with_best_matches(inputs.table, pairs, arrays["cells"], merit(pairs).to_numpy())
    tables = {"pairs": pairs, "lists": lists, "genes": pd.DataFrame({"gene": inputs.items})}
    if min(arrays["cells"].shape) > 1 and len(pairs) > 1 and not inputs.query:
        tables["reciprocal"] = matches.reciprocal(lists, pairs)
    if inputs.pathways:
        tables["tested_pathways"] = inputs.pathways.table
    if len(inputs.identifiers):
        tables["identifiers"] = inputs.identifiers
    numbers = Result(
        summary=[],
        account=[f"{file}: {how}." for file, how in inputs.how] + inputs.sentences(cautions=False),
        methods="",
        facts={
            "sides": inputs.sides,
            "noun": inputs.noun,
            "ends": specification.ends,
            "best": pairs.loc[best_first(pairs, specification.ends)[0], ["a", "b"]].to_dict(),
            "how": inputs.how,
            "query": inputs.query,
            "at_least": specification.at_least,
            "has_conditions": len(specification.a) == len(specification.b) == 1
            and sum(len(study.lists) > 1 for study in inputs.studies) == 2,
        },
        tables=tables,
        arrays=arrays,
        complete=complete,
    )
    found = Compared(numbers)
    headline, *others = summary.summary(found, inputs.typical_length)
    return replace(
        numbers,
        summary=[headline, *inputs.sentences(cautions=True), *others],
        methods=methods(specification, inputs, found),
    )
