"""The advice on corrections, as plain sentences."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from reproscope.compute.sessions.specification import CORRECTION_NAMES
from reproscope.compute.sessions.stats.effect import Effect
from reproscope.compute.sessions.summary.verdicts import (
    LARGE_LOSS,
    NEAR_CHANCE,
    capitalised,
    percent,
)
from reproscope.data.wording import listing

BY_CONSTRUCTION = "The batches have much the same means, as they must after this correction."
_FITTED_TO_SESSIONS = ("shifts", "combat")


def advice(table: pd.DataFrame, applied: str, *, repeats: bool, confounded: bool) -> str:
    rows = table.set_index("correction")
    name = rows["recommended"].idxmax()
    if confounded:
        return (
            "No correction is recommended: class is confounded with session, and no correction "
            f"can separate them{' beyond what the repeated samples show' * repeats}."
        )
    if name == "none":
        best = rows["gain"].drop("none").dropna()
        nearest = rows.loc[best.idxmax()] if (best > 0).any() else None
        opening = "No correction is recommended: on held-out samples"
        if nearest is None:
            return f"{opening} none does better than leaving the data alone."
        return (
            f"{opening} none is shown to be worth it. The nearest, "
            f"{CORRECTION_NAMES[best.idxmax()]}, gains {_gain(nearest)}."
        )
    row, none = rows.loc[name], rows.loc["none"]
    measure = (
        "a sample's distance to itself across sessions, relative to that between samples,"
        if repeats
        else "the distance between batches, relative to that within one,"
    )
    finds = (
        f", and a sample finds itself {percent(row['finds_itself'])} of the time, against "
        f"{percent(none['finds_itself'])}"
        if abs(row["finds_itself"] - none["finds_itself"]) > 0.005
        else ""
    )
    return (
        f"{capitalised(CORRECTION_NAMES[name])} is recommended"
        f"{', and was applied' * (name == applied)}: on held-out samples it lowers {measure} by "
        f"{_gain(row)}{finds}."
    )


def _gain(row: pd.Series) -> str:
    interval = f" (95% interval {100 * row['ci_low']:z.1f} to {100 * row['ci_high']:z.1f}%)"
    return percent(row["gain"]) + interval * (not np.isnan(row["ci_low"]))


def caution(applied: str) -> str:
    """For results on corrected data."""
    return (
        "The correction was fitted to these same samples, so the tests flatter it: judge it by "
        "the held-out samples."
    ) * (applied in _FITTED_TO_SESSIONS)


def transfer(classes: Sequence[str], mixed: float, ideal: float, loss: Effect) -> str:
    opening = "A loss of accuracy in a new batch is neither shown nor ruled out"
    if max(mixed, ideal) < NEAR_CHANCE:
        opening = "No model was found that tells the classes apart"
    elif loss.low > 0:
        opening = "A model loses accuracy in a new batch"
    elif loss.high < LARGE_LOSS:
        opening = "No loss of accuracy in a new batch was found"
    return (
        f"{opening}: for {listing(classes)}, balanced accuracy is "
        f"{percent(mixed)} when trained on other batches, against {percent(ideal)} with the same "
        f"one included (a loss of {100 * loss.size:z.1f} points, 95% interval "
        f"{100 * loss.low:z.1f} to {100 * loss.high:z.1f})."
    )
