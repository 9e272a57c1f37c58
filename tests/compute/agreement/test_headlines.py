"""Every sentence agrees with the tables under it, and shared samples make no finding."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reproscope.compute.agreement.specification import Agreement, Pathways, Study
from reproscope.compute.agreement.stats.simulation import SimulatedPathway
from reproscope.compute.agreement.summary import pathway_verdict, would_more_samples_help
from tests.files import Files


def analyse(files, matrices, genes=12, **options):
    """Conditions come from the columns' names, and a pathway is so many rows."""
    names = [f"item{n}" for n in range(len(matrices[0]))]
    sets = [[f"set{n}", "na", *names[n : n + genes]] for n in range(0, len(names), genes)]
    gmt = files.write("sets.gmt", "".join("\t".join(each) + "\n" for each in sets))
    studies = [
        Study(
            matrices=[
                files.write(f"{n}.csv", matrix.set_axis(pd.Index(names, name="gene")).round(3))
            ]
        )
        for n, matrix in enumerate(matrices)
    ]
    return files.run(Agreement(studies=studies, pathways=Pathways(file=gmt), **options))


def numbers(sentence):
    return [float(text) for text in re.findall(r"(?<![\w.])\d+(?:\.\d+)?(?:e-\d+)?", sentence)]


@settings(max_examples=25)
@given(st.integers(0, 999), st.integers(2, 5), st.integers(2, 3), st.sampled_from([1, 3, 8]))
def test_every_sentence_agrees_with_the_tables(tmp_path_factory, seed, k, studies, pathways):
    rng = np.random.default_rng(seed)
    sizes, strongest = rng.integers(8, 60, k), rng.choice([0, 0.5, 1.5])
    drawn = [
        SimulatedPathway.draw(rng, 12, k, studies=studies, shared=strongest * rng.random())
        for _ in range(pathways)
    ]
    columns = [f"tissue{'ABCDE'[c]}_{n}" for c, size in enumerate(sizes) for n in range(size)]
    matrices = [
        pd.DataFrame(
            np.block([[p.sample(rng, s, c, n) for c, n in enumerate(sizes)] for p in drawn]),
            columns=columns,
        )
        for s in range(studies)
    ]
    result = analyse(Files(tmp_path_factory.mktemp("a")), matrices, resamples=60, seed=seed)
    table, conditions = result.tables["pathways"], result.tables["conditions"]
    found, apart = table["verdict"] != "none", table["verdict"] == "distinguishes"
    paired = (conditions["lead"] >= 0).groupby(conditions["pathway"], sort=False).sum().to_numpy()
    assert (found == (table["q"] <= 0.05)).all()
    enough = (paired >= 2) & (2 * paired >= k) & (table["lambda"] > table["chance_lambda"])
    assert (apart == (found & enough)).all()
    assert table.eval("ci_low <= `lambda` <= ci_high").all()
    assert found.is_monotonic_decreasing and apart.is_monotonic_decreasing

    headline, clearest, *rest = result.summary
    assert ("shown to recur" in headline) == (not found.any())
    if pathways > 1 and found.any():
        assert numbers(headline)[:3] == [found.sum(), pathways, k]
        assert f" {apart.sum() or 'None'} of these" in headline
    best = table.iloc[0]
    stated = best["lambda"], 95, best["ci_low"], best["ci_high"], best["chance_lambda"], best["p"]
    assert numbers(clearest) == pytest.approx(stated, abs=0.0051)
    assert best["name"] in headline + clearest
    for n, row in table.iterrows():
        sentence = pathway_verdict(row, k)
        assert ("not shown" in sentence) == (row["verdict"] == "none")
        assert ("recur, and" in sentence) == (row["verdict"] == "distinguishes")
        assert numbers(sentence) in ([], [paired[n], k])
        assert found[n] or "probably raise" not in would_more_samples_help(table[n : n + 1])

    said = {line.split()[0] if line[0].isalpha() else "open": line for line in rest}
    assert ("open" in said) == (not table["settled"].all())
    assert ("Random" in said) == (pathways > 1 and found.any())
    assert ("In" in said) == ("ceiling" in table) == (sizes.min() >= 10)
    means = table.mean(numeric_only=True)
    expected = {
        "open": [(~table["settled"]).sum()],
        "Taken": [(table["p"] <= 0.05).sum()],
        "Random": [means["random_lambda"], means["lambda"], (table["specific_p"] <= 0.05).sum()],
        "In": [means.get(key) for key in ("halves_lambda", "ceiling", "halves_chance")],
    }
    if line := said.pop("With", None):
        where = conditions[np.repeat(found.to_numpy(), k)]
        equal = where.groupby("condition")["equal_size_probability"].mean()
        assert re.findall(r"tissue\w", line) == [equal.idxmax(), equal.idxmin()]
        assert numbers(line) == pytest.approx([equal.max(), equal.min()], abs=0.0051)
    for key, line in said.items():
        assert numbers(line)[: len(expected[key])] == pytest.approx(expected[key], abs=0.0051)
    if "as well as" in said.get("In", ""):
        assert means["halves_chance"] < means["halves_lambda"] > means["ceiling"] - 0.12
    if "studies differ" in said.get("In", ""):
        assert means["halves_lambda"] < means["ceiling"] > means["halves_chance"]


def noise(seed, genes=600):
    columns = [f"{tissue}_{seed}{n}" for tissue in ("brain", "liver", "lung") for n in range(30)]
    return pd.DataFrame(np.random.default_rng(seed).normal(8, 1, (genes, 90)), columns=columns)


@pytest.mark.parametrize(
    "disguise", [lambda x: x, lambda x: (2**x).round(), lambda x: (x + noise(3).values / 2) / 3]
)
def test_shared_samples_are_found_whatever_their_names_and_scale(files, disguise):
    a, b = noise(1), noise(2)
    b.iloc[:, 1::10] = a.iloc[:, ::10].to_numpy()
    result = analyse(files, [a, disguise(b)], genes=60, resamples=100)
    shared = result.tables["shared_samples"]
    assert set(shared["sample"]) == set(a.columns[::10])
    assert set(shared["other_sample"]) == set(b.columns[1::10])
    assert result.facts["sizes"] == [[30] * 3, [27] * 3]
    assert (result.tables["pathways"]["verdict"] == "none").all()
    assert "share 9 samples" in " ".join(result.summary)


def test_one_cohort_on_two_platforms_gets_no_test(files):
    a = noise(1)
    result = analyse(files, [a, a + 3 * noise(2).values - 24], genes=60)
    assert result.complete and result.tables["pathways"]["p"].isna().all()
    assert result.summary[0].startswith("These studies are not independent: they share 90")


def test_the_same_names_alone_make_no_shared_sample(files):
    a = noise(1)
    result = analyse(files, [a, noise(2).set_axis(a.columns, axis=1)], resamples=0)
    assert "shared_samples" not in result.tables
