"""The one way from files to an analysis: a matrix, its joined sheet, roles, scale and notes."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd

from reproscope.data.content import Cells, Content, Load, Matrix, Sheet, optional_sheet
from reproscope.data.dataset_source import ROLE_NAMES, DatasetSource, Role
from reproscope.data.errors import InputError
from reproscope.data.notes import Note, note
from reproscope.data.samples import cells, files
from reproscope.data.samples.annotations import annotate
from reproscope.data.samples.labels import as_numbers, unify_labels
from reproscope.data.samples.pseudobulk import Grouping, group_cells, roles_of_cells
from reproscope.data.samples.roles import find_column, guess_column, holds_codes
from reproscope.data.scale import Scale, detect_scale, on_one_scale, placeholder, to_log2
from reproscope.data.wording import listing

_VALUES_AT_ONCE = 2**21
_MOST_SUMS = 300_000_000  # samples × features


@dataclass(frozen=True, kw_only=True, eq=False)
class Dataset:
    """`samples`, `columns`, `file_numbers` and the sheet's rows go together, in file order."""

    name: str
    read: Callable[[], list[Matrix]]  # cells are summed only if the numbers are wanted
    file_names: list[str]
    samples: list[str]  # those in the sheet and in the wanted part
    columns: np.ndarray  # where each lies in its matrix
    file_numbers: np.ndarray  # and in which matrix
    sheet: pd.DataFrame  # text, "" where missing; the columns with a role have one spelling a label
    sheet_name: str
    key: str  # the sheet's column that names the samples
    has_sheet: bool  # False where the names are all that is known
    roles: dict[Role, str]  # of those that were asked for, the ones that have a column
    scale: Scale
    notes: list[Note]
    cells: pd.DataFrame | None = None  # where the samples come from single cells, the facts of each

    @property
    def matrices(self) -> list[Matrix]:
        """One, unless the analysis asked for its files apart."""
        return self.read()

    @property
    def facts(self) -> pd.DataFrame:
        """The columns that a role or a part may be chosen from."""
        return self.sheet if self.cells is None else self.cells

    @property
    def matrix(self) -> Matrix:
        """With all of its columns; `columns` says which count."""
        (matrix,) = self.matrices
        return matrix

    @property
    def features(self) -> list[str]:
        return self.matrix.features

    def values(self, rows: np.ndarray | None = None) -> np.ndarray:
        """A new array of these features × the samples, as the file has them."""
        rows = np.arange(len(self.features)) if rows is None else rows
        return self.matrix.values[np.ix_(rows, self.columns)]

    def totals(self) -> np.ndarray:
        """Each sample's sum over all features."""
        values = self.matrix.values
        blocks = np.array_split(values, 1 + values.size // _VALUES_AT_ONCE)
        return sum(b.sum(axis=0, where=np.isfinite(b)) for b in blocks)[self.columns]  # type: ignore[index]

    def log2(
        self, rows: np.ndarray | None = None, pseudocount: float = 1.0
    ) -> tuple[np.ndarray, list[Note]]:
        """`values` as logarithms: counts per million, amounts as they are, and logs unchanged."""
        values = self.values(rows)
        if self.scale.kind == "logged":
            return values, []
        totals = self.totals() if self.scale.kind == "counts" else None
        if totals is not None and (empty := np.array(self.samples)[totals <= 0]).size:
            raise InputError(
                f"{self.name} has no counts at all for {listing(empty, 3)}. Remove such samples "
                "from the matrix or from the sample sheet."
            )
        negative = to_log2(values, totals=totals, pseudocount=pseudocount)
        template = (
            "Unlogged values became log2(value + {pseudocount:g})."
            if totals is None
            else "Raw counts became log2(counts per million + {pseudocount:g})."
        )
        notes = [note("scale", template, file=self.name, pseudocount=pseudocount)]
        if negative:
            template = "{n:#negative value} taken as 0 before logs."
            notes.append(note("scale", template, file=self.name, n=negative))
        return values, notes

    def labels(self, role: Role) -> np.ndarray | None:
        """Each sample's label, "" where it has none."""
        return self.sheet[self.roles[role]].to_numpy(object) if role in self.roles else None

    def require(self, role: Role) -> np.ndarray:
        """Its labels; a refusal if no column has the role, or that column is empty."""
        labels, what = self.labels(role), ROLE_NAMES[role]
        if labels is None:
            raise InputError(
                f"It is not clear which column of {self.sheet_name} holds the {what}. Choose one "
                f"(--{what.replace(' ', '-')} on the command line) of {listing(self.sheet, 30)}."
            )
        if not labels.any():
            raise InputError(
                f"Column {self.roles[role]} of {self.sheet_name} is empty. Choose another {what}."
            )
        return labels

    def column(self, name: str) -> str:
        """As the sheet spells it; a refusal if there is none."""
        if not guess_column(self.sheet, [name]) and guess_column(self.facts, [name]):
            raise InputError(
                f"In {self.name}, {name} differs between the cells that are summed into one "
                f"sample. Choose from {listing(self.sheet.columns[1:], 30)}, or use only a part."
            )
        return find_column(self.sheet, name, sheet_name=self.sheet_name)

    def categories(self, name: str) -> tuple[np.ndarray, list[Note]]:
        labels, notes = unify_labels(self.sheet[self.column(name)])
        return labels.to_numpy(object), [each.about(self.sheet_name) for each in notes]

    def levels(self, column: str) -> list[str]:
        """The different labels in a column of `facts`."""
        return sorted(set(unify_labels(self.facts[column])[0].unique()) - {""})

    def numbers(self, name: str) -> np.ndarray | None:
        """NaN where missing. None for categories, also for those that numbers only stand for."""
        column = self.column(name)
        return None if holds_codes(column) else as_numbers(self.sheet[column])

    def subset(self, kept: np.ndarray) -> Dataset:
        """The samples of a mask, or those at some positions, in that order."""
        at = np.arange(len(self.samples))[kept]
        return replace(
            self,
            samples=[self.samples[n] for n in at],
            columns=self.columns[at],
            file_numbers=self.file_numbers[at],
            sheet=self.sheet.iloc[at].reset_index(drop=True),
        )


def load_dataset(
    source: DatasetSource,
    load: Load,
    roles: Collection[Role] = (),
    *,
    noun: str = "sample",
    files_apart: bool = False,
    replicates: int = 1,
) -> Dataset:
    """The arguments after `load` are the analysis's policy.

    roles: those that it has a use for.
    noun: what its notes call a column.
    files_apart: it matches the rows of several files itself. Files of one sample each are joined
        all the same.
    replicates: how many samples of each condition it would like, where they are sums of cells.
    """
    names = [matrix.name for matrix in source.matrices]
    contents = [files.load_matrix(matrix, load) for matrix in source.matrices]
    sheet = optional_sheet(source.sheet, load)
    notes = _reading_notes(names, contents)
    if source.sheet and sheet:
        notes += _reading_notes([source.sheet.name], [sheet])
    matrices = [content for content in contents if isinstance(content, Matrix)]
    if (
        len(matrices) < len(contents)
        or source.cells == "sum"
        or (source.cells == "auto" and cells.have_donors(matrices[0], sheet))
    ):
        found = _of_cells(source, list(map(cells.as_cells, contents)), sheet, roles, replicates)
    else:
        found = _of_samples(source, matrices, sheet, roles, noun)
    found = replace(found, notes=notes + found.notes)
    single = all(len(matrix.samples) == 1 for matrix in contents)
    return (
        found
        if len(found.file_names) == 1 or (files_apart and not single)
        else _side_by_side(found, source)
    )


def _of_samples(
    source: DatasetSource,
    matrices: list[Matrix],
    sheet: Sheet | None,
    roles: Collection[Role],
    noun: str,
) -> Dataset:
    names = [matrix.name for matrix in source.matrices]
    if len(matrices) > 1 and all(len(matrix.samples) == 1 for matrix in matrices):
        matrices = files.name_single_samples(matrices, names, sheet)
    own, columns = files.own_sheets(matrices), [matrix.samples for matrix in matrices]
    found = annotate(source, columns, sheet or own, roles, noun, own=own)
    at, samples = found.table.index.to_numpy(), [name for own in columns for name in own]
    numbers, places = _places(at, list(map(len, columns)))
    used = [places[numbers == n] for n in range(len(matrices))]
    matrices, scale, rescaled = _on_one_scale(source, matrices, used)
    return Dataset(
        name=source.name,
        read=lambda: matrices,
        file_names=names,
        samples=[samples[n] for n in at],
        columns=places,
        file_numbers=numbers,
        sheet=found.table.reset_index(drop=True),
        sheet_name=found.name,
        key=found.key,
        has_sheet=bool(sheet or own),
        roles=found.roles,
        scale=scale,
        notes=found.notes + files.unlike_measures(matrices, names) + rescaled,
    )


def _of_cells(
    source: DatasetSource,
    contents: list[Cells],
    sheet: Sheet | None,
    roles: Collection[Role],
    replicates: int,
) -> Dataset:
    table, notes = cells.describe_cells(source, contents, sheet)
    if "condition" in roles and list(table) == [cells.KEY] and len(contents) == 1:
        raise InputError(
            f"{source.files} says nothing about its {len(table):,} cells. Add a sheet with a row "
            "for each barcode, giving its cell type or cluster and, if you can, its donor."
        )
    barcodes = [content.samples for content in contents]
    asked: set[Role] = {*roles, "cell_type", "donor"}
    described = Sheet(table=table, sample_column=cells.KEY)
    found = annotate(roles_of_cells(source, table), barcodes, described, asked, "cell", joined=True)
    at = found.table.index.to_numpy()
    numbers, places = _places(at, list(map(len, barcodes)))
    if source.cells == "keep":
        grouping = Grouping(np.arange(len(at)), found.table.astype("str"), found.roles, [])
    else:
        grouping = group_cells(found, numbers, roles, replicates, source.name)
    samples, kept = grouping.sheet.iloc[:, 0].tolist(), grouping.groups >= 0
    if len(samples) * max(len(content.features) for content in contents) > _MOST_SUMS:
        raise InputError(
            f"{source.name} would give {len(samples):,} samples, which are too many to hold. Sum "
            "the cells by fewer groups, or use only a part of them."
        )
    file_numbers = np.zeros(len(samples), int)
    file_numbers[grouping.groups[kept]] = numbers[kept]
    starts = np.searchsorted(file_numbers, np.arange(len(contents) + 1))
    kinds = {content.scale if source.scale == "auto" else source.scale for content in contents}
    if len(kinds) > 1:
        each = (f"{m.name}: {c.scale}" for m, c in zip(source.matrices, contents, strict=True))
        raise InputError(
            f"The cells are on different scales ({listing(each)}). Choose each file's layer of "
            "raw counts."
        )
    (kind,) = kinds
    if kind != "counts" and source.cells != "keep":
        template = "Its values are no raw counts, so cells were averaged and not summed."
        grouping.notes.append(note("cells", template, file=source.name))

    def summed(n: int) -> Matrix:
        groups, own = np.full(len(barcodes[n]), -1), kept & (numbers == n)
        groups[places[own]] = grouping.groups[own] - starts[n]
        return cells.summed(contents[n], groups, samples[starts[n] : starts[n + 1]], kind)

    present = np.unique(file_numbers).tolist()
    return Dataset(
        name=source.name,
        read=cache(lambda: list(map(summed, present))),
        file_names=[source.matrices[n].name for n in present],
        samples=samples,
        columns=np.arange(len(samples)) - starts[file_numbers],
        file_numbers=np.searchsorted(present, file_numbers),
        sheet=grouping.sheet.reset_index(drop=True),
        sheet_name=found.name,
        key=grouping.sheet.columns[0],
        has_sheet=True,
        roles=grouping.roles,
        scale=Scale(kind).declared(kind),
        notes=notes + found.notes + grouping.notes,
        cells=found.table.drop(columns=cells.KEY),
    )


def _places(at: np.ndarray, sizes: list[int]) -> tuple[np.ndarray, np.ndarray]:
    """From positions among all files' columns to the file of each, and its column there."""
    numbers = np.repeat(np.arange(len(sizes)), sizes)[at]
    return numbers, at - np.cumsum([0, *sizes])[numbers]


def _side_by_side(apart: Dataset, source: DatasetSource) -> Dataset:
    sizes = [len(matrix.samples) for matrix in apart.matrices]
    samples = [sample for matrix in apart.matrices for sample in matrix.samples]
    if len(set(samples)) < len(samples):
        labels = np.repeat(files.file_labels(apart.file_names), sizes)
        samples = [f"{sample} in {file}" for sample, file in zip(samples, labels, strict=True)]
    matrix, notes = files.side_by_side(apart.matrices, apart.file_names, samples)
    columns = apart.columns + np.cumsum([0, *sizes])[apart.file_numbers]
    return replace(
        apart,
        read=lambda: [matrix],
        file_names=[source.files],
        samples=[samples[column] for column in columns],
        columns=columns,
        file_numbers=np.zeros_like(columns),
        notes=apart.notes + notes,
    )


def split(source: DatasetSource, column: str, load: Load) -> list[DatasetSource]:
    """A part for each of a column's values, so that one file can be several studies."""
    dataset = load_dataset(source, load)
    column = find_column(dataset.facts, column, sheet_name=dataset.sheet_name)
    values = dataset.levels(column)
    if len(values) < 2:
        raise InputError(
            f"{dataset.name} cannot be split by {column}, which has "
            f"{'only the value ' + values[0] if values else 'no values'}. Choose another column."
        )
    return [source.part(column, value) for value in values]


def _reading_notes(names: Sequence[str], contents: Sequence[Content]) -> list[Note]:
    """What is said of many files alike is said once."""
    files_of: dict[str, tuple[Note, list[str]]] = {}
    for name, content in zip(names, contents, strict=True):
        for each in content.notes:
            files_of.setdefault(str(each), (each, []))[1].append(name)
    return [each.about(listing(own, 3)) for each, own in files_of.values()]


def _on_one_scale(
    source: DatasetSource, matrices: list[Matrix], used: list[np.ndarray]
) -> tuple[list[Matrix], Scale, list[Note]]:
    present = [n for n, columns in enumerate(used) if len(columns)]
    matrices, blanked = list(matrices), []
    for n in present if source.scale == "auto" else ():
        if (floor := placeholder(own := matrices[n].values)) is not None:
            matrices[n] = replace(matrices[n], values=np.where(own == floor, np.nan, own))
            template = "{n:#value} of exactly {floor:g}, far below all others, taken as missing."
            file, amount = source.matrices[n].name, np.count_nonzero(own == floor)
            blanked.append(note("values", template, file=file, n=amount, floor=floor))
    scales = [detect_scale(matrices[n].values, used[n]) for n in present]
    if source.scale != "auto":
        scales = [scale.declared(source.scale) for scale in scales]
    names = [source.matrices[n].name for n in present]
    values, scale, notes = on_one_scale([matrices[n].values for n in present], scales, names)
    changed = dict(zip(present, values, strict=True))
    return (
        [replace(m, values=changed.get(n, m.values)) for n, m in enumerate(matrices)],
        scale,
        blanked + notes,
    )
