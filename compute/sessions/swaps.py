"""Which measurements look swapped or mislabelled."""

from dataclasses import dataclass

import numpy as np

from reproscope.compute.sessions.design import Design, Unanswerable
from reproscope.compute.sessions.uncertainty import column_means, ratio

_FAR = 3.0  # robust standard deviations of log distance beyond the session's usual one
_NEARER, _MUCH_NEARER = 0.95, 0.8  # the other sample's distance, as a share of the own one
_MIN_SAMPLES = 5
_TOO_ALIKE, DISTINCT = 0.4, 0.75  # shares of the runs that are nearest to their own sample


@dataclass(frozen=True)
class Suspect:
    run: int
    resembles: int  # a sample
    own_distance: float  # in multiples of the usual distance from a sample to itself
    other_distance: float
    mutual: bool  # that sample's run in the same session resembles this one's sample


def find_swaps(
    run_distances: np.ndarray, profile_of_run: np.ndarray, design: Design
) -> tuple[list[Suspect], float]:
    """The suspect runs, and the share of all runs that are nearest to their own sample.

    `run_distances` is runs × profiles, with session shifts removed. A run's distance to a sample is
    the lower median over that sample's other sessions, so one bad run does not taint its siblings.
    Two runs of a session are suspect if each is nearer to the other's sample. One alone must be
    unusually far from its own sample and as near to another as is usual; a run that is merely noisy
    is far from all. Where samples are not distinct, only pairs count, and both must be far.
    """
    design.require_repeats()
    if (design.repeats > 1).sum() < _MIN_SAMPLES:
        raise Unanswerable(f"fewer than {_MIN_SAMPLES} samples were measured more than once")
    sample, session = design.sample[profile_of_run], design.session[profile_of_run]
    own, other, resembles = _own_and_other(run_distances, sample, session, design)
    recognised = float(np.mean((own < other)[~np.isnan(own)]))
    if recognised < _TOO_ALIKE:
        raise Unanswerable("the samples are too alike for a wrong label to show")
    usual, limit = _usual_distances(own, session)
    far = (own > limit) & (other < _MUCH_NEARER * own)
    distinct = recognised >= DISTINCT
    strays = np.flatnonzero((other < _NEARER * own) & (own > usual) if distinct else far)
    claims = {(session[run], sample[run], resembles[run]) for run in strays}
    suspects = []
    for run in strays:
        mutual = (session[run], resembles[run], sample[run]) in claims
        if mutual or (distinct and far[run] and other[run] <= limit[run]):
            multiples = own[run] / usual[run], other[run] / usual[run]
            suspects.append(Suspect(int(run), int(resembles[run]), *multiples, mutual))
    return suspects, recognised


def shift_free_distances(
    runs: np.ndarray,
    profiles: np.ndarray,
    shifts: np.ndarray,
    sessions: tuple[np.ndarray, ...],
    features: np.ndarray,
) -> np.ndarray:
    """Runs × profiles: root mean square differences once each session's shift is taken off.

    `sessions` holds the session of each run, and of each profile; `features` marks those to use.
    """
    centre = column_means(profiles) + np.nan_to_num(shifts)
    a, has_a = _less_centre(runs, centre, sessions[0], features)
    b, has_b = _less_centre(profiles, centre, sessions[1], features)
    if has_a.all() and has_b.all():
        squares = np.vecdot(a, a)[:, None] + np.vecdot(b, b)
        shared = np.array(a.shape[1])
    else:
        has_a, has_b = has_a.astype(np.float32), has_b.astype(np.float32)
        squares, shared = a**2 @ has_b.T + has_a @ (b**2).T, has_a @ has_b.T
    return np.sqrt(ratio(np.maximum(squares - 2 * (a @ b.T), 0), shared))


def _less_centre(
    values: np.ndarray, centre: np.ndarray, session: np.ndarray, features: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    centred = np.empty((len(values), features.sum()), np.float32)
    for row, row_session in enumerate(session):
        centred[row] = (values[row] - centre[row_session])[features]
    present = ~np.isnan(centred)
    centred[~present] = 0
    return centred, present


def _own_and_other(
    run_distances: np.ndarray, sample: np.ndarray, session: np.ndarray, design: Design
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    own, other = np.empty((2, len(sample)))
    resembles = np.empty(len(sample), int)
    samples = np.arange(design.n_samples)
    for each in range(design.n_sessions):
        elsewhere = -np.sort(-np.delete(design.grid, each, axis=1))[:, : design.repeats.max()]
        middle = np.maximum((elsewhere >= 0).sum(axis=1) - 1, 0) // 2
        for run in np.flatnonzero(session == each):
            found = np.where(elsewhere >= 0, run_distances[run, elsewhere], np.nan)
            to_samples = np.sort(found)[samples, middle]
            own[run], to_samples[sample[run]] = to_samples[sample[run]], np.nan
            to_samples = np.fmin(to_samples, np.inf)
            other[run], resembles[run] = to_samples.min(), to_samples.argmin()
    return own, other, resembles


def _usual_distances(own: np.ndarray, session: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each run, its session's median own distance, and the largest that is still usual."""
    known = ~np.isnan(own)
    logs = np.log(np.maximum(own, 1e-3 * np.nanmax(own) or 1.0))  # exact copies have distance 0
    centre = np.full(len(own), np.nanmedian(logs))
    for each in np.flatnonzero(np.bincount(session[known]) >= _MIN_SAMPLES):
        centre[session == each] = np.nanmedian(logs[session == each])
    spread = 1.4826 * np.nanmedian(abs(logs - centre))
    return np.exp(centre), np.exp(centre + max(_FAR * spread, 0.1))
