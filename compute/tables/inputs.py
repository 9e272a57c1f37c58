"""Reads a user's preservation matrix, or makes one of two tables of units."""

from dataclasses import dataclass

import numpy as np

from reproscope.compute.agreement.options import MAX_CONDITIONS
from reproscope.compute.agreement.stats.pairing import fisher_z
from reproscope.compute.tables.names import names_of, pair_names
from reproscope.compute.tables.specification import AgreementOfTables
from reproscope.data.content import Load, Matrix, load_as
from reproscope.data.errors import InputError
from reproscope.data.identifiers import align
from reproscope.data.notes import Note, note
from reproscope.data.reading.labelled import read_labelled
from reproscope.data.source import Source
from reproscope.data.wording import count

_FEWEST_UNITS = 4
_PASTED = "The pasted matrix"


@dataclass(frozen=True, kw_only=True)
class Preservation:
    z: np.ndarray
    variance: np.ndarray
    labels: list[list[str]]
    notes: list[Note]
    units: np.ndarray | None = None  # tables × conditions × units


def prepare(specification: AgreementOfTables, load: Load) -> Preservation:
    if specification.units:
        return _of_units(*specification.units, load)
    name = specification.preservation.name if specification.preservation else _PASTED
    values, labels, notes = _square(specification.preservation or specification.pasted, load)
    if specification.correlations:
        if np.abs(values).max() > 1:
            raise InputError(f"{name} has values beyond ±1, so they are not correlations.")
        values = fisher_z(values)
        notes.append(note("scale", "Correlations became Fisher's z.", file=name))
    errors = np.full(values.shape, specification.standard_error or 0.0)
    if source := specification.standard_errors:
        errors, own, read = _square(source, load)
        rows = [row for row, _ in labels], [row for row, _ in own]
        order, paired = pair_names(*rows, name, source.name)
        if (errors < 0).any():
            raise InputError(
                f"{source.name} needs a standard error of 0 or more for each cell of {name}."
            )
        errors, notes = errors[np.ix_(order, order)], notes + read + paired
    return Preservation(z=values, variance=errors**2, labels=labels, notes=notes)


def _square(given: Source | str, load: Load) -> tuple[np.ndarray, list[list[str]], list[Note]]:
    if isinstance(given, str):
        table, name = read_labelled(given, _PASTED), _PASTED
        values, (rows, columns), notes = table.values, names_of(table, name), table.notes
        _require_conditions(name, len(columns))
    else:
        matrix, name = _table(given, load), given.name
        values, rows, columns, notes = matrix.values, matrix.features, matrix.samples, matrix.notes
    if len(rows) != len(columns):
        raise InputError(
            f"{name} has {count(len(rows), 'row')} and {count(len(columns), 'column')} of numbers. "
            "It should be square, with the conditions' names in its first row and its first column."
        )
    if gaps := np.argwhere(~np.isfinite(values)).tolist():
        row, column = gaps[0]
        raise InputError(
            f"{name} has no number in row {rows[row]}, column {columns[column]}. Fill every cell, "
            "or remove that condition."
        )
    order, paired = pair_names(rows, columns, f"the rows of {name}", "its columns")
    labels = [[row, columns[n]] for row, n in zip(rows, order, strict=True)]
    return values[:, order], labels, [each.about(name) for each in notes] + paired


def _of_units(one: Source, other: Source, load: Load) -> Preservation:
    a, b = _table(one, load), _table(other, load)
    order, paired = pair_names(a.samples, b.samples, one.name, other.name)
    alignment = align([a, b], [one.name, other.name])
    if len(alignment.shared) < _FEWEST_UNITS:
        raise alignment.mismatch()
    rows_a, rows_b = ([rows[unit] for unit in alignment.shared] for rows in alignment.rows)
    units = np.stack([a.values[rows_a].T, b.values[rows_b].T[order]])
    whole = np.isfinite(units).all(axis=(0, 1))
    units = units[..., whole]
    if units.shape[-1] < _FEWEST_UNITS or not np.ptp(units, axis=-1).all():
        raise InputError(
            f"{one.name} and {other.name} need {_FEWEST_UNITS} shared rows with no gaps, and no "
            f"column may be constant over them. They have {units.shape[-1]:,} such rows."
        )
    notes = [each.about(s.name) for s, table in ((one, a), (other, b)) for each in table.notes]
    notes += paired + alignment.notes
    if not whole.all():
        notes.append(note("values", "{n:#unit} left out for a missing value.", n=(~whole).sum()))
    k = len(order)
    return Preservation(
        z=fisher_z(np.corrcoef(*units)[:k, k:]),
        variance=np.array(1 / (units.shape[-1] - 3)),
        labels=[[name, b.samples[n]] for name, n in zip(a.samples, order, strict=True)],
        notes=notes,
        units=units,
    )


def _table(source: Source, load: Load) -> Matrix:
    """Conditions are in the columns, whatever the reader would make of their names."""
    orientation = source.options.orientation or "samples in columns"
    matrix = load_as(Matrix, source.read_with(kind="matrix", orientation=orientation), load)
    _require_conditions(source.name, len(matrix.samples))
    return matrix


def _require_conditions(name: str, columns: int) -> None:
    if not 2 <= columns <= MAX_CONDITIONS:
        raise InputError(
            f"{name} has {count(columns, 'column')} of numbers; λ takes from 2 to "
            f"{MAX_CONDITIONS} conditions."
        )
