"""Runs Agreement: the estimates first, then their uncertainty."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from reproscope.compute.agreement.assessment import Assessment, assess, curve_table
from reproscope.compute.agreement.inputs import PreparedStudies, prepare
from reproscope.compute.agreement.options import DrawCounts
from reproscope.compute.agreement.specification import Agreement
from reproscope.compute.agreement.stats import preservation
from reproscope.compute.agreement.stats.bootstrap import edge_intervals
from reproscope.compute.agreement.stats.drivers import leading_genes
from reproscope.compute.agreement.stats.matrices import assumed_variance, preservation_matrices
from reproscope.compute.agreement.stats.networks import ConditionValues, standardise
from reproscope.compute.agreement.stats.resampling import unchanged
from reproscope.compute.agreement.stats.scan import Scan
from reproscope.compute.agreement.summary import methods, summary
from reproscope.compute.agreement.tables import condition_table, estimate, preservation_table
from reproscope.compute.core.runner import Runner
from reproscope.compute.core.specification import Context
from reproscope.data.errors import InputError
from reproscope.data.notes import note, sentences
from reproscope.data.result import Result

MAX_LISTED_CELLS = 200_000  # rows of preservation.csv
_FLAT = "all its edges are equal in one network"


def run(specification: Agreement, context: Context) -> Iterator[Result]:
    inputs, statistic = prepare(specification, context.load), specification.statistic
    networks = inputs.networks
    observed = preservation.observed(networks, inputs.pathways.genes, statistic, context.runner)
    inputs, observed = _without_flat(inputs, observed)
    scan = Scan(networks, inputs.pathways.genes, statistic, context.runner)

    z = preservation_matrices(observed, networks.conditions)
    variance = assumed_variance(scan.sizes, statistic)
    estimates, pairing = estimate(z, variance, len(inputs.studies), specification.reference_number)
    table = pd.concat([inputs.pathways.table, estimates], axis=1)
    shown = [
        leading_genes(
            networks.values, networks.bounds, networks.conditions, genes, statistic == "signed"
        )
        for genes in scan.pathways
    ]
    result = partial(_result, specification, inputs, z, pairing, shown)
    is_tested = bool(specification.resamples) and not inputs.overlap.prevents_test
    yield replace(result(Assessment.pending(table)), complete=not is_tested)
    if is_tested:
        resamples, seed = specification.resamples, specification.seed
        assessment = assess(scan, table, inputs.usable, DrawCounts.of(resamples, len(table)), seed)
        if specification.edge_interval:
            assessment.table[["edge_ci_low", "edge_ci_high"]] = edge_intervals(
                scan, resamples, seed
            )
        yield result(assessment)


def warm_up() -> None:
    rng, genes = np.random.default_rng(0), np.arange(5)
    groups = [
        ConditionValues(values=rng.random((5, 5)), rows=genes, columns=genes) for _ in range(4)
    ]
    networks, _ = standardise(groups, 2)
    preservation.observed(networks, [genes], "edges", Runner(workers=1))
    preservation.redrawn(networks, genes, "edges", unchanged(networks))


def _without_flat(
    inputs: PreparedStudies, observed: np.ndarray
) -> tuple[PreparedStudies, np.ndarray]:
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
    left = note("pathways", "{n:#pathway} left out: {reason}.", n=(~defined).sum(), reason=_FLAT)
    return replace(inputs, pathways=measured, notes=[*inputs.notes, left]), observed[defined]


def _result(
    specification: Agreement,
    inputs: PreparedStudies,
    z: np.ndarray,
    pairing: np.ndarray,
    shown: list[np.ndarray],
    assessment: Assessment,
) -> Result:
    order = assessment.order()
    table, z, pairing = (
        assessment.table.iloc[order].reset_index(drop=True),
        z[order],
        pairing[order],
    )
    table["listed_genes"] = table.pop("listed_genes")
    used, members = np.unique(np.concatenate([shown[n] for n in order]), return_inverse=True)
    design, ids = inputs.design(), table["pathway"].to_numpy()
    tables = {
        "pathways": table,
        "conditions": condition_table(z, pairing, design["labels"], ids),
        "pathways_left_out": inputs.pathways.left_out.reset_index(drop=True),
        "identifiers": inputs.identifiers,
    }
    if assessment.equal_pairing is not None:
        tables["conditions"]["equal_size_probability"] = assessment.equal_pairing[order].ravel()
    if assessment.curve is not None:
        tables["lambda_by_samples"] = curve_table(assessment.curve[order], table, inputs.networks)
    if len(inputs.overlap.table):
        tables["shared_samples"] = inputs.overlap.table
    if z.size <= MAX_LISTED_CELLS:
        tables["preservation"] = preservation_table(z, design["labels"], ids)
    return Result(
        summary=summary(tables, len(inputs.studies), not inputs.overlap.prevents_test)
        + sentences(each for each in inputs.notes if each.caution),
        account=sentences(inputs.notes),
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
    )
