"""Figures of many pathways at once. A click on one chooses it."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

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
    points = _points(top, "λ" if resampled else "λ ± σ", theme.OBSERVED, 9)
    if not resampled:
        points["error_x"] = {"array": top["sigma"].to_numpy(), "width": 0, "thickness": 2}
    traces.append(points | {"x": lambdas, "y": place})
    return Figure(
        "lambda-by-pathway",
        _leading(table, "λ of"),
        "λ is 1 if every condition finds its counterpart.",
        theme.figure(
            traces,
            height=_height(top),
            xaxis=theme.axis("λ", range=_LAMBDA_RANGE),
            yaxis=_pathway_axis(top),
            showlegend=True,
        ),
    )


def lambda_against_sigma(table: pd.DataFrame) -> Figure:
    caption = "Pathways at the lower right pair many conditions, and surely."
    figure = _scatter(table, ("lambda", "λ"), ("sigma", "σ"))
    return Figure("lambda-against-sigma", "λ against σ", caption, figure)


def against_random_sets(table: pd.DataFrame) -> Figure:
    figure = _scatter(table, ("genes", "Genes"), ("lambda", "λ"))
    sizes = table.dropna(subset="random_lambda").drop_duplicates("genes").sort_values("genes")
    figure["data"].append(_guide(sizes["genes"], sizes["random_lambda"], "Random sets"))
    figure["layout"]["xaxis"] |= {"type": "log", "dtick": "D2"}
    caption = "Larger sets reach a higher λ, whatever their genes. The line is that of random sets."
    return Figure("lambda-against-random-sets", "λ against random gene sets", caption, figure)


def against_ceiling(table: pd.DataFrame) -> Figure:
    figure = _scatter(
        table,
        ("ceiling", "Ceiling: λ between the weaker study's halves"),
        ("halves_lambda", "λ between halves of different studies"),
    )
    ends = [0, table[["ceiling", "halves_lambda"]].max(axis=None)]
    figure["data"].append(_guide(ends, ends, "At the ceiling"))
    caption = (
        "Near the line, λ is as high as these sample sizes allow; a cleaner partner can lift it "
        "above. Well below the line, the studies differ."
    )
    return Figure("lambda-against-ceiling", "How high could λ be?", caption, figure)


def pairing_heatmap(table: pd.DataFrame, by_condition: pd.DataFrame, names: list[str]) -> Figure:
    top, is_equal = table.head(LEADING), "equal_size_probability" in by_condition
    pairing = by_condition["equal_size_probability" if is_equal else "pairing_probability"]
    pairing = pairing.to_numpy().reshape(len(table), -1)[: len(top)]
    trace = theme.heatmap(pairing, top["name"], names, "Probability", zmin=0, zmax=1)
    return Figure(
        "pairing-by-condition",
        _leading(table, "Pairing at equal sizes in" if is_equal else "Pairing in"),
        "The probability that a condition is paired with itself across the studies"
        + (", with every condition cut to the same number of samples." if is_equal else "."),
        theme.figure(
            [trace | {"meta": theme.selects(pathway=("y", top["pathway"]))}],
            height=_height(top) + (6 * min(max(map(len, names)), 28) if len(names) > 8 else 0),
            xaxis=theme.label_axis(names, side="top"),
            yaxis=_pathway_axis(top),
        ),
        wide=True,
        min_width=300 + 16 * len(names),
    )


def _scatter(table: pd.DataFrame, x: tuple[str, str], y: tuple[str, str]) -> dict[str, Any]:
    """Each axis is a column and its title. Of many points that coincide, the first is drawn."""
    if len(table) > _MOST_POINTS:
        places = table[[x[0], y[0]]]
        table = table[~(100 * places / places.max()).round().duplicated()]
    groups = [(table, "", theme.OBSERVED)]
    if table["p"].notna().any():
        found = table["q"] <= LEVEL
        groups = [
            (table[~found], f"q > {LEVEL}", theme.CHANCE),
            (table[found], f"q ≤ {LEVEL}", theme.OBSERVED),
        ]
    traces = [
        _points(part, name, colour, 8 if len(table) < 300 else 5)
        | {"x": part[x[0]].to_numpy(), "y": part[y[0]].to_numpy(), "opacity": 0.8}
        for part, name, colour in groups
    ]
    axes: dict[str, Any] = {"xaxis": theme.axis(x[1]), "yaxis": theme.axis(y[1])}
    return theme.figure(traces, showlegend=len(groups) > 1, **axes)


def _guide(x: ArrayLike, y: ArrayLike, name: str) -> dict[str, Any]:
    line = {"color": theme.INK, "dash": "dash", "width": 1.5}
    places = {"x": np.array(x), "y": np.array(y)}
    return places | {"mode": "lines", "name": name, "line": line, "hoverinfo": "skip"}


def _points(rows: pd.DataFrame, name: str, colour: str, size: int) -> dict[str, Any]:
    return {
        "mode": "markers",
        "name": name,
        "marker": {"color": colour, "size": size},
        "text": [
            f"{theme.text(name)}<br>{genes:,} genes, λ {value:.2f}"
            for name, genes, value in rows[["name", "genes", "lambda"]].to_numpy()
        ],
        "hovertemplate": "%{text}<extra></extra>",
        "meta": theme.selects(pathway=("point", rows["pathway"])),
    }


def _leading(table: pd.DataFrame, opening: str) -> str:
    return (
        f"{opening} {'each pathway' if len(table) <= LEADING else f'the first {LEADING} pathways'}"
    )


def _pathway_axis(top: pd.DataFrame) -> dict[str, Any]:
    return theme.label_axis(
        top["name"].tolist(), width=26, range=[len(top) - 0.5, -0.5], tickfont={"size": 11}
    )


def _height(top: pd.DataFrame) -> int:
    return max(260, 80 + 17 * len(top))
