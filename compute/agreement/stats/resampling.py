"""Bootstrapped, permuted and subsampled versions of the samples. Every pathway gets the same."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from reproscope.compute.agreement.stats.networks import NOTHING_LEFT, Networks


@dataclass(frozen=True)
class Draws:
    """Data sets, a row each. An array with one row serves them all."""

    samples: np.ndarray  # the one in each place
    factors: np.ndarray  # by which it is multiplied
    bases: np.ndarray  # draws × rank × places: what is regressed out within each network
    bounds: np.ndarray  # of the networks, in places
    after_observed: bool = False  # of permutations: the networks as they are come first

    def __len__(self) -> int:
        return len(self.factors)

    def __getitem__(self, part: slice) -> Draws:
        arrays = self.samples, self.factors, self.bases
        samples, factors, bases = (rows if len(rows) == 1 else rows[part] for rows in arrays)
        return replace(self, samples=samples, factors=factors, bases=bases)


def unchanged(networks: Networks) -> Draws:
    return _draws(networks, np.arange(networks.bounds[-1])[None], networks.bounds)


def with_observed_spelled_out(networks: Networks, draws: Draws) -> Draws:
    """The same as `after_observed` asks for, in places of their own."""

    def joined(name: str) -> np.ndarray:
        later = getattr(draws, name)
        earlier = np.broadcast_to(getattr(unchanged(networks), name), later.shape)
        return np.ascontiguousarray(np.concatenate([earlier, later], axis=-1))

    bounds = np.concatenate([networks.bounds, networks.bounds[-1] + draws.bounds[1:]])
    return Draws(joined("samples"), joined("factors"), joined("bases"), bounds)


def bootstraps(networks: Networks, count: int, rng: np.random.Generator) -> Draws:
    """The Bayesian bootstrap: each donor gets a random weight. Unlike drawing with replacement,
    it never leaves a small condition with too few samples for a correlation. One more draw comes
    first: the samples as they are."""
    donors = _donor_numbers(networks)
    weights = rng.standard_exponential((count + 1, donors.max() + 1), dtype=np.float32)[:, donors]
    weights[0] = 1
    return _draws(networks, np.arange(len(donors))[None], networks.bounds, np.sqrt(weights))


def permutations(networks: Networks, count: int, rng: np.random.Generator) -> Draws:
    """Samples change conditions within their study. A donor seen in several conditions keeps its
    samples. The others line up in a random order, and so move whole, except where a donor of
    unusual size comes to lie across the end of a network."""
    donors, network = _donor_numbers(networks), networks.of_samples
    places = np.lexsort([donors, network]).astype(np.int32)
    crossed = np.bincount(np.unique([donors, network], axis=1)[0]) > 1
    before, after = [], []
    for study in np.split(places, networks.bounds[networks.conditions : -1 : networks.conditions]):
        free, held = study[~crossed[donors[study]]], study[crossed[donors[study]]]
        before.append(free)
        after.append(_lined_up(free, donors[free], count, rng))
        sizes = np.bincount(donors)[donors[held]]
        for size in np.unique(sizes):
            own = held[sizes == size]
            before.append(own := own[np.argsort(donors[own], kind="stable")])
            tiled = np.tile(own.reshape(-1, size), (count, 1, 1))
            after.append(rng.permuted(tiled, axis=2).reshape(count, -1))
    orders = np.hstack(after).take(np.argsort(np.concatenate(before)), axis=1)
    return replace(unchanged(networks), samples=orders, factors=networks.sample_scales.take(orders))


def _lined_up(
    places: np.ndarray, donors: np.ndarray, count: int, rng: np.random.Generator
) -> np.ndarray:
    """The places in `count` random orders of their donors."""
    names, own = np.unique(donors, return_inverse=True)
    turns = np.tile(np.arange(len(names)), (count, 1))
    rng.permuted(turns, axis=1, out=turns)
    is_plain = len(names) == len(places)
    return places.take(turns if is_plain else turns[:, own].argsort(axis=1, kind="stable"))


def subsamples(
    networks: Networks, sizes: np.ndarray, count: int, rng: np.random.Generator
) -> Draws:
    """Each network keeps as many samples as `sizes` says, taken donor by donor."""
    orders = _by_random_donor(networks, count, rng)
    kept = [order[:, :size] for order, size in zip(orders, sizes.ravel(), strict=True)]
    return _draws(networks, np.hstack(kept), np.cumsum([0, *sizes.ravel()]))


def half_sizes(networks: Networks) -> np.ndarray:
    """By condition, the samples that every study can give twice, from different donors."""
    return np.reshape(
        [_surely_in_half(own) for own in _donors_by_network(networks)], (-1, networks.conditions)
    ).min(axis=0)


def halves(networks: Networks, count: int, rng: np.random.Generator) -> Draws:
    """Twice the studies: the first half of each, then the second halves, all of `half_sizes`."""
    sizes = np.resize(half_sizes(networks), networks.count)
    orders = list(zip(_by_random_donor(networks, count, rng), sizes, strict=True))
    kept = [order[:, :size] for order, size in orders]
    kept += [order[:, -size:] for order, size in orders]
    return _draws(networks, np.hstack(kept), np.cumsum([0, *sizes, *sizes]))


def _surely_in_half(donors: np.ndarray) -> int:
    """Leaves a gap between the halves, so that no donor reaches into both."""
    return (len(donors) - int(np.bincount(donors).max()) + 1) // 2


def _by_random_donor(networks: Networks, count: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Each network's samples, in one random order of the donors for each draw."""
    donors = _donor_numbers(networks)
    turns = rng.random((count, donors.max() + 1))[:, donors]
    turns += 1e-12 * rng.random(turns.shape)
    return [first + turns[:, first:end].argsort(axis=1) for first, end in pairwise(networks.bounds)]


def _donors_by_network(networks: Networks) -> list[np.ndarray]:
    return np.split(_donor_numbers(networks), networks.bounds[1:-1])


def _donor_numbers(networks: Networks) -> np.ndarray:
    """From 0, and different in different studies."""
    study = networks.of_samples // networks.conditions
    return np.unique(study * (networks.donors.max() + 1) + networks.donors, return_inverse=True)[1]


def _draws(
    networks: Networks, samples: np.ndarray, bounds: np.ndarray, roots: np.ndarray | None = None
) -> Draws:
    """`roots` are the square roots of the samples' weights."""
    roots = np.ones(samples.shape, np.float32) if roots is None else roots
    design = np.moveaxis(networks.design[:, samples], 0, 1) * roots[:, None]
    bases = np.empty(design.shape, np.float32)
    for first, end in pairwise(bounds):
        own = design[..., first:end].astype(float)
        squares, directions = np.linalg.eigh(own @ own.mT)
        lengths = np.sqrt(np.where(squares > NOTHING_LEFT, squares, np.inf))
        bases[..., first:end] = directions.mT @ own / lengths[..., None]
    return Draws(
        np.ascontiguousarray(samples, np.int32), np.ascontiguousarray(roots), bases, bounds
    )
