"""From correlations between networks to preservation matrices."""

import numpy as np
from numpy.typing import ArrayLike

from reproscope.compute.agreement.options import Statistic
from reproscope.compute.agreement.stats.networks import study_pairs
from reproscope.compute.agreement.stats.pairing import fisher_z


def preservation_matrices(correlations: np.ndarray, k: int) -> np.ndarray:
    """(..., networks, networks) to Z of shape (..., pairs of studies, k, k)."""
    pairs = study_pairs(correlations.shape[-1] // k)
    return fisher_z(np.stack([between(correlations, k, *pair) for pair in pairs], axis=-3))


def between(correlations: np.ndarray, k: int, one: int, other: int) -> np.ndarray:
    return correlations[..., one * k : (one + 1) * k, other * k : (other + 1) * k]


def against_reference(z: np.ndarray, studies: int, reference: int) -> np.ndarray:
    """The matrices that involve the reference study, turned so that it has the rows."""
    return np.stack(
        [
            z[..., n, :, :] if pair[0] == reference else z[..., n, :, :].mT
            for n, pair in enumerate(study_pairs(studies))
            if reference in pair
        ],
        axis=-3,
    )


def assumed_variance(genes: ArrayLike, statistic: Statistic) -> np.ndarray:
    """1/(units − 3), with axes added to broadcast against Z. It takes the units (edges or genes)
    for independent, which they are not: hence the resampling."""
    m = np.asarray(genes, dtype=float)
    units = m * (m - 1) / 2 if statistic in ("edges", "signed") else m
    return (1 / (units - 3))[..., None, None, None]
