"""The rank correlation of two lists, as a second witness for those that are nearly identical.

The weighted score stops rising once the ends agree, so its p cannot tell such lists from those
that are merely alike.
"""

import numpy as np
from scipy.special import ndtr

from reproscope.compute.core.kernel import kernel
from reproscope.compute.rankings.stats.lists import Lists
from reproscope.compute.rankings.stats.search import shared_order

WIDER = 1.25  # than the score's null, as lists that share their extremes correlate more at one θ
PENALTY = 10  # on its p, so that it adds at most a tenth to the false alarms
NEEDS_P = 0.2  # of the score itself


def spearman(lists: Lists, pairs: np.ndarray) -> np.ndarray:
    correlations, room = np.empty(len(pairs)), np.empty((4, lists.rank.shape[1] + 1), np.int32)
    _correlate(lists, np.ascontiguousarray(pairs, np.int64), room, correlations)
    return correlations


def sharpened(
    p: np.ndarray, correlation: np.ndarray, shared: np.ndarray, width: np.ndarray
) -> np.ndarray:
    """The score's p, or the correlation's if that is far smaller."""
    most = 1 - 12 / shared**2.0  # a perfect order counts as one with a few neighbours swapped
    spread = np.sqrt((WIDER * width) ** 2 + 1.5 / (shared - 3))
    own = ndtr(-np.arctanh(correlation.clip(0, most)) / spread)
    return np.where(p <= NEEDS_P, np.minimum(p, PENALTY * own), p)


@kernel(fastmath={"reassoc"})
def _correlate(lists: Lists, pairs: np.ndarray, room: np.ndarray, correlations: np.ndarray) -> None:
    for pair in range(len(pairs)):
        n, order_a, _, rank_a, rank_b = shared_order(lists, pairs[pair, 0], pairs[pair, 1], room)
        squares = 0.0
        if n == lists.rank.shape[1]:  # in the items' own order, this runs in vector registers
            for item in range(n):
                squares += float(rank_a[item] - rank_b[item]) ** 2
        else:
            for x in range(n):
                squares += float(rank_b[np.uint32(order_a[x])] - x) ** 2
        correlations[pair] = 1 - 6 * squares / (n * (n * n - 1.0))
