"""Reads the sample, session and class of every measurement from a sheet."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from reproscope.compute.sessions.options import Columns
from reproscope.compute.sessions.preparation.names import unify_sessions
from reproscope.data.content import Load, Matrix, Sheet, load_as
from reproscope.data.errors import InputError
from reproscope.data.samples import annotate, find_column, guess_column, unify_labels
from reproscope.data.source import Source
from reproscope.data.spelling import label_key
from reproscope.data.wording import count, listing, shorten, stem

_SAMPLE = (
    *("sample", "sample id", "sample name", "biological sample", "specimen", "subject"),
    *("subject id", "patient", "patient id", "donor", "donor id", "individual", "animal"),
    "sample (2)",  # a matrix's own labels have "sample" already, for its columns
)
_SESSION = (
    *("session", "batch", "session id", "batch id", "batch number", "run date", "date", "day"),
    *("instrument", "site", "lab", "laboratory", "plate", "platform", "run"),
)
_CLASS = ("class", "group", "condition", "diagnosis", "status", "disease", "phenotype", "label")
_TYPE = ("sample type", "type", "injection type", "role")
_QC = re.compile(
    r"(?:(?:pool(?:ed)?)?qc(?:pool(?:ed)?)?|pool(?:ed)?|qualitycontrol)(?:sample)?(?:[a-z]?\d+)*"
    r"|qc(?:batch|session|run|day)\w+"
)
_BLANK = re.compile(r"(?:solvent|process|extraction)?blank\d*")


@dataclass(frozen=True, eq=False)
class Files:
    """The inputs, read. Of several matrices each is a session, unless the sheet differs."""

    matrices: Sequence[Matrix]
    names: Sequence[str]
    sheet: Sheet | None
    sheet_name: str

    @classmethod
    def read(cls, sources: Sequence[Source], samples: Source | None, load: Load) -> Files:
        """Without a sheet, the matrices' own rows of labels serve as one."""
        matrices = [load_as(Matrix, source, load) for source in sources]
        names = [source.name for source in sources]
        sheet, sheet_name = (load_as(Sheet, samples, load), samples.name) if samples else (None, "")
        own = [matrix.sheet for matrix in matrices if matrix.sheet]
        if sheet is None and len(own) == len(matrices):
            table = pd.concat([each.table for each in own], ignore_index=True).fillna("")
            sheet, sheet_name = replace(own[0], table=table, notes=[]), listing(names, 3)
        return cls(matrices, names, sheet, sheet_name)

    @property
    def files_are_sessions(self) -> bool:
        """Where files share column names, a sheet's row cannot say which file it means."""
        columns = [name for matrix in self.matrices for name in matrix.samples]
        return len(set(columns)) < len(columns)

    def notes(self) -> list[str]:
        named = zip([*self.names, self.sheet_name], [*self.matrices, self.sheet], strict=True)
        return [f"{name}: {note}" for name, content in named if content for note in content.notes]


def guess_columns(table: pd.DataFrame) -> Columns:
    """The usual names. Of several columns that might name samples, one with repeats is meant."""

    def repeating(names: Sequence[str]) -> list[str]:
        found = (guess_column(table, [name]) for name in names)
        return [column for column in found if column and _repeats(table[column])]

    return Columns(
        sample=next(iter(repeating(_SAMPLE)), guess_column(table, _SAMPLE)),
        session=next(iter(repeating(_SESSION)), guess_column(table, _SESSION)),
        group=next(iter(repeating(_CLASS)), None),
    )


def _repeats(column: pd.Series) -> bool:
    labels = column[(column != "") & ~_named(column, _QC) & ~_named(column, _BLANK)]
    return bool(labels.map(label_key).duplicated().any())


