"""From the files of a specification to networks and pathways, with an account of each step."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from reproscope.compute.agreement.conditions import Conditions, pair_conditions
from reproscope.compute.agreement.overlap import Overlap, find_overlap
from reproscope.compute.agreement.pathways import Measured, align_studies, coverage, measure
from reproscope.compute.agreement.samples import Samples, dataset_of, describe, logged
from reproscope.compute.agreement.specification import Agreement, Coverage, Study
from reproscope.compute.agreement.stats.networks import (
    MOST_MISSING,
    ConditionValues,
    GeneChecks,
    Networks,
    standardise,
    study_pairs,
    without_samples,
)
from reproscope.compute.core.runner import usable_cores
from reproscope.compute.core.specification import Context
from reproscope.data.content import Load
from reproscope.data.errors import InputError
from reproscope.data.notes import Note, note, sentences
from reproscope.data.wording import count

MAX_MATRIX_CELLS = 2 * 10**8  # pathways × networks²


@dataclass(frozen=True, kw_only=True, eq=False)
class PreparedStudies:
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
    notes: list[Note]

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
            "account": sentences(self.notes),
        }


def preview(specification: Agreement | Coverage, context: Context) -> dict[str, Any]:
    if isinstance(specification, Agreement):
        return prepare(specification, context.load).preview()
    datasets = [dataset_of(study, context.load) for study in specification.studies]
    return coverage(align_studies(datasets, specification.mapping, context.load))


def prepare(specification: Agreement, load: Load) -> PreparedStudies:
    studies = specification.studies
    samples = [describe(study, load) for study in studies]
    conditions = pair_conditions(specification, samples)
    alignment = align_studies([own.dataset for own in samples], specification.mapping, load)
    if len(alignment.shared) < specification.pathways.smallest:
        raise alignment.mismatch()

    notes, groups, scales, names = list[Note](), [], [], list[str]()
    for n, (study, own) in enumerate(zip(studies, samples, strict=True)):
        places = [np.flatnonzero(own.conditions == labels[n]) for labels in conditions.labels]
        dataset, ends = own.dataset.subset(np.concatenate(places)), np.cumsum([*map(len, places)])
        rows = np.array([alignment.rows[n][gene] for gene in alignment.shared])
        values, scale, rescaled = logged(study, dataset, rows)
        template = "{rows:#row}, and {n:#sample} that are used; “{column}” gives the conditions."
        size, column = (len(dataset.features), len(dataset.samples)), dataset.roles["condition"]
        notes.append(
            note("samples", template, file=study.name, rows=size[0], n=size[1], column=column)
        )
        notes += own.notes + rescaled
        names += dataset.samples
        scales.append(scale)
        groups += [
            ConditionValues(
                values=values,
                rows=np.arange(len(rows)),
                columns=np.arange(end - len(inside), end),
                spearman=study.correlation == "spearman",
                covariates=own.covariates[:, inside],
                donors=None if own.donors is None else own.donors[inside],
            )
            for inside, end in zip(places, ends, strict=True)
        ]
    notes += _shared_donors(studies, samples)
    networks, checks = standardise(groups, len(conditions.labels), usable_cores())
    overlap = Overlap.none()
    if checks.usable.sum() >= specification.pathways.smallest:
        overlap = find_overlap(networks, np.flatnonzero(checks.usable), names)
    if overlap.left_out.any():
        groups = without_samples(groups, overlap.left_out)
        networks, checks = standardise(groups, len(conditions.labels), usable_cores())
    genes = np.array(alignment.shared, dtype=object)
    unusable, gene_notes = _unusable(genes, checks)
    if checks.usable.sum() < specification.pathways.smallest:
        raise InputError(
            f"Only {count(checks.usable.sum(), 'shared gene')} can be used. "
            f"{' '.join(sentences(gene_notes))} Leave out the conditions with the most gaps, or "
            "check the files."
        )
    row_of = {genes[row]: row for row in np.flatnonzero(checks.usable).tolist()}
    pathways = measure(specification.pathways, alignment, row_of, load)
    _require_few_enough(len(pathways.genes), networks.count)
    if file := specification.pathways.file:
        notes += [each.about(file.name) for each in load(file).notes]
    return PreparedStudies(
        networks=networks,
        genes=alignment.shared,
        usable=np.flatnonzero(checks.usable),
        overlap=overlap,
        conditions=conditions,
        samples=samples,
        pathways=pathways,
        studies=[study.name for study in studies],
        scales=scales,
        identifiers=pd.concat([alignment.table, unusable], ignore_index=True),
        notes=[
            *notes,
            *conditions.notes,
            *overlap.notes,
            *alignment.notes,
            *gene_notes,
            *pathways.notes,
        ],
    )


def _shared_donors(studies: Sequence[Study], samples: Sequence[Samples]) -> Iterator[Note]:
    """In parts of one file, a donor's name means one person. In two files it may not."""
    donors = [own.dataset.labels("donor") for own in samples]
    for a, b in study_pairs(len(studies)):
        one, other = donors[a], donors[b]
        if studies[a].matrices != studies[b].matrices or one is None or other is None:
            continue
        if shared := sorted(set(one) & set(other) - {""}):
            template = (
                "{a} and {b} share {donors:#donor} ({donors:&3}), so what recurs may be particular "
                "to those donors."
            )
            names = studies[a].name, studies[b].name
            yield note("samples", template, caution=True, a=names[0], b=names[1], donors=shared)


def _require_few_enough(pathways: int, networks: int) -> None:
    if pathways * networks**2 > MAX_MATRIX_CELLS:
        raise InputError(
            f"{pathways:,} pathways in {networks:,} networks are too many for one run. "
            f"Choose at most {MAX_MATRIX_CELLS // networks**2:,} pathways at a time."
        )


def _unusable(genes: np.ndarray, checks: GeneChecks) -> tuple[pd.DataFrame, list[Note]]:
    reasons = {
        f"over {MOST_MISSING:.0%} missing in a condition": genes[checks.too_missing],
        "constant in a condition": genes[checks.constant],
    }
    template = "{names:#shared gene} left out as {reason} ({names:&3})."
    notes = [
        note("values", template, names=names, reason=reason)
        for reason, names in reasons.items()
        if len(names)
    ]
    if gaps := checks.gaps[checks.usable].sum():
        template = "{n:#missing value} took the gene's mean in that condition."
        notes.append(note("values", template, n=gaps))
    records = [
        ("", name, name, f"left out: {reason}")
        for reason, names in reasons.items()
        for name in names
    ]
    return pd.DataFrame(records, columns=["file", "identifier", "matched_to", "outcome"]), notes
