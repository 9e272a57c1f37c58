"""The one way from files to an analysis: a matrix, its joined sheet, roles, scale and notes."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from reproscope.data.content import Content, Load, Matrix, optional_sheet
from reproscope.data.dataset_source import ROLE_NAMES, DatasetSource, Role
from reproscope.data.errors import InputError
from reproscope.data.notes import Note, note
from reproscope.data.samples import files
from reproscope.data.samples.annotations import annotate
from reproscope.data.samples.labels import as_numbers, unify_labels
from reproscope.data.samples.roles import find_column, holds_codes
from reproscope.data.scale import Scale, detect_scale, on_one_scale, to_log2
from reproscope.data.wording import listing

_VALUES_AT_ONCE = 2**21


@dataclass(frozen=True, kw_only=True, eq=False)
class Dataset:
    """`samples`, `columns`, `file_numbers` and the sheet's rows go together, in file order."""

    name: str
    matrices: list[Matrix]  # one, unless the analysis asked for its files apart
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
        return find_column(self.sheet, name, sheet_name=self.sheet_name)

    def categories(self, name: str) -> tuple[np.ndarray, list[Note]]:
        labels, notes = unify_labels(self.sheet[self.column(name)])
        return labels.to_numpy(object), [each.about(self.sheet_name) for each in notes]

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
    matrices = [files.load_matrix(matrix, load) for matrix in source.matrices]
    sheet = optional_sheet(source.sheet, load)
    notes = _reading_notes(names, matrices)
    if source.sheet and sheet:
        notes += _reading_notes([source.sheet.name], [sheet])
    single = len(matrices) > 1 and all(len(matrix.samples) == 1 for matrix in matrices)
    if single:
        matrices = files.name_single_samples(matrices, names, sheet)
    sheet = sheet or files.own_sheets(matrices)
    found = annotate(source, [matrix.samples for matrix in matrices], sheet, roles, noun)
    notes += found.notes + files.unlike_measures(matrices, names)

    at, sizes = found.table.index.to_numpy(), [len(matrix.samples) for matrix in matrices]
    numbers = np.repeat(np.arange(len(sizes)), sizes)[at]
    columns = at - np.cumsum([0, *sizes])[numbers]
    used = [columns[numbers == n] for n in range(len(sizes))]
    matrices, scale, rescaled = _on_one_scale(source, matrices, used)
    notes += rescaled
    samples = [sample for matrix in matrices for sample in matrix.samples]
    if len(matrices) > 1 and (single or not files_apart):
        if len(set(samples)) < len(samples):
            labels = np.repeat(files.file_labels(names), sizes)
            samples = [f"{sample} in {file}" for sample, file in zip(samples, labels, strict=True)]
        matrix, joined = files.side_by_side(matrices, names, samples)
        matrices, names, numbers, columns = [matrix], [source.files], np.zeros_like(at), at
        notes += joined
    return Dataset(
        name=source.name,
        matrices=matrices,
        file_names=names,
        samples=[samples[n] for n in at],
        columns=columns,
        file_numbers=numbers,
        sheet=found.table.reset_index(drop=True),
        sheet_name=found.name,
        key=found.key,
        has_sheet=sheet is not None,
        roles=found.roles,
        scale=scale,
        notes=notes,
    )


def split(source: DatasetSource, column: str, load: Load) -> list[DatasetSource]:
    """A part for each of a column's values, so that one file can be several studies."""
    dataset = load_dataset(source, load)
    values = sorted(set(dataset.categories(column)[0]) - {""})
    if len(values) < 2:
        raise InputError(
            f"{dataset.name} cannot be split by {column}, which has "
            f"{'only the value ' + values[0] if values else 'no values'}. Choose another column."
        )
    return [source.part(dataset.column(column), value) for value in values]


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
    scales = [detect_scale(matrices[n].values, used[n]) for n in present]
    if source.scale != "auto":
        scales = [scale.declared(source.scale) for scale in scales]
    names = [source.matrices[n].name for n in present]
    values, scale, notes = on_one_scale([matrices[n].values for n in present], scales, names)
    changed = dict(zip(present, values, strict=True))
    return (
        [replace(m, values=changed.get(n, m.values)) for n, m in enumerate(matrices)],
        scale,
        notes,
    )
