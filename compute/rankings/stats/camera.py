"""Tests whether a set's genes lie towards one end of a ranking, allowing for their correlation.

This is the competitive test of Wu and Smyth (2012), on the normal scores of the ranks.
"""

import numpy as np
from scipy.sparse import csr_array

from reproscope.compute.rankings.stats.lists import ABSENT, Lists
from reproscope.compute.rankings.stats.moderated_t import signed_evidence
from reproscope.compute.rankings.stats.normal_scores import normal_scores

SMALLEST = 10
ASSUMED_CORRELATION = 0.25  # where no samples show it: as in the most tightly knit real sets


def camera(
    lists: Lists, members: csr_array, correlation: np.ndarray, degrees: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Lists × sets: −log10 p, positive towards the top; and the mean place, from 0 to 1.

    The mean of m genes with correlation ρ has (1 + (m − 1)ρ)/m times one gene's variance.
    """
    evidence, place = np.full((2, *correlation.shape), np.nan)
    for k, (rank, n) in enumerate(zip(lists.rank, lists.length, strict=True)):
        present, scores = rank != ABSENT, normal_scores(n)
        inside = members @ present
        inside[(inside < SMALLEST) | (inside > n - SMALLEST)] = np.nan
        outside = n - inside
        gap = members @ (scores[rank] * present) * (1 / inside + 1 / outside)
        pooled = (scores @ scores - gap**2 * inside * outside / n) / (n - 2)
        inflation = 1 + (inside - 1) * correlation[k].clip(0)
        t = gap / np.sqrt(pooled * (inflation / inside + 1 / outside))
        evidence[k] = signed_evidence(t, degrees[k])
        place[k] = members @ ((rank + 0.5) * present) / (inside * n)
    return evidence, place


def correlations(residuals: np.ndarray, members: csr_array) -> np.ndarray:
    """Each set's mean correlation between two of its genes, from samples × genes."""
    lengths = np.linalg.norm(residuals, axis=0)
    varies = lengths > 1e-9 * lengths.max()
    sums = members @ (residuals * varies / np.where(varies, lengths, 1)).T
    genes = (members @ varies).clip(2)
    return (np.square(sums).sum(axis=1) - genes) / (genes * (genes - 1))
