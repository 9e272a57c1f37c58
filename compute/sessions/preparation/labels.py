"""The sample, session and class of every measurement, and which of them take part."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from reproscope.compute.sessions.preparation.names import natural_order, positions, unify_sessions
from reproscope.compute.sessions.specification import Sessions
from reproscope.data.content import Load
from reproscope.data.dataset import Dataset, load_dataset
from reproscope.data.dataset_source import ROLE_NAMES, DatasetSource, Role
from reproscope.data.errors import InputError
from reproscope.data.notes import Note, note
from reproscope.data.samples.labels import unify_labels
from reproscope.data.samples.roles import are_blanks, are_qc
from reproscope.data.spelling import label_key
from reproscope.data.wording import count, listing, shorten

ROLES: tuple[Role, ...] = ("sample", "session", "group", "run_order", "sample_type")


def load_measurements(source: DatasetSource, load: Load) -> Dataset:
    return load_dataset(source, load, ROLES, noun="measurement", files_apart=True)


def label_runs(dataset: Dataset, *, keep_qc: bool) -> tuple[pd.DataFrame, list[Note]]:
    """A row for each usable measurement, indexed by its place in the dataset.

    Its columns are measurement, sample, session, class, order (NaN if unknown) and qc.
    """
    _check_roles(dataset)
    runs = pd.DataFrame({"measurement": dataset.samples})
    for role in ROLES:
        runs[ROLE_NAMES[role]] = dataset.labels(role) if role in dataset.roles else ""
    used = [
        f"{ROLE_NAMES[role]} from “{dataset.roles[role]}”"
        for role in ROLES[:4]
        if role in dataset.roles
    ]
    notes = [note("samples", "{used:&}.", file=dataset.sheet_name, used=used)] * dataset.has_sheet
    by_file = runs["measurement"].duplicated().any()
    if by_file or "sample" not in dataset.roles:
        named = runs["sample"].where(runs["sample"] != "", runs["measurement"])
        runs["sample"], merged = unify_labels(named)
        notes += merged
    runs["session"], merged = unify_sessions(runs["session"])
    runs["order"] = _run_order(runs["run order"])
    runs, aside = _set_aside(runs, dataset.sheet_name, keep_qc=keep_qc)
    if by_file:
        runs["measurement"] += " in " + runs["session"]
    return runs[
        ["measurement", "sample", "session", "class", "order", "qc"]
    ], notes + merged + aside


def amend(runs: pd.DataFrame, wanted: Sessions, sheet_name: str) -> tuple[pd.DataFrame, list[Note]]:
    """Relabels and leaves out as the user asked."""
    runs, notes = runs.copy(), []
    classes = runs[runs["class"] != ""].groupby("sample")["class"].first()
    if wanted.relabel:
        pairs = [text.rpartition("=") for text in wanted.relabel]
        if not all(equals for _, equals, _ in pairs):
            raise InputError("Give each new label as MEASUREMENT=SAMPLE, such as run7=P2.")
        names = _spelled([pair[0] for pair in pairs], runs, "measurement")
        new = dict(zip(names, _spelled([pair[2] for pair in pairs], runs, "sample"), strict=True))
        changed = runs["measurement"].isin(new)
        runs.loc[changed, "sample"] = samples = runs["measurement"][changed].map(new)
        runs.loc[changed, "class"] = samples.map(classes).fillna("")
        template = "As asked, {changes:#measurement} relabelled: {changes:&30}."
        notes.append(note("method", template, changes=[f"{a} as {b}" for a, b in new.items()]))
    sessions = _spelled(wanted.leave_out_sessions, runs, "session")
    names = _spelled(wanted.leave_out, runs, "measurement")
    if sessions:
        notes.append(
            note("method", "As asked, {names:#session} left out: {names:&30}.", names=sessions)
        )
    if names:
        notes.append(
            note("method", "As asked, {names:#measurement} left out: {names:&30}.", names=names)
        )
    runs = runs[~runs["session"].isin(sessions) & ~runs["measurement"].isin(names)]
    _refuse_two_classes(runs[~runs["qc"]], sheet_name)
    return runs, notes


def _spelled(names: Sequence[str], runs: pd.DataFrame, column: str) -> list[str]:
    known = {spell(name): name for spell in (label_key, str) for name in runs[column]}
    found = {name: known.get(name) or known.get(label_key(name)) for name in names}
    if unknown := [name for name, spelled in found.items() if not spelled]:
        raise InputError(
            f"There is no {column} called {listing(unknown, 3)}. Use the names of the result, "
            f"such as {listing(runs[column].unique()[:3])}."
        )
    return [str(found[name]) for name in names]


def _check_roles(dataset: Dataset) -> None:
    roles = dataset.roles
    if "session" not in roles and not dataset.has_sheet:
        raise InputError(
            f"{dataset.name} does not say which sample and session each measurement belongs to. "
            "Add a sheet with the columns measurement, sample, session and, if you have them, "
            "class; or give one file for each session."
        )
    if "session" not in roles:
        raise InputError(
            f"{dataset.sheet_name} has no column that says which session a measurement belongs "
            "to. Add one called session, or choose the session column from "
            f"{listing(dataset.sheet.columns, 30)}."
        )
    if roles.get("sample") == roles["session"]:
        raise InputError(
            f"Column {roles['sample']} of {dataset.sheet_name} cannot name both samples and "
            "sessions. Choose another column for one of them."
        )


def _run_order(cells: pd.Series) -> pd.Series:
    """Numbers as they are, and names such as inj12 by their rank."""
    numbers = pd.to_numeric(cells, errors="coerce")
    if numbers.notna().any():
        return numbers.where(np.isfinite(numbers)).astype(float)
    return pd.Series(positions(cells, natural_order(cells)), dtype=float).where(cells != "")


def _set_aside(
    runs: pd.DataFrame, sheet_name: str, *, keep_qc: bool
) -> tuple[pd.DataFrame, list[Note]]:
    """Drops blanks and unlabelled runs, and marks quality-control runs in the column qc."""
    blank, qc = (_marked(runs, are) & (not keep_qc) for are in (are_blanks, are_qc))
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
    notes = [
        note("samples", template, names=sorted(runs["measurement"][which]))
        for which, template in (
            (blank, "{names:#blank} left out: {names:&3}."),
            (
                unlabelled,
                "{names:#measurement} left out for having no sample or no session: {names:&3}.",
            ),
            (qc, "{names:#QC run} kept out of the tests, and reported apart: {names:&3}."),
        )
        if which.any()
    ]
    return runs.assign(qc=qc)[~blank & ~unlabelled], notes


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


def _marked(runs: pd.DataFrame, are: Callable[[pd.Series], np.ndarray]) -> np.ndarray:
    """A name alone does not count where the sample has one of the study's classes."""
    by_name = are(runs["sample"].where(runs["sample"] != "", runs["measurement"]))
    classed = runs["class"].isin(set(runs["class"][~by_name]) - {""}).to_numpy()
    return (by_name & ~classed) | are(runs["class"]) | are(runs["sample type"])
