"""Orders a heatmap's rows and columns by average-linkage trees."""

from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.spatial.distance import pdist

OPTIMAL_ORDER_UP_TO = 200  # its time grows with the cube of the leaves
FEWEST_TO_CORRELATE = 4


class Tree(NamedTuple):
    order: np.ndarray  # the leaves, as drawn
    joins: np.ndarray  # a row each: two branches' places, their heights, and the join's height


def tree_of_pairs(distances: np.ndarray, leaves: int) -> Tree:
    """From the distance of each pair, in the order of `np.triu_indices`."""
    return _drawn(_merges(distances, leaves))


def trees_of_table(table: np.ndarray) -> tuple[Tree, Tree]:
    """Rows that score alike against the columns go together, and likewise columns.

    The columns' branches are turned to follow their best rows, so matches fall near a diagonal.
    """
    rows = _drawn(_merges(_unlikeness(table), len(table)))
    best_row = np.argsort(rows.order)[table.argmax(axis=0)]
    return rows, _drawn(_turned(_merges(_unlikeness(table.T), table.shape[1]), best_row))


def _unlikeness(rows: np.ndarray) -> np.ndarray:
    """1 − correlation, so that a weak match goes with a strong one to the same lists."""
    if rows.shape[1] < FEWEST_TO_CORRELATE:
        return pdist(rows)
    return np.nan_to_num(pdist(rows, "correlation"), nan=1.0).clip(0)


def _merges(distances: np.ndarray, leaves: int) -> np.ndarray:
    if leaves < 2:
        return np.empty((0, 4))
    return linkage(distances, "average", optimal_ordering=leaves <= OPTIMAL_ORDER_UP_TO)


def _turned(merges: np.ndarray, wish: np.ndarray) -> np.ndarray:
    """The same tree, with the branch whose leaves have the lower mean `wish` first at each join."""
    total, size = wish.tolist(), [1] * len(wish)
    for merge in merges:
        left, right = int(merge[0]), int(merge[1])
        if total[left] * size[right] > total[right] * size[left]:
            merge[:2] = right, left
        total.append(total[left] + total[right])
        size.append(size[left] + size[right])
    return merges


def _drawn(merges: np.ndarray) -> Tree:
    order = leaves_list(merges) if len(merges) else np.zeros(1, int)
    place, height = np.argsort(order).tolist(), [0.0] * len(order)
    joins = np.empty((len(merges), 5))
    for join, (first, second, top, _) in zip(joins, merges, strict=True):
        left, right = int(first), int(second)
        join[:] = place[left], place[right], height[left], height[right], top
        place.append((place[left] + place[right]) / 2)
        height.append(top)
    return Tree(order, joins)
