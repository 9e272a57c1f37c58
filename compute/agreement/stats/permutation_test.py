"""Whether differences between conditions recur in the other studies, more than in shuffled samples.

Permutations go on for a pathway until it is plain on which side of the q threshold it lies, after
Gandy and Hahn's MMCTest.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import betaincinv

from reproscope.compute.agreement.stats.networks import study_pairs
from reproscope.compute.agreement.stats.pairing import pairing
from reproscope.compute.agreement.stats.resampling import permutations, unchanged
from reproscope.compute.agreement.stats.scan import Comparisons, Scan
from reproscope.compute.core.inference import LEVEL, permutation_p, q_values

_FIRST_ROUND = 100
_CLEARLY_LARGE = 20  # permutations as large, after which a settled p is precise enough
_RISK = 0.01  # that a p lies beyond one of its bounds
_ROUNDING = 1e-4  # a permutation that changes nothing must count as a tie
_VALUES_IN_A_ROUND = 4 * 10**6


@dataclass(frozen=True)
class PermutationTest:
    """By pathway. With over two studies, T and p are those of the pair that agrees least."""

    t: np.ndarray
    p: np.ndarray
    chance_lambda: np.ndarray
    permutations: np.ndarray
    settled: np.ndarray


def recurrence(found: Comparisons) -> np.ndarray:
    """T, by pathway, draw and pair of studies. With D[i] condition i's standardised edges less
    their mean over the study's conditions, it is Σ ⟨D_A[i], D_B[i]⟩ over the spread that this sum
    has if one study's genes are relabelled (Mantel 1967). Differences that lie in a few hub genes
    correlate by luck far more than the rest do, so the spread has a term for each."""
    k, m = found.conditions, found.genes[:, None]
    studies = found.layers.shape[-1] // k
    centring = np.kron(np.eye(studies), np.eye(k) - 1 / k)
    centred = (centring @ found.layers @ centring).reshape(
        *found.layers.shape[:3], studies, k, studies, k
    )
    whole, hub = centred[:, :, 0], centred[:, :, 1]
    statistics = []
    for a, b in study_pairs(studies):
        hubs, rests = (
            np.einsum("pdij,pdij->pd", part[:, :, a, :, a], part[:, :, b, :, b])
            for part in (hub, whole - hub)
        )
        variance = hubs / (m - 1) + rests / (m * (m - 3) / 2)
        spread = np.sqrt(np.where(variance > 1e-20, variance, np.inf))
        statistics.append(np.einsum("pdii->pd", whole[:, :, a, :, b]) / spread)
    return np.stack(statistics, axis=-1)


def observed_recurrence(scan: Scan, stage: str) -> np.ndarray:
    """T by pathway and pair of studies."""
    return scan.map(recurrence, unchanged(scan.networks), stage, hubs=True)[:, 0]


def permutation_test(
    scan: Scan, rng: np.random.Generator, *, fewest: int, most: int, enough_as_large: int
) -> PermutationTest:
    """A small p rests on at least `fewest` permutations. One that lies on the threshold can never
    be settled: it is left once `enough_as_large` were as large, or after `most`."""
    observed = observed_recurrence(scan, "Comparing the differences")
    count, networks = len(observed), scan.networks
    as_large, made = np.zeros(observed.shape, int), np.zeros(count, int)
    lambdas, with_lambda = np.zeros(count), np.zeros(count)
    largest_round = _VALUES_IN_A_ROUND // max(networks.bounds[-1], 2 * networks.count**2)
    active, done = np.arange(count), 0
    while len(active):
        size = max(_FIRST_ROUND, min(done // 2, largest_round))
        size = min(size, (fewest if done < fewest else most) - done)
        found = scan.only(active).map(
            partial(_statistics, done < fewest),
            permutations(networks, size, rng),
            f"Permuting the samples: {done + size:,} times so far",
            hubs=True,
        )
        as_large[active] += (found[..., 1:] >= observed[active, None] - _ROUNDING).sum(axis=1)
        lambdas[active] += found[..., 0].sum(axis=1)
        with_lambda[active] += size * (done < fewest)
        made[active] = done = done + size
        hits = as_large.max(axis=1)
        settled = _settled(hits, made)
        finished = settled & ((done >= fewest) | (hits >= _CLEARLY_LARGE))
        finished |= (hits >= enough_as_large) | (done >= most)
        active = active[~finished[active]]
    p = permutation_p(hits, made)
    return PermutationTest(observed.min(axis=1), p, lambdas / with_lambda, made, settled)


def _statistics(with_lambda: bool, found: Comparisons) -> np.ndarray:
    """λ, or 0 if it is not wanted, and then each T."""
    t = recurrence(found)
    lambdas = pairing(found.z, found.variance).lambda_ if with_lambda else np.zeros(t.shape[:2])
    return np.concatenate([lambdas[..., None], t], axis=-1)


def _settled(hits: np.ndarray, made: np.ndarray) -> np.ndarray:
    """Whether the bounds of p (Clopper and Pearson's) lie on one side of the q threshold."""
    low = np.where(hits > 0, betaincinv(np.maximum(hits, 1), made - hits + 1, _RISK), 0)
    high = np.where(hits < made, betaincinv(hits + 1, np.maximum(made - hits, 1), 1 - _RISK), 1)
    return (q_values(high) <= LEVEL) | (q_values(low) > LEVEL)
