"""Makes studies independent that hold some of the same samples."""

from collections.abc import Sequence

import numpy as np

from reproscope.compute.agreement.stats.networks import Networks, study_pairs
from reproscope.compute.core.shared_samples import MOST_GENES, shared_samples


def shared_places(networks: Networks, usable: np.ndarray, names: Sequence[str]) -> np.ndarray:
    """A row for each pair of places, in different studies, that hold one sample."""
    values = networks.values[usable[:: -(-len(usable) // MOST_GENES)]]
    starts, found = networks.bounds[:: networks.conditions], []
    for a, b in study_pairs(len(starts) - 1):
        one, other = slice(*starts[a : a + 2]), slice(*starts[b : b + 2])
        pairs = shared_samples(values[:, one], values[:, other], names[one], names[other])
        found.append(pairs + starts[[a, b]])
    return np.concatenate(found)


def copies_to_leave_out(networks: Networks, pairs: np.ndarray) -> np.ndarray | None:
    """One place of each pair, in the larger study if its condition can spare it. None if the
    studies are mostly the same samples, or too small without them."""
    network, totals = networks.of_samples, networks.sizes.sum(axis=1)
    study = network // networks.conditions
    spare = (networks.sizes - networks.fewest_samples).ravel()
    left_out = np.zeros(len(network), bool)
    for pair in pairs:
        if not left_out[pair].any():
            able = [place for place in pair[::-1] if spare[network[place]]]
            if not able:
                return None
            place = max(able, key=lambda place: totals[study[place]])
            left_out[place] = True
            spare[network[place]] -= 1
    both = np.bincount(study[np.unique(pairs)], minlength=len(totals)) > totals / 2
    return None if both[study[pairs]].all(axis=1).any() else left_out
