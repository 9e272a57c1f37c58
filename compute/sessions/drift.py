"""Which features shift from session to session."""

from dataclasses import dataclass

import numpy as np
from scipy.special import fdtrc

from reproscope.compute.core.runner import Runner
from reproscope.compute.sessions.design import Design, batches
from reproscope.compute.sessions.uncertainty import ratio

_TILE_VALUES = 1_000_000
_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class Drift:
    shifts: np.ndarray  # sessions × features, summing to 0; NaN where a session gives no evidence
    share: np.ndarray  # of each feature's variance that sessions explain, beyond chance
    p: np.ndarray


def drift(profiles: np.ndarray, design: Design, runner: Runner) -> Drift:
    """Fits value = sample + session to each feature by least squares, over the values it has.

    p is from the F test of the sessions, and share is ω² = (SS_session − df·MS_error)/SS_total.
    Only samples measured more than once take part, so a session's choice of samples is no drift.
    """
    design.require_repeats()
    grid = design.grid[design.repeats > 1]
    width = max(1, _TILE_VALUES // (grid.shape[1] * max(grid.shape)))
    parts = runner.map(_tile, (profiles, grid), batches(profiles.shape[1], width), stage="Drift")
    return Drift(*(np.hstack(part) for part in zip(*parts, strict=True)))


def _tile(shared: tuple[np.ndarray, np.ndarray], features: slice) -> tuple[np.ndarray, ...]:
    profiles, grid = shared
    values = np.take(profiles[:, features].T, grid, axis=1)  # features × samples × sessions
    present = (grid >= 0) & ~np.isnan(values)
    repeats = present.sum(axis=2, keepdims=True)
    present &= repeats > 1
    total = (_centred(values, present, (1, 2)) ** 2).sum(axis=(1, 2))
    within = _centred(values, present, (2,))
    inverse, freedom = _invert_information(
        present[:1] if (present == present[0]).all() else present
    )
    session_sums = within.sum(axis=1)
    shifts = (inverse @ session_sums[:, :, None])[:, :, 0]
    explained = np.vecdot(shifts, session_sums)
    explained[explained < _ROUNDING * total] = 0
    error_freedom = np.maximum(repeats - 1, 0).sum(axis=(1, 2)) - freedom
    residual = np.maximum((within**2).sum(axis=(1, 2)) - explained, _ROUNDING * total)
    error = ratio(residual, error_freedom)
    return (
        np.where(present.any(axis=1), shifts, np.nan).T,
        np.maximum(ratio(explained - freedom * error, total), 0),
        fdtrc(freedom, error_freedom, ratio(explained, freedom * error)),
    )


def _centred(values: np.ndarray, present: np.ndarray, axes: tuple[int, ...]) -> np.ndarray:
    sums = values.sum(axis=axes, where=present, keepdims=True)
    return np.where(present, values - ratio(sums, present.sum(axis=axes, keepdims=True)), 0)


def _invert_information(present: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The pseudo-inverse and rank of the sessions' normal equations, samples eliminated."""
    has = present.astype(float)
    information = -(has / np.maximum(has.sum(axis=2, keepdims=True), 1)).mT @ has
    diagonal = np.arange(has.shape[2])
    information[:, diagonal, diagonal] += has.sum(axis=1)
    values, vectors = np.linalg.eigh(information)
    kept = values > 1e-8
    inverse = (vectors / np.where(kept, values, np.inf)[:, None]) @ vectors.mT
    return inverse, kept.sum(axis=1)
