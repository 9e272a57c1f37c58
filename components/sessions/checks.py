"""What to look at in the lab: an odd session, doubtful labels and drifting features."""

from typing import Any

import numpy as np

from reproscope.components.core import theme
from reproscope.components.core.blocks import Block, Column, Figure, Table, Text, View
from reproscope.components.sessions.parts import brief, by_column, by_row, numbers
from reproscope.data.result import Result

_DRAWN_FEATURES = 20
_LISTED_FEATURES = 3000


def odd_ones(result: Result, _: View) -> list[Block]:
    ranked = "sessions" in result.tables
    sessions = len(result.facts["sessions"])
    blocks: list[Block] = []
    if sessions > 2:
        blocks.append(
            Figure(
                "session-distances",
                "How far apart the sessions are",
                "The mean distance between one sample's profiles in two sessions. A dark row and "
                "column belong to a session unlike the others. Empty: no sample in common.",
                _session_distances(result),
                wide=not ranked,
                min_width=18 * sessions + 200,
            )
        )
    if ranked:
        blocks.append(
            Figure(
                "odd-session",
                "Which session stands out",
                "How much further a session is from the others than they are from each other. It "
                "is marked as odd from 10%, if p ≤ 0.05 after allowing for the search.",
                _excess(result),
            )
        )
    else:
        blocks.append(Text(result.facts["checks"]["odd"], "note"))
    suspects = result.tables.get("suspects")
    if suspects is None or suspects.empty:
        return [*blocks, Text(result.facts["checks"]["swaps"])]
    usual = "In multiples of the usual distance from a sample to itself"
    table = Table(
        "suspects",
        "Measurements to check",
        "Each is nearer to another sample than to its own, once the sessions' shifts are taken "
        "off. Distances are in multiples of the usual one from a sample to itself. They stay in "
        "the tests as labelled: check your records, correct the sheet and run again.",
        suspects,
        [
            Column("measurement", "Measurement"),
            Column("session", "Session"),
            Column("sample", "Labelled as"),
            Column("resembles", "Looks like"),
            Column("finding", "Finding"),
            Column("own_distance", "Distance to own", ".1f", usual),
            Column("other_distance", "To the other", ".1f", usual),
        ],
        select={"sample": "sample"},
    )
    return [*blocks, table]


def _session_distances(result: Result) -> dict[str, Any]:
    names = brief(result.facts["sessions"], 16)
    distances = result.arrays["session_distances"]
    cells = theme.cells(
        numbers(distances),
        theme.colour_bar("Mean distance"),
        "%{y} and %{x}: %{z:.3g}",
        zmin=0,
        zmax=np.nanmax(distances).item(),
        xgap=2,
        ygap=2,
    )
    return by_row([cells], names, 44, xaxis=by_column(names))


def _excess(result: Result) -> dict[str, Any]:
    table = result.tables["sessions"]
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": numbers(table["excess_distance"]),
        "y": list(range(len(table))),
        "marker": {"color": [theme.MARK if odd else theme.CHANCE for odd in table["odd"]]},
        "text": ["odd" if odd else "" for odd in table["odd"]],
        "textposition": "inside",
        "textangle": 0,
        "insidetextfont": {"color": "white"},
        "hovertext": ["" if np.isnan(p) else f", p = {p:.2g}" for p in table["p"]],
        "hovertemplate": "%{y}: %{x:+.0%}%{hovertext}<extra></extra>",
    }
    x = theme.axis("Extra distance", tickformat="+~%", zeroline=True, zerolinecolor=theme.CHANCE)
    x["autorangeoptions"] = {"include": [-0.05, 0.12]}  # so that trifles look like trifles
    return by_row([bars], table["session"].tolist(), 44, xaxis=x, bargap=0.35)


def drift(result: Result, _: View) -> list[Block]:
    table = result.tables["drift"]
    sessions = len(result.facts["sessions"])
    figure = Figure(
        "drift",
        f"The {min(len(table), _DRAWN_FEATURES)} features that depend most on the session",
        "Each session's shift in the same samples, in the units of the preprocessed values. Blue "
        "is higher than in the average session, and orange is lower. Any data have such a top "
        "list: q says whether it is beyond chance.",
        _shifts(result),
        wide=sessions > 12,
        min_width=18 * sessions + 240,
    )
    listed = Table(
        "drift",
        "Features, by drift",
        "Share is the part of a feature's variance that sessions explain. q is the false "
        "discovery rate at which it would be called.",
        table,
        [
            Column("feature", result.facts["axis_title"] or "Feature"),
            Column("session_share", "Share", ".0%", "Of the variance, due to sessions"),
            Column("q", "q", ".2g"),
            Column("highest_in", "Highest in"),
            Column("lowest_in", "Lowest in"),
        ],
        wide=sessions > 12,
        most_rows=_LISTED_FEATURES,
    )
    return [figure, listed]


def _shifts(result: Result) -> dict[str, Any]:
    top = result.arrays["drift_order"][:_DRAWN_FEATURES]
    cells = theme.cells(
        numbers(result.arrays["shifts"][:, top].T),
        theme.colour_bar("Shift"),
        "%{y} in %{x}: %{z:+.3g}",
        zmid=0,
        colorscale=theme.DIVERGING,
        xgap=2,
        ygap=1,
    )
    features = brief(result.tables["drift"]["feature"][: len(top)])
    title = theme.text(result.facts["axis_title"], 40)
    return theme.figure(
        [cells],
        height=480,
        xaxis=by_column(result.facts["sessions"]),
        yaxis=theme.label_axis(features, title, autorange="reversed"),
    )
