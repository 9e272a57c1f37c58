"""Turns measured profiles into scores that can be ranked. Arrays are columns × items."""

import warnings

import numpy as np

from reproscope.compute.counts import LARGEST_LOG, are_counts

_SIGNIFICANT_DIGITS = 10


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


def scale_of(values: np.ndarray) -> str:
    finite = values[np.isfinite(values)]
    if finite.max(initial=0) <= LARGEST_LOG:
        return "logged"
    return "counts" if are_counts(finite) else "unlogged"


def per_million(counts: np.ndarray) -> np.ndarray:
    totals = counts.sum(axis=1, keepdims=True, where=np.isfinite(counts))
    return counts / np.where(totals > 0, totals, 1) * 1e6


def logged(values: np.ndarray, pseudocount: float) -> np.ndarray:
    return np.log2(np.maximum(values, 0) + pseudocount)


def mean_of(values: np.ndarray) -> np.ndarray:
    """Each item's mean over the columns that have it."""
    with np.errstate(invalid="ignore"):
        return _rounded(np.nansum(values, axis=0) / (~np.isnan(values)).sum(axis=0))


def against_median(logs: np.ndarray, *, were_unlogged: bool) -> np.ndarray:
    """Log fold changes against an artificial control: each item's median over the columns."""
    median = np.nanmedian if np.isnan(logs).any() else np.median
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # gaps and infinities
        control = np.log2(median(np.exp2(logs), axis=0)) if were_unlogged else median(logs, axis=0)
        return _rounded(np.where(logs == control, 0, logs - control), like=logs)


def _rounded(values: np.ndarray, like: np.ndarray | None = None) -> np.ndarray:
    """So that 9.1 − 9.0 ties with 5.1 − 5.0, and is not ordered by floating-point error."""
    sizes = np.abs(values if like is None else like)
    largest = sizes.max(where=np.isfinite(sizes), initial=1e-250)
    return values.round(_SIGNIFICANT_DIGITS - int(np.floor(np.log10(largest))))


def _mean_correlation(values: np.ndarray) -> float:
    filled = np.where(np.isfinite(values), values, 0)
    filled -= filled.mean(axis=1, keepdims=True)
    lengths = np.linalg.norm(filled, axis=1)
    units = filled[lengths > 0] / lengths[lengths > 0, None]
    k = len(units)
    return float((np.square(units.sum(axis=0)).sum() - k) / (k * (k - 1))) if k > 1 else 0.0
