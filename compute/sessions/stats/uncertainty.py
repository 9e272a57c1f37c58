"""The p-values, intervals and means that several of the tests share."""

import numpy as np
from scipy.special import stdtrit

from reproscope.compute.core.inference import LEVEL, permutation_p

_TIE = 1e-9  # sums of the same numbers in another order must count as equal


def upper_p(observed: float, null: np.ndarray) -> float:
    """The chance of a value this large or larger; NaN without a null distribution."""
    if not len(null):
        return np.nan
    return float(permutation_p((null >= observed - _TIE * abs(observed) - 1e-12).sum(), len(null)))


def two_sided_p(observed: float, null: np.ndarray) -> float:
    return float(np.minimum(1, 2 * min(upper_p(observed, null), upper_p(-observed, -null))))


def either_p(one: float, other: float) -> float:
    """Simes's p for the hypothesis that neither of two related effects exists."""
    return min(2 * min(one, other), max(one, other))


def margin(variance: float, freedom: int) -> float:
    """Half the width of Student's 95% interval."""
    return float(stdtrit(freedom, 1 - LEVEL / 2) * np.sqrt(variance))


def jackknife_interval(estimate: float, left_out: np.ndarray) -> tuple[float, float]:
    """Of a ratio, on the scale of its logarithm, from its values without each sample in turn."""
    if len(left_out) < 3 or not (left_out > 0).all():
        return np.nan, np.nan
    freedom = len(left_out) - 1
    factor = np.exp(margin(freedom * np.log(left_out).var(), freedom))
    return float(estimate / factor), float(estimate * factor)


def column_means(values: np.ndarray) -> np.ndarray:
    """Over the values there are. `np.nanmean` would copy the matrix."""
    present = ~np.isnan(values)
    return ratio(values.sum(axis=0, where=present), present.sum(axis=0))


def ratio(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    """The quotient, or NaN where the denominator is not positive."""
    return numerator / np.where(denominator > 0, denominator, np.nan)
