"""From the files of a specification to networks and pathways, with an account of each step."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from reproscope.compute.agreement.conditions import Conditions, pair_conditions
from reproscope.compute.agreement.overlap import Overlap, find_overlap
from reproscope.compute.agreement.pathways import Measured, align_matrices, measure
from reproscope.compute.agreement.samples import Samples, describe
from reproscope.compute.agreement.scale import rescaled
from reproscope.compute.agreement.specification import Agreement
from reproscope.compute.agreement.stats.networks import (
    MOST_MISSING,
    GeneChecks,
    Group,
    Networks,
    standardise,
    without_samples,
)
from reproscope.compute.core.runner import usable_cores
from reproscope.compute.core.specification import Context
from reproscope.data.content import Load, Matrix, load_as
from reproscope.data.errors import InputError
from reproscope.data.wording import count, listing

MAX_MATRIX_CELLS = 2 * 10**8  # pathways × networks²


@dataclass(frozen=True, kw_only=True, eq=False)
class Inputs:
    networks: Networks
    genes: list[str]  # the rows of the networks
    usable: np.ndarray  # of those rows
    overlap: Overlap
    conditions: Conditions
    samples: list[Samples]
    pathways: Measured
    studies: list[str]
    scales: list[str]
    identifiers: pd.DataFrame  # what became of each one that was not used as it stood
    account: list[str]

    def design(self) -> dict[str, Any]:
        return {
            "studies": self.studies,
            "labels": self.conditions.labels,
            "sizes": np.diff(self.networks.bounds).reshape(len(self.studies), -1).tolist(),
        }

    def preview(self) -> dict[str, Any]:
        pathways = pd.concat([self.pathways.table.assign(reason=""), self.pathways.left_out])
        return self.design() | {
            "genes": len(self.usable),
            "pathways": pathways.to_dict("list"),
            "account": self.account,
        }


def preview(specification: Agreement, context: Context) -> dict[str, Any]:
    return prepare(specification, context.load).preview()


def prepare(specification: Agreement, load: Load) -> Inputs:
    studies = specification.studies
    matrices = [load_as(Matrix, study.matrix, load) for study in studies]
    samples = [describe(study, load) for study in studies]
    conditions = pair_conditions(specification, samples)
    alignment = align_matrices([study.matrix for study in studies], specification.mapping, load)
    if len(alignment.shared) < specification.pathways.smallest:
        raise alignment.mismatch()

    account, groups, scales = [], [], []
    for n, (study, matrix, own) in enumerate(zip(studies, matrices, samples, strict=True)):
        shape = f"{count(len(matrix.features), 'row')} and {count(len(matrix.samples), 'sample')}"
        account.append(
            f"{study.matrix.name} has {shape}; column “{own.condition_column}” gives the "
            "conditions."
        )
        account += _reading_notes(study.matrix.name, matrix.notes)
        account += _reading_notes(study.sheet.name, load(study.sheet).notes) if study.sheet else []
        insides = [own.conditions == labels[n] for labels in conditions.labels]
        rows = np.array([alignment.rows[n][gene] for gene in alignment.shared])
        logged = rescaled(matrix.values, rows, own.columns[np.any(insides, 0)], study)
        account += own.account + logged.account
        scales.append(logged.scale)
        values = np.ascontiguousarray(logged.values)  # once, and not for each network and chunk
        groups += [
            Group(
                values=values,
                rows=logged.rows,
                columns=own.columns[inside],
                spearman=study.correlation == "spearman",
                covariates=own.covariates[:, inside],
                donors=None if own.donors is None else own.donors[inside],
            )
            for inside in insides
        ]
    networks, checks = standardise(groups, len(conditions.labels), usable_cores())
    overlap = Overlap.none()
    if checks.usable.sum() >= specification.pathways.smallest:
        overlap = find_overlap(networks, checks, groups, studies, matrices)
    if overlap.left_out.any():
        groups = without_samples(groups, overlap.left_out)
        networks, checks = standardise(groups, len(conditions.labels), usable_cores())
    genes = np.array(alignment.shared, dtype=object)
    unusable, gene_account = _unusable(genes, checks)
    if checks.usable.sum() < specification.pathways.smallest:
        raise InputError(
            f"Only {count(checks.usable.sum(), 'shared gene')} can be used. "
            f"{' '.join(gene_account)} Leave out the conditions with the most gaps, or check the "
            "files."
        )
    row_of = {genes[row]: row for row in np.flatnonzero(checks.usable).tolist()}
    pathways = measure(specification.pathways, alignment, row_of, load)
    _require_few_enough(len(pathways.genes), networks.count)
    if file := specification.pathways.file:
        account += _reading_notes(file.name, load(file).notes)
    return Inputs(
        networks=networks,
        genes=alignment.shared,
        usable=np.flatnonzero(checks.usable),
        overlap=overlap,
        conditions=conditions,
        samples=samples,
        pathways=pathways,
        studies=[study.matrix.name for study in studies],
        scales=scales,
        identifiers=pd.concat([alignment.table, unusable], ignore_index=True),
        account=account
        + conditions.account
        + overlap.account
        + alignment.account
        + gene_account
        + pathways.account,
    )


def _reading_notes(file: str, notes: list[str]) -> list[str]:
    return [f"{file}: {note}" for note in notes]


def _require_few_enough(pathways: int, networks: int) -> None:
    if pathways * networks**2 > MAX_MATRIX_CELLS:
        raise InputError(
            f"{pathways:,} pathways in {networks:,} networks are too many for one run. "
            f"Choose at most {MAX_MATRIX_CELLS // networks**2:,} pathways at a time."
        )


def _unusable(genes: np.ndarray, checks: GeneChecks) -> tuple[pd.DataFrame, list[str]]:
    reasons = {
        f"over {MOST_MISSING:.0%} missing in a condition": genes[checks.too_missing],
        "constant in a condition": genes[checks.constant],
    }
    account = [
        f"{count(len(names), 'shared gene')} left out as {reason} ({listing(names, 3)})."
        for reason, names in reasons.items()
        if len(names)
    ]
    if gaps := checks.gaps[checks.usable].sum():
        account.append(f"{count(gaps, 'missing value')} took the gene's mean in that condition.")
    records = [
        ("", name, name, f"left out: {reason}")
        for reason, names in reasons.items()
        for name in names
    ]
    return pd.DataFrame(records, columns=["file", "identifier", "matched_to", "outcome"]), account
