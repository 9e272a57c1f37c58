"""The restricted two-dimensional Kolmogorov-Smirnov score of ranked lists."""

from typing import NamedTuple

import numpy as np

from reproscope.compute.rankings.stats.lists import Lists
from reproscope.compute.rankings.stats.scoring import MATCHES_OF, Scoring
from reproscope.compute.rankings.stats.search import empty_plane, search_pairs

ROUNDING = 1e-12  # scores this close are the same


class Rectangles(NamedTuple):
    """An entry for each pair."""

    score: np.ndarray
    shared: np.ndarray  # N: the items that both lists have
    match: np.ndarray  # which ends gave the score: an index into MATCHES
    cut_a: np.ndarray  # the best rectangle, counted from the matched ends
    cut_b: np.ndarray
    overlap: np.ndarray  # the items in it


def r2ks(
    lists: Lists, pairs: np.ndarray, scoring: Scoring, floor: np.ndarray | float = 0.0
) -> Rectangles:
    """R = max over i, j of W(i, j)/T − i·j/N², for each row (a, b) of `pairs`.

    The two lists are cut down to the N items that they share. W sums the weights of the items in
    the top i of one and the top j of the other. An item's weight is the smaller of those of its two
    positions (see `position_weights`), and T sums the weights of all positions. R is the largest
    over the ends that `scoring` names, and lies between 0 and `identical_score`.

    A pair that does not pass its `floor` gets that as its score, which is quicker to find out.
    """
    items = lists.rank.shape[1]
    score, counts = np.zeros(len(pairs)) + floor, np.zeros((5, len(pairs)), np.int64)
    search_pairs(
        lists,
        np.ascontiguousarray(pairs, np.int64),
        float(scoring.pivot),
        np.array(MATCHES_OF[scoring.ends], np.int64),
        empty_plane(items),
        np.empty((5, items + 1), np.int32),
        score,
        counts,
    )
    return Rectangles(score, *counts)
