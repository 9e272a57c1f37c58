"""What a file holds, once read."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from reproscope.data.dataset_source import ScaleKind
from reproscope.data.errors import InputError
from reproscope.data.notes import Note
from reproscope.data.source import Kind, Source

# JSON for the page: the table's top-left corner ("columns", "roles", "rows"), the number of columns
# in each role ("tally"), the file's first lines as they stand ("lines"), the preview of a matrix's
# own sheet ("sheet"), each read option's value as taken ("guessed"), the values that this file
# allows for it ("choices"), counts of the file rather than of what was kept ("summary"), and for a
# refusal the options that may help ("remedies").
Preview = dict[str, Any]


@dataclass(frozen=True, kw_only=True, eq=False)
class Sheet:
    """Facts about samples, a row each. Every cell is text, and a missing one is ""."""

    kind: ClassVar[Kind] = "sample sheet"
    table: pd.DataFrame
    sample_column: str | None  # None: the rows follow the matrix's samples by position
    notes: list[Note] = field(default_factory=list)
    preview: Preview = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True, eq=False)
class Matrix:
    kind: ClassVar[Kind] = "matrix"
    features: list[str]  # as the file spells them, repeats included
    samples: list[str]  # all different
    values: np.ndarray  # features × samples, float64, NaN where missing; may be memory-mapped
    feature_label: str = ""  # the header over the identifiers, such as "gene" or "mz"
    other_ids: dict[str, list[str]] = field(default_factory=dict)  # other columns that name rows
    measure: str = ""  # which of a tool's measures the values are, such as "TPM"
    sheet: Sheet | None = None  # sample annotations that the file itself holds
    notes: list[Note] = field(default_factory=list)
    preview: Preview = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True, eq=False)
class Cells:
    """A matrix of too many single cells to hold. A Dataset sums them."""

    kind: ClassVar[Kind] = "matrix"
    features: list[str]
    samples: list[str]  # the cells
    scale: ScaleKind
    # From each cell's group (0, 1, …, or -1 for none) to features × groups, in one pass.
    add_up: Callable[[np.ndarray], np.ndarray]
    feature_label: str = ""
    other_ids: dict[str, list[str]] = field(default_factory=dict)
    sheet: Sheet | None = None  # its columns are categorical
    notes: list[Note] = field(default_factory=list)
    preview: Preview = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True, eq=False)
class RankedList:
    kind: ClassVar[Kind] = "ranked list"
    features: list[str]
    scores: pd.DataFrame  # every number column, a row per feature; none for bare ordered names
    score_column: str | None  # the one to rank by, unless the user chooses another
    feature_label: str = ""
    other_ids: dict[str, list[str]] = field(default_factory=dict)
    lists: list[str] = field(default_factory=list)  # columns of `scores`, if each is a list
    measure: str = ""  # what those columns hold, such as "avg_log2FC"
    notes: list[Note] = field(default_factory=list)
    preview: Preview = field(default_factory=dict)

    @staticmethod
    def column_of(name: str, title: str) -> str:
        """What `scores` calls a column, such as p_val, of one of several lists."""
        return f"{name}\t{title}"

    def one(self, name: str) -> RankedList:
        """One of `lists` as if it were alone in the file: its own rows, and all its columns."""
        start = self.column_of(name, "")
        titles = {t: t.removeprefix(start) for t in self.scores if t.startswith(start)}
        rows = np.flatnonzero(self.scores[name].notna()).tolist()
        return replace(
            self,
            features=[self.features[row] for row in rows],
            scores=self.scores[list(titles)]
            .iloc[rows]
            .rename(columns=titles)
            .reset_index(drop=True),
            score_column=self.measure,
            other_ids={title: [ids[row] for row in rows] for title, ids in self.other_ids.items()},
            lists=[],
        )


@dataclass(frozen=True, kw_only=True, eq=False)
class GeneSets:
    kind: ClassVar[Kind] = "gene sets"
    names: list[str]  # all different
    descriptions: list[str]
    members: list[list[str]]
    notes: list[Note] = field(default_factory=list)
    preview: Preview = field(default_factory=dict)


Content = Matrix | Cells | Sheet | RankedList | GeneSets
Load = Callable[[Source], Content]


def load_as[Wanted: (Matrix, Sheet, GeneSets)](
    kind: type[Wanted], source: Source, load: Load
) -> Wanted:
    if isinstance(content := load(source), Cells):
        raise InputError(f"{source.name} holds single cells, which cannot be used here.")
    if not isinstance(content, kind):
        raise InputError(
            f"{source.name} was read as “{content.kind}”, where “{kind.kind}” is needed. Choose "
            "another file, or change the kind that it is read as."
        )
    return content


def optional_sheet(source: Source | None, load: Load) -> Sheet | None:
    return load_as(Sheet, source, load) if source else None
