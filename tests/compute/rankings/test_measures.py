import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import hypergeom

from reproscope.compute.rankings.stats.hypergeometric import overlap_map, surprise
from reproscope.compute.rankings.stats.lists import Lists, rank_scores
from reproscope.compute.rankings.stats.measures import cut_offs, other_measures
from reproscope.compute.rankings.stats.scoring import Scoring


def literal(a, b, ends):
    both = ~np.isnan(a + b)
    a, b = a[both], b[both] * (-1 if ends == "opposite" else 1)
    n, depth = len(a), round(len(a) / 5)
    down_a, down_b = np.argsort(-a), np.argsort(-b)
    orders = [(down_a, down_b), (down_a[::-1], down_b[::-1])][: 1 if ends == "top" else 2]
    shared = [(k, len(set(x[:k]) & set(y[:k]))) for x, y in orders for k in range(1, n // 2 + 1)]
    cuts = set(cut_offs(n // 2))
    tested = np.array([(o - 1, n, k, k) for k, o in shared if k in cuts and o * n > k * k])
    return (
        -np.log10(hypergeom.sf(*tested.T).min()) if len(tested) else 0,
        sum(math.exp(math.log(1e-5) / depth * k) * o for k, o in shared if k <= depth),
        math.dist(a, b),
    )


@given(
    st.integers(20, 400),
    st.floats(-2, 2),
    st.sampled_from(["top", "both", "opposite"]),
    st.sampled_from([0, 0.1]),
)
def test_measures_equal_their_definitions(n, slope, ends, missing):
    rng = np.random.default_rng(n)
    values = rng.normal(size=(2, n))
    values[1] += slope * values[0]
    values[rng.random((2, n)) < missing] = np.nan
    lists = Lists.from_ranks([rank_scores(row, 0)[0] for row in values])
    found = other_measures(lists, values, np.array([[0, 1]]), Scoring(ends=ends))
    np.testing.assert_allclose(np.ravel(found), literal(*values, ends), rtol=1e-8, atol=1e-10)


def test_distance_skips_infinite_values_and_needs_some():
    values = np.array([[np.inf, 4, 0], [np.inf, 1, 4], [np.nan] * 3])
    lists = Lists.from_ranks([[0, 1, 2]] * 3)
    found = other_measures(lists, values, np.array([[0, 1], [0, 2]]), Scoring())
    np.testing.assert_array_equal(found.euclidean, [5, np.nan])


@pytest.mark.parametrize(("n", "steps"), [(7, 100), (333, 20), (20_000, 8)])
def test_the_map_equals_scipy(n, steps):
    rng = np.random.default_rng(n)
    a, b = rng.permutation(n), rng.permutation(n)
    cuts, found = overlap_map(a, b, steps)
    for (row, column), value in np.ndenumerate(found):
        i, j = cuts[row], cuts[column]
        k = np.sum((a < i) & (b < j))
        if k * n < i * j:
            assert value == pytest.approx(np.log10(hypergeom.cdf(k, n, i, j)), abs=1e-8)
        else:
            assert value == pytest.approx(-np.log10(hypergeom.sf(k - 1, n, i, j)), abs=1e-8)


def test_the_map_is_finite_where_p_underflows():
    x = np.arange(20_000)
    exact = math.log10(math.comb(20_000, 10_000))
    assert overlap_map(x, x)[1].max() == pytest.approx(exact)
    assert overlap_map(x, x[::-1])[1].min() == pytest.approx(-exact)


def test_fishers_tea_tasting():
    found = surprise(np.array([3, 4]), np.array([4, 4]), np.array([4, 4]), 8)
    np.testing.assert_allclose(10**-found, [17 / 70, 1 / 70])
