"""The questions that lead to a sessions analysis."""

from typing import Any

from reproscope.components.core.blocks import Text
from reproscope.components.core.form import Form
from reproscope.compute.sessions.options import DISTANCE_NAMES, STEP_NAMES, Columns, Preprocessing
from reproscope.compute.sessions.preparation.axis import holds_spectra
from reproscope.compute.sessions.preparation.names import natural_order
from reproscope.compute.sessions.preparation.sheet import Files, guess_columns, label_runs
from reproscope.compute.sessions.specification import Sessions
from reproscope.data.errors import InputError

_USUAL = Preprocessing()
_COLUMNS = {
    "sample": ("Sample column", "Repeated measurements of one sample share its name."),
    "session": ("Session column", "The day, batch, instrument or site."),
    "group": (
        "Class column",
        "Optional. Tests 3 and 4 need two classes, such as case and control.",
    ),
}


def ask(form: Form) -> Sessions | None:
    matrices, samples, files = [], None, None
    settings: dict[str, Any] = {}
    with form.step("1. Measurements", half=True):
        matrices = form.files(
            "matrices",
            "One matrix, or one file for each session",
            "matrix",
            hint="A row for each peak, m/z or gene, and a column for each measurement.",
        )
    with form.step("2. Sample sheet", half=True):
        samples = form.file(
            "samples",
            "Which sample and session each measurement is",
            "sample sheet",
            hint="Columns: measurement, sample, session and, if you have them, class. With one "
            "file for each session, it is needed only for classes.",
        )
    if form.failed or not matrices:
        return None
    with form.step("3. Samples, sessions and classes", half=True):
        files = Files.read(matrices, samples, form.load)
        if files.sheet is None and len(matrices) == 1:
            form.show(Text("Add a sample sheet, or the files of the other sessions.", "note"))
            return None
        _ask_labels(form, files, settings)
    if files is None:
        return None
    with form.step("4. Preprocessing and tests", half=True):
        settings["preprocessing"] = _ask_preprocessing(form, holds_spectra(files.matrices[0]))
        distances = {str(key): name[0].upper() + name[1:] for key, name in DISTANCE_NAMES.items()}
        hint = "Between two whole profiles, in Tests 1 and 2."
        settings["distance"] = form.select(
            "distance", "Distance", distances, "absolute", hint, clearable=False
        )
        with form.fold():
            hint = "Empty: 1,000, or fewer for the classifiers of a large study."
            settings["mixes"] = form.number("mixes", "Mixed data sets", None, hint, min=1)
            hint = "Into two thirds of the samples for training and one third for testing."
            settings["splits"] = form.number("splits", "Splits", 30, hint, min=3)
            settings |= form.chance()
        return Sessions(matrices=tuple(matrices), samples=samples, **settings)
    return None


def _ask_labels(form: Form, files: Files, settings: dict[str, Any]) -> None:
    chosen = {}
    if files.sheet is None or files.files_are_sessions:
        form.show(Text("Each file is a session, and equal column names are one sample.", "note"))
    if files.sheet:
        guessed, offered = guess_columns(files.sheet.table), list(files.sheet.table)
        for role, (label, hint) in _COLUMNS.items():
            if role != "session" or not files.files_are_sessions:
                chosen[role] = form.guess(
                    f"{role}_column", label, offered, getattr(guessed, role), hint
                )
    settings["columns"] = Columns(**chosen)
    settings["keep_qc"] = form.switch(
        "keep_qc",
        "Treat QC runs and blanks as samples",
        hint="Otherwise runs called QC or pool are reported apart, and blanks are left out.",
    )
    runs, _ = label_runs(files, settings["columns"], keep_qc=settings["keep_qc"])
    classes = [name for name in natural_order(runs["class"][~runs["qc"]]) if name]
    if len(classes) > 2:
        hint = f"There are {len(classes):,} classes. Tests 1 and 2 use the samples of all."
        first = form.select("first", "In Tests 3 and 4, compare", classes, hint=hint)
        second = form.select("second", "with", classes)
        if first and first == second:
            raise InputError("Choose two different classes to compare.")
        settings["contrast"] = (first, second) if first and second else None


def _ask_preprocessing(form: Form, spectra: bool) -> Preprocessing:
    found = "spectra" if spectra else "table"
    kinds = {"table": "A table of features", "spectra": "Raw mass spectra"}
    kind = form.toggle("data", "The measurements are", kinds, found)
    options: dict[str, Any] = {"data": "auto" if kind == found else kind}
    if kind == "table":
        options["transform"] = form.toggle(
            "transform",
            "Transform",
            {"auto": "Automatic", "log2": "log2", "none": "None"},
            "auto",
            "Automatic takes log2 of intensities and counts that are not logged yet.",
        )
        options["normalise"] = form.toggle(
            "normalise",
            "Normalise each measurement by",
            {"auto": "Automatic", "total": "Total", "median": "Median", "none": "None"},
            "auto",
            "Automatic scales counts to one total, and leaves other values alone.",
        )
        return Preprocessing(**options)
    options["steps"] = tuple(
        step
        for step, name in STEP_NAMES.items()
        if form.switch(f"step_{step}", name[0].upper() + name[1:], True)
    )
    with form.fold("Peaks"):
        hint = "Points across a peak at half its height. Empty: measured on the mean spectrum."
        options["peak_width"] = form.number("peak_width", "Peak width", None, hint, min=2)
        hint = "Lower it to keep more, and fainter, peaks."
        options["signal_to_noise"] = form.number(
            "signal_to_noise", "Signal to noise", _USUAL.signal_to_noise, hint, min=0
        )
    return Preprocessing(**options)


def answers(specification: Sessions) -> dict[str, Any]:
    options = specification.preprocessing
    columns = specification.columns.model_dump(exclude_none=True)
    plain = {"keep_qc", "distance", "mixes", "splits"}
    return {
        "matrices": list(specification.matrices),
        "samples": specification.samples,
        **{f"{role}_column": column or None for role, column in columns.items()},
        **dict(zip(("first", "second"), specification.contrast or (), strict=False)),
        **options.model_dump(exclude={"steps"}),
        **{f"step_{step}": step in options.steps for step in STEP_NAMES},
        **specification.model_dump(include=plain),
    }
