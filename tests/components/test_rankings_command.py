import numpy as np
import pandas as pd
import pytest

import reproscope as rs
from reproscope.components.cli import run_command
from reproscope.components.core.inputs import Inputs
from reproscope.components.rankings.command import specify
from tests.components.test_replay import copied
from tests.inline import Site


@pytest.fixture
def rankings(tmp_path, monkeypatch):
    """Runs the command beside x.rnk, y.rnk, z.rnk and table.csv, and gives its pairs."""
    monkeypatch.chdir(tmp_path)
    scores = pd.Series(np.arange(-50, 50), [f"item{k}" for k in range(100)])
    for name, values in {"x": scores, "y": scores, "z": -scores}.items():
        values.to_csv(f"{name}.rnk", sep="\t", header=False)
    pd.DataFrame({"s1": scores, "s2": scores, "s3": -scores}).to_csv("table.csv")
    (tmp_path / "sheet.csv").write_text("sample,arm,day\ns1,up,1\ns2,up,2\ns3,down,1\n")
    (tmp_path / "classes.cls").write_text("3 2 1\n# one two\none one two\n")

    def run(*words):
        code = run_command(["rankings", *map(str, words), "--resamples", "99", "--out", "out"])
        return code or pd.read_csv("out/pairs.csv")

    return run


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("x.rnk y.rnk", {"x y": 0.25}),
        ("x.rnk y.rnk z.rnk", {"x y": 0.25, "x z": 0, "y z": 0}),
        ("x.rnk y.rnk --against z.rnk --ends opposite", {"x z": 0.25, "y z": 0.25}),
        ("x.rnk z.rnk --top highest,lowest", {"x z": 0.25}),
        ("table.csv --samples-a classes.cls", {"one two": 0}),
        ("table.csv", {"s1 s2": 0.25, "s1 s3": 0, "s2 s3": 0}),
        ("table.csv x.rnk --samples-a sheet.csv --condition arm", {"down x": 0, "up x": 0.25}),
    ],
)
def test_files_make_the_pairs_that_the_help_promises(rankings, words, expected):
    pairs = rankings(*words.split(), "--weighting", "none")
    assert {"genes", "normalised", "p", "q"} < set(pairs)
    assert dict(zip(pairs.a + " " + pairs.b, pairs.score, strict=True)) == expected


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("x.rnk", "x.rnk holds one list"),
        ("x.rnk y.rnk --control mean", "'auto', 'median' or 'none'"),
        ("x.rnk y.rnk --pivot 20", "pivot"),
        ("x.rnk y.rnk z.rnk --top lowest,highest", "one for each of the 3 files"),
        ("table.csv --samples-b sheet.csv", "needs a side B"),
        ("table.csv --samples-a sheet.csv", "which column of sheet.csv"),
    ],
)
def test_bad_input_exits_with_its_cause(rankings, capsys, words, message):
    assert rankings(*words.split()) == 2
    assert message in capsys.readouterr().err


def test_an_exported_analysis_replays_to_the_same_numbers(rankings):
    pairs = rankings("table.csv", "x.rnk", "--pivot", 0.3, "--seed", 4)
    assert run_command(["run", "out/analysis.json", "--out", "again"]) == 0
    pd.testing.assert_frame_equal(pd.read_csv("again/pairs.csv"), pairs)


def test_three_tools_results_on_one_experiment_agree(rankings, testdata):
    names = ["deseq2_results.csv", "limma_toptable.csv", "edger_toptags.csv"]
    pairs = rankings(*(testdata / "formats" / name for name in names))
    assert len(pairs) == 3
    assert (pairs.score > pairs.chance_95).any()
    assert (pairs.shuffled_genes_p <= 0.05).all()


@pytest.fixture
def atlas(tmp_path):
    """Simulated: three sites with six treated and six control samples. Site 3 answers in part."""
    rng = np.random.default_rng(0)
    sheet = pd.DataFrame({"site": np.repeat([1, 2, 3], 12), "condition": ["drug", "ctrl"] * 18})
    sheet.index = pd.Index([f"s{k:02}" for k in range(36)], name="sample")
    effect = np.outer(np.repeat([4, -4, 0], [20, 20, 160]), sheet.condition == "drug")
    effect[10:20, 24:] = 0
    values = rng.normal(9, 2, (200, 1)) + effect + rng.normal(0, 0.5, effect.shape)
    matrix = pd.DataFrame(values, [f"item{k:03}" for k in range(200)], sheet.index.tolist())
    matrix.to_csv(tmp_path / "atlas.csv")
    sheet.to_csv(tmp_path / "sites.csv")
    return matrix, sheet


