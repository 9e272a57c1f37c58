"""Distances between whole profiles. One matrix of them serves Tests 1 and 2."""

import numpy as np

from reproscope.compute.core.kernel import kernel
from reproscope.compute.core.runner import Runner
from reproscope.compute.sessions.specification import Distance
from reproscope.compute.sessions.stats.design import batches
from reproscope.compute.sessions.stats.uncertainty import column_means, ratio

_ROWS = 64  # with _FEATURES, a tile that stays in the second-level cache
_FEATURES = 1024
_COMPLETE_SHARE = 0.25


def comparable_features(profiles: np.ndarray) -> np.ndarray:
    """Which features whole profiles are compared on.

    Those without a gap, so that every pair is judged alike; where under a quarter are, all.
    """
    complete = ~np.isnan(profiles).any(axis=0)
    return complete if complete.mean() >= _COMPLETE_SHARE else np.ones_like(complete)


def distance_matrix(profiles: np.ndarray, distance: Distance, runner: Runner) -> np.ndarray:
    """Σ|x − y|, √Σ(x − y)² or 1 − Pearson's r between every two rows.

    A pair uses the features that both have, and sums are scaled up to all features.
    NaN where a pair shares no feature, or has no correlation.
    """
    if distance == "absolute":
        distances = _per_all_features(_absolute(profiles, runner), profiles)
    elif distance == "euclidean":
        distances = np.sqrt(_per_all_features(_squared(profiles), profiles))
    else:
        distances = 1 - _correlation(profiles)
    np.fill_diagonal(distances, 0)
    return distances


def absolute_from(profiles: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Those rows of the matrix of Σ|x − y|."""
    order = np.append(rows, np.setdiff1d(range(len(profiles)), rows))
    sums = _strip(_padded(profiles[order]), slice(0, len(rows) + -len(rows) % 4))
    return _per_all_features(sums[: len(rows), np.argsort(order)], profiles, rows)


def _per_all_features(
    sums: np.ndarray, profiles: np.ndarray, rows: np.ndarray | slice = slice(None)
) -> np.ndarray:
    present = ~np.isnan(profiles)
    if present.all():
        return sums
    present = present.astype(np.float32)
    return ratio(sums * profiles.shape[1], present[rows] @ present.T)


def _padded(profiles: np.ndarray) -> np.ndarray:
    n, features = profiles.shape
    padded = np.zeros((n + -n % 4, features), np.float32)
    # Centred first, so that single precision is spent on the differences.
    np.subtract(profiles, np.fmin.reduce(profiles), out=padded[:n], casting="same_kind")
    return padded


def _absolute(profiles: np.ndarray, runner: Runner) -> np.ndarray:
    n, padded = len(profiles), _padded(profiles)
    strips = runner.map(_strip, padded, batches(len(padded), _ROWS), stage="Distances")
    upper = np.triu(np.concatenate(strips)[:n, :n])
    return upper + upper.T


def _strip(padded: np.ndarray, rows: slice) -> np.ndarray:
    sums = np.zeros((rows.stop - rows.start, len(padded)))
    _add_absolute(padded, rows.start, sums)
    return sums


@kernel(inline="always")
def _gap(a: np.float32, b: np.float32) -> np.float32:
    difference = abs(a - b)
    return difference if difference > 0 else np.float32(0)  # NaN fails the comparison


@kernel(fastmath={"reassoc", "nsz"})
def _add_absolute(x: np.ndarray, first: int, sums: np.ndarray) -> None:
    """Four rows against two at a time, so that each value loaded is used several times."""
    for start in range(0, x.shape[1], _FEATURES):
        stop = start + _FEATURES
        for j in range(first, len(x), 2):
            u, v = x[j, start:stop], x[j + 1, start:stop]
            for i in range(0, len(sums), 4):
                a, b = x[first + i, start:stop], x[first + i + 1, start:stop]
                c, d = x[first + i + 2, start:stop], x[first + i + 3, start:stop]
                au = bu = cu = du = av = bv = cv = dv = np.float32(0)
                for k in range(len(u)):
                    au += _gap(a[k], u[k])
                    bu += _gap(b[k], u[k])
                    cu += _gap(c[k], u[k])
                    du += _gap(d[k], u[k])
                    av += _gap(a[k], v[k])
                    bv += _gap(b[k], v[k])
                    cv += _gap(c[k], v[k])
                    dv += _gap(d[k], v[k])
                for row, (to_u, to_v) in enumerate(((au, av), (bu, bv), (cu, cv), (du, dv))):
                    sums[i + row, j] += to_u
                    sums[i + row, j + 1] += to_v


def _squared(profiles: np.ndarray) -> np.ndarray:
    values = profiles - column_means(profiles)
    present = _zero_gaps(values)
    products = values @ values.T
    squares = _over_shared(np.square(values, out=values), present)
    return np.maximum(squares + squares.T - 2 * products, 0)


def _correlation(profiles: np.ndarray) -> np.ndarray:
    values = profiles - np.nanmean(profiles, axis=1, keepdims=True)
    present = _zero_gaps(values)
    shared = _over_shared(present, present)
    sums = _over_shared(values, present)
    products = values @ values.T - ratio(sums * sums.T, shared)
    squares = _over_shared(np.square(values, out=values), present)
    spread = np.sqrt(np.maximum(squares - ratio(sums**2, shared), 0))
    return np.minimum(ratio(products, spread * spread.T), 1)


def _zero_gaps(values: np.ndarray) -> np.ndarray:
    present = ~np.isnan(values)
    values[~present] = 0
    return present


def _over_shared(values: np.ndarray, present: np.ndarray) -> np.ndarray:
    """[i, j] sums row i over the features that row j has; one column if there are no gaps."""
    if present.all():
        return values.sum(axis=1, keepdims=True)
    return values @ present.T.astype(float)
