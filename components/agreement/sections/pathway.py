"""The chosen pathway: its verdict, what its λ should be compared with, and its sample sizes."""

import numpy as np
import pandas as pd

from reproscope.components.agreement.sections import matrix
from reproscope.components.agreement.sections.networks import network_blocks
from reproscope.components.core import theme
from reproscope.components.core.blocks import Block, Figure, Item, Stat, Stats, Text, View, pick
from reproscope.compute.agreement.specification import letter
from reproscope.compute.agreement.summary import pathway_verdict, would_more_samples_help
from reproscope.data.result import Result
from reproscope.data.wording import count, listing

_YARDSTICKS = {
    "random_lambda": ("Random λ", "gene sets of its size"),
    "equal_size_lambda": ("At equal sizes", "every condition cut alike"),
    "benchmark_lambda": ("Benchmark λ", "by rows alone, trusting the reference"),
    "r": ("Paired correctly (r)", "share of the conditions"),
    "sigma": ("The paper's σ", "takes edges as independent"),
}


class Details:
    """Each method gives one tab's blocks for the pathway that the view names."""

    def __init__(self, result: Result) -> None:
        self._result, self._table = result, result.tables["pathways"]
        self._names = dict(
            zip(self._table["pathway"].tolist(), self._table["name"].tolist(), strict=True)
        )
        self._k = len(result.facts["labels"])

    def items(self) -> list[Item]:
        return [Item(name, {"pathway": key}, key) for key, name in self._names.items()]

    def pairing(self, view: View) -> list[Block]:
        n, row, opening = self._chosen(view)
        about = [row["collection"], row["pathway"] if row["pathway"] != row["name"] else ""]
        about = about if row["collection"] else []
        about.append(f"{row['genes']:,} of its {count(row['listed_genes'], 'gene')} used")
        return [
            *opening,
            *([Text(pathway_verdict(row, self._k))] if row.get("verdict") else []),
            Stats(matrix.leading_stats(row)),
            *matrix.matrix_blocks(self._result, n, view),
            Text(" · ".join(filter(None, about)), "note"),
        ]

    def evidence(self, view: View) -> list[Block]:
        _, row, opening = self._chosen(view)
        stats = matrix.leading_stats(row) + [
            Stat(label, f"{row[key]:.2f}", hint)
            for key, (label, hint) in _YARDSTICKS.items()
            if pd.notna(row.get(key))
        ]
        if pd.notna(row.get("specific_p")):
            stats.append(Stat("Specific p", f"{row['specific_p']:.2g}", "against random sets"))
        notes = [f"Its p rests on {row['shuffles']:,.0f} shuffles."] if row["p"] > 0 else []
        if np.isclose(row["p"] * (row["shuffles"] + 1), 1):
            notes[0] += " None of them did as well, so more would probably give a smaller p."
        if not row.get("settled", True):
            notes.append(
                "Its q is so near the threshold that another seed could change the verdict."
            )
        return [*opening, Stats(stats), *(Text(line, "note") for line in notes)]

    def conditions(self, view: View) -> list[Block]:
        n, _, opening = self._chosen(view)
        rows = matrix.conditions_of(self._result, n)
        pairs = zip(rows["condition"], rows["nearest_rival"], rows["lead"], strict=True)
        lost = listing((f"{name} (by {rival})" for name, rival, lead in pairs if lead < 0), 6)
        said = f"Displaced from its counterpart: {lost}." if lost else "Every condition is paired."
        return [*opening, Text(said), matrix.pairing_bars(rows)]

    def sample_size(self, view: View) -> list[Block]:
        n, row, opening = self._chosen(view)
        blocks = [*opening, Text(would_more_samples_help(self._table.iloc[n : n + 1]))]
        if (curves := self._result.tables.get("lambda_by_samples")) is not None:
            points = len(curves) // len(self._table)
            blocks.append(_curve(curves.iloc[n * points : (n + 1) * points], row))
        if "ceiling" in row:
            letters = map(letter, range(len(self._result.facts["studies"])))
            halves = {f"own_lambda_{s.lower()}": f"{s} against itself" for s in letters}
            halves |= {"halves_lambda": "Between the studies", "halves_chance": "By chance"}
            stats = [Stat(name, f"{row[key]:.2f}", "λ of halves") for key, name in halves.items()]
            blocks.append(Stats(stats))
        return blocks

    def networks(self, view: View) -> list[Block]:
        n, _, opening = self._chosen(view)
        confused = matrix.confusions(matrix.conditions_of(self._result, n))
        return [*opening, *network_blocks(self._result, n), confused]

    def _chosen(self, view: View) -> tuple[int, pd.Series, list[Block]]:
        n = list(self._names).index(pick(view, "pathway", self._names))
        row = self._table.iloc[n]
        return n, row, [Text(row["name"], "heading")]


def _curve(points: pd.DataFrame, row: pd.Series) -> Figure:
    x = points["samples_per_condition"].to_numpy()
    traces = [
        {
            "x": np.concatenate([x, x[::-1]]),
            "y": np.concatenate([points["ci_low"], points["ci_high"][::-1]]),
            "fill": "toself",
            "mode": "none",
            "fillcolor": "rgba(0,114,178,0.18)",
            "name": "95% interval",
            "hoverinfo": "skip",
        },
        {
            "x": x,
            "y": points["lambda"].to_numpy(),
            "mode": "lines+markers",
            "name": "λ",
            "line": {"color": theme.OBSERVED},
            "hovertemplate": "%{x:.0f} samples: λ %{y:.2f}<extra></extra>",
        },
        {
            "x": x[-1:],
            "y": [row["chance_lambda"]],
            "mode": "markers",
            "name": "Chance",
            "marker": {"color": theme.CHANCE, "symbol": "diamond", "size": 9},
            "hovertemplate": "Chance λ %{y:.2f}<extra></extra>",
        },
    ]
    return Figure(
        "lambda-against-samples",
        "λ against the number of samples",
        "Every condition keeps the same share of its samples. λ moves in steps as conditions come "
        "to be paired, so a flat stretch does not mean that it has stopped rising.",
        theme.figure(
            traces,
            height=320,
            xaxis=theme.axis(
                "Samples in a condition, on average", type="log", tickvals=x, tickformat=",.0f"
            ),
            yaxis=theme.axis("λ", range=[-0.03, 1.03]),
        ),
    )
