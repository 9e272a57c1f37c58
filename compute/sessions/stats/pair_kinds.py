"""Differences by kind of pair: as distributions of whole profiles, and feature by feature."""

import numpy as np

from reproscope.compute.core.runner import Runner
from reproscope.compute.sessions.stats.design import Design, batches
from reproscope.compute.sessions.stats.uncertainty import ratio

KINDS = ("same_sample", "same_session", "neither")  # what the two profiles have in common
_BINS = 60


def distance_distributions(
    distances: np.ndarray, design: Design
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Bin edges, kinds × bins counts, and each kind's mean distance (NaN without a pair)."""
    upper = np.triu(np.ones(distances.shape, bool), 1)
    same_sample = design.sample[:, None] == design.sample
    same_session = design.session[:, None] == design.session
    groups = [
        distances[upper & kind]
        for kind in (same_sample, same_session, ~same_sample & ~same_session)
    ]
    low, high = distances.min(where=upper, initial=distances.max()), distances.max()
    if high - low <= 1e-6 * high:
        low, high = 0, 2 * high or 1
    counts = np.array([np.histogram(group, _BINS, (low, high))[0] for group in groups])
    means = ratio(np.array([group.sum() for group in groups]), counts.sum(axis=1))
    return np.linspace(low, high, _BINS + 1), counts, means


def feature_differences(profiles: np.ndarray, design: Design, runner: Runner) -> np.ndarray:
    """Kinds × features: the mean absolute difference over all pairs that have the feature."""
    tiles = batches(profiles.shape[1], 256)
    return np.hstack(runner.map(_tile, (profiles, design), tiles, stage="Feature by feature"))


def _tile(shared: tuple[np.ndarray, Design], features: slice) -> np.ndarray:
    profiles, design = shared
    values = np.ascontiguousarray(profiles[:, features].T)
    same_sample, same_session, every = (
        _within_groups(values, groups)
        for groups in (design.sample, design.session, np.zeros_like(design.sample))
    )
    sums, pairs = np.stack([same_sample, same_session, every - same_sample - same_session], axis=1)
    return np.maximum(ratio(sums, pairs), 0)


def _within_groups(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Σ|x − y| and the number of pairs within groups, without forming the pairs.

    Of n sorted values, the step after the k-th lies between k(n − k) pairs.
    """
    totals = np.zeros((2, len(values)))
    sizes, order = np.bincount(groups), np.argsort(groups, kind="stable")
    for size in np.unique(sizes[sizes > 1]):
        members = order[sizes[groups[order]] == size].reshape(-1, size)
        ordered = np.sort(np.take(values, members, axis=1))  # gaps go last
        n = size - np.isnan(ordered).sum(axis=2, keepdims=True)
        k = np.arange(1.0, size)
        totals[0] += (np.fmax(np.diff(ordered), 0) * (k * (n - k))).sum(axis=(1, 2))
        totals[1] += (n * (n - 1) / 2).sum(axis=(1, 2))
    return totals
