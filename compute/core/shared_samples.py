"""Finds samples that two studies both hold, by their values.

Such a sample brings the same noise to both studies' networks, which then agree for no other reason.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import bdtrc

MOST_GENES = 2000  # evenly spaced; more would add nothing
_ROWS_AT_ONCE = 1024
_NEAREST = 3  # a sample may have two copies; the third nearest is then a stranger
_MAYBE_A_COPY = 0.8  # of the distance to a stranger
_STANDARD_ERRORS = 6  # with few genes, strangers correlate highly by luck
_LOOKALIKES = 20
_SHARED_NOISE = 0.5  # a partial correlation that different tumours or cells seldom reach
_BY_LUCK = 1e-6


def shared_samples(
    one: np.ndarray, other: np.ndarray, names: Sequence[str], other_names: Sequence[str]
) -> np.ndarray:
    """A row for each sample that both hold: its column in `one`, and its column in `other`.

    Both are the same genes × three or more samples, each gene standardised within its study and
    with no gaps. So the scale of the values does not matter, nor do shifts of whole genes.
    """
    step, size = -(-len(one) // MOST_GENES), one.shape[1]
    profiles = np.hstack([one[::step], other[::step]], dtype=np.float32)
    profiles -= profiles.mean(axis=0)
    profiles /= np.maximum(np.sqrt(np.einsum("gs,gs->s", profiles, profiles)), 1e-12)
    nearest, r = _nearest(profiles[:, :size], profiles[:, size:])
    found = {*_copies(profiles, nearest, r), *_namesakes(names, other_names, nearest)}
    return np.array(sorted(found), int).reshape(-1, 2)


def _copies(profiles: np.ndarray, nearest: np.ndarray, r: np.ndarray) -> Iterator[tuple[int, int]]:
    genes, size = len(profiles), len(nearest)
    rows, ranks = np.nonzero(_stands_out(r, r[:, -1:], genes))
    columns = nearest[rows, ranks]
    _, back = _nearest(profiles[:, size + columns], profiles[:, :size])
    kept = _stands_out(r[rows, ranks], back[:, -1], genes)
    pairs = np.column_stack([rows, size + columns])[kept]
    enough = max(_SHARED_NOISE, np.tanh(_STANDARD_ERRORS / np.sqrt(genes)))
    for pair in pairs:
        further_copies = pairs[(pairs == pair).any(axis=1)].ravel()
        if _partial_correlation(profiles, pair, further_copies) > enough:
            yield pair[0], pair[1] - size


def _partial_correlation(profiles: np.ndarray, pair: np.ndarray, copies: np.ndarray) -> float:
    """What two samples share beyond all that the samples most like them have too."""
    likeness = profiles[:, pair].sum(axis=1) @ profiles
    likeness[copies] = -np.inf
    others = profiles[:, np.argsort(-likeness)[: min(_LOOKALIKES, min(profiles.shape) // 3)]]
    one, other = (profiles[:, pair] - others @ np.linalg.lstsq(others, profiles[:, pair])[0]).T
    return one @ other / max(np.sqrt(one @ one * (other @ other)), 1e-6)


def _namesakes(
    these: Sequence[str], others: Sequence[str], nearest: np.ndarray
) -> list[tuple[int, int]]:
    """All the samples of one name, if the values bear many of them out: "S1" alone proves nothing.
    This finds a cohort that was measured on two platforms, where a single pair is not plain."""
    place = {name: n for n, name in enumerate(others)}
    pairs = [(n, place[name]) for n, name in enumerate(these) if name in place]
    near = sum(other in nearest[n] for n, other in pairs)
    is_luck = not near or bdtrc(near - 1, len(pairs), _NEAREST / len(others)) > _BY_LUCK
    return [] if is_luck or near < len(pairs) / 2 else pairs


def _nearest(these: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each of these, the nearest others and their correlations, the highest first."""
    nearest = np.empty((these.shape[1], _NEAREST), int)
    correlations = np.empty(nearest.shape)
    for top in range(0, len(nearest), _ROWS_AT_ONCE):
        r = these[:, top : top + _ROWS_AT_ONCE].T @ others
        rows = np.arange(len(r))
        for rank in range(_NEAREST):
            nearest[top + rows, rank] = best = r.argmax(axis=1)
            correlations[top + rows, rank], r[rows, best] = r[rows, best], -1
    return nearest, correlations.clip(-1 + 1e-6, 1 - 1e-6)


def _stands_out(r: np.ndarray, stranger: np.ndarray, genes: int) -> np.ndarray:
    lead = (np.arctanh(r) - np.arctanh(stranger)) * np.sqrt(genes - 3)
    return (1 - r < _MAYBE_A_COPY * (1 - stranger)) & (lead > _STANDARD_ERRORS)
