"""95% intervals for the mean λ of repeated studies."""

import numpy as np

from reproscope.compute.agreement.options import Statistic
from reproscope.compute.agreement.stats.drivers import Edges
from reproscope.compute.agreement.stats.matrices import assumed_variance, preservation_matrices
from reproscope.compute.agreement.stats.networks import Networks
from reproscope.compute.agreement.stats.pairing import pairing
from reproscope.compute.agreement.stats.resampling import bootstraps
from reproscope.compute.agreement.stats.scan import Comparisons, Scan

MOST_GENES_FOR_EDGES = 1000  # the paper's interval holds every edge
_ENDS = (0.025, 0.975)
_WIDENING = 1.15  # resampling shrinks Z's spread too: to about 0.82 of the true one in simulations
_VALUES_AT_ONCE = 10**6


def sample_intervals(scan: Scan, count: int, rng: np.random.Generator) -> np.ndarray:
    """Pathways × 2."""
    draws = bootstraps(scan.networks, count, rng)
    return scan.map(_around_first_draw, draws, "Resampling for the intervals")


def _around_first_draw(found: Comparisons) -> np.ndarray:
    z, variance = found.z, found.variance
    estimates = pairing(z[:, :1], variance).lambda_[:, 0]
    return lambda_interval(z[:, 0], z[:, 1:], variance, estimates, _WIDENING)


def lambda_interval(
    z: np.ndarray,
    resampled: np.ndarray,
    variance: np.ndarray,
    estimates: np.ndarray,
    widening: float,
) -> np.ndarray:
    """Pathways × 2. Resampling shrinks Z, so only its deviations are used: added to `z`, and taken
    from it, which doubles the draws at no cost.

    The added noise still moves λ, most with many conditions, so the interval spans the percentiles
    both as they are and moved to have the estimate as their mean.
    """
    deviations = widening * (resampled - resampled.mean(axis=1, keepdims=True))
    lambdas = pairing(z[:, None] + np.hstack([deviations, -deviations]), variance).lambda_
    ends = np.quantile(lambdas, _ENDS, axis=1)
    spanned = np.clip([*ends, *(ends + estimates - lambdas.mean(axis=1)), estimates], 0, 1)
    return np.column_stack([spanned.min(axis=0), spanned.max(axis=0)])


def edge_intervals(scan: Scan, count: int, seed: int) -> np.ndarray:
    """Pathways × 2; missing for those that are too large."""
    shared = scan.networks, scan.statistic, count, seed
    return np.array(scan.runner.map(_of_edges, shared, scan.pathways, stage="Resampling edges"))


def _of_edges(
    shared: tuple[Networks, Statistic, int, int], genes: np.ndarray
) -> tuple[float, float]:
    networks, statistic, count, seed = shared
    if len(genes) > MOST_GENES_FOR_EDGES:
        return np.nan, np.nan
    signed, variance = statistic == "signed", assumed_variance(len(genes), statistic)
    edges = Edges.of(networks.values[genes], networks.bounds, networks.conditions, signed)
    return edge_interval(edges.weights, variance, count, np.random.default_rng(seed))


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
