"""One pair of lists: where they agree, and on which items."""

import numpy as np
import pandas as pd

from reproscope.components.core.blocks import (
    Block,
    Choice,
    Column,
    Copyable,
    Figure,
    Stat,
    Stats,
    Table,
    Text,
    View,
    pick,
)
from reproscope.components.rankings import plane
from reproscope.components.rankings.comparison import ENDS, Comparison
from reproscope.components.rankings.heatmap import labels
from reproscope.compute.core.inference import LEVEL
from reproscope.compute.rankings.stats.hypergeometric import overlap_map
from reproscope.compute.rankings.stats.scoring import MIN_SHARED, identical_score
from reproscope.data.wording import count, shorten


def pair_blocks(found: Comparison, view: View) -> list[Block]:
    row, column = _chosen(found, view)
    others = [name for name in found.columns if found.two_sided or name != found.rows[row]]
    a = pick(view, "a", found.rows, found.rows[row])
    b = pick(view, "b", others, found.columns[column])
    blocks = _choices(found, a, b) if len(found.pairs) > 1 else []
    pair = found.pairs.iloc[found.cells[row, column]]
    if pd.isna(pair.score):
        shared = count(pair.genes, found.noun)
        return [
            *blocks,
            Text(
                f"{shorten(a)} and {shorten(b)} share {shared}; a score needs {MIN_SHARED}.",
                "warning",
            ),
        ]

    cuts, ends = (int(pair.cut_a), int(pair.cut_b)), ENDS[pair.matched]
    if not found.two_sided and row > column:  # the table holds this pair the other way round
        cuts, ends = cuts[::-1], ends[::-1]
    items, *ranks = found.ranks(row, column)
    titles = _titles(found, a, b)
    depths = [r if end == "top" else len(r) - 1 - r for r, end in zip(ranks, ends, strict=True)]
    inside = np.flatnonzero((depths[0] < cuts[0]) & (depths[1] < cuts[1]))
    inside = inside[np.argsort(np.maximum(*depths)[inside], kind="stable")]
    overlap = pd.DataFrame(
        {
            found.noun: found.genes.gene.array.take(items[inside]),
            "rank_a": ranks[0][inside] + 1,
            "rank_b": ranks[1][inside] + 1,
        }
    )
    return [
        *blocks,
        Text(_sentence(found, pair, titles, cuts, ends)),
        _numbers(found, pair, ends),
        *_figures(found, items, ranks, titles, cuts, ends),
        *(_overlap(found.noun, overlap, titles) if len(overlap) else []),
    ]


def _chosen(found: Comparison, view: View) -> tuple[int, int]:
    """The view's pair. A list that is chosen alone, or against itself, meets its best match."""
    row, column = (
        names.index(view[key]) if view.get(key) in names else None
        for key, names in (("a", found.rows), ("b", found.columns))
    )
    if row is not None and column is not None and found.cells[row, column] >= 0:
        return row, column
    merit = np.append(found.above_chance.fillna(-1), -2)  # the last is for a cell of −1
    if row is not None:
        return row, int(merit[found.cells[row]].argmax())
    if column is not None:
        return int(merit[found.cells[:, column]].argmax()), column
    best = found.facts["best"]
    return found.rows.index(best["a"]), found.columns.index(best["b"])


def _choices(found: Comparison, a: str, b: str) -> list[Block]:
    first, second = (
        [f"List from {side}" for side in found.facts["sides"]]
        if found.two_sided
        else ["List", "Against"]
    )
    others = [name for name in found.columns if found.two_sided or name != a]
    return [
        Choice("a", first, {name: name for name in found.rows}, a),
        Choice("b", second, {name: name for name in others}, b),
    ]


