"""Which sample was measured in which session, and the relabellings that inference rests on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reproscope.compute.core.inference import LEVEL

NO_CLASS = -1


class Unanswerable(Exception):
    """The design cannot answer one question. The message says why; the other questions stand."""


@dataclass(frozen=True, eq=False)
class Design:
    """One profile for each sample and session that occur together."""

    sample: np.ndarray  # of each profile, numbered from 0 without holes
    session: np.ndarray  # likewise
    classes: np.ndarray  # of each sample: 0 or 1 within the contrast, otherwise NO_CLASS

    @cached_property
    def grid(self) -> np.ndarray:
        """Samples × sessions: the profile's row, or -1 where there is none."""
        grid = np.full((self.sample.max() + 1, self.session.max() + 1), -1)
        grid[self.sample, self.session] = np.arange(len(self.sample))
        return grid

    @cached_property
    def repeats(self) -> np.ndarray:
        """The number of sessions that measured each sample."""
        return np.bincount(self.sample)

    @property
    def n_samples(self) -> int:
        return self.grid.shape[0]

    @property
    def n_sessions(self) -> int:
        return self.grid.shape[1]

    @property
    def linked(self) -> bool:
        """Whether enough samples were repeated to fit and judge a correction on them."""
        return bool((self.repeats > 1).sum() >= max(min(5, self.n_samples / 2), 1))

    def require_repeats(self) -> None:
        if self.n_sessions < 2:
            raise Unanswerable("there is only one session")
        if self.repeats.max() < 2:
            raise Unanswerable("no sample was measured in more than one session")


def average_replicates(values: np.ndarray, profile_of_run: np.ndarray) -> np.ndarray:
    """A profile from each one's runs, which come first. Without replicates it is a view."""
    values = values[: len(profile_of_run)]
    if np.array_equal(profile_of_run, np.arange(len(values))):
        return values
    profiles = np.empty((profile_of_run.max() + 1, values.shape[1]))
    for row, profile in enumerate(profiles):
        replicates = values[profile_of_run == row]
        first = np.fmin.reduce(replicates)  # so that equal values average to exactly themselves
        present = (~np.isnan(replicates)).sum(axis=0)
        profile[:] = first + np.nansum(replicates - first, axis=0) / np.maximum(present, 1)
    return profiles


def shuffle_within(groups: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """`count` × rows: random permutations that move each row only within its own group."""
    shuffled = np.empty((count, len(groups)), np.int32)
    keys = groups + rng.random((count, len(groups)))
    shuffled[:, np.argsort(groups, kind="stable")] = np.argsort(keys, axis=1)
    return shuffled


def too_few(shuffles: int) -> bool:
    """Whether no two-sided p from this many could reach a verdict."""
    return 2 / (shuffles + 1) > LEVEL


def draw_mixes(grid: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """`count` × samples: for each sample, one of its profiles in `grid`, drawn evenly."""
    choices = (grid >= 0).sum(axis=1)
    picked = (rng.random((count, len(grid))) * choices).astype(np.intp)
    return -np.sort(-grid, axis=1)[np.arange(len(grid)), picked]


def batches(total: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, total)) for start in range(0, total, size)]
