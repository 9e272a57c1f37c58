"""A study's samples: the condition, donor and covariates of each, and their values."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from reproscope.compute.agreement.options import ROLES
from reproscope.compute.agreement.specification import Study
from reproscope.data.content import Load
from reproscope.data.dataset import Dataset, load_dataset
from reproscope.data.dataset_source import DatasetSource
from reproscope.data.errors import InputError
from reproscope.data.notes import Note, note

_SUMS_OF_CELLS = 60  # in each condition: a network needs many samples
_FEW_DONORS = 10


@dataclass(frozen=True, kw_only=True, eq=False)
class Samples:
    """Those that have a condition and every covariate, in the order of their names."""

    dataset: Dataset
    conditions: np.ndarray
    donors: np.ndarray | None
    covariates: np.ndarray  # a row for each number column and for each category
    covariate_columns: list[str]
    notes: list[Note]


def dataset_of(study: DatasetSource, load: Load) -> Dataset:
    return load_dataset(study, load, ROLES, replicates=_SUMS_OF_CELLS)


def describe(study: Study, load: Load) -> Samples:
    dataset = dataset_of(study, load)
    dataset = dataset.subset(np.argsort(np.array(dataset.samples, dtype=object), kind="stable"))
    conditions, kept = dataset.require("condition"), np.ones(len(dataset.samples), bool)
    notes = list(dataset.notes)

    def require(column: str, missing: np.ndarray) -> None:
        if names := np.array(dataset.samples)[kept & missing].tolist():
            template = "{names:#sample} left out for having no {column} ({names:&3})."
            notes.append(
                note("samples", template, file=dataset.sheet_name, names=names, column=column)
            )
        kept[missing] = False

    require(dataset.roles["condition"], conditions == "")
    columns = list(dict.fromkeys(map(dataset.column, study.covariates)))
    covariates = [np.empty((0, len(kept)))]
    for column in columns:
        if (numbers := dataset.numbers(column)) is None:
            categories, merged = dataset.categories(column)
            notes += merged
            require(column, categories == "")
            covariates.append(pd.get_dummies(categories).to_numpy(dtype=float).T)
        else:
            require(column, np.isnan(numbers))
            covariates.append(numbers[None])
        kind = "categories" if numbers is None else "a number"
        template = "Correlations are adjusted for {column}, as {kind}."
        notes.append(note("method", template, file=study.name, column=column, kind=kind))

    dataset = dataset.subset(kept)
    if (donors := dataset.labels("donor")) is not None:
        # One with no donor is its own.
        donors = np.where(
            donors == "", len(donors) + np.arange(len(donors)), pd.factorize(donors)[0]
        )
        n, column = len(set(donors)), dataset.roles["donor"]
        template = "Resampling keeps together the samples of one {column} ({n:#donor})."
        template += " So few cannot give reliable intervals, and may be too few for a small p." * (
            few := n < _FEW_DONORS
        )
        notes.append(note("method", template, file=study.name, caution=few, column=column, n=n))
    return Samples(
        dataset=dataset,
        conditions=conditions[kept],
        donors=donors,
        covariates=np.concatenate(covariates)[:, kept],
        covariate_columns=columns,
        notes=notes,
    )


def logged(study: Study, dataset: Dataset, rows: np.ndarray) -> tuple[np.ndarray, str, list[Note]]:
    """Correlations of unlogged values are ruled by a few large ones. Also names the new scale."""
    scale = dataset.scale
    if study.scale in ("counts", "unlogged") and not scale.needs_log:
        raise InputError(
            f"{study.name} has negative values ({scale.negative:.0%} of all), so its logarithm "
            "cannot be taken. It is probably on a log scale already: say so, or let it be detected."
        )
    if scale.kind != "counts" and not scale.needs_log:
        return dataset.values(rows), "", []
    values, notes = dataset.log2(rows)
    unit = "counts per million" if scale.kind == "counts" else "value"
    return values, f"log2(1 + {unit})", notes
