"""Finds each sample's row in a sheet."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from reproscope.data.content import Sheet
from reproscope.data.errors import InputError
from reproscope.data.notes import Note, note
from reproscope.data.samples.names import match_names, short_name, with_nearest
from reproscope.data.spelling import label_key
from reproscope.data.wording import count, listing, shorten


@dataclass(frozen=True, kw_only=True, eq=False)
class Joined:
    table: pd.DataFrame  # text; a row per matched sample, indexed by its column in the matrix
    key: str  # the column that names the samples
    notes: list[Note]


def join_sheet(
    samples: Sequence[str],
    sheet: Sheet,
    *,
    matrix_name: str,
    sheet_name: str,
    noun: str = "sample",
    keep: bool = False,
) -> Joined:
    """With `keep`, the caller keeps the samples that have no row, and the notes say so."""
    if sheet.sample_column is None:
        return _by_position(samples, sheet.table, matrix_name, sheet_name)
    key, found = best_column(samples, sheet.table, sheet.sample_column)
    names = sheet.table[key].tolist()
    used = {row for rows in found.values() for row in rows}
    spare = sorted({name for row, name in enumerate(names) if row not in used and name})
    absent = sorted(name for column, name in enumerate(samples) if column not in found)
    if not found:
        raise InputError(
            f"No column of {sheet_name} names the {noun}s of {matrix_name}. The matrix has "
            f"{with_nearest(absent, spare)}; the sheet's column {shorten(key)} has "
            f"{listing(spare, 3)}. Use the same names in both files, or check that they belong "
            "together and that the matrix's orientation is right."
        )
    _refuse_conflicts(sheet.table, key, found, sheet_name)
    columns = sorted(found)
    rows = [found[column][0] for column in columns]
    pairs = sorted((samples[c], names[r]) for c, r in zip(columns, rows, strict=True))
    respelled = [f"{short_name(sample)} = {name}" for sample, name in pairs if sample != name]
    notes = []

    def say(file: str, template: str, amount: int, **facts: object) -> None:
        if amount:
            template = template.replace("NOUN", noun)
            notes.append(note("samples", template, file=file, caution=False, n=amount, **facts))

    matched = "{n:#NOUN} matched to column {key} of {sheet}"
    despite = ", {respelled:,} despite another spelling ({examples})." if respelled else "."
    how = {"respelled": len(respelled), "examples": listing(respelled, 2)}
    say(matrix_name, matched + despite, len(found), key=key, sheet=sheet_name, **how)
    say(sheet_name, "{n:#repeated row} counted once.", len(used) - len(set(rows)))
    template = "{n:#NOUN} left out for having no row in {sheet}: {examples}."
    if keep:
        template = "{n:#NOUN} with no row in {sheet} kept for all that needs no class: {examples}."
    say(matrix_name, template, len(absent), sheet=sheet_name, examples=with_nearest(absent, spare))
    template = "{n:#NOUN} not in {matrix}: {examples}."
    say(sheet_name, template, len(spare), matrix=matrix_name, examples=with_nearest(spare, absent))
    return Joined(table=sheet.table.iloc[rows].set_axis(columns), key=key, notes=notes)


def best_column(
    samples: Sequence[str], table: pd.DataFrame, likeliest: str
) -> tuple[str, dict[int, list[int]]]:
    best = likeliest, match_names(samples, table[likeliest].tolist())
    for column in sorted(table):
        if table[column].nunique() > len(best[1]) and len(best[1]) < len(samples):
            found = match_names(samples, table[column].tolist())
            # A few chance hits, as of ages on samples 1 to 40, do not make a column the key.
            if len(found) > max(len(best[1]), min(len(samples), len(table)) / 2):
                best = column, found
    return best


def _by_position(
    samples: Sequence[str], table: pd.DataFrame, matrix_name: str, sheet_name: str
) -> Joined:
    if len(table) != len(samples):
        raise InputError(
            f"{sheet_name} has {count(len(table), 'label')} and no sample names, but "
            f"{matrix_name} has {count(len(samples), 'sample')}. Give one label for each sample, "
            "in the matrix's order, or use a sheet that names them."
        )
    template = "{sheet} names no samples, so its labels follow the order of {matrix}."
    notes = [note("samples", template, sheet=sheet_name, matrix=matrix_name)]
    table = table.reset_index(drop=True).assign(sample=samples)
    return Joined(table=table, key="sample", notes=notes)


def _refuse_conflicts(
    table: pd.DataFrame, key: str, found: dict[int, list[int]], sheet_name: str
) -> None:
    for rows in (rows for rows in found.values() if len(rows) > 1):
        for column in table:
            values = table[column].iloc[rows]
            if len(set(map(label_key, values))) > 1:
                raise InputError(
                    f"{sheet_name} lists sample {shorten(table[key].iloc[rows[0]])} "
                    f"{len(rows)} times, and its rows differ in column {shorten(column)}: "
                    f"{listing(value or 'empty' for value in sorted(set(values)))}. "
                    "Keep one row for each sample."
                )
