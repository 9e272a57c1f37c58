"""Runs "λ and κ": the rater table at once, then the simulations."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import pandas as pd

from reproscope.compute.core.runner import Runner
from reproscope.compute.core.specification import Context
from reproscope.compute.kappa import summary
from reproscope.compute.kappa.inputs import read_ratings
from reproscope.compute.kappa.specification import LambdaKappa
from reproscope.compute.kappa.stats import simulation
from reproscope.compute.kappa.stats.raters import measures
from reproscope.data.result import Result


def run(specification: LambdaKappa, context: Context) -> Iterator[Result]:
    result = Result(summary=[], account=[], methods=summary.METHODS)
    if specification.table.strip():
        ratings = read_ratings(specification.table)
        found = measures(ratings.counts[None])
        result = replace(
            result,
            summary=summary.of_raters(found.iloc[0], ratings),
            account=summary.rater_account(ratings),
            facts={"categories": ratings.rows, "columns": ratings.columns},
            tables={"raters": found},
            arrays={"counts": ratings.counts},
        )
        yield replace(result, complete=not specification.resamples)
    if specification.resamples:
        yield _with_simulations(result, specification, context.runner)


def _with_simulations(result: Result, specification: LambdaKappa, runner: Runner) -> Result:
    settings, runs, seed = specification.power, specification.resamples, specification.seed
    cases = list(product(simulation.CATEGORIES, simulation.SCENARIOS))
    tables = runner.map(simulation.rater_simulation, seed, cases, stage="Simulating rater tables")
    shared, sizes = (settings, runs, seed), sorted(set(settings.genes))
    curves = runner.map(simulation.power_curve, shared, sizes, stage="Simulating studies")
    power = pd.concat(curves, ignore_index=True)
    simulated = (
        f"Simulated: {len(tables[0]):,} rater tables of {simulation.UNITS} units in each of "
        f"{len(cases)} cases, and {runs:,} pairs of studies for each point of power."
    )
    return replace(
        result,
        summary=result.summary + summary.of_power(power, settings),
        account=[*result.account, simulated],
        methods=summary.methods_with_power(specification),
        tables=result.tables
        | {"simulations": pd.concat(tables, ignore_index=True), "power": power},
    )
