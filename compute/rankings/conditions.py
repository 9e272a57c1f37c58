"""A dataset's samples as conditions and donors, and the contrast of two conditions."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd

from reproscope.compute.rankings.ranked import Ranked
from reproscope.compute.rankings.specification import RankedFile
from reproscope.compute.rankings.stats import voom
from reproscope.compute.rankings.stats.moderated_t import Contrast
from reproscope.compute.rankings.stats.profiles import group_means
from reproscope.compute.rankings.stats.scoring import MIN_SHARED
from reproscope.data.dataset import Dataset
from reproscope.data.errors import InputError
from reproscope.data.notes import Note, note
from reproscope.data.spelling import label_key
from reproscope.data.wording import count, listing, shorten


class Units(NamedTuple):
    """What is permuted: one donor's samples of one condition, or else each sample."""

    conditions: list[str]
    of_sample: np.ndarray  # each sample's unit
    condition: np.ndarray  # each unit's
    blocks: np.ndarray  # its donor, if that has several conditions; all others are one block
    notes: list[Note]


def labelled(dataset: Dataset, notes: list[Note]) -> Dataset:
    known = dataset.require("condition") != ""
    if not known.all():
        template = "{n:#sample} left out for having no condition."
        notes.append(note("samples", template, file=dataset.name, n=np.sum(~known)))
    return dataset.subset(known)


def units_of(dataset: Dataset) -> Units:
    conditions, condition = np.unique(dataset.require("condition"), return_inverse=True)
    donor, labels = np.arange(len(condition)), dataset.labels("donor")
    if labels is not None:
        donor = np.where(labels == "", donor, len(donor) + pd.factorize(labels, sort=True)[0])
    units, of_sample = np.unique(np.column_stack([donor, condition]), axis=0, return_inverse=True)
    crosses = np.bincount(units[:, 0])[units[:, 0]] > 1
    blocks = np.unique(np.where(crosses, units[:, 0], -1), return_inverse=True)[1]

    sizes = [f"{name} ({n})" for name, n in zip(conditions, np.bincount(condition), strict=True)]
    notes = [note("samples", "Samples by condition: {sizes:&12}.", file=dataset.name, sizes=sizes)]
    if labels is not None:
        template = (
            "{n:#donor} in column {column}. A donor's samples of one condition count as one"
            + (", and conditions are compared within donors." if crosses.any() else ".")
        )
        donors, column = len(set(donor)), dataset.roles["donor"]
        notes.append(note("samples", template, file=dataset.name, n=donors, column=column))
    return Units(conditions.tolist(), of_sample, units[:, 1], blocks, notes)


def of_contrast(
    file: RankedFile, wanted: tuple[str, str], dataset: Dataset, rows: np.ndarray, notes: list[Note]
) -> Ranked:
    """The model is fitted to the samples of the two conditions, and to all of the file's rows."""
    first, second = (_condition(dataset, name) for name in wanted)
    dataset = dataset.subset(np.isin(dataset.require("condition"), [first, second]))
    dataset, covariates = _covariates(dataset, file.covariates, notes)
    units = units_of(dataset)
    is_first = (np.array(units.conditions, object) == first)[units.condition]
    sign = -1 if file.top == "lowest" else 1
    design = (sign * is_first, units.blocks, group_means(covariates, units.of_sample[None])[0])
    _check_design(dataset.name, (first, second), *design)

    weights, kept = None, np.arange(len(dataset.features))
    if dataset.scale.kind == "counts":
        counts = pd.DataFrame(dataset.values().T).groupby(units.of_sample).sum().to_numpy()
        kept = np.flatnonzero(voom.expressed(counts, min(is_first.sum(), (~is_first).sum())))
        _check_counts(dataset, counts, kept, notes)
        values, weights = voom.voom(counts[:, kept], *design)
    else:
        logs, logged = dataset.log2(pseudocount=file.pseudocount)
        values = group_means(np.where(np.isinf(logs), np.nan, logs).T, units.of_sample[None])[0]
        notes += logged
    whole = Contrast.fit(values, *design, weights)
    model = whole.of_genes(pd.Index(kept).get_indexer(rows))
    effects, t, evidence = model.tests()

    steps = [
        f"{count(int(is_first.sum()), 'sample')} of {first} against {(~is_first).sum():,} of "
        f"{second}, ranked by moderated t",
        *(["of voom-weighted log counts, normalised by TMM"] * (weights is not None)),
        *(["within donors"] * bool(units.blocks.any())),
        *([f"adjusted for {listing(file.covariates, 9)}"] * bool(file.covariates)),
    ]
    first, second = (first, second)[::sign]
    return Ranked(
        file=dataset.name,
        names=[f"{first} vs {second}"],
        scores=t[None],
        how=", ".join([*steps, f"higher in {first} first"]),
        model=model,
        samples=dataset,
        evidence=evidence,
        effects=effects,
        effect_name="log fold change",
        notes=notes + units.notes[1:],
    )


