"""Joins the matrices and the sheet into one set of runs, whatever order the files have."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from reproscope.compute.core.specification import Context
from reproscope.compute.sessions.preparation.axis import axis_of, holds_spectra
from reproscope.compute.sessions.preparation.labels import amend, label_runs, load_measurements
from reproscope.compute.sessions.preparation.layout import lay_out
from reproscope.compute.sessions.preparation.names import natural_order, positions, session_order
from reproscope.compute.sessions.preparation.preprocess import describe, resolve
from reproscope.compute.sessions.preparation.runs import Runs
from reproscope.compute.sessions.specification import Sessions
from reproscope.compute.sessions.stats.qc_drift import MIN_QC_RUNS, follows_drift
from reproscope.data.content import Load, Matrix
from reproscope.data.dataset import Dataset
from reproscope.data.errors import InputError
from reproscope.data.identifiers import align
from reproscope.data.notes import Note, note, sentences
from reproscope.data.wording import count, listing

MAX_RUNS = 10_000
MAX_SESSIONS = 200
_FEWEST_POINTS = 20
_FAILED_SHARE = 0.1  # of the usual number of values


def preview(specification: Sessions, context: Context) -> dict[str, Any]:
    runs = read_runs(specification, context.load)
    layout = lay_out(runs.table, specification.contrast)
    plan = describe(runs, resolve(runs, specification.preprocessing))
    return layout.facts() | {
        "features": len(runs.features),
        "spectra": runs.spectra,
        "account": sentences([*layout.notes(), plan, *runs.notes]),
        "warnings": sentences([*layout.warnings(), *(n for n in runs.notes if n.caution)]),
    }


def read_runs(specification: Sessions, load: Load) -> Runs:
    dataset = load_measurements(specification.dataset, load)
    matrices, origin, kind = dataset.matrices, dataset.name, specification.preprocessing.data
    labels, labelling = label_runs(dataset, keep_qc=specification.keep_qc)
    labels, amended = amend(labels, specification, dataset.sheet_name)
    notes = [*dataset.notes, *labelling, *amended]
    _check_size(labels, origin)
    orders = {"measurement": natural_order, "session": session_order, "sample": natural_order}
    keys = [positions(labels[column], order(labels[column])) for column, order in orders.items()]
    labels = labels.iloc[np.lexsort([*keys, labels["qc"]])]
    chosen = dataset.subset(labels.index.to_numpy())
    spectra = kind == "spectra" or (kind == "auto" and holds_spectra(matrices[0]))
    axes = list(map(_masses, matrices, dataset.file_names, strict=False)) if spectra else []
    axis: np.ndarray | None
    if not all(np.array_equal(np.sort(own), np.sort(axes[0])) for own in axes):
        axis, values = _on_one_axis(chosen, axes)
        features, file_rows = [f"{point:.10g}" for point in axis], np.arange(len(axis))
        notes.append(
            note("values", "Spectra were interpolated onto {n:,} shared m/z values.", n=len(axis))
        )
    else:
        features, file_rows, axis, values = _shared_rows(chosen, notes, spectra=spectra)
    values[np.isinf(values)] = np.nan
    amounts = np.count_nonzero(values, axis=1) - np.isnan(values).sum(axis=1)
    if (failed := amounts <= _FAILED_SHARE * np.median(amounts)).any():
        template = "{names:#measurement} left out for holding next to no values: {names:&}."
        notes.append(note("samples", template, names=labels["measurement"][failed]))
        labels, values = labels[~failed], values[~failed]
        _check_size(labels, origin)
    if specification.correct == "drift" and not follows_drift(
        pd.factorize(labels["session"])[0], labels["order"].to_numpy(), labels["qc"].to_numpy()
    ):
        raise InputError(
            f"Drift correction needs {MIN_QC_RUNS} QC runs in every session, and a column of the "
            "sheet with every measurement's run order. Add them, or choose another correction."
        )
    return Runs(
        values=values,
        table=labels,
        features=features,
        file_rows=file_rows,
        feature_label=matrices[0].feature_label,
        axis=axis,
        spectra=spectra,
        scale=dataset.scale,
        origin=origin,
        notes=notes,
    )


def _check_size(labels: pd.DataFrame, origin: str) -> None:
    if (usable := int((~labels["qc"]).sum())) < 2:
        raise InputError(
            f"{origin} has {count(usable, 'usable measurement')}, so there is nothing to compare. "
            "Check that measurements hold values, and have a sample and a session in the sheet."
        )
    if len(labels) > MAX_RUNS:
        raise InputError(
            f"{origin} has {count(len(labels), 'measurement')}, and the limit is {MAX_RUNS:,}. "
            "Keep the samples that were measured more than once."
        )
    if (sessions := labels["session"].nunique()) > MAX_SESSIONS:
        raise InputError(
            f"{origin} has {count(sessions, 'session')}, and the limit is {MAX_SESSIONS}. Check "
            "that the session column names batches, not single runs."
        )


def _masses(matrix: Matrix, name: str) -> np.ndarray:
    axis = axis_of(matrix.features, "m/z")
    if axis is None or len(axis) < _FEWEST_POINTS:
        raise InputError(
            f"{name} cannot be raw spectra: its rows are not {_FEWEST_POINTS} or more m/z values, "
            f"but {listing(matrix.features, 3)}. Treat it as a table instead."
        )
    return axis


def _on_one_axis(dataset: Dataset, axes: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The coarsest file's points, within the range that all cover."""
    low, high = max(axis.min() for axis in axes), min(axis.max() for axis in axes)
    inside = [np.unique(axis[(low <= axis) & (axis <= high)]) for axis in axes]
    shared = min(inside, key=lambda axis: (len(axis), axis.sum()))
    if len(shared) < _FEWEST_POINTS:
        raise InputError(
            f"The m/z ranges of {dataset.name} do not overlap. Check that they belong together."
        )
    orders = [np.argsort(axis) for axis in axes]
    values = [
        np.interp(
            shared, axes[file][orders[file]], dataset.matrices[file].values[orders[file], column]
        )
        for file, column in zip(dataset.file_numbers, dataset.columns, strict=True)
    ]
    return shared, np.array(values)


