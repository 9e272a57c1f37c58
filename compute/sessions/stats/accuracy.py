"""Test 3, for whole profiles: a classifier's accuracy in each session and in mixed sessions."""

from dataclasses import dataclass

import numpy as np

from reproscope.compute.core.runner import Runner
from reproscope.compute.sessions.stats.classifier import Classifier
from reproscope.compute.sessions.stats.design import Design, shuffle_within
from reproscope.compute.sessions.stats.splits import balancing_weights, held_out, session_samples
from reproscope.compute.sessions.stats.uncertainty import two_sided_p


@dataclass(frozen=True, eq=False)
class Accuracies:
    session: int
    samples: int
    plain: np.ndarray  # the pure session, and then each mix
    balanced: np.ndarray
    relabelled: np.ndarray  # balanced: as labelled, and then after each shuffle of the sessions


@dataclass(frozen=True, eq=False)
class _Cohort:
    """Sessions with the same samples, which can share their mixes."""

    grid: np.ndarray
    classes: np.ndarray
    tested: np.ndarray  # splits × samples
    rows: np.ndarray  # relabellings × sessions × samples; the first changes nothing


def session_accuracies(
    classifier: Classifier,
    design: Design,
    *,
    mixes: int,
    splits: int,
    resamples: int,
    seed: int,
    runner: Runner,
) -> list[Accuracies]:
    """Held-out accuracy over the same splits, in each session and in mixes of its samples.

    The mixes come from at least `resamples` shuffles of sessions within samples.
    """
    alike: dict[tuple[int, ...], list[int]] = {}
    for session, samples in session_samples(design, repeated_only=False).items():
        alike.setdefault(tuple(samples), []).append(session)
    shuffles = max(-(-mixes // min(map(len, alike.values()))), resamples)
    relabellings = shuffle_within(design.sample, shuffles, np.random.default_rng([seed, 5]))
    relabellings = np.vstack([np.arange(len(design.sample)), relabellings])
    accuracies: list[Accuracies] = []
    for members, sessions in alike.items():
        grid, classes = design.grid[list(members)], design.classes[list(members)]
        tested = held_out(classes, splits, seed)
        cohort = _Cohort(grid, classes, tested, relabellings[:, grid.T[sessions]])
        stage = f"Test 3 ({len(accuracies) + len(sessions)} of {design.n_sessions} sessions)"
        outcomes = runner.map(_split, (classifier, cohort), range(splits), stage=stage)
        right = np.zeros((2 + shuffles, len(sessions), len(classes)))
        for held, outcome in zip(tested, outcomes, strict=True):
            right[..., held] += outcome.reshape(*right.shape[:2], -1)
        right /= tested.sum(axis=0)
        mixed, weights = right[2:].reshape(-1, len(classes))[:mixes], balancing_weights(classes)
        for place, session in enumerate(sessions):
            own = np.vstack([right[0, place], mixed])
            scores = own.mean(axis=1), own @ weights, right[1:, place] @ weights
            accuracies.append(Accuracies(session, len(classes), *scores))
    return sorted(accuracies, key=lambda each: each.session)


def accuracy_p(accuracies: list[Accuracies]) -> float:
    """Two-sided, for the mean balanced accuracy of the pure sessions."""
    means = np.mean([each.relabelled for each in accuracies], axis=0)
    return two_sided_p(means[0], means[1:])


def _split(shared: tuple[Classifier, _Cohort], split: int) -> np.ndarray:
    """The pure sessions come twice: filling gaps by themselves, and as every relabelling does."""
    classifier, cohort = shared
    tested, classes = cohort.tested[split], cohort.classes
    pure = [
        classifier.correct(rows[None], classes, tested, learn_from=rows[~tested])
        for rows in cohort.rows[0]
    ]
    training, rows = cohort.grid[~tested], cohort.rows.reshape(-1, len(classes))
    mixed = classifier.correct(rows, classes, tested, learn_from=training[training >= 0])
    return np.vstack([*pure, mixed]).astype(np.float16)
