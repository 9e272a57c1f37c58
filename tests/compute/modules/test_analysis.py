"""Through `rs.modules` and the command, on simulated data with one broken module."""

import numpy as np
import pandas as pd
import pytest

import reproscope as rs
from reproscope.components.cli import run_command
from reproscope.compute.core.example import BUNDLE
from reproscope.compute.modules import inputs

GENES = pd.Index([f"g{n}" for n in range(300)], name="gene")
LABELS = pd.Series(
    np.repeat(["blue", "grey60", "red", "tiny", "grey"], [40, 30, 25, 3, 202]), GENES
)
VERDICTS = {
    "blue": "preserved",
    "grey60": "preserved",
    "red": "not preserved",
    "tiny": "too small to tell",
}


def simulated(seed, broken=(), samples=60):
    rng = np.random.default_rng(seed)
    values = rng.normal(8, 1, (len(GENES), samples))
    for name in VERDICTS:
        if name not in broken:
            rows = np.flatnonzero(name == LABELS)
            values[rows] += np.outer(np.linspace(0.6, 1.6, len(rows)), rng.normal(size=samples))
    return pd.DataFrame(values.round(3), GENES).add_prefix(f"s{seed}_")


REFERENCE, TEST = simulated(0), simulated(1, ["red"])


def run(reference=REFERENCE, test=TEST, modules=LABELS, resamples=100, **options):
    return rs.modules(reference, test, modules=modules, resamples=resamples, **options)


def verdicts(result):
    return result.tables["modules"].set_index("module")["verdict"].to_dict()


@pytest.fixture(scope="module")
def result():
    return run()


def test_the_broken_module_is_named(result):
    assert verdicts(result) == VERDICTS
    assert result.summary[0] == (
        "2 of 4 modules are preserved in test; 1 is not preserved; 1 is too small to tell."
    )
    assert "Not preserved: red." in result.summary[1]
    assert any("202 unassigned genes" in line for line in result.account)


def test_the_detail_shows_the_modules_own_numbers(result):
    shown = result.view(module="red")
    genes = shown.tables["module_genes"].set_index("gene")
    assert set(genes.index) == set(GENES[LABELS == "red"])
    for trace, data in zip(
        shown.figures["module-correlations"].data, (REFERENCE, TEST), strict=True
    ):
        expected = np.corrcoef(data.loc[list(trace.x)])
        np.fill_diagonal(expected, np.nan)
        np.testing.assert_allclose(trace.z, expected, atol=0.0051)
    values, vectors = np.linalg.eigh(np.corrcoef(REFERENCE.loc[genes.index]))
    np.testing.assert_allclose(
        genes["reference_kme"], abs(vectors[:, -1]) * values[-1] ** 0.5, 1e-4
    )
    hubs = result.tables["genes"].query("hub != ''").groupby("module")["hub"].agg(set)
    assert hubs["blue"] == {"kept"} and "lost" in hubs["red"]
    assert "module-memberships" not in result.view(module="tiny").figures


@pytest.mark.parametrize(
    "modules",
    [
        LABELS.to_dict(),
        LABELS.tolist(),
        dict(enumerate(LABELS, 1)),
        LABELS.to_numpy(),
        LABELS.where(LABELS != "grey"),
        LABELS.rename("moduleColor").reset_index(),
        {name: list(GENES[name == LABELS]) for name in VERDICTS},
    ],
)
def test_modules_may_be_given_in_many_ways(result, modules):
    assert run(modules=modules).tables["modules"].equals(result.tables["modules"])


def test_numbered_modules_leave_out_0():
    numbers = LABELS.map({"grey": 0, "tiny": 0, "blue": 1, "grey60": 2, "red": 3})
    assert verdicts(run(modules=numbers)) == {
        "1": "preserved",
        "2": "preserved",
        "3": "not preserved",
    }


def test_the_command_splits_one_matrix_as_if_it_were_several(result, tmp_path, capsys):
    parts = {"ill": TEST, "rare": simulated(2, samples=3), "well": REFERENCE}
    pd.concat(parts.values(), axis=1).to_csv(tmp_path / "all.csv")
    sheet = [(sample, name) for name, part in parts.items() for sample in part]
    pd.DataFrame(sheet, columns=["sample", "state"]).to_csv(tmp_path / "sheet.csv", index=False)
    LABELS.rename("x").rename_axis("").to_csv(tmp_path / "colours.csv")  # as R saves a named vector
    words = f"modules {tmp_path}/all.csv --samples {tmp_path}/sheet.csv --split state --resamples "
    words += f"100 --modules {tmp_path}/colours.csv --out {tmp_path}/out"
    assert run_command(words.split()) == 2
    assert "one of ill, rare and well" in capsys.readouterr().err
    assert run_command([*words.split(), "--found-in", "Well"]) == 0
    assert "Left out, as it has only 3 samples" in capsys.readouterr().out
    table, columns = (
        pd.read_csv(tmp_path / "out/modules.csv"),
        ["z_summary", "median_rank", "p", "q"],
    )
    assert set(table["test"]) == {"ill"}
    np.testing.assert_allclose(table[columns], result.tables["modules"][columns])


