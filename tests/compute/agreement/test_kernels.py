from dataclasses import replace
from itertools import cycle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import rankdata

from reproscope.compute.agreement.options import STATISTICS
from reproscope.compute.agreement.stats import preservation, resampling
from reproscope.compute.agreement.stats.drivers import (
    MOST_GENES,
    Edges,
    contributions,
    leading_genes,
)
from reproscope.compute.agreement.stats.networks import ConditionValues, standardise
from reproscope.compute.agreement.stats.simulation import SimulatedPathway
from reproscope.compute.core.runner import Runner


def simulated(seed, genes, k, covariates=0, spearman=False):
    rng = np.random.default_rng(seed)
    pathway = SimulatedPathway.draw(rng, genes, k, shared=0.3)
    return [
        ConditionValues(
            values=pathway.sample(rng, study, condition, n).round(1) + 100,
            rows=np.arange(genes),
            columns=np.arange(n),
            spearman=spearman,
            covariates=rng.normal(size=(covariates, n)),
        )
        for study, condition in np.ndindex(2, k)
        for n in [rng.integers(9, 40)]
    ]


def literal_network(values, covariates, weights=1.0):
    roots = np.sqrt(np.broadcast_to(weights, values.shape[1]))[:, None]
    design = np.vstack([np.ones(values.shape[1]), covariates]).T * roots
    residuals = values.T * roots - design @ np.linalg.lstsq(design, values.T * roots)[0]
    residuals /= np.linalg.norm(residuals, axis=0)
    return residuals.T @ residuals


def literal_comparison(networks, statistic):
    upper = np.triu_indices(len(networks[0]), 1)
    profile = {
        "edges": lambda c: np.abs(c[upper]),
        "signed": lambda c: c[upper],
        "degree": lambda c: np.abs(c).sum(axis=0),
        "membership": lambda c: np.linalg.eigh(c)[1][:, -1],
    }[statistic]
    found = np.corrcoef([profile(network) for network in networks])
    return np.abs(found) if statistic == "membership" else found


CASES = st.integers(0, 999), st.integers(5, 90), st.integers(2, 4), st.integers(0, 2)


@given(*CASES, st.booleans(), st.sampled_from(list(STATISTICS)))
def test_observed_networks(seed, genes, k, covariates, spearman, statistic):
    groups = simulated(seed, genes, k, covariates, spearman)
    scale = (lambda x: rankdata(x, axis=1)) if spearman else (lambda x: x)
    literal = [literal_network(scale(g.values), scale(g.covariates)) for g in groups]
    networks, _ = standardise(groups, k)
    found = preservation.observed(networks, [np.arange(genes)], statistic, Runner(workers=1))
    assert found[0] == pytest.approx(literal_comparison(literal, statistic), abs=2e-5)


@given(*CASES, st.sampled_from(list(STATISTICS)))
def test_resampled_networks_are_weighted_ones(seed, genes, k, covariates, statistic):
    groups = simulated(seed, genes, k, covariates)
    networks, _ = standardise(groups, k)
    drawn = resampling.bootstraps(networks, 2, np.random.default_rng(seed))
    weights = np.split(drawn.factors[1].astype(float) ** 2, networks.bounds[1:-1])
    literal = [
        literal_network(g.values, g.covariates, w) for g, w in zip(groups, weights, strict=True)
    ]
    found = preservation.redrawn(networks, np.arange(genes), statistic, drawn)[1, 0]
    assert found == pytest.approx(literal_comparison(literal, statistic), abs=1e-4)


@given(*CASES)
def test_shuffled_networks_mix_samples_of_unit_variance(seed, genes, k, covariates):
    groups = simulated(seed, genes, k, covariates)
    networks, _ = standardise(groups, k)
    blocks = np.split(networks.values, networks.bounds[1:-1], axis=1)
    pooled = np.hstack([block * np.sqrt(block.shape[1] - 1 - covariates) for block in blocks])
    drawn = resampling.permutations(networks, 2, np.random.default_rng(seed))
    blocks = np.split(pooled[:, drawn.samples[1]], networks.bounds[1:-1], axis=1)
    literal = [
        literal_network(block, g.covariates) for block, g in zip(blocks, groups, strict=True)
    ]
    found = preservation.redrawn(networks, np.arange(genes), "edges", drawn)[1, 0]
    assert found == pytest.approx(literal_comparison(literal, "edges"), abs=1e-4)


