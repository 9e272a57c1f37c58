"""The corrections, as they fared on held-out samples."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import pandas as pd

from reproscope.components.core import theme
from reproscope.components.core.blocks import (
    Block,
    Column,
    Download,
    Figure,
    Item,
    Table,
    Text,
    View,
    pick,
)
from reproscope.components.sessions.sections import actions
from reproscope.components.sessions.sections.parts import (
    Trace,
    coloured,
    component_axes,
    intervals,
    joins,
    points,
)
from reproscope.compute.sessions.specification import CORRECTION_NAMES
from reproscope.compute.sessions.summary.verdicts import capitalised
from reproscope.data.result import Result

_BRIEF = {
    "pqn": "Quotient (PQN)",
    "shifts": "Session shifts",
    "combat": "ComBat",
    "drift": "QC drift",
}
_HOW = {
    "none": "The values as preprocessed.",
    "total": "Gives every measurement the same total.",
    "median": "Gives every measurement the same median.",
    "pqn": "Scales each measurement by its median ratio to a reference profile.",
    "quantile": "Gives every measurement the same distribution.",
    "shifts": "Takes each session's shift off each feature.",
    "combat": "Adjusts each session's mean and variance of each feature, by empirical Bayes.",
    "drift": "Takes off a smooth curve through each session's QC runs, along the run order.",
}


def compared(result: Result, _: View) -> list[Block]:
    blocks: list[Block] = []
    if (applied := result.facts["correct"]) != "none":
        blocks += [
            Download("corrected", "Download the corrected matrix", partial(actions.matrix, result)),
            Text(
                f"{result.facts['preprocessing'][0]} The matrix is on that scale, after "
                f"{CORRECTION_NAMES[applied]}. Each row starts from uncorrected values.",
                "note",
            ),
        ]
    if "correction_scores" not in result.arrays:
        said = result.facts["checks"].get("corrections", "The comparison has not finished.")
        return [*blocks, Text(said, "note")]
    table = result.tables["corrections"]
    names = [_BRIEF.get(name, name.capitalize()) for name in table["correction"]]
    marked = [
        f"{name} ✓" if best else name
        for name, best in zip(names, table["recommended"], strict=True)
    ]
    linked = result.facts["linked"]
    ratio = (
        "a sample's distance to itself across sessions, over that to other samples in its session"
        if linked
        else "the distance between two samples of a class across batches, over that within one"
    )
    columns = [
        Column("name", "Correction"),
        Column("gain", "Gain", ".1%", "How much the ratio falls"),
        Column("relative_distance", "Ratio", ".3f", capitalised(ratio)),
        Column(
            "own_distance", "Distance", ".3g", "To itself: mean absolute difference per feature"
        ),
        Column("finds_itself", "Found", ".0%", "How often a sample is its own nearest match"),
        Column("accuracy", "Accuracy", ".0%", "Balanced, when trained on other sessions"),
    ]
    table, hidden = table.assign(name=marked), "relative_distance" * linked  # five columns fit
    figure = intervals(names, 100 * table[["gain", "ci_low", "ci_high"]], "Gain (%)")
    figure["data"][-1]["meta"] = theme.selects(correction=("point", table["correction"]))
    return [
        *blocks,
        Table(
            "corrections",
            "Corrections, on held-out samples",
            f"✓ is the advice. Each was fitted to some samples and judged on others, by {ratio}.",
            table,
            [
                column
                for column in columns
                if table[column.key].notna().any() and column.key != hidden
            ],
            select={"correction": "correction"},
            chosen={"correction": _ranked(result)[0]},
        ),
        Figure(
            "correction-gains",
            "Gain over no correction",
            "With a 95% interval over samples. One is recommended only if its interval lies right "
            "of zero, it gains 2% or more and it costs no accuracy. Of two that tie, the simpler "
            "wins.",
            figure,
            wide=True,
        ),
    ]


def _ranked(result: Result) -> list[str]:
    """The recommended one first, or else the one that came nearest."""
    table = result.tables["corrections"].sort_values(["recommended", "gain"], ascending=False)
    return sorted(table["correction"], key="none".__eq__)


def items(result: Result) -> Iterator[Item]:
    names = _ranked(result)
    return (Item(capitalised(CORRECTION_NAMES[name]), {"correction": name}) for name in names)


def before_and_after(result: Result, view: View) -> list[Block]:
    name = pick(view, "correction", _ranked(result))
    figure = Figure(
        "correction",
        capitalised(CORRECTION_NAMES[name]),
        f"{_HOW[name]} Each panel is a PCA of its own, and every sample was corrected by a fit "
        "that had not seen it. The colours should mix"
        + ", and the lines shorten." * result.facts["linked"]
        + "." * (not result.facts["linked"]),
        _panels(result, name),
        wide=True,
    )
    return [figure, *([] if name == result.facts["correct"] else [actions.correct(name)])]


def _panels(result: Result, name: str) -> dict[str, Any]:
    profiles = result.tables["pca"].iloc[result.arrays["correction_profiles"]]
    order = result.tables["corrections"]["correction"].tolist()
    traces, layout = [], {}
    for panel, when, shown, domain in (
        ("", "Before", "none", [0, 0.44]),
        ("2", "After", name, [0.56, 1]),
    ):
        x, y = result.arrays["correction_scores"][order.index(shown)].T
        table = profiles.assign(pc1=x, pc2=y)
        marks = coloured(table, table["session"], result.facts["sessions"], "Session", _marks)
        place = {"xaxis": f"x{panel}", "yaxis": f"y{panel}"} | (
            {"showlegend": False} if panel else {}
        )
        traces += [trace | place for trace in (joins(table), *marks)]
        axes = component_axes(result.facts["correction_shares"][shown])
        axes["xaxis"]["title"]["text"] = f"{when}: {axes['xaxis']['title']['text']}"
        layout[f"xaxis{panel}"] = axes["xaxis"] | {"domain": domain, "anchor": f"y{panel}"}
        layout[f"yaxis{panel}"] = axes["yaxis"] | {"anchor": f"x{panel}"}
    return theme.figure(traces, height=300, **layout)


def _marks(table: pd.DataFrame, name: str, look: dict[str, Any]) -> Trace:
    smaller = look | {"size": min(look["size"], 6)}
    names = theme.texts(table["sample"])
    return points(table["pc1"], table["pc2"], name, smaller, hovertext=names, hoverinfo="text")
