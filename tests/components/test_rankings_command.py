import numpy as np
import pandas as pd
import pytest

from reproscope.components.cli import run_command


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
