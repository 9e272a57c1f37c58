"""One pathway's networks side by side, and the genes and edges that carry their differences."""

from typing import Any

import numpy as np
import pandas as pd

from reproscope.components.core import theme
from reproscope.components.core.blocks import Block, Column, Figure, Table, Text
from reproscope.compute.agreement.specification import letter
from reproscope.compute.agreement.stats.drivers import Edges, contributions
from reproscope.data.result import Result

_MOST_DRAWN_GENES = 80
_MOST_DRAWN_CONDITIONS = 12
_MOST_LISTED_EDGES = 200
_ACROSS = 6
_CELL = 2.5


def network_blocks(result: Result, n: int) -> list[Block]:
    start, end = result.arrays["member_ends"][n : n + 2]
    members, labels = result.arrays["members"][start:end], result.facts["labels"]
    edges = Edges.of(
        result.arrays["networks"][members],
        result.arrays["bounds"],
        len(labels),
        result.facts["statistic"] == "signed",
    )
    genes = np.array([result.facts["genes"][row] for row in members.tolist()], dtype=object)
    by_edge = contributions(edges.weights)
    by_edge /= len(by_edge)
    by_gene = edges.by_gene(by_edge)
    all_genes = result.tables["pathways"]["genes"].iloc[n]
    note = f"Of its {all_genes:,} genes, this part covers the {len(genes)} that contribute most."
    return [
        *([Text(note, "note")] if all_genes > len(genes) else []),
        _networks(edges, genes, by_gene, labels, result.arrays["pairing"][n]),
        Table(
            "genes",
            "Genes that carry the differences",
            "A gene contributes when its edges change between conditions in the same way in every "
            "study. This describes the pathway; it is not a test.",
            pd.DataFrame({"gene": genes, "contribution": by_gene}).sort_values(
                "contribution", ascending=False
            ),
            [Column("gene", "Gene"), Column("contribution", "Contribution", ".3g")],
            wide=False,
        ),
        _edge_table(edges, genes, by_edge, labels),
    ]


def _edge_table(
    edges: Edges, genes: np.ndarray, by_edge: np.ndarray, labels: list[list[str]]
) -> Table:
    top = np.argsort(-by_edge, kind="stable")[:_MOST_LISTED_EDGES]
    weights, names = edges.weights[..., top], np.array([own[0] for own in labels], dtype=object)
    frame = {
        "edge": genes[edges.first[top]] + " – " + genes[edges.second[top]],
        "contribution": by_edge[top],
        "strongest_in": names[weights.mean(axis=0).argmax(axis=0)],
        "weakest_in": names[weights.mean(axis=0).argmin(axis=0)],
    }
    for study, condition in np.ndindex(weights.shape[:2]):
        frame[f"{letter(study)}: {labels[condition][study]}"] = weights[study, condition]
    return Table(
        "edges",
        "Edges that carry the differences",
        f"The first {len(top):,} of {len(by_edge):,}. The CSV adds each one's weight in every "
        "network.",
        pd.DataFrame(frame),
        [
            Column("edge", "Edge"),
            Column("contribution", "Contribution", ".3g"),
            Column("strongest_in", "Strongest in"),
            Column("weakest_in", "Weakest in"),
        ],
        wide=False,
    )


def _networks(
    edges: Edges,
    genes: np.ndarray,
    by_gene: np.ndarray,
    labels: list[list[str]],
    pairing: np.ndarray,
) -> Figure:
    drawn, conditions = (
        _largest(by_gene, _MOST_DRAWN_GENES),
        _largest(pairing, _MOST_DRAWN_CONDITIONS),
    )
    inside = np.isin(edges.first, drawn) & np.isin(edges.second, drawn)
    ends = np.searchsorted(drawn, [edges.first[inside], edges.second[inside]]).T
    weights = np.abs(edges.weights[:, conditions][..., inside])
    circle, studies = _circle(ends, weights.mean(axis=(0, 1)), len(drawn)), len(weights)
    lines: dict[bool, list[np.ndarray]] = {True: [], False: []}
    nodes, titles = [], []
    for place, condition in enumerate(conditions):
        strongest = [_largest(own, max(1, round(len(ends) / 10))) for own in weights[:, place]]
        times = np.bincount(np.concatenate(strongest), minlength=len(ends))
        for study, chosen in enumerate(strongest):
            centre = _CELL * complex(place % _ACROSS, -1.05 * (place // _ACROSS * studies + study))
            nodes.append(centre + circle)
            for everywhere, segments in lines.items():
                segments.append(nodes[-1][ends[chosen[(times[chosen] == studies) == everywhere]]])
            title = f"{letter(study)}: {theme.text(labels[condition][study], 22)}"
            titles.append(
                {"x": centre.real, "y": centre.imag + 1.22, "text": title, "showarrow": False}
            )
    points = np.concatenate(nodes).round(2)
    traces = [
        _segments(lines[False], "Not in every study", "rgba(141,150,160,0.5)"),
        _segments(lines[True], "In every study", theme.OBSERVED),
        {
            "x": points.real.copy(),
            "y": points.imag.copy(),
            "mode": "markers",
            "marker": {"size": 4, "color": theme.CHANCE},
            "text": theme.texts(genes[drawn]) * len(nodes),
            "hoverinfo": "text",
            "showlegend": False,
        },
    ]
    caption = (
        "The strongest tenth of each network's edges, with every gene in the same place throughout."
    )
    if len(drawn) < len(genes):
        caption += f" Drawn for the {len(drawn)} genes that contribute most."
    if len(conditions) < len(labels):
        caption += f" These are the {len(conditions)} conditions that are paired best."
    across, down = min(len(conditions), _ACROSS), -(-len(conditions) // _ACROSS) * studies
    return Figure(
        "networks",
        "Networks, condition by study",
        caption,
        theme.figure(
            traces,
            height=50 + down * (240 if across <= 4 else 195),
            xaxis={"visible": False},
            yaxis={"visible": False, "scaleanchor": "x"},
            annotations=titles,
        ),
        wide=True,
        min_width=160 * across,
    )


def _largest(values: np.ndarray, most: int) -> np.ndarray:
    return np.sort(np.argsort(-values, kind="stable")[:most])


def _circle(ends: np.ndarray, weights: np.ndarray, genes: int) -> np.ndarray:
    """Each gene's place as a complex number, with co-expressed genes near each other."""
    affinity = np.zeros((genes, genes))
    affinity[ends[:, 0], ends[:, 1]] = weights**2
    affinity += affinity.T
    scale = np.sqrt(affinity.sum(axis=1) + 1e-12)
    directions = np.linalg.eigh(affinity / np.outer(scale, scale))[1]
    rank = np.argsort(np.argsort(np.arctan2(directions[:, -2], directions[:, -3])))
    return np.exp(2j * np.pi * rank / genes)


def _segments(ends: list[np.ndarray], name: str, colour: str) -> dict[str, Any]:
    joined = np.concatenate(ends).round(2)
    path = np.column_stack([joined, np.full(len(joined), complex(np.nan, np.nan))]).ravel()
    return {
        "x": path.real.copy(),
        "y": path.imag.copy(),
        "mode": "lines",
        "name": name,
        "line": {"color": colour, "width": 1},
        "hoverinfo": "skip",
    }