def label_runs(files: Files, columns: Columns, *, keep_qc: bool) -> tuple[pd.DataFrame, list[str]]:
    """A row for each usable measurement: file, column, measurement, sample, session, class, qc."""
    sessions = _session_names(files.names)
    runs = pd.DataFrame(
        [
            (file, column, name, name, sessions[file], "", "")
            for file, matrix in enumerate(files.matrices)
            for column, name in enumerate(matrix.samples)
        ],
        columns=["file", "column", "measurement", "sample", "session", "class", "type"],
    )
    runs["position"] = runs.index
    account: list[str] = []
    if files.sheet:
        runs, account = _from_sheet(runs, files, files.sheet, columns)
    elif len(files.matrices) == 1:
        raise InputError(
            f"{files.names[0]} does not say which sample and session each measurement belongs to. "
            "Add a sheet with the columns measurement, sample, session and, if you have them, "
            "class; or give one file for each session."
        )
    for column in ("sample", "session", "class"):
        runs[column], merged = unify_labels(runs[column])
        account += merged
    runs["session"], merged = unify_sessions(runs["session"])
    runs, aside = _set_aside(runs, files.sheet_name, keep_qc=keep_qc)
    _refuse_two_classes(runs[~runs["qc"]], files.sheet_name)
    if files.files_are_sessions:
        runs["measurement"] += " in " + runs["session"]
    return runs, [*account, *merged, *aside]


def _session_names(files: Sequence[str]) -> list[str]:
    stems = list(map(stem, files))
    distinct = len(set(map(label_key, stems))) == len(stems)
    return stems if distinct else [f"{name} ({n})" for n, name in enumerate(stems, 1)]


def _from_sheet(
    runs: pd.DataFrame, files: Files, sheet: Sheet, columns: Columns
) -> tuple[pd.DataFrame, list[str]]:
    chosen = _choose_columns(files, sheet, columns)
    measurements = list(dict.fromkeys(runs["measurement"]))
    if files.files_are_sessions:
        sheet = _row_per_name(sheet, measurements, list(chosen.values()))
    elif {"sample", "session"} <= chosen.keys():  # the matrix's columns may be named after both
        sample, session = (sheet.table[chosen[role]] for role in ("sample", "session"))
        both = {
            "sample + session": sample + "_" + session,
            "session + sample": session + "_" + sample,
        }
        sheet = replace(sheet, table=sheet.table.assign(**both))
    join = partial(
        annotate,
        matrix_name=listing(files.names, 3),
        sheet_name=files.sheet_name,
        noun="measurement",
    )
    found = join(replace(files.matrices[0], samples=measurements), sheet)
    if "session" not in chosen and len(found.table) < len(measurements):
        # The files say all that Tests 1 and 2 need, so a missing row costs only the class.
        listed = [measurements[column] for column in found.table.index]
        unlisted = sorted(set(measurements) - set(listed))
        measurements, found = listed, join(replace(files.matrices[0], samples=listed), sheet)
        found.account.append(
            f"{count(len(unlisted), 'sample')} without a row in {files.sheet_name} took part in "
            f"all that needs no class: {listing(unlisted)}."
        )
    table = found.table.set_axis([measurements[column] for column in found.table.index])
    runs = runs[runs["measurement"].isin(table.index) | ("session" not in chosen)].copy()
    for role, column in chosen.items():
        runs[role] = runs["measurement"].map(table[column]).fillna(runs[role])
    used = [f"{role} from “{column}”" for role, column in chosen.items() if role != "type"]
    return runs, [*found.account, *([f"{files.sheet_name}: {listing(used)}."] if used else [])]


