"""Counts as logarithms with precision weights (Law and others, 2014).

Arrays are samples × genes.
"""

import numpy as np

from reproscope.compute.rankings.stats.moderated_t import Contrast

LEAST_COUNT = 10


def expressed(counts: np.ndarray, samples: int) -> np.ndarray:
    """Whether so many samples have the equal of 10 counts in a library of the median size."""
    sizes = counts.sum(axis=1, keepdims=True)
    reaches = (counts * np.median(sizes) >= LEAST_COUNT * sizes) & (counts > 0)
    return reaches.sum(axis=0) >= samples


def voom(
    counts: np.ndarray, design: np.ndarray, blocks: np.ndarray, covariates: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """log2 counts per million, and the inverse of the variance that each is expected to have."""
    offsets = np.log2((counts.sum(axis=1) * tmm_factors(counts) + 1) / 1e6)[:, None]
    values = np.log2(counts + 0.5) - offsets
    model = Contrast.fit(values, design, blocks, covariates)
    residuals = model.residuals()
    root_sd = (np.square(residuals).sum(axis=0) / model.degrees) ** 0.25
    trend = lowess(values.mean(axis=0) + offsets.mean(), root_sd)
    return values, np.interp(values - residuals + offsets, *trend).clip(1e-3) ** -4


def tmm_factors(counts: np.ndarray) -> np.ndarray:
    """The trimmed mean of M values (Robinson and Oshlack, 2010), with a product of 1."""
    sizes = counts.sum(axis=1, keepdims=True)
    shares = counts / sizes
    quartiles = np.quantile(shares, 0.75, axis=1)
    reference = np.abs(quartiles - quartiles.mean()).argmin()
    logs = np.zeros(len(counts))
    for sample in range(len(counts)):
        both = [sample, reference]
        pair = shares[both][:, shares[both].all(axis=0)]
        ratio = np.log2(pair[0] / pair[1])
        kept = _middle(ratio, 0.3) & _middle(np.log2(pair).sum(axis=0), 0.05)
        variance = ((1 - pair) / (pair * sizes[both])).sum(axis=0)
        if kept.any():
            logs[sample] = np.average(ratio[kept], weights=1 / variance[kept])
    return np.exp2(logs - logs.mean())


def lowess(x: np.ndarray, y: np.ndarray, span: float = 0.5) -> tuple[np.ndarray, np.ndarray]:
    """Cleveland's (1979) robust local lines, at points up to 1% of the range apart."""
    order = np.argsort(x, kind="stable")
    x, y, anchors = x[order], y[order], [0]
    while x[anchors[-1]] < x[-1]:
        near, same = np.searchsorted(x, x[anchors[-1]] + [0.01 * np.ptp(x), 0], side="right")
        anchors.append(max(near - 1, same))
    offset = x - x[anchors, None]
    nearest = max(int(span * len(x)), 2) - 1
    reach = np.partition(np.abs(offset), nearest)[:, nearest, None].clip(1e-300)
    closeness = (1 - np.minimum(np.abs(offset), reach) ** 3 / reach**3) ** 3
    moments, trust = (closeness, closeness * offset, closeness * offset**2), np.ones(len(x))
    for _ in range(4):
        total, first, second = (each @ trust for each in moments)
        level, tilt = (each @ (trust * y) / total for each in moments[:2])
        centre = first / total
        spread = second / total - centre**2
        slope = (tilt - centre * level) / np.where(spread > 1e-6 * np.ptp(x) ** 2, spread, np.inf)
        fitted = level - slope * centre
        misses = np.abs(y - np.interp(x, x[anchors], fitted))
        trust = ((1 - (misses / (6 * np.median(misses) + 1e-12)).clip(max=1) ** 2) ** 2).clip(1e-12)
    return x[anchors], fitted


def _middle(values: np.ndarray, trim: float) -> np.ndarray:
    """Whether each is left once this share is cut from both ends. Ties take their mean rank."""
    _, level, sizes = np.unique(values, return_inverse=True, return_counts=True)
    rank, cut = (sizes.cumsum() - (sizes - 1) / 2)[level], int(len(values) * trim)
    return (rank >= cut + 1) & (rank <= len(values) - cut)
