"""Preprocessed runs, averaged into one profile for each sample and session."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from reproscope.compute.sessions.preparation.layout import Layout
from reproscope.compute.sessions.preparation.preprocess import Processed
from reproscope.compute.sessions.preparation.runs import Runs
from reproscope.compute.sessions.stats.design import average_replicates
from reproscope.compute.sessions.stats.distances import comparable_features
from reproscope.data.errors import InputError
from reproscope.data.notes import Note, note

_RANGE = 1e-12, 1e15  # of differences whose squares fit single precision


@dataclass(frozen=True, kw_only=True, eq=False)
class PreparedStudy:
    layout: Layout
    profiles: np.ndarray
    comparable: np.ndarray  # which features whole profiles are compared on
    runs: np.ndarray  # QC runs last; without replicates, the profiles are a view of these
    run_table: pd.DataFrame
    features: list[str]
    varying: np.ndarray  # which of the preprocessed features they are
    axis: np.ndarray | None
    notes: list[Note]

    def compared(self) -> np.ndarray:
        whole = self.comparable.all()
        return self.profiles if whole else self.profiles.compress(self.comparable, axis=1)


def varying_features(values: np.ndarray, layout: Layout, origin: str) -> np.ndarray:
    profiles = average_replicates(values, layout.profile_of_run)
    spans = np.fmax.reduce(profiles) - np.fmin.reduce(profiles)
    if not (varying := spans > 0).any():
        raise InputError(
            f"No feature of {origin} differs between the measurements, so there is nothing "
            "to compare. Check that this is the right file, and that samples and sessions differ."
        )
    if not _RANGE[0] < spans[varying].max() < _RANGE[1]:
        raise InputError(
            f"The values of {origin} span {spans[varying].max():.1g}, which is too extreme "
            "to compute with. Choose the log2 transform, or other units."
        )
    return varying


def assemble(
    runs: Runs, processed: Processed, layout: Layout, varying: np.ndarray
) -> PreparedStudy:
    """It spoils `processed.values`, to spare memory."""
    values, columns, notes = processed.values, processed.columns[varying], []
    if constant := int((~varying).sum()):
        packed = values.reshape(-1)[: len(values) * len(columns)].reshape(len(values), -1)
        for row, kept in zip(values, packed, strict=True):
            kept[:] = row[varying]
        values = packed
        notes.append(
            note("values", "{n:#feature} left out for being constant or empty.", n=constant)
        )
    profiles = average_replicates(values, layout.profile_of_run)
    comparable = comparable_features(profiles)
    if gaps := np.isnan(profiles).mean():
        how = (
            "Each pair of profiles was compared on the features that both have"
            if comparable.all()
            else "Whole profiles were compared on the {n:#feature} without a gap"
        )
        template = (
            "{percent:.2g}% of the values are missing. " + how + ". Results for single features "
            "use every value there is, and classifiers fill a gap with the feature's mean."
        )
        notes.append(note("values", template, percent=100 * gaps, n=comparable.sum()))
    return PreparedStudy(
        layout=layout,
        profiles=profiles,
        comparable=comparable,
        runs=values,
        run_table=runs.table,
        features=[runs.features[column] for column in columns],
        varying=varying,
        axis=None if runs.axis is None else runs.axis[columns],
        notes=notes,
    )
