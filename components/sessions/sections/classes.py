"""Tests 3 and 4: what mixing sessions does to the difference between two classes."""

from typing import Any

import numpy as np
import pandas as pd

from reproscope.components.core import theme
from reproscope.components.core.blocks import (
    Block,
    Choice,
    Column,
    Figure,
    Stat,
    Stats,
    Table,
    View,
)
from reproscope.components.sessions.sections.parts import (
    brief,
    by_column,
    by_row,
    intervals,
    line,
    marker,
    p_value,
    points,
    segments,
    upright,
    with_short_names,
)
from reproscope.compute.sessions.summary.verdicts import percent
from reproscope.data.result import Result
from reproscope.data.wording import listing

_MOST_MARKS = 3000
_NAMED_FEATURES = 30
_MOST_SESSIONS_AT_ONCE = 8
_EVERY_SESSION = "*"
_BALANCED = "The mean of the two classes' accuracies, so that chance is 50%"


def patterns(result: Result, view: View, row: pd.Series) -> list[Block]:
    table = result.tables["patterns"]
    names = table["session"].tolist()
    fisher, accuracy = result.tables["pattern_tests"].itertuples()
    stats = [
        Stat(
            "Mixed Fisher score",
            f"{fisher.mixed_sessions:.3g}",
            f"Against {fisher.single_sessions:.3g}{_with(fisher.p)}",
        ),
        Stat(
            "Mixed accuracy",
            percent(accuracy.mixed_sessions),
            f"Against {percent(accuracy.single_sessions)}{_with(accuracy.p)}",
        ),
        Stat("p, for both", p_value(row["p"])),
    ]
    every = {_EVERY_SESSION: "All"} if len(names) <= _MOST_SESSIONS_AT_ONCE else {}
    shown = Choice.of(
        view, "session", "Session in the figure of features", every | {n: n for n in names}
    )
    mixes = (
        "Grey is the spread over random mixes, where each sample comes from any of its sessions."
    )
    averages = _among_mixes(names, table["fisher"], result.arrays["mixed_fisher"], "Fisher score")
    accuracies = _among_mixes(
        names,
        table["balanced_accuracy"],
        result.arrays["mixed_accuracy"],
        "Balanced accuracy",
        "~%",
    )
    table, session = with_short_names(table, "session")
    return [
        Stats(stats),
        Figure(
            "test3-average",
            "Average Fisher score (the paper's Figure 4)",
            f"{mixes} A session to the right of it separates {listing(result.facts['contrast'])} "
            "better on its own. “The paper” is Hauskrecht and Pelikan's (2008).",
            averages,
        ),
        Figure(
            "test3-accuracy",
            "Accuracy of a classifier",
            "The same for a linear support vector machine, tested on samples that it has not seen.",
            accuracies,
        ),
        _feature_scores(result, names if shown.value == _EVERY_SESSION else [shown.value]),
        shown,
        Table(
            "patterns",
            "Single against mixed sessions (the paper's Table 1)",
            "Each session is set against mixes of its own samples. A rank is the share of those "
            "mixes that did worse than the session; a tie counts half.",
            table,
            [
                Column(session, "Session"),
                Column("samples", "Samples", ",d"),
                Column("accuracy", "Accuracy", ".1%"),
                Column("mixed_accuracy", "Mixed", ".1%", "Mean accuracy of the mixes"),
                Column("balanced_accuracy", "Balanced", ".1%", _BALANCED),
                Column("mixed_balanced_accuracy", "Mixed, balanced", ".1%", _BALANCED),
                Column("accuracy_percentile", "Rank", ".0%", "Of balanced accuracy"),
                Column("fisher", "Fisher", ".3g", "Average Fisher score"),
                Column("mixed_fisher", "Mixed Fisher", ".3g"),
                Column("fisher_percentile", "Fisher rank", ".0%"),
            ],
        ),
    ]


def _with(p: float) -> str:
    return "" if np.isnan(p) else f"; p\N{NBSP}=\N{NBSP}{p_value(p)}"


def _among_mixes(
    names: list[str], own: pd.Series, mixes: np.ndarray, title: str, ticks: str = ""
) -> dict[str, Any]:
    low, high = min(mixes.min(), own.min()), max(mixes.max(), own.max())
    margin = 0.02 * (high - low) + (0.005 if ticks else 1e-9)
    edges = np.linspace(low - margin, high + margin, 41)
    x, y = [], []
    for row, values in enumerate(mixes):
        counts = np.histogram(values, edges)[0]
        x += [*np.repeat(edges, 2), np.nan]
        y += [*(row + 0.25 - 0.75 * np.pad(np.repeat(counts, 2), 1) / counts.max()), np.nan]
    rows = np.arange(len(names))
    hover = {"hovertemplate": f"%{{y}}: %{{x:{'.1%' if ticks else '.3g'}}}<extra></extra>"}
    grey = {"fill": "toself", "fillcolor": "rgba(141,150,160,0.45)", "hoverinfo": "skip"}
    tick = {"color": theme.CHANCE, "symbol": "line-ns-open", "size": 14, "line": {"width": 2}}
    traces = [
        line(x, y, "Mixed", theme.CHANCE, 0, **grey),
        points(mixes.mean(axis=1), rows, "Their mean", tick, **hover),
        points(own, rows, "This session", {"color": theme.OBSERVED, "size": 11}, **hover),
    ]
    figure = by_row(traces, names, 56, xaxis=theme.axis(title, tickformat=ticks))
    figure["layout"]["legend"]["traceorder"] = "normal"
    return figure


