"""The chance of an overlap this large, in logarithms so that it never underflows."""

import math
from functools import lru_cache

import numpy as np

LN_10 = np.log(10)


def surprise(overlap: np.ndarray, a: np.ndarray, b: np.ndarray, total: int) -> np.ndarray:
    """−log10 P(X ≥ overlap), where X counts what random sets of `a` and `b` in `total` share.

    For one-dimensional integer arrays, with overlaps of at least the expected a·b/total.
    """
    tail = np.ones(len(overlap))  # in units of its first term
    todo: np.ndarray = np.arange(len(overlap))
    k, a_left, b_left = overlap.astype(float), a.astype(float), b.astype(float)
    term: np.ndarray = np.ones(len(overlap))
    while len(todo):
        added = np.zeros(len(todo))
        for _ in range(16):
            term *= _next_term_ratio(k, a_left, b_left, total)
            added += term
            k += 1
        tail[todo] += added
        going = term > 1e-13
        todo, k, a_left, b_left, term = (part[going] for part in (todo, k, a_left, b_left, term))
    return np.maximum(-(_log_term(overlap, a, b, total) + np.log(tail)) / LN_10, 0)


def greatest_surprise(overlaps: np.ndarray, cuts: np.ndarray, total: int) -> np.ndarray:
    """Each row's largest `surprise`, over the columns where it has more overlap than expected.

    Column c holds the overlap of two sets of size cuts[c]. A row without such a column gives 0.
    """
    row, column = np.nonzero(overlaps * total > cuts * cuts)
    k, cut = overlaps[row, column], cuts[column]
    # A tail lies between its first term and the geometric series that its first two terms begin.
    most = -_log_term(k, cut, cut, total)
    least = np.zeros(len(overlaps))
    np.maximum.at(least, row, most + np.log1p(-_next_term_ratio(k, cut, cut, total)))
    keep = most >= least[row]
    greatest = np.zeros(len(overlaps))
    np.maximum.at(greatest, row[keep], surprise(k[keep], cut[keep], cut[keep], total))
    return greatest


def overlap_map(
    rank_a: np.ndarray, rank_b: np.ndarray, steps: int = 100
) -> tuple[np.ndarray, np.ndarray]:
    """The cut-offs, and signed −log10 p for the top cuts[i] of a against the top cuts[j] of b.

    As in RRHO, more overlap than expected is positive (upper tail) and less is negative (lower
    tail). The ranks are two permutations of 0 … N−1.
    """
    total = len(rank_a)
    steps = min(steps, total)
    cuts = -(-np.arange(1, steps + 1) * total // steps)
    overlap = rank_counts(rank_a, rank_b, steps).cumsum(axis=0).cumsum(axis=1).ravel()
    a, b = np.repeat(cuts, steps), np.tile(cuts, steps)
    fewer = overlap * total < a * b
    # Too few in the top of b is too many in the rest of b.
    size = surprise(np.where(fewer, a - overlap, overlap), a, np.where(fewer, total - b, b), total)
    return cuts, np.where(fewer, -size, size).reshape(steps, steps)


def rank_counts(rank_a: np.ndarray, rank_b: np.ndarray, steps: int) -> np.ndarray:
    """How many items fall in each cell of a `steps` × `steps` grid over the two rankings."""
    row, column = (rank.astype(np.int64) * steps // len(rank) for rank in (rank_a, rank_b))
    return np.bincount(row * steps + column, minlength=steps * steps).reshape(steps, steps)


def _next_term_ratio(k: np.ndarray, a: np.ndarray, b: np.ndarray, total: int) -> np.ndarray:
    return (a - k) * (b - k) / ((k + 1) * (total - a - b + k + 1))


def _log_term(k: np.ndarray, a: np.ndarray, b: np.ndarray, total: int) -> np.ndarray:
    """ln P(X = k)."""
    f = _log_factorials(1 << total.bit_length())
    margins = f[a] + f[total - a] + f[b] + f[total - b] - f[total]
    return margins - f[k] - f[a - k] - f[b - k] - f[total - a - b + k]


@lru_cache(maxsize=4)
def _log_factorials(size: int) -> np.ndarray:
    return np.fromiter(map(math.lgamma, range(1, size + 1)), float, size)