@given(*CASES, st.booleans())
def test_subsampled_networks_are_those_of_the_samples_kept(seed, genes, k, covariates, halved):
    rng, places = np.random.default_rng(seed), {"rows": np.arange(genes), "columns": np.arange(20)}
    groups = [
        ConditionValues(values=rng.normal(size=(genes, 20)), covariates=own, **places)
        for own in rng.normal(size=(2 * k, covariates, 20))
    ]
    networks, _ = standardise(groups, k)
    if halved:
        drawn = resampling.halves(networks, 2, rng)
    else:
        drawn = resampling.subsamples(networks, rng.integers(8, 20, 2 * k), 2, rng)
    literal = [
        literal_network(g.values[:, kept % 20], g.covariates[:, kept % 20])
        for g, kept in zip(cycle(groups), np.split(drawn.samples[1], drawn.bounds[1:-1]))
    ]
    found = preservation.redrawn(networks, np.arange(genes), "edges", drawn)[1, 0]
    assert found == pytest.approx(literal_comparison(literal, "edges"), abs=1e-4)


@given(*CASES)
def test_kept_observed_edges_give_what_computing_them_again_does(seed, genes, k, covariates):
    networks, _ = standardise(simulated(seed, genes, k, covariates), k)
    drawn = resampling.permutations(networks, 3, np.random.default_rng(seed))
    kept, again = (
        preservation.redrawn(networks, np.arange(genes), "edges", draws, hubs=True)
        for draws in (
            replace(drawn, after_observed=True),
            resampling.with_observed_spelled_out(networks, drawn),
        )
    )
    np.testing.assert_allclose(kept, again, atol=2e-5)


@pytest.mark.parametrize("genes", [5, 16, 17, 70])
def test_hub_parts_are_those_of_the_best_additive_fit(genes):
    groups = simulated(1, genes, 2)
    networks, _ = standardise(groups, 2)
    upper = np.triu_indices(genes, 1)
    edges = np.array([np.abs(np.corrcoef(g.values)[upper]) for g in groups]).T
    edges = (edges - edges.mean(axis=0)) / edges.std(axis=0)
    ends = np.eye(genes)[upper[0]] + np.eye(genes)[upper[1]]
    fitted = ends @ np.linalg.lstsq(ends, edges)[0]
    drawn = resampling.unchanged(networks)
    found = preservation.redrawn(networks, np.arange(genes), "edges", drawn, hubs=True)
    assert found[0, 1] == pytest.approx(
        np.kron(np.eye(2), np.ones((2, 2))) * (fitted.T @ fitted) / len(edges), abs=1e-5
    )


def test_a_network_shared_out_between_tasks_is_the_same(monkeypatch):
    networks, _ = standardise(simulated(0, 333, 2), 2)
    whole = preservation.observed(networks, [np.arange(333)], "edges", Runner(workers=1))
    monkeypatch.setattr(preservation, "_SPLIT_FLOPS", 1e7)
    parts = preservation.observed(networks, [np.arange(333)], "edges", Runner(workers=2))
    assert parts == pytest.approx(whole, abs=1e-6)


def test_contributions_add_up_to_the_lead_of_like_conditions():
    networks, _ = standardise(simulated(0, 20, 3), 3)
    between = preservation.observed(networks, [np.arange(20)], "edges", Runner())[0, :3, 3:]
    edges = Edges.of(networks.values, networks.bounds, 3, signed=False)
    by_edge = contributions(edges.weights)
    assert by_edge.mean() == pytest.approx(np.trace(between) - between.sum() / 3, abs=1e-5)
    assert edges.by_gene(by_edge).sum() == pytest.approx(by_edge.sum())


def test_a_module_of_one_condition_leads_a_large_network():
    rng, groups = np.random.default_rng(0), []
    for _, condition in np.ndindex(2, 2):
        values = rng.normal(size=(3 * MOST_GENES, 80))
        values[-150:] += 2 * condition * rng.normal(size=80)
        groups.append(
            ConditionValues(values=values, rows=np.arange(len(values)), columns=np.arange(80))
        )
    networks, _ = standardise(groups, 2)
    genes = np.arange(3 * MOST_GENES)
    assert set(genes[-150:]) <= set(
        leading_genes(networks.values, networks.bounds, 2, genes, False)
    )
