"""Resampled and shuffled versions of the samples. Every pathway gets the same ones."""

from dataclasses import dataclass

import numpy as np

from reproscope.compute.agreement.networks import Networks


@dataclass(frozen=True)
class Draws:
    """Data sets, a row each. An array with one row serves them all."""

    orders: np.ndarray  # the sample in each place
    weights: np.ndarray  # of each place

    def __len__(self) -> int:
        return max(len(self.orders), len(self.weights))

    def __getitem__(self, part: slice) -> Draws:
        arrays = self.orders, self.weights
        return Draws(*(rows if len(rows) == 1 else rows[part] for rows in arrays))


def unchanged(networks: Networks) -> Draws:
    samples = networks.bounds[-1]
    return Draws(np.arange(samples, dtype=np.int32)[None], np.ones((1, samples), np.float32))


def resamples(networks: Networks, count: int, rng: np.random.Generator) -> Draws:
    """The Bayesian bootstrap: each donor gets a random weight. Unlike drawing with replacement,
    it never leaves a small condition with too few samples for a correlation."""
    donors = _donor_numbers(networks)
    weights = rng.standard_exponential((count, donors.max() + 1), dtype=np.float32)
    return Draws(unchanged(networks).orders, np.ascontiguousarray(weights[:, donors]))


def shuffles(networks: Networks, count: int, rng: np.random.Generator) -> Draws:
    """Samples change conditions within their study. A donor seen in several conditions keeps its
    samples; any other moves whole, to the place of a donor with as many samples."""
    donors, network = _donor_numbers(networks), networks.of_samples
    places = np.argsort(donors, kind="stable")
    blocks = np.split(places, np.flatnonzero(np.diff(donors[places])) + 1)
    orders = np.empty((count, len(donors)), np.int32)
    alike: dict[tuple[int, int], list[np.ndarray]] = {}
    for block in blocks:
        if np.ptp(network[block]):
            orders[:, block] = rng.permuted(np.tile(block, (count, 1)), axis=1)
        else:
            alike.setdefault((network[block[0]] // networks.conditions, len(block)), []).append(
                block
            )
    for group in map(np.array, alike.values()):
        moved = rng.permuted(np.tile(np.arange(len(group)), (count, 1)), axis=1)
        orders[:, group] = group[moved]
    return Draws(orders, unchanged(networks).weights)


def _donor_numbers(networks: Networks) -> np.ndarray:
    """From 0, and different in different studies."""
    study = networks.of_samples // networks.conditions
    return np.unique(study * (networks.donors.max() + 1) + networks.donors, return_inverse=True)[1]
