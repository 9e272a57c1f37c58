"""What is known of each single cell: from its file, and from a sheet of barcodes or of donors."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from reproscope.data.content import Cells, Matrix, Sheet
from reproscope.data.dataset_source import DatasetSource, ScaleKind
from reproscope.data.notes import Note, note
from reproscope.data.samples.files import file_labels
from reproscope.data.samples.join import join_sheet
from reproscope.data.samples.names import match_names
from reproscope.data.samples.roles import guess_role
from reproscope.data.scale import detect_scale

KEY = "cell"
_BARCODE = r"(?s)^(.*?)([ACGT]{12,})(.*)$"
_FEWEST_REPEATS = 5  # sorted populations have a type and a donor too, but only once each
_MOST_LABELS = 20_000


def have_donors(matrix: Matrix, sheet: Sheet | None) -> bool:
    """Whether its columns are cells of known types and donors, and so not independent."""
    if not (sheet := sheet or matrix.sheet):
        return False
    columns = [guess_role("cell_type", sheet.table), guess_role("donor", sheet.table)]
    if not all(columns) or sheet.table.value_counts(columns).mean() < _FEWEST_REPEATS:
        return False
    some = matrix.values[:: 1 + matrix.values.size // 100_000]
    return bool(np.mean(some == 0) > 0.2)


def as_cells(content: Matrix | Cells) -> Cells:
    if isinstance(content, Cells):
        return content

    def add_up(groups: np.ndarray) -> np.ndarray:
        order = np.flatnonzero(groups >= 0)
        order = order[np.argsort(groups[order], kind="stable")]
        starts = np.flatnonzero(np.diff(groups[order], prepend=-1))
        blocks = np.array_split(content.values, 1 + content.values.size // 2**22)
        return np.concatenate([np.add.reduceat(b[:, order], starts, axis=1) for b in blocks])

    return Cells(
        features=content.features,
        samples=content.samples,
        scale=detect_scale(content.values).kind,
        add_up=add_up,
        feature_label=content.feature_label,
        other_ids=content.other_ids,
        sheet=content.sheet,
    )


def summed(cells: Cells, groups: np.ndarray, samples: list[str], scale: ScaleKind) -> Matrix:
    """Counts are added up; other values are averaged."""
    values = cells.add_up(groups)
    if scale != "counts":
        values = values / np.bincount(groups[groups >= 0])
    if not np.isfinite(values).all():
        values = np.where(np.isfinite(values), values, np.nan)
    return Matrix(
        features=cells.features,
        samples=samples,
        values=np.ascontiguousarray(values),
        feature_label=cells.feature_label,
        other_ids=cells.other_ids,
    )


def describe_cells(
    source: DatasetSource, contents: Sequence[Cells], sheet: Sheet | None
) -> tuple[pd.DataFrame, list[Note]]:
    """A row for each cell that the sheet covers, indexed by its place among all files' cells."""
    names = [matrix.name for matrix in source.matrices]
    tables, notes, first = [], [], 0
    for cells, name, label in zip(contents, names, file_labels(names), strict=True):
        table = pd.DataFrame({KEY: pd.array(cells.samples, dtype="str")})
        if cells.sheet:
            own = cells.sheet.table.drop(columns=cells.sheet.sample_column)
            table = table.join(own.rename(columns={KEY: f"{KEY} (2)"}))
        if sheet and source.sheet:
            table, joined = _join(table, sheet, name, label, source.sheet.name)
            notes += joined
        if len(contents) > 1:
            table[KEY] = f"{label}_" + table[KEY]
        tables.append(table.set_axis(table.index + first))
        first += len(cells.samples)
    if len(tables) == 1:
        return tables[0], notes
    return pd.concat([table.astype("str") for table in tables]).fillna(""), notes


def _join(
    own: pd.DataFrame, sheet: Sheet, name: str, label: str, sheet_name: str
) -> tuple[pd.DataFrame, list[Note]]:
    """The sheet's columns replace those of the same name."""
    by, noun, names = KEY, "cell", own[KEY]
    if key := sheet.sample_column:
        rows = _rows_of_cells(names, sheet.table, key, label)
        if len(rows):
            sheet = replace(sheet, table=rows)
        elif column := _column_described(own.assign(file=label), sheet.table[key]):
            by, noun, names = column, "label", own.assign(file=label)[column].astype("str")
    codes, distinct = pd.factorize(names)
    joined = join_sheet(
        distinct.tolist(), sheet, matrix_name=name, sheet_name=sheet_name, noun=noun
    )
    covered = np.isin(codes, joined.table.index)
    facts = joined.table.drop(columns=joined.key) if by == KEY else joined.table
    facts = facts.rename(columns={KEY: f"{KEY} (2)"}).loc[codes[covered]]
    table = own[covered].drop(columns=[column for column in facts if column in own])
    notes = joined.notes
    if by != KEY:
        template = "It describes the cells of {name} by their {by}."
        notes = [note("cells", template, file=sheet_name, name=name, by=by), *notes]
    return table.join(facts.set_axis(table.index)), notes


def _rows_of_cells(cells: pd.Series, table: pd.DataFrame, key: str, label: str) -> pd.DataFrame:
    """The rows about this file's cells, with their names spelled as the file has them."""
    if table[key].duplicated().any():  # barcodes recur from one sample to the next
        for column in table:
            values = table[column].unique().tolist()
            if len(values) <= _MOST_LABELS and (found := match_names([label], values)):
                table = table[table[column] == values[found[0][0]]]
                break
    if (exact := table[key].isin(cells)).any():
        return table[exact]
    # Merging samples adds something to each barcode, such as "P1_" or "-2", for each its own.
    own = cells.str.extract(_BARCODE)[1]
    spelled = pd.Series(cells.to_numpy(), own)[
        (own.notna() & ~own.duplicated(keep=False)).to_numpy()
    ]
    parts = table[key].str.extract(_BARCODE)
    additions = (parts[0] + " " + parts[2])[parts[1].isin(spelled.index)]
    if additions.empty:
        return table[:0]
    rows = additions.index[additions == additions.mode()[0]]
    return table.loc[rows].assign(**{key: spelled[parts[1][rows]].to_numpy()})


def _column_described(own: pd.DataFrame, names: pd.Series) -> str | None:
    """The file's column, such as the donor, of whose labels the sheet lists the largest share."""
    shares = {}
    for column in own.columns.drop(KEY):
        if len(labels := own[column].unique().tolist()) <= _MOST_LABELS:
            found = len(match_names(labels, names.tolist()))
            shares[column] = found / len(labels), found
    best = max(shares, key=shares.__getitem__)
    return best if shares[best][0] >= 0.5 else None
