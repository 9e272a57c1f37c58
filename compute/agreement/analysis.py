"""Runs Agreement: the estimates first, then their uncertainty."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from reproscope.compute.agreement import draws, preservation, uncertainty
from reproscope.compute.agreement.drivers import leading_genes
from reproscope.compute.agreement.estimates import condition_table, estimate, preservation_table
from reproscope.compute.agreement.findings import methods, summary
from reproscope.compute.agreement.inputs import Inputs, prepare
from reproscope.compute.agreement.matrices import assumed_variance, preservation_matrices
from reproscope.compute.agreement.networks import Group, standardise
from reproscope.compute.agreement.specification import Agreement
from reproscope.compute.core.runner import Runner
from reproscope.compute.core.specification import Context
from reproscope.data.errors import InputError
from reproscope.data.result import Result
from reproscope.data.wording import count

MAX_LISTED_CELLS = 200_000  # rows of preservation.csv
_FLAT = "all its edges are equal in one network"


def analyse(specification: Agreement, context: Context) -> Iterator[Result]:
    inputs, statistic, runner = (
        prepare(specification, context.load),
        specification.statistic,
        context.runner,
    )
    networks, pathways = inputs.networks, inputs.pathways.genes
    observed = preservation.observed(networks, pathways, statistic, runner)
    inputs, observed = _without_flat(inputs, observed)
    pathways = inputs.pathways.genes

    z = preservation_matrices(observed, networks.conditions)
    variance = assumed_variance(inputs.pathways.table["genes"], statistic)
    estimates, pairing = estimate(z, variance, len(inputs.studies), specification.reference)
    table = pd.concat([inputs.pathways.table, estimates], axis=1)
    shown = [
        leading_genes(
            networks.values, networks.bounds, networks.conditions, genes, statistic == "signed"
        )
        for genes in pathways
    ]
    unknown = pd.DataFrame(np.nan, table.index, uncertainty.COLUMNS)
    first = _result(specification, inputs, table.join(unknown), z, pairing, shown)
    yield first
    if first.complete:
        return
    chance = {"resamples": specification.resamples, "seed": specification.seed}
    table = table.join(
        uncertainty.uncertainty(networks, pathways, statistic, runner=runner, **chance)
    )
    # The interval was centred on λ computed in another order, which can differ in the last digits.
    table["ci_low"], table["ci_high"] = (
        table[["ci_low", "lambda"]].min(axis=1),
        table[["ci_high", "lambda"]].max(axis=1),
    )
    if specification.edge_interval:
        table = table.join(
            uncertainty.edge_intervals(networks, pathways, statistic, runner=runner, **chance)
        )
    yield _result(specification, inputs, table, z, pairing, shown)


def warm_up() -> None:
    rng, genes = np.random.default_rng(0), np.arange(5)
    groups = [Group(values=rng.random((5, 5)), rows=genes, columns=genes) for _ in range(4)]
    networks, _ = standardise(groups, 2)
    preservation.observed(networks, [genes], "edges", Runner(workers=1))
    preservation.redrawn(networks, genes, "edges", draws.shuffles(networks, 1, rng))


def _without_flat(inputs: Inputs, observed: np.ndarray) -> tuple[Inputs, np.ndarray]:
    """Such a network correlates with nothing."""
    defined, measured = np.diagonal(observed, axis1=1, axis2=2).all(axis=1), inputs.pathways
    if defined.all():
        return inputs, observed
    if not defined.any():
        raise InputError(
            f"No pathway can be compared: for each, {_FLAT}. Check the matrices for rows or "
            "samples that are copies of each other."
        )
    measured = replace(
        measured,
        table=measured.table[defined].reset_index(drop=True),
        genes=[measured.genes[n] for n in np.flatnonzero(defined)],
        left_out=pd.concat([measured.left_out, measured.table[~defined].assign(reason=_FLAT)]),
    )
    line = f"{count(int((~defined).sum()), 'pathway')} left out: {_FLAT}."
    return replace(inputs, pathways=measured, account=[*inputs.account, line]), observed[defined]


def _result(
    specification: Agreement,
    inputs: Inputs,
    table: pd.DataFrame,
    z: np.ndarray,
    pairing: np.ndarray,
    shown: list[np.ndarray],
) -> Result:
    # By evidence: λ alone would put large pathways first by luck.
    table = table.sort_values(
        ["p", "ci_low", "lambda"], ascending=[True, False, False], kind="stable"
    )
    order = table.index.to_numpy()
    table, z, pairing = table.reset_index(drop=True), z[order], pairing[order]
    table.insert(table.shape[1] - 1, "listed_genes", table.pop("listed_genes"))
    used, members = np.unique(np.concatenate([shown[n] for n in order]), return_inverse=True)
    pending = bool(specification.resamples and table["p"].isna().all())
    design, ids = inputs.design(), table["pathway"].to_numpy()
    tables = {
        "pathways": table,
        "conditions": condition_table(z, pairing, design["labels"], ids),
        "pathways_left_out": inputs.pathways.left_out.reset_index(drop=True),
        "identifiers": inputs.identifiers,
    }
    if z.size <= MAX_LISTED_CELLS:
        tables["preservation"] = preservation_table(z, design["labels"], ids)
    return Result(
        summary=summary(table, pairing, inputs),
        account=inputs.account,
        methods=methods(specification, inputs, table),
        facts=design
        | {"statistic": specification.statistic, "genes": [inputs.genes[g] for g in used]},
        tables=tables,
        arrays={
            "z": z,
            "pairing": pairing,
            "networks": inputs.networks.values[used],
            "bounds": inputs.networks.bounds,
            "members": members.astype(np.int32),
            "member_ends": np.cumsum([0, *(len(shown[n]) for n in order)]),
        },
        complete=not pending,
    )
