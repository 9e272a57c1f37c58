"""Distances, Tests 1 and 2 and the checks, each against a literal version."""

from itertools import combinations, permutations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats
from scipy.spatial.distance import pdist, squareform

from reproscope.compute.core.runner import Runner
from reproscope.compute.sessions.simulate import simulate_profiles
from reproscope.compute.sessions.stats.anova import anova
from reproscope.compute.sessions.stats.design import Design, draw_mixes, shuffle_within
from reproscope.compute.sessions.stats.distances import distance_matrix
from reproscope.compute.sessions.stats.matched import profile_similarity, session_noise
from reproscope.compute.sessions.stats.odd_session import odd_session
from reproscope.compute.sessions.stats.pair_kinds import feature_differences
from reproscope.compute.sessions.stats.pca import principal_components
from reproscope.compute.sessions.stats.recognition import recognition

SCIPY = {"absolute": "cityblock", "euclidean": "euclidean", "correlation": "correlation"}


def cityblock(profiles):
    return squareform(pdist(profiles, "cityblock"))


@given(st.integers(2, 70), st.integers(3, 1100), st.sampled_from(list(SCIPY)))
def test_distances_are_scipys(rows, features, distance):
    values = np.random.default_rng(rows).normal(1e4, 1, (rows, features))
    expected = squareform(pdist(values, SCIPY[distance]))
    assert_allclose(distance_matrix(values, distance, Runner()), expected, rtol=1e-5, atol=1e-7)


@pytest.mark.parametrize("distance", SCIPY)
def test_a_pair_with_gaps_uses_the_features_that_both_have(distance, runner):
    values, _ = simulate_profiles(5, 2, 40, seed=0, gaps=0.3)
    found = distance_matrix(values, distance, runner)
    power = {"absolute": 1, "euclidean": 0.5, "correlation": 0}[distance]
    for a, b in combinations(range(10), 2):
        both = ~np.isnan(values[a] + values[b])
        expected = pdist(values[[a, b]][:, both], SCIPY[distance])[0] / both.mean() ** power
        assert found[a, b] == pytest.approx(expected, rel=1e-5)


def test_feature_differences_are_means_over_all_pairs(runner):
    values, design = simulate_profiles(7, 4, 5, seed=0, absent=0.3, gaps=0.15)
    kinds = [[], [], []]
    for a, b in combinations(range(len(values)), 2):
        shared = [
            design.sample[a] == design.sample[b],
            design.session[a] == design.session[b],
            True,
        ]
        kinds[shared.index(True)].append(abs(values[a] - values[b]))
    expected = [np.nanmean(kind, axis=0) for kind in kinds]
    assert_allclose(feature_differences(values, design, runner), expected)


def literal_ratio(distances, block, label):
    """Each matched pair against the mean unmatched pair between the same two blocks."""
    matched, unmatched = [], []
    for a, b in combinations(range(len(block)), 2):
        apart = np.outer(block == block[a], block == block[b]) & (label[:, None] != label)
        if label[a] == label[b] and apart.any():
            matched.append(distances[a, b])
            unmatched.append(distances[apart].mean())
    return np.mean(matched) / np.mean(unmatched)


@pytest.mark.parametrize("absent", [0, 0.3])
def test_effects_are_those_of_the_literal_loop(absent, runner):
    values, design = simulate_profiles(8, 3, 20, seed=2, shift=1, absent=absent)
    distances, chance = cityblock(values), {"resamples": 0, "seed": 0, "runner": runner}
    assert session_noise(distances, design, **chance).size == pytest.approx(
        1 / literal_ratio(distances, design.sample, design.session) - 1
    )
    assert profile_similarity(distances, design, **chance).size == pytest.approx(
        1 - literal_ratio(distances, design.session, design.sample)
    )


def test_p_values_are_those_of_every_relabelling(runner):
    values, design = simulate_profiles(5, 2, 10, seed=3, identity=0.4, shift=0.3)
    distances, chance = cityblock(values), {"resamples": 20_000, "seed": 0, "runner": runner}
    sessions = [np.ravel(each) for each in product([(0, 1), (1, 0)], repeat=5)]
    ratios = np.array([literal_ratio(distances, design.sample, each) for each in sessions])
    exact = np.mean(ratios <= ratios[0] + 1e-12)
    assert session_noise(distances, design, **chance).p == pytest.approx(exact, abs=0.012)
    samples = [np.column_stack([range(5), each]).ravel() for each in permutations(range(5))]
    ratios = np.array([literal_ratio(distances, design.session, each) for each in samples])
    exact = np.mean(ratios <= ratios[0] + 1e-12)
    assert profile_similarity(distances, design, **chance).p == pytest.approx(exact, abs=0.012)


