import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit

from reproscope.compute.core.runner import Runner
from reproscope.compute.core.specification import Context
from reproscope.compute.rankings import examples
from reproscope.compute.rankings.comparison import Compared
from reproscope.compute.rankings.specification import RankedFile, Rankings
from reproscope.compute.rankings.stats import list_null, spearman
from reproscope.compute.rankings.stats.lists import (
    ABSENT,
    Lists,
    all_pairs,
    rank_quickly,
    rank_scores,
)
from reproscope.compute.rankings.stats.normal_scores import normal_scores
from reproscope.compute.rankings.stats.permutation_test import permuted
from reproscope.compute.rankings.stats.profiles import ConditionMeans, Ranking, against_median
from reproscope.compute.rankings.stats.r2ks import r2ks
from reproscope.compute.rankings.stats.scoring import Scoring
from reproscope.data.content import Matrix
from reproscope.data.source import Source

ITEMS = [f"item{k:03}" for k in range(200)]


def frame(values, prefix="list"):
    return pd.DataFrame(np.transpose(values), ITEMS).rename(columns=f"{prefix}{{:03}}".format)


def study(name, values, options=(), **sheet):
    values = frame(8 + values + np.linspace(-3, 3, 200), "s")
    sheet = ("sheet.csv", pd.DataFrame(sheet, values.columns))
    return [(f"{name}.csv", values, {"samples": sheet, **dict(options)})]


def ranked(*values):
    return Lists.from_ranks([rank_scores(scores, 0)[0] for scores in values])


def test_quick_ranks_are_the_careful_ones_and_break_ties_at_random():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(4, 300))
    values[0, :9], values[1, 5], values[2, 7] = np.nan, np.inf, -np.inf
    quick, careful = rank_quickly(values, rng), ranked(*values)
    np.testing.assert_array_equal(quick.rank, careful.rank)
    np.testing.assert_array_equal(quick.length, careful.length)
    np.testing.assert_array_equal(quick.order[0, :291], careful.order[0, :291])
    tied = rank_quickly(np.tile([0.0, -0.0], (1, 150)), rng).rank[0]
    assert abs(np.corrcoef(tied, [np.arange(300), np.arange(300) % 2])[0, 1:]).max() < 0.2
    assert ABSENT not in tied


def test_the_null_of_bare_lists_is_its_recipe_drawn_literally():
    rng = np.random.default_rng(0)
    lists = ranked(*rng.normal(size=(2, 400)) * rng.lognormal(0, 0.7, 400))
    a, b = normal_scores(400)[lists.rank]
    rho = np.tanh(list_null.WIDTH * rng.normal(size=(3000, 1)))
    up = rng.random((3000, 400)) < expit(2 * rho * a * abs(b) / (1 - rho**2))
    drawn = rank_quickly(np.vstack([a, np.where(up, 1, -1) * abs(b)]), rng)
    literal = r2ks(drawn, all_pairs(1, 3000), Scoring()).score
    (group,) = list_null.list_nulls(
        lists, all_pairs(2), lists.length[:1], Scoring(), 4000, 0, Runner()
    )
    tails = np.array([0.5, 0.2, 0.05])
    p = group.null.p(np.quantile(literal, 1 - tails) / group.unit, list_null.WIDTH)
    np.testing.assert_allclose(p, tails, rtol=0.3)


def test_lists_in_which_the_same_genes_vary_most_fool_only_the_shuffled_genes(compare):
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, 15, 200)) * rng.lognormal(0, 1, 200)
    pairs = compare([("a.csv", frame(a))], [("b.csv", frame(b))], resamples=300).tables["pairs"]
    assert (pairs.shuffled_genes_p <= 0.05).mean() > 0.8
    assert (pairs.p <= 0.05).mean() < 0.05
    assert set(pairs.verdict) == {"none"}


def test_the_correlation_of_the_shared_items_lifts_nearly_identical_short_lists(compare):
    rng = np.random.default_rng(0)
    values = rng.normal(size=200) + 0.3 * rng.normal(size=(2, 200))
    for shared in (200, 40):
        values[0, shared:] = np.nan
        expected = frame(values).corr("spearman").iloc[0, 1]
        assert spearman.spearman(ranked(*values), all_pairs(2)) == pytest.approx([expected])
    assert compare([("t.csv", frame(values))], resamples=200).tables["pairs"].p[0] < 0.01


def test_a_permutation_stays_within_blocks():
    model = ConditionMeans(
        None, np.array([0, 1, 2, 0, 1, 2, 3]), np.array([1, 1, 1, 0, 0, 2, 2]), None
    )
    designs = permuted(model, 400, np.random.default_rng(0))
    assert len(np.unique(designs, axis=0)) == 6 * 2 * 2
    assert (np.sort(designs[:, 5:]) == [2, 3]).all()


