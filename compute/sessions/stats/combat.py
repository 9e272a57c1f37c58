"""ComBat, after Johnson, Li and Rabinovic (2007): parametric priors, and no covariates."""

from dataclasses import dataclass

import numpy as np

from reproscope.compute.sessions.stats.uncertainty import ratio

_TOLERANCE = 1e-4  # on the relative change of a step, as is customary
_MOST_STEPS = 500


@dataclass(frozen=True, eq=False)
class Combat:
    """A value x of a session becomes x·gain + offset. Both are sessions × features."""

    gain: np.ndarray
    offset: np.ndarray

    @classmethod
    def fit(cls, values: np.ndarray, session: np.ndarray, sessions: int) -> Combat:
        """Each session's mean and variance of each standardised feature, shrunk towards the rest.

        A feature that is constant within a session is left as it is. Where a session has a single
        measurement, only means are adjusted.
        """
        seen, sizes = np.unique(session, return_counts=True)
        n, means, squares = np.stack([_moments(values[session == each]) for each in seen], axis=1)
        varying = ~((squares == 0) & (n > 1)).any(axis=0) & (squares.sum(axis=0) > 0)
        gain, offset = np.ones((sessions, len(varying))), np.zeros((sessions, len(varying)))
        if varying.sum() < 2:
            return cls(gain, offset)
        n, means, squares = (each[:, varying] for each in (n, means, squares))
        centre = np.nansum(sizes[:, None] * means, axis=0) / (sizes @ (n > 0))
        # sva takes a degree of freedom off where there are gaps, and people compare with it.
        gappy = (n < sizes[:, None]).any()
        spread = np.sqrt(squares.sum(axis=0) / (n.sum(axis=0) - gappy))
        means, squares = (means - centre) / spread, squares / spread**2
        only_means = bool(sizes.min() < 2)
        for row, each in enumerate(seen):
            shift, variance = _shrunk(n[row], means[row], squares[row], only_means=only_means)
            gain[each, varying] = scale = 1 / np.sqrt(variance)
            offset[each, varying] = centre - (centre + shift * spread) * scale
        return cls(gain, offset)

    def transform(self, values: np.ndarray, session: np.ndarray) -> np.ndarray:
        adjusted = self.gain[session]
        adjusted *= values
        adjusted += self.offset[session]
        return adjusted


def _moments(values: np.ndarray) -> np.ndarray:
    """Counts, means and sums of squared deviations. It spoils `values`."""
    least = np.fmin.reduce(values)  # so that a constant has exactly no variance
    values -= least
    n = len(values) - np.isnan(values).sum(axis=0)
    sums = np.fmax(values, 0, out=values).sum(axis=0)
    squares = np.einsum("ij,ij->j", values, values) - sums**2 / np.maximum(n, 1)
    return np.array([n, least + ratio(sums, n), np.maximum(squares, 0)])


def _shrunk(
    n: np.ndarray, means: np.ndarray, squares: np.ndarray, *, only_means: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Posterior means under a normal and an inverse gamma prior, fitted by their moments."""
    if (n > 0).sum() < 2:
        return np.zeros_like(n), np.ones_like(n)
    prior_mean, prior_variance = means[n > 0].mean(), means[n > 0].var(ddof=1)
    means, variances = np.where(n > 0, means, prior_mean), ratio(squares, n - 1)
    if only_means or (n > 1).sum() < 2 or not (scatter := variances[n > 1].var(ddof=1)):
        return (prior_variance * means + prior_mean) / (prior_variance + 1), np.ones_like(n)
    usual = variances[n > 1].mean()
    shape, scale = 2 + usual**2 / scatter, usual + usual**3 / scatter
    shift, variance = means, np.where(n > 1, variances, usual)
    for _ in range(_MOST_STEPS):
        before = np.append(shift, variance)
        shift = (prior_variance * n * means + variance * prior_mean) / (
            prior_variance * n + variance
        )
        variance = (scale + (squares + n * (means - shift) ** 2) / 2) / (n / 2 + shape - 1)
        if (abs(np.append(shift, variance) - before) <= _TOLERANCE * abs(before)).all():
            break
    return shift, variance
