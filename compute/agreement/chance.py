"""Whether the studies agree more than shuffled samples do."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from reproscope.compute.agreement.draws import Draws
from reproscope.compute.agreement.matrices import between, preservation_matrices
from reproscope.compute.agreement.networks import study_pairs
from reproscope.compute.agreement.pairing import pairing
from reproscope.compute.core.inference import permutation_p

Redraw = Callable[[Draws], np.ndarray]  # `preservation.redrawn`, for one pathway

ENOUGH_AS_LARGE = 50  # so that with 1,000 shuffles, any p up to 0.05 rests on all of them
_AT_ONCE = 100
_ROUNDING = 1e-4  # a shuffle that changes nothing must count as a tie


@dataclass(frozen=True)
class Chance:
    lambda_: float
    p: float
    shuffles: int


def against_chance(
    observed: np.ndarray, k: int, genes: int, variance: np.ndarray, shuffles: Draws, redraw: Redraw
) -> Chance:
    """Stops once p is clearly large, as Besag and Clifford (1991) allow."""
    bar = likeness(observed, k, genes) - _ROUNDING
    lambdas, as_large = np.empty(0), np.empty(0, bool)
    while len(lambdas) < len(shuffles) and as_large.sum() < ENOUGH_AS_LARGE:
        shuffled = redraw(shuffles[len(lambdas) : len(lambdas) + _AT_ONCE])
        lambdas = np.append(
            lambdas, pairing(preservation_matrices(shuffled[:, 0], k), variance).lambda_
        )
        as_large = np.append(as_large, likeness(shuffled, k, genes) >= bar)
    hits = np.flatnonzero(as_large)
    if len(hits) >= ENOUGH_AS_LARGE:
        p = ENOUGH_AS_LARGE / (hits[ENOUGH_AS_LARGE - 1] + 1)
    else:
        p = permutation_p(len(hits), len(as_large))
    return Chance(float(lambdas.mean()), float(p), len(lambdas))


def likeness(redrawn: np.ndarray, k: int, genes: int) -> np.ndarray:
    """The test statistic, averaged over the pairs of studies: trace(C)/‖C‖, where C is Z less its
    row and column means. For two conditions that is always ±1, so they have their own."""
    if k == 2:
        pairs = study_pairs(redrawn.shape[-1] // k)
        return np.mean([_of_differences(redrawn, *pair, genes) for pair in pairs], axis=0)
    centred = _centred(preservation_matrices(redrawn[..., 0, :, :], k))
    return _ratio(_trace(centred), (centred**2).sum(axis=(-2, -1))).mean(axis=-1)


def _of_differences(redrawn: np.ndarray, one: int, other: int, genes: int) -> np.ndarray:
    """The correlation of the two studies' differences of standardised edges, over the spread that
    it has if the genes of one are relabelled (Mantel 1967). Differences that lie in a few hub genes
    correlate by luck far more than the noise between shuffled conditions does."""

    def product(a: int, b: int, layer: int = 0) -> np.ndarray:
        return _trace(_centred(between(redrawn[..., layer, :, :], 2, a, b)))

    a, b = (np.clip(_ratio(product(s, s, 1), product(s, s) ** 2), 0, 1) for s in (one, other))
    variance = a * b / (genes - 1) + (1 - a) * (1 - b) / (genes * (genes - 3) / 2)
    return _ratio(product(one, other), product(one, one) * product(other, other) * variance)


def _centred(matrices: np.ndarray) -> np.ndarray:
    by_row = matrices - matrices.mean(axis=-1, keepdims=True)
    return by_row - by_row.mean(axis=-2, keepdims=True)


def _trace(matrices: np.ndarray) -> np.ndarray:
    return np.trace(matrices, axis1=-2, axis2=-1)


def _ratio(top: np.ndarray, squared_bottom: np.ndarray) -> np.ndarray:
    return top / np.sqrt(np.where(squared_bottom > 1e-20, squared_bottom, np.inf))
