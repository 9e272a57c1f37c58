"""The corrections against sva and limma, and the advice on them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist

from reproscope.compute.core.runner import Runner
from reproscope.compute.sessions.simulate import simulate_profiles
from reproscope.compute.sessions.stats import held_out
from reproscope.compute.sessions.stats.corrections import FITS, Measurements, correct
from reproscope.compute.sessions.stats.design import Design
from reproscope.data.errors import InputError

NAMES = [name for name in FITS if name != "drift"]


def measurements(values, session, block=0, pseudocount=0):
    return Measurements(
        values=np.array(values),
        session=session,
        block=block + 0 * session,
        order=session * np.nan,
        qc=session < 0,
        sessions=session.max() + 1,
        pseudocount=pseudocount,
    )


def corrected(name, *given, **settings):
    correct(name, runs := measurements(*given, **settings))
    return runs.values


def judge(values, design, names=NAMES):
    trial = held_out.Trial(
        runs=measurements(values, design.session, design.sample * design.linked),
        profile_of_run=np.arange(len(values)),
        design=design,
        groups=design.classes,
        comparable=np.ones(values.shape[1], bool),
        repeats=design.linked,
    )
    return held_out.judge(trial, names, Runner(workers=1)), trial


def unrepeated(design):
    return Design(np.arange(len(design.sample)), design.session, design.classes[design.sample])


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("whole", "whole_combat"),
        ("gappy", "gappy_combat"),
        ("whole", "single_combat"),
        ("gappy", "gappy_shifts"),
        ("gappy", "paired_shifts"),
        ("gappy", "gappy_quantile"),
    ],
)
def test_corrections_are_those_of_sva_and_limma(given, expected):
    tables = pd.read_csv(Path(__file__).with_name("reference") / "corrections.csv", index_col=0)
    design, name = expected.split("_")
    runs = slice(12 if design == "single" else None)
    session, sample = np.repeat([0, 1, 2], [5, 6, 7])[runs], np.r_[0:5, 0:6, 0:7][runs]
    found = corrected(
        name, tables.loc[given].to_numpy().T[runs], session, sample * (design == "paired")
    )
    assert_allclose(found, tables.loc[expected].to_numpy().T[runs], atol=1e-4)


@pytest.mark.parametrize("name", ["total", "median", "pqn"])
@pytest.mark.parametrize("pseudocount", [None, 0, 1])
def test_normalisations_scale_the_amounts_by_their_textbook_levels(name, pseudocount):
    amounts = np.random.default_rng(0).lognormal(3, 1, (7, 31))
    levels = {
        "total": amounts.sum(axis=1),
        "median": np.median(amounts, axis=1),
        "pqn": np.median(amounts / np.median(amounts, axis=0), axis=1),
    }[name]
    values, expected = (
        each if pseudocount is None else np.log2(each + pseudocount)
        for each in (amounts, amounts * (np.median(levels) / levels)[:, None])
    )
    assert_allclose(corrected(name, values, np.zeros(7, int), pseudocount=pseudocount), expected)


def test_held_out_distances_are_those_of_the_literal_loop():
    values, design = simulate_profiles(10, 3, 9, seed=0, shift=1)
    judged, trial = judge(values, design, ["none", "shifts"])
    own, other = [], []
    for held in held_out._folds(trial):
        means = values[design.grid[~held]].mean(axis=0)
        free = values - means[design.session]
        distances = cdist(free, free, "cityblock") / 9
        across = held[design.sample, None] & (design.session[:, None] != design.session)
        own += [*distances[across & (design.sample[:, None] == design.sample)]]
        other += [
            *distances[
                held[design.sample, None] & ~across & (design.sample[:, None] != design.sample)
            ]
        ]
    assert judged["shifts"].distance == pytest.approx(np.mean(own), rel=1e-5)
    assert judged["shifts"].ratios[0] == pytest.approx(np.mean(own) / np.mean(other), rel=1e-5)


def test_shrinking_everything_wins_nothing(monkeypatch):
    monkeypatch.setitem(FITS, "halved", lambda training: lambda runs: runs.values / 2)
    judged, _ = judge(*simulate_profiles(10, 3, 9, seed=0, shift=1), ["none", "halved"])
    assert held_out.gain(judged["halved"], judged["none"]).size == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize("repeats", [True, False])
def test_none_is_advised_without_a_session_effect_and_the_simpler_of_a_tie_with_one(repeats):
    def advice(seed, samples, shift):
        values, design = simulate_profiles(samples, 3, 40, seed=seed, identity=repeats, shift=shift)
        design = design if repeats else unrepeated(design)
        return held_out.recommend(judge(values, design)[0], design.classes)

    assert sum(advice(seed, 6, 0) == "none" for seed in range(12)) >= 11
    assert advice(0, 24, 1) == "shifts"


def test_shuffled_classes_give_chance_accuracy_after_every_correction():
    found = []
    for seed in range(12):
        values, design = simulate_profiles(30, 3, 40, seed=seed, identity=3, shift=2, signal=9)
        classes = np.random.default_rng(seed).permutation(design.classes)
        judged, _ = judge(values, Design(design.sample, design.session, classes))
        found.append(
            [held_out.balanced_accuracy(each.right, classes).size for each in judged.values()]
        )
    assert_allclose(np.mean(found, axis=0), 0.5, atol=0.07)


def test_drift_along_the_run_order_is_followed_through_the_qc_runs(study, analyse):
    matrix, sheet = study
    matrix[:] = simulate_profiles(12, 3, 30, seed=0, identity=2)[0].T
    rng = np.random.default_rng(0)
    qc = pd.DataFrame({"measurement": [f"qc{n}" for n in range(21)], "sample": "QC"})
    qc = qc.assign(
        session=np.repeat(sheet["session"].unique(), 7), order=np.tile(range(0, 19, 3), 3)
    )
    places = np.setdiff1d(range(18), qc["order"])
    sheet = pd.concat([sheet.assign(order=rng.permuted([places] * 3, axis=1).T.ravel()), qc])
    matrix[qc["measurement"]] = rng.normal(0, 0.2, (30, 21))
    drifting = matrix + rng.normal(0, 4, (30, 1)) * np.sin(sheet["order"].to_numpy() / 5)
    result = analyse(drifting, sheet, correct="drift", mixes=1)
    assert result.tables["corrections"].query("recommended")["correction"].item() == "drift"
    left = result.tables["distances"]["per_feature"][0]
    assert left < 1.1 * analyse(matrix, sheet, mixes=1).tables["distances"]["per_feature"][0]
    with pytest.raises(InputError, match="3 QC runs in every session"):
        analyse(drifting, sheet.drop(columns="order"), correct="drift")


def test_batches_without_repeats_get_an_answer_and_its_limits(study, analyse):
    matrix, sheet = study
    matrix[:] = simulate_profiles(12, 3, 30, seed=0, identity=0, shift=1)[0].T
    result = analyse(matrix, sheet.drop(columns="sample"))
    assert result.summary[0].startswith("Batches differ: two samples of one class")
    assert result.summary[-1].startswith("Without repeated samples")
    assert result.tables["corrections"]["own_distance"].isna().all()
    assert result.tables["transfer"]["samples"].tolist() == [12, 12, 12]


def test_no_correction_is_advised_where_class_is_confounded_with_session(analyse, testdata):
    result = analyse(*(testdata / f"cohorts/bladder.{end}" for end in ("csv.gz", "samples.csv")))
    assert result.tables["corrections"].query("recommended")["correction"].item() == "none"
    assert "no correction can separate them" in result.summary[1]