def test_condition_means_are_those_of_pandas_for_every_design():
    rng = np.random.default_rng(0)
    values = np.where(rng.random((12, 30)) < 0.3, np.nan, rng.normal(size=(12, 30)))
    model = ConditionMeans(
        values, np.arange(12) % 4, np.zeros(12, int), Ranking(True, False, False)
    )
    designs = permuted(model, 3, rng)
    for design, scores in zip(designs, model.scores(designs), strict=True):
        means = pd.DataFrame(values).groupby(design).mean()
        np.testing.assert_allclose(scores, means - means.median(), atol=1e-9)


def test_donors_are_permuted_whole(compare):
    """Four donors of six against two of six have a module on: chance, however many samples."""
    rng = np.random.default_rng(0)
    donors = np.repeat(np.arange(12), 12)
    module = np.outer(np.isin(donors, [0, 1, 2, 3, 6, 7]), 2 * rng.normal(size=200))
    sheet = {"condition": np.where(donors < 6, "x", "y"), "donor": [f"d{k}" for k in donors]}
    a, b = module + rng.normal(size=(2, *module.shape))
    for donor, verdict in ((None, "none"), ("", "match")):
        options = {"contrast": ("x", "y"), "donor": donor}
        studies = study("a", a, options, **sheet), study("b", b, options, **sheet)
        assert compare(*studies, resamples=100).tables["pairs"].verdict[0] == verdict


def test_each_pair_says_which_null_it_got_with_any_workers(compare):
    rng = np.random.default_rng(0)
    effects = rng.normal(size=(2, 200))

    def samples(name, each):
        values = effects.repeat(each, axis=0) + rng.normal(size=(2 * each, 200))
        return study(name, values, condition=np.repeat(["x", "y"], each))

    a, b = samples("many", 8) + samples("few", 3), samples("b", 3)
    one, three = (compare(a, b, resamples=99, workers=k) for k in (1, 3))
    pairs = one.tables["pairs"]
    assert set(zip(pairs.a.str[:3], pairs.null, strict=True)) == {
        ("man", "samples"),
        ("few", "lists"),
    }
    assert list(pairs.verdict == "match") == [True, False, False, True] * 2
    assert "Too few samples to permute" in " ".join(one.account)
    pd.testing.assert_frame_equal(pairs, three.tables["pairs"])


def test_one_true_pair_among_many_gets_the_permutations_that_its_q_needs(compare):
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, 60, 200))
    a[:10] += (effect := rng.normal(size=200))
    b[:10] += effect
    condition = np.repeat(list("uvwxyz"), 10)
    found = compare(study("a", a, condition=condition), study("b", b, condition=condition), 100)
    pairs = found.tables["pairs"]
    assert pairs.query("verdict == 'match'")[["a", "b"]].to_numpy().tolist() == [["u", "u"]]
    assert pairs.permutations[0] == 1000 > 100 == pairs.permutations.median()


def test_the_known_cortex_types_match_and_most_pairs_do_not(files):
    specification = files.example(examples.CORTEX).model_copy(update={"resamples": 150})
    pairs = files.run(specification, 2).tables["pairs"].set_index(["a", "b"])
    assert (pairs.q[list(examples.KNOWN_CORTEX_MATCHES)] <= 0.05).sum() >= 7
    assert (pairs.q <= 0.05).mean() <= 0.25
    assert (pairs.shuffled_genes_p <= 0.05).mean() > 0.9


@pytest.mark.parametrize("ends", ["both", "opposite"])
@pytest.mark.parametrize("words", [("1", "-1", "0"), ("up", "down", "ns")])
def test_a_signature_finds_the_list_that_reverses_it(compare, ends, words):
    rng = np.random.default_rng(0)
    signs = np.repeat([1, -1, 0], [70, 30, 100])
    drugs = rng.normal(size=(4, 200))
    drugs[2] -= 3 * signs
    lines = (
        f"{item},{words[[1, -1, 0].index(sign)]}" for item, sign in zip(ITEMS, signs, strict=True)
    )
    signature = ("signature.csv", "\n".join(["gene,direction", *lines]))
    found = compare([signature], [("drugs.csv", frame(drugs))], resamples=100, ends=ends)
    pairs = found.tables["pairs"]
    assert list(pairs.verdict) == ["none", "none", "reversed", "none"]
    assert set(pairs.genes) == {100}
    assert "signature and list002" in found.summary[0]


