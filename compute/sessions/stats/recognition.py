"""How often a profile finds its own sample in another session."""

import numpy as np

from reproscope.compute.sessions.stats.design import Design


def recognition(distances: np.ndarray, design: Design) -> tuple[float, float]:
    """The share of searches whose nearest profile is the same sample, and the share by chance.

    Each profile searches every other session that has its sample. A tie shares the credit.
    """
    design.require_repeats()
    found, chance = [], []
    for session, own in enumerate(design.grid.T):
        members = own[own >= 0]
        seekers = np.flatnonzero((own[design.sample] >= 0) & (design.session != session))
        to_members = distances[np.ix_(seekers, members)]
        nearest = to_members == to_members.min(axis=1, keepdims=True)
        is_own = members == own[design.sample[seekers], None]
        found.append(nearest[is_own] / nearest.sum(axis=1))
        chance.append(np.full(len(seekers), 1 / len(members)))
    return float(np.concatenate(found).mean()), float(np.concatenate(chance).mean())
