"""How often a profile finds its own sample in another session."""

import numpy as np

from reproscope.compute.sessions.stats.design import Design


def recognition(
    distances: np.ndarray, design: Design, rows: np.ndarray | None = None
) -> np.ndarray:
    """For each search, whether the nearest profile is the same sample, and the chance of that.

    Each profile searches every other session that has its sample. A tie shares the credit.
    `distances` may hold only some `rows` of the whole matrix.
    """
    design.require_repeats()
    rows = np.arange(len(distances)) if rows is None else rows
    sample, searches = design.sample[rows], []
    for session, own in enumerate(design.grid.T):
        members = own[own >= 0]
        seekers = np.flatnonzero((own[sample] >= 0) & (design.session[rows] != session))
        to_members = distances[np.ix_(seekers, members)]
        nearest = to_members == to_members.min(axis=1, keepdims=True, initial=np.inf)
        found = nearest[members == own[sample[seekers], None]] / nearest.sum(axis=1)
        searches.append([found, np.ones(len(seekers)) / len(members)])
    return np.hstack(searches)


def neighbours(distances: np.ndarray, design: Design) -> tuple[np.ndarray, ...]:
    """Each profile's least distance to its own sample, and its nearest other sample with the
    distance to it, all in other sessions. NaN where there is none.
    """
    own, other, nearest = np.full((3, len(distances)), np.nan)
    for row, (sample, session) in enumerate(zip(design.sample, design.session, strict=True)):
        across, itself = design.session != session, design.sample == sample
        if (across & itself).any():
            own[row] = distances[row, across & itself].min()
        if len(others := np.flatnonzero(across & ~itself)):
            best = others[distances[row, others].argmin()]
            other[row], nearest[row] = distances[row, best], design.sample[best]
    return own, nearest, other
