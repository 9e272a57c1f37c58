"""A stored comparison, as its views look things up in it."""

from functools import cached_property

import numpy as np
import pandas as pd

from reproscope.compute.rankings.stats.lists import ABSENT
from reproscope.data.result import Result

ENDS = {  # each match, from the side of a and of b
    "top": ("top", "top"),
    "bottom": ("bottom", "bottom"),
    "top of a, bottom of b": ("top", "bottom"),
    "bottom of a, top of b": ("bottom", "top"),
}


class Comparison:
    def __init__(self, result: Result) -> None:
        self.facts, self.arrays, self.complete = result.facts, result.arrays, result.complete
        self.pairs, self.lists, self.genes = (result.tables[k] for k in ("pairs", "lists", "genes"))
        self.noun: str = result.facts["noun"]
        self.cells = result.arrays["cells"]  # rows of `pairs`, or −1 for a list against itself
        self.rows: list[str] = self.lists.list.tolist()[: len(self.cells)]
        self.columns: list[str] = self.lists.list.tolist()[-self.cells.shape[1] :]
        self.two_sided = len(self.lists) > len(self.rows)

    @cached_property
    def above_chance(self) -> pd.Series:
        return self.pairs.score - self.pairs.chance.fillna(0)

    def ranks(self, row: int, column: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The items that a cell's lists share, and their ranks among those, from 0."""
        a, b = self.arrays["ranks"][[row, column - len(self.columns)]]
        items = np.flatnonzero((a != ABSENT) & (b != ABSENT))
        return items, _closed_up(a[items]), _closed_up(b[items])


def _closed_up(ranks: np.ndarray) -> np.ndarray:
    return np.bincount(ranks).cumsum()[ranks] - 1