def _feature_scores(result: Result, sessions: list[str]) -> Figure:
    table, axis = result.tables["fisher"], result.arrays.get("axis")
    most = _NAMED_FEATURES if axis is None else _MOST_MARKS // (len(sessions) + 1)
    overall = table.drop(columns="feature").mean(axis=1)
    top = table.loc[overall.nlargest(most).index]
    if axis is None:
        x = np.arange(len(top))
        x_axis = by_column(top["feature"], range=[-1, len(top)])
    else:
        x = axis[top.index]
        title = theme.text(result.facts["axis_title"], 40)
        x_axis = theme.axis(title, hoverformat=".8~g", exponentformat="none")
    size = 8 if len(top) <= 150 else 5
    traces = []
    names = theme.texts(brief(result.facts["sessions"]))
    for session in sessions:
        number = result.facts["sessions"].index(session)
        look = marker(number, symbol="x-thin-open", size=size)
        traces.append(
            points(x, top[f"in {session}"], names[number], look | {"line": {"width": 1.5}})
        )
    look = {"color": theme.CHANCE, "symbol": "circle-open", "size": size + 2, "line": {"width": 2}}
    traces.insert(0, points(x, top["mixed"], "Mean of the mixes", look))
    for trace in traces:
        trace["hovertemplate"] = f"%{{hovertext}}: %{{y:.3g}}<br>{trace['name']}<extra></extra>"
        trace["hovertext"] = theme.texts(top["feature"])
    which = f"The {len(top):,} highest of {len(table):,} features. " * (len(top) < len(table))
    return Figure(
        "test3-features",
        "Fisher score of each feature (the paper's Figure 3)",
        f"{which}The score is high where the classes differ by much more "
        "than samples within a class do. A feature is a robust marker if its crosses lie together "
        "and its circle stays with them. Drag to zoom.",
        theme.figure(traces, height=420, xaxis=x_axis, yaxis=theme.axis("Fisher score")),
        wide=True,
        min_width=620 if axis is None else 0,
    )


def models(result: Result, _: View, row: pd.Series) -> list[Block]:
    table, target = with_short_names(result.tables["generalisation"], "target")
    interval = f"95% interval {100 * row['ci_low']:z.1f} to {100 * row['ci_high']:z.1f}"
    stats = [
        Stat(
            "Loss",
            f"{100 * row['effect']:z.1f} points",
            "" if np.isnan(row["ci_low"]) else interval,
        ),
        Stat(
            "Trained elsewhere",
            percent(table["mixed_balanced_accuracy"].mean()),
            "The paper's “mixed”",
        ),
        Stat(
            "Trained there",
            percent(table["ideal_balanced_accuracy"].mean()),
            "The paper's “ideal”",
        ),
        Stat("Permutation p", p_value(row["p"]), ""),
    ]
    return [
        Stats(stats),
        Figure(
            "test4-accuracy",
            "Accuracy in each target session",
            "Both models learn from the same samples, and are tested on other samples as measured "
            "in the target session. The dotted line is chance.",
            _arms(table),
        ),
        Figure(
            "test4-loss",
            "Accuracy lost by training elsewhere",
            "Ideal minus mixed, with a 95% interval over samples. Right of zero, a model from "
            "other sessions does worse.",
            intervals(
                table["target"].tolist(),
                100 * table[["loss", "ci_low", "ci_high"]],
                "Percentage points",
            ),
        ),
        Table(
            "generalisation",
            "Mixed against ideal training (the paper's Table 2)",
            "Mixed: trained on mixes of the other sessions. Ideal: trained on the target session. "
            "The loss is in balanced accuracy, and each p is for that session alone.",
            table,
            [
                Column(target, "Target session"),
                Column("samples", "Samples", ",d"),
                Column("mixed_accuracy", "Mixed", ".1%"),
                Column("ideal_accuracy", "Ideal", ".1%"),
                Column("mixed_balanced_accuracy", "Mixed, balanced", ".1%", _BALANCED),
                Column("ideal_balanced_accuracy", "Ideal, balanced", ".1%", _BALANCED),
                Column("loss", "Loss", ".1%"),
                Column("ci_low", "From", ".1%", "Low end of the 95% interval"),
                Column("ci_high", "To", ".1%", "High end of the 95% interval"),
                Column("p", "p", ".2g"),
            ],
        ),
    ]


def _arms(table: pd.DataFrame) -> dict[str, Any]:
    rows = np.arange(len(table))
    mixed, ideal = table["mixed_balanced_accuracy"], table["ideal_balanced_accuracy"]
    hover = {"hovertemplate": "%{y}: %{x:.1%}<extra></extra>"}
    ring = {"color": theme.CHANCE, "size": 15, "symbol": "circle-open", "line": {"width": 2.5}}
    quiet = {"showlegend": False, "hoverinfo": "skip"}
    traces = [
        line(segments(mixed, ideal), segments(rows, rows), "", theme.CHANCE, 2, **quiet),
        points(mixed, rows, "Trained on others", ring, **hover),
        points(ideal, rows, "On this session", {"color": theme.OBSERVED, "size": 10}, **hover),
    ]
    span = [min(mixed.min(), ideal.min(), 0.5) - 0.04, 1.03]
    x = theme.axis("Balanced accuracy", tickformat=".0%", range=span)
    return by_row(traces, table["target"].tolist(), 44, xaxis=x, shapes=[upright(0.5)])