def _choose_columns(files: Files, sheet: Sheet, columns: Columns) -> dict[str, str]:
    guessed = guess_columns(sheet.table)
    chosen = {}
    for role, field in (("sample", "sample"), ("session", "session"), ("class", "group")):
        wanted = getattr(columns, field)
        found = wanted and find_column(sheet.table, wanted, sheet_name=files.sheet_name)
        chosen[role] = getattr(guessed, field) if wanted is None else found
        if len(files.matrices) == 1 and role != "class" and not chosen[role]:
            raise InputError(
                f"{files.sheet_name} has no column that says which {role} a measurement belongs "
                f"to. Add one called {role}, or choose the {role} column from "
                f"{listing(sheet.table.columns, 30)}."
            )
    if chosen["sample"] and chosen["sample"] == chosen["session"]:
        raise InputError(
            f"Column {chosen['sample']} of {files.sheet_name} cannot name both samples and "
            "sessions. Choose another column for one of them."
        )
    if files.files_are_sessions:
        del chosen["session"]
    chosen["type"] = guess_column(sheet.table, _TYPE)
    return {role: column for role, column in chosen.items() if column}


def _row_per_name(sheet: Sheet, measurements: list[str], used: list[str]) -> Sheet:
    """A sheet may list a name once for each session; only the columns in use have to agree."""
    wanted = set(map(label_key, measurements))
    hits = {
        column: len(wanted & set(map(label_key, cells))) for column, cells in sheet.table.items()
    }
    key = max([*used, *sheet.table], key=hits.__getitem__)
    table = sheet.table[list(dict.fromkeys([key, *used]))]
    table = table.assign(**{key: unify_labels(table[key])[0]}).drop_duplicates()
    return replace(sheet, table=table, sample_column=key)


def _set_aside(
    runs: pd.DataFrame, sheet_name: str, *, keep_qc: bool
) -> tuple[pd.DataFrame, list[str]]:
    """Drops blanks and unlabelled runs, and marks quality-control runs in the column qc."""
    blank, qc = (_marked(runs, pattern) & (not keep_qc) for pattern in (_BLANK, _QC))
    if (blank | qc).all():  # a study of reference materials alone
        qc[:] = False
    unlabelled = ~blank & ((runs["session"] == "") | (~qc & (runs["sample"] == ""))).to_numpy()
    if unlabelled.mean() >= 0.5:
        raise InputError(
            f"{sheet_name} gives no sample or no session for {unlabelled.sum():,} of "
            f"{count(len(runs), 'measurement')}, such as "
            f"{listing(runs['measurement'][unlabelled][:3])}. Fill in both on every row, also "
            "where cells were merged."
        )
    qc &= ~blank & ~unlabelled
    account = [
        f"{count(int(which.sum()), noun)} {fate}: {listing(sorted(runs['measurement'][which]), 3)}."
        for which, noun, fate in (
            (blank, "blank", "left out"),
            (unlabelled, "measurement", "left out for having no sample or no session"),
            (qc, "QC run", "kept out of the tests, and reported apart"),
        )
        if which.any()
    ]
    return runs.assign(qc=qc)[~blank & ~unlabelled], account


def _refuse_two_classes(runs: pd.DataFrame, sheet_name: str) -> None:
    """Two samples may share the name, and would be compared, or averaged, as one."""
    named = runs.loc[runs["class"] != "", ["sample", "class"]].drop_duplicates()
    if (twice := named["sample"].duplicated()).any():
        sample = min(named["sample"][twice])
        raise InputError(
            f"{sheet_name} puts sample {shorten(sample)} in more than one class: "
            f"{listing(sorted(named['class'][named['sample'] == sample]))}. Correct its class, or, "
            "if these are different samples, give each a name of its own."
        )


def _marked(runs: pd.DataFrame, pattern: re.Pattern[str]) -> np.ndarray:
    """A name alone does not count where the sample has one of the study's classes."""
    by_name = _named(runs["sample"].where(runs["sample"] != "", runs["measurement"]), pattern)
    classes = set(runs["class"][~by_name]) - {""}
    classed = runs["class"].isin(classes).to_numpy()
    return (by_name & ~classed) | _named(runs["class"], pattern) | _named(runs["type"], pattern)


def _named(labels: pd.Series, pattern: re.Pattern[str]) -> np.ndarray:
    bare = (re.sub(r"[\W_]", "", label.casefold()) for label in labels)
    return np.array([bool(pattern.fullmatch(label)) for label in bare], bool)
