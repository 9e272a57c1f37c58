"""Which session stands furthest from the others."""

from dataclasses import dataclass

import numpy as np

from reproscope.compute.core.inference import LEVEL
from reproscope.compute.sessions.stats.design import Design, Unanswerable, batches, shuffle_within
from reproscope.compute.sessions.stats.uncertainty import ratio, upper_p

_MIN_SAMPLES = 3
_ODD_ENOUGH = 0.1


@dataclass(frozen=True, eq=False)
class OddSession:
    excess: np.ndarray  # by session: its distance to the others over theirs to each other, − 1
    p: np.ndarray  # by session, allowing for the search over all of them

    @property
    def odd(self) -> np.ndarray:
        """Which stand out both surely and by enough to matter."""
        return (self.p <= LEVEL) & (self.excess >= _ODD_ENOUGH)


def odd_session(
    distances: np.ndarray, whole: Design, used: np.ndarray, *, resamples: int, seed: int
) -> OddSession:
    """Within each sample, sets a profile's distance to the others against theirs to each other.

    A session's score is the sum over samples of (to − among)/(to + among), over its standard
    deviation under shuffles of sessions within samples. p refers it to each shuffle's top score.
    """
    whole.require_repeats()
    sample = np.unique(whole.sample[used], return_inverse=True)[1]
    design = Design(sample, whole.session[used], whole.classes[np.unique(whole.sample[used])])
    if (design.repeats >= 3).sum() < _MIN_SAMPLES:
        raise Unanswerable(
            "it takes three sessions to single one out"
            if whole.n_sessions < 3
            else f"fewer than {_MIN_SAMPLES} samples were measured in three sessions"
        )
    to, among = _own_distances(distances, np.flatnonzero(used), design)
    lean = np.nan_to_num(ratio(to - among, to + among))
    lean -= (np.bincount(design.sample, lean) / design.repeats)[design.sample]
    variance = (np.bincount(design.sample, lean**2) / design.repeats)[design.sample]
    member = np.eye(whole.n_sessions)[design.session]
    scoring = np.nan_to_num(ratio(member, np.sqrt(variance @ member)))
    rng = np.random.default_rng([seed, 2])
    tops = [
        (lean[shuffle_within(design.sample, batch.stop - batch.start, rng)] @ scoring).max(axis=1)
        for batch in batches(resamples, 250)
    ]
    null, scores = np.concatenate([[], *tops]), lean @ scoring
    excess = ratio(to @ member, among @ member) - 1
    p = np.array([upper_p(score, null) for score in scores])
    return OddSession(excess, np.where(to @ member > 0, p, np.nan))


def session_distances(distances: np.ndarray, design: Design) -> np.ndarray:
    """Sessions × sessions: the mean distance between a sample's two profiles; NaN without one."""
    first, second = _own_pairs(design)
    sums, counts = np.zeros((2, design.n_sessions, design.n_sessions))
    where = design.session[first], design.session[second]
    np.add.at(sums, where, distances[first, second])
    np.add.at(counts, where, 1)
    return ratio(sums, counts)


def _own_pairs(design: Design) -> tuple[np.ndarray, ...]:
    same = design.sample[:, None] == design.sample
    np.fill_diagonal(same, False)
    return np.nonzero(same)


def _own_distances(
    distances: np.ndarray, rows: np.ndarray, design: Design
) -> tuple[np.ndarray, np.ndarray]:
    """Each profile's mean distance to its sample's others, and theirs; 0 with under two others."""
    first, second = _own_pairs(design)
    sums = np.bincount(first, distances[rows[first], rows[second]], len(design.sample))
    others = design.repeats[design.sample] - 1
    rest = np.bincount(design.sample, sums)[design.sample] - 2 * sums
    among = np.nan_to_num(ratio(np.maximum(rest, 0), others * (others - 1)))
    return np.where(others >= 2, ratio(sums, others), 0), among
