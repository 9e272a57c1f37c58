"""Reads a pasted rater table."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from reproscope.compute.agreement.options import MAX_CONDITIONS
from reproscope.compute.core.specification import Context
from reproscope.compute.kappa.specification import LambdaKappa
from reproscope.compute.kappa.stats.raters import measures
from reproscope.compute.tables.names import names_of, pair_names
from reproscope.data.errors import InputError
from reproscope.data.notes import Note, note, sentences
from reproscope.data.reading.labelled import LabelledTable, read_labelled
from reproscope.data.wording import shorten

_NAME = "The rater table"


@dataclass(frozen=True, eq=False)
class Ratings:
    counts: np.ndarray  # with the same categories in the rows and in the columns
    rows: list[str]
    columns: list[str]
    notes: list[Note]


def preview(specification: LambdaKappa, context: Context) -> dict[str, Any]:
    if not specification.table.strip():
        return {}
    ratings = read_ratings(specification.table)
    return measures(ratings.counts[None]).iloc[0].to_dict() | {"account": sentences(ratings.notes)}


def read_ratings(text: str) -> Ratings:
    return as_ratings(read_labelled(text, _NAME, counts=True))


def as_ratings(table: LabelledTable, find_totals: bool = True) -> Ratings:
    (rows, columns), notes = names_of(table, _NAME), list(table.notes)
    if not 2 <= len(rows) <= MAX_CONDITIONS:
        raise InputError(f"{_NAME} should be square, with 2 to {MAX_CONDITIONS} categories.")
    if blanks := np.isnan(table.values).sum():
        notes.append(note("values", "{n:#blank cell} taken as 0.", n=blanks))
    values = np.where(np.isnan(table.values), 0, table.values)
    if bad := np.argwhere((values < 0) | (values > 1e12) | (values != values.round())).tolist():
        row, column = bad[0]
        raise InputError(
            f"{_NAME}, row {shorten(rows[row])}, column {shorten(columns[column])} has "
            f"“{values[row, column]:g}”, which is not a count. Use whole numbers from 0 up."
        )
    counts = values.astype(np.int64)
    if find_totals and len(rows) > 2 and _has_margins(counts):
        counts, rows, columns = counts[:-1, :-1], rows[:-1], columns[:-1]
        notes.append(note("layout", "The last row and column hold totals, and were left out."))
    order, paired = pair_names(rows, columns, "the rater table's rows", "its columns")
    counts = counts[:, order]
    if counts.diagonal().max() == counts.sum():
        raise InputError(
            "κ is undefined for this table: it needs counts in more than one category."
        )
    return Ratings(counts, rows, [columns[n] for n in order], notes + paired)


def _has_margins(counts: np.ndarray) -> bool:
    """Whether the last row and column are totals, whatever they are called."""
    return all((table[:-1].sum(axis=0) == table[-1]).all() for table in (counts, counts.T))
