"""Sets each score against those of lists that are made again from permuted samples."""

from typing import NamedTuple, Protocol

import numpy as np
from scipy.special import binom

from reproscope.compute.core.inference import permutation_p
from reproscope.compute.core.runner import Runner
from reproscope.compute.rankings.stats.lists import Lists, rank_quickly
from reproscope.compute.rankings.stats.r2ks import ROUNDING, r2ks
from reproscope.compute.rankings.stats.scoring import Scoring

FIRST_ROUND = 100
FEWEST_ARRANGEMENTS = 60  # for each list of a study, so that q can reach 0.05 with room to spare
VALUES_PER_TASK = 1_000_000  # of the lists that it makes: they should stay near the processor
MOST_PER_TASK = 50


class Model(Protocol):
    """How a study's samples become its lists."""

    @property
    def design(self) -> np.ndarray:
        """What each sample is. This is permuted."""

    @property
    def blocks(self) -> np.ndarray:
        """Only samples that have one number here change places."""

    def scores(self, designs: np.ndarray) -> np.ndarray:
        """designs × lists × items, the top of a list highest."""


class Permutable(NamedTuple):
    model: Model
    lists: np.ndarray  # for each of the model's lists, its number among all; −1 if not to be used
    items: np.ndarray  # and for each of its items


class SamplePermutation:
    """Holds one list of a pair and permutes the other's samples, then the other way round.

    Arrays are directions × pairs. A pair's p is the larger of the two sides'.
    """

    def __init__(
        self,
        lists: Lists,
        studies: list[Permutable],
        pairs: np.ndarray,
        scores: np.ndarray,
        scorings: list[Scoring],
        seed: int,
        runner: Runner,
    ) -> None:
        self._shared = (lists, studies, scorings, seed)
        self._pairs, self._scores, self._runner = pairs, scores, runner
        self._done = 0
        self.permutations = np.zeros(scores.shape, int)
        self._reached, self._mean, self._95th = np.zeros((3, 2, *scores.shape))  # for each side

    def run(self, wanted: np.ndarray, permutations: int, levels: np.ndarray) -> None:
        """Takes the `wanted` tests on to this many, but leaves one once p must pass its level."""
        while self._done < permutations:
            going = wanted & (self.reached() <= levels * permutations)
            if not going.any():
                return
            self._round(going, min(max(2 * self._done, FIRST_ROUND), permutations))

    def p(self) -> np.ndarray:
        return permutation_p(self.reached(), self.permutations)

    def reached(self) -> np.ndarray:
        """How many permutations scored as much."""
        return self._reached.max(axis=0)

    def mean_and_95th(self) -> tuple[np.ndarray, np.ndarray]:
        """Of the first round's scores, for the side on which they are higher."""
        return self._mean.max(axis=0), self._95th.max(axis=0)

    def _round(self, going: np.ndarray, end: int) -> None:
        lists, studies, *_ = self._shared
        direction, pair = np.nonzero(going)
        tasks, places = [], []
        for number, study in enumerate(studies):
            side, test = np.nonzero(np.isin(self._pairs[pair].T, study.lists))
            if not len(test):
                continue
            size = VALUES_PER_TASK // (len(study.lists) * lists.rank.shape[1])
            size = int(np.clip(size, 1, MOST_PER_TASK))
            own, held = self._pairs[pair[test], side], self._pairs[pair[test], 1 - side]
            tests = np.column_stack([direction[test], held, own])
            # After the first round it only matters whether a score is reached.
            floors = (self._scores[direction[test], pair[test]] - 2 * ROUNDING) * bool(self._done)
            starts = range(self._done, end, size)
            tasks += [(number, start, min(size, end - start), tests, floors) for start in starts]
            places.append(((side, direction[test], pair[test]), len(starts)))
        stage = f"Permuting samples, up to {end:,} times"
        found = iter(self._runner.map(_permute, self._shared, tasks, stage=stage))
        for at, batches in places:
            null = np.concatenate([next(found) for _ in range(batches)])
            self._reached[at] += (null >= self._scores[at[1:]] - ROUNDING).sum(axis=0)
            if not self._done:
                self._mean[at], self._95th[at] = null.mean(axis=0), np.quantile(null, 0.95, axis=0)
        self.permutations[going] += end - self._done
        self._done = end


def can_permute(model: Model, lists: int) -> np.ndarray:
    """For each list, whether its samples could have been chosen in enough other ways."""
    chosen = model.design == np.arange(lists)[:, None] if lists > 1 else model.design[None] > 0
    members = np.eye(model.blocks.max() + 1)[model.blocks]
    ways = np.log(binom(members.sum(axis=0), chosen @ members)).sum(axis=1)
    return ways >= np.log(FEWEST_ARRANGEMENTS * lists)


def permuted(model: Model, times: int, rng: np.random.Generator) -> np.ndarray:
    """times × samples: the design, shuffled within each block."""
    designs = np.empty((times, len(model.design)), model.design.dtype)
    shuffled = np.argsort(model.blocks + rng.random(designs.shape), axis=1)
    designs[:, np.argsort(model.blocks, kind="stable")] = model.design[shuffled]
    return designs


def _permute(
    shared: tuple[Lists, list[Permutable], list[Scoring], int],
    task: tuple[int, int, int, np.ndarray, np.ndarray],
) -> np.ndarray:
    """times × tests: the score of each held list against the other, made again."""
    (lists, studies, scorings, seed), (number, start, times, tests, floors) = shared, task
    model, numbers, items = studies[number]
    rng = np.random.default_rng([seed, number, start])
    (held, first), (own, second) = (np.unique(tests[:, k], return_inverse=True) for k in (1, 2))
    rows = (own[:, None] == numbers).argmax(axis=1)
    scores = model.scores(permuted(model, times, rng))[:, rows]
    if len(items) < lists.rank.shape[1]:
        scores, known = np.full((times, len(own), lists.rank.shape[1]), np.nan), scores
        scores[..., items] = known
    drawn = rank_quickly(scores.reshape(times * len(own), -1), rng)
    both = Lists(*(np.concatenate([a[held], b]) for a, b in zip(lists, drawn, strict=True)))
    second = len(held) + len(own) * np.arange(times)[:, None] + second
    pairs = np.dstack(np.broadcast_arrays(first, second))
    null = np.empty((times, len(tests)))
    for direction, scoring in enumerate(scorings):
        these = tests[:, 0] == direction
        found = r2ks(both, pairs[:, these].reshape(-1, 2), scoring, np.tile(floors[these], times))
        null[:, these] = found.score.reshape(times, -1)
    return null
