"""Judges corrections on samples that they were not fitted to, where they can also do harm.

The yardstick is a ratio of mean distances, so that shrinking everything wins nothing:

    design          this distance                        over this one
    with repeats    a sample to itself, across sessions  two samples in one session
    without         two of a class, across sessions      two of a class, in one session
"""

from dataclasses import dataclass

import numpy as np

from reproscope.compute.core.runner import Runner
from reproscope.compute.sessions.stats.classifier import Classifier
from reproscope.compute.sessions.stats.corrections import FITS, Measurements
from reproscope.compute.sessions.stats.design import (
    NO_CLASS,
    Design,
    Unanswerable,
    average_replicates,
    draw_mixes,
)
from reproscope.compute.sessions.stats.distances import absolute_from
from reproscope.compute.sessions.stats.effect import Effect
from reproscope.compute.sessions.stats.pca import principal_components
from reproscope.compute.sessions.stats.recognition import recognition
from reproscope.compute.sessions.stats.splits import balancing_weights
from reproscope.compute.sessions.stats.uncertainty import jackknife_interval, margin, ratio

LEAST_GAIN = 0.02  # a smaller one is not worth changing the data for
_MOST_TARGETS = 12


@dataclass(frozen=True, kw_only=True, eq=False)
class Trial:
    runs: Measurements
    profile_of_run: np.ndarray
    design: Design
    groups: np.ndarray  # each sample's class, of however many there are
    comparable: np.ndarray  # the features that distances use
    repeats: bool


@dataclass(frozen=True, kw_only=True, eq=False)
class Judged:
    distance: float  # the ratio's numerator, per feature
    ratios: np.ndarray  # of all samples, and then without each one in turn
    recognised: float
    right: np.ndarray  # how often each sample's class was called rightly from other sessions
    right_with_own: np.ndarray  # and when its own session was trained on too
    scores: np.ndarray  # profiles × 2 principal components, each profile as it was held out
    shares: np.ndarray


def judge(trial: Trial, names: list[str], runner: Runner) -> dict[str, Judged]:
    shared = trial, _folds(trial)
    judged = dict(zip(names, runner.map(_judge, shared, names, stage="Corrections"), strict=True))
    if not judged["none"].ratios[0] > 0:
        raise Unanswerable(
            "the repeats are identical, or share no session with other samples"
            if trial.repeats
            else "too few samples of one class lie both in one session and in different ones"
        )
    return judged


def gain(new: Judged, old: Judged) -> Effect:
    """The share by which the ratio falls, with a jackknife interval over samples."""
    change = ratio(new.ratios, old.ratios)
    low, high = jackknife_interval(change[0], change[1:])
    return Effect(1 - change[0], 1 - high, 1 - low)


def balanced_accuracy(right: np.ndarray, classes: np.ndarray) -> Effect:
    """Of samples' shares of right calls, or of their differences, with Student's interval."""
    right, classes = right[~np.isnan(right)], classes[~np.isnan(right)]
    if (sizes := np.bincount(classes, minlength=2)).min() < 2:
        return Effect(np.nan)
    variance = sum(right[classes == side].var(ddof=1) / sizes[side] for side in (0, 1)) / 4
    half = margin(max(variance, 0.5 / len(right) ** 2), len(right) - 2)
    mean = float(right @ balancing_weights(classes))
    return Effect(mean, mean - half, mean + half)


def beats(new: Judged, old: Judged) -> bool:
    found = gain(new, old)
    return found.low > 0 and found.size >= LEAST_GAIN


def recommend(judged: dict[str, Judged], classes: np.ndarray) -> str:
    """Of those that beat `none` and cost no accuracy, the simplest that the best does not beat."""
    none = judged["none"]
    useful = [
        name
        for name, each in judged.items()
        if beats(each, none) and not balanced_accuracy(each.right - none.right, classes).high < 0
    ]
    best = judged[min(useful, key=lambda name: judged[name].ratios[0], default="none")]
    return next((name for name in useful if not beats(best, judged[name])), "none")


