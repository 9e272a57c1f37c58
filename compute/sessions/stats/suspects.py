"""Which measurements are outliers or carry a wrong label, and which one of a pair is at fault."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np
from scipy.special import ndtri

from reproscope.compute.core.inference import LEVEL
from reproscope.compute.core.runner import Runner
from reproscope.compute.sessions.stats.anova import anova
from reproscope.compute.sessions.stats.design import Design, Unanswerable
from reproscope.compute.sessions.stats.uncertainty import column_means, ratio

type Finding = Literal["shifted", "swapped", "mislabelled", "outlier", "unmatched"]

_MIN_SAMPLES = 5
_MOST_VALUES = 10_000_000  # past them, evenly spaced features stand for all
_TOO_ALIKE, _DISTINCT = 0.4, 0.75  # shares of the runs that find a sample
_NEARER, _MUCH_NEARER = 0.95, 0.8  # one distance as a share of another
# An outlier's least distances to its own and to any other sample, in usual own distances.
_OUTLYING, _REMOTE = 1.75, 1.5
_AT_FAULT = 0.75  # one measurement's share of the squared distance between two
_FEWEST_DIMENSIONS = 4  # with fewer, as in smooth spectra, errors often lead to another sample
_FALSE_ALARM = 0.01  # in a whole study, for a chain of labels


@dataclass(frozen=True)
class Suspect:
    run: int
    finding: Finding
    resembles: int | None  # a sample
    own_distance: float  # in multiples of the usual distance from a sample to itself
    other_distance: float


@dataclass(frozen=True, eq=False)
class _Nearness:
    """For each run, its distances to samples as the other sessions measured them."""

    sample: np.ndarray
    session: np.ndarray
    own: np.ndarray  # NaN where no other session has the sample
    other: np.ndarray  # to the nearest other sample
    resembles: np.ndarray  # which that is
    third: np.ndarray  # to the next nearest
    remoteness: np.ndarray  # the median to other samples
    dimensions: float  # in how many independent ways repeats differ

    def claims(self, runs: np.ndarray) -> set[tuple[int, int, int]]:
        return set(zip(self.session[runs], self.sample[runs], self.resembles[runs], strict=True))


def find_suspects(
    runs: np.ndarray,
    profiles: np.ndarray,
    profile_of_run: np.ndarray,
    design: Design,
    *,
    shifts: np.ndarray,
    features: np.ndarray,
    orders: np.ndarray,
    runner: Runner,
) -> tuple[list[Suspect], bool]:
    """The suspect runs, and whether samples are distinct enough for most wrong labels to show.

    Runs are compared on `features`, less the sessions' `shifts`. Each row of `orders` ranks the
    runs in an order in which labels may have slipped, the likeliest first.
    """
    if (design.repeats > 1).sum() < _MIN_SAMPLES:
        raise Unanswerable(f"fewer than {_MIN_SAMPLES} samples were measured more than once")

    some = np.flatnonzero(features)[:: 1 + len(runs) * int(features.sum()) // _MOST_VALUES]
    runs, profiles, shifts = (each.take(some, axis=1) for each in (runs, profiles, shifts))

    def nearness(shifts: np.ndarray) -> _Nearness:
        centre = column_means(profiles) + np.nan_to_num(shifts)
        distances = _root_mean_squares(
            runs - centre[design.session[profile_of_run]], profiles - centre[design.session]
        )
        dimensions = _dimensions(profiles, design, shifts)
        return _nearness(distances, profile_of_run, design, dimensions)

    near = nearness(shifts)
    # Outliers drag their session's shift after them, and so hide.
    remote = np.minimum(near.own, near.other) > _REMOTE * _usual_distances(near.own, near)[0]
    if remote.any():
        used = ~np.isin(np.arange(len(profiles)), profile_of_run[remote])
        refitted = anova(profiles, design.sample, design.session, runner, used).shifts
        near = nearness(np.where(np.isnan(refitted), shifts, refitted))
    return _explain(near, profile_of_run, design, orders)


def _explain(
    near: _Nearness, profile_of_run: np.ndarray, design: Design, orders: np.ndarray
) -> tuple[list[Suspect], bool]:
    """The most specific explanation comes first. A run whose only partner is blamed is cleared."""
    own, other, known = near.own, near.other, ~np.isnan(near.own)
    shifted = _shifted(near, profile_of_run, design, orders)
    clear = other < _MUCH_NEARER * np.minimum(own, near.third)
    moved = shifted | (clear & _sole_claim(near))
    usual, limit = _usual_distances(np.where(moved, other, own), near)
    matched = np.mean((moved | (own < other))[known])
    # A few samples can pair off by chance, so labels that are nearly all wrong need more evidence.
    telling = np.mean((shifted | (own < other))[known]) >= _TOO_ALIKE or (
        matched >= 0.9 and known.sum() >= 4 * _MIN_SAMPLES
    )
    distinct = telling and matched >= _DISTINCT and near.dimensions >= _FEWEST_DIMENSIONS
    far = (own > limit) & (other < _MUCH_NEARER * own)
    stray = telling & ((other < _NEARER * own) & (own > usual) if distinct else far)
    wrong = distinct & far & (other <= np.minimum(limit, _OUTLYING * usual))
    outlying = own > np.maximum(limit, _OUTLYING * usual)
    paired = design.repeats[near.sample] == 2
    findings = np.full(len(own), "", object)

    def blame(finding: Finding, runs: np.ndarray) -> None:
        cleared = paired & np.isin(near.sample, near.sample[findings != ""])
        findings[runs & (findings == "") & ~cleared] = finding

    blame("shifted", shifted)
    claims = near.claims(stray)
    mutual = [
        each in claims for each in zip(near.session, near.resembles, near.sample, strict=True)
    ]
    blame("swapped", stray & np.array(mutual))
    blame("mislabelled", wrong & clear)
    at_fault = np.where(
        paired, _share_of_error(near, profile_of_run) >= _AT_FAULT, _alone(outlying, near.sample)
    )
    blame("outlier", outlying & at_fault & (other > _REMOTE * usual))
    lost = outlying & (other < own) & (own > _MUCH_NEARER * near.remoteness)
    blame("unmatched", distinct & paired & ~np.isin(near.sample, near.sample[~lost]))
    suspects = [
        Suspect(
            int(run),
            findings[run],
            None if findings[run] in ("outlier", "unmatched") else int(near.resembles[run]),
            float(own[run] / usual[run]),
            float(other[run] / usual[run]),
        )
        for run in np.flatnonzero(findings != "")
    ]
    return suspects, bool(distinct)


def _alone(outlying: np.ndarray, sample: np.ndarray) -> np.ndarray:
    """Whether at least half of the sample's runs agree with each other."""
    return (np.bincount(sample, outlying) <= np.bincount(sample) / 2)[sample]


