"""Corrections of session effects. Each is fitted to some runs, and can then transform any.

None of them sees the classes, which it would write into the data.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from reproscope.compute.sessions.stats.anova import anova
from reproscope.compute.sessions.stats.combat import Combat
from reproscope.compute.sessions.stats.design import batches
from reproscope.compute.sessions.stats.qc_drift import QcDrift

_STEADY_SHARE = 0.1
_VALUES_AT_ONCE = 2_000_000


@dataclass(frozen=True, kw_only=True, eq=False)
class Measurements:
    values: np.ndarray  # runs × features
    session: np.ndarray
    block: np.ndarray  # the sample where repeats link the sessions, and otherwise 0
    order: np.ndarray  # of running; NaN if unknown
    qc: np.ndarray
    sessions: int
    pseudocount: float | None  # the values are log2(amount + pseudocount), or with None amounts

    def rows(self, chosen: np.ndarray | slice) -> Measurements:
        names = ("values", "session", "block", "order", "qc")
        return replace(self, **{name: getattr(self, name)[chosen] for name in names})

    def samples(self) -> Measurements:
        """Without the QC runs, which come last."""
        return self.rows(slice(int((~self.qc).sum())))

    def logs(self, features: np.ndarray | slice = slice(None)) -> np.ndarray:
        """log2 of the amounts; NaN for those that have none."""
        values = self.values[:, features]
        if self.pseudocount == 0:
            return values
        amounts = values if self.pseudocount is None else np.exp2(values) - self.pseudocount
        return np.log2(np.where(amounts > 1e-9, amounts, np.nan))

    def lowered(self, logs: np.ndarray) -> np.ndarray:
        """The values, with their amounts divided by 2^logs."""
        if self.pseudocount == 0:
            return self.values - logs
        if self.pseudocount is None:
            return self.values * np.exp2(-logs)
        amounts = np.maximum(np.exp2(self.values) - self.pseudocount, 0)
        return np.log2(amounts * np.exp2(-logs) + self.pseudocount)


type Transform = Callable[[Measurements], np.ndarray]


def _none(_: Measurements) -> Transform:
    return lambda runs: runs.values


def _normalisation(level: str, training: Measurements) -> Transform:
    """Brings each run to the training runs' usual level, over features that they all have."""
    logs = training.samples().logs()
    steady = ~np.isnan(logs).any(axis=0)
    steady |= steady.mean() < _STEADY_SHARE
    logs = logs.compress(steady, axis=1)
    reference = _medians(logs.T) if level == "quotient" else 0

    def levels(logs: np.ndarray) -> np.ndarray:
        if level != "total":
            return _medians(logs - reference)
        top = np.fmax.reduce(logs, axis=1)
        return top + np.log2(np.maximum(np.nansum(np.exp2(logs - top[:, None]), axis=1), 1))

    usual = _medians(levels(logs)[None])
    return lambda runs: runs.lowered(np.nan_to_num(levels(runs.logs(steady)) - usual)[:, None])


def _medians(values: np.ndarray) -> np.ndarray:
    """Of each row, over the values that it has. Sorting is faster than `np.nanmedian`."""
    ordered, rows = np.array(values, order="C"), np.arange(len(values))
    ordered.sort()
    n = values.shape[1] - np.isnan(ordered).sum(axis=1)
    return (ordered[rows, (n - 1) // 2] + ordered[rows, n // 2]) / 2


def _quantile(training: Measurements) -> Transform:
    """Each run takes the training runs' mean distribution. Ties share their mean rank."""
    values = training.samples().values
    grid = np.linspace(0, 1, values.shape[1])
    target, runs = np.zeros_like(grid), 0
    for row in values:
        if len(ordered := np.sort(row[~np.isnan(row)])):
            whole = len(ordered) == len(grid)
            target += (
                ordered if whole else np.interp(grid, np.linspace(0, 1, len(ordered)), ordered)
            )
            runs += 1
    target /= max(runs, 1)

    def transform(runs: Measurements) -> np.ndarray:
        normalised = np.full_like(runs.values, np.nan)
        for row, out in zip(runs.values, normalised, strict=True):
            present = np.flatnonzero(~np.isnan(row))
            order = present[np.argsort(row[present])]
            edges = np.flatnonzero(np.diff(row[order], prepend=-np.inf, append=np.inf))
            places = (edges[:-1] + edges[1:] - 1) / 2 / max(len(order) - 1, 1)
            out[order] = np.repeat(np.interp(places, grid, target), np.diff(edges))
        return normalised

    return transform


def _shifts(training: Measurements) -> Transform:
    """Takes off each session's term in value = sample + session, or in value = session."""
    known = training.samples()
    fitted = np.nan_to_num(anova(known.values, known.block, known.session).shifts)
    shifts = np.pad(fitted, ((0, training.sessions - len(fitted)), (0, 0)))
    return lambda runs: runs.values - shifts[runs.session]


def _combat(training: Measurements) -> Transform:
    known = training.samples()
    fitted = Combat.fit(known.values, known.session, training.sessions)
    return lambda runs: fitted.transform(runs.values, runs.session)


def _drift(training: Measurements) -> Transform:
    qc = training.rows(training.qc & ~np.isnan(training.order))
    fitted = QcDrift.fit(qc.logs(), qc.session, qc.order)
    return lambda runs: runs.lowered(fitted.at(runs.session, np.nan_to_num(runs.order)))


# The simplest first: by what it estimates for each run, and then for each feature.
FITS: dict[str, Callable[[Measurements], Transform]] = {
    "none": _none,
    "total": partial(_normalisation, "total"),
    "median": partial(_normalisation, "median"),
    "pqn": partial(_normalisation, "quotient"),
    "quantile": _quantile,
    "shifts": _shifts,
    "combat": _combat,
    "drift": _drift,
}


def correct(name: str, runs: Measurements) -> None:
    """Fits to all the runs and transforms them in place, as they may fill much of the memory."""
    transform = FITS[name](runs)
    for rows in batches(len(runs.values), 1 + _VALUES_AT_ONCE // runs.values.shape[1]):
        runs.values[rows] = transform(runs.rows(rows))
