"""Who was measured when: shown before a run, and again with its result."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from reproscope.components.core import theme
from reproscope.components.core.blocks import (
    Block,
    Bullets,
    Column,
    Figure,
    Stat,
    Stats,
    Table,
    Text,
)
from reproscope.components.sessions.sections.parts import by_column, by_row, numbers

_MOST_LABELLED = 60
_MOST_CLASSES = 12


def preview(facts: dict[str, Any]) -> list[Block]:
    runs = np.array(facts["runs"])
    stats = [
        Stat(
            "Samples",
            f"{len(runs):,}",
            f"{((runs > 0).sum(axis=1) > 1).sum():,} in several sessions",
        ),
        Stat("Sessions", f"{runs.shape[1]:,}"),
        Stat(
            "Measurements",
            f"{runs.sum():,}",
            f"and {sum(facts['qc_runs']):,} QC" * any(facts["qc_runs"]),
        ),
        Stat("Points in a spectrum" if facts["spectra"] else "Features", f"{facts['features']:,}"),
    ]
    warnings = [Text(warning, "warning") for warning in facts["warnings"]]
    return [Stats(stats), *warnings, *layout(facts), Bullets(facts["account"])]


def layout(facts: dict[str, Any]) -> list[Block]:
    runs, classes = np.array(facts["runs"]), np.array(facts["sample_classes"])
    labelled = len(runs) <= _MOST_LABELLED
    figure = Figure(
        "layout",
        "Samples by session",
        "A filled cell was measured; an empty one was not."
        + " Technical replicates in one cell are averaged." * bool(runs.max() > 1)
        + " Point at a cell for its sample." * (not labelled),
        _grid(facts, runs, labelled=labelled),
        wide=True,
        min_width=17 * len(runs) + 160 if labelled else 0,
    )
    counts = {"session": facts["sessions"], "samples": (runs > 0).sum(axis=0)}
    columns = [Column("session", "Session"), Column("samples", "Samples", ",d")]
    tally = Counter(facts["sample_classes"])
    for name, _ in sorted(tally.most_common(_MOST_CLASSES)) if any(tally) else []:
        key = f"class {name}" if name else "no class"
        counts[key] = (runs[classes == name] > 0).sum(axis=0)
        columns.append(Column(key, name or "No class", ",d"))
    if any(facts["qc_runs"]):
        counts["qc_runs"] = facts["qc_runs"]
        columns.append(Column("qc_runs", "QC runs", ",d"))
    caption = "Classes should have similar shares in every session."
    caption += f" These are the {_MOST_CLASSES} largest." * (len(tally) > _MOST_CLASSES)
    table = Table("classes", "Classes by session", caption, pd.DataFrame(counts), columns)
    return [figure, table] if len(columns) > 2 else [figure]


def _grid(facts: dict[str, Any], runs: np.ndarray, *, labelled: bool) -> dict[str, Any]:
    most = int(runs.max())
    cells = theme.cells(
        numbers(np.where(runs > 0, runs, np.nan).T),
        theme.colour_bar("Replicates", dtick=-(-most // 4)),
        "%{x} in %{y}: measured %{z}×",
        zmin=0,
        zmax=most,
        colorscale=[[0, "#DCECF7"], [1, theme.OBSERVED]],
        showscale=len(np.unique(runs[runs > 0])) > 1,
        xgap=2 if len(runs) <= 120 else 0,
        ygap=2,
    )
    title = "" if labelled else f"{len(runs):,} samples"
    x = by_column(facts["samples"], title, showticklabels=labelled)
    return by_row([cells], facts["sessions"], 28, xaxis=x)
