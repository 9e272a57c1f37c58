"""Figures of many pathways at once. A click on one chooses it."""

from typing import Any

import numpy as np
import pandas as pd

from reproscope.components.core import theme
from reproscope.components.core.blocks import Figure
from reproscope.compute.core.inference import LEVEL

LEADING = 20
_MOST_POINTS = 1500
_LAMBDA_RANGE = [-0.03, 1.03]


def leading_pathways(table: pd.DataFrame) -> Figure:
    top, resampled = table.head(LEADING), table["p"].notna().any()
    place, lambdas = np.arange(len(top)), top["lambda"].to_numpy()
    traces: list[dict[str, Any]] = []
    if resampled:
        ends = np.column_stack([top["ci_low"], top["ci_high"], np.full(len(top), np.nan)])
        traces += [
            {
                "x": ends.ravel(),
                "y": np.repeat(place, 3),
                "mode": "lines",
                "name": "95% interval",
                "line": {"color": theme.OBSERVED, "width": 9},
                "opacity": 0.28,
                "hoverinfo": "skip",
            },
            {
                "x": top["chance_lambda"].to_numpy(),
                "y": place,
                "mode": "markers",
                "name": "Chance",
                "marker": {"color": theme.CHANCE, "symbol": "diamond", "size": 8},
                "hovertemplate": "Chance λ %{x:.2f}",
                "meta": theme.selects(pathway=("point", top["pathway"])),
            },
        ]
    traces.append(
        _points(top, "λ ± σ", theme.OBSERVED, 9)
        | {
            "x": lambdas,
            "y": place,
            "error_x": {"array": top["sigma"].to_numpy(), "width": 0, "thickness": 2},
        }
    )
    return Figure(
        "lambda-by-pathway",
        _leading(table, "λ of"),
        "λ is 1 if every condition finds its counterpart. "
        + ("Trust the interval, which comes from resampling, over σ. " if resampled else "")
        + "In the dashboard, click a point to choose its pathway.",
        theme.figure(
            traces,
            height=_height(top),
            xaxis=theme.axis("λ", range=_LAMBDA_RANGE),
            yaxis=_pathway_axis(top),
            showlegend=True,
        ),
    )


def lambda_against_sigma(table: pd.DataFrame) -> Figure:
    shown, caption = table, "Pathways at the lower right pair many conditions, and surely."
    if len(table) > _MOST_POINTS:
        shown = table[~(table[["lambda", "sigma"]] * [100, 300]).round().duplicated()]
        caption += " Of points that coincide, the first in the table is drawn."
    found = shown["q"] <= LEVEL
    groups = [
        (shown[~found], f"q > {LEVEL}", theme.CHANCE),
        (shown[found], f"q ≤ {LEVEL}", theme.OBSERVED),
    ]
    resampled = bool(table["p"].notna().any())
    traces = [
        _points(part, name, colour, 8 if len(shown) < 300 else 5)
        | {
            "x": part["lambda"].to_numpy(),
            "y": part["sigma"].to_numpy(),
            "opacity": 0.8,
        }
        for part, name, colour in (groups if resampled else [(shown, "", theme.OBSERVED)])
    ]
    return Figure(
        "lambda-against-sigma",
        "λ against σ",
        caption,
        theme.figure(
            traces,
            height=_height(table.head(LEADING)),
            xaxis=theme.axis("λ", range=_LAMBDA_RANGE),
            yaxis=theme.axis("σ"),
            showlegend=resampled,
        ),
    )


def pairing_heatmap(table: pd.DataFrame, pairing: np.ndarray, conditions: list[str]) -> Figure:
    top = table.head(LEADING)
    trace = theme.heatmap(
        pairing[: len(top)], top["name"], conditions, "Probability", zmin=0, zmax=1
    )
    return Figure(
        "pairing-by-condition",
        _leading(table, "Conditions recognised by"),
        "The probability that a condition is paired with itself across the studies. λ is the "
        "mean of a row.",
        theme.figure(
            [trace | {"meta": theme.selects(pathway=("y", top["pathway"]))}],
            height=_height(top)
            + (6 * min(max(map(len, conditions)), 28) if len(conditions) > 8 else 0),
            xaxis=theme.label_axis(conditions, side="top"),
            yaxis=_pathway_axis(top, 48),
        ),
        wide=True,
        min_width=440 + 16 * len(conditions),
    )


def _points(rows: pd.DataFrame, name: str, colour: str, size: int) -> dict[str, Any]:
    return {
        "mode": "markers",
        "name": name,
        "marker": {"color": colour, "size": size},
        "text": [
            f"{theme.text(n)}<br>{g:,} genes"
            for n, g in zip(rows["name"], rows["genes"], strict=True)
        ],
        "hovertemplate": "%{text}<br>λ %{x:.2f}<extra></extra>",
        "meta": theme.selects(pathway=("point", rows["pathway"])),
    }


def _leading(table: pd.DataFrame, opening: str) -> str:
    return (
        f"{opening} {'each pathway' if len(table) <= LEADING else f'the first {LEADING} pathways'}"
    )


def _pathway_axis(top: pd.DataFrame, width: int = 26) -> dict[str, Any]:
    return theme.label_axis(
        top["name"].tolist(), width=width, range=[len(top) - 0.5, -0.5], tickfont={"size": 11}
    )


def _height(top: pd.DataFrame) -> int:
    return max(260, 100 + 21 * len(top))
