"""Every list against every other, clustered, with the trees and the best matches."""

import os
from collections import Counter
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from reproscope.components.core import theme
from reproscope.components.core.blocks import Figure
from reproscope.components.rankings.measures import MEASURES
from reproscope.compute.core.inference import LEVEL
from reproscope.compute.rankings.comparison import Compared
from reproscope.data.wording import shorten

LABEL_LENGTH = 30
MOST_LABELLED_COLUMNS, MOST_LABELLED_ROWS = 28, 100
MOST_NUMBERED = 12  # lists on a side, for the cells to show their values
MOST_MARKED = 3_000
_LETTER_PIXELS, _TREE_PIXELS = 6.5, 40


class _Side(NamedTuple):
    parameter: str
    title: str
    names: list[str]  # as drawn
    labels: list[str]
    best: dict[str, str]  # each list's best match
    joins: np.ndarray


def heatmap(found: Compared, measure: str) -> Figure:
    row_order, column_order = found.arrays["row_order"], found.arrays["column_order"]
    cells = found.cells[np.ix_(row_order, column_order)]
    z = np.where(cells >= 0, found.pairs[measure].to_numpy(float)[cells], np.nan)
    down, across = _side(found, "a"), _side(found, "b")
    if len(column_order) > max(MOST_LABELLED_COLUMNS, len(row_order)):  # pages are long, not wide
        down, across, z = across, down, z.T

    rows, columns = z.shape
    row_pixels = np.clip(240 / rows, 15, 44) if rows <= MOST_LABELLED_ROWS else 560 / rows
    body = max(rows * row_pixels + _TREE_PIXELS, 120)
    right, top = (0.9 if rows > 1 else 1), 1 - _TREE_PIXELS / body * (columns > 1)
    longest = [max(map(len, side.labels)) * _LETTER_PIXELS for side in (down, across)]
    numbered = rows <= MOST_NUMBERED and columns <= MOST_NUMBERED // 2
    column_pixels = 60 if numbered else 13
    width = longest[0] + 110 + max(min(columns, MOST_LABELLED_COLUMNS) * column_pixels / right, 200)
    crowded = rows > MOST_LABELLED_ROWS or columns > MOST_LABELLED_COLUMNS
    ring = float(np.clip(min(row_pixels, 400 / columns) * 0.75, 6, 14))
    marks = _marks(found, down, across, ring, numbered)
    figure = theme.figure(
        [_cells(found, measure, z, down, across, numbered), *marks],
        height=int(body + longest[1] + 72),
        margin={"l": longest[0] + 40, "r": 12, "t": 28, "b": longest[1] + 44},
        xaxis=_axis(across, right, range=[-0.5, columns - 0.5], tickangle=-90),
        yaxis=_axis(down, top, range=[rows - 0.5, -0.5]),
        shapes=[_tree(across.joins, top, "x"), _tree(down.joins, right, "y")],
        showlegend=True,
        dragmode="zoom" if crowded else False,  # else a finger could not scroll it
        legend={"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "font": {"size": 11}},
    )
    caption = MEASURES[measure].meaning
    caption += " Drag to zoom in on more names, and double-click to go back." * crowded
    if measure != "score":
        caption += " The trees and best matches are still those of the R2KS score."
    if np.isnan(z[(cells if cells.shape == z.shape else cells.T) >= 0]).any():
        caption += f" A blank cell's lists share too few {found.noun}s, or have no values."
    title = MEASURES[measure].label + (
        " for opposite regulation" if found.facts["ends"] == "opposite" else ""
    )
    return Figure("heatmap", title, caption, figure, wide=True, min_width=int(width))


def labels(names: list[str]) -> list[str]:
    """Short and all different. Long names lose what they have in common, and then their middle."""
    if len(names) > 1 and max(map(len, names)) > LABEL_LENGTH:
        start = _shared_words(names)
        end = _shared_words([name[start:][::-1] for name in names])
        names = ["…" * bool(start) + n[start : len(n) - end] + "…" * bool(end) for n in names]
    seen = Counter[str]()
    short = []
    for name in names:
        label = shorten(name, LABEL_LENGTH, (LABEL_LENGTH - 1) // 2)
        seen[label] += 1
        short.append(label if seen[label] == 1 else f"{label} ({seen[label]})")
    return short


def _shared_words(names: list[str]) -> int:
    """The length of the whole words that all names begin with."""
    common = os.path.commonprefix(names)  # noqa: RUF071 (these are not paths)
    return max((k + 1 for k, letter in enumerate(common) if not letter.isalnum()), default=0)


def _side(found: Compared, parameter: str) -> _Side:
    first = parameter == "a"
    names, kind = (found.rows, "row") if first else (found.columns, "column")
    lists = found.lists.head(len(names)) if first else found.lists.tail(len(names))
    lists = lists.dropna(subset="best_match")
    drawn = [names[k] for k in found.arrays[f"{kind}_order"]]
    return _Side(
        parameter,
        found.facts["sides"][not first] if found.two_sided else "",
        drawn,
        theme.texts(labels(drawn)),
        dict(zip(lists.list, lists.best_match, strict=True)),
        found.arrays[f"{kind}_joins"],
    )


def _axis(side: _Side, end: float, **settings: Any) -> dict[str, Any]:
    """Categories, since plotly thins their labels to fit and brings them back on zooming in."""
    return theme.axis(
        theme.text(side.title, 30),
        type="category",
        categoryorder="array",
        categoryarray=side.labels,
        domain=[0, end],
        showgrid=False,
        tickfont={"size": 11},
        **settings,
    )


def _cells(
    found: Compared, measure: str, z: np.ndarray, down: _Side, across: _Side, numbered: bool
) -> dict[str, Any]:
    unit, spelled = MEASURES[measure].unit, f"%{{z:{MEASURES[measure].format}}}"
    low, high = np.nanmin(z), np.nanmax(z)
    if measure == "score" and found.pairs.chance.notna().any():
        # White is what shuffled lists give, and a table of nothing but chance stays pale.
        low = found.pairs.shuffled_genes_score.median()
        high = max(high, 1.5 * found.pairs.chance_95.median())
    return theme.cells(
        # Rounded twice, a number could differ from the table's in its last digit.
        z.round(8 - int(np.log10(high or 1))).tolist(),
        theme.colour_bar(unit, nticks=5, lenmode="pixels", len=150, y=1, yanchor="top"),
        f"%{{y}}<br>%{{x}}<br>{unit}: {spelled}",
        x=across.labels,
        y=down.labels,
        zmin=float(low),
        zmax=float(high),
        reversescale=measure == "euclidean",
        texttemplate=spelled if numbered else "",
        meta=theme.selects(
            **{down.parameter: ("y", down.names), across.parameter: ("x", across.names)}
        ),
    )


def _marks(
    found: Compared, down: _Side, across: _Side, size: float, numbered: bool
) -> list[dict[str, Any]]:
    """Rings for the best matches of the side with fewer lists, and a sign for each verdict."""
    own, other = sorted((down, across), key=lambda side: len(side.names))
    best = pd.DataFrame(own.best.items(), columns=[own.parameter, other.parameter])
    kinds = [("Best match", best, "circle-open", size)] if len(other.names) > 1 else []
    for verdict, symbol in (("match", "circle"), ("reversed", "x")):
        pairs = found.pairs.loc[found.pairs.verdict == verdict, ["a", "b"]]
        if not found.two_sided:
            pairs = pd.concat([pairs, pairs.set_axis(["b", "a"], axis=1)])
        if 0 < len(pairs) <= MOST_MARKED:
            kinds.append((f"{verdict.capitalize()}, q ≤ {LEVEL}", pairs, symbol, size * 0.5))
    traces: list[dict[str, Any]] = []
    for name, pairs, symbol, pixels in kinds:
        style = {"symbol": symbol, "size": pixels, "color": theme.MARK}
        style["line"] = {"width": min(size / 6, 2) * (pairs is best)}
        common = {"type": "scatter", "mode": "markers", "legendgroup": name, "hoverinfo": "skip"}
        points = {
            axis: pairs[side.parameter]
            .map(dict(zip(side.names, side.labels, strict=True)))
            .tolist()
            for axis, side in (("y", down), ("x", across))
        }
        beside_the_number = {"angle": 90, "standoff": 25} if numbered else {}
        traces += [  # the key is a trace of its own, or it would stand off too
            {**common, "name": name, "x": [None], "y": [None], "marker": style},
            {**common, **points, "marker": style | beside_the_number, "showlegend": False},
        ]
    return traces


def _tree(joins: np.ndarray, start: float, along: str) -> dict[str, Any]:
    """One path beside the cells, from `start` to the figure's edge, that follows a zoom."""
    scale = (0.99 - start) / (joins[:, 4].max(initial=0) or 1)
    places, heights = joins[:, [0, 0, 1, 1]], start + 0.004 + scale * joins[:, [2, 4, 4, 3]]
    corners = np.dstack([places, heights] if along == "x" else [heights, places]).round(4).tolist()
    return {
        "type": "path",
        "path": "".join("M" + "L".join(f"{x},{y}" for x, y in join) for join in corners),
        "xref": "x" if along == "x" else "paper",
        "yref": "y" if along == "y" else "paper",
        "line": {"color": theme.CHANCE, "width": 1.2},
        "visible": len(joins) > 0,
    }
