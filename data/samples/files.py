"""Several files as one matrix: a file for each sample, or for each batch."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from reproscope.data.content import Cells, Load, Matrix, RankedList, Sheet, load_as
from reproscope.data.identifiers import align
from reproscope.data.notes import Note, note
from reproscope.data.samples.join import best_column
from reproscope.data.source import Source
from reproscope.data.spelling import label_key
from reproscope.data.wording import stem

_FEWEST_SHARED = 0.05  # of the smallest file's rows


def load_matrix(source: Source, load: Load) -> Matrix | Cells:
    """A file with one column of numbers reads as a ranked list, and may be one sample too."""
    if isinstance(content := load(source), Matrix | Cells):
        return content
    if not isinstance(content, RankedList) or content.score_column is None:
        return load_as(Matrix, source, load)
    return Matrix(
        features=content.features,
        samples=[content.score_column],
        values=content.scores[[content.score_column]].to_numpy(float),
        feature_label=content.feature_label,
        other_ids=content.other_ids,
        notes=[each for each in content.notes if each.topic != "ranking"],
    )


def file_labels(names: Sequence[str]) -> list[str]:
    """What a session or a sample is called after its file. All differ."""
    stems = list(map(stem, names))
    distinct = len(set(map(label_key, stems))) == len(stems)
    return stems if distinct else [f"{name} ({n})" for n, name in enumerate(stems, 1)]


def name_single_samples(
    matrices: Sequence[Matrix], names: Sequence[str], sheet: Sheet | None
) -> list[Matrix]:
    """After their files, unless their own columns have names that serve as well."""
    choices = [[matrix.samples[0] for matrix in matrices], file_labels(names)]
    choices = [choice for choice in choices if len(set(choice)) == len(choice)]
    if sheet and (key := sheet.sample_column):
        choices.sort(key=lambda choice: -len(best_column(choice, sheet.table, key)[1]))
    return [
        matrix if matrix.samples == [sample] else replace(matrix, samples=[sample], sheet=None)
        for matrix, sample in zip(matrices, choices[0], strict=True)
    ]


def unlike_measures(matrices: Sequence[Matrix], names: Sequence[str]) -> list[Note]:
    first_with = {m.measure: name for m, name in zip(matrices[::-1], names[::-1], strict=True)}
    measures = [f"{measure} in {name}" for measure, name in sorted(first_with.items()) if measure]
    template = "The files give their values under different names ({measures:&3}). Check the unit."
    return [note("scale", template, caution=True, measures=measures)] if len(measures) > 1 else []


def own_sheets(matrices: Sequence[Matrix]) -> Sheet | None:
    """The files' own annotations, one below another, if all have some."""
    sheets = [matrix.sheet for matrix in matrices if matrix.sheet]
    if len(sheets) < len(matrices):
        return None
    table = pd.concat([sheet.table for sheet in sheets], ignore_index=True).fillna("")
    return replace(sheets[0], table=table, notes=[])


def side_by_side(
    matrices: Sequence[Matrix], names: Sequence[str], samples: list[str]
) -> tuple[Matrix, list[Note]]:
    """On the rows that all the files have."""
    first = matrices[0]
    features, values = first.features, [matrix.values for matrix in matrices]
    template = "{n:#file} were joined side by side ({names:&3})."
    notes = [note("layout", template, n=len(names), names=names)]
    if any(matrix.features != features for matrix in matrices):
        alignment = align(matrices, names)
        features = alignment.shared
        if len(features) < max(1, _FEWEST_SHARED * min(len(m.features) for m in matrices)):
            raise alignment.mismatch()
        rows = ([own[name] for name in features] for own in alignment.rows)
        values = [part[own] for part, own in zip(values, rows, strict=True)]
        notes += alignment.notes
        own = [alignment.rows[0][name] for name in features]
        others = {title: [ids[row] for row in own] for title, ids in first.other_ids.items()}
        first = replace(first, other_ids=others)
    joined = replace(first, features=features, samples=samples, values=np.hstack(values))
    return replace(joined, sheet=None, notes=[]), notes
