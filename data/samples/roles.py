"""The one vocabulary of a sheet's columns: which gives the condition, the donor, the session."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from reproscope.data.dataset_source import Role
from reproscope.data.errors import InputError
from reproscope.data.spelling import label_key, name_key
from reproscope.data.wording import listing, shorten


def _with_id(*names: str) -> tuple[str, ...]:
    return tuple(name + suffix for name in names for suffix in ("", " id"))


_DONORS = _with_id("donor", "subject", "patient", "individual", "participant", "animal", "mouse")
_SAMPLES = ("sample", "sample id", "sample name", "biological sample", "specimen")
_CELL_TYPES = (
    *("cell type", "cell types", "cell type annotation", "cell annotation", "cell ontology class"),
    *("seurat annotations", "bulk labels", "annotation", "cluster", "clusters", "seurat clusters"),
    *("leiden", "louvain"),
)
_CONDITIONS = (
    *("condition", "tissue", "group", "subtype", "region", "brain region", "cell type", "class"),
    *("treatment", "phenotype", "diagnosis", "disease state"),
)
_CLASSES = ("class", "group", "condition", "diagnosis", "status", "disease", "phenotype", "label")

# The likeliest first. Case, spacing and punctuation do not count.
USUAL_NAMES: dict[Role, tuple[str, ...]] = {
    "condition": (*_CONDITIONS, *_CLASSES, *_CELL_TYPES, "cell line", "genotype"),
    "group": (*_CLASSES, *_CONDITIONS),
    "donor": _DONORS,
    # A matrix's own labels have "sample" already, for its columns, so a second is numbered.
    "sample": (*_SAMPLES, *_with_id("subject", "patient"), *_DONORS, "sample (2)"),
    "session": (
        *("session", "batch", "session id", "batch id", "batch number", "run date", "date", "day"),
        *("instrument", "site", "lab", "laboratory", "plate", "platform", "run"),
    ),
    "run_order": (
        *("run order", "injection order", "acquisition order", "measurement order"),
        *("analysis order", "injection number", "injection", "order"),
    ),
    "sample_type": ("sample type", "type", "injection type", "role"),
    "cell_type": _CELL_TYPES,
}
_CODES = re.compile(
    "(?:.*batch|session|cohort|study|site|cent(?:er|re)|lab|plate|lane|flowcell|chip|slide|cellline"
    f"|{'|'.join(map(name_key, _DONORS + _CELL_TYPES))})(?:s|ids?|names?|no|nr|number)?"
)
_QC = re.compile(
    r"(?:(?:pool(?:ed)?)?qc(?:pool(?:ed)?)?|pool(?:ed)?|qualitycontrol)(?:sample)?(?:[a-z]?\d+)*"
    r"|qc(?:batch|session|run|day)\w+"
)
_BLANK = re.compile(r"(?:solvent|process|extraction)?blank\d*")


def guess_role(role: Role, table: pd.DataFrame) -> str | None:
    """The column that most likely has this role, among those of `table`."""
    names = USUAL_NAMES[role]
    if role == "condition":
        return _likely_condition(table)
    if role in ("run_order", "sample_type"):
        return guess_column(table, names)
    named = [column for name in names if (column := guess_column(table, [name]))]
    repeating = (column for column in named if _repeats(table[column]))
    return next(repeating, named[0] if named and role in ("sample", "session") else None)


def guess_library(cells: pd.DataFrame) -> str | None:
    """Where no donor is named, the sample that each cell was taken from stands in."""
    names = (*_SAMPLES, "sample (2)", "orig ident", "library", "library id")
    named = (column for name in names if (column := guess_column(cells, [name])))
    return next((c for c in named if 1 < cells[c].nunique() <= len(cells) / 2), None)


def is_usual_class(column: str) -> bool:
    """Others, such as tissue or treatment, may well differ between one patient's samples."""
    return name_key(column) in _CLASSES


def holds_codes(column: str) -> bool:
    """Whether its numbers only name things: batch 2 is not between 1 and 3."""
    return bool(_CODES.fullmatch(name_key(column)))


def are_qc(labels: pd.Series) -> np.ndarray:
    return _matching(labels, _QC)


def are_blanks(labels: pd.Series) -> np.ndarray:
    return _matching(labels, _BLANK)


def find_column(table: pd.DataFrame, wanted: str, *, sheet_name: str) -> str:
    if (column := guess_column(table, [wanted])) is None:
        raise InputError(
            f"{sheet_name} has no column called {shorten(wanted)}. Choose one of its columns: "
            f"{listing(table.columns, 30)}."
        )
    return column


def guess_column(table: pd.DataFrame, usual_names: Sequence[str]) -> str | None:
    """The column with the first of these names, in any case, spacing or punctuation."""
    for wanted in usual_names:
        for key in (str, label_key, name_key):
            hits = [column for column in table if key(column) == key(wanted)]
            if hits and key(wanted):
                return min(hits)
    return None


def _likely_condition(table: pd.DataFrame) -> str | None:
    """A column of a usual name, or else the only one that puts the samples into groups."""
    grouping = [column for column in table if 1 < table[column].nunique() <= len(table) / 2]
    only = grouping if len(grouping) == 1 else list(table)
    return (
        guess_column(table[grouping], _CONDITIONS)
        or guess_column(table, _CONDITIONS)
        or guess_column(table[grouping], USUAL_NAMES["condition"])
        or (only[0] if len(only) == 1 else None)
    )


def _repeats(column: pd.Series) -> bool:
    tally = column.value_counts()
    labels = tally.index.to_series()
    tally = tally[(labels != "") & ~are_qc(labels) & ~are_blanks(labels)]
    return bool((tally > 1).any() or tally.index.map(label_key).duplicated().any())


def _matching(labels: pd.Series, pattern: re.Pattern[str]) -> np.ndarray:
    bare = (re.sub(r"[\W_]", "", label.casefold()) for label in labels)
    return np.array([bool(pattern.fullmatch(label)) for label in bare], bool)
