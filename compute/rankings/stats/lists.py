"""Scores become rankings, with ties broken fairly."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

ABSENT = -1


class Lists(NamedTuple):
    """Rankings over one set of items, of which each list may lack some."""

    rank: np.ndarray  # [list, item]: its position from 0, or ABSENT
    order: np.ndarray  # [list, position]: the item there, up to the list's length
    length: np.ndarray  # [list]

    @classmethod
    def from_ranks(cls, ranks: np.ndarray | Sequence[np.ndarray]) -> Lists:
        rank = np.ascontiguousarray(ranks, np.int32)
        order = np.zeros_like(rank)
        items = np.arange(rank.shape[1], dtype=np.int32)
        for places, filled in zip(rank, order, strict=True):
            present = places != ABSENT
            filled[places[present]] = items[present]
        return cls(rank, order, (rank != ABSENT).sum(axis=1, dtype=np.int64))

    def shared_ranks(self, a: int, b: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return shared_ranks(self.rank[a], self.rank[b])


def shared_ranks(a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The items that two rankings share, and their ranks among those, from 0."""
    items = np.flatnonzero((a != ABSENT) & (b != ABSENT))
    first, second = (np.bincount(rank[items]).cumsum()[rank[items]] - 1 for rank in (a, b))
    return items, first, second


def rank_scores(scores: np.ndarray, seed: int) -> tuple[np.ndarray, float]:
    """Each item's position, highest score first, and the share of the items that are tied.

    NaN is ABSENT, and infinite scores go to the ends. Ties are broken at random, seeded by `seed`
    and by the ranking itself: any order that two different lists shared would count as agreement.
    Give the items in an order that does not depend on the file's, such as by name.
    """
    present = np.flatnonzero(~np.isnan(scores))
    _, level, sizes = np.unique(-scores[present], return_inverse=True, return_counts=True)
    rank = np.full(len(scores), ABSENT, np.int32)
    if len(sizes) == len(present):
        rank[present] = level
        return rank, 0.0
    content = hashlib.sha256(np.stack([present, level]).astype("<i4").tobytes()).digest()
    lots = np.random.default_rng([seed, *content]).permutation(len(present))
    rank[present[np.argsort(level * len(present) + lots)]] = np.arange(len(present))
    return rank, float(sizes[sizes > 1].sum() / len(present))


def rank_quickly(scores: np.ndarray, rng: np.random.Generator) -> Lists:
    """Each row's ranking, in single precision and with ties at random: for permuted lists.

    A score and its item's lot make one integer, and sorting those is several times quicker than
    an argsort.
    """
    lots = rng.permutation(scores.shape[1]).astype(np.int32)
    falling = np.subtract(0, scores, dtype=np.float32)  # and no −0
    missing = np.isnan(falling)
    bits = falling.view(np.int32)
    bits ^= (bits >> 31) & 0x7FFFFFFF
    bits[missing] = 0x7FFFFFFF
    keys = np.empty((*scores.shape, 2), np.int32)
    keys[..., 0], keys[..., 1] = lots, bits
    keys.view("<i8")[..., 0].sort()
    order = np.argsort(lots).astype(np.int32).take(keys[..., 0])
    rank, places = np.empty_like(order), np.arange(scores.shape[1], dtype=np.int32)
    for ranks, items in zip(rank, order, strict=True):
        ranks.put(items, places)
    rank[missing] = ABSENT
    return Lists(rank, order, scores.shape[1] - np.count_nonzero(missing, axis=1))


def inner_products(rows: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """Of each pair of rows. The first of the pairs lie together, and so do the second."""
    first, second = (rows[side.min() : side.max() + 1] for side in pairs.T)
    return (first @ second.T)[*(pairs - pairs.min(axis=0)).T]


def all_pairs(rows: int, columns: int | None = None) -> np.ndarray:
    """Each of the first `rows` lists with each of the next `columns`, or else with one another."""
    if columns is None:
        return np.column_stack(np.triu_indices(rows, 1))
    return np.argwhere(np.ones((rows, columns), bool)) + np.array([0, rows])
