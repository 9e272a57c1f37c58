"""The first two principal components, for a picture of samples and sessions."""

import numpy as np
from scipy.sparse.linalg import svds

from reproscope.compute.sessions.stats.uncertainty import column_means


def principal_components(profiles: np.ndarray, extra: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Scores of the profiles and then of `extra` rows, and each component's share of variance.

    Only the profiles shape the components. Features are centred, not scaled; a gap is the mean.
    """
    centre, n = column_means(profiles), len(profiles)
    centred = np.zeros((max(n + len(extra), 3), max(len(centre), 3)), np.float32)  # svds's least
    for rows, values in ((slice(n), profiles), (slice(n, n + len(extra)), extra)):
        np.subtract(values, centre, out=centred[rows, : len(centre)], casting="same_kind")
    centred[np.isnan(centred)] = 0
    total = np.vecdot(centred[:n], centred[:n]).sum(dtype=float)
    if not total:
        return np.zeros((n + len(extra), 2)), np.zeros(2)
    fitted = centred[:n] if n >= 3 else np.pad(centred[:n], ((0, 3 - n), (0, 0)))
    _, sizes, axes = svds(fitted, k=2, tol=1e-3, rng=0)
    order = np.argsort(-sizes)
    axes = axes[order] * np.where(axes[order].sum(axis=1, keepdims=True) < 0, -1, 1).astype("f4")
    return (centred[: n + len(extra)] @ axes.T).astype(float), sizes[order] ** 2 / total
