from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from reproscope.compute.agreement import draws, uncertainty
from reproscope.compute.agreement.chance import ENOUGH_AS_LARGE
from reproscope.compute.agreement.examples import BRAIN
from reproscope.compute.agreement.networks import Group, standardise
from reproscope.compute.agreement.simulation import SimulatedPathway
from reproscope.compute.core.runner import Runner


def study(rng, k, pathways, n=30, genes=15, **differences):
    drawn = [SimulatedPathway.draw(rng, genes, k, **differences) for _ in range(pathways)]
    groups = [
        Group(
            values=np.vstack([pathway.sample(rng, s, c, n) for pathway in drawn]),
            rows=np.arange(pathways * genes),
            columns=np.arange(n),
        )
        for s, c in np.ndindex(2, k)
    ]
    return standardise(groups, k)[0], list(np.arange(pathways * genes).reshape(pathways, genes))


def assess(networks, pathways, resamples=99, seed=0, workers=1):
    runner = Runner(workers=workers)
    return uncertainty.uncertainty(
        networks, pathways, "edges", resamples=resamples, seed=seed, runner=runner
    )


@pytest.mark.parametrize("k", [2, 4])
@pytest.mark.parametrize("unrelated", [0, 0.4])
def test_p_keeps_its_level(k, unrelated):
    found = assess(*study(np.random.default_rng(k), k, 300, unrelated=unrelated))
    assert 0.015 < (found["p"] <= 0.05).mean() < 0.09


@pytest.mark.parametrize("k", [2, 4])
def test_real_agreement_is_found(k):
    found = assess(*study(np.random.default_rng(k), k, 10, n=60, shared=0.5))
    assert (found["q"] <= 0.05).all()
    assert (found["ci_low"] > found["chance_lambda"]).mean() > 0.7


def test_neither_workers_nor_task_sizes_nor_other_pathways_change_the_numbers(monkeypatch):
    networks, pathways = study(np.random.default_rng(0), 3, 6, shared=0.2)
    together = assess(networks, pathways, 250)
    alone = assess(networks, pathways[:1], 250)
    pd.testing.assert_frame_equal(
        alone.drop(columns="q"), together.drop(columns="q")[:1], check_exact=True
    )
    monkeypatch.setattr(uncertainty, "_SPLIT_FLOPS", 1)
    monkeypatch.setattr(uncertainty, "_TASK_FLOPS", 1e7)
    pd.testing.assert_frame_equal(
        assess(networks, pathways, 250, workers=3), together, check_exact=True
    )
    assert not assess(networks, pathways, 250, seed=1).equals(together)


def test_shuffling_stops_early_only_where_p_is_large():
    found = assess(*study(np.random.default_rng(0), 3, 30), resamples=1000)
    early = found[found["shuffles"] < 1000]
    assert len(early) > 20
    assert (early["p"] >= ENOUGH_AS_LARGE / early["shuffles"]).all()


def test_draws_keep_donors_whole():
    networks, _ = study(np.random.default_rng(0), 2, 1, n=6)
    in_both, in_one = np.tile(np.arange(6), 2), np.arange(12) // 2
    networks = replace(networks, donors=np.concatenate([in_both, in_one]))
    rng = np.random.default_rng(0)
    orders = draws.shuffles(networks, 50, rng).orders
    assert (np.sort(orders) == np.arange(24)).all()
    assert (in_both[orders[:, :12]] == in_both).all()
    assert (orders[:, 12::2] // 2 == orders[:, 13::2] // 2).all()
    assert (orders != np.arange(24)).any(axis=0).all()
    weights = draws.resamples(networks, 5, rng).weights
    assert (weights[:, :6] == weights[:, 6:12]).all()
    assert (weights[:, 12::2] == weights[:, 13::2]).all()
    assert len(np.unique(weights[0])) == 12


def test_the_brain_example_finds_what_was_planted_and_nothing_else(files):
    result = files.run(files.example(BRAIN), workers=2)
    table = result.tables["pathways"]
    assert ((table["q"] <= 0.05) == table["pathway"].str.startswith("Planted")).all()
    assert ((table["ci_low"] <= table["lambda"]) & (table["lambda"] <= table["ci_high"])).all()
    assert result.summary[0].startswith("8 of 24 pathways")