def _root_mean_squares(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Of the differences between each row of `a` and each of `b`, over the values both have."""
    has_a, has_b = ((~np.isnan(each)).astype(np.float32) for each in (a, b))
    a, b = (np.nan_to_num(each.astype(np.float32), copy=False) for each in (a, b))
    if has_a.all() and has_b.all():
        squares, shared = (
            np.vecdot(a, a)[:, None] + np.vecdot(b, b),
            np.array(a.shape[1], np.float32),
        )
    else:
        squares, shared = a**2 @ has_b.T + has_a @ (b**2).T, has_a @ has_b.T
    return np.sqrt(ratio(np.maximum(squares - 2 * (a @ b.T), 0), shared))


def _dimensions(profiles: np.ndarray, design: Design, shifts: np.ndarray) -> float:
    """One over the mean squared cosine between different samples' errors, of up to 200 samples."""
    pairs = -np.sort(-design.grid[design.repeats > 1][:200])[:, :2]
    free = profiles[pairs] - np.nan_to_num(shifts)[design.session[pairs]]
    errors = np.nan_to_num(free[:, 0] - free[:, 1])
    products = errors @ errors.T
    cosines = ratio(products**2, np.outer(*[products.diagonal()] * 2))
    return 1 / max(np.nan_to_num(cosines[np.triu_indices(len(pairs), 1)]).mean(), 1e-6)


def _nearness(
    run_distances: np.ndarray, profile_of_run: np.ndarray, design: Design, dimensions: float
) -> _Nearness:
    """Over a sample's other sessions, the own distance is the lower median and any other the upper.

    So one bad measurement neither taints its siblings nor attracts those of another sample.
    """
    sample, session = design.sample[profile_of_run], design.session[profile_of_run]
    own, other, third, remoteness = np.full((4, len(sample)), np.inf)
    resembles = np.empty(len(sample), int)
    samples = np.arange(design.n_samples)
    for each in range(design.n_sessions):
        elsewhere = -np.sort(-np.delete(design.grid, each, axis=1))[:, : design.repeats.max()]
        counts = (elsewhere >= 0).sum(axis=1)
        for run in np.flatnonzero(session == each):
            found = np.sort(np.where(elsewhere >= 0, run_distances[run, elsewhere], np.nan))
            own[run] = found[sample[run], max(counts[sample[run]] - 1, 0) // 2]
            to_samples = np.fmin(found[samples, counts // 2], np.inf)
            to_samples[sample[run]] = np.inf
            resembles[run], ordered = to_samples.argmin(), np.sort(to_samples)
            other[run], third[run] = ordered[:2]
            remoteness[run] = ordered[np.isfinite(ordered).sum() // 2]
    return _Nearness(sample, session, own, other, resembles, third, remoteness, dimensions)


def _sole_claim(near: _Nearness) -> np.ndarray:
    """Whether no run with another label in the same session is nearest to the same sample."""
    nearest = np.where(near.other < near.own, near.resembles, near.sample)
    cell = near.session * len(nearest) + nearest
    claims = np.unique(np.column_stack([cell, near.sample]), axis=0)
    return np.bincount(claims[:, 0])[cell] == 1


def _shifted(
    near: _Nearness, profile_of_run: np.ndarray, design: Design, orders: np.ndarray
) -> np.ndarray:
    """Runs in a stretch where each resembles its neighbour's label, too long to be chance."""
    shifted = np.zeros(len(profile_of_run), bool)
    for order in orders:
        for session in range(design.n_sessions):
            runs = np.flatnonzero(near.session == session)
            runs = runs[np.argsort(order[runs], kind="stable")]
            for direction in (runs, runs[::-1]):
                shifted[_stretches(near, direction, 2 * orders.size)] = True
        if shifted.any():
            break
    return shifted


def _stretches(near: _Nearness, runs: np.ndarray, chances: int) -> list[int]:
    labels = list(dict.fromkeys(near.sample[runs]))
    following = dict(pairwise(labels))
    least = np.log(chances / _FALSE_ALARM) / np.log(max(len(labels), 2))
    astray = near.other[runs] < near.own[runs]
    slipped = astray & (near.resembles[runs] == [following.get(s, -1) for s in near.sample[runs]])
    found: list[int] = []
    for start, stop in np.flatnonzero(np.diff(slipped, prepend=False, append=False)).reshape(-1, 2):
        stretch = runs[start:stop]
        gain = np.median(near.other[stretch] / near.own[stretch])
        if len(set(near.sample[stretch])) >= max(least - 1, 3) and gain < _MUCH_NEARER:
            # The label that is left over may have gone to the measurement that is left over.
            last = runs[astray & (near.sample[runs] == near.resembles[stretch[-1]])]
            found += [*stretch, *last[near.resembles[last] == near.sample[stretch[0]]]]
    return found


def _share_of_error(near: _Nearness, profile_of_run: np.ndarray) -> np.ndarray:
    """Of the squared distance between a sample's two measurements, how much is each one's own.

    An error adds its square to the distance from everything else, so the other samples serve as
    the third corner of Grubbs's estimator: e₁² = (d₁₂² + r₁² − r₂²)/2.
    """
    squares = np.where(np.isfinite(near.remoteness), near.remoteness**2, 0)
    sums = [np.bincount(groups, squares)[groups] for groups in (near.sample, profile_of_run)]
    sizes = [np.bincount(groups)[groups] for groups in (near.sample, profile_of_run)]
    partner = ratio(sums[0] - sums[1], sizes[0] - sizes[1])
    return 0.5 + ratio(squares - partner, 2 * near.own**2)


def _usual_distances(own: np.ndarray, near: _Nearness) -> tuple[np.ndarray, np.ndarray]:
    """For each run, its session's median own distance, and the largest that is still usual.

    The spread is that of the lower half, which the faults being sought cannot inflate, and never
    less than that of a normal error's length in as many dimensions.
    """
    known, session = ~np.isnan(own), near.session
    logs = np.log(np.maximum(own, 1e-3 * np.nanmax(own) or 1.0))  # exact copies have distance 0
    centre = np.full(len(own), np.nanmedian(logs))
    for each in np.flatnonzero(np.bincount(session[known]) >= _MIN_SAMPLES):
        centre[session == each] = np.nanmedian(logs[session == each])
    spread = np.nanquantile(logs - centre, 0.25) / ndtri(0.25)
    spread = max(spread, 1 / np.sqrt(2 * near.dimensions))
    # A run whose partners are all in noisy sessions can be no nearer to them than is usual there.
    by_session = np.full((near.sample.max() + 1, session.max() + 1), np.nan)
    by_session[near.sample, session] = centre
    partners = by_session[near.sample]
    partners[np.arange(len(own)), session] = np.nan
    centre = np.fmax(centre, np.fmin.reduce(partners, axis=1))
    reach = -ndtri(LEVEL / known.sum()) * spread
    return np.exp(centre), np.exp(centre + max(reach, 0.1))
