"""What random gene sets of a pathway's size achieve: often as much as the pathway."""

from dataclasses import replace

import numpy as np

from reproscope.compute.agreement.stats.pairing import pairing
from reproscope.compute.agreement.stats.permutation_test import recurrence
from reproscope.compute.agreement.stats.resampling import unchanged
from reproscope.compute.agreement.stats.scan import Comparisons, Scan
from reproscope.compute.core.inference import permutation_p

_LADDER = np.unique((5 * 2 ** np.arange(0, 16, 0.5)).round().astype(int))  # 5, 7, 10, 14, 20, …


def against_random_sets(
    scan: Scan, t: np.ndarray, usable: np.ndarray, count: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """By pathway, the mean λ of `count` random sets of the `usable` genes, and how often their T
    is as large as `t`. Both are missing for a pathway that has every gene.

    Sets are drawn at a ladder of sizes, each holding the smaller ones, and their λ and sorted T
    are interpolated between its rungs. So thousands of pathways cost no more than a few.
    """
    lambdas, p = np.full((2, len(t)), np.nan)
    some = np.flatnonzero(scan.sizes < len(usable))
    if not len(some):
        return lambdas, p
    sizes, ladder = scan.sizes[some], np.append(_LADDER[len(usable) > _LADDER], len(usable))
    place = np.interp(sizes, ladder, np.arange(len(ladder)))
    rungs = np.union1d(np.floor(place), np.ceil(place)).astype(int)
    orders = [rng.permutation(usable)[: ladder[rungs[-1]]].copy() for _ in range(count)]
    sets = [order[:size] for size in ladder[rungs] for order in orders]
    found = replace(scan, pathways=sets).map(
        _lambda_and_t, unchanged(scan.networks), "Comparing with random gene sets", hubs=True
    )
    found = found.reshape(len(rungs), count, 2)
    lambdas[some] = np.interp(place, rungs, found[..., 0].mean(axis=1))
    as_large = sum(np.interp(place, rungs, own) >= t[some] for own in np.sort(found[..., 1]).T)
    p[some] = permutation_p(as_large, count)
    return lambdas, p


def _lambda_and_t(found: Comparisons) -> np.ndarray:
    return np.hstack([pairing(found.z, found.variance).lambda_, recurrence(found).min(axis=-1)])
