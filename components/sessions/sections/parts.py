"""What the sections of a sessions result have in common."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from reproscope.components.core import theme
from reproscope.components.core.blocks import Block, Text, View
from reproscope.compute.sessions.summary.verdicts import NOT_ANSWERED, QUESTIONS
from reproscope.data.result import Result
from reproscope.data.wording import shorten

Trace = dict[str, Any]
Build = Callable[[Result, View], Sequence[Block]]

_MOST_IN_LEGEND = 16
_SYMBOLS = ("circle", "square", "triangle-up", "triangle-down", "pentagon")


def row_of(result: Result, test: int) -> pd.Series | None:
    """None while the test is still running."""
    rows = result.tables["tests"][result.tables["tests"]["test"] == test]
    return None if rows.empty else rows.iloc[0]


def of_test(test: int, draw: Callable[[Result, View, pd.Series], list[Block]]) -> Build:
    """The test's question and answer, and then what `draw` makes of its row of the tests."""

    def build(result: Result, view: View) -> list[Block]:
        row = row_of(result, test)
        heading = Text(f"{test}. {QUESTIONS[test]}", "heading")
        if row is None:
            return [heading, Text("This test has not finished.", "note")]
        if row["answer"] == NOT_ANSWERED:
            return [heading, Text(row["sentence"], "warning")]
        return [
            Text(f"{test}. {row['question']} {row['answer']}", "heading"),
            *draw(result, view, row),
        ]

    return build


def p_value(p: float) -> str:
    return "–" if np.isnan(p) else f"{p:.2g}" if p > 1e-99 else "< 1e-99"


