"""The first screen: a map of all the measurements, the four answers, and one sample."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from reproscope.components.core import theme
from reproscope.components.core.blocks import (
    Block,
    Choice,
    Figure,
    Item,
    Stat,
    Stats,
    Text,
    View,
    pick,
)
from reproscope.components.sessions.sections.actions import leave_out
from reproscope.components.sessions.sections.parts import (
    Trace,
    by_row,
    coloured,
    component_axes,
    joins,
    points,
    row_of,
    upright,
)
from reproscope.compute.sessions.preparation.names import natural_order
from reproscope.compute.sessions.summary.verdicts import QUESTIONS
from reproscope.data.result import Result

_NO_CLASS = "No class"
_TOPICS = {1: "Added noise", 2: "Recognisable", 3: "Weaker classes", 4: "Lost accuracy"}


def card(result: Result, view: View) -> list[Block]:
    repeats = "drift" in result.tables
    colours = {"session": "Session"} | (
        {"class": "Class"} if any(result.facts["sample_classes"]) else {}
    )
    colour = Choice.of(view, "colour", "Colour the points by", colours)
    chosen = view.get("sample", _ranked(result)[0]) if repeats else ""
    caption = "The two main directions of variation (PCA). A point is one sample in one session."
    if repeats:
        caption += (
            " Short lines mean that a sample reproduces; long parallel ones mean that a session "
            "shifts all samples alike. A click chooses a sample."
        )
    if result.facts["comparable"] < result.facts["features"]:
        caption += (
            f" Whole profiles are compared on the {result.facts['comparable']:,} of "
            f"{result.facts['features']:,} features that have no gap."
        )
    title = "Each sample's measurements, joined" if repeats else "The samples"
    figure = Figure("pca", title, caption, _pca(result, colour.value, chosen), wide=True)
    answers = [_answers(result)] if repeats else []
    return [*answers, figure, *([colour] if len(colours) > 1 else [])]


def _answers(result: Result) -> Stats:
    rows = {test: row_of(result, test) for test in QUESTIONS}
    return Stats(
        [
            Stat(f"{_TOPICS[test]}?", "Not finished" if row is None else row["answer"])
            for test, row in rows.items()
        ]
    )


def _ranked(result: Result) -> list[str]:
    """The doubtful samples first, and then those that are furthest from themselves."""
    table = result.tables["pca"]
    table = table.loc[~table["qc"], table.columns.intersection(["sample", "own_distance"])]
    if "own_distance" in table:
        table = table.sort_values("own_distance", ascending=False, kind="stable")
    doubtful = result.tables.get("suspects", {}).get("sample", ())
    return list(dict.fromkeys([*doubtful, *table["sample"]]))


def samples(result: Result) -> Iterator[Item]:
    return (Item(name, {"sample": name}) for name in _ranked(result))


def sample(result: Result, view: View) -> list[Block]:
    name, table = pick(view, "sample", _ranked(result)), result.tables["pca"]
    own = table[(table["sample"] == name) & ~table["qc"]]
    suspects = result.tables.get("suspects")
    flagged = [] if suspects is None else list(suspects[suspects["sample"] == name].itertuples())
    doubts = [
        f"{run.measurement} is {'an outlier' if run.finding == 'outlier' else run.finding}"
        + f", and looks like {run.resembles}" * bool(run.resembles)
        + "."
        for run in flagged
    ]
    group = f" ({own['class'].iloc[0]})" * bool(own["class"].iloc[0])
    caption = (
        "In each session, the distance to the sample's nearest repeat, and to the nearest "
        "other sample in another session. Blue should lie to the left. The dotted line is the "
        "median distance from any sample to itself."
    )
    figure = _distances(own, table["own_distance"].median() or 1)
    return [
        *([Text(" ".join(doubts), "warning")] if doubts else []),
        Figure("sample", f"Sample {name}{group}", caption, figure, wide=True),
        *([leave_out([run.measurement for run in flagged])] if flagged else []),
    ]


def _distances(own: pd.DataFrame, usual: float) -> dict[str, Any]:
    rows = np.arange(len(own))
    ring = {"color": theme.CHANCE, "size": 13, "symbol": "circle-open", "line": {"width": 2.5}}
    nearest = {
        "hovertext": theme.texts(own["nearest_other"]),
        "hovertemplate": "%{hovertext}: %{x:.3g}<extra></extra>",
    }
    dot = {"color": theme.OBSERVED, "size": 10}
    traces = [
        points(
            own["own_distance"] / usual,
            rows,
            "To itself",
            dot,
            hovertemplate="%{x:.3g}<extra></extra>",
        ),
        points(own["other_distance"] / usual, rows, "To the nearest other sample", ring, **nearest),
    ]
    x = theme.axis("Distance, in multiples of the usual one", rangemode="tozero")
    return by_row(traces, own["session"].tolist(), 20, xaxis=x, shapes=[upright(1)])


def _pca(result: Result, by: str, chosen: str) -> dict[str, Any]:
    table = result.tables["pca"]
    qc, table = table[table["qc"]], table[~table["qc"]]
    labels = table[by].replace("", _NO_CLASS)
    groups = result.facts["sessions"] if by == "session" else natural_order(labels)
    traces = [joins(table), *coloured(table, labels, groups, by.capitalize(), _profiles)]
    if len(qc):
        look = {"color": theme.CHANCE, "symbol": "diamond-open", "size": 7}
        traces.append(_profiles(qc, "QC runs", look) | {"meta": None})
    if len(suspects := result.tables.get("suspects", ())):
        flagged = table.merge(pd.DataFrame(suspects)[["sample", "session"]].drop_duplicates())
        look = {"color": theme.MARK, "symbol": "circle-open", "size": 17, "line": {"width": 1.5}}
        traces.append(_profiles(flagged, "Doubtful", look))
    if len(own := table[table["sample"] == chosen]):
        look = {"color": theme.INK, "symbol": "square-open", "size": 14, "line": {"width": 2}}
        traces += [joins(own, theme.INK, 2), _profiles(own, theme.text(chosen, 22), look)]
    if "drift" not in result.tables:
        traces = [trace | {"meta": None} for trace in traces]
    return theme.figure(
        traces, height=300, showlegend=True, **component_axes(result.facts["pca_shares"])
    )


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