def test_several_tests_are_scored_apart(result):
    both = run(test=[TEST, simulated(2).iloc[10:]])
    table = both.tables["modules"].set_index(["test", "module"])
    assert both.summary[0] == "2 of 4 modules are preserved in both test data sets."
    assert table.loc["test 1", "genes"]["blue"] == 40 and table.loc["test 2", "genes"]["blue"] == 30
    assert both.tables["verdicts"].set_index("module")["in test 2"]["red"] == "preserved"
    assert len(both.view(test="test 2", module="blue").tables["module_genes"]) == 30


@pytest.mark.parametrize("correlation", ["pearson", "spearman", "bicor"])
def test_gaps_and_constant_genes_are_counted(correlation):
    test = TEST.copy()
    test.iloc[0], test.iloc[1], test.iloc[2, :40], test.iloc[3, :7] = 7.1, np.nan, np.nan, np.nan
    found = run(test=test, correlation=correlation)
    account = " ".join(found.account)
    assert "2 genes left out for missing" in account and "7 missing values" in account
    assert "1 gene left out for having one value in every sample (g0)" in account
    assert found.tables["modules"]["genes"][0] == 37 and verdicts(found) == VERDICTS


def test_mouse_genes_meet_human_ones():
    human = pd.read_csv(BUNDLE / "breast/rnaseq.csv.gz", index_col=0, nrows=300)
    mouse = human.iloc[:, 80:160].rename(index=str.capitalize)
    table = run(human.iloc[:, :80], mouse, {"first": list(human.index[:60])}).tables["modules"]
    assert table["genes"][0] >= 55 and table["cor_cor"][0] > 0.5


def test_a_large_module_is_scored_on_the_same_genes_for_every_seed():
    one, other = (run(largest=20, seed=seed).tables for seed in (0, 1))
    assert one["modules"]["mean_cor"].equals(other["modules"]["mean_cor"])
    assert not one["modules"]["z_summary"].equals(other["modules"]["z_summary"])
    assert (one["genes"]["module"] == "blue").sum() == 40


def test_a_result_with_no_z_at_all_is_drawn():
    alone = run(REFERENCE.iloc[:40], modules=LABELS[:40], resamples=1)
    assert alone.summary[0].startswith("0 of 1 module is preserved")
    assert [trace.name for trace in alone.figures["z-summary"].data] == ["random genes"]


def test_estimates_claim_no_verdict():
    found = run(resamples=0)
    assert verdicts(found) == dict.fromkeys(VERDICTS, "") | {"tiny": "too small to tell"}
    assert "permutation" not in found.methods and "z-summary" not in found.figures


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"test": TEST.join(REFERENCE.iloc[:, :4])}, "share 4 samples with the reference"),
        ({"test": TEST.iloc[:, :8]}, "from 8 samples are rough"),
        ({"reference": REFERENCE.iloc[:40]}, "Nearly all the genes are in blue"),
        ({"test": TEST.iloc[::3]}, "33 of the modules' 98 members"),
        ({"resamples": 10}, "Run again with more resamples"),
    ],
)
def test_cautions_are_in_the_summary(change, words):
    assert words in " ".join(run(**change).summary)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"test": None}, "at least one test matrix"),
        ({"test": TEST.iloc[:, :4]}, "has 4 samples"),
        ({"test": TEST.rename(index="x{}".format)}, "share no identifiers"),
        ({"modules": LABELS.rename(index="x{}".format)}, "No module has 5 usable genes"),
        ({"modules": LABELS[LABELS == "grey"]}, "all its genes are unassigned"),
        ({"modules": {"blue": ["1", "2", "3"]}}, "row numbers in place of genes: 3, where"),
        ({"modules": "halmark"}, "nor one of hallmark"),
        ({"reference": REFERENCE.T}, "Transpose"),
        ({"modules": ["blue"] * 7}, "7 module labels for the reference's 300 genes"),
    ],
)
def test_refusals_name_the_cause(change, words):
    with pytest.raises(rs.InputError, match=words):
        run(**change)


def test_too_many_pairs_are_refused(monkeypatch):
    monkeypatch.setattr(inputs, "_MOST_PAIRS", 1000)
    with pytest.raises(rs.InputError, match="over 1,000 pairs"):
        run()


def test_each_matrix_may_have_its_own_sheet_and_part(tmp_path, capsys):
    for name, data in {"a": REFERENCE, "b": TEST}.items():
        data.to_csv(tmp_path / f"{name}.csv")
    sheet = pd.DataFrame({"sample": TEST.columns, "batch": np.repeat([1, 2, 3], 20)})
    sheet.to_csv(tmp_path / "sheet.csv", index=False)
    LABELS.rename("module").to_csv(tmp_path / "m.csv")
    words = "modules @a.csv @b.csv --modules @m.csv --out @out --resamples 0 --samples-b @sheet.csv"
    words = words.replace("@", f"{tmp_path}/").split()
    assert run_command([*words, "--where-b", "batch=1", "--where-b", "batch=3"]) == 0
    assert "40 of 60 samples" in capsys.readouterr().out
    assert run_command([*words, "--scale-c", "counts"]) == 2
    assert "no matrix C" in capsys.readouterr().err
    found = run(samples=[None, sheet], where=[None, {"batch": [1, 3]}], resamples=0)
    assert "40 of 60 samples" in " ".join(found.account)
