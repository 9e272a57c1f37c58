"""Inference that the analyses share."""

import numpy as np
from numpy.typing import ArrayLike

LEVEL = 0.05  # of p or q, for every verdict and flag


def permutation_p(at_least_as_large: ArrayLike, shuffles: ArrayLike) -> np.ndarray:
    """The observed data count as one of the shuffles, so p is never 0."""
    return (1 + np.asarray(at_least_as_large)) / (1 + np.asarray(shuffles))


def q_values(p: np.ndarray) -> np.ndarray:
    """Benjamini-Hochberg q for each p; a missing p stays missing and is not counted as a test."""
    # By hand, since importing scipy.stats would take a third of a small run's time.
    q = np.full(p.size, np.nan)
    falling = np.argsort(-p, axis=None)[: np.count_nonzero(~np.isnan(p))]
    ranks = np.arange(len(falling), 0, -1)
    q[falling] = np.minimum.accumulate(p.ravel()[falling] * (len(falling) / ranks))
    return q.reshape(p.shape)
