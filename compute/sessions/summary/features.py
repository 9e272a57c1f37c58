"""What the features' variances show, as plain sentences."""

import numpy as np
import pandas as pd

from reproscope.compute.core.inference import LEVEL
from reproscope.compute.sessions.stats.effect import Effect
from reproscope.compute.sessions.summary.verdicts import evidence, percent, signed
from reproscope.data.wording import count

WITHOUT_REPEATS = (
    "Without repeated samples, or with so few, a batch's effect cannot be told from a true "
    "difference between its samples, and noise, reliability and wrong labels stay unknown. "
    "Measuring five or more samples in every batch would show them."
)
_MOST_REPEATS = 50


def reliable(table: pd.DataFrame, least: float, repeats: float) -> str:
    known = table.dropna(subset="icc")
    if known.empty:
        return "Reliability cannot be measured: too few samples were measured more than once."
    good, sure = ((known[column] >= least).sum() for column in ("icc", "ci_low"))
    cv = known["cv"].median()
    typical = f"an ICC of {known['icc'].median():z.2f}"
    typical += f" and a CV of {percent(cv)}" if np.isfinite(cv) else ""
    if 1 < repeats <= _MOST_REPEATS:
        typical += f"; the mean of {repeats:.0f} sessions would bring it to {least:g}"
    elif repeats != 1:
        typical += f", which no practical number of repeats would bring to {least:g}"
    return (
        f"{good:,} of {count(len(known), 'feature')} {'reaches' if good == 1 else 'reach'} an "
        f"ICC of {least:g}{f', {sure:,} with the whole interval' * bool(good)}. The median "
        f"feature has {typical}."
    )


def shares(table: pd.DataFrame) -> pd.Series:
    """The mean over features, in which their chance negative shares cancel chance positive ones."""
    return table[["session_share", "class_share", "confounded_share"]].mean().clip(0).fillna(0)


def variance(table: pd.DataFrame, *, classes: bool) -> str:
    session, group, either = map(percent, shares(table))
    rest = f", class {group}, and a further {either} could be due to either" * classes
    return (
        f"Batch explains {session} of the average feature's variance{rest}. "
        f"{(table['q'] <= LEVEL).sum():,} of {count(table['q'].notna().sum(), 'feature')} are "
        f"shown to differ between batches (q ≤ {LEVEL})."
    )


def batches(effect: Effect, *, classes: bool) -> str:
    opening = "No difference between batches was shown"
    if np.isnan(effect.p):
        opening = "As an estimate"
    elif effect.p <= LEVEL and effect.size > 0:
        opening = "Batches differ"
    return (
        f"{opening}: two samples{' of one class' * classes} are "
        f"{signed(effect.size, 'further apart', 'closer')} in different batches than in the same "
        f"one{evidence(effect)}."
    )
