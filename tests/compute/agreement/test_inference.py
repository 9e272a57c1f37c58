from dataclasses import replace

import numpy as np
import pytest

from reproscope.compute.agreement.examples import BRAIN
from reproscope.compute.agreement.stats import resampling, scan, subsampling
from reproscope.compute.agreement.stats.bootstrap import sample_intervals
from reproscope.compute.agreement.stats.drivers import Edges
from reproscope.compute.agreement.stats.networks import ConditionValues, standardise
from reproscope.compute.agreement.stats.permutation_test import (
    observed_recurrence,
    permutation_test,
)
from reproscope.compute.agreement.stats.random_sets import against_random_sets
from reproscope.compute.agreement.stats.simulation import SimulatedPathway
from reproscope.compute.core.inference import q_values
from reproscope.compute.core.runner import Runner


def rng(seed=0):
    return np.random.default_rng(seed)


def studies(k, pathways, n=30, genes=15, sides=(0, 1), seed=0, **differences):
    """`sides` says whose true networks each study has."""
    random, count = rng(seed), pathways * genes
    drawn = [SimulatedPathway.draw(random, genes, k, **differences) for _ in range(pathways)]
    groups = [
        ConditionValues(
            values=np.vstack([pathway.sample(random, side, c, size) for pathway in drawn]),
            rows=np.arange(count),
            columns=np.arange(size),
        )
        for side in sides
        for c, size in enumerate(np.resize(n, k))
    ]
    sets = list(np.arange(count).reshape(pathways, genes))
    return scan.Scan(standardise(groups, k)[0], sets, "edges", Runner(workers=1))


def permuted(scanned, fewest=99, most=99):
    return permutation_test(scanned, rng(), fewest=fewest, most=most, enough_as_large=100)


@pytest.mark.parametrize("k", [2, 3, 5])
def test_t_is_its_formula(k):
    scanned, m = studies(k, 1, shared=0.3), 15
    edges = Edges.of(scanned.networks.values, scanned.networks.bounds, k, signed=False)
    d = edges.weights - edges.weights.mean(axis=-1, keepdims=True)
    d /= np.linalg.norm(d, axis=-1, keepdims=True)
    d -= d.mean(axis=1, keepdims=True)
    degrees = d @ (np.eye(m)[edges.first] + np.eye(m)[edges.second])
    hub = degrees @ degrees.mT / (m - 2)
    rest = d @ d.mT - hub
    variance = (hub.prod(axis=0) / (m - 1) + rest.prod(axis=0) / (m * (m - 3) / 2)).sum()
    expected = d.prod(axis=0).sum() / np.sqrt(variance)
    assert observed_recurrence(scanned, "").item() == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("k", [2, 4])
@pytest.mark.parametrize("unrelated", [0, 0.4])
def test_p_keeps_its_level(k, unrelated):
    p = permuted(studies(k, 300, unrelated=unrelated)).p
    assert (p <= 0.05).mean() < 0.07 and 0.12 < (p <= 0.25).mean() < 0.3


def test_two_studies_that_agree_do_not_carry_a_third():
    design = {"k": 3, "pathways": 60, "n": 60, "unrelated": 0.5}
    assert (permuted(studies(sides=(0, 0, 0), **design)).p <= 0.05).mean() > 0.9
    assert (permuted(studies(sides=(0, 0, 1), **design)).p <= 0.05).mean() < 0.1


def test_one_finding_among_many_gets_the_permutations_that_it_needs():
    null, planted = studies(3, 99, n=40), studies(3, 1, n=40, shared=0.8)
    values = np.vstack([planted.networks.values, null.networks.values])
    scanned = replace(
        null,
        networks=replace(null.networks, values=values),
        pathways=list(np.arange(1500).reshape(100, 15)),
    )
    found = permuted(scanned, fewest=100, most=10**5)
    assert np.flatnonzero(q_values(found.p) <= 0.05).tolist() == [0]
    assert found.settled.all()
    assert found.permutations[0] > 2000 and np.median(found.permutations) == 100