def test_a_search_ranks_mimics_and_reversers_against_the_rest_of_the_library(compare):
    rng = np.random.default_rng(0)
    query, library = rng.normal(size=200), rng.normal(size=(1200, 200))
    library[[5, 6]] += 2 * query
    library[7] -= 2 * query
    found = compare([("query.csv", frame([query]))], [("library.csv", frame(library))], 100)
    hits = found.tables["pairs"].query("verdict != 'none'").set_index("b").verdict.to_dict()
    assert hits == {"list005": "match", "list006": "match", "list007": "reversed"}
    assert re.match(
        r"Among 1,200 lists, query has 2 mimics .* 1 reverser \(best: list007\)", found.summary[0]
    )
    assert "row_order" not in found.arrays


def test_a_constant_column_is_named_and_left_out_before_the_median(compare):
    values = 8 + np.random.default_rng(0).normal(size=(6, 200)) + np.linspace(-3, 3, 200)
    whole = compare([("t.csv", frame(values).assign(flat=7.0))])
    assert any(line.endswith("throughout: flat.") for line in whole.account)
    pd.testing.assert_frame_equal(
        whole.tables["pairs"], compare([("t.csv", frame(values))]).tables["pairs"]
    )


@settings(max_examples=20)
@given(
    shape=st.sampled_from([(1, 1), (1, 3), (3, 4), (2,), (5,)]),
    strength=st.sampled_from([0, 0.7, 4]),
    ends=st.sampled_from(["both", "top", "opposite"]),
    seed=st.integers(0, 1000),
)
def test_every_headline_agrees_with_its_table(shape, strength, ends, seed):
    rng = np.random.default_rng(seed)
    common, tables = strength * rng.normal(size=(60, 1)), {}
    for side, lists in zip("ab", shape, strict=False):
        values = common * rng.choice([-1, 0, 1], lists) + rng.normal(size=(60, lists))
        names = [f"{side}{k}" for k in range(lists)]
        tables[side] = Matrix(features=ITEMS[:60], samples=names, values=values)
    files = {
        s: (RankedFile(source=Source(sha256="0" * 64, name=s), control="none"),) for s in tables
    }
    specification = Rankings(**files, ends=ends, resamples=20)
    *_, result = specification.run(Context(lambda source: tables[source.name], Runner(workers=1)))
    headline, pairs, found = result.summary[0], result.tables["pairs"], Compared(result)
    best = found.pair(*found.best)
    matched, opposed = ((pairs.verdict == kind).sum() for kind in ("match", "reversed"))

    assert (pairs.q[pairs.verdict == "match"] <= 0.05).all()
    assert (pairs.opposite_q[pairs.verdict == "reversed"] <= 0.05).all()
    assert (pairs[pairs.verdict == "none"][["q", "opposite_q"]] > 0.05).all(axis=None)
    assert f"{best.a} and {best.b}" in headline
    assert f"{best.opposite_score if best.verdict == 'reversed' else best.score:.3f}" in headline
    assert bool(re.search("No pair|show no", headline)) == (matched + opposed == 0)
    assert ("reversed" in headline) == (opposed > 0)
    assert best.verdict == ("match" if matched else "reversed" if opposed else "none")
    if len(pairs) > 1 and matched + opposed:
        assert headline.startswith(f"{matched or opposed} of {len(pairs)} pairs")
        assert not (matched and opposed) or f", and {opposed} " in headline


@pytest.mark.parametrize("columns", [2, 7, 50])
def test_the_control_is_numpys_median(columns):
    logs = np.random.default_rng(0).normal(size=(2, columns, 300))
    plain, unlogged = (against_median(logs, were_unlogged=flag) for flag in (False, True))
    np.testing.assert_allclose(plain, logs - np.median(logs, 1, keepdims=True), atol=1e-12)
    np.testing.assert_allclose(2**unlogged, 2**logs / np.median(2**logs, 1, keepdims=True))


@pytest.mark.parametrize(("top", "expected"), [("auto", [1, 0, 0, 1]), ("lowest", [0, 1, 1, 0])])
def test_two_conditions_match_even_if_their_difference_rules_every_permutation(
    compare, top, expected
):
    rng = np.random.default_rng(0)
    condition = np.repeat(["x", "y"], 8)
    values = np.outer(condition == "x", rng.normal(size=200)) + rng.normal(0, 0.2, (2, 16, 200))
    a = study("a", values[0] + rng.normal(size=(16, 200)), condition=condition)
    b = study("b", values[1], {"top": top, "control": "median"}, condition=condition)
    assert list(compare(a, b, resamples=200).tables["pairs"].verdict == "match") == expected
