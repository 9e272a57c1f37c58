"""Drift along the run order, followed in each session by a smooth curve through its QC runs."""

from dataclasses import dataclass

import numpy as np

from reproscope.compute.sessions.stats.uncertainty import column_means, ratio

MIN_QC_RUNS = 3  # in every session
_WIDTHS = (np.inf, 100, 0.5, 0.25, 0.12)  # of the kernel, in session lengths; the first is a level
_RIDGE = 1e-4  # on the slope, so that one QC run alone gives a level


@dataclass(frozen=True, eq=False)
class QcDrift:
    deviations: np.ndarray  # of the QC runs from their mean over all sessions
    session: np.ndarray
    order: np.ndarray
    width: float

    @classmethod
    def fit(cls, qc: np.ndarray, session: np.ndarray, order: np.ndarray) -> QcDrift:
        """Takes the width that best predicts each QC run from the others, over all features."""
        deviations = qc - column_means(qc)
        fits = [cls(deviations, session, order, width) for width in _WIDTHS]
        misses = (deviations - each.at(session, order, leave_out=True) for each in fits)
        return fits[int(np.argmin([np.nansum(abs(miss)) for miss in misses]))]

    def at(self, session: np.ndarray, order: np.ndarray, *, leave_out: bool = False) -> np.ndarray:
        """Runs × features: a local linear fit, which stays level beyond the outer QC runs."""
        drift = np.zeros((len(session), self.deviations.shape[1]))
        for each in np.intersect1d(session, self.session):
            known, times = self.deviations[self.session == each], self.order[self.session == each]
            wanted = np.clip(order[session == each], times.min(), times.max())
            lags = (times - wanted[:, None]) / (np.ptp(times) or 1)
            weights = np.exp(-0.5 * (lags / self.width) ** 2)
            if leave_out:
                np.fill_diagonal(weights, 0)
            lags *= np.isfinite(self.width)
            present, known = ~np.isnan(known), np.nan_to_num(known)
            s0, s1, s2 = ((weights * lags**power) @ present for power in range(3))
            s2 += _RIDGE * s0
            level = s2 * (weights @ known) - s1 * ((weights * lags) @ known)
            drift[session == each] = np.nan_to_num(ratio(level, s0 * s2 - s1**2))
        return drift


def follows_drift(session: np.ndarray, order: np.ndarray, qc: np.ndarray) -> bool:
    """Whether every run has its place in the order, and every session enough QC runs."""
    placed = ~np.isnan(order)
    qc_runs = np.bincount(session[qc & placed], minlength=session.max() + 1)
    return bool(placed[~qc].all() and qc_runs[session[~qc]].min() >= MIN_QC_RUNS)
