"""Preprocessed runs, averaged into one profile for each sample and session."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from reproscope.compute.sessions.preparation.layout import Layout
from reproscope.compute.sessions.preparation.preprocess import Processed
from reproscope.compute.sessions.preparation.runs import Runs
from reproscope.compute.sessions.stats.distances import comparable_features
from reproscope.compute.sessions.stats.uncertainty import ratio
from reproscope.data.errors import InputError
from reproscope.data.wording import count

_RANGE = 1e-12, 1e15  # of differences whose squares fit single precision


@dataclass(frozen=True, kw_only=True, eq=False)
class Study:
    layout: Layout
    profiles: np.ndarray
    comparable: np.ndarray  # which features whole profiles are compared on
    runs: np.ndarray  # QC runs last; without replicates, the profiles are a view of these
    run_names: list[str]
    run_sessions: list[str]
    run_samples: list[str]
    run_table: pd.DataFrame
    features: list[str]
    axis: np.ndarray | None
    account: list[str]

    def compared(self) -> np.ndarray:
        whole = self.comparable.all()
        return self.profiles if whole else self.profiles.compress(self.comparable, axis=1)


def assemble(runs: Runs, processed: Processed, layout: Layout) -> Study:
    profiles = _average_replicates(processed.values, layout.profile_of_run)
    spans = np.fmax.reduce(profiles) - np.fmin.reduce(profiles)
    varying = spans > 0
    if not varying.any():
        raise InputError(
            f"No feature of {runs.origin} differs between the measurements, so there is nothing "
            "to compare. Check that this is the right file, and that samples and sessions differ."
        )
    if not _RANGE[0] < spans[varying].max() < _RANGE[1]:
        raise InputError(
            f"The values of {runs.origin} span {spans[varying].max():.1g}, which is too extreme "
            "to compute with. Choose the log2 transform, or other units."
        )
    values, columns, account = processed.values, processed.columns[varying], []
    if constant := int((~varying).sum()):
        for row in values:  # in place, to spare memory
            row[: len(columns)] = row[varying]
        values = values[:, : len(columns)]
        profiles = _average_replicates(values, layout.profile_of_run)
        account.append(f"{count(constant, 'feature')} left out for being constant or empty.")
    comparable = comparable_features(profiles)
    if gaps := np.isnan(profiles).mean():
        how = (
            "Each pair of profiles was compared on the features that both have"
            if comparable.all()
            else f"Whole profiles were compared on the {count(int(comparable.sum()), 'feature')} "
            "without a gap"
        )
        account.append(
            f"{100 * gaps:.2g}% of the values are missing. {how}. Results for single features use "
            "every value there is, and classifiers fill a gap with the training samples' mean."
        )
    return Study(
        layout=layout,
        profiles=profiles,
        comparable=comparable,
        runs=values,
        run_names=runs.table["measurement"].tolist(),
        run_sessions=runs.table["session"].tolist(),
        run_samples=runs.table["sample"].tolist(),
        run_table=runs.table,
        features=[runs.features[column] for column in columns],
        axis=None if runs.axis is None else runs.axis[columns],
        account=account,
    )


def _average_replicates(values: np.ndarray, profile_of_run: np.ndarray) -> np.ndarray:
    values = values[: len(profile_of_run)]
    if np.array_equal(profile_of_run, np.arange(len(values))):
        return values
    profiles = np.empty((profile_of_run.max() + 1, values.shape[1]))
    for row, profile in enumerate(profiles):
        replicates = values[profile_of_run == row]
        first = np.fmin.reduce(replicates)  # so that equal values average to exactly themselves
        present = (~np.isnan(replicates)).sum(axis=0)
        profile[:] = first + ratio(np.nansum(replicates - first, axis=0), present)
    return profiles
