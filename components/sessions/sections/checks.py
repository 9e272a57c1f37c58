"""What to look at in the lab: doubtful measurements and odd sessions."""

from typing import Any

import numpy as np

from reproscope.components.core import theme
from reproscope.components.core.blocks import Block, Column, Figure, Table, Text, View
from reproscope.components.sessions.sections import actions
from reproscope.components.sessions.sections.parts import brief, by_column, by_row, numbers
from reproscope.data.result import Result


def suspects(result: Result, _: View) -> list[Block]:
    found, said = result.tables.get("suspects"), result.facts["checks"]["swaps"]
    if found is None or found.empty:
        return [Text("Measurements to check", "heading"), Text(said)]
    usual = "In multiples of the usual distance from a sample to itself"
    relabelled = found[found["resembles"] != ""]
    table = Table(
        "suspects",
        "Measurements to check",
        "The distance to its own sample is in multiples of the usual one, once the sessions' "
        "shifts are taken off. These measurements stay in the tests until you act. Check your "
        "records first: with two sessions, a wrong label may be in either.",
        found,
        [
            Column("measurement", "Measurement"),
            Column("finding", "Finding"),
            Column("sample", "Labelled as"),
            *([Column("resembles", "Looks like")] if len(relabelled) else []),
            Column("own_distance", "Distance", ".1f", usual),
        ],
        select={"sample": "sample"},
    )
    by_session = enumerate(relabelled.groupby("session", sort=False))
    return [
        *(actions.relabel(number, str(session), rows) for number, (session, rows) in by_session),
        actions.leave_out(found["measurement"].tolist()),
        table,
    ]


def odd_sessions(result: Result, _: View) -> list[Block]:
    table, sessions = result.tables.get("sessions"), len(result.facts["sessions"])
    blocks: list[Block] = [Text("Odd sessions", "heading"), Text(result.facts["checks"]["odd"])]
    if table is not None:
        caption = (
            "How much further a session is from the others than they are from each other. It is "
            "marked as odd from 10%, if p ≤ 0.05 after allowing for the search."
        )
        odd = table["session"][table["odd"]].tolist()
        offers = [[name] for name in odd] + [odd] * (len(odd) > 1)
        blocks += [actions.leave_out_sessions(number, each) for number, each in enumerate(offers)]
        blocks.append(
            Figure("odd-session", "Which session stands out", caption, _excess(result), wide=True)
        )
    if sessions > 2:
        blocks.append(
            Figure(
                "session-distances",
                "How far apart the sessions are",
                "The mean distance between one sample's profiles in two sessions. A dark row and "
                "column belong to a session unlike the others. Empty: no sample in common.",
                _session_distances(result),
                wide=True,
                min_width=18 * sessions + 200,
            )
        )
    return blocks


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
    return by_row([bars], table["session"].tolist(), 24, xaxis=x, bargap=0.35)
