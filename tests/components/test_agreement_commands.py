import numpy as np
import pandas as pd
import pytest

from reproscope.components.cli import run_command
from tests.files import BREAST, FIXTURES

STUDIES = [
    *(f"{BREAST}/{name}.csv.gz" for name in ("rnaseq", "microarray")),
    *("--samples-a", f"{BREAST}/rnaseq.samples.csv"),
    *("--samples-b", f"{BREAST}/microarray.samples.csv"),
]
NOTCH = "HALLMARK_NOTCH_SIGNALING"


def test_the_table_has_its_fixed_columns_and_the_reference_values(tmp_path):
    options = (
        "--correlation-a spearman --correlation-b Spearman --covariates-a age --covariates-b cohort"
    )
    options += f" --pathways hallmark --resamples 20 --view pathway={NOTCH}"
    assert run_command(["agreement", *STUDIES, *options.split(), "--out", str(tmp_path)]) == 0
    found = pd.read_csv(tmp_path / "pathways.csv", index_col="pathway")
    fixed = "genes lambda variance sigma benchmark_lambda r ci_low ci_high chance_lambda p q"
    assert found[fixed.split()].notna().all(axis=None)
    expected = pd.read_csv(FIXTURES / "breast_hallmark_partial_spearman.csv", index_col=0)["lambda"]
    assert found["lambda"][expected.index].to_dict() == pytest.approx(expected.to_dict(), abs=1e-4)
    assert len(pd.read_csv(tmp_path / "genes.csv")) == found["genes"][NOTCH]


def test_picking_from_every_collection(tmp_path):
    options = ["--pick", "R-HSA-69620", "--pick", "p53 pathway", "--resamples", "0"]
    assert run_command(["agreement", *STUDIES, *options, "--out", str(tmp_path)]) == 0
    found = pd.read_csv(tmp_path / "pathways.csv")
    assert set(found["name"]) == {"Cell Cycle Checkpoints", "P53 PATHWAY"}
    assert found["p"].isna().all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--pathways kegg", "neither a file nor one of"),
        ("--samples-c x.csv", "there is no matrix C"),
        ("--pair-b Her2", "should be two names"),
        ("--reference c", "no study C to take as the reference"),
        ("--resamples -1", "resamples"),
        ("--condition stage", "rnaseq.samples.csv has no column called stage"),
    ],
)
def test_bad_options_exit_2_with_one_message(tmp_path, capsys, options, message):
    assert run_command(["agreement", *STUDIES, *options.split(), "--out", str(tmp_path)]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


@pytest.mark.parametrize(
    ("options", "logged"),
    [("", 2), ("--scale-b none", 1), ("--scale logged --scale-a log2", 1), ("--scale None", 0)],
)
def test_counts_are_logged_unless_the_command_says_otherwise(tmp_path, capsys, options, logged):
    names = [f"{tissue}_{n}" for tissue in ("liver", "lung") for n in range(6)]
    genes = pd.Index([f"item{n}" for n in range(40)], name="gene")
    for seed in 0, 1:
        counts = np.random.default_rng(seed).lognormal(4, 2, (40, 12)).astype(int)
        pd.DataFrame(counts, genes, names).to_csv(tmp_path / f"{seed}.csv")
    words = f"--pathways all-genes --resamples 0 {options}".split()
    files = [str(tmp_path / name) for name in ("0.csv", "1.csv")]
    assert run_command(["agreement", *files, *words, "--out", str(tmp_path / "out")]) == 0
    assert capsys.readouterr().out.count("became log2") == logged


def test_tables_and_kappa(tmp_path):
    path = tmp_path / "counts.csv"
    path.write_text(",yes,no\nyes,20,5\nno,10,15\n", encoding="utf-16")
    assert run_command(["kappa", str(path), "--resamples", "0", "--out", str(tmp_path)]) == 0
    assert pd.read_csv(tmp_path / "raters.csv")["kappa"].item() == pytest.approx(0.4)
    assert run_command(["tables", str(path), "--standard-error", "0", "--out", str(tmp_path)]) == 0
    assert pd.read_csv(tmp_path / "lambda.csv")["lambda"].item() == 1


def test_an_input_is_never_overwritten_by_a_table_of_its_name(tmp_path, capsys):
    path, counts = tmp_path / "raters.csv", ",yes,no\nyes,20,5\nno,10,15\n"
    path.write_text(counts)
    assert run_command(["kappa", str(path), "--resamples", "0", "--out", str(tmp_path)]) == 2
    assert "would be overwritten" in capsys.readouterr().err
    assert path.read_text() == counts
