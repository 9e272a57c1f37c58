"""95% intervals for the mean λ of repeated studies."""

import numpy as np

from reproscope.compute.agreement.matrices import preservation_matrices
from reproscope.compute.agreement.pairing import pairing

MOST_GENES_FOR_EDGES = 1000  # the paper's interval holds every edge
_ENDS = (0.025, 0.975)
_WIDENING = 1.15  # resampling shrinks Z's spread too: to about 0.82 of the true one in simulations
_VALUES_AT_ONCE = 10**6


def sample_interval(
    z: np.ndarray, resampled: np.ndarray, variance: np.ndarray
) -> tuple[float, float]:
    """From the observed Z and those of resampled samples, recentred since resampling shrinks them.

    The added noise still moves λ, most with many conditions, so the interval spans the percentiles
    both as they are and moved to have the estimate as their mean.
    """
    estimate = pairing(z, variance).lambda_
    lambdas = pairing(z + _WIDENING * (resampled - resampled.mean(axis=0)), variance).lambda_
    ends = np.quantile(lambdas, _ENDS)
    spanned = np.clip([*ends, *(ends + estimate - lambdas.mean()), estimate], 0, 1)
    return float(spanned.min()), float(spanned.max())


def edge_interval(
    weights: np.ndarray, variance: np.ndarray, resamples: int, rng: np.random.Generator
) -> tuple[float, float]:
    """The paper's: percentiles of λ over resampled edges. `weights` is studies × k × edges."""
    _, k, edges = weights.shape
    by_edge = np.ascontiguousarray(weights.reshape(-1, edges).T)
    step, lambdas = max(1, _VALUES_AT_ONCE // by_edge.size), []
    for start in range(0, resamples, step):
        drawn = by_edge.take(
            rng.integers(edges, size=(min(step, resamples - start), edges)), axis=0
        )
        drawn -= drawn.mean(axis=1, keepdims=True)
        products = (drawn.mT @ drawn).astype(float)
        lengths = np.sqrt(np.diagonal(products, axis1=1, axis2=2))
        lengths = np.where(lengths, lengths, np.inf)
        correlations = products / lengths[:, :, None] / lengths[:, None, :]
        lambdas.append(pairing(preservation_matrices(correlations, k), variance).lambda_)
    low, high = np.quantile(np.concatenate(lambdas), _ENDS)
    return float(low), float(high)
