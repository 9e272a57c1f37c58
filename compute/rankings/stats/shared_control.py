"""Chance for lists that were set against one median, and so are not independent even by chance.

In a table of mostly zeros, the few genes whose median is above zero sink to the bottom of many
lists at once. Shuffling each gene's scores among the lists keeps its median, and so this effect.
"""

import numpy as np

from reproscope.compute.core.runner import Runner
from reproscope.compute.rankings.stats.lists import ABSENT, Lists, all_pairs
from reproscope.compute.rankings.stats.r2ks import r2ks
from reproscope.compute.rankings.stats.scoring import MIN_SHARED, Scoring
from reproscope.compute.rankings.stats.shuffled_genes import (
    portions,
)

MOST_LISTS = 16  # in one shuffle
MOST_DRAWN_FROM = 64  # so that a task's memory does not grow with the table


def shuffled_scores(
    values: np.ndarray, scorings: list[Scoring], draws: int, seed: int, runner: Runner
) -> np.ndarray:
    """scorings × draws, each row rising: pairs from shuffles of lists × items."""
    shared = (np.ascontiguousarray(values.T), scorings, seed)
    found = runner.map(_draw, shared, portions(draws), stage="Shuffling lists with one control")
    return np.sort(np.concatenate(found, axis=1))


def _draw(shared: tuple[np.ndarray, list[Scoring], int], task: tuple[int, int]) -> np.ndarray:
    (values, scorings, seed), (start, draws) = shared, task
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
        dealt = _dealt(item_at, owner, lists, items)
        scores = [r2ks(dealt, pairs[: draws - done], scoring) for scoring in scorings]
        found.append([each.score[each.shared >= MIN_SHARED] for each in scores])
    return np.concatenate(found, axis=1)


def _dealt(item_at: np.ndarray, owner: np.ndarray, lists: int, items: int) -> Lists:
    rank, order = np.full((2, lists, items), ABSENT, np.int32)
    length = np.bincount(owner, minlength=lists).astype(np.int64)
    hands = np.split(item_at[np.argsort(owner, kind="stable")], length.cumsum()[:-1])
    for k, hand in enumerate(hands):
        order[k, : len(hand)], rank[k, hand] = hand, np.arange(len(hand))
    return Lists(rank, order, length)
