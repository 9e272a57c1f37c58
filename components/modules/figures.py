"""The figures of a Modules result."""

from typing import Any

import numpy as np
import pandas as pd

from reproscope.components.core import theme
from reproscope.components.core.blocks import Figure
from reproscope.compute.modules.stats.membership import drawn
from reproscope.compute.modules.verdicts import (
    LIKE_RANDOM,
    NOT_PRESERVED,
    PRESERVED,
    TOO_SMALL,
    WEAK,
)

_MARKERS = {
    "": (theme.OBSERVED, "circle"),  # before the permutations
    LIKE_RANDOM: (theme.CHANCE, "square"),
    TOO_SMALL: (theme.ORANGE, "diamond"),
    PRESERVED: (theme.OBSERVED, "circle"),
    WEAK: (theme.OBSERVED, "circle-open"),
    NOT_PRESERVED: (theme.MARK, "x"),
}
_MOST_POINTS = 1000  # of one kind
_MOST_LABELLED, _LONGEST_LABEL = 40, 16
_PLOT_PIXELS = 430, 200  # about
_BAND = "rgba(141,150,160,0.25)"


def against_random_genes(table: pd.DataFrame, test: str) -> Figure:
    random = table.dropna(subset="random_95").drop_duplicates("genes").sort_values("genes")
    band = {
        "name": "95% of random sets",
        "x": random["genes"].tolist(),
        "y": random["random_95"].tolist(),
        "mode": "lines" if len(random) > 1 else "markers",
        "fill": "tozeroy",
        "fillcolor": _BAND,
        "line": {"color": theme.CHANCE, "width": 1},
        "marker": {"symbol": "line-ew-open", "size": 30, "color": theme.CHANCE},
        "hoverinfo": "skip",
    }
    return Figure(
        "against-random-genes",
        f"Co-expression in {test}",
        "A preserved module lies above the grey band, which random genes reach. Each pair's "
        "correlation counts as positive if it has the same sign as in the reference.",
        _by_size(table, "mean_cor", "Mean correlation", [band], selects=True, rangemode="tozero"),
        wide=True,
    )


def z_summary(table: pd.DataFrame, random_sets: pd.DataFrame) -> Figure:
    random = {
        "name": "random genes",
        "x": random_sets["genes"].tolist(),
        "y": random_sets["z_summary"].tolist(),
        "mode": "markers",
        "marker": {"symbol": "cross-thin-open", "size": 9, "color": theme.INK},
        "hovertemplate": "%{x} random genes<br>Zsummary %{y:.1f}<extra></extra>",
    }
    figure = _by_size(table, "z_summary", "Zsummary", [random])
    line = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "layer": "below"}
    style = {"color": theme.CHANCE, "dash": "dot", "width": 1}
    figure["layout"]["shapes"] = [line | {"y0": z, "y1": z, "line": style} for z in (2, 10)]
    return Figure(
        "z-summary",
        "Zsummary against size",
        "By custom, over 10 is strong evidence and under 2 is none. But Zsummary grows with size, "
        "and random sets of real genes can pass both lines, so the verdict does not rest on it.",
        figure,
    )


def median_rank(table: pd.DataFrame) -> Figure:
    return Figure(
        "median-rank",
        "medianRank against size",
        "The best preserved module is at the top. A rank does not grow with size, but only "
        "compares these modules with one another.",
        _by_size(table, "median_rank", "medianRank", [], autorange="reversed"),
    )


def correlations(picture: np.ndarray, genes: pd.Series, reference: str, test: str) -> Figure:
    names = theme.texts(genes.iloc[drawn(len(genes))], 30)
    both = picture.reshape(len(names), -1) / np.float32(100)
    traces, layout = [], dict[str, Any]()
    for n, (title, half) in enumerate([(reference, np.tril(both)), (test, np.triu(both))], 1):
        whole = half + half.T
        np.fill_diagonal(whole, np.nan)
        axis = "" if n == 1 else "2"
        traces.append(
            theme.cells(
                np.ascontiguousarray(whole),
                theme.colour_bar("Correlation"),
                "%{y} and %{x}<br>r = %{z:.2f}",
                x=names,
                y=names,
                xaxis=f"x{axis}",
                colorscale=theme.DIVERGING,
                zmin=-1,
                zmax=1,
                showscale=n == 2,
            )
        )
        layout[f"xaxis{axis}"] = _unlabelled(
            theme.text(title, 32), domain=[0, 0.48] if n == 1 else [0.52, 1]
        )
    some = f"{len(names)} of the {len(genes):,} genes" if len(names) < len(genes) else "The genes"
    return Figure(
        "module-correlations",
        "Correlations in the reference and in the test",
        f"{some}, in one order on both sides: by membership in the reference.",
        theme.figure(
            traces,
            height=290,
            yaxis=_unlabelled("", autorange="reversed"),
            margin={"l": 4, "r": 4, "t": 4, "b": 12},
            **layout,
        ),
        wide=True,
    )


