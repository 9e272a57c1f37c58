"""Tests 3 and 4, against scikit-learn and literal versions."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.svm import SVC

from reproscope.compute.sessions.simulate import simulate_profiles
from reproscope.compute.sessions.stats.accuracy import accuracy_p, session_accuracies
from reproscope.compute.sessions.stats.classifier import Classifier
from reproscope.compute.sessions.stats.design import draw_mixes, shuffle_within
from reproscope.compute.sessions.stats.fisher import fisher_scores
from reproscope.compute.sessions.stats.generalisation import generalisation
from reproscope.compute.sessions.stats.splits import held_out
from reproscope.compute.sessions.stats.svm import COST, decision_values


def svc(train, classes):
    cost = COST / train.var(axis=0).sum()
    return SVC(kernel="linear", C=cost, class_weight="balanced", tol=1e-6).fit(train, classes)


@pytest.mark.parametrize(
    ("samples", "features", "smooth"), [(46, 500, 0), (46, 3, 0), (8, 20, 0), (80, 200, 2)]
)
def test_decisions_are_those_of_scikit_learns_linear_svc(samples, features, smooth):
    values, design = simulate_profiles(samples, 4, features, seed=0, shift=0.5, signal=1)
    for _ in range(smooth):  # as collinear as near-infrared spectra
        values = values.cumsum(axis=1)
    values -= values.mean(axis=0)
    mixes, test = draw_mixes(design.grid, 12, np.random.default_rng(0)), np.arange(len(values))
    found = decision_values(values @ values.T, mixes, design.classes, test[None])
    expected = [svc(values[rows], design.classes).decision_function(values) for rows in mixes]
    assert_allclose(found, expected, atol=0.02, rtol=0.01)
    assert np.mean(np.sign(found) == np.sign(expected)) > 0.998


def test_gaps_are_filled_from_the_training_rows_alone():
    values, design = simulate_profiles(60, 2, 12, seed=1, signal=1, gaps=0.25)
    rows, tested = design.grid[:, 0], held_out(design.classes, 3, 0)[0]
    values[design.grid[:, 1]] += 50  # rows that must have no say
    train = rows[~tested]
    filled = np.where(np.isnan(values), np.nanmean(values[train], axis=0), values)
    called = svc(filled[train], design.classes[~tested]).predict(filled[rows[tested]])
    found = Classifier.of(values).correct(rows[None], design.classes, tested, learn_from=train)
    assert found[0].tolist() == (called == design.classes[tested]).tolist()


@given(st.integers(3, 20), st.integers(3, 20), st.integers(3, 31))
def test_splits_keep_both_classes_on_both_sides_and_test_everyone(cases, controls, splits):
    classes = np.repeat([0, 1], [cases, controls])
    tested = held_out(classes, splits, seed=cases)
    assert tested.shape == (splits, cases + controls)
    assert tested.any(axis=0).all()
    for side in (0, 1):
        assert (abs(tested[:, classes == side].sum(axis=1) - (classes == side).sum() / 3) < 1).all()


def test_fisher_scores_are_those_of_the_formula(runner):
    values, design = simulate_profiles(24, 3, 300, seed=2, signal=1, absent=0.15, gaps=0.03)
    found = fisher_scores(values + 1e6, design, mixes=5, seed=0, runner=runner)
    shuffles = shuffle_within(design.sample, 5, np.random.default_rng([0, 3]))

    def scores(values, session):
        own = design.session == session
        a, b = (values[own & (design.classes[design.sample] == side)] for side in (0, 1))
        spread = np.nanvar(a, axis=0, ddof=1) + np.nanvar(b, axis=0, ddof=1)
        return (np.nanmean(a, axis=0) - np.nanmean(b, axis=0)) ** 2 / spread

    for session in range(3):
        mixed = np.array([scores(values[rows], session) for rows in shuffles])
        assert_allclose(found.pure[session], scores(values, session), atol=1e-7)
        assert_allclose(found.mixed[session], mixed.mean(axis=0), atol=1e-7)
        assert_allclose(found.mixed_average[session], mixed.mean(axis=1), atol=1e-7)


def test_both_tables_of_accuracy_are_those_of_a_loop_of_svc_fits(runner):
    values, design = simulate_profiles(21, 2, 30, seed=3, shift=1.5, signal=1.5)
    classes, effort = design.classes, {"mixes": 4, "splits": 6, "resamples": 0, "seed": 0}

    def accuracy(trained_on, target):
        right = []
        for tested in held_out(classes, 6, 0):
            model = svc(values[design.grid[~tested, trained_on]], classes[~tested])
            right += list(model.predict(values[design.grid[tested, target]]) == classes[tested])
        return np.mean(right)

    pure = session_accuracies(Classifier.of(values), design, **effort, runner=runner)
    _, targets = generalisation(Classifier.of(values), design, **effort, runner=runner)
    for session in (0, 1):
        assert pure[session].plain[0] == pytest.approx(accuracy(session, session))
        assert targets[session].ideal == pytest.approx(accuracy(session, session))
        assert targets[session].mixed == pytest.approx(accuracy(1 - session, session))


def test_planted_session_effects_are_found(runner):
    values, design = simulate_profiles(46, 4, 60, seed=4, shift=3, signal=1.5)
    effort = {"mixes": 40, "splits": 9, "resamples": 99, "seed": 0, "runner": runner}
    fisher = fisher_scores(values, design, mixes=99, seed=0, runner=runner)
    loss, _ = generalisation(Classifier.of(values), design, **effort)
    assert fisher.effect > 0.3
    assert loss.low > 0
    assert max(fisher.p, loss.p) <= 0.05


def test_sessions_that_blur_the_classes_cost_accuracy_when_mixed(runner):
    values, design = simulate_profiles(30, 3, 10, seed=5, signal=5)
    values[:, 0] += 5 * design.session
    effort = {"mixes": 40, "splits": 6, "resamples": 99, "seed": 0, "runner": runner}
    found = session_accuracies(Classifier.of(values), design, **effort)
    assert all(each.balanced[0] > 0.9 > 0.7 > each.balanced[1:].mean() for each in found)
    assert accuracy_p(found) == 0.02


def test_a_gram_matrix_spoilt_by_rounding_gives_the_same_calls():
    values, design = simulate_profiles(60, 1, 5, seed=1, signal=1)
    rows, gram = np.arange(60)[None], values @ values.T
    exact, rounded = (
        decision_values(each, rows, design.classes, rows)
        for each in (gram, gram.astype(np.float32).astype(float))
    )
    assert_allclose(rounded, exact, atol=0.01)


def test_shuffled_classes_give_chance_accuracy_though_samples_are_distinct(runner):
    """A sample on both sides of a split would be recognised, and its class with it."""
    found = []
    for seed in range(40):
        values, design = simulate_profiles(24, 3, 40, seed=seed, identity=4, signal=9, gaps=0.05)
        design = replace(design, classes=np.random.default_rng(seed).permutation(design.classes))
        effort = {"mixes": 3, "splits": 3, "resamples": 0, "seed": seed, "runner": runner}
        pure = session_accuracies(Classifier.of(values), design, **effort)[0].balanced
        target = generalisation(Classifier.of(values), design, **effort)[1][0]
        found.append([pure[0], pure[1:].mean(), target.ideal_balanced, target.mixed_balanced])
    assert_allclose(np.mean(found, axis=0), 0.5, atol=0.045)
