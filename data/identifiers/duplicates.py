"""Which of several rows for one identifier stands for it. No rule depends on the rows' order."""

import math
from collections.abc import Callable

import numpy as np

from reproscope.data.content import Matrix, RankedList
from reproscope.data.spelling import name_key

Chooser = Callable[[list[int]], int]
_ABUNDANCE = ("basemean", "aveexpr", "logcpm")


def merging_rule(table: Matrix | RankedList) -> tuple[Chooser, str]:
    """The rule, and its wording."""
    if isinstance(table, Matrix):
        by_name = np.argsort(table.samples)
        return (
            lambda rows: max(rows, key=lambda row: _level(table.values[row][by_name])),
            "the highest mean",
        )
    if table.score_column is None:
        return lambda rows: rows[(len(rows) - 1) // 2], "the middle place"
    scores = table.scores[table.score_column].to_numpy(float)
    # The most extreme score would favour genes with many probes; abundance and the median do not.
    if column := next((name for name in table.scores if name_key(name) in _ABUNDANCE), None):
        levels = np.nan_to_num(table.scores[column].to_numpy(float), nan=-np.inf)
        merit = np.lexsort((scores, levels, ~np.isnan(scores))).argsort()
        return lambda rows: max(rows, key=merit.__getitem__), f"the highest {column}"
    known = scores[~np.isnan(scores)]
    centre = float(np.median(known)) if known.size else 0.0
    return lambda rows: _median_row(rows, scores, centre), "the median score"


def _level(values: np.ndarray) -> tuple[float, list[float], bytes]:
    """The mean, exact so that column order cannot matter, then whatever breaks a tie."""
    known = np.sort(values[np.isfinite(values)]).tolist()
    mean = math.fsum(value / len(known) for value in known) if known else -math.inf
    return mean, known[::-1], values.tobytes()


def _median_row(rows: list[int], scores: np.ndarray, centre: float) -> int:
    """Of two middle rows, the one nearer the centre of the whole list."""
    ranked = sorted((row for row in rows if not np.isnan(scores[row])), key=scores.__getitem__)
    middle = ranked[(len(ranked) - 1) // 2 : len(ranked) // 2 + 1] or rows[:1]
    return min(middle, key=lambda row: abs(scores[row] - centre))
