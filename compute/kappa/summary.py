"""A result of "λ and κ", in words."""

import pandas as pd

from reproscope.compute.agreement.options import LAMBDA_PAPER
from reproscope.compute.kappa.inputs import Ratings
from reproscope.compute.kappa.specification import LambdaKappa, Power
from reproscope.data.notes import sentences
from reproscope.data.versions import VERSION
from reproscope.data.wording import count

METHODS = f"λ ({LAMBDA_PAPER}) and κ (Cohen 1960) were computed with ReproScope {VERSION}."
_ENOUGH_POWER = 0.8


def of_raters(found: pd.Series, ratings: Ratings) -> list[str]:
    p0, kappa, _, lambda_, sigma = found
    return [
        f"The raters agree on {p0:.0%} of the units (κ = {kappa:.2f}), and can be expected to tell "
        f"{lambda_:.0%} of the categories apart (λ = {lambda_:.2f}, σ = {sigma:.2f}).",
        *sentences(each for each in ratings.notes if each.caution),
    ]


def rater_account(ratings: Ratings) -> list[str]:
    units = count(int(ratings.counts.sum()), "unit")
    size = f"The rater table has {len(ratings.rows)} categories and {units}."
    return [size, *sentences(ratings.notes)]


def of_power(power: pd.DataFrame, settings: Power) -> list[str]:
    enough = power[power["power"] >= _ENOUGH_POWER].groupby("genes")["difference"].min()
    needs = [
        f"{f'{enough[genes]:.2g}' if genes in enough else 'more than is possible'} with "
        f"{genes:,} genes"
        for genes in power["genes"].unique()
    ]
    return [
        f"Where {_design(settings)}, λ has {_ENOUGH_POWER:.0%} power once that exceeds the "
        f"background correlation by {'; '.join(needs)}.",
        "That takes edges as independent, as the paper does. Real networks need more.",
    ]


def methods_with_power(specification: LambdaKappa) -> str:
    return (
        f"{METHODS} Power was the share of {specification.resamples:,} runs, in which "
        f"{_design(specification.power)}, whose λ exceeded the 95th percentile of as many runs "
        f"with no matched condition (seed {specification.seed})."
    )


def _design(settings: Power) -> str:
    return (
        f"{settings.matched} of {settings.conditions} conditions correlate at "
        f"{settings.strength:g} across two simulated studies"
    )
