"""Pictures of two rankings against each other. The top of both is at the lower left."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from reproscope.components.core import theme
from reproscope.compute.rankings.stats.hypergeometric import rank_counts

MOST_POINTS = 1_000  # more are counted in cells
CELLS = 50
LEAST_SURPRISE = 8  # the end of the map's scale, so that chance alone stays pale


def rank_plot(
    a: np.ndarray,
    b: np.ndarray,
    titles: Sequence[str],
    noun: str,
    names: Sequence[str] = (),
    rectangle: dict[str, float] | None = None,
) -> dict[str, Any]:
    """`a` and `b` are ranks from 0, and `names` name the points if there are few."""
    n = len(a)
    trace: dict[str, Any]
    if n <= MOST_POINTS:
        trace = {
            "type": "scatter",
            "mode": "markers",
            "x": (a + 1).tolist(),
            "y": (b + 1).tolist(),
            "text": theme.texts(names) or "",
            "marker": {"color": theme.CATEGORIES[0], "size": 6 if n < 300 else 4},
            "hovertemplate": "%{text}<br>ranks %{x:,} and %{y:,}<extra></extra>",
        }
    else:
        counts = rank_counts(a, b, CELLS).T
        trace = _grid(
            counts,
            np.linspace(0, n, CELLS + 1),
            f"{noun.capitalize()}s",
            f"%{{z:,}} {noun}s near %{{x:,.0f}} and %{{y:,.0f}}",
            zmin=0,
            zmax=max(float(np.quantile(counts, 0.998)), 6 * n / CELLS**2),
        )
    return _square(trace, n, [f"Rank in {title}" for title in titles], rectangle)


def overlap_plot(cuts: np.ndarray, surprise: np.ndarray, titles: Sequence[str]) -> dict[str, Any]:
    reach = max(float(np.abs(surprise).max()), LEAST_SURPRISE)
    trace = _grid(
        surprise.T.round(1),
        np.append(0, cuts),
        "Signed −log10 p",
        "cut-offs near %{x:,.0f} and %{y:,.0f}<br>%{z:.1f}",
        colorscale=theme.DIVERGING,
        zmin=-reach,
        zmax=reach,
    )
    return _square(trace, int(cuts[-1]), [f"Cut-off in {title}" for title in titles], None)


def _grid(
    z: np.ndarray, edges: np.ndarray, unit: str, hover: str, **settings: Any
) -> dict[str, Any]:
    bar = theme.colour_bar(unit, nticks=4)
    bar["title"]["font"] = {"size": 12}
    at = (edges + 0.5).round(1).tolist()
    return theme.cells(z.tolist(), bar, hover, x=at, y=at, **settings)


def _square(
    trace: dict[str, Any], n: int, titles: Sequence[str], rectangle: dict[str, float] | None
) -> dict[str, Any]:
    x, y = (
        theme.axis(
            range=[0.5 - n / 100, 0.5 + 1.01 * n],
            showgrid=False,
            showline=True,
            mirror=True,
            constrain="domain",
        )
        | {"title": {"text": theme.text(title), "font": {"size": 12}, "standoff": 8}}
        for title in titles
    )
    outline = {"type": "rect", "line": {"color": theme.MARK, "width": 2}}
    shapes = [outline | rectangle] if rectangle else []
    y |= {"scaleanchor": "x", "constraintoward": "top"}
    margin = {"l": 12, "r": 12, "t": 8, "b": 12}
    return theme.figure([trace], height=300, margin=margin, xaxis=x, yaxis=y, shapes=shapes)
