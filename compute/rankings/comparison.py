"""A finished comparison, as its summary and its views look things up in it."""

from functools import cached_property

import numpy as np
import pandas as pd

from reproscope.compute.rankings.stats.adafilter import replication_q
from reproscope.compute.rankings.stats.lists import shared_ranks
from reproscope.data.result import Result


def merit(pairs: pd.DataFrame) -> pd.Series:
    """The score less that of shuffled lists, which is higher where few items are shared."""
    return pairs.score - pairs.shuffled_genes_score.fillna(0)


def best_first(pairs: pd.DataFrame, ends: str) -> pd.Index:
    """Those with the verdict that was asked for, then the reversed, then all others."""
    unasked = (pairs.verdict == "reversed") & (ends != "opposite")
    strength = merit(pairs) + np.where(unasked, pairs.opposite_score - pairs.score, 0)
    tier = np.where(unasked, 1, 2 * pairs.verdict.isin(["match", "reversed"]))
    return pairs.index[np.lexsort((-strength.fillna(-1), -tier))]


class Compared:
    """A list's number is its row in `lists`."""

    def __init__(self, result: Result) -> None:
        self.facts, self.arrays, self.complete = result.facts, result.arrays, result.complete
        self.pairs, self.lists, self.genes = (result.tables[k] for k in ("pairs", "lists", "genes"))
        self.pathways = result.tables.get("tested_pathways", pd.DataFrame())
        self.reciprocal = result.tables.get("reciprocal")
        self.noun: str = result.facts["noun"]
        self.cells = result.arrays["cells"]  # rows of `pairs`, or −1 for a list against itself
        self.rows: list[str] = self.lists.list.tolist()[: len(self.cells)]
        self.columns: list[str] = self.lists.list.tolist()[-self.cells.shape[1] :]
        self.two_sided = len(self.lists) > len(self.rows)
        self.scored = int(self.pairs.score.count())
        self.tested = np.flatnonzero(self.lists.effect != "").tolist()  # the lists that have p
        self._replications: dict[tuple, pd.DataFrame] = {}

    @cached_property
    def order(self) -> pd.Index:
        return best_first(self.pairs, self.facts["ends"])

    @cached_property
    def best(self) -> tuple[int, int]:
        return self.rows.index(self.facts["best"]["a"]), self.columns.index(self.facts["best"]["b"])

    @cached_property
    def gene_numbers(self) -> dict[str, int]:
        return {gene: number for number, gene in enumerate(self.genes.gene.tolist())}

    def members(self, pathway: int) -> np.ndarray:
        start, end = self.arrays["member_ends"][pathway : pathway + 2]
        return self.arrays["members"][start:end]

    def pair(self, row: int, column: int) -> pd.Series:
        return self.pairs.iloc[self.cells[row, column]]

    def numbers(self, row: int, column: int) -> list[int]:
        return [row, column + len(self.lists) - len(self.columns)]

    def ranks(self, numbers: list[int]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The items that two lists share, and their ranks among those, from 0."""
        return shared_ranks(*self.arrays["ranks"][numbers])

    def has_p(self, numbers: list[int]) -> bool:
        return set(numbers) <= set(self.tested)

    def gene_tests(self, numbers: list[int]) -> tuple[np.ndarray, np.ndarray]:
        """Lists × genes: signed −log10 p, and the change."""
        evidence, effects = self.arrays["tests"][:, np.searchsorted(self.tested, numbers)]
        return evidence, effects

    def replication(self, of: str, numbers: list[int], at_least: int = 2) -> pd.DataFrame:
        """Of "genes" or "pathways": each one's likeliest direction and its q, the surest first."""
        if (key := (of, *numbers, at_least)) not in self._replications:
            if of == "genes":
                named, evidence = self.genes, self.gene_tests(numbers)[0]
            else:
                named, evidence = self.pathways, self.arrays["pathway_evidence"][numbers]
            self._replications[key] = named.join(_replicated(evidence, at_least), how="right")
        return self._replications[key]


def _replicated(evidence: np.ndarray, at_least: int) -> pd.DataFrame:
    """The directions are up, down and, for two studies, opposite."""
    ways = dict(zip(("up", "down"), replication_q(evidence, at_least), strict=True))
    if len(evidence) == 2:  # a second look, as for a reversed pair, so its q is doubled
        ways["opposite"] = (2 * replication_q(evidence * [[1], [-1]], 2).min(axis=0)).clip(max=1)
    q = np.array(list(ways.values()))
    way, least = q.argmin(axis=0), q.min(axis=0)
    order = np.lexsort((-np.nansum(np.abs(evidence), axis=0), least))[: np.sum(least <= 1)]
    direction = pd.array(list(ways), dtype="str").take(way[order])
    return pd.DataFrame({"direction": direction, "q": least[order]}, index=order)
