"""Whether differences between conditions recur in the other study, more than in shuffled samples.

Each study is permuted while the other stays as it is, and p is the larger of the two. Permuting
both at once is too lenient where one study has strong differences of its own.

Permutations go on for a pathway until it is plain on which side of the q threshold it lies.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaincinv

from reproscope.compute.agreement.stats import layers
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


def recurrence(found: Comparisons, pairs: ArrayLike | None = None) -> np.ndarray:
    """T by pathway, draw and pair of studies: all of them, unless `pairs` are given."""
    pairs = study_pairs(found.layers.shape[-1] // found.conditions) if pairs is None else pairs
    return layers.recurrence(found.layers, found.genes, found.conditions, np.array(pairs))


def observed_recurrence(scan: Scan, stage: str) -> np.ndarray:
    """T by pathway and pair of studies."""
    return scan.map(recurrence, unchanged(scan.networks), stage, hubs=True)[:, 0]


def permutation_test(
    scan: Scan, rng: np.random.Generator, *, fewest: int, most: int, enough_as_large: int
) -> PermutationTest:
    """A small p rests on at least `fewest` permutations. One that lies on the threshold can never
    be settled: it is left once `enough_as_large` were as large, or after `most`."""
    observed = np.tile(observed_recurrence(scan, "Comparing the differences"), 2)
    count, networks = len(observed), scan.networks
    as_large, made = np.zeros(observed.shape, int), np.zeros(count, int)
    lambdas, with_lambda = np.zeros(count), np.zeros(count)
    largest_round = _VALUES_IN_A_ROUND // max(networks.bounds[-1], 8 * networks.count**2)
    active, done = np.arange(count), 0
    while len(active):
        size = max(_FIRST_ROUND, min(done // 2, largest_round))
        size = min(size, (fewest if done < fewest else most) - done)
        found = scan.only(active).map(
            partial(_statistics, done < fewest),
            replace(permutations(networks, size, rng), after_observed=True),
            f"Permuting the samples: {done + size:,} times so far",
            hubs=True,
        )
        as_large[active] += (found[..., 1:] >= observed[active, None] - _ROUNDING).sum(axis=1)
        lambdas[active] += found[..., 0].sum(axis=1)
        with_lambda[active] += size * (done < fewest)
        made[active] += size
        done += size
        hits = as_large.max(axis=1)
        settled = _settled(hits, made)
        finished = settled & ((made >= fewest) | (hits >= _CLEARLY_LARGE))
        # The threshold moves as the others are refined, so a pathway may have to start again.
        active = np.flatnonzero(~finished & (hits < enough_as_large) & (done < most))
    p = permutation_p(hits, made)
    return PermutationTest(observed.min(axis=1), p, lambdas / with_lambda, made, settled)


def _statistics(with_lambda: bool, found: Comparisons) -> np.ndarray:
    """Of the observed studies followed by the permuted ones: λ among the permuted, or 0 if it is
    not wanted; then each pair's T with its first study permuted, and then with its second."""
    count = found.layers.shape[-1] // 2
    studies = count // found.conditions
    pairs = np.array(study_pairs(studies))
    t = recurrence(found, np.concatenate([pairs + studies * side for side in np.eye(2, dtype=int)]))
    permuted = replace(found, layers=found.layers[..., count:, count:])
    lambdas = pairing(permuted.z, found.variance).lambda_ if with_lambda else np.zeros(t.shape[:2])
    return np.concatenate([lambdas[..., None], t], axis=-1)


def _settled(hits: np.ndarray, made: np.ndarray) -> np.ndarray:
    """Whether the bounds of p (Clopper and Pearson's) lie on one side of the q threshold."""
    low = np.where(hits > 0, betaincinv(np.maximum(hits, 1), made - hits + 1, _RISK), 0)
    high = np.where(hits < made, betaincinv(hits + 1, np.maximum(made - hits, 1), 1 - _RISK), 1)
    found = np.count_nonzero(q_values(hits / made) <= LEVEL)
    return (high <= LEVEL * found / len(hits)) | (low > LEVEL * (found + 1) / len(hits))