@pytest.mark.parametrize(
    ("at_least", "expected"), [(2, range(40)), (3, [*range(10), *range(20, 40)])]
)
def test_one_file_split_into_studies_gives_the_genes_that_replicate(
    rankings, atlas, at_least, expected
):
    words = "atlas.csv --samples sites.csv --split site --contrast drug ctrl --at-least"
    pairs = rankings(*words.split(), at_least)
    assert (pairs.a[0], set(pairs.null)) == ("atlas (site = 1)", {"samples"})
    genes = pd.read_csv("out/replicated.csv", index_col="gene")
    assert len(set(genes.index) ^ {f"item{k:03}" for k in expected}) <= 2
    assert list(genes.direction[["item000", "item020"]]) == ["up", "down"]


def test_the_function_gives_the_commands_numbers_and_tests_given_pathways(rankings, atlas):
    matrix, sheet = atlas
    words = "--samples sites.csv --contrast drug ctrl --where site=1 --where-b site=2"
    pairs = rankings("atlas.csv", "atlas.csv", *words.split())
    result = rs.rankings(
        matrix,
        matrix,
        samples=sheet,
        contrast=("drug", "ctrl"),
        where={"site": 1},
        where_b={"site": 2},
        resamples=99,
        pathways={"induced": list(matrix.index[:15]), "still": list(matrix.index[100:130])},
    )
    pd.testing.assert_frame_equal(result.tables["pairs"][["score", "p"]], pairs[["score", "p"]])
    pathways = result.tables["pathways"].set_index("pathway")
    assert pathways.verdict.to_dict() == {"induced": "up", "still": "none"}
    assert set(pathways.carried_by["induced"].split()) < set(matrix.index[:15])


def test_a_file_for_each_sample_makes_one_matrix(rankings, atlas):
    matrix, _ = atlas
    for name in matrix.columns[:12]:
        (2 ** matrix[name]).rename("TPM").rename_axis("gene").to_csv(f"{name}.tsv", sep="\t")
    words = "--against atlas.csv --samples sites.csv --where-b site=2 --contrast drug ctrl"
    pairs = rankings(*(f"{name}.tsv" for name in matrix.columns[:12]), *words.split())
    assert pairs[["a", "verdict"]].to_numpy().tolist() == [["drug vs ctrl", "match"]]


def test_a_contrast_can_meet_a_table_of_lists(rankings, atlas):
    changes = atlas[0].iloc[:, 12:18:2].to_numpy() - atlas[0].iloc[:, 13:18:2]
    changes.set_axis(["x", "y", "z"], axis=1).to_csv("changes.csv")
    words = "atlas.csv changes.csv --samples-a sites.csv --where site=1 --contrast drug ctrl"
    pairs = rankings(*words.split())
    assert dict(zip(pairs.b, pairs.null, strict=True)) == dict.fromkeys("xyz", "samples")
    assert (pairs.score > 0.5).all()


def test_samples_in_both_studies_are_called_out(rankings, atlas, capsys):
    words = "atlas.csv atlas.csv --samples sites.csv --contrast drug ctrl --where-b site=2"
    rankings(*words.split())
    assert "the same 12 samples" in capsys.readouterr().out


def test_plain_r2ks_takes_scores_or_names():
    names = [f"item{k}" for k in range(100)]
    scores = pd.Series(np.arange(100.0), names)
    assert rs.r2ks(scores, names[::-1], pivot=0) == 0.25
    assert rs.r2ks(scores.to_numpy(), -scores.to_numpy(), pivot=0, ends="opposite") == 0.25
    assert rs.r2ks(dict(scores), scores.iloc[::2], pivot=0) == 0.25
    for other in (names[:1], names * 2, scores * 0):
        with pytest.raises(rs.InputError):
            rs.r2ks(scores, other)


def test_change_settings_gives_back_a_contrast_of_parts_and_of_single_files(atlas, tmp_path):
    matrix, sheet = atlas
    sheet.assign(age=np.arange(36) % 7).to_csv(tmp_path / "sites.csv")
    singles = [tmp_path / f"{name}.sf" for name in matrix.columns[:12]]
    for path in singles:
        columns = {"Length": 9, "EffectiveLength": 8, "TPM": 2 ** matrix[path.stem], "NumReads": 7}
        pd.DataFrame(columns).rename_axis("Name").to_csv(path, sep="\t")
    options = {"contrast": ("drug", "ctrl"), "where_b": "site=2", "covariates_b": "age"}
    inputs, site = Inputs(), Site(tmp_path / "site")
    given = singles, tmp_path / "atlas.csv"
    specification = specify(inputs, *given, samples=tmp_path / "sites.csv", resamples=0, **options)
    for source in specification.sources():
        with inputs.paths[source.sha256].open("rb") as file:
            site.workspace.store.uploads.add_stream(file, source, 10**6)
    assert copied(site, specification) == specification
