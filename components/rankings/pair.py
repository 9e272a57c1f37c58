"""One pair of lists: where they agree, and on which items."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from reproscope.components.core.blocks import (
    Block,
    Choice,
    Column,
    Copyable,
    Figure,
    Item,
    Stat,
    Stats,
    Table,
    Text,
    View,
    pick,
)
from reproscope.components.rankings import plane
from reproscope.components.rankings.heatmap import labels
from reproscope.compute.core.inference import LEVEL
from reproscope.compute.rankings.comparison import Compared
from reproscope.compute.rankings.specification import MAX_LISTS
from reproscope.compute.rankings.stats.hypergeometric import overlap_map
from reproscope.compute.rankings.stats.scoring import MIN_SHARED
from reproscope.compute.rankings.summary import UNRELATED, verdict
from reproscope.data.wording import count, shorten

_ENDS = {  # each match, from the side of a and of b
    "top": ("top", "top"),
    "bottom": ("bottom", "bottom"),
    "top of a, bottom of b": ("top", "bottom"),
    "bottom of a, top of b": ("bottom", "top"),
}
_MAP_STEPS = 40
_MOST_ROWS = 200


class Chosen(NamedTuple):
    a: str
    b: str
    numbers: list[int]  # of the two lists
    titles: list[str]  # short, and different
    scores: pd.Series  # its row of the table of pairs

    @property
    def names(self) -> str:
        return " and ".join(self.titles)


def chosen_pair(found: Compared, view: View) -> Chosen:
    """A list that is chosen alone, or against itself, meets its best match."""
    row, column = (
        names.index(view[key]) if view.get(key) in names else None
        for key, names in (("a", found.rows), ("b", found.columns))
    )
    if row is None and column is None:
        row, column = found.best
    elif row is None:
        assert column is not None
        row = _best_match(found, found.numbers(0, column)[1], found.rows)
    elif column is None or found.cells[row, column] < 0:
        column = _best_match(found, row, found.columns)
    a = pick(view, "a", found.rows, found.rows[row])
    b = pick(view, "b", _others(found, a), found.columns[column])
    return Chosen(a, b, found.numbers(row, column), _titles(found, a, b), found.pair(row, column))


def pair_choices(found: Compared, pair: Chosen) -> list[Block]:
    sides = [f"List from {side}" for side in found.facts["sides"]]
    first, second = sides if found.two_sided else ["List", "Against"]
    asked = [("a", first, found.rows, pair.a), ("b", second, _others(found, pair.a), pair.b)]
    return [
        Choice(key, label, {name: name for name in names}, value)
        for key, label, names, value in asked
        if 1 < len(names) <= MAX_LISTS
    ]


def pair_items(found: Compared) -> Iterator[Item]:
    pairs = found.pairs.loc[found.order]
    for a, b in zip(pairs.a.tolist(), pairs.b.tolist(), strict=True):
        yield Item(f"{a} and {b}", {"a": a, "b": b})


def pair_blocks(found: Compared, view: View) -> list[Block]:
    pair, noun = chosen_pair(found, view), found.noun
    scores, choices = pair.scores, pair_choices(found, pair)
    if pd.isna(scores.score):
        text = f"{pair.names} share {count(scores.genes, noun)}; a score needs {MIN_SHARED}."
        return [Text(text, "warning"), *choices]

    own = "opposite_" * (scores.verdict == "reversed")
    cuts = (int(scores[f"{own}cut_a"]), int(scores[f"{own}cut_b"]))
    ends = _ENDS[scores[f"{own}matched"]]
    if pair.a != scores.a:  # the table holds this pair the other way round
        cuts, ends = cuts[::-1], ends[::-1]
    items, *ranks = found.ranks(pair.numbers)
    sentence = verdict(scores, pair.names, found.facts["ends"], among=found.scored)
    return [
        *([Text(sentence)] if len(found.pairs) > 1 else []),
        _numbers(scores, own, noun, alone=len(found.pairs) == 1),
        *_figures(found, items, ranks, pair.titles, cuts, ends),
        *choices,
        *(_overlap(found, pair, items, ranks, cuts, ends) if cuts[0] else []),
    ]


def _best_match(found: Compared, number: int, names: list[str]) -> int:
    match = found.lists.best_match.iloc[number]
    return names.index(match) if pd.notna(match) else int(number == 0 and not found.two_sided)


def _others(found: Compared, a: str) -> list[str]:
    return found.columns if found.two_sided else [name for name in found.columns if name != a]


def _titles(found: Compared, a: str, b: str) -> list[str]:
    """As the heatmap labels them; namesakes also get their side."""
    short = [
        labels(names)[names.index(name)] if len(names) <= MAX_LISTS else labels([name])[0]
        for names, name in ((found.rows, a), (found.columns, b))
    ]
    if short[0].casefold() == short[1].casefold():
        sides = labels(found.facts["sides"]) if found.two_sided else "AB"
        if len(found.pairs) == 1 and found.two_sided:
            return list(sides)
        return [f"{shorten(short[k], 16)} ({shorten(sides[k], 24)})" for k in range(2)]
    return short


def _numbers(scores: pd.Series, own: str, noun: str, *, alone: bool) -> Stats:
    label = "Opposite score" if own else "R2KS score"
    stats = [
        Stat(label, f"{scores[f'{own}score']:.3f}", f"of at most {scores.identical_score:.3f}")
    ]
    if pd.notna(scores.chance):
        stats.append(
            Stat(UNRELATED[scores.null].capitalize(), f"{scores.chance:.3f}", "on average")
        )
    if pd.notna(scores.p) and alone:
        stats.append(Stat("p", f"{scores[f'{own}p']:.2g}"))
    elif pd.notna(scores.p):
        stats.append(Stat("q", f"{scores[f'{own}q']:.2g}", f"p = {scores[f'{own}p']:.2g}"))
    return Stats([*stats, Stat(f"Shared {noun}s", f"{scores.genes:,}")])


def _figures(
    found: Compared,
    items: np.ndarray,
    ranks: list[np.ndarray],
    titles: list[str],
    cuts: tuple,
    ends: tuple,
) -> list[Block]:
    n, noun = len(items), found.noun
    rectangle: dict[str, float] = {}
    for axis, cut, end in zip("xy", cuts, ends, strict=True):
        start = 0.5 if end == "top" else n - cut + 0.5
        rectangle |= {f"{axis}0": start, f"{axis}1": start + cut}
    drawn = n <= plane.MOST_POINTS
    names = found.genes.gene.array.take(items).tolist() if drawn else []
    a, b = ranks
    return [
        Figure(
            "rank-against-rank",
            "Rank against rank",
            (f"Each point is one {noun}." if drawn else f"Darker cells hold more {noun}s.")
            + " Rank 1 is the top of a list. Shuffled lists fill the square evenly; the "
            "rectangle is where these two depart from that most.",
            plane.rank_plot(a, b, titles, noun, names, rectangle if cuts[0] else None),
        ),
        Figure(
            "overlap-map",
            "Hypergeometric overlap map",
            "As in RRHO: each cell tests the overlap of the two lists down to those cut-offs. Blue "
            "is more than shuffled lists share, and orange is less. These p values take genes as "
            "independent, so they are far too small.",
            plane.overlap_plot(*overlap_map(a, b, _MAP_STEPS), titles),
        ),
    ]


def _overlap(
    found: Compared,
    pair: Chosen,
    items: np.ndarray,
    ranks: list[np.ndarray],
    cuts: tuple,
    ends: tuple,
) -> list[Block]:
    noun, scores = found.noun, pair.scores
    if scores.verdict == "none" and scores.p > LEVEL:
        text = f"Chance explains the best rectangle of this pair, so its {noun}s are not listed."
        return [Text(text, "note")]
    depths = [r if end == "top" else len(r) - 1 - r for r, end in zip(ranks, ends, strict=True)]
    inside = np.flatnonzero((depths[0] < cuts[0]) & (depths[1] < cuts[1]))
    inside = inside[np.argsort(np.maximum(*depths)[inside], kind="stable")]
    overlap = pd.DataFrame(
        {
            noun: found.genes.gene.array.take(items[inside]),
            "rank_a": ranks[0][inside] + 1,
            "rank_b": ranks[1][inside] + 1,
            "pair_verdict": scores.verdict if pd.notna(scores.verdict) else "untested",
        }
    )
    first, second = (f"{ends[k]} {cuts[k]:,} of {pair.titles[k]}" for k in range(2))
    caption = (
        f"They are in the {first} and the {second}; shuffled lists would have "
        f"{cuts[0] * cuts[1] / len(items):,.1f} there. No {noun} here has a q of its own"
    )
    needs = ": that needs each study's p, from tables of results or from a contrast of matrices."
    caption += "." if found.has_p(pair.numbers) else needs
    if scores.verdict not in ("match", "reversed"):
        caption += " The pair itself is not shown to match, so these may be chance."
    columns = [
        Column(noun, noun.capitalize()),
        Column("rank_a", f"Rank in {pair.titles[0]}", ",d"),
        Column("rank_b", f"Rank in {pair.titles[1]}", ",d"),
    ]
    title = f"The {count(len(overlap), noun)} in the rectangle"
    return [
        Table("overlap", title, caption, overlap, columns, most_rows=_MOST_ROWS),
        Copyable("Their names, to paste elsewhere", "\n".join(overlap[noun].tolist())),
    ]
