"""Test 4: what a classifier loses when it is trained on other sessions than the one it meets."""

from dataclasses import dataclass

import numpy as np

from reproscope.compute.core.runner import Runner
from reproscope.compute.sessions.stats.classifier import Classifier
from reproscope.compute.sessions.stats.design import Design, draw_mixes, shuffle_within, too_few
from reproscope.compute.sessions.stats.effect import Effect
from reproscope.compute.sessions.stats.splits import balancing_weights, held_out, session_samples
from reproscope.compute.sessions.stats.uncertainty import margin, two_sided_p


@dataclass(frozen=True)
class Target:
    session: int
    samples: int
    ideal: float
    mixed: float
    ideal_balanced: float
    mixed_balanced: float
    loss: Effect  # ideal minus mixed balanced accuracy


@dataclass(frozen=True, eq=False)
class _Plan:
    classifier: Classifier
    design: Design
    relabellings: np.ndarray  # of sessions within samples; the first changes nothing
    mixes: int
    seed: int


def generalisation(
    classifier: Classifier,
    design: Design,
    *,
    mixes: int,
    splits: int,
    resamples: int,
    seed: int,
    runner: Runner,
) -> tuple[Effect, list[Target]]:
    """The mean loss over target sessions, and each target's own.

    Both arms train on the same samples and are tested on the same profiles of the target session:
    the ideal arm on the target's profiles, the mixed arm on mixes of the other sessions. p is
    two-sided: it repeats the comparison, with one mix for each split, on the sessions as labelled
    and after each shuffle of sessions within samples.
    """
    members = session_samples(design, repeated_only=True)
    relabellings = shuffle_within(design.sample, resamples, np.random.default_rng([seed, 6]))
    relabellings = np.vstack([np.arange(len(design.sample)), relabellings])
    plan = _Plan(classifier, design, relabellings, mixes, seed)
    tasks = [
        (session, samples, split, tested)
        for session, samples in members.items()
        for split, tested in enumerate(held_out(design.classes[samples], splits, seed))
    ]
    outcomes = iter(zip(tasks, runner.map(_split, plan, tasks, stage="Test 4"), strict=True))
    targets, nulls = [], []
    losses, weights = np.zeros((2, design.n_samples))
    for session, samples in members.items():
        sums, times = np.zeros((3 + resamples, len(samples))), np.zeros(len(samples))
        for _ in range(splits):
            (*_, tested), outcome = next(outcomes)
            sums[:, tested] += outcome
            times += tested
        classes, right = design.classes[samples], sums / times
        weight = balancing_weights(classes)
        nulls.append(right[2:] @ weight)
        loss = _loss(right[0] - right[1], weight, classes, nulls[-1])
        (ideal, mixed), balanced = right[:2].mean(axis=1), right[:2] @ weight
        targets.append(Target(session, len(samples), ideal, mixed, balanced[0], balanced[1], loss))
        losses[samples] += weight * (right[0] - right[1])
        weights[samples] += weight
    used = weights > 0
    by_sample, weight = losses[used] / weights[used], weights[used] / len(members)
    return _loss(by_sample, weight, design.classes[used], np.mean(nulls, axis=0)), targets


def _split(plan: _Plan, task: tuple[int, np.ndarray, int, np.ndarray]) -> np.ndarray:
    """For each tested sample: ideal and mixed success, then each relabelling's difference."""
    session, samples, split, tested = task
    rng = np.random.default_rng([plan.seed, 7, session, split])
    classes, target = plan.design.classes[samples], plan.design.grid[samples, session]
    others = np.delete(plan.design.grid[samples], session, axis=1)
    pool = others[~tested][others[~tested] >= 0]
    mixes = plan.mixes if len(pool) > (~tested).sum() else 1  # one other session: one mix
    resamples = len(plan.relabellings)
    mixed = np.where(tested, target, draw_mixes(others, mixes + resamples, rng))
    relabelled = np.take_along_axis(plan.relabellings, mixed[mixes:], axis=1)
    rows = np.vstack([mixed[:mixes], relabelled, plan.relabellings[:, target]])
    right = plan.classifier.correct(rows, classes, tested, learn_from=pool)
    ideal = plan.classifier.correct(target[None], classes, tested, learn_from=target[~tested])
    null = right[mixes + resamples :] - right[mixes : mixes + resamples]
    return np.vstack([ideal, right[:mixes].mean(axis=0), null]).astype(np.float32)


def _loss(
    by_sample: np.ndarray, weight: np.ndarray, classes: np.ndarray, relabelled: np.ndarray
) -> Effect:
    """The spread over tested samples misses that the same samples also train the models.

    Without a session effect, what it misses is about half the relabellings' variance. Where every
    sample is called alike in both arms, half a discordant one stands in for those not yet seen.
    """
    effect, observed, null = float(by_sample @ weight), relabelled[0], relabelled[1:]
    if not len(null):
        return Effect(effect)
    sizes = np.bincount(classes)[classes]
    means = (np.bincount(classes, weight * by_sample) / np.bincount(classes, weight))[classes]
    variance = ((weight * (by_sample - means)) ** 2 * sizes / (sizes - 1)).sum()
    variance = max(variance + null.var() / 2, null.var(), 0.5 / len(classes) ** 2)
    half = margin(variance, len(classes) - 2)
    low, high = max(effect - half, -1), min(effect + half, 1)
    return Effect(effect, low, high, two_sided_p(observed, null), too_few(len(null)))
