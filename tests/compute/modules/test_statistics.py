import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr

from reproscope.compute.core.runner import Runner
from reproscope.compute.modules.scores import Scorer
from reproscope.compute.modules.stats import correlations
from reproscope.compute.modules.stats.correlations import Correlations
from reproscope.compute.modules.stats.membership import KEPT, LOST, OTHER, hubs
from reproscope.compute.modules.stats.preservation import (
    NETWORKS,
    STATISTICS,
    mean_correlations,
    median_rank,
    nested,
    networks_of,
    statistics,
)
from reproscope.compute.modules.stats.standardise import standardise
from tests.compute.modules.wgcna import NAMES, against_wgcna, breast, wgcna

ADJACENCY = {
    "unsigned": lambda r: abs(r) ** 6,
    "signed": lambda r: ((1 + r) / 2) ** 12,
    "signed-hybrid": lambda r: np.maximum(r, 0) ** 6,
}


def literal(reference, test, network):
    """The paper's formulas, on genes × samples."""
    r, t, pairs = np.corrcoef(reference), np.corrcoef(test), np.triu_indices(len(test), 1)
    kme, kim = [], []
    for values, matrix in (reference, r), (test, t):
        scaled = (values - values.mean(axis=1)[:, None]) / values.std(axis=1)[:, None]
        kme.append(np.corrcoef(np.linalg.svd(scaled)[2][0], values)[0, 1:])
        kim.append((ADJACENCY[network](matrix) * (1 - np.eye(len(r)))).sum(axis=0))
    return [
        np.mean(np.sign(r[pairs]) * t[pairs]),
        ADJACENCY[network](t[pairs]).mean(),
        np.mean(kme[1] ** 2),
        abs(np.mean(np.sign(kme[0]) * kme[1])),
        np.corrcoef(*kim)[0, 1],
        abs(np.corrcoef(*kme)[0, 1]),
        np.corrcoef(r[pairs], t[pairs])[0, 1],
    ]


def scored(reference, test, modules, permutations=200, workers=1):
    scorer = Scorer(reference, test, modules, "unsigned")
    return scorer.scores(test.shape[1], permutations, 0, Runner(workers=workers)).modules


@given(st.integers(0, 10**6), st.integers(8, 70), st.integers(6, 50), st.sampled_from(NETWORKS))
def test_nested_networks_give_the_papers_formulas(seed, genes, samples, network):
    rng = np.random.default_rng(seed)
    loadings = rng.normal(size=(genes, 2)) * rng.uniform(0, 1.5)
    values = loadings @ rng.normal(size=(2, 2, samples)) + rng.normal(size=(2, genes, samples))
    reference, test = (Correlations.of(standardise(each)) for each in values)
    sizes, order = np.unique([7, (8 + genes) // 2, genes]), rng.permutation(genes)
    found = statistics(
        networks_of(reference, [order[:size] for size in sizes], network),
        nested(test.pairs(order), sizes, NETWORKS.index(network), 1e-6),
        np.arange(len(sizes)),
    )
    expected = [literal(*values[:, order[:size]], network) for size in sizes]
    np.testing.assert_allclose(found, expected, atol=1e-4)
    means = mean_correlations(reference.pairs(order), test.pairs(order), sizes)
    np.testing.assert_allclose(means[1], found[:, 0], atol=1e-6)


@pytest.mark.parametrize("network", NETWORKS)
def test_the_statistics_are_wgcnas_and_zsummary_is_within_its_error(network):
    difference, errors = against_wgcna(network, repeats=20)
    assert difference < 1e-5
    assert abs(errors).max() < 3.5 and np.mean(errors**2) < 2


def test_median_rank_is_wgcnas():
    theirs = wgcna("unsigned")
    ranks = median_rank(theirs[[NAMES[name] for name in STATISTICS]].to_numpy())
    assert ranks.tolist() == theirs["medianRank.pres"].tolist()


def test_random_sets_of_real_genes_have_honest_p_though_zsummary_passes_them():
    reference, test, _ = breast()
    rng = np.random.default_rng(0)
    sets = [rng.choice(len(test), size, replace=False) for size in rng.integers(20, 80, 600)]
    table = scored(reference, test, sets, 500)
    assert 0.025 < np.mean(table["p"] <= 0.05) < 0.08
    assert not table["verdict"].isin(["preserved", "weakly preserved"]).any()
    assert np.mean(table["z_summary"] > 2) > 0.9


def test_a_broken_real_module_is_found_and_a_small_one_is_not_blamed():
    reference, test, modules = breast()
    test, rng = test.copy(), np.random.default_rng(0)
    test[modules["pink"]] = rng.permuted(test[modules["pink"]], axis=1)
    verdicts = scored(reference, test, list(modules.values()))["verdict"].set_axis(list(modules))
    assert verdicts.pop("pink") == "not preserved"
    assert set(verdicts) <= {"preserved", "weakly preserved"}
    few = scored(reference, test, [rng.choice(modules["red"], 5, replace=False) for _ in range(40)])
    assert np.mean(few["verdict"] == "too small to tell") > 0.7


def test_a_slight_lead_is_no_preserved_module_however_certain():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(2, 1000, 300))
    values[:, :150] += 0.15 * rng.normal(size=(2, 1, 300))
    row = scored(*map(standardise, values), [np.arange(150)]).iloc[0]
    assert row["q"] < 0.01 and row["verdict"] == "like random genes"


def test_the_numbers_depend_neither_on_threads_nor_on_holding_the_whole_matrix(monkeypatch):
    reference, test, modules = breast()
    arguments = reference, test, [modules["cyan"], modules["tan"]], 60
    table = scored(*arguments)
    assert table.equals(scored(*arguments, workers=3))
    monkeypatch.setattr(correlations, "_MOST_GENES_HELD", 0)
    numbers = table.select_dtypes("number")
    np.testing.assert_allclose(scored(*arguments)[numbers.columns], numbers, rtol=2e-3)


def test_identical_genes_have_no_connectivity_statistics():
    values = standardise(np.random.default_rng(0).normal(size=(40, 12)))
    values[:6] = values[0]
    row = scored(values, values, [np.arange(6)]).iloc[0]
    assert row["mean_cor"] == pytest.approx(1) and row["verdict"] == "preserved"
    assert row[["cor_kim", "cor_cor"]].isna().all()


def test_other_correlations():
    values = np.random.default_rng(0).normal(size=(5, 30)) ** 3
    ranks = standardise(values, "spearman")
    np.testing.assert_allclose(ranks @ ranks.T, spearmanr(values.T).statistic, atol=1e-6)
    pair = np.array([[1, 2, 3, 4, 5, 6, 7, 50], [2, 1, 4, 3, 7, 5, 9, -20]], float)
    assert np.dot(*standardise(pair, "bicor")) == pytest.approx(0.7397463, abs=1e-6)  # by WGCNA


def test_a_hub_is_lost_by_falling_or_by_changing_sign():
    reference = np.linspace(0.9, 0.3, 30)
    test = reference / 2
    test[1:3] = 0.1, -0.45
    assert hubs(reference, test).tolist() == [KEPT, LOST, LOST, *[OTHER] * 27]
