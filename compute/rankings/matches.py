"""How the pairs are laid out, and each list's best match."""

import numpy as np
import pandas as pd

from reproscope.compute.rankings.stats.clustering import tree_of_pairs, trees_of_table


def cells_of(lists: pd.DataFrame, pairs: np.ndarray) -> np.ndarray:
    """Rows × columns: each cell's row in the table of pairs, or −1 on a diagonal."""
    in_a = int((lists.side == "a").sum())
    if in_a < len(lists):
        return np.arange(len(pairs), dtype=np.int32).reshape(in_a, -1)
    cells = np.full((in_a, in_a), -1, np.int32)
    cells[*pairs.T] = cells.T[*pairs.T] = np.arange(len(pairs))
    return cells


def trees(pairs: pd.DataFrame, cells: np.ndarray, *, opposite: bool) -> dict[str, np.ndarray]:
    likeness = (pairs.score / pairs.identical_score).fillna(0).to_numpy()
    if cells.min() >= 0:
        rows, columns = trees_of_table(likeness[cells])
    elif opposite:  # no distance: alike are those that oppose the same lists
        rows = columns = trees_of_table(likeness[cells] * (cells >= 0))[0]
    else:
        rows = columns = tree_of_pairs(np.maximum(1 - likeness, 0), len(cells))
    return {
        "row_order": rows.order,
        "row_joins": rows.joins,
        "column_order": columns.order,
        "column_joins": columns.joins,
    }


def with_best_matches(
    lists: pd.DataFrame, pairs: pd.DataFrame, cells: np.ndarray, merit: np.ndarray
) -> pd.DataFrame:
    """A list's `margin` is how far its best match's merit lies above its second's."""
    grid = np.where(cells >= 0, np.nan_to_num(merit, nan=-np.inf)[cells], -np.inf)
    sides = [(grid, cells, 0)]
    if len(lists) > len(cells):
        sides = [(grid, cells, len(cells)), (grid.T, cells.T, 0)]
    best, row, margin = np.hstack([_best(*side) for side in sides])
    best, found = best.astype(int), row >= 0
    chosen = pairs.reindex(row.astype(int)).set_axis(lists.index)
    return lists.assign(
        best_match=pd.Series(lists.list.array.take(best)).where(found),
        best_score=chosen.score,
        best_q=chosen.q,
        margin=margin,
        mutual=found & (best[best] == np.arange(len(best))),
    )


def reciprocal(lists: pd.DataFrame, pairs: pd.DataFrame) -> pd.DataFrame:
    """The pairs whose lists are each other's best match."""
    mutual = lists[lists.mutual]
    first, second = (mutual[mutual.side == side] for side in ("a", lists.side.iloc[-1]))
    first = pd.DataFrame({"a": first.list, "b": first.best_match, "margin_a": first.margin})
    second = pd.DataFrame({"b": second.list, "margin_b": second.margin})
    table = pairs[["a", "b", "score", "q", "verdict"]].merge(first.merge(second))
    return table.sort_values("score", ascending=False, kind="stable", ignore_index=True)


def _best(grid: np.ndarray, cells: np.ndarray, offset: int) -> np.ndarray:
    best, rows = grid.argmax(axis=1), np.arange(len(grid))
    ordered = np.sort(np.column_stack([grid, np.full(len(grid), -np.inf)]))
    second, first = np.where(np.isfinite(ordered[:, -2:]), ordered[:, -2:], np.nan).T
    return np.array(
        [best + offset, np.where(np.isnan(first), -1, cells[rows, best]), first - second]
    )
