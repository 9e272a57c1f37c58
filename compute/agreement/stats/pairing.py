"""λ: the expected share of conditions that find their own counterpart in another study."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr

_LARGEST_CORRELATION = 1 - 1e-6  # float32 networks cannot resolve more; it keeps Z finite


@dataclass(frozen=True)
class Pairing:
    """Every field has the leading axes of the matrices that it came from."""

    probabilities: np.ndarray  # (..., k): that each condition is paired with itself
    z: np.ndarray

    @property
    def r(self) -> np.ndarray:
        """The share of conditions that were paired with themselves."""
        diagonal = np.diagonal(self.z, axis1=-2, axis2=-1)
        is_best = (diagonal >= self.z.max(axis=-1)) & (diagonal >= self.z.max(axis=-2))
        return is_best.all(axis=-2).mean(axis=-1)

    @property
    def lambda_(self) -> np.ndarray:
        return self.probabilities.mean(axis=-1)

    @property
    def variance(self) -> np.ndarray:
        p = self.probabilities
        return (p * (1 - p)).sum(axis=-1) / p.shape[-1] ** 2


def fisher_z(correlations: np.ndarray) -> np.ndarray:
    return np.arctanh(np.clip(correlations, -_LARGEST_CORRELATION, _LARGEST_CORRELATION))


def pairing(
    z: np.ndarray, variance: ArrayLike, column_variance: ArrayLike | None = None
) -> Pairing:
    """For preservation matrices `z` of shape (..., pairs of studies, k, k):

        p_i = Π_{j≠i} Φ((z_ii − z_ij) / √(v_ii + v_ij)) · Φ((z_ii − z_ji) / √(v_ii + v_ji))

    multiplied over the pairs of studies. `variance` is by cell, or by matrix; a rater table has
    another one for its column factors. With no variance a factor is 1, 0, or ½ on a tie.
    """
    by_column = np.atleast_2d(variance if column_variance is None else column_variance)
    probabilities = row_maximum(z, variance) * row_maximum(z.mT, by_column.mT)
    return Pairing(probabilities.prod(axis=-2), z)


def benchmark_lambda(z: np.ndarray, variance: ArrayLike) -> np.ndarray:
    """λ from the row factors alone, where the rows of each matrix are the reference study's."""
    return row_maximum(z, variance).prod(axis=-2).mean(axis=-1)


def row_maximum(z: np.ndarray, variance: ArrayLike) -> np.ndarray:
    """(..., k): the probability that each diagonal term exceeds the rest of its row."""
    variance = np.atleast_2d(variance)  # often one for a whole matrix, and then not spread over it
    spread = np.sqrt(np.diagonal(variance, axis1=-2, axis2=-1)[..., None] + variance)
    lead = np.diagonal(z, axis1=-2, axis2=-1)[..., None] - z
    with np.errstate(over="ignore"):
        factors = ndtr(lead / np.maximum(spread, 1e-300))
    return 2 * factors.prod(axis=-1)  # a term ties with itself, which gives ½
