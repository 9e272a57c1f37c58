"""Compares ranked lists: the scores and their trees first, then chance and the other measures."""

from collections.abc import Iterator
from functools import cache, partial

import numpy as np
import pandas as pd

from reproscope.compute.core.inference import q_values
from reproscope.compute.core.specification import Context
from reproscope.compute.rankings import summary
from reproscope.compute.rankings.inputs import Inputs, prepare
from reproscope.compute.rankings.specification import Rankings
from reproscope.compute.rankings.stats.batches import measure_pairs, score_pairs
from reproscope.compute.rankings.stats.clustering import tree_of_pairs, trees_of_table
from reproscope.compute.rankings.stats.lists import Lists, all_pairs
from reproscope.compute.rankings.stats.measures import Measures, other_measures
from reproscope.compute.rankings.stats.r2ks import Scores, r2ks
from reproscope.compute.rankings.stats.scoring import MATCHES, MIN_SHARED, Scoring, identical_score
from reproscope.compute.rankings.stats.shared_control import allow_for_control, shuffled_scores
from reproscope.compute.rankings.stats.shuffled_genes import Chance, chance_levels, null_scores
from reproscope.data.result import Result


def run(specification: Rankings, context: Context) -> Iterator[Result]:
    inputs = prepare(specification, context)
    scoring = Scoring(
        specification.pivot * (specification.weighting == "pivot"), specification.ends
    )
    scored = inputs.shared >= MIN_SHARED
    pairs = inputs.pairs[scored]
    scores = score_pairs(inputs.lists, pairs, scoring, context.runner)
    table = _pairs_table(inputs, scores, scored)
    arrays = _layout(inputs, table, scoring)
    yield _result(specification, scoring, inputs, table, arrays, complete=False)

    later = measure_pairs(inputs.lists, inputs.values, pairs, scoring, context.runner)._asdict()
    if specification.resamples:
        chance = _chance(specification, scoring, context, inputs, scores)
        later |= chance._asdict() | {"q": q_values(chance.p)}
    table = table.assign(**{key: _widened(column, scored) for key, column in later.items()})
    yield _result(specification, scoring, inputs, table, arrays, complete=True)


def warm_up() -> None:
    lists, pairs = Lists.from_ranks([np.arange(MIN_SHARED)] * 2), all_pairs(2)
    r2ks(lists, pairs, Scoring())
    other_measures(lists, lists.rank, pairs, Scoring())


def _chance(
    specification: Rankings, scoring: Scoring, context: Context, inputs: Inputs, scores: Scores
) -> Chance:
    null_of = cache(partial(_null, specification, scoring, context))
    chance = chance_levels(scores.score, scores.shared, null_of)
    for values, these in inputs.sharing_a_control():
        draws, seed = specification.resamples, specification.seed
        shuffled = shuffled_scores(values, scoring, draws, seed, context.runner)
        allow_for_control(chance, scores.score, these, shuffled, null_of)
    return chance


def _null(specification: Rankings, scoring: Scoring, context: Context, length: int) -> np.ndarray:
    draws, seed = specification.resamples, specification.seed
    key = f"rankings-null:{specification.method_version}:{length}:{scoring}:{draws}:{seed}"
    return np.array(
        context.remember(
            key, lambda: null_scores(length, scoring, draws, seed, context.runner).tolist()
        )
    )


def _pairs_table(inputs: Inputs, scores: Scores, scored: np.ndarray) -> pd.DataFrame:
    names = inputs.table.list.array
    found = pd.DataFrame(
        {
            "score": scores.score,
            "normalised": scores.score * np.sqrt(scores.shared),
            **dict.fromkeys([*Chance._fields, "q"], np.nan),
            "matched": pd.array(MATCHES, dtype="str").take(scores.match),
            "cut_a": pd.array(scores.cut_a, dtype="Int64"),
            "cut_b": pd.array(scores.cut_b, dtype="Int64"),
            "overlap": pd.array(scores.overlap, dtype="Int64"),
            "expected": scores.cut_a * scores.cut_b / scores.shared,
            **dict.fromkeys(Measures._fields, np.nan),
        },
        index=np.flatnonzero(scored),
    )
    a, b = (names.take(side) for side in inputs.pairs.T)
    return pd.DataFrame({"a": a, "b": b, "genes": inputs.shared}).join(found)


