"""What the sections of a sessions result have in common."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from reproscope.components.core import theme
from reproscope.components.core.blocks import Block, Text, View
from reproscope.compute.sessions.summary.verdicts import NOT_ANSWERED
from reproscope.data.result import Result
from reproscope.data.wording import shorten

Trace = dict[str, Any]
Build = Callable[[Result, View], Sequence[Block]]

_SYMBOLS = ("circle", "square", "triangle-up", "triangle-down", "pentagon")


def row_of(result: Result, test: int) -> pd.Series | None:
    """None while the test is still running."""
    rows = result.tables["tests"][result.tables["tests"]["test"] == test]
    return None if rows.empty else rows.iloc[0]


def of_test(test: int, draw: Callable[[Result, View, pd.Series], list[Block]]) -> Build:
    """The test's question and answer, and then what `draw` makes of its row of the tests."""

    def build(result: Result, view: View) -> list[Block]:
        row = row_of(result, test)
        if row is None:
            return [Text("This test has not finished yet.", "note")]
        if row["answer"] == NOT_ANSWERED:
            return [Text(row["sentence"], "warning")]
        return [Text(f"{row['question']} {row['answer']}."), *draw(result, view, row)]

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
    height = 130 + len(names) * max(min(pitch, 480 // len(names)), 18)
    return theme.figure(traces, height=max(height, 250), yaxis=rows, **layout)


def by_column(names: Iterable[str], title: str = "", **settings: Any) -> dict[str, Any]:
    """An axis of names, level or upright: slanted ones would run off the edge."""
    return theme.label_axis(brief(names, 16), title, autotickangles=[0, -90], **settings)
