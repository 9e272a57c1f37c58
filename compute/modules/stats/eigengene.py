"""A module's eigengene: the first principal component of its standardised genes."""

import numpy as np

from reproscope.compute.core.kernel import kernel
from reproscope.compute.modules.stats.correlations import pair_count

_MOST_STEPS = 300
_FAST = {"reassoc", "contract"}


@kernel(fastmath=_FAST, error_model="numpy")
def leading_eigenvalue(pairs: np.ndarray, vector: np.ndarray, tolerance: float) -> float:
    """Of the correlation matrix of `len(vector)` genes. `vector` goes from guess to eigenvector.

    Conjugate gradients on the Rayleigh quotient: a few products with the matrix, where LAPACK
    would take as many as there are genes. It stops once |Cv − λv| ≤ tolerance · λ.
    """
    size = len(vector)
    image, turned = np.empty(size, np.float32), np.empty(size, np.float32)
    direction, last = np.zeros(size, np.float32), np.inf
    vector /= np.float32(np.sqrt(_dot(vector, vector)))
    _multiply(pairs, vector, image)
    value = _dot(vector, image)
    for _ in range(_MOST_STEPS):
        residual = 0.0
        for i in range(size):
            turned[i] = image[i] - np.float32(value) * vector[i]
            residual += turned[i] * turned[i]
        if residual <= (tolerance * value) ** 2:
            break
        _combine(direction, residual / last, turned, 1.0)
        _combine(direction, 1.0, vector, -_dot(direction, vector))
        _multiply(pairs, direction, turned)
        # The best unit vector in the plane of `vector` and `direction`.
        length, last = np.sqrt(_dot(direction, direction)), residual
        across, along = _dot(vector, turned) / length, _dot(direction, turned) / length**2
        angle = np.arctan2(2 * across, value - along) / 2
        _combine(vector, np.cos(angle), direction, np.sin(angle) / length)
        _combine(image, np.cos(angle), turned, np.sin(angle) / length)
        value = _dot(vector, image) / _dot(vector, vector)
    return value


@kernel(fastmath=_FAST)
def _multiply(pairs: np.ndarray, vector: np.ndarray, product: np.ndarray) -> None:
    for i in range(len(vector)):
        row, own = pairs[pair_count(i) :], vector[i]
        total = own
        for j in range(i):
            total += row[j] * vector[j]
            product[j] += row[j] * own
        product[i] = total


@kernel(fastmath=_FAST)
def _dot(a: np.ndarray, b: np.ndarray) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@kernel(fastmath=_FAST)
def _combine(a: np.ndarray, of_a: float, b: np.ndarray, of_b: float) -> None:
    for i in range(len(a)):
        a[i] = np.float32(of_a) * a[i] + np.float32(of_b) * b[i]
