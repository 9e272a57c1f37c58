"""Runs "λ and κ": the rater table at once, then the simulations."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import pandas as pd

from reproscope.compute.agreement.options import LAMBDA_PAPER
from reproscope.compute.core.runner import Runner
from reproscope.compute.kappa.inputs import measures, parse_counts
from reproscope.compute.kappa.specification import LambdaKappa
from reproscope.compute.kappa.stats import simulation
from reproscope.data.result import Result
from reproscope.data.versions import VERSION
from reproscope.data.wording import count

_ENOUGH_POWER = 0.8


def analyse(specification: LambdaKappa, runner: Runner) -> Iterator[Result]:
    result = Result(
        summary=[],
        account=[],
        methods=f"λ ({LAMBDA_PAPER}) and κ (Cohen 1960) were computed with ReproScope {VERSION}.",
        complete=not specification.resamples,
    )
    if specification.table.strip():
        result = _with_raters(result, specification.table)
        yield result
    if specification.resamples:
        yield _with_simulations(result, specification, runner)


def _with_raters(result: Result, text: str) -> Result:
    counts, names = parse_counts(text)
    found = measures(counts[None])
    p0, kappa, _, lambda_, sigma = found.iloc[0]
    lead = (
        f"The raters agree on {p0:.0%} of the units (κ = {kappa:.2f}), and can be expected to tell "
        f"{lambda_:.0%} of the categories apart (λ = {lambda_:.2f}, σ = {sigma:.2f})."
    )
    return replace(
        result,
        summary=[lead],
        account=[f"The rater table has {len(names)} categories and {count(counts.sum(), 'unit')}."],
        facts={"categories": names},
        tables={"raters": found},
        arrays={"counts": counts},
    )


def _with_simulations(result: Result, specification: LambdaKappa, runner: Runner) -> Result:
    settings, runs, seed = specification.power, specification.resamples, specification.seed
    cases = list(product(simulation.CATEGORIES, simulation.SCENARIOS))
    tables = runner.map(simulation.rater_simulation, seed, cases, stage="Simulating rater tables")
    sizes = sorted(set(settings.genes))
    curves = runner.map(
        simulation.power_curve, (settings, runs, seed), sizes, stage="Simulating studies"
    )
    needs = [
        f"{enough.min():.2g} with {genes:,} genes"
        if len(enough)
        else f"more than is possible with {genes:,} genes"
        for genes, curve in zip(sizes, curves, strict=True)
        for enough in [curve["difference"][curve["power"] >= _ENOUGH_POWER]]
    ]
    design = (
        f"{settings.matched} of {settings.conditions} conditions correlate at "
        f"{settings.strength:g} across two simulated studies"
    )
    return replace(
        result,
        summary=[
            *result.summary,
            f"Where {design}, λ has {_ENOUGH_POWER:.0%} power once that exceeds the background "
            f"correlation by {'; '.join(needs)}.",
            "That takes edges as independent, as the paper does. Real networks need more.",
        ],
        account=[
            *result.account,
            f"Simulated: {len(tables[0]):,} rater tables of {simulation.UNITS} units in each of "
            f"{len(cases)} cases, and {runs:,} pairs of studies for each point of power.",
        ],
        methods=(
            f"{result.methods} Power was the share of {runs:,} runs, in which {design}, whose λ "
            f"exceeded the 95th percentile of as many runs with no matched condition (seed {seed})."
        ),
        tables=result.tables
        | {
            "simulations": pd.concat(tables, ignore_index=True),
            "power": pd.concat(curves, ignore_index=True),
        },
        complete=True,
    )