def memberships(members: pd.DataFrame, reference: str, test: str) -> Figure:
    kinds = {
        "": ("other genes", theme.CHANCE, "circle", 5),
        "kept": ("hub, kept", theme.OBSERVED, "circle", 9),
        "lost": ("hub, lost", theme.MARK, "x", 9),
    }
    traces = []
    for fate, (name, colour, symbol, size) in kinds.items():
        own = _thinned(members[members["hub"] == fate])
        traces.append(
            {
                "name": name,
                "x": own["reference_kme"].tolist(),
                "y": own["test_kme"].tolist(),
                "text": theme.texts(own["gene"]),
                "mode": "markers",
                "marker": {"color": colour, "symbol": symbol, "size": size},
                "hovertemplate": "%{text}<br>%{x:.2f} → %{y:.2f}<extra></extra>",
            }
        )
    return Figure(
        "module-memberships",
        "Membership against membership",
        "A gene's membership (kME) is its correlation with the module's eigengene. The reference's "
        "top tenth are the hubs. A hub is kept if it is still in or near that tenth in the test.",
        theme.figure(
            traces,
            height=340,
            xaxis=theme.axis(f"In {theme.text(reference, 40)}"),
            yaxis=theme.axis(f"In {theme.text(test, 30)}"),
        ),
        wide=True,
    )


def _by_size(
    table: pd.DataFrame,
    column: str,
    title: str,
    behind: list[dict[str, Any]],
    selects: bool = False,
    **axis: Any,
) -> dict[str, Any]:
    table, traces = table.dropna(subset=column), [each for each in behind if each["x"]]
    places = _label_places(table, column, behind, axis)
    hover = f"%{{customdata}}<br>%{{x}} genes<br>{title} %{{y:.3~r}}<extra></extra>"
    for verdict, (colour, symbol) in _MARKERS.items():
        if len(own := _thinned(table[table["verdict"] == verdict])):
            traces.append(
                {
                    "name": verdict or "modules",
                    "x": own["genes"].tolist(),
                    "y": own[column].tolist(),
                    "customdata": theme.texts(own["name"]),
                    "text": [theme.text(name) * (n in places) for n, name in own["name"].items()],
                    "mode": "markers+text" if places else "markers",
                    "textposition": [places.get(n, "top center") for n in own.index],
                    "textfont": {"size": 11},
                    "cliponaxis": False,
                    "marker": {
                        "color": colour,
                        "symbol": symbol,
                        "size": 10 if len(table) < 100 else 5,
                    },
                    "hovertemplate": hover,
                    "meta": theme.selects(module=("point", own["module"])) if selects else None,
                }
            )
    ticks = [times * 10**power for power in range(5) for times in (1, 2, 5)]
    xaxis = theme.axis("Genes in the module", type="log", tickvals=ticks)
    return theme.figure(
        traces, height=330, xaxis=xaxis, yaxis=theme.axis(title, **axis), showlegend=True
    )


def _label_places(
    table: pd.DataFrame, column: str, behind: list[dict[str, Any]], axis: dict[str, Any]
) -> dict[Any, str]:
    """By row, the first side of its point where its name covers nothing. Some may find none."""
    if not 0 < len(table) <= _MOST_LABELLED or table["name"].str.len().max() > _LONGEST_LABEL:
        return {}
    x, y = np.log(table["genes"].to_numpy(float)), table[column].to_numpy()
    spanned = [*y, *(v for each in behind for v in each["y"]), *[0] * ("rangemode" in axis)]
    x = x * _PLOT_PIXELS[0] / (np.ptp(x) or 1)
    y = y * _PLOT_PIXELS[1] / (np.ptp(spanned) or 1) * (-1 if "autorange" in axis else 1)
    taken, places = [(*point, 5.0) for point in zip(x, y, strict=True)], {}  # x, y, half the width
    for (row, name), across, up in zip(table["name"].items(), x, y, strict=True):
        half = 3.3 * len(name)
        sides = {
            "top center": (0, 13),
            "bottom center": (0, -13),
            "middle right": (half + 8, 0),
            "middle left": (-half - 8, 0),
        }
        for side, (right, above) in sides.items():
            box = across + right, up + above, half
            if all(abs(box[0] - a) > half + w or abs(box[1] - b) > 11 for a, b, w in taken):
                taken.append(box)
                places[row] = side
                break
    return places


def _thinned(table: pd.DataFrame) -> pd.DataFrame:
    return table.iloc[:: 1 + len(table) // _MOST_POINTS]


def _unlabelled(title: str, **settings: Any) -> dict[str, Any]:
    return theme.axis(
        title, type="category", showticklabels=False, showgrid=False, ticks="", **settings
    )