def _condition(dataset: Dataset, wanted: str) -> str:
    tally = Counter(dataset.require("condition"))
    for key in (str, label_key):
        if found := [name for name in tally if key(name) == key(wanted)]:
            return found[0]
    raise InputError(
        f"{dataset.name} has no sample of “{shorten(wanted)}” in column "
        f"{dataset.roles['condition']}. Contrast two of {listing(sorted(tally), 30)}, or choose "
        "another column for the conditions."
    )


def _covariates(
    dataset: Dataset, columns: tuple[str, ...], notes: list[Note]
) -> tuple[Dataset, np.ndarray]:
    """The samples that have them all, and samples × numbers: a category is a 0 or 1."""
    parts = [np.empty((len(dataset.samples), 0))]
    for column in columns:
        if (numbers := dataset.numbers(column)) is not None:
            parts.append(numbers[:, None])
            continue
        labels, merged = dataset.categories(column)
        indicators = labels[:, None] == np.unique(labels)
        parts.append(np.where(labels[:, None] == "", np.nan, indicators))
        notes += merged
    values = np.hstack(parts)
    known = ~np.isnan(values).any(axis=1)
    if not known.any():
        raise InputError(f"No sample of {dataset.name} has a value for {listing(columns)}.")
    if not known.all():
        template = "{names:#sample} left out for lacking a covariate ({names:&3})."
        names = np.array(dataset.samples, object)[~known]
        notes.append(note("samples", template, file=dataset.name, names=names))
    return dataset.subset(known), values[known]


def _check_design(
    name: str, conditions: tuple[str, str], x: np.ndarray, blocks: np.ndarray, others: np.ndarray
) -> None:
    nuisance = np.column_stack([np.eye(blocks.max() + 1)[blocks], others - others.mean(axis=0)])
    nuisance /= np.abs(nuisance).max(axis=0).clip(1e-300)
    rank = np.linalg.matrix_rank(np.column_stack([nuisance, x]))
    if rank == len(x):
        raise InputError(
            f"{name} has too few independent samples of {listing(conditions)} ({len(x)} in all) "
            "to tell how genes vary. A contrast needs replicates, and more for each covariate."
        )
    if rank == np.linalg.matrix_rank(nuisance):
        raise InputError(
            f"In {name}, the covariates cannot be told from the difference between "
            f"{listing(conditions)}. Leave out the one that goes with the conditions."
        )


def _check_counts(
    dataset: Dataset, counts: np.ndarray, kept: np.ndarray, notes: list[Note]
) -> None:
    if len(kept) < MIN_SHARED or not counts[:, kept].any(axis=1).all():
        raise InputError(
            f"{dataset.name} has too few counts for a contrast: {count(len(kept), 'row')} reach "
            "about 10 in enough samples. Remove empty samples, or set another scale."
        )
    if low := counts.shape[1] - len(kept):
        template = "{n:#row} left out for having under about 10 counts in too many samples."
        notes.append(note("values", template, file=dataset.name, n=low))
