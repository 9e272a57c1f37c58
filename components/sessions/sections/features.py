"""Which features can be trusted, and which drift."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from reproscope.components.core import theme
from reproscope.components.core.blocks import (
    Block,
    Choice,
    Column,
    Download,
    Figure,
    Item,
    Stat,
    Stats,
    Table,
    Text,
    View,
    pick,
)
from reproscope.components.sessions.sections import actions
from reproscope.components.sessions.sections.parts import (
    brief,
    by_column,
    by_row,
    line,
    numbers,
    p_value,
    points,
    share_bars,
)
from reproscope.compute.sessions.specification import USUAL_ICC
from reproscope.compute.sessions.summary.verdicts import percent
from reproscope.data.result import Result

_DRAWN_FEATURES, _LISTED_FEATURES, _MOST_MARKS = 20, 3000, 2500
_THRESHOLDS = (0.5, 0.6, 0.75, 0.9)


def listed(result: Result, view: View) -> list[Block]:
    drift, sessions = result.tables["drift"], len(result.facts["sessions"])
    heatmap = Figure(
        "drift",
        f"The {min(len(drift), _DRAWN_FEATURES)} features that depend most on the session",
        "Each session's shift in the same samples, in the units of the preprocessed values. Blue "
        "is higher than in the average session, and orange is lower. Any data have such a top "
        "list: q says whether it is beyond chance.",
        _shifts(result),
        wide=True,
        min_width=18 * sessions + 240,
    )
    columns = [
        Column("feature", result.facts["axis_title"] or "Feature"),
        Column("icc", "ICC", ".2f", "The share of the variance that is the samples' own"),
        Column("cv", "CV", ".0%", "Of one sample's repeats"),
        Column("session_share", "Drift", ".0%", "The share of the variance due to sessions"),
        Column("q", "q", ".2g", "The false discovery rate at which its drift would be called"),
    ]
    blocks: list[Block] = []
    if (reliability := result.tables.get("reliability")) is not None:
        own = reliability.iloc[result.arrays["drift_order"]]
        drift = drift.assign(icc=own["icc"].to_numpy(), cv=own["cv"].to_numpy())
        blocks = _reliable(result, reliability, view)
    table = Table(
        "drift",
        "Features, by drift",
        result.facts["checks"]["drift"],
        drift,
        [column for column in columns if column.key in drift],
        select={"feature": "feature"},
        most_rows=_LISTED_FEATURES,
    )
    return [*blocks, table, heatmap]


def _reliable(result: Result, table: pd.DataFrame, view: View) -> list[Block]:
    asked = result.facts["min_icc"]
    offered = {f"{each:g}": f"{each:g}" for each in sorted({*_THRESHOLDS, asked or USUAL_ICC})}
    least = pick(view, "icc", offered, f"{asked or USUAL_ICC:g}")
    kept = (table["icc"] >= float(least)).to_numpy()
    step = -(-len(table) // _MOST_MARKS)
    return [
        Figure(
            "reliability",
            "Reliability against intensity",
            "A point is a feature. The ICC is 1 where repeats agree exactly, and 0 where they "
            "differ as much as samples do." + f" One in {step} is drawn." * (step > 1),
            _against_intensity(table[::step], float(least)),
            wide=True,
        ),
        Choice("icc", "Least ICC of the features to download", offered, least),
        Download(
            "filtered",
            f"Download the {kept.sum():,} features that reach it",
            partial(actions.matrix, result, kept),
            saved=asked is not None or "icc" in view,
        ),
    ]


def _against_intensity(table: pd.DataFrame, least: float) -> dict[str, Any]:
    table, traces = table.dropna(subset="icc"), []
    for name, colour, rows in (
        (f"ICC {least:g} or more", theme.OBSERVED, table[table["icc"] >= least]),
        ("Less", theme.CHANCE, table[table["icc"] < least]),
    ):
        look = {"color": colour, "size": 7 if len(table) <= 300 else 4, "opacity": 0.7}
        traces.append(
            points(
                rows["intensity"],
                rows["icc"].clip(-0.5),
                name,
                look,
                hovertext=theme.texts(rows["feature"]),
                hovertemplate="%{hovertext}: ICC %{y:.2f}<extra></extra>",
                meta=theme.selects(feature=("point", rows["feature"])),
            )
        )
    if len(table) >= 100:
        trend = table.groupby(table["intensity"].rank(method="first") * 10 // (len(table) + 1))
        x, y = trend[["intensity", "icc"]].median().to_numpy().T
        traces.append(line(x, y, "Median", theme.INK, 2, hoverinfo="skip"))
    return theme.figure(traces, height=290, xaxis=theme.axis("Mean value"), yaxis=theme.axis("ICC"))


def _shifts(result: Result) -> dict[str, Any]:
    top = result.arrays["drift_order"][:_DRAWN_FEATURES]
    features = result.tables["drift"]["feature"][: len(top)]
    cells = theme.cells(
        numbers(result.arrays["shifts"][:, top].T),
        theme.level_colour_bar(
            "Shift", 220, x=1, xanchor="right", y=1.01, yanchor="bottom", nticks=5
        ),
        "%{y} in %{x}: %{z:+.3g}",
        zmid=0,
        colorscale=theme.DIVERGING,
        xgap=2,
        ygap=1,
        meta=theme.selects(feature=("y", features)),
    )
    title = theme.text(result.facts["axis_title"], 40)
    return theme.figure(
        [cells],
        height=140 + 18 * max(len(top), 5),
        xaxis=by_column(result.facts["sessions"]),
        yaxis=theme.label_axis(brief(features), title, autorange="reversed"),
    )


def items(result: Result) -> Iterator[Item]:
    return (Item(name, {"feature": name}) for name in result.tables["drift"]["feature"].unique())


def feature(result: Result, view: View) -> list[Block]:
    drift = result.tables["drift"]
    names = drift["feature"].tolist()
    name = pick(view, "feature", names)
    at = result.arrays["drift_order"][row := names.index(name)]
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": numbers(result.arrays["shifts"][:, at]),
        "y": list(range(len(result.facts["sessions"]))),
        "marker": {"color": theme.OBSERVED},
        "hovertemplate": "%{y}: %{x:+.3g}<extra></extra>",
    }
    x = theme.axis("Shift", zeroline=True, zerolinecolor=theme.CHANCE)
    shifts = Figure(
        "feature-shifts",
        "Its shift in each session",
        "Against the average session, in the same samples and the preprocessed values' units.",
        by_row([bars], result.facts["sessions"], 20, xaxis=x),
        wide=True,
    )
    heading = Text(f"{result.facts['axis_title'] or 'Feature'} {name}", "heading")
    stats = [Stat("Drift, q", p_value(drift["q"].iloc[row]))]
    if "reliability" not in result.tables or np.isnan(result.tables["reliability"]["icc"].iloc[at]):
        return [heading, Stats(stats), shifts]
    own = result.tables["reliability"].iloc[at]
    needed, wanted = own["repeats_needed"], result.facts["min_icc"] or USUAL_ICC
    stats[:0] = [
        Stat(
            "ICC",
            f"{own['icc']:z.2f}",
            f"{own['ci_low']:z.2f} to {own['ci_high']:z.2f}" * bool(np.isfinite(own["ci_low"])),
        ),
        Stat("CV", percent(own["cv"]) if np.isfinite(own["cv"]) else "–"),
        Stat(
            "Sessions to average",
            f"{needed:,.0f}" if np.isfinite(needed) else "–",
            f"For an ICC of {wanted:g}",
        ),
    ]
    parts = {part.capitalize(): own[f"{part}_share"] for part in ("session", "sample", "noise")}
    return [
        heading,
        Stats(stats),
        shifts,
        Figure("feature-variance", "Its variance", "", share_bars(parts), wide=True),
    ]