def test_neither_workers_nor_task_sizes_change_the_numbers(monkeypatch):
    def numbers(scanned):
        return np.column_stack([permuted(scanned).p, sample_intervals(scanned, 50, rng())])

    scanned = studies(3, 6, shared=0.2)
    together = numbers(scanned)
    monkeypatch.setattr(scan, "_SPLIT_FLOPS", 1)
    monkeypatch.setattr(scan, "_TASK_FLOPS", 1e7)
    np.testing.assert_array_equal(numbers(replace(scanned, runner=Runner(workers=3))), together)


def test_specific_p_is_uniform_for_random_sets_and_small_for_a_planted_one():
    scanned, genes = studies(3, 40, shared=0.5), np.arange(600)
    sets = [rng(n).choice(600, 11 + n % 30, replace=False) for n in range(400)]
    scanned = replace(scanned, pathways=[scanned.pathways[0], genes, *sets])
    t = observed_recurrence(scanned, "")[:, 0]
    lambdas, p = against_random_sets(scanned, t, genes, 400, rng())
    assert p[0] < 0.01 and np.isnan([p[1], lambdas[1]]).all()
    assert np.quantile(p[2:], [0.05, 0.5, 0.95]) == pytest.approx([0.05, 0.5, 0.95], abs=0.07)


def test_a_large_condition_has_no_lead_at_equal_sizes():
    scanned = studies(3, 100, n=[200, 20, 20])
    large, *small = subsampling.pairing_at_equal_sizes(scanned, 10, rng()).mean(axis=0)
    assert large == pytest.approx(np.mean(small), abs=0.05)


@pytest.mark.parametrize(("sides", "reaches"), [((0, 0), True), ((0, 1), False)])
def test_only_studies_of_one_population_reach_their_ceiling(sides, reaches):
    found = subsampling.ceiling(studies(3, 30, n=60, sides=sides, unrelated=0.4), 10, rng())
    assert found.own.mean() > found.chance.mean() + 0.3
    expected = found.own.mean() if reaches else found.chance.mean()
    assert found.between.mean() == pytest.approx(expected, abs=0.06)


def test_draws_keep_donors_whole():
    in_both, in_one = np.tile(np.arange(12), 2), np.arange(24) // 2
    donors = np.concatenate([in_both, in_one])
    networks = replace(studies(2, 1, n=12).networks, donors=donors)
    orders = resampling.permutations(networks, 50, rng()).samples
    assert (np.sort(orders) == np.arange(48)).all()
    assert (in_both[orders[:, :24]] == in_both).all()
    assert (orders[:, 24::2] // 2 == orders[:, 25::2] // 2).all()
    assert (orders != np.arange(48)).any(axis=0).all()
    weights = resampling.bootstraps(networks, 5, rng()).factors
    assert (weights[:, :12] == weights[:, 12:24]).all()
    assert (weights[:, 24::2] == weights[:, 25::2]).all()
    assert len(np.unique(weights[1])) == 24
    for first, second in donors[resampling.halves(networks, 50, rng()).samples].reshape(
        50, 2, 4, 5
    ):
        assert not any(set(one) & set(other) for one, other in zip(first, second, strict=True))


def test_the_brain_example_finds_what_was_planted_and_nothing_else(files):
    result = files.run(files.example(BRAIN), workers=2)
    table = result.tables["pathways"]
    assert ((table["verdict"] != "none") == table["pathway"].str.startswith("Planted")).all()
    assert result.summary[0].startswith("In 8 of 24 pathways")


def test_donors_of_different_sizes_change_conditions_too():
    donors = np.tile(np.repeat(np.arange(6), [2, 3, 7, 1, 5, 6]), 2)
    networks = replace(studies(2, 1, n=12).networks, donors=donors)
    moved = donors[resampling.permutations(networks, 200, rng()).samples[:, :24]]
    assert ((np.diff(moved) != 0).sum(axis=1) == 5).all()
    assert [(moved[:, :12] == n).mean() / (donors == n).mean() for n in range(6)] == pytest.approx(
        [1] * 6, abs=0.25
    )
