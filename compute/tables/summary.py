"""λ of a user's own tables, in words."""

import pandas as pd

from reproscope.compute.agreement.options import LAMBDA_PAPER
from reproscope.data.notes import Note, sentences
from reproscope.data.versions import VERSION


def summary(found: pd.Series, conditions: int, notes: list[Note]) -> list[str]:
    return [
        f"λ = {found['lambda']:.3f} (σ = {found['sigma']:.3f}): the share of the {conditions} "
        "conditions that are expected to find their counterpart in the other study.",
        *sentences(each for each in notes if each.caution),
        "It takes the standard errors at their word. If the units are edges of a network, they are "
        "not independent, and λ can be high by luck: start from the expression matrices for a p.",
    ]


def methods(conditions: int, resamples: int) -> str:
    interval = f"Its 95% interval comes from {resamples:,} resamples of the units. "
    return (
        f"Agreement across {conditions} conditions was measured with λ ({LAMBDA_PAPER}). "
        f"{interval if resamples else ''}The analysis used ReproScope {VERSION}."
    )
