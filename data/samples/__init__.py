"""What is known of a matrix's samples: their names, their sheet, and its columns' roles."""

from dataclasses import dataclass

import pandas as pd

from reproscope.data.content import Matrix, Sheet
from reproscope.data.errors import InputError
from reproscope.data.notes import sentences
from reproscope.data.samples import labels
from reproscope.data.samples.join import join_sheet
from reproscope.data.samples.labels import as_numbers
from reproscope.data.samples.names import conditions_from_names
from reproscope.data.samples.roles import find_column, guess_column, guess_role
from reproscope.data.wording import listing

# All below is for callers that do not yet use a Dataset.
__all__ = ["Annotations", "as_numbers", "conditions_from_names", "find_column", "guess_column"]


@dataclass(frozen=True, kw_only=True, eq=False)
class Annotations:
    table: pd.DataFrame
    key: str
    account: list[str]


def annotate(
    matrix: Matrix, sheet: Sheet | None, *, matrix_name: str, sheet_name: str, noun: str = "sample"
) -> Annotations:
    if sheet is None:
        sheet, sheet_name = matrix.sheet, matrix_name
    if sheet is None:
        raise InputError(
            f"{matrix_name} says nothing about its samples. Add a sample sheet: a table with a "
            "row for each sample, giving its name and its condition."
        )
    found = join_sheet(
        matrix.samples, sheet, matrix_name=matrix_name, sheet_name=sheet_name, noun=noun
    )
    return Annotations(table=found.table, key=found.key, account=sentences(found.notes))


def likely_condition(found: Annotations) -> str | None:
    return guess_role("condition", found.table.drop(columns=found.key))


def condition_column(found: Annotations, wanted: str | None, *, sheet_name: str) -> str:
    if wanted:
        return find_column(found.table, wanted, sheet_name=sheet_name)
    if (column := likely_condition(found)) is None:
        raise InputError(
            f"It is not clear which column of {sheet_name} holds the conditions. Choose one "
            f"(--condition on the command line) of {listing(found.table.columns, 30)}."
        )
    return column


def unify_labels(column: pd.Series) -> tuple[pd.Series, list[str]]:
    unified, notes = labels.unify_labels(column)
    return unified, sentences(notes)
