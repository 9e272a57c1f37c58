"""One set of preservation matrices: which conditions find their counterpart, and which do not."""

import numpy as np
import pandas as pd

from reproscope.components.core import theme
from reproscope.components.core.blocks import (
    Block,
    Choice,
    Column,
    Figure,
    Stat,
    Table,
    View,
)
from reproscope.compute.agreement.specification import letter
from reproscope.compute.agreement.stats.networks import study_pairs
from reproscope.data.result import Result

_CONDITION_COLUMNS = [
    Column("condition", "Condition"),
    Column("pairing_probability", "Pairing probability", ".2f"),
    Column("equal_size_probability", "At equal sizes", ".2f", "With every condition cut alike"),
    Column("nearest_rival", "Nearest rival"),
    Column("lead", "Lead in Z", ".3f"),
]


def leading_stats(row: pd.Series) -> list[Stat]:
    stats = [Stat("λ", f"{row['lambda']:.2f}", f"σ {row['sigma']:.2f}")]
    if pd.notna(row.get("p")):
        interval = f"{row['ci_low']:.2f} – {row['ci_high']:.2f}"
        stats = [
            Stat("λ", f"{row['lambda']:.2f}", f"chance gives {row['chance_lambda']:.2f}"),
            Stat("95% interval", interval, "of λ"),
            Stat("q", f"{row['q']:.2g}", f"p {row['p']:.2g}"),
        ]
    if pd.notna(row.get("edge_ci_low")):
        interval = f"{row['edge_ci_low']:.2f} – {row['edge_ci_high']:.2f}"
        stats.append(Stat("The paper's interval", interval, "resampling units or edges"))
    return stats


def conditions_of(result: Result, n: int) -> pd.DataFrame:
    k = len(result.facts["labels"])
    return result.tables["conditions"].iloc[n * k : (n + 1) * k]


def matrix_blocks(result: Result, n: int, view: View) -> list[Block]:
    """Of the result's n-th pathway."""
    studies, labels = result.facts["studies"], result.facts["labels"]
    pairs = {f"{letter(a)}-{letter(b)}": (a, b) for a, b in study_pairs(len(studies))}
    choice = Choice.of(
        view, "studies", "Studies", {key: key.replace("-", " and ") for key in pairs}
    )
    z = np.asarray(result.arrays["z"][n, list(pairs).index(choice.value)])
    rows, columns = ([own[study] for own in labels] for study in pairs[choice.value])
    titles = [
        f"{letter(s)}: {theme.text(studies[s], 40)}" if studies[s] else ""
        for s in pairs[choice.value]
    ]
    return [
        *([choice] if len(pairs) > 1 else []),
        preservation_heatmap(z, rows, columns, titles),
    ]


def confusions(conditions: pd.DataFrame) -> Table:
    return Table(
        "confusions",
        "Which conditions are confused with which",
        "The lead is by how much a condition's own Z beats its nearest rival's, in its row or its "
        "column. Below 0, the rival takes its place.",
        conditions,
        [column for column in _CONDITION_COLUMNS if column.key in conditions],
    )


def preservation_heatmap(
    z: np.ndarray, rows: list[str], columns: list[str], titles: list[str], counts: bool = False
) -> Figure:
    is_row_best, is_column_best = z == z.max(axis=1, keepdims=True), z == z.max(axis=0)
    marks = [
        {
            "type": "rect",
            **{"x0": j - 0.45, "x1": j + 0.45, "y0": i - 0.45, "y1": i + 0.45},
            "line": {
                "color": theme.ORANGE,
                "width": 3 if len(z) <= 12 else 1.5,
                "dash": "solid" if is_row_best[i, j] and is_column_best[i, j] else "dot",
            },
        }
        for i, j in np.argwhere(is_row_best | is_column_best)[: 2 * len(z)].tolist()
    ]
    trace = theme.heatmap(z, rows, columns, "Units" if counts else "Z")
    return Figure(
        "rater-table" if counts else "preservation-matrix",
        "Rater table" if counts else "Preservation matrix",
        ("" if counts else "Z grows with how alike two conditions are. ")
        + "A solid frame marks the best match of both its row and its column, a dotted one of only "
        "one. Agreement puts them on the diagonal.",
        theme.figure(
            [trace | ({"texttemplate": "%{z}"} if counts else {})],
            height=_height(len(z)),
            xaxis=theme.label_axis(columns, titles[1], 22, range=[-0.5, len(z) - 0.5], side="top"),
            yaxis=theme.label_axis(rows, titles[0], 22, range=[len(z) - 0.5, -0.5]),
            shapes=marks,
            margin=dict.fromkeys("lrtb", 8),
        ),
        wide=len(z) > 12,
        min_width=220 + 16 * len(z),
    )


def pairing_bars(conditions: pd.DataFrame) -> Figure:
    kinds = {
        "pairing_probability": ("As measured", theme.OBSERVED),
        "equal_size_probability": ("At equal sizes", theme.ORANGE),
    }
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "name": name,
            "x": conditions[key].to_numpy(),
            "y": np.arange(len(conditions)),
            "marker": {"color": colour},
            "texttemplate": "%{x:.2f}",
            "textposition": "outside",
            "hovertext": theme.texts(conditions["condition"]),
            "hovertemplate": "%{hovertext}: %{x:.3f}<extra></extra>",
        }
        for key, (name, colour) in kinds.items()
        if key in conditions
    ]
    return Figure(
        "pairing-probabilities",
        "Pairing probability",
        "That each condition is the best match of its row and its column. λ is their mean. More "
        "samples give a cleaner network, which wins by that alone: compare at equal sizes.",
        theme.figure(
            traces,
            height=_height(len(traces) * len(conditions)),
            xaxis=theme.axis(range=[0, 1.14], dtick=0.25),
            yaxis=theme.label_axis(
                conditions["condition"].tolist(), range=[len(conditions) - 0.5, -0.5]
            ),
            bargap=0.35,
        ),
        wide=len(conditions) > 12,
    )


def _height(conditions: int) -> int:
    return max(260, 170 + 16 * conditions)
