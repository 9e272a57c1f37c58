"""Joins the matrices and the sheet into one set of runs, whatever order the files have."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from reproscope.compute.sessions.options import DataKind
from reproscope.compute.sessions.preparation.axis import axis_of, axis_title, holds_spectra
from reproscope.compute.sessions.preparation.names import natural_order, positions, session_order
from reproscope.compute.sessions.preparation.runs import Runs
from reproscope.compute.sessions.preparation.sheet import Files
from reproscope.data.content import Matrix
from reproscope.data.errors import InputError
from reproscope.data.identifiers import align
from reproscope.data.wording import count, listing

MAX_RUNS = 10_000
MAX_SESSIONS = 200
_FEWEST_POINTS = 20
_FAILED_SHARE = 0.1  # of the usual number of values


def gather(files: Files, labels: pd.DataFrame, account: list[str], kind: DataKind) -> Runs:
    matrices, origin = files.matrices, listing(files.names, 3)
    _check_size(labels, origin)
    orders = {"measurement": natural_order, "session": session_order, "sample": natural_order}
    keys = [positions(labels[column], order(labels[column])) for column, order in orders.items()]
    labels = labels.iloc[np.lexsort([*keys, labels["qc"]])].reset_index(drop=True)
    spectra = kind == "spectra" or (kind == "auto" and holds_spectra(matrices[0]))
    axes = [_masses(*file) for file in zip(matrices, files.names, strict=True)] if spectra else []
    axis: np.ndarray | None
    if not all(np.array_equal(np.sort(own), np.sort(axes[0])) for own in axes):
        features, axis, values = _on_one_axis(matrices, axes, labels, origin)
        account.append(f"Spectra were interpolated onto {count(len(axis), 'shared m/z value')}.")
    else:
        features, axis, values = _shared_rows(files, labels, account, spectra=spectra)
    values[np.isinf(values)] = np.nan
    amounts = np.count_nonzero(values, axis=1) - np.isnan(values).sum(axis=1)
    if (failed := amounts <= _FAILED_SHARE * np.median(amounts)).any():
        account.append(
            f"{count(int(failed.sum()), 'measurement')} left out for holding next to no values: "
            f"{listing(labels['measurement'][failed])}."
        )
        labels, values = labels[~failed].reset_index(drop=True), values[~failed]
        _check_size(labels, origin)
    return Runs(
        values=values,
        table=labels[["measurement", "sample", "session", "class", "qc", "position"]],
        features=features,
        axis=axis,
        axis_title=axis_title(matrices[0].feature_label, spectra=spectra),
        spectra=spectra,
        origin=origin,
        account=account,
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


def _on_one_axis(
    matrices: Sequence[Matrix], axes: list[np.ndarray], labels: pd.DataFrame, origin: str
) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The coarsest file's points, within the range that all cover."""
    low, high = max(axis.min() for axis in axes), min(axis.max() for axis in axes)
    inside = [np.unique(axis[(low <= axis) & (axis <= high)]) for axis in axes]
    shared = min(inside, key=lambda axis: (len(axis), axis.sum()))
    if len(shared) < _FEWEST_POINTS:
        raise InputError(
            f"The m/z ranges of {origin} do not overlap. Check that they belong together."
        )
    orders = [np.argsort(axis) for axis in axes]
    values = [
        np.interp(shared, axes[file][orders[file]], matrices[file].values[orders[file], column])
        for file, column in zip(labels["file"], labels["column"], strict=True)
    ]
    return [f"{point:.10g}" for point in shared], shared, np.array(values)


def _shared_rows(
    files: Files, labels: pd.DataFrame, account: list[str], *, spectra: bool
) -> tuple[list[str], np.ndarray | None, np.ndarray]:
    """Rows of one file that share a name stay apart: isomers share an m/z."""
    matrices, names = files.matrices, files.names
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
        account += alignment.account
    axis = axis_of(features, label)
    order = np.argsort(features if axis is None else axis, kind="stable")
    values = np.empty((len(labels), len(features)))
    for file, own in labels.groupby("file"):
        for start in range(0, len(order), 256):  # transposed in strips, which stay in the cache
            strip = matrices[file].values[rows[file][order[start : start + 256]]]
            values[own.index, start : start + 256] = strip.T[own["column"]]
    features = [features[row] for row in order]
    _order_namesakes(features, values)
    return features, None if axis is None else axis[order], values


def _order_namesakes(features: list[str], values: np.ndarray) -> None:
    names = pd.Series(features)
    repeated = names[names.duplicated(keep=False)]
    for columns in repeated.groupby(repeated).groups.values():
        values[:, columns] = values[:, sorted(columns, key=lambda at: values[:, at].tobytes())]
