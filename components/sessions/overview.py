"""The top of a result: the four answers, and a map of all the measurements."""

from typing import Any

import numpy as np
import pandas as pd

from reproscope.components.core import theme
from reproscope.components.core.blocks import Block, Choice, Figure, Stat, Stats, Text, View
from reproscope.components.sessions.parts import Trace, brief, line, marker, points, row_of
from reproscope.compute.sessions.preparation.names import natural_order
from reproscope.compute.sessions.summary.verdicts import QUESTIONS
from reproscope.data.result import Result

_MOST_IN_LEGEND = 16
_EVERY_SAMPLE = "*"
_NO_CLASS = "No class"


def card(result: Result, view: View) -> list[Block]:
    answers = [
        Stat(f"{test}. {question}", "Running…" if row is None else row["answer"])
        for test, question in QUESTIONS.items()
        for row in [row_of(result, test)]
    ]
    colours = {"session": "Session"}
    if any(result.facts["sample_classes"]):
        colours["class"] = "Class"
    colour = Choice.of(view, "colour", "Colour the points by", colours)
    samples = {_EVERY_SAMPLE: "None"} | {name: name for name in result.facts["samples"]}
    sample = Choice.of(view, "sample", "Highlight a sample", samples)
    doubtful = len(result.tables.get("suspects", ()))
    figure = Figure(
        "pca",
        "Each sample's measurements, joined",
        "The two main directions of variation (PCA). A point is one sample in one session, and "
        "lines join the same sample. Short lines mean that it reproduces; long parallel lines mean "
        "that a session shifts all samples alike. In the dashboard, a click highlights a sample."
        + " Rings mark doubtful labels."
        * bool(doubtful),
        _pca(result, colour.value, sample.value),
        wide=True,
    )
    source = "The four tests are those of Hauskrecht and Pelikan (2008), called “the paper” below."
    if result.facts["comparable"] < result.facts["features"]:
        source += (
            f" Whole profiles are compared on the {result.facts['comparable']:,} of "
            f"{result.facts['features']:,} features that have no gap."
        )
    return [
        Stats(answers),
        Text(source, "note"),
        figure,
        *([colour] if len(colours) > 1 else []),
        sample,
    ]


def _pca(result: Result, by: str, chosen: str) -> dict[str, Any]:
    table = result.tables["pca"]
    qc, table = table[table["qc"]], table[~table["qc"]]
    size = 9 if len(table) <= 400 else 5
    traces = [_joins(table, "rgba(128,138,150,0.4)", 0.8)]
    labels = table[by].replace("", _NO_CLASS)
    groups = result.facts["sessions"] if by == "session" else natural_order(labels)
    if len(groups) <= _MOST_IN_LEGEND:
        for number, (group, name) in enumerate(zip(groups, brief(groups), strict=True)):
            look = marker(number, size=size, opacity=0.85)
            traces.append(_profiles(table[labels == group], theme.text(name), look))
    else:
        ends = {
            "tickvals": [0, len(groups) - 1],
            "ticktext": theme.texts(brief(groups, 12)[:: len(groups) - 1]),
        }
        look = {"color": pd.Index(groups).get_indexer(labels).tolist(), "colorscale": "Viridis"}
        look |= {"line": {"color": theme.CHANCE, "width": 0.5}}
        look |= {"size": size + 1, "colorbar": theme.colour_bar(by.capitalize(), **ends)}
        traces.append(_profiles(table, "", look) | {"showlegend": False})
    if len(qc):
        look = {"color": theme.CHANCE, "symbol": "diamond-open", "size": size}
        traces.append(_profiles(qc, "QC runs", look) | {"meta": None})
    if len(suspects := result.tables.get("suspects", ())):
        flagged = table.merge(pd.DataFrame(suspects)[["sample", "session"]].drop_duplicates())
        look = {"color": theme.MARK, "symbol": "circle-open", "size": 19, "line": {"width": 2}}
        traces.append(_profiles(flagged, "Doubtful label", look))
    if len(own := table[table["sample"] == chosen]):
        look = {"color": theme.MARK, "symbol": "square-open", "size": 16, "line": {"width": 2}}
        traces += [_joins(own, theme.MARK, 2.5), _profiles(own, theme.text(chosen, 22), look)]
    x, y = (
        theme.axis(f"PC{number} ({share:.0%} of the variance)")
        for number, share in enumerate(result.facts["pca_shares"], 1)
    )
    return theme.figure(traces, height=480, xaxis=x, yaxis=y, showlegend=True)


def _profiles(table: pd.DataFrame, name: str, look: dict[str, Any]) -> Trace:
    rows = zip(*(table[key].tolist() for key in ("sample", "session", "class")), strict=True)
    return points(
        table["pc1"],
        table["pc2"],
        name,
        look,
        hovertext=["<br>".join(theme.texts(filter(None, row))) for row in rows],
        hoverinfo="text",
        meta=theme.selects(sample=("point", table["sample"].tolist())),
    )


def _joins(table: pd.DataFrame, colour: str, width: float) -> Trace:
    """The table has a sample's rows together, in the order of the sessions."""
    samples = table["sample"].to_numpy()
    breaks = np.flatnonzero(samples[1:] != samples[:-1]) + 1
    x, y = (np.insert(table[key].to_numpy(), breaks, np.nan) for key in ("pc1", "pc2"))
    return line(x, y, "", colour, width, showlegend=False, hoverinfo="skip")
