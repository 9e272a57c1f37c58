import re

import numpy as np
import pandas as pd
import pytest

from reproscope.compute.core.example import BUNDLE
from reproscope.compute.core.specification import Context
from reproscope.compute.rankings_method.specification import RankingsMethod


def mostly_zeros(rng, lists, gaps=0.0):
    values = rng.exponential(size=(600, lists)) * (rng.random((600, lists)) < 0.25)
    values[rng.random(values.shape) < gaps * rng.random(lists)] = np.nan
    return pd.DataFrame(values).rename(index="item{}".format, columns="list{}".format)


def test_two_unrelated_tables_of_mostly_zeros_reject_at_five_percent(compare):
    rng = np.random.default_rng(0)
    a, b = ([(name, mostly_zeros(rng, 40))] for name in ("a.csv", "b.csv"))
    found = compare(a, b, resamples=500)
    assert 0.03 < (found.tables["pairs"].shuffled_genes_p <= 0.05).mean() < 0.07
    assert (found.tables["pairs"].p <= 0.05).mean() < 0.05
    assert found.tables["pairs"].q.min() > 0.05


@pytest.mark.parametrize(("ends", "gaps"), [("both", 0), ("opposite", 0), ("both", 0.3)])
def test_a_common_control_does_not_make_unrelated_lists_agree(compare, ends, gaps):
    rng = np.random.default_rng(0)
    tables = (mostly_zeros(rng, 8, gaps) for _ in range(3))
    p = [compare([("t.csv", t)], resamples=200, ends=ends).tables["pairs"].p for t in tables]
    assert np.mean(np.array(p) <= 0.05) < 0.05


def test_a_true_pair_still_stands_out_beside_a_common_control(compare):
    rng = np.random.default_rng(0)
    frame = mostly_zeros(rng, 8)
    frame["list1"] = frame.list0 * rng.lognormal(0, 0.5, len(frame))
    pairs = compare([("t.csv", frame)], resamples=300).tables["pairs"]
    best = pairs.loc[pairs.score.idxmax()]
    assert (best.a, best.b, best.verdict) == ("list0", "list1", "match")


def test_mirror_images_are_reversed_whichever_ends_were_asked_for(compare):
    scores = pd.DataFrame({"t": np.arange(-50, 50)}).rename(index="item{}".format)
    files = [("up.csv", scores)], [("down.csv", -scores)]
    same, opposite = (
        compare(*files, resamples=99, weighting="none", ends=ends).tables["pairs"].iloc[0]
        for ends in ("both", "opposite")
    )
    assert (same.score, same.p) == pytest.approx((0, 1))
    assert (same.opposite_score, opposite.score, opposite.normalised) == (0.25, 0.25, 2.5)
    assert same.verdict == opposite.verdict == "reversed"
    assert (opposite.overlap, opposite.expected) == (50, 25)


def test_the_papers_two_studies_show_its_pattern(compare, testdata):
    rnaseq, microarray = sorted((testdata / "su_wang").glob("*.gz"), reverse=True)
    tables = compare([rnaseq], [microarray], resamples=100).tables
    p = tables["pairs"].set_index(["a", "b"]).p
    best = tables["lists"].query("side == 'a'").set_index("list")
    counterparts = {
        "brain": "Lobe|Cortex|brain|Amygdala",
        "cerebellum": "Cerebellum",
        "heart": "Heart",
        "liver": "Liver",
        "lymph.node": "Lymphnode",
        "skeletal.muscle": "SkeletalMuscle",
        "testes": "Testis",
    }
    assert all(re.search(name, best.best_match[tissue]) for tissue, name in counterparts.items())
    assert all(p[tissue, best.best_match[tissue]] <= 0.05 for tissue in counterparts)
    assert best.best_score[["adipose", "colon"]].max() < best.best_score[list(counterparts)].min()


def test_the_tree_of_the_bundled_tissues_keeps_organs_together(compare):
    found = compare([BUNDLE / "tissues" / "rnaseq.csv.gz"])
    drawn = found.tables["lists"].list[found.arrays["row_order"]].tolist()
    assert len(found.tables["pairs"]) == 50 * 49 / 2
    for organs in (
        ["colon", "rectum", "duodenum", "small_intestine"],
        ["skeletal_muscle", "tongue", "heart_muscle"],
    ):
        assert np.ptp([drawn.index(organ) for organ in organs]) == len(organs) - 1


def test_the_experiments_repeat_the_papers_findings():
    settings = RankingsMethod(lengths=(500, 4000), resamples=1000, genes=1000, lists=10)
    (found,) = settings.run(Context(load=None))
    null = found.tables["null"].query("weighting == 'unweighted'")
    np.testing.assert_allclose(null.normalised_95, 0.77, atol=0.04)
    means = found.tables["perturbation"].pivot(index="noise", columns="measure", values="mean")
    assert means.pop("euclidean").is_monotonic_increasing
    assert all(means[measure].is_monotonic_decreasing for measure in means)
