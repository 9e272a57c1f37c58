"""Tests 1 and 2: one kind of pair against two samples in two sessions."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from reproscope.components.core import theme
from reproscope.components.core.blocks import Block, Choice, Figure, Stat, Stats, View
from reproscope.components.sessions.sections.parts import line, numbers, p_value, points
from reproscope.compute.sessions.specification import DISTANCE_NAMES
from reproscope.compute.sessions.summary.verdicts import percent
from reproscope.data.result import Result

_MOST_MARKS, _MOST_ON_A_LINE = 2500, 12_000
_APART = "Two samples, two sessions"


@dataclass(frozen=True)
class _Test:
    number: int
    kind: str  # of the matched pairs
    name: str
    effect: str
    reading: str


_NOISE = _Test(
    1,
    "same_session",
    "Two samples, one session",
    "Extra distance",
    "Where sessions add noise, grey lies to the right of blue.",
)
_SIMILARITY = _Test(
    2,
    "same_sample",
    "One sample, two sessions",
    "Closer to itself by",
    "Where samples stay recognisable, blue lies well to the left of grey.",
)


def compare(result: Result, view: View, row: pd.Series) -> list[Block]:
    test = _NOISE if row["test"] == _NOISE.number else _SIMILARITY
    means = result.tables["distances"].set_index("pair")["mean_distance"]
    interval = f"95% interval {row['ci_low']:z.1%} to {row['ci_high']:z.1%}"
    stats = [
        Stat(test.effect, f"{row['effect']:z.1%}", "" if np.isnan(row["ci_low"]) else interval),
        Stat(
            "Mean distance",
            _short(means[test.kind]),
            f"Against {_short(means['neither'])} for grey",
        ),
        Stat("Permutation p", p_value(row["p"]), f"The paper's: {p_value(row['paper_p'])}"),
    ]
    whole = Figure(
        f"test{test.number}-distances",
        "Distances between whole profiles",
        f"All pairs, with a dashed line at each mean. {test.reading} The paper's t-test "
        "(Hauskrecht and Pelikan, 2008) raises false alarms, and draws no verdict here.",
        _distributions(result, test, means),
    )
    return [Stats(stats), whole, *_by_feature(result, view, test)]


def _short(value: float) -> str:
    return f"{value:,.0f}" if 99.9 < value < 1e9 else f"{value:#.3g}"


def _distributions(result: Result, test: _Test, means: pd.Series) -> dict[str, Any]:
    edges = result.arrays["distance_edges"]
    counts = dict(zip(means.index, result.arrays["distance_counts"], strict=True))
    kinds = (("neither", _APART, theme.CHANCE), (test.kind, test.name, theme.OBSERVED))
    bars = [
        {
            "type": "bar",
            "name": name,
            "x": numbers((edges[1:] + edges[:-1]) / 2),
            "y": numbers(counts[kind] / counts[kind].sum()),
            "marker": {"color": colour, "opacity": 0.65, "line": {"width": 0}},
            "hovertemplate": "%{y:.1%} of the pairs, near %{x:.3g}<extra></extra>",
        }
        for kind, name, colour in kinds
    ]
    lines = [
        {"type": "line", "x0": means[kind], "x1": means[kind], "y0": 0, "y1": 1, "yref": "paper"}
        | {"line": {"color": colour, "dash": "dash", "width": 2}}
        for kind, _, colour in kinds
    ]
    title = DISTANCE_NAMES[result.facts["distance"]]
    return theme.figure(
        bars,
        height=280,
        barmode="overlay",
        bargap=0,
        shapes=lines,
        xaxis=theme.axis(title[0].upper() + title[1:]),
        yaxis=theme.axis("Share of pairs", tickformat="~%"),
    )


def _by_feature(result: Result, view: View, test: _Test) -> list[Block]:
    table = result.tables["features"].rename(
        columns={f"difference_{test.kind}": "matched", "difference_neither": "apart"}
    )
    known = table[["matched", "apart"]].dropna()
    share = percent((known["matched"] < known["apart"]).mean())
    caption = f"“{test.name}” has the smaller difference in {share} of the {len(known):,} features."
    axis = result.arrays.get("axis")
    curve = axis is not None and _continuous(axis)
    most = _MOST_ON_A_LINE if curve else _MOST_MARKS
    ranges = {}
    if axis is not None and len(axis) > most:
        ranges = {
            f"{start}": f"{axis[start]:.6g} to {axis[start : start + most][-1]:.6g}"
            for start in range(0, len(axis), most)
        }
    offered = {"all": "All, thinned" if ranges else "All"} | ranges
    choice = Choice.of(view, f"range{test.number}", "Range of the plot of features", offered)
    choices = [choice] if ranges else []
    table = table if choice.value == "all" else table[int(choice.value) :][:most]
    if (step := -(-len(table) // most)) > 1:
        table = table[::step]
        caption += f" One in {step} is drawn" + ("; choose a range for all." if choices else ".")
    if axis is None:
        figure, how = _against_each_other(table, test), "Each point is a feature."
    else:
        title = theme.text(result.facts["axis_title"], 40)
        figure = _along_axis(table, axis[table.index], title, test, curve=curve)
        how = "Drag to zoom, and double-click to zoom out."
    title = f"Feature by feature (the paper's Figure {test.number})"
    return [Figure(f"test{test.number}-features", title, f"{caption} {how}", figure), *choices]


def _continuous(axis: np.ndarray) -> bool:
    """The points of a spectrum, as against separate peaks."""
    steps = np.diff(axis)
    return len(axis) > 200 and bool(np.quantile(steps, 0.9) < 5 * np.quantile(steps, 0.1))


def _along_axis(
    table: pd.DataFrame, x: np.ndarray, title: str, test: _Test, *, curve: bool
) -> dict[str, Any]:
    size, hover = 8 if len(x) <= 300 else 4, "%{x}: %{y:.3g}<extra></extra>"
    traces = []
    for key, name, colour, symbol in (
        ("apart", _APART, theme.CHANCE, "x-thin-open"),
        ("matched", test.name, theme.OBSERVED, "circle-open"),
    ):
        look = {"color": colour, "symbol": symbol, "size": size, "line": {"width": size / 5}}
        trace = line(x, table[key], name, colour) if curve else points(x, table[key], name, look)
        traces.append(trace | {"hovertemplate": hover})
    return theme.figure(
        traces,
        xaxis=theme.axis(title, hoverformat=".8~g", exponentformat="none"),
        yaxis=theme.axis("Mean absolute difference", rangemode="tozero"),
    )


def _against_each_other(table: pd.DataFrame, test: _Test) -> dict[str, Any]:
    both = table[["matched", "apart"]]
    ends = [both.min(axis=None), both.max(axis=None)]
    look = {"color": theme.OBSERVED, "size": 7 if len(table) <= 300 else 4, "opacity": 0.6}
    hover = {
        "hovertext": theme.texts(table["feature"]),
        "hovertemplate": "%{hovertext}: %{x:.3g} against %{y:.3g}<extra></extra>",
    }
    return theme.figure(
        [
            line(ends, ends, "Equal mean absolute difference", theme.CHANCE, hoverinfo="skip"),
            points(table["matched"], table["apart"], "", look, showlegend=False, **hover),
        ],
        xaxis=theme.axis(test.name),
        yaxis=theme.axis(_APART),
        showlegend=True,
    )
