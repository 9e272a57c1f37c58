"""Gives λ of a user's preservation matrix or tables of units."""

from collections.abc import Iterator

import numpy as np

from reproscope.compute.agreement.stats.bootstrap import edge_interval
from reproscope.compute.agreement.tables import condition_table, estimate, preservation_table
from reproscope.compute.core.specification import Context
from reproscope.compute.tables.inputs import prepare
from reproscope.compute.tables.specification import AgreementOfTables
from reproscope.compute.tables.summary import methods, summary
from reproscope.data.notes import sentences
from reproscope.data.result import Result


def run(specification: AgreementOfTables, context: Context) -> Iterator[Result]:
    given, resamples = prepare(specification, context.load), specification.resamples
    z, ids = given.z[None, None], np.array([specification.title()], dtype=object)
    table, pairing = estimate(z, given.variance, 2, 0)
    if given.units is not None and resamples:
        rng = np.random.default_rng(specification.seed)
        interval = edge_interval(given.units, given.variance, resamples, rng)
        table[["edge_ci_low", "edge_ci_high"]] = [interval]
    studies = [source.name for source in specification.units or ()] or ["", ""]
    yield Result(
        summary=summary(table.iloc[0], len(given.z), given.notes),
        account=sentences(given.notes),
        methods=methods(len(given.z), resamples if "edge_ci_low" in table else 0),
        facts={"labels": given.labels, "studies": studies},
        tables={
            "lambda": table,
            "conditions": condition_table(z, pairing, given.labels, ids).drop(columns="pathway"),
            "preservation": preservation_table(z, given.labels, ids).drop(columns="pathway"),
        },
        arrays={"z": z, "pairing": pairing},
    )
