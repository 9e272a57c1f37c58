"""From the files of a specification to ranked lists over one set of items."""

from collections import Counter
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from reproscope.compute.core.specification import Context
from reproscope.compute.rankings.columns import MAX_VALUES, Columns
from reproscope.compute.rankings.files import cautions, gaps, read_sides, unshared, ways
from reproscope.compute.rankings.specification import MAX_LISTS, Rankings
from reproscope.compute.rankings.stats.lists import Lists, all_pairs, rank_scores
from reproscope.compute.rankings.stats.scoring import MIN_SHARED
from reproscope.data.errors import InputError
from reproscope.data.wording import count, listing, stem


@dataclass(frozen=True, kw_only=True, eq=False)
class Inputs:
    table: pd.DataFrame  # a row per list, side a before side b
    lists: Lists
    values: np.ndarray  # lists × items; NaN for a list that is only an order
    controls: np.ndarray  # for each list, its `Columns.control`
    items: list[str]
    noun: str
    typical_length: int  # of the shorter side's lists, before any were cut down
    pairs: np.ndarray
    shared: np.ndarray  # for each pair, the items that both lists have
    how: list[tuple[str, str]]  # files, and how they were ranked
    account: list[str]
    cautions: list[str]
    identifiers: pd.DataFrame

    def sharing_a_control(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each control that some pair has in common: its lists' scores, and those pairs."""
        names, control = np.unique(self.controls, return_inverse=True)
        a, b = control[self.pairs[self.shared >= MIN_SHARED].T]
        in_a = (self.table.side == "a").to_numpy()
        return [
            (self.values[(control == k) & in_a], (a == k) & (b == k))
            for k in np.unique(a[a == b])
            if names[k] and np.sum((control == k) & in_a) > 1
        ]

    def description(self) -> dict[str, Any]:
        scored = self.shared[self.shared >= MIN_SHARED]
        return {
            "sides": self.table.side.value_counts().sort_index().tolist(),
            "lists": self.table.to_dict("list"),
            "pairs": len(scored),
            "shared": [int(scored.min()), int(scored.max())],
            "noun": self.noun,
            "how": self.how,
            "account": self.account,
            "cautions": self.cautions,
        }


def preview(specification: Rankings, context: Context) -> dict[str, Any]:
    return prepare(specification, context).description()


def prepare(specification: Rankings, context: Context) -> Inputs:
    alignment, sides, account = read_sides(specification, context)
    noun = "gene" if alignment.of_genes else "item"
    items = _comparable_items(sides)
    if len(items) < MIN_SHARED:
        raise alignment.mismatch()
    table = pd.concat(map(_named, "ab", sides, strict=False), ignore_index=True)
    if len(table) * len(items) > MAX_VALUES:
        raise InputError(f"These lists hold over {MAX_VALUES:,} values. Compare fewer at a time.")
    files = [columns for side in sides for columns in side]
    values = _gathered(files, items)
    account += gaps(files, noun)
    if len(files) > 2:
        account += unshared(files, items, noun)

    usable = _usable(table, values, account, noun)
    order = table[usable].sort_values(["side", "list"]).index
    table, values = table.loc[order].reset_index(drop=True), values[order]
    in_a = int((table.side == "a").sum())
    pairs = all_pairs(in_a, len(table) - in_a if specification.b else None)
    shared = _shared(table, values, pairs, items, account, noun)

    ranks, tied = zip(*(rank_scores(row, specification.seed) for row in values), strict=True)
    lists = Lists.from_ranks(ranks)
    values[~table.pop("has_values").to_numpy()] = np.nan
    controls = table.pop("control").to_numpy(object)
    first = [
        ", ".join(items[k] for k in order[: min(n, 3)]) for order, n in zip(*lists[1:], strict=True)
    ]
    table = table.assign(genes=lists.length, tied_share=tied, first=first)
    if max(tied):
        account.append(
            f"On average {np.mean(tied):.1%} of a list is tied, and at most {max(tied):.1%}. "
            "Ties are broken at random, independently for different lists."
        )
    return Inputs(
        table=table,
        lists=lists,
        values=values,
        controls=controls,
        items=items,
        noun=noun,
        typical_length=min(int(np.median([len(c.items) for c in side])) for side in sides),
        pairs=pairs,
        shared=shared,
        how=ways(files),
        cautions=cautions(files),
        account=account,
        identifiers=alignment.table,
    )


def _comparable_items(sides: list[list[Columns]]) -> list[str]:
    """Those that some pair of lists can share."""
    tallies = [Counter(item for columns in side for item in columns.items) for side in sides]
    if len(sides) == 2:
        return sorted(tallies[0].keys() & tallies[1].keys())
    if len(sides[0]) == 1 and len(sides[0][0].names) == 1:
        raise InputError(f"{sides[0][0].file} holds one list. Add another to compare it with.")
    in_tables = {item for columns in sides[0] if len(columns.names) > 1 for item in columns.items}
    items = sorted(item for item, files in tallies[0].items() if files > 1 or item in in_tables)
    if len(sides[0]) == 1 and len(items) < MIN_SHARED:
        raise InputError(
            f"{sides[0][0].file} has only {count(len(items), 'row')} ({listing(items, 3)}), and a "
            f"comparison needs {MIN_SHARED}. If the items are its columns, change its orientation."
        )
    return items


def _named(side: str, files: list[Columns]) -> pd.DataFrame:
    """Names that clash take their file's name, and then a number."""
    clashes = Counter(name for columns in files for name in columns.names)
    seen: Counter[str] = Counter()
    rows = []
    for columns in files:
        for name in columns.names:
            if clashes[name] > 1 and name != stem(columns.file):
                name = (
                    f"{stem(columns.file)}: {name}"
                    if len(columns.names) > 1
                    else stem(columns.file)
                )
            while seen[name]:
                seen[name] += 1
                name = f"{name} ({seen[name]})"
            seen[name] += 1
            rows.append((side, name, columns.file, columns.has_values, columns.control))
    if len(rows) > MAX_LISTS:
        raise InputError(f"One side has {len(rows):,} lists, and takes up to {MAX_LISTS:,}.")
    return pd.DataFrame(rows, columns=["side", "list", "file", "has_values", "control"])


def _gathered(files: list[Columns], items: list[str]) -> np.ndarray:
    index, blocks = pd.Index(items, dtype=object), []
    for columns in files:
        at = index.get_indexer(pd.Index(columns.items, dtype=object))
        block = np.full((len(columns.names), len(items)), np.nan)
        block[:, at[at >= 0]] = columns.scores[:, at >= 0]
        blocks.append(block)
    return np.concatenate(blocks)


def _usable(table: pd.DataFrame, values: np.ndarray, account: list[str], noun: str) -> np.ndarray:
    """A list whose scores are all the same ranks nothing."""
    usable = np.fmax.reduce(values, axis=1) > np.fmin.reduce(values, axis=1)
    if usable.all():
        return usable
    flat, kept = table[~usable], table[usable]
    problem = f"the same score, or none, for every shared {noun}"
    if kept.side.nunique() < table.side.nunique() or len(kept) < 2:
        others = f", unlike {_described(kept)}" if len(kept) else ""
        raise InputError(
            f"Nothing is left to compare: {_described(flat)} {'has' if len(flat) == 1 else 'have'} "
            f"{problem}{others}. Rank by another column; or, if a table's columns are copies of "
            "one another, set the control to none."
        )
    account.append(f"{count(len(flat), 'list')} left out for having {problem}: {_described(flat)}.")
    return usable


def _described(lists: pd.DataFrame) -> str:
    return listing(
        (f"{name} in {file}" for name, file in zip(lists.list, lists.file, strict=True)), 3
    )


def _shared(
    table: pd.DataFrame,
    values: np.ndarray,
    pairs: np.ndarray,
    items: list[str],
    account: list[str],
    noun: str,
) -> np.ndarray:
    present = ~np.isnan(values)
    partial = present[:, ~present.all(axis=0)].astype(np.float32)
    shared = (partial @ partial.T)[*pairs.T].astype(int) + len(items) - partial.shape[1]
    few = shared < MIN_SHARED
    if few.all():
        a, b = (
            f"{_described(table.iloc[[k]])} has {listing(compress(items, present[k]), 3)}"
            for k in pairs[shared.argmax()]
        )
        raise InputError(
            f"No two lists share {MIN_SHARED} {noun}s with scores. The most is {shared.max()}: "
            f"{a}; {b}. Give whole rankings, and not only their top {noun}s."
        )
    if few.any():
        names = table.list.to_numpy()
        examples = listing((f"{names[a]} with {names[b]}" for a, b in pairs[few]), 3)
        account.append(
            f"{count(int(few.sum()), 'pair')} left unscored for sharing fewer than "
            f"{MIN_SHARED} {noun}s: {examples}."
        )
    return shared
