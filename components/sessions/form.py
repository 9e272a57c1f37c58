"""The questions that lead to a sessions analysis."""

from typing import Any

import pandas as pd

from reproscope.components.core.blocks import Text
from reproscope.components.core.dataset_form import ask_part, ask_scale, dataset_answers
from reproscope.components.core.form import Form
from reproscope.compute.sessions.preparation.axis import holds_spectra
from reproscope.compute.sessions.preparation.labels import label_runs, load_measurements
from reproscope.compute.sessions.preparation.names import natural_order
from reproscope.compute.sessions.specification import Preprocessing, Sessions
from reproscope.data.dataset_source import DatasetSource, Role, Roles
from reproscope.data.errors import InputError
from reproscope.data.options import options_of

_KEY = "data"
_COLUMNS: dict[Role, tuple[str, str]] = {
    "sample": ("Sample column", "Repeated measurements of one sample share its name."),
    "session": ("Session column", "The day, batch, instrument or site."),
    "group": ("Class column", "Optional. With two, such as case and control, models are tested."),
    "run_order": ("Run order column", "Optional. With QC runs, it allows drift correction."),
}


def ask(form: Form) -> Sessions | None:
    matrices, sheet, spectra = [], None, False
    settings: dict[str, Any] = {}
    with form.step("1. Measurements", half=True):
        matrices = form.files(
            f"{_KEY} matrix",
            "One matrix, or one file for each session",
            "matrix",
            hint="A row for each peak, m/z or gene, and a column for each measurement.",
        )
    with form.step("2. Sample sheet", half=True):
        sheet = form.file(
            f"{_KEY} sheet",
            "Which sample and session each measurement is",
            "sample sheet",
            hint="Columns: measurement, sample, session and, if you have them, class. With one "
            "file for each session, it is needed only for classes.",
        )
    if form.failed or not matrices:
        return None
    with form.step("3. Samples, sessions and classes", half=True):
        source = DatasetSource(matrices=tuple(matrices), sheet=sheet)
        dataset = load_measurements(source, form.load)
        if not dataset.has_sheet and "session" not in dataset.roles:
            form.show(Text("Add a sample sheet, or the files of the other sessions.", "note"))
            return None
        spectra = dataset.cells is None and holds_spectra(dataset.matrices[0])
        by_file = len(set(dataset.samples)) < len(dataset.samples)
        if by_file:
            form.show(
                Text("Each file is a session, and equal column names are one sample.", "note")
            )
        columns = list(dict.fromkeys([*dataset.facts, *dataset.roles.values()]))
        chosen = {
            role: form.guess(f"{_KEY} {role}", label, columns, dataset.roles.get(role), hint)
            for role, (label, hint) in _COLUMNS.items()
            if dataset.has_sheet and not (by_file and role == "session")
        }
        _ask_samples(form, source.model_copy(update={"roles": Roles(**chosen)}), settings)
    with form.step("4. Preprocessing and tests", half=True):
        settings["preprocessing"] = _ask_preprocessing(form, spectra=spectra)
        settings |= form.options(Sessions, "correct")
        with form.fold():
            rare = "distance", "min_icc", "mixes", "splits", "resamples", "seed"
            settings |= form.options(Sessions, *rare)
        return None if form.failed else Sessions(**settings)
    return None


def _ask_samples(form: Form, source: DatasetSource, settings: dict[str, Any]) -> None:
    with form.fold("Parts, scale, leaving out and relabelling"):
        source = ask_part(form, _KEY, source)
        settings["dataset"] = source = ask_scale(
            form, _KEY, source, load_measurements(source, form.load)
        )
        settings |= form.options(Sessions, "keep_qc")
        runs, _ = label_runs(load_measurements(source, form.load), keep_qc=settings["keep_qc"])
        settings["leave_out"] = _ask_names(form, "leave_out", runs["measurement"])
        settings["leave_out_sessions"] = _ask_names(form, "leave_out_sessions", runs["session"])
        settings |= form.options(Sessions, "relabel")
    classes = [name for name in natural_order(runs["class"][~runs["qc"]]) if name]
    if len(classes) > 2:
        hint = f"There are {len(classes):,} classes. Tests 1 and 2 use the samples of all."
        first = form.select("first", "In Tests 3 and 4, compare", classes, hint=hint)
        second = form.select("second", "with", classes)
        if first and first == second:
            raise InputError("Choose two different classes to compare.")
        settings["contrast"] = (first, second) if first and second else None


def _ask_names(form: Form, name: str, offered: pd.Series) -> tuple[str, ...]:
    return tuple(form.tags(name, options_of(Sessions)[name].label, natural_order(offered)))


def _ask_preprocessing(form: Form, *, spectra: bool) -> Preprocessing:
    kind = form.option(Preprocessing, "data")
    if kind == "table" or (kind == "auto" and not spectra):
        return Preprocessing(data=kind, **form.options(Preprocessing, "transform", "normalise"))
    steps = form.option(Preprocessing, "steps")
    with form.fold("Peaks"):
        peaks = form.options(Preprocessing, "peak_width", "signal_to_noise")
    return Preprocessing(data=kind, steps=steps, **peaks)


def answers(specification: Sessions) -> dict[str, Any]:
    contrast = zip(("first", "second"), specification.contrast or (), strict=False)
    return dataset_answers(_KEY, specification.dataset) | dict(contrast)
