"""What "λ and κ" shows, for teaching and planning."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import pandas as pd

from reproscope.components.agreement.sections.matrix import preservation_heatmap
from reproscope.components.core import theme
from reproscope.components.core.blocks import (
    Block,
    Choice,
    Column,
    Figure,
    Section,
    Stat,
    Stats,
    Table,
    Text,
    View,
)
from reproscope.data.result import Result

_MEASURES = {
    "p0": ("P0", "units rated alike"),
    "kappa": ("κ", "P0 beyond chance"),
    "r": ("r", "categories paired as observed"),
    "lambda": ("λ", "categories expected to pair"),
    "sigma": ("σ", "the spread of r"),
}
_POWER = [
    Column("genes", "Genes", ",d"),
    Column("background", "Background", ".2f"),
    Column("difference", "Difference", ".2f"),
    Column("mean_lambda", "Mean λ", ".2f"),
    Column("power", "Power", ".2f"),
]
_PLOTS = {
    ("kappa", "p0"): "κ takes from P0 the agreement that chance would give.",
    ("lambda", "r"): "r moves in steps of one category; λ is its smooth expectation.",
    (
        "lambda",
        "kappa",
    ): "λ reaches 1 long before κ does: categories pair up while many units still differ.",
    ("sigma", "lambda"): "σ is small where each category is surely paired or surely not.",
}


def preview(found: Mapping[str, Any]) -> list[Block]:
    if not found:
        return [Text("There is no rater table, so Run gives the simulations and the power study.")]
    stats = [Stat(name, f"{found[key]:.3f}", hint) for key, (name, hint) in _MEASURES.items()]
    return [Stats(stats), *(Text(line, "note") for line in found.get("account", ()))]


def sections(result: Result) -> list[Section]:
    offered = {
        "raters": Section("raters", "Your table", lambda _: _raters(result)),
        "simulations": Section(
            "simulations",
            "Simulated tables",
            partial(_simulations, result),
            ("categories",),
        ),
        "power": Section(
            "power",
            "Simulated power",
            lambda _: _power(result.tables["power"]),
        ),
    }
    return [section for table, section in offered.items() if table in result.tables]


def _raters(result: Result) -> list[Block]:
    names, table = result.facts["categories"], result.tables["raters"]
    return [
        *preview(table.iloc[0].to_dict()),
        preservation_heatmap(
            result.arrays["counts"],
            names,
            result.facts.get("columns", names),
            ["Rater 1", "Rater 2"],
            counts=True,
        ),
        Table(
            "raters",
            "Measures",
            "",
            table,
            [Column(key, name, ".3f") for key, (name, _) in _MEASURES.items()],
            wide=False,
        ),
    ]


def _simulations(result: Result, view: View) -> list[Block]:
    table = result.tables["simulations"]
    sizes = {str(k): f"{k} categories" for k in table["categories"].unique()}
    choice = Choice.of(view, "categories", "Categories", sizes, tabs=True)
    chosen = table[table["categories"] == int(choice.value)]
    return [choice, *(_scatter(chosen, y, x, caption) for (y, x), caption in _PLOTS.items())]


def _scatter(table: pd.DataFrame, y: str, x: str, caption: str) -> Figure:
    traces = []
    for scenario, rows in table.groupby("scenario", sort=False):
        points = rows[[x, y]]
        points = points[~(points / points.abs().max() * 70).round().duplicated()].round(3)
        traces.append(
            {
                "x": points[x].to_numpy(),
                "y": points[y].to_numpy(),
                "mode": "markers",
                "name": f"Shares {scenario}",
                "marker": {"size": 4, "opacity": 0.7},
            }
        )
    across, up = _MEASURES[x][0], _MEASURES[y][0]
    figure = theme.figure(traces, height=340, xaxis=theme.axis(across), yaxis=theme.axis(up))
    return Figure(
        f"{y}-against-{x}",
        f"{up} against {across}",
        f"{caption} Points that coincide are drawn once.",
        figure,
    )


def _power(table: pd.DataFrame) -> list[Block]:
    traces = [
        {
            "x": rows["difference"].to_numpy(),
            "y": rows["power"].to_numpy(),
            "mode": "lines+markers",
            "name": f"{genes} genes",
        }
        for genes, rows in table.groupby("genes")
    ]
    figure = theme.figure(
        traces,
        height=440,
        xaxis=theme.axis("Matched less background correlation"),
        yaxis=theme.axis("Power", range=[0, 1.04]),
        showlegend=True,
    )
    caption = "How often λ exceeds its 95th percentile among studies in which nothing matches."
    return [
        Figure("power", "Power", caption, figure),
        Table("power", "Each point", "", table, _POWER, wide=False),
    ]
