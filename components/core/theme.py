"""The look of every figure. Figures are plain plotly dictionaries: validating objects is slow.

WebGL traces need `eval`, which the page forbids, and do not export as vectors: bin or thin
anything past a few thousand points instead.
"""

import html
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from reproscope.data.wording import shorten

# Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, VERMILION = "#0072B2", "#E69F00", "#009E73", "#D55E00"
CATEGORIES = [BLUE, ORANGE, GREEN, VERMILION, "#56B4E9", "#CC79A7", "#B8A800", "#7A7A7A"]
# The same meaning everywhere:
OBSERVED, CHANCE, MARK = BLUE, "#8D96A0", VERMILION
SEQUENTIAL = [[0, "#F4F9FD"], [0.35, "#A9D0E9"], [0.7, "#2F86BE"], [1, "#073763"]]
DIVERGING = [[0, "#B35806"], [0.25, "#F3B770"], [0.5, "#F7F7F7"], [0.75, "#8BBEDF"], [1, "#07508C"]]
INK = "#27313C"
_GRID = "rgba(128,138,150,0.22)"
_MOST_ANNOTATED = 10

CONFIG = {
    "displaylogo": False,
    "showSendToCloud": False,
    "responsive": True,
    "displayModeBar": False,  # dragging zooms and a double click resets; the card has the downloads
}


def text(value: object, width: int = 80) -> str:
    """Users' text for a figure, where plotly would read it as HTML."""
    return html.escape(shorten(str(value), width), quote=False).replace("%{", "%&#123;")


def texts(values: Iterable[object], width: int = 80) -> list[str]:
    return [text(value, width) for value in values]


def axis(title: str = "", **settings: Any) -> dict[str, Any]:
    return {
        "title": {"text": title, "standoff": 10},
        "automargin": True,
        "gridcolor": _GRID,
        "linecolor": _GRID,
        "zeroline": False,
    } | settings


def label_axis(
    labels: Sequence[object], title: str = "", width: int = 28, **settings: Any
) -> dict[str, Any]:
    """Names at positions 0, 1, …: as categories they could merge, or turn into dates."""
    positions = {"tickmode": "array", "tickvals": list(range(len(labels))), "showgrid": False}
    return axis(
        title,
        ticktext=[text(shorten(str(label), width, width // 3), width) for label in labels],
        **positions | settings,
    )


def figure(traces: list[dict[str, Any]], *, height: int = 380, **layout: Any) -> dict[str, Any]:
    base = {
        "height": height,
        "font": {"family": "system-ui, Helvetica, Arial, sans-serif", "size": 13, "color": INK},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "colorway": CATEGORIES,
        "margin": {"l": 12, "r": 12, "t": 28, "b": 12},
        "legend": {
            "orientation": "h",
            "x": 0,
            "y": 1.02,
            "yanchor": "bottom",
            "itemsizing": "constant",
        },
        "hovermode": "closest",
        "hoverlabel": {"namelength": 0},
        "xaxis": axis(),
        "yaxis": axis(),
    }
    return {"data": traces, "layout": base | layout}


def selects(**parameters: tuple[str, Iterable[str]]) -> dict[str, Any]:
    """A trace's `meta`, by which a click sets view parameters.

    `selects(pathway=("point", names))` takes the name at the clicked point's number; "x" and "y"
    take the one at its whole-number position on that axis.
    """
    return {"selects": {key: [by, list(values)] for key, (by, values) in parameters.items()}}


def colour_bar(title: str, **settings: Any) -> dict[str, Any]:
    return {
        "title": {"text": title, "side": "right"},
        "thickness": 10,
        "outlinewidth": 0,
    } | settings


def level_colour_bar(title: str, pixels: int, **settings: Any) -> dict[str, Any]:
    return colour_bar(title, orientation="h", lenmode="pixels", len=pixels, **settings)


def cells(z: Any, bar: dict[str, Any], hover: str, **settings: Any) -> dict[str, Any]:
    """What every heatmap's trace has."""
    return {
        "type": "heatmap",
        "z": z,
        "colorscale": SEQUENTIAL,
        "colorbar": bar,
        "hoverongaps": False,
        "hovertemplate": f"{hover}<extra></extra>",
    } | settings


def heatmap(
    values: np.ndarray,
    rows: Iterable[object],
    columns: Iterable[object],
    quantity: str,
    **settings: Any,
) -> dict[str, Any]:
    """A trace for two `label_axis` axes, with its numbers written in where there is room."""
    across = texts(columns)
    return (
        cells(
            np.array(values, order="C"),
            colour_bar(quantity),
            f"%{{text}}<br>{quantity} %{{z:.3~f}}",
            text=[[f"{row}<br>{column}" for column in across] for row in texts(rows)],
            texttemplate="%{z:.2f}" if len(across) <= _MOST_ANNOTATED else "",
            xgap=1,
            ygap=1,
        )
        | settings
    )