def test_the_interval_is_a_jackknife_over_samples(runner):
    values, design = simulate_profiles(7, 3, 20, seed=4, shift=1)
    distances = cityblock(values)
    logs = np.log(
        [
            literal_ratio(distances[kept][:, kept], design.session[kept], design.sample[kept])
            for kept in (design.sample != sample for sample in range(-1, 7))
        ]
    )
    half = stats.t.ppf(0.975, 6) * np.sqrt(6 * logs[1:].var())
    found = profile_similarity(distances, design, resamples=9, seed=0, runner=runner)
    assert_allclose([found.low, found.high], 1 - np.exp([logs[0] + half, logs[0] - half]))


def test_false_alarms_are_rare_where_the_papers_t_test_raises_many(runner):
    found = []
    for seed in range(300):
        values, design = simulate_profiles(10, 2, 30, seed=seed, identity=0)
        chance = {"resamples": 99, "seed": seed, "runner": runner}
        tests = [
            t(cityblock(values), design, **chance) for t in (session_noise, profile_similarity)
        ]
        found.append([(test.p, test.paper_p) for test in tests])
    ours, papers = (np.array(found) <= 0.05).mean(axis=0).T
    assert (abs(ours - 0.05) < 0.03).all()
    assert (papers > 0.12).all()


def test_recognition_counts_nearest_profiles_in_other_sessions():
    values = np.array([[0.0], [1], [10], [19], [20], [18]])  # the second sample is lost both ways
    design = Design(np.repeat(range(3), 2), np.tile(range(2), 3), np.zeros(3, int))
    assert recognition(cityblock(values), design).mean(axis=1) == pytest.approx((3 / 6, 1 / 3))


def test_drift_is_the_f_test_of_sessions_after_samples(runner):
    values, design = simulate_profiles(9, 4, 6, seed=5, shift=0.6, absent=0.2, gaps=0.1)
    found = anova(values, design.sample, design.session, runner)
    samples, sessions = np.eye(9)[design.sample], np.eye(4)[design.session]
    for feature, y in enumerate(values.T):
        known, fits = ~np.isnan(y), []
        for x in (samples[known], np.hstack([samples, sessions])[known]):
            weights, _, rank, _ = np.linalg.lstsq(x, y[known])
            fits.append((((y[known] - x @ weights) ** 2).sum(), known.sum() - rank))
        (small, small_df), (full, full_df) = fits
        f = (small - full) / (small_df - full_df) / (full / full_df)
        assert found.p[feature] == pytest.approx(stats.f.sf(f, small_df - full_df, full_df))
        assert_allclose(found.shifts[:, feature], weights[9:] - weights[9:].mean())


def test_a_planted_odd_session_is_the_only_one_named():
    values, design = simulate_profiles(15, 4, 50, seed=6, absent=0.2)
    values[design.session == 2] += 1
    found = odd_session(cityblock(values), design, design.sample >= 0, resamples=199, seed=0)
    assert np.flatnonzero(found.p <= 0.05).tolist() == [2]


def test_principal_components_are_scikit_learns():
    from sklearn.decomposition import PCA

    values, _ = simulate_profiles(10, 3, 40, seed=7, shift=2)
    scores, shares = principal_components(values[:-2], values[-2:])
    model = PCA(2).fit(values[:-2])
    assert_allclose(abs(scores), abs(model.transform(values)), atol=1e-2)
    assert_allclose(shares, model.explained_variance_ratio_, rtol=1e-4)


@given(st.integers(2, 9), st.integers(2, 5), st.integers(0, 99))
def test_shuffles_and_mixes_keep_each_profile_with_its_sample(samples, sessions, seed):
    _, design = simulate_profiles(samples, sessions, 1, seed=seed, absent=0.4)
    rng = np.random.default_rng(seed)
    shuffles = shuffle_within(design.sample, 20, rng)
    assert (design.sample[shuffles] == design.sample).all()
    assert (np.sort(shuffles) == np.arange(len(design.sample))).all()
    mixes = draw_mixes(design.grid, 200, rng)
    assert (design.sample[mixes] == np.arange(samples)).all()
    assert set(mixes.ravel()) == set(range(len(design.sample)))