def brief(names: Iterable[str], width: int = 22) -> list[str]:
    """Long names lose the words that all start with, and then their middle."""
    names = list(names)
    if len(names) > 1 and max(map(len, names)) > width:
        # The last shared word stays, as "week" does in "…week 3".
        start = os.path.commonprefix(names)  # noqa: RUF071 (these are no paths)
        shared = re.sub(r"[^\W_]*[\W_]*[^\W_]*$", "", start)
        names = [f"…{name[len(shared) :]}" for name in names] if len(shared) > 3 else names
    return [shorten(name, width, (width - 1) // 2) for name in names]


def with_short_names(table: pd.DataFrame, key: str) -> tuple[pd.DataFrame, str]:
    """The table, and which column to show for `key`: a new one if a cell would clip the names."""
    short = brief(table[key], 30)
    if short == table[key].tolist():
        return table, key
    return table.assign(short_name=short), "short_name"


def marker(number: int, **settings: Any) -> dict[str, Any]:
    """A session's look, the same in every figure. Shapes change where the colours run out."""
    lap, colour = divmod(number, len(theme.CATEGORIES))
    return {"color": theme.CATEGORIES[colour], "symbol": _SYMBOLS[lap % len(_SYMBOLS)]} | settings


def points(x: Any, y: Any, name: str, marker: dict[str, Any], **settings: Any) -> Trace:
    trace = {"type": "scatter", "mode": "markers", "x": numbers(x), "y": numbers(y)}
    return trace | {"name": name, "marker": marker} | settings


def line(x: Any, y: Any, name: str, colour: str, width: float = 1.3, **settings: Any) -> Trace:
    trace = {"type": "scatter", "mode": "lines", "x": numbers(x), "y": numbers(y)}
    return trace | {"name": name, "line": {"color": colour, "width": width}} | settings


def numbers(values: Any) -> list[Any]:
    """As JSON, to eight digits, with None for a gap."""
    values = np.asarray(values, float)
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        scale = 10 ** (7 - np.floor(np.log10(abs(values))))
        rounded = np.where(values == 0, 0, np.round(values * scale) / scale)
    return np.where(np.isfinite(rounded), rounded.astype(object), np.array(None)).tolist()


def segments(*ends: Any) -> np.ndarray:
    """Several arrays' values in turn, with a gap after each round: separate strokes of one line."""
    return np.column_stack([*ends, np.full(len(ends[0]), np.nan)]).ravel()


def by_row(traces: list[Trace], names: Sequence[str], pitch: int, **layout: Any) -> dict[str, Any]:
    """A figure with a named row for each session, from the top down."""
    rows = theme.label_axis(brief(names), range=[len(names) - 0.4, -0.7], fixedrange=True)
    height = 110 + len(names) * max(min(pitch, 300 // len(names)), 18)
    return theme.figure(traces, height=max(height, 190), yaxis=rows, **layout)


def by_column(names: Iterable[str], title: str = "", **settings: Any) -> dict[str, Any]:
    """An axis of names, level or upright: slanted ones would run off the edge."""
    return theme.label_axis(brief(names, 16), title, autotickangles=[0, -90], **settings)


def upright(x: float) -> dict[str, Any]:
    style = {"color": theme.CHANCE, "dash": "dot", "width": 1.5}
    return {"type": "line", "x0": x, "x1": x, "y0": 0, "y1": 1, "yref": "paper", "line": style}


def intervals(names: Sequence[str], estimates: pd.DataFrame, title: str) -> dict[str, Any]:
    """A row for each name, against zero. The columns are the estimate and its interval's ends."""
    values, low, high = estimates.to_numpy().T
    rows, ends = np.arange(len(names)), segments(low, high)
    look = {"color": theme.OBSERVED, "size": 10}
    traces = [
        line(ends, segments(rows, rows), "", theme.OBSERVED, 2, hoverinfo="skip"),
        points(values, rows, "", look, hovertemplate="%{y}: %{x:.1f}<extra></extra>"),
    ]
    reach = np.concatenate([ends, values, [-1, 1]])
    margin = 0.05 * (np.nanmax(reach) - np.nanmin(reach))
    x = theme.axis(title, range=numbers([np.nanmin(reach) - margin, np.nanmax(reach) + margin]))
    return by_row(traces, names, 28, xaxis=x, shapes=[upright(0)], showlegend=False)


def share_bars(parts: dict[str, float]) -> dict[str, Any]:
    """Shares of a variance. The first is the sessions', and the last is what nothing explains."""
    colours = [*[theme.ORANGE, theme.BLUE, theme.GREEN][: len(parts) - 1], theme.CHANCE]
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": numbers(list(parts.values())),
        "y": list(range(len(parts))),
        "marker": {"color": colours},
        "texttemplate": "%{x:.0%}",
        "textposition": "outside",
        "hoverinfo": "skip",
    }
    x = theme.axis("Share of the variance", tickformat=".0%", range=[0, 1.1])
    return by_row([bars], list(parts), 20, xaxis=x)


def component_axes(shares: Sequence[float]) -> dict[str, Any]:
    titles = (f"PC{number} ({share:.0%})" for number, share in enumerate(shares, 1))
    return dict(zip(("xaxis", "yaxis"), map(theme.axis, titles), strict=True))


def joins(table: pd.DataFrame, colour: str = "rgba(128,138,150,0.4)", width: float = 0.8) -> Trace:
    """The table has a sample's rows together, in the order of the sessions."""
    samples = table["sample"].to_numpy()
    breaks = np.flatnonzero(samples[1:] != samples[:-1]) + 1
    x, y = (np.insert(table[key].to_numpy(), breaks, np.nan) for key in ("pc1", "pc2"))
    return line(x, y, "", colour, width, showlegend=False, hoverinfo="skip")


def coloured(
    table: pd.DataFrame,
    labels: pd.Series,
    groups: list[str],
    title: str,
    draw: Callable[[pd.DataFrame, str, dict[str, Any]], Trace],
) -> list[Trace]:
    """A trace for each group, or one with a colour scale where a legend would be too long."""
    size = 8 if len(table) <= 400 else 5
    if len(groups) <= _MOST_IN_LEGEND:
        return [
            draw(table[labels == group], theme.text(name), marker(number, size=size, opacity=0.85))
            for number, (group, name) in enumerate(zip(groups, brief(groups), strict=True))
        ]
    ends = theme.texts(brief(groups, 12)[:: len(groups) - 1])
    look = {
        "color": pd.Index(groups).get_indexer(labels).tolist(),
        "colorscale": "Viridis",
        "line": {"color": theme.CHANCE, "width": 0.5},
        "size": size + 1,
        "colorbar": theme.colour_bar(title, tickvals=[0, len(groups) - 1], ticktext=ends),
    }
    return [draw(table, "", look) | {"showlegend": False}]
