"""Spreads many pairs of lists over the runner."""

from collections.abc import Callable
from typing import Any

import numpy as np

from reproscope.compute.core.runner import Runner
from reproscope.compute.rankings.stats.lists import Lists
from reproscope.compute.rankings.stats.measures import Measures, other_measures
from reproscope.compute.rankings.stats.r2ks import Rectangles, r2ks
from reproscope.compute.rankings.stats.scoring import Scoring

ITEMS_PER_TASK = 5_000_000  # pairs × list length: a fraction of a second
MOST_PAIRS_PER_TASK = 2_000


def score_pairs(lists: Lists, pairs: np.ndarray, scoring: Scoring, runner: Runner) -> Rectangles:
    return Rectangles(*_spread(_score, (lists, scoring), pairs, runner, "Scoring pairs of lists"))


def measure_pairs(
    lists: Lists, values: np.ndarray, pairs: np.ndarray, scoring: Scoring, runner: Runner
) -> Measures:
    shared = (lists, values, scoring)
    return Measures(*_spread(_measure, shared, pairs, runner, "Computing the other measures"))


def _spread(
    task: Callable[[Any, np.ndarray], tuple],
    shared: tuple,
    pairs: np.ndarray,
    runner: Runner,
    stage: str,
) -> list[np.ndarray]:
    size = int(np.clip(ITEMS_PER_TASK // shared[0].rank.shape[1], 1, MOST_PAIRS_PER_TASK))
    batches = np.array_split(pairs, min(len(pairs), max(len(pairs) // size, runner.workers)))
    outputs = runner.map(task, shared, batches, stage=stage)
    return [np.concatenate(parts) for parts in zip(*outputs, strict=True)]


def _score(shared: tuple[Lists, Scoring], pairs: np.ndarray) -> Rectangles:
    lists, scoring = shared
    return r2ks(lists, pairs, scoring)


def _measure(shared: tuple[Lists, np.ndarray, Scoring], pairs: np.ndarray) -> Measures:
    lists, values, scoring = shared
    return other_measures(lists, values, pairs, scoring)
