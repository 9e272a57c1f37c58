"""A study's samples: the condition, donor and covariates of each."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from reproscope.compute.agreement.specification import Study
from reproscope.data import samples
from reproscope.data.content import Load, Matrix, load_as, optional_sheet
from reproscope.data.errors import InputError
from reproscope.data.reading.names import names_batches, names_subjects
from reproscope.data.wording import count, listing

_DONOR_COLUMNS = [
    who + suffix
    for who in ("donor", "subject", "patient", "individual", "participant", "animal")
    for suffix in ("", " id")
]
_FEW_DONORS = 10


@dataclass(frozen=True, kw_only=True, eq=False)
class Samples:
    """Those that have a condition and every covariate, in the order of their names."""

    columns: np.ndarray  # of the matrix
    conditions: np.ndarray
    donors: np.ndarray | None
    covariates: np.ndarray  # a row for each number column and for each category
    condition_column: str
    donor_column: str | None
    covariate_columns: list[str]
    account: list[str]


def annotations(study: Study, load: Load) -> samples.Annotations:
    matrix, name = load_as(Matrix, study.matrix, load), study.matrix.name
    if study.sheet or (matrix.sheet and not study.assigned):
        sheet = optional_sheet(study.sheet, load)
        return samples.annotate(matrix, sheet, matrix_name=name, sheet_name=_sheet_name(study))
    labels = _assigned(study, matrix) or samples.conditions_from_names(matrix.samples)
    how = "were assigned by hand" if study.assigned else "come from the sample names"
    return samples.Annotations(
        table=pd.DataFrame({"sample": matrix.samples, "condition": labels}),
        key="sample",
        account=[f"{name} has no sample sheet, so its conditions {how}."],
    )


def likely_donor(found: samples.Annotations, condition: str | None) -> str | None:
    """Never the condition itself: resampling whole conditions would change nothing."""
    others = found.table[[column for column in found.table if column != condition]]
    column = samples.guess_column(others, _DONOR_COLUMNS)
    named = found.table[column][found.table[column] != ""] if column else pd.Series()
    return column if named.duplicated().any() else None


def describe(study: Study, load: Load) -> Samples:
    found, sheet_name = annotations(study, load), _sheet_name(study)
    names = np.array(load_as(Matrix, study.matrix, load).samples, dtype=object)
    table = found.table.iloc[np.argsort(names[found.table.index])]
    account = list(found.account)

    def column(wanted: str) -> str:
        return samples.find_column(table, wanted, sheet_name=sheet_name)

    def labels(name: str) -> pd.Series:
        unified, merged = samples.unify_labels(table[name])
        account.extend(f"{sheet_name}: {line}" for line in merged)
        return unified

    def lacking(name: str, missing: np.ndarray) -> np.ndarray:
        if missing.any():
            who = listing(names[table.index[missing]], 3)
            account.append(
                f"{sheet_name}: {count(missing.sum(), 'sample')} left out for having no {name} "
                f"({who})."
            )
        return missing

    condition = samples.condition_column(found, study.condition, sheet_name=sheet_name)
    conditions = labels(condition).to_numpy(dtype=object)
    kept = ~lacking(condition, conditions == "")

    covariate_columns = list(dict.fromkeys(map(column, study.covariates)))
    covariates = [np.empty((0, len(table)))]
    for name in covariate_columns:
        coded = names_batches(name) or names_subjects(name)  # batch 2 is not between 1 and 3
        numbers = None if coded else samples.as_numbers(table[name])
        if numbers is None:
            categories = labels(name)
            kept &= ~lacking(name, kept & (categories == "").to_numpy())
            covariates.append(pd.get_dummies(categories).to_numpy(dtype=float).T)
        else:
            kept &= ~lacking(name, kept & np.isnan(numbers))
            covariates.append(numbers[None])
        kind = "categories" if numbers is None else "a number"
        account.append(f"{study.matrix.name}: correlations are adjusted for {name}, as {kind}.")

    donor = (
        likely_donor(found, condition)
        if study.donor is None
        else study.donor and column(study.donor)
    )
    donors = _numbered(labels(donor)[kept]) if donor else None
    if donors is not None:
        account.append(_donor_account(study, str(donor), len(set(donors))))
    return Samples(
        columns=table.index.to_numpy()[kept],
        conditions=conditions[kept],
        donors=donors,
        covariates=np.concatenate(covariates)[:, kept],
        condition_column=condition,
        donor_column=donor or None,
        covariate_columns=covariate_columns,
        account=account,
    )


def _sheet_name(study: Study) -> str:
    return (study.sheet or study.matrix).name


def _assigned(study: Study, matrix: Matrix) -> list[str]:
    given: dict[str, str] = {}
    for condition, names in study.assigned:
        for name in names:
            if given.setdefault(name, condition) != condition:
                raise InputError(
                    f"Sample {name} of {study.matrix.name} is assigned to both {given[name]} and "
                    f"{condition}. Remove it from one of them."
                )
    return [given.get(name, "") for name in matrix.samples] if study.assigned else []


def _numbered(donors: pd.Series) -> np.ndarray:
    """In the order of the samples. One with no donor is its own."""
    numbers = pd.factorize(donors)[0]
    return np.where(donors == "", len(donors) + np.arange(len(donors)), numbers)


def _donor_account(study: Study, column: str, donors: int) -> str:
    line = f"{study.matrix.name}: resampling keeps together the samples of one {column}"
    warning = " So few cannot give reliable intervals." if donors < _FEW_DONORS else ""
    return f"{line} ({count(donors, 'donor')}).{warning}"
