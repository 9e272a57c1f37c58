"""Chance for lists that were set against one median, and so are not independent even by chance.

In a table of mostly zeros, the few genes whose median is above zero sink to the bottom of many
lists at once. Shuffling each gene's scores among the lists keeps its median, and so this effect.
"""

from collections.abc import Callable

import numpy as np

from reproscope.compute.core.runner import Runner
from reproscope.compute.rankings.stats.lists import ABSENT, Lists, all_pairs
from reproscope.compute.rankings.stats.r2ks import r2ks
from reproscope.compute.rankings.stats.scoring import MIN_SHARED, Scoring
from reproscope.compute.rankings.stats.shuffled_genes import (
    ROUNDING,
    Chance,
    chance_levels,
    p_values,
    portions,
)

MOST_LISTS = 16  # in one shuffle
MOST_DRAWN_FROM = 64  # so that a task's memory does not grow with the table


def shuffled_scores(
    values: np.ndarray, scoring: Scoring, draws: int, seed: int, runner: Runner
) -> np.ndarray:
    """Two rows, the score and the shared length, of pairs from shuffles of lists × items."""
    shared = (np.ascontiguousarray(values.T), scoring, seed)
    found = runner.map(_draw, shared, portions(draws), stage="Shuffling lists with one control")
    return np.concatenate(found, axis=1)


def allow_for_control(
    chance: Chance,
    score: np.ndarray,
    these: np.ndarray,
    shuffled: np.ndarray,
    null_of: Callable[[int], np.ndarray],
) -> None:
    """Raises the chance levels and p of `these` pairs to those of the shuffles, where higher.

    Gaps give pairs different lengths, so each score is first put on the scale of random lists of
    its own length: 0 at their mean and 1 at their 95th percentile.
    """
    scores, lengths = shuffled[:, shuffled[1] >= MIN_SHARED]
    if not len(scores):
        return
    plain = chance_levels(scores, lengths, null_of)
    null = np.sort((scores - plain.chance) / _spread(plain))
    centre, spread = chance.chance[these], _spread(chance)[these]
    chance.p[these] = np.maximum(chance.p[these], p_values((score[these] - centre) / spread, null))
    chance.chance[these] += spread * max(null.mean(), 0)
    chance.chance_95[these] += spread * max(np.quantile(null, 0.95) - 1, 0)


def _spread(chance: Chance) -> np.ndarray:
    return np.maximum(chance.chance_95 - chance.chance, ROUNDING**0.5)


def _draw(shared: tuple[np.ndarray, Scoring, int], task: tuple[int, int]) -> np.ndarray:
    (values, scoring, seed), (start, draws) = shared, task
    rng = np.random.default_rng([seed, start])
    some = rng.permutation(values.shape[1])[:MOST_DRAWN_FROM]
    pool = rng.permuted(values[:, some], axis=1)[:, :MOST_LISTS].ravel()
    items, lists = len(values), len(pool) // len(values)
    # All scores are sorted once, ties at random. A shuffle then only deals them out to the lists.
    slots = rng.permutation(np.flatnonzero(~np.isnan(pool)))
    slots = slots[np.argsort(-pool[slots], kind="stable")]
    item_at, hands = slots // lists, np.tile(np.arange(lists), (items, 1))
    pairs, found = all_pairs(lists), []
    for done in range(0, draws, len(pairs)):
        owner = rng.permuted(hands, axis=1).astype(np.uint8).ravel()[slots]
        scores = r2ks(_dealt(item_at, owner, lists, items), pairs[: draws - done], scoring)
        found.append([scores.score, scores.shared])
    return np.concatenate(found, axis=1)


def _dealt(item_at: np.ndarray, owner: np.ndarray, lists: int, items: int) -> Lists:
    rank, order = np.full((2, lists, items), ABSENT, np.int32)
    length = np.bincount(owner, minlength=lists).astype(np.int64)
    hands = np.split(item_at[np.argsort(owner, kind="stable")], length.cumsum()[:-1])
    for k, hand in enumerate(hands):
        order[k, : len(hand)], rank[k, hand] = hand, np.arange(len(hand))
    return Lists(rank, order, length)
