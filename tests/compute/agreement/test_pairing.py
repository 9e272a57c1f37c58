import math
from statistics import NormalDist

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reproscope.compute.agreement.stats.matrices import against_reference
from reproscope.compute.agreement.stats.pairing import benchmark_lambda, fisher_z, pairing


def literal(z, variance, both_ways=True):
    k = z.shape[-1]
    return [
        math.prod(
            NormalDist().cdf((one[i, i] - one[cell]) / math.sqrt(v[i, i] + v[cell]))
            for one, v in zip(z, variance, strict=True)
            for j in range(k)
            if j != i
            for cell in [(i, j), (j, i)][: 1 + both_ways]
        )
        for i in range(k)
    ]


@given(st.integers(0, 999), st.integers(2, 7), st.sampled_from([1, 3]))
def test_it_is_the_formula(seed, k, pairs):
    rng = np.random.default_rng(seed)
    z, variance = rng.normal(size=(pairs, k, k)) + np.eye(k), rng.uniform(0.1, 2, (pairs, k, k))
    p, found = np.array(literal(z, variance)), pairing(z, variance)
    assert found.probabilities == pytest.approx(p)
    assert found.lambda_ == pytest.approx(p.mean())
    assert found.variance == pytest.approx((p * (1 - p)).sum() / k**2)
    assert benchmark_lambda(z, variance) == pytest.approx(np.mean(literal(z, variance, False)))
    assert pairing(z.mT, variance.mT).lambda_ == pytest.approx(found.lambda_)


def test_with_no_variance_a_factor_is_one_zero_or_half():
    z = np.array([[[2.0, 0, 0], [0, 1, 1], [0, 0, 0.5]]])
    assert pairing(z, 0).probabilities.tolist() == [1, 0.5, 0]
    assert pairing(z, 0).r == pytest.approx(2 / 3)


def test_a_perfect_correlation_has_a_finite_z():
    assert np.isfinite(fisher_z(np.array([-1.0, 1, 1 + 1e-7]))).all()


def test_the_reference_study_gets_the_rows():
    ab, _, bc = z = np.arange(12.0).reshape(3, 2, 2)
    np.testing.assert_array_equal(against_reference(z, 3, 1), [ab.T, bc])
