"""A linear support vector machine, for very many small fits that share one Gram matrix."""

import numpy as np

from reproscope.compute.core.kernel import kernel

COST = 100.0  # C, for training data scaled to a total variance of 1
TOLERANCE = 1e-3  # on the optimality conditions, as in scikit-learn
_MAX_STEPS = 1_000_000
_INDEX_BITS = 16
_INDEX = (1 << _INDEX_BITS) - 1
_FLAT = 1e-12  # stands in for no curvature
_RIDGE = 1e-8

_kernel = kernel(error_model="numpy", fastmath={"reassoc", "contract", "nsz"})


def decision_values(
    gram: np.ndarray, train: np.ndarray, classes: np.ndarray, test: np.ndarray
) -> np.ndarray:
    """Fits × test rows: positive where fit i, trained on rows `train[i]`, says class 1.

    Each fit scales its training rows to a total variance of 1 and minimises
    ½‖w‖² + Σ Cᵢ·max(0, 1 − yᵢ(w·xᵢ + b)), with Cᵢ = COST·n/(2·size of i's class). That is
    scikit-learn's `SVC(kernel="linear", C=COST, class_weight="balanced")` on the scaled rows.
    """
    n = len(classes)
    cost = COST * n / (2 * np.bincount(classes)[classes])
    decisions = np.empty((len(train), test.shape[1]))
    state = np.zeros((6, n))
    state[0], state[1] = np.where(classes == 1, 0, -cost), np.where(classes == 1, cost, 0)
    _fit_all(
        gram,
        np.array(train, np.uint32, order="C"),
        np.array(np.broadcast_to(test, decisions.shape), np.uint32, order="C"),
        np.empty((n, n)),
        state,
        np.empty((n, n)),
        np.empty(n, np.int64),
        decisions,
    )
    return decisions


# The rows of `state`. A weight is yᵢαᵢ, and a residual is yᵢ − w·xᵢ.
_LOWER, _UPPER, _WEIGHT, _RESIDUAL, _DIAGONAL, _SCRATCH = range(6)


@_kernel
def _fit_all(
    gram: np.ndarray,
    train: np.ndarray,
    test: np.ndarray,
    kernel: np.ndarray,
    state: np.ndarray,
    factor: np.ndarray,
    free: np.ndarray,
    decisions: np.ndarray,
) -> None:
    """Each fit starts from the weights of the one before, whose samples and classes it shares."""
    for fit in range(len(train)):
        rows = train[fit]
        scale = _load(gram, rows, kernel, state)
        intercept = _solve(kernel, state, factor, free)
        for t in range(test.shape[1]):
            row, value = test[fit, t], 0.0
            for k in range(len(rows)):
                value += state[_WEIGHT, k] * gram[row, rows[k]]
            decisions[fit, t] = scale * value + intercept


@_kernel
def _load(gram: np.ndarray, rows: np.ndarray, kernel: np.ndarray, state: np.ndarray) -> float:
    """Gathers and scales the rows' products, and returns the scale."""
    n = len(rows)
    trace = total = 0.0
    for i in range(n):
        for j in range(n):
            kernel[i, j] = gram[rows[i], rows[j]]
            total += kernel[i, j]
        trace += kernel[i, i]
    variance = trace / n - total / n**2
    scale = 1 / variance if variance > _FLAT * trace / n else 0.0
    for i in range(n):
        fitted = 0.0
        for j in range(n):
            kernel[i, j] *= scale
            fitted += kernel[i, j] * state[_WEIGHT, j]
        state[_RESIDUAL, i] = (1 if state[_UPPER, i] > 0 else -1) - fitted
        state[_DIAGONAL, i] = kernel[i, i]
    return scale


