"""What R2KS gives for shuffled genes: the paper's null, which real unrelated lists often beat."""

from collections.abc import Callable

import numpy as np

from reproscope.compute.core.inference import permutation_p
from reproscope.compute.core.runner import Runner
from reproscope.compute.rankings.stats.lists import Lists, all_pairs
from reproscope.compute.rankings.stats.r2ks import ROUNDING, r2ks
from reproscope.compute.rankings.stats.scoring import Scoring

ROWS, COLUMNS = 20, 25  # the random lists that one task crosses
SAME_NULL_WITHIN = 1.05
OWN_NULL_UP_TO = 200  # in shorter lists, one item more moves the pivot too much to share a null


def null_scores(length: int, scoring: Scoring, draws: int, seed: int, runner: Runner) -> np.ndarray:
    """The scores of `draws` pairs of unrelated lists, in rising order.

    Shuffling a list takes longer than scoring it, so each shuffled list serves in several pairs.
    Any two of those pairs are still independent, so shares and means are as precise as if all were.
    """
    stage = f"Scoring shuffled lists of {length:,}"
    found = runner.map(_draw, (length, scoring, seed), portions(draws), stage=stage)
    return np.sort(np.concatenate(found))


def portions(draws: int) -> list[tuple[int, int]]:
    """Each task's first draw, and how many it makes."""
    size = ROWS * COLUMNS
    return [(start, min(size, draws - start)) for start in range(0, draws, size)]


def p_values(score: np.ndarray, sorted_null: np.ndarray) -> np.ndarray:
    smaller = np.searchsorted(sorted_null, score - ROUNDING)
    return permutation_p(len(sorted_null) - smaller, len(sorted_null))


def chance_levels(
    score: np.ndarray, shared: np.ndarray, null_of: Callable[[int], np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    """The null's mean and each score's p, against `null_of(N)`: sorted scores for its length.

    Gaps can give every pair a length of its own. Then lengths up to 5% apart take the null of the
    shortest, whose chance scores are the largest.
    """
    mean, p = np.full((2, len(score)), np.nan)
    waiting = np.ones(len(score), bool)
    while waiting.any():
        length = int(shared[waiting].min())
        longest = length * (SAME_NULL_WITHIN if length > OWN_NULL_UP_TO else 1)
        these = waiting & (shared <= longest)
        null = null_of(length)
        mean[these], p[these] = null.mean(), p_values(score[these], null)
        waiting &= ~these
    return mean, p


def _draw(shared: tuple[int, Scoring, int], task: tuple[int, int]) -> np.ndarray:
    (length, scoring, seed), (start, draws) = shared, task
    rng = np.random.default_rng([seed, length, start])
    lists = Lists.from_ranks([rng.permutation(length) for _ in range(ROWS + COLUMNS)])
    return r2ks(lists, all_pairs(ROWS, COLUMNS)[:draws], scoring).score
