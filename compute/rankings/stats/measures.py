"""The measures that R2KS's paper compares it with."""

from typing import NamedTuple

import numpy as np

from reproscope.compute.core.kernel import kernel
from reproscope.compute.rankings.specification import DEFAULT_PIVOT
from reproscope.compute.rankings.stats.hypergeometric import greatest_surprise
from reproscope.compute.rankings.stats.lists import Lists
from reproscope.compute.rankings.stats.scoring import Scoring
from reproscope.compute.rankings.stats.search import shared_order

LAST_WEIGHT = 1e-5  # OrderedList's weight at its depth
CUT_GROWTH = 1.02


class Measures(NamedTuple):
    """An entry for each pair."""

    hypergeometric: np.ndarray
    ordered_list: np.ndarray
    euclidean: np.ndarray


def other_measures(
    lists: Lists, values: np.ndarray, pairs: np.ndarray, scoring: Scoring
) -> Measures:
    """Three measures for each row (a, b) of `pairs`, on the N items that the two lists share.

    With O(n) the overlap of the top n of both lists, and O′(n) that of the bottom n:

    - hypergeometric: the largest −log10 p of O(n) or O′(n), for n in `cut_offs(N / 2)`;
    - ordered_list: Σ e^(−αn)·(O(n) + O′(n)) up to a depth of N/5, where α = −ln(10⁻⁵)/depth;
    - euclidean: the distance between the lists' finite `values`; NaN where they share none.

    For the top end alone O′ is left out. For opposite ends b is reversed, and its values negated.
    """
    items = lists.rank.shape[1]
    cuts = cut_offs(items // 2)
    overlaps = np.zeros((len(pairs), 2, len(cuts)), np.int64)
    shared = np.zeros(len(pairs), np.int64)
    sums = np.zeros((3, len(pairs)))
    _walk_pairs(
        lists,
        np.ascontiguousarray(values, float),
        np.ascontiguousarray(pairs, np.int64),
        scoring.ends == "opposite",
        cuts,
        np.empty((5, items + 1), np.int32),
        overlaps,
        shared,
        sums,
    )
    ends = 1 if scoring.ends == "top" else 2
    hypergeometric = np.zeros(len(pairs))
    for total in np.unique(shared).tolist():
        used = cuts[cuts <= total // 2]
        these = overlaps[shared == total, :ends, : len(used)]
        hypergeometric[shared == total] = greatest_surprise(
            these.reshape(len(these), ends * len(used)), np.tile(used, ends), total
        )
    return Measures(hypergeometric, sums[:ends].sum(axis=0), sums[2])


def cut_offs(longest: int) -> np.ndarray:
    """1, 2, 3 …, growing by 2% a step once that is more than 1."""
    cuts = [1]
    while cuts[-1] <= longest:
        cuts.append(max(cuts[-1] + 1, int(cuts[-1] * CUT_GROWTH)))
    return np.array(cuts[:-1], np.int64)


@kernel()
def _walk_pairs(
    lists: Lists,
    values: np.ndarray,
    pairs: np.ndarray,
    opposite: bool,
    cuts: np.ndarray,
    room: np.ndarray,
    overlaps: np.ndarray,
    shared: np.ndarray,
    sums: np.ndarray,
) -> None:
    curve = room[4]
    for pair in range(len(pairs)):
        a, b = pairs[pair, 0], pairs[pair, 1]
        n, order_a, _, _, rank_b = shared_order(lists, a, b, room)
        shared[pair] = n
        _overlap_curve(order_a, rank_b, n, opposite, curve)
        # What the bottom k share is what neither top N − k holds.
        for c in range(len(cuts)):
            k = cuts[c]
            if 2 * k <= n:
                overlaps[pair, 0, c] = curve[k]
                overlaps[pair, 1, c] = curve[n - k] - n + 2 * k
        depth = round(DEFAULT_PIVOT * n)
        decay, weight, top, bottom = LAST_WEIGHT ** (1 / max(depth, 1)), 1.0, 0.0, 0.0
        for k in range(1, depth + 1):
            weight *= decay
            top += weight * curve[k]
            bottom += weight * (curve[n - k] - n + 2 * k)
        sums[0, pair], sums[1, pair] = top, bottom
        sums[2, pair] = _distance(values[a], values[b], -1.0 if opposite else 1.0)


@kernel()
def _overlap_curve(
    order_a: np.ndarray, rank_b: np.ndarray, n: int, opposite: bool, curve: np.ndarray
) -> None:
    """curve[k] becomes O(k): an item joins it at the later of its two positions."""
    for k in range(n + 1):
        curve[k] = 0
    for x in range(n):
        y = rank_b[np.uint32(order_a[x])]
        curve[np.uint64(max(x, n - 1 - y if opposite else y) + 1)] += 1
    overlap = 0
    for k in range(n + 1):
        overlap += curve[k]
        curve[k] = overlap


@kernel(fastmath={"reassoc"})
def _distance(a: np.ndarray, b: np.ndarray, sign: float) -> float:
    squares, finite = 0.0, 0
    for item in range(len(a)):
        gap = a[item] - sign * b[item]
        usable = abs(gap) < np.inf
        squares += gap * gap if usable else 0.0
        finite += usable
    return squares**0.5 if finite else np.nan
