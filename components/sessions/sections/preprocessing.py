"""The measurements before and after preprocessing."""

from typing import Any

import numpy as np

from reproscope.components.core import theme
from reproscope.components.core.blocks import Block, Figure, Text
from reproscope.components.sessions.sections.parts import line, marker, points, segments
from reproscope.data.result import Result
from reproscope.data.wording import shorten

_MOST_RUNS = 1500


def before_and_after(result: Result) -> list[Block]:
    if not {"spectrum", "quantiles_after"} & result.arrays.keys():
        return []
    figures = _spectra(result) if "spectrum" in result.arrays else _levels(result)
    return [
        Text("Preprocessing", "heading"),
        Text(" ".join(result.facts["preprocessing"])),
        *figures,
    ]


def _spectra(result: Result) -> list[Block]:
    mz, raw, baseline, processed, mean = result.arrays["spectrum"]
    hover = {"hovertemplate": "%{x:.2f}: %{y:.4g}<extra></extra>"}
    below = hover | {"yaxis": "y2"}
    traces = [
        line(mz, raw, "Raw", theme.CHANCE, 1, **hover),
        *([line(mz, baseline, "Baseline", theme.ORANGE, 1.5, **hover)] if baseline.any() else []),
        line(mz, processed, "Preprocessed", theme.OBSERVED, 1, **below),
        line(mz, mean, "Mean of all", theme.GREEN, 1, **below),
    ]
    if "peaks" in result.arrays:
        look = {"color": theme.MARK, "symbol": "triangle-down", "size": 7}
        at, heights = result.arrays["peaks"]
        traces.append(points(at, heights, "Chosen peaks", look, **below))
    title = theme.text(result.facts["axis_title"], 40)
    figure = theme.figure(
        traces,
        height=520,
        xaxis=theme.axis(title, anchor="y2", exponentformat="none"),
        yaxis=theme.axis("Before", domain=[0.54, 1]),
        yaxis2=theme.axis("After", domain=[0, 0.46]),
    )
    caption = f"The spectrum is {shorten(result.facts['run_names'][0])}. Drag to zoom both panels."
    return [Figure("preprocessing", "One spectrum, before and after", caption, figure, wide=True)]


def _levels(result: Result) -> list[Block]:
    caption = "Each measurement's median and middle half, in the order and colours of the sessions."
    return [
        Figure(f"levels-{when}", when.capitalize(), caption, _boxes(result, f"quantiles_{when}"))
        for when in ("before", "after")
    ]


def _boxes(result: Result, array: str) -> dict[str, Any]:
    places = {name: number for number, name in enumerate(result.facts["sessions"])}
    sessions = np.array([places.get(name, len(places)) for name in result.facts["run_sessions"]])
    order = np.argsort(sessions, kind="stable")[:: -(-len(sessions) // _MOST_RUNS)]
    low, middle, high = result.arrays[array][order].T
    x = np.arange(len(order))
    names = [
        f"{theme.text(result.facts['run_names'][run])}<br>"
        f"{theme.text(result.facts['run_sessions'][run])}"
        for run in order
    ]
    look = {"color": [marker(session)["color"] for session in sessions[order]], "size": 5}
    hover = "%{hovertext}<br>Median %{y:.4g}<extra></extra>"
    traces = [
        line(
            segments(x, x), segments(low, high), "", "rgba(141,150,160,0.5)", 0.8, hoverinfo="skip"
        ),
        points(x, middle, "", look, hovertext=names, hovertemplate=hover),
    ]
    x_axis = theme.axis("Measurements", showticklabels=False, showgrid=False)
    return theme.figure(
        traces, height=300, xaxis=x_axis, yaxis=theme.axis("Value"), showlegend=False
    )
