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


def all_pairs(rows: int, columns: int | None = None) -> np.ndarray:
    """Each of the first `rows` lists with each of the next `columns`, or else with one another."""
    if columns is None:
        return np.column_stack(np.triu_indices(rows, 1))
    return np.argwhere(np.ones((rows, columns), bool)) + np.array([0, rows])
