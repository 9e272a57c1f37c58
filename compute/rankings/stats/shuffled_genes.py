"""What R2KS gives by chance, and so each score's p."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from reproscope.compute.core.inference import permutation_p
from reproscope.compute.core.runner import Runner
from reproscope.compute.rankings.stats.lists import Lists, all_pairs
from reproscope.compute.rankings.stats.r2ks import r2ks
from reproscope.compute.rankings.stats.scoring import Scoring

ROWS, COLUMNS = 20, 25  # the random lists that one task crosses
SAME_NULL_WITHIN = 1.05
OWN_NULL_UP_TO = 200  # in shorter lists, one item more moves the pivot too much to share a null
ROUNDING = 1e-12


class Chance(NamedTuple):
    """An entry for each pair."""

    chance: np.ndarray  # the mean score of unrelated lists
    chance_95: np.ndarray  # their 95th percentile
    p: np.ndarray


def null_scores(length: int, scoring: Scoring, draws: int, seed: int, runner: Runner) -> np.ndarray:
    """The scores of `draws` pairs of unrelated lists, in rising order.

    Shuffling a list takes longer than scoring it, so each shuffled list serves in several pairs.
    Any two of those pairs are still independent, so shares and means are as precise as if all were.
    """
    stage = f"Scoring unrelated lists of {length:,}"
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
) -> Chance:
    """Sets each score against `null_of(N)`, the sorted null scores for lists of its length.

    Gaps can give every pair a length of its own. Then lengths up to 5% apart take the null of the
    shortest, whose chance scores are the largest.
    """
    chance = Chance(*np.full((3, len(score)), np.nan))
    waiting = np.ones(len(score), bool)
    while waiting.any():
        length = int(shared[waiting].min())
        longest = length * (SAME_NULL_WITHIN if length > OWN_NULL_UP_TO else 1)
        these = waiting & (shared <= longest)
        null = null_of(length)
        chance.chance[these], chance.chance_95[these] = null.mean(), np.quantile(null, 0.95)
        chance.p[these] = p_values(score[these], null)
        waiting &= ~these
    return chance


def _draw(shared: tuple[int, Scoring, int], task: tuple[int, int]) -> np.ndarray:
    (length, scoring, seed), (start, draws) = shared, task
    rng = np.random.default_rng([seed, length, start])
    lists = Lists.from_ranks([rng.permutation(length) for _ in range(ROWS + COLUMNS)])
    return r2ks(lists, all_pairs(ROWS, COLUMNS)[:draws], scoring).score
