"""The method page: the paper's experiments on the score, with simulated lists."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from reproscope.components.core import theme
from reproscope.components.core.blocks import Block, Column, Figure, Section, Table, Text, View
from reproscope.components.core.form import Form
from reproscope.components.rankings.measures import MEASURES, Measure
from reproscope.components.rankings.plane import rank_plot
from reproscope.compute.rankings_method.specification import RankingsMethod
from reproscope.data.result import Result

_COMPARED = {
    "weighted": MEASURES["score"]._replace(label="R2KS, weighted"),
    "unweighted": MEASURES["score"]._replace(label="R2KS, unweighted"),
    **{key: MEASURES[key] for key in ("hypergeometric", "ordered_list", "euclidean")},
}
_EXPLANATION = (
    "Plot each gene's rank in one list against its rank in the other. Unrelated lists scatter "
    "evenly, so a rectangle from the corner holds about as large a share of the genes as of the "
    "area. R2KS tries every such rectangle, and reports the largest excess of genes over area. The "
    "weighted score counts genes near the top of both lists most."
)


def ask(form: Form) -> RankingsMethod | None:
    with form.step("The score"):
        form.show(Text(_EXPLANATION), Text("Both experiments use simulated lists.", "note"))
    with form.step("1. Unrelated lists", half=True):
        settings = form.options(RankingsMethod, "lengths")
        with form.fold():
            settings |= form.options(RankingsMethod, "resamples", "seed")
    with form.step("2. One experiment, repeated with noise", half=True):
        settings |= form.options(RankingsMethod, "noise_levels", "lists", "genes")
        return RankingsMethod(**settings)
    return None


def sections(result: Result) -> list[Section]:
    return [
        Section("score", "The score", partial(_example, result)),
        Section("null", "Shuffled lists", partial(_null, result)),
        Section("noise", "Growing noise", partial(_perturbation, result)),
    ]


def _example(result: Result, _: View) -> list[Block]:
    levels = [f"{level:g}" for level in result.tables["perturbation"].noise.unique()]
    blocks: list[Block] = [Text(_EXPLANATION)]
    for level in dict.fromkeys([levels[0], levels[len(levels) // 2]]):
        a, b = result.arrays["examples"][levels.index(level)]
        plot = rank_plot(a, b, ["one repeat", "another"], "gene")
        caption = "Two simulated repeats of one experiment. They agree at the ends of the lists."
        blocks.append(Figure(f"noise-{level}", f"Noise level {level}", caption, plot))
    return blocks


def _null(result: Result, _: View) -> list[Block]:
    table, nulls = result.tables["null"], result.arrays["nulls"]
    columns = [
        Column("weighting", "Weighting"),
        Column("genes", "Genes", ",d"),
        Column("mean", "Mean score", ".4f"),
        Column("normalised_mean", "Mean × √N", ".3f"),
        Column("normalised_95", "95th percentile × √N", ".3f"),
        Column("normalised_99", "99th percentile × √N", ".3f"),
    ]
    plain = (table.weighting == "unweighted").to_numpy()
    lengths = table.genes[plain].to_numpy()
    return [
        Figure(
            "null-unweighted",
            "Unweighted, normalised",
            "Simulated. Times √N, the score has nearly one distribution at every length.",
            _distributions(nulls[plain] * np.sqrt(lengths)[:, None], lengths, "√N × R2KS"),
        ),
        Figure(
            "null-weighted",
            "Weighted",
            "Simulated. The weighted score narrows with length but does not go to 0, so it must "
            "be read beside its chance level.",
            _distributions(nulls[~plain], lengths, "R2KS"),
        ),
        Table("null", "Chance levels", "Simulated, from the top end alone.", table, columns),
    ]


def _distributions(nulls: np.ndarray, lengths: np.ndarray, unit: str) -> dict[str, Any]:
    shares = np.linspace(0.001, 0.999, 200)
    traces = [
        {
            "type": "scatter",
            "mode": "lines",
            "name": f"{length:,} genes",
            "x": np.quantile(null, shares).tolist(),
            "y": shares.tolist(),
            "hovertemplate": "%{y:.0%} below %{x:.3f}<extra></extra>",
        }
        for null, length in zip(nulls, lengths, strict=True)
    ]
    below = theme.axis("Pairs that score less", tickformat=".0%")
    return theme.figure(traces, xaxis=theme.axis(unit), yaxis=below)


def _perturbation(result: Result, _: View) -> list[Block]:
    table = result.tables["perturbation"]
    wide = pd.DataFrame({"noise": [f"{level:g}" for level in table.noise.unique()]})
    blocks: list[Block] = []
    for key, measure in _COMPARED.items():
        rows = table[table.measure == key]
        blocks.append(Figure(f"noise-{key}", measure.label, "", _curve(rows, measure)))
        wide[key] = [
            f"{mean:{measure.format}} ± {sd:{measure.format}}"
            for mean, sd in zip(rows["mean"], rows.sd, strict=True)
        ]
    columns = [Column("noise", "Noise level"), *(Column(k, m.label) for k, m in _COMPARED.items())]
    lead = (
        "Each point is the mean over all pairs of simulated repeats, and its bar is one standard "
        "deviation. A useful measure keeps neighbouring noise levels apart."
    )
    title = "Mean and standard deviation"
    return [Text(lead), *blocks, Table("noise", title, "Simulated.", wide, columns)]


def _curve(rows: pd.DataFrame, measure: Measure) -> dict[str, Any]:
    trace = {
        "type": "scatter",
        "mode": "lines+markers",
        "x": rows.noise.tolist(),
        "y": rows["mean"].tolist(),
        "error_y": {"array": rows.sd.tolist(), "thickness": 1.2},
        "hovertemplate": f"%{{y:{measure.format}}} at noise %{{x}}<extra></extra>",
    }
    up = theme.axis(measure.unit, rangemode="tozero")
    return theme.figure([trace], height=260, xaxis=theme.axis("Noise level (simulated)"), yaxis=up)
