"""Turns measured profiles into scores that can be ranked. Arrays are columns × items."""

from typing import NamedTuple

import numpy as np

from reproscope.compute.core.kernel import kernel

_SIGNIFICANT_DIGITS = 10
_STRIP = 256
_MOST_EXCHANGED = 40  # columns; the work grows with their square


class Ranking(NamedTuple):
    """How a table's columns, logged if need be, become scores whose highest is the top."""

    control: bool
    were_unlogged: bool
    lowest_first: bool

    def scores(self, values: np.ndarray) -> np.ndarray:
        if self.control:
            values = against_median(values, were_unlogged=self.were_unlogged)
        return -values if self.lowest_first else values


class ConditionMeans(NamedTuple):
    """A list for each condition, from the mean of its samples."""

    values: np.ndarray
    design: np.ndarray  # each sample's condition, from 0
    blocks: np.ndarray
    ranking: Ranking

    def scores(self, designs: np.ndarray) -> np.ndarray:
        return self.ranking.scores(group_means(self.values, designs))


def group_means(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """groupings × groups × items, from groupings × columns of group numbers. Gaps are skipped.

    Every grouping has groups of the same sizes.
    """
    values, groups = np.ascontiguousarray(values), np.ascontiguousarray(groups, np.int64)
    sizes = np.bincount(groups[0]).astype(values.dtype)[:, None]
    sums = np.zeros((len(groups), len(sizes), values.shape[1]), values.dtype)
    _add_up(values, groups, sums)
    if np.isnan(sums[0]).any():
        missing, (sums, sizes) = np.isnan(values), np.zeros((2, *sums.shape), values.dtype)
        _add_up(np.where(missing, 0, values), groups, sums)
        _add_up((~missing).astype(values.dtype), groups, sizes)
    with np.errstate(invalid="ignore"):
        return np.divide(sums, sizes, out=sums)


@kernel()
def _add_up(values: np.ndarray, groups: np.ndarray, sums: np.ndarray) -> None:
    """A strip of items at a time, which all the groupings then find in the cache."""
    for start in range(0, values.shape[1], _STRIP):
        for grouping in range(len(groups)):
            for column in range(len(values)):
                own = values[column, start : start + _STRIP]
                total = sums[grouping, groups[grouping, column], start : start + _STRIP]
                for item in range(len(own)):
                    total[item] += own[item]


def against_median(logs: np.ndarray, *, were_unlogged: bool) -> np.ndarray:
    """Log fold changes against an artificial control: each item's median over the columns."""
    columns, ordered, missing = logs.shape[-2], logs.copy(), np.isnan(logs)
    if columns <= _MOST_EXCHANGED and not missing.any():
        _sort_columns(ordered.reshape(-1, *logs.shape[-2:]))
        low, high = ordered[..., (columns - 1) // 2, :], ordered[..., columns // 2, :]
    else:
        ordered.sort(axis=-2)
        known = columns - missing.sum(axis=-2, keepdims=True)
        low, high = (np.take_along_axis(ordered, (known - k) // 2, -2)[..., 0, :] for k in (1, 0))
    with np.errstate(invalid="ignore"):  # infinities
        above = np.log2((1 + np.exp2(high - low)) / 2) if were_unlogged else (high - low) / 2
        control = np.where(low == high, low, low + above)[..., None, :]
        changes = logs - control
    return np.where(logs == control, 0, changes) if np.isinf(control).any() else changes


@kernel(fastmath={"nnan", "nsz"})
def _sort_columns(tables: np.ndarray) -> None:
    """By exchanging neighbours, which needs no branch and so sorts many items at once."""
    for table in tables:
        for start in range(0, table.shape[1], _STRIP):
            for last in range(1, len(table)):
                for k in range(last, 0, -1):
                    low, high = (
                        table[k - 1, start : start + _STRIP],
                        table[k, start : start + _STRIP],
                    )
                    for item in range(len(low)):
                        a, b = low[item], high[item]
                        low[item], high[item] = min(a, b), max(a, b)


def are_signatures(values: np.ndarray) -> np.ndarray:
    """Whether each column only says up or down: 1 and −1, with 0 for neither."""
    found = (np.fmax.reduce(values, axis=1) == 1) & (np.fmin.reduce(values, axis=1) == -1)
    found[found] = np.nansum(values[found] % 1, axis=1) == 0
    return found


def are_ranks(values: np.ndarray) -> bool:
    """Whether each column numbers its items from 1, ties averaged."""
    n = np.isfinite(values).sum(axis=1)
    if not np.nanmin(values, initial=np.inf) >= 1 or np.nanmax(values, initial=0) > n.max():
        return False
    return bool((np.nansum(values, axis=1) == n * (n + 1) / 2).all())


def are_contrasts(values: np.ndarray) -> bool:
    """Whether the columns already measure change, as fold changes and t statistics do.

    Those have both signs. So can log expression, but there the columns share each item's baseline,
    and the values do not peak at zero.
    """
    finite = values[np.isfinite(values) & (values != 0)]
    if not len(finite) or np.mean(finite < 0) < 0.1:
        return False
    low, middle, high = np.quantile(finite, [0.25, 0.5, 0.75])
    peaks_at_zero = abs(middle) < 0.2 * (high - low) and high - low < 1.5 * finite.std()
    return bool(peaks_at_zero) or _mean_correlation(values) < 0.7


def rounded(scores: np.ndarray, like: np.ndarray) -> np.ndarray:
    """So that 9.1 − 9.0 ties with 5.1 − 5.0, and is not ordered by floating-point error."""
    sizes = np.abs(like)
    largest = sizes.max(where=np.isfinite(sizes), initial=0) or 1
    return scores.round(_SIGNIFICANT_DIGITS - int(np.floor(np.log10(largest))))


def _mean_correlation(values: np.ndarray) -> float:
    filled = np.where(np.isfinite(values), values, 0)
    filled -= filled.mean(axis=1, keepdims=True)
    lengths = np.linalg.norm(filled, axis=1)
    units = filled[lengths > 0] / lengths[lengths > 0, None]
    k = len(units)
    return float((np.square(units.sum(axis=0)).sum() - k) / (k * (k - 1))) if k > 1 else 0.0