def _shared_rows(
    dataset: Dataset, notes: list[Note], *, spectra: bool
) -> tuple[list[str], np.ndarray, np.ndarray | None, np.ndarray]:
    """Rows of one file that share a name stay apart: isomers share an m/z."""
    matrices, names = dataset.matrices, dataset.file_names
    label = "m/z" if spectra else matrices[0].feature_label
    features, rows = matrices[0].features, [np.arange(len(matrices[0].features))]
    if len(matrices) > 1:
        alignment = align(matrices, names)
        if len(alignment.shared) < 0.05 * min(len(matrix.features) for matrix in matrices):
            if axis_of(features, label) is None:
                raise alignment.mismatch()
            raise InputError(
                f"The files share {count(len(alignment.shared), 'peak')}: "
                f"{'; '.join(alignment.examples)}. Align the peaks of all sessions in your "
                "peak-picking software, and export them with the same m/z values."
            )
        features = alignment.shared
        rows = [np.array([own[name] for name in features]) for own in alignment.rows]
        notes += alignment.notes
    axis = axis_of(features, label)
    order = np.argsort(features if axis is None else axis, kind="stable")
    values = np.empty((len(dataset.samples), len(features)))
    for file in np.unique(dataset.file_numbers):
        own = np.flatnonzero(dataset.file_numbers == file)
        for start in range(0, len(order), 256):  # transposed in strips, which stay in the cache
            strip = matrices[file].values[rows[file][order[start : start + 256]]]
            values[own, start : start + 256] = strip.T[dataset.columns[own]]
    features = [features[row] for row in order]
    file_rows = rows[0][order]
    _order_namesakes(features, values, file_rows)
    return features, file_rows, None if axis is None else axis[order], values


def _order_namesakes(features: list[str], values: np.ndarray, file_rows: np.ndarray) -> None:
    names = pd.Series(features)
    repeated = names[names.duplicated(keep=False)]
    for columns in repeated.groupby(repeated).groups.values():
        order = sorted(columns, key=lambda at: values[:, at].tobytes())
        values[:, columns], file_rows[columns] = values[:, order], file_rows[order]
