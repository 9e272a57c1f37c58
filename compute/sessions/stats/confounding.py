"""Whether class is confounded with session."""

import numpy as np
from scipy.special import chdtrc

from reproscope.compute.core.inference import LEVEL
from reproscope.compute.sessions.stats.uncertainty import ratio

_GAP = 0.5  # between two sessions' shares of a class
_FEWEST = 3  # samples, for a session's shares to count


def confounding(classes: np.ndarray, session: np.ndarray) -> tuple[int, np.ndarray] | None:
    """The class whose share of each session differs most, and those shares, if they differ widely.

    Among small sessions a wide gap arises by chance, so Pearson's χ² must agree, unless no session
    holds two classes at all. A class of -1 is none.
    """
    counts = np.zeros((classes.max() + 1, session.max() + 1))
    np.add.at(counts, (classes[classes >= 0], session[classes >= 0]), 1)
    sizes = counts.sum(axis=0)
    apart = (counts > 0).sum(axis=0).max() == 1
    filled = sizes >= (1 if apart else _FEWEST)
    if len(counts) < 2 or filled.sum() < 2:
        return None
    shares = ratio(counts, sizes * filled)
    overall = counts[:, filled].sum(axis=1) / sizes[filled].sum()
    chi = ratio(
        (shares - overall[:, None])[:, filled] ** 2 @ sizes[filled], overall * (1 - overall)
    )
    p = chdtrc(filled.sum() - 1, chi) * (len(counts) if len(counts) > 2 else 1)
    wide = (np.ptp(shares[:, filled], axis=1) >= _GAP) & (apart | (p <= LEVEL))
    group = int(np.where(wide, chi.round(9), -1).argmax())
    return (group, shares[group]) if wide.any() else None