def _widened(column: np.ndarray, scored: np.ndarray) -> np.ndarray:
    wide = np.full(len(scored), np.nan)
    wide[scored] = column
    return wide


def _layout(inputs: Inputs, table: pd.DataFrame, scoring: Scoring) -> dict[str, np.ndarray]:
    """The trees, and `cells`: each cell's row in the table of pairs, or −1 on a diagonal."""
    lengths, which = np.unique(np.maximum(inputs.shared, 1), return_inverse=True)
    ceiling = np.array([identical_score(n, scoring.pivot) for n in lengths.tolist()])[which]
    likeness = (table.score / ceiling).fillna(0).to_numpy()
    lists, in_a = len(inputs.table), int((inputs.table.side == "a").sum())
    if in_a < lists:
        cells = np.arange(len(table)).reshape(in_a, -1)
        rows, columns = trees_of_table(likeness[cells])
    else:
        cells = np.full((lists, lists), -1)
        cells[*inputs.pairs.T] = cells.T[*inputs.pairs.T] = np.arange(len(table))
        if scoring.ends == "opposite":  # no distance: alike are those that oppose the same lists
            rows = columns = trees_of_table(likeness[cells] * (cells >= 0))[0]
        else:
            rows = columns = tree_of_pairs(np.maximum(1 - likeness, 0), lists)
    return {
        "ranks": inputs.lists.rank,
        "cells": cells.astype(np.int32),
        "row_order": rows.order,
        "row_joins": rows.joins,
        "column_order": columns.order,
        "column_joins": columns.joins,
    }


def _best_matches(inputs: Inputs, table: pd.DataFrame, cells: np.ndarray) -> pd.DataFrame:
    """Best is furthest above chance, which differs where pairs share different numbers of items."""
    merit = (table.score - table.chance.fillna(0)).fillna(-np.inf).to_numpy()
    grid = np.where(cells >= 0, merit[cells], -np.inf)
    best = grid.argmax(axis=1)
    row = cells[np.arange(len(cells)), best]
    if len(inputs.table) > len(cells):
        best_row = grid.argmax(axis=0)
        row = np.concatenate([row, cells[best_row, np.arange(cells.shape[1])]])
        best = np.concatenate([best + len(cells), best_row])
    found = (row >= 0) & np.isfinite(merit[row])
    return inputs.table.assign(
        best_match=pd.Series(inputs.table.list.array.take(best)).where(found),
        best_score=np.where(found, table.score.to_numpy()[row], np.nan),
        best_q=np.where(found, table.q.to_numpy()[row], np.nan),
        mutual=found & (best[best] == np.arange(len(best))),
    )


def _result(
    specification: Rankings,
    scoring: Scoring,
    inputs: Inputs,
    pairs: pd.DataFrame,
    arrays: dict[str, np.ndarray],
    *,
    complete: bool,
) -> Result:
    lists = _best_matches(inputs, pairs, arrays["cells"])
    facts = {
        "sides": summary.side_names(specification),
        "noun": inputs.noun,
        "pivot": scoring.pivot,
        "ends": scoring.ends,
        "draws": specification.resamples,
        "best": summary.best_pair(pairs)[["a", "b"]].to_dict(),
        "how": inputs.how,
    }
    tables = {"pairs": pairs, "lists": lists, "genes": pd.DataFrame({"gene": inputs.items})}
    if len(inputs.identifiers):
        tables["identifiers"] = inputs.identifiers
    return Result(
        summary=summary.summary(pairs, lists, facts, inputs.typical_length) + inputs.cautions,
        account=[f"{file}: {how}." for file, how in inputs.how] + inputs.account,
        methods=summary.methods(specification, inputs, complete=complete),
        facts=facts,
        tables=tables,
        arrays=arrays,
        complete=complete,
    )
