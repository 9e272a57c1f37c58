"""Test 3, feature by feature: Fisher scores of each session against those of mixed sessions."""

from dataclasses import dataclass

import numpy as np

from reproscope.compute.core.kernel import kernel
from reproscope.compute.core.runner import Runner
from reproscope.compute.sessions.stats.design import Design, Unanswerable, batches, shuffle_within
from reproscope.compute.sessions.stats.splits import MIN_PER_CLASS, session_samples
from reproscope.compute.sessions.stats.uncertainty import ratio, two_sided_p

_TILE = 64


@dataclass(frozen=True, eq=False)
class FisherScores:
    sessions: np.ndarray  # those with enough of both classes
    pure: np.ndarray  # sessions × features
    mixed: np.ndarray  # sessions × features: the mean over mixes of that session's samples
    pure_average: np.ndarray  # by session, over features
    mixed_average: np.ndarray  # sessions × mixes

    @property
    def effect(self) -> float:
        """The share of the pure sessions' average score that mixing loses."""
        return float(1 - self.mixed_average.mean() / self.pure_average.mean())

    @property
    def p(self) -> float:
        return two_sided_p(self.pure_average.mean(), self.mixed_average.mean(axis=0))


def fisher_scores(
    profiles: np.ndarray, design: Design, *, mixes: int, seed: int, runner: Runner
) -> FisherScores:
    """(μ₁ − μ₂)²/(σ₁² + σ₂²), with sample variances; NaN with under 3 values a class, or no spread.

    One shuffle of sessions within samples gives every session a mix of its own samples, so the
    mixes are also the exact null distribution of the average over sessions.
    """
    members = session_samples(design, repeated_only=False)
    groups = [
        design.grid[samples[design.classes[samples] == side], session]
        for session, samples in members.items()
        for side in (0, 1)
    ]
    n = len(design.sample)
    shuffles = shuffle_within(design.sample, mixes, np.random.default_rng([seed, 3]))
    # Groups are padded to a multiple of four with row n, which is empty.
    slots = [np.pad(group, (0, -len(group) % 4), constant_values=n) for group in groups]
    rows = np.pad(np.vstack([np.arange(n), shuffles]), ((0, 0), (0, 1)), constant_values=n)
    rows = np.ascontiguousarray(rows[:, np.concatenate(slots)], np.uint32)
    bounds = np.cumsum([0, *map(len, slots)])
    tasks = batches(profiles.shape[1], 4 * _TILE)
    parts = runner.map(_score_features, (profiles, rows, bounds), tasks, stage="Fisher scores")
    pure, mixed = np.concatenate([by_feature for by_feature, _ in parts], axis=2)
    averages = ratio(*np.sum([by_mix for _, by_mix in parts], axis=0))
    scored = ~np.isnan(averages).any(axis=1)
    if not averages[scored, 0].any():
        raise Unanswerable("no feature varies within the classes and differs between them")
    sessions = np.array(list(members))[scored]
    return FisherScores(
        sessions, pure[scored], mixed[scored], averages[scored, 0], averages[scored, 1:]
    )


def _score_features(
    shared: tuple[np.ndarray, np.ndarray, np.ndarray], features: slice
) -> tuple[np.ndarray, np.ndarray]:
    profiles, rows, bounds = shared
    values, sessions = profiles[:, features], len(bounds) // 2
    by_mix = np.zeros((2, sessions, len(rows)))  # sums and counts of scores
    by_feature = []
    for tile in batches(values.shape[1], _TILE):
        centred = np.zeros((len(values) + 1, tile.stop - tile.start))
        centred[:-1] = values[:, tile] - np.nanmean(values[:, tile], axis=0)
        present = ~np.isnan(centred)
        centred[~present], present[-1] = 0, False
        scores = np.empty((sessions, len(rows), centred.shape[1]))
        _score(centred, present.view(np.uint8), rows, bounds, np.empty((6, _TILE)), scores)
        known = ~np.isnan(scores)
        pure, scores = scores[:, 0], np.fmax(scores, 0)
        by_mix += scores.sum(axis=2), known.sum(axis=2)
        by_feature.append([pure.copy(), ratio(scores[:, 1:].sum(axis=1), known[:, 1:].sum(axis=1))])
    return np.concatenate(by_feature, axis=2), by_mix


@kernel(error_model="numpy", fastmath={"contract"})
def _score(
    x: np.ndarray,
    present: np.ndarray,
    rows: np.ndarray,
    bounds: np.ndarray,
    moments: np.ndarray,
    scores: np.ndarray,
) -> None:
    width = x.shape[1]
    for mix in range(len(rows)):
        for group in range(len(bounds) - 1):
            side = 3 * (group % 2)
            count, total, squares = moments[side], moments[side + 1], moments[side + 2]
            for k in range(width):
                count[k] = total[k] = squares[k] = 0
            for slot in range(bounds[group], bounds[group + 1], 4):
                a, b = rows[mix, slot], rows[mix, slot + 1]
                c, d = rows[mix, slot + 2], rows[mix, slot + 3]
                for k in range(width):
                    total[k] += x[a, k] + x[b, k] + x[c, k] + x[d, k]
                    squares[k] += x[a, k] ** 2 + x[b, k] ** 2 + x[c, k] ** 2 + x[d, k] ** 2
                for k in range(width):
                    count[k] += np.int32(
                        present[a, k] + present[b, k] + present[c, k] + present[d, k]
                    )
            if not side:
                continue
            for k in range(width):
                n, m = moments[0, k], count[k]
                first, second = moments[1, k] / n, total[k] / m
                spread = (moments[2, k] - n * first**2) / (n - 1)
                spread += (squares[k] - m * second**2) / (m - 1)
                # A spread at the level of rounding is no spread.
                defined = (min(n, m) >= MIN_PER_CLASS) & (spread > 1e-11 * (first**2 + second**2))
                scores[group // 2, mix, k] = (first - second) ** 2 / spread if defined else np.nan