def _titles(found: Comparison, a: str, b: str) -> list[str]:
    """As the heatmap labels them; namesakes also get their side."""
    short = [
        labels(names)[names.index(name)] for names, name in ((found.rows, a), (found.columns, b))
    ]
    if short[0].casefold() == short[1].casefold():
        sides = labels(found.facts["sides"]) if found.two_sided else "AB"
        return [f"{shorten(short[k], 16)} ({shorten(sides[k], 24)})" for k in range(2)]
    return short


def _sentence(
    found: Comparison, pair: pd.Series, titles: list[str], cuts: tuple, ends: tuple
) -> str:
    if not pair.overlap:
        return "At no pair of cut-offs do these lists overlap more than chance would have them."
    first, second = (f"{ends[k]} {cuts[k]:,} of {titles[k]}" for k in range(2))
    text = (
        f"The {first} and the {second} have {count(pair.overlap, found.noun)} in common, "
        f"where chance would give {pair.expected:,.1f}."
    )
    if pair.p > LEVEL:
        text += " At their best cut-offs, unrelated lists often do as well."
    return text


def _numbers(found: Comparison, pair: pd.Series, ends: tuple) -> Stats:
    most = identical_score(int(pair.genes), found.facts["pivot"])
    stats = [Stat("R2KS score", f"{pair.score:.3f}", f"of at most {most:.3f}")]
    if pd.notna(pair.p):
        least = " (the least possible)" if pair.p * (found.facts["draws"] + 1) < 1.5 else ""
        stats += [
            Stat("By chance", f"{pair.chance:.3f}", f"95% stay below {pair.chance_95:.3f}"),
            Stat("q", f"{pair.q:.2g}", f"p = {pair.p:.2g}{least}"),
        ]
    stats.append(
        Stat(
            "Normalised",
            f"{pair.normalised:.2f}",
            f"√N × R2KS, for {pair.genes:,} shared {found.noun}s",
        )
    )
    if pair.overlap:
        matched = ends[0] if ends[0] == ends[1] else " with ".join(ends)
        stats += [
            Stat("Overlap", f"{pair.overlap:,}", f"{pair.expected:,.1f} expected"),
            Stat("Matched end", matched.capitalize()),
        ]
    return Stats(stats)


def _figures(
    found: Comparison,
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
    steps, surprise = overlap_map(ranks[0], ranks[1])
    blocks: list[Block] = [
        Figure(
            "rank-against-rank",
            "Rank against rank",
            (f"Each point is one {noun}." if drawn else f"Darker cells hold more {noun}s.")
            + " Rank 1 is the top of a list. Unrelated lists fill the square evenly; the "
            "rectangle is where these two depart from that most.",
            plane.rank_plot(
                ranks[0], ranks[1], titles, noun, names, rectangle if cuts[0] else None
            ),
        ),
        Figure(
            "overlap-map",
            "Hypergeometric overlap map",
            "As in RRHO: each cell tests the overlap of the two lists down to those cut-offs. Blue "
            "is more than expected, and orange is less. Its p values are not corrected.",
            plane.overlap_plot(steps, surprise, titles),
        ),
    ]
    opposed = -surprise.min() > max(plane.LEAST_SURPRISE, 3 * surprise.max())
    if opposed and found.facts["ends"] != "opposite":
        advice = "To score that, run the analysis again with Ends set to Opposite."
        blocks.append(
            Text(f"The orange shows that these lists run against each other. {advice}", "note")
        )
    return blocks


def _overlap(noun: str, overlap: pd.DataFrame, titles: list[str]) -> list[Block]:
    columns = [
        Column(noun, noun.capitalize()),
        Column("rank_a", f"Rank in {titles[0]}", ",d"),
        Column("rank_b", f"Rank in {titles[1]}", ",d"),
    ]
    caption = f"Those nearest the matched end come first. Ranks count the shared {noun}s only."
    return [
        Table(
            "overlap",
            f"The {count(len(overlap), noun)} in the rectangle",
            caption,
            overlap,
            columns,
        ),
        Copyable("Their names, to paste elsewhere", "\n".join(overlap[noun].tolist())),
    ]