def _folds(trial: Trial) -> np.ndarray:
    """Folds × samples, true where held out. They follow no seed, so that the advice does not.

    Without repeats only held-out samples are paired, so folds are larger and dealt repeatedly.
    """
    design, rng = trial.design, np.random.default_rng(0)
    strata = design.repeats > 1 if trial.repeats else (design.grid >= 0).argmax(axis=1)
    folds, rounds = 5, 1
    if not trial.repeats:
        cells = np.unique([strata, trial.groups], axis=1, return_counts=True)[1]
        folds, rounds = (3, 2) if np.median(cells) >= 6 else (2, 3)
    dealt = [
        np.argsort(np.lexsort([rng.random(len(strata)), trial.groups, strata])) % folds
        for _ in range(rounds)
    ]
    return np.array([each == fold for each in dealt for fold in range(min(folds, len(strata)))])


def _judge(shared: tuple[Trial, np.ndarray], name: str) -> Judged:
    trial, folds = shared
    design, runs = trial.design, trial.runs
    sums = np.zeros((2, 2, 1 + design.n_samples))  # numerator, denominator × distances, pairs
    calls, found = np.zeros((2, 2, design.n_samples)), []
    shown = np.empty((len(design.sample), trial.comparable.sum()), np.float32)
    for held in folds:
        training = runs.qc.copy()
        training[~runs.qc] = ~held[design.sample[trial.profile_of_run]]
        values = FITS[name](runs.rows(training))(runs.samples())
        profiles = average_replicates(values.compress(trial.comparable, 1), trial.profile_of_run)
        rows = np.flatnonzero(held[design.sample])
        shown[rows] = profiles[rows]
        distances = absolute_from(profiles, rows) / profiles.shape[1]
        for total, pairs in zip(sums, _pairs(trial, rows, held), strict=True):
            first, second = np.nonzero(pairs & ~np.isnan(distances))
            total += _by_sample(design, rows[first], second, distances[first, second])
        if trial.repeats:
            found.append(recognition(np.fmin(distances, np.inf), design, rows)[0])
        if (design.classes != NO_CLASS).any():
            calls += _calls(Classifier.of(profiles), design, held)
    involved = sums[:, 1, 1:].any(axis=0)
    sums[:, :, 1:] = sums[:, :, :1] - sums[:, :, 1:]
    numerator, denominator = ratio(sums[:, 0], sums[:, 1])[:, np.append(True, involved)]
    right, right_with_own = ratio(calls[:, 0], calls[:, 1])
    scores, shares = principal_components(shown, shown[:0])
    return Judged(
        distance=numerator[0],
        ratios=ratio(numerator, denominator),
        recognised=np.concatenate(found).mean() if found else np.nan,
        right=right,
        right_with_own=right_with_own,
        scores=scores,
        shares=shares,
    )


def _pairs(trial: Trial, rows: np.ndarray, held: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Held-out × all profiles: the pairs above the line, and those below it."""
    sample, session = trial.design.sample, trial.design.session
    itself, across = sample[rows, None] == sample, session[rows, None] != session
    if trial.repeats:
        return itself & across, ~across & ~itself
    alike = ~itself & held[sample] & (trial.groups[sample[rows], None] == trial.groups[sample])
    return alike & across, alike & ~across


def _by_sample(
    design: Design, first: np.ndarray, second: np.ndarray, distances: np.ndarray
) -> np.ndarray:
    """The sum of the distances and their number: in all, and that each sample takes part in."""
    a, b, n = design.sample[first], design.sample[second], design.n_samples
    return np.array(
        [
            np.append(each.sum(), np.bincount(a, each, n) + np.bincount(b, each * (a != b), n))
            for each in (distances, np.ones(len(distances)))
        ]
    )


def _calls(classifier: Classifier, design: Design, held: np.ndarray) -> np.ndarray:
    """Right calls and all calls of each held-out sample, trained without its session and with."""
    calls, rng = np.zeros((2, 2, design.n_samples)), np.random.default_rng(0)
    largest = np.argsort(-np.bincount(design.session), kind="stable")[:_MOST_TARGETS]
    arms = [(0, np.delete(design.grid, each, axis=1), design.grid[:, each]) for each in largest]
    for arm, training, target in [*arms, (1, design.grid, design.grid.max(axis=1))]:
        rows = np.where(held, target, draw_mixes(training, 1, rng)[0])
        used = np.flatnonzero((rows >= 0) & (design.classes != NO_CLASS))
        rows, classes, tested = rows[used], design.classes[used], held[used]
        if tested.any() and np.bincount(classes[~tested], minlength=2).min() >= 2:
            right = classifier.correct(rows[None], classes, tested, learn_from=rows[~tested])
            calls[arm, 0, used[tested]] += right[0]
            calls[arm, 1, used[tested]] += 1
    return calls