@_kernel
def _solve(kernel: np.ndarray, state: np.ndarray, factor: np.ndarray, free: np.ndarray) -> float:
    """Sequential minimal optimisation, with second-order choice of the pair; returns b.

    The search for the second packs each gain's leading bits and its index into one integer, whose
    maximum the compiler can vectorise.
    """
    n = len(kernel)
    lower, upper, weight = state[_LOWER], state[_UPPER], state[_WEIGHT]
    residual, diagonal = state[_RESIDUAL], state[_DIAGONAL]
    gain, gain_bits = state[_SCRATCH], state[_SCRATCH].view(np.int64)
    high = low = 0.0
    waited = -n // 2
    for _ in range(_MAX_STEPS):
        waited += 1
        # Newton's turn comes when the pair steps have cost about as much as it will.
        if waited > 0 and waited % 4 == 0 and 32 * n * waited > _list_free(state, free) ** 3:
            waited = 0
            while _newton_step(kernel, state, factor, free):
                pass
        high, low, i = -np.inf, np.inf, 0
        for k in range(n):
            rising = residual[k] if weight[k] < upper[k] else -np.inf
            falling = residual[k] if weight[k] > lower[k] else np.inf
            i = k if rising > high else i
            high, low, gain[k] = max(high, rising), min(low, falling), falling
        if high - low < TOLERANCE:
            break
        for k in range(n):
            curvature = max(diagonal[i] + diagonal[k] - 2 * kernel[i, k], _FLAT)
            gain[k] = max(high - gain[k], 0.0) ** 2 / curvature
        best = 0
        for k in range(n):
            best = max(best, gain_bits[k] & ~_INDEX | k)
        j = best & _INDEX
        curvature = max(diagonal[i] + diagonal[j] - 2 * kernel[i, j], _FLAT)
        room_i, room_j = upper[i] - weight[i], weight[j] - lower[j]
        step = min((high - residual[j]) / curvature, min(room_i, room_j))
        weight[i] = upper[i] if step == room_i else weight[i] + step
        weight[j] = lower[j] if step == room_j else weight[j] - step
        for k in range(n):
            residual[k] -= step * (kernel[i, k] - kernel[j, k])
    return (high + low) / 2


@_kernel
def _list_free(state: np.ndarray, free: np.ndarray) -> int:
    count = 0
    for k in range(len(free)):
        free[count] = k
        count += (state[_LOWER, k] < state[_WEIGHT, k]) & (state[_WEIGHT, k] < state[_UPPER, k])
    return count


@_kernel
def _newton_step(
    kernel: np.ndarray, state: np.ndarray, factor: np.ndarray, free: np.ndarray
) -> bool:
    """Moves all weights inside their bounds at once; true if one of them reached a bound.

    Pair steps alone crawl on collinear data, such as smooth spectra. The last free weight takes up
    the others' moves, so that the weights still sum to zero.
    """
    move, m = state[_SCRATCH], _list_free(state, free) - 1
    if m < 2:
        return False
    last = free[m]
    for a in range(m):  # Cholesky factor with inverted diagonal, and forward substitution
        i = free[a]
        value, offset = 0.0, kernel[last, last] - kernel[i, last]
        for b in range(a + 1):
            value = kernel[i, free[b]] - kernel[last, free[b]] + offset
            for c in range(b):
                value -= factor[a, c] * factor[b, c]
            if b < a:
                factor[a, b] = value * factor[b, b]
        if value < -_RIDGE / 2:  # rounding has spoilt the matrix, which pair steps can bear
            return False
        factor[a, a] = 1 / np.sqrt(value + _RIDGE)
        value = state[_RESIDUAL, i] - state[_RESIDUAL, last]
        for c in range(a):
            value -= factor[a, c] * move[c]
        move[a] = value * factor[a, a]
    move[m] = 0
    for a in range(m - 1, -1, -1):
        move[a] *= factor[a, a]
        move[m] -= move[a]
        for c in range(a):
            move[c] -= factor[a, c] * move[a]
    length, blocked, blocking_bound = 1.0, -1, 0.0
    for a in range(m + 1):
        bound = state[_UPPER if move[a] > 0 else _LOWER, free[a]]
        reach = abs((bound - state[_WEIGHT, free[a]]) / move[a])
        if reach < length:
            length, blocked, blocking_bound = reach, free[a], bound
    for a in range(m + 1):
        i, step = free[a], length * move[a]
        state[_WEIGHT, i] += step
        for k in range(len(kernel)):
            state[_RESIDUAL, k] -= step * kernel[i, k]
    if blocked >= 0:
        state[_WEIGHT, blocked] = blocking_bound
    return blocked >= 0
