"""The Python functions, and the form that their specifications come back to."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.metrics import cohen_kappa_score

import reproscope as rs
from reproscope.components.cli import run_command
from tests.files import BREAST

NAMES = ["liver", "lung", "skin"]
Z = pd.DataFrame([[0.5, 0.4, 0.1], [0.3, 0.45, 0.2], [0.1, 0.35, 0.3]], NAMES, NAMES)
GENES = [f"item{n}" for n in range(24)]
SETS = {"first": GENES[:12], "second": GENES[12:]}


@pytest.fixture(scope="module")
def atlas():
    """A simulated matrix of two batches, with its sheet."""
    rng, names = np.random.default_rng(0), [f"s{n}" for n in range(72)]
    sheet = {"sample": names, "tissue": NAMES * 24, "batch": np.repeat([1, 2], 36)}
    sheet |= {"age": rng.integers(20, 80, 72), "donor": [f"d{n % 36 // 3}" for n in range(72)]}
    return pd.DataFrame(rng.normal(8, 1, (24, 72)).round(2), GENES, names), pd.DataFrame(sheet)


def test_tables_in_memory_give_what_the_command_does(tmp_path):
    files = [BREAST / f"{name}.csv.gz" for name in ("rnaseq", "microarray")]
    sheets = [BREAST / f"{name}.samples.csv" for name in ("rnaseq", "microarray")]
    found = rs.agreement(
        [pd.read_csv(file, index_col=0) for file in files],
        samples=[pd.read_csv(sheet) for sheet in sheets],
        pathways="hallmark",
        pick=["p53 pathway", "hypoxia"],
        covariates=[[], ["cohort"]],
        resamples=30,
    )
    words = ["agreement", *files, "--samples-a", sheets[0], "--samples-b", sheets[1], "--pick"]
    words += ["p53 pathway", "--pick", "hypoxia", "--pathways", "hallmark", "--resamples", 30]
    assert run_command([*map(str, words), "--covariates-b", "cohort", "--out", str(tmp_path)]) == 0
    pd.testing.assert_frame_equal(found.tables["pathways"], pd.read_csv(tmp_path / "pathways.csv"))
    assert {"preservation-matrix", "lambda-against-samples"} <= found.figures.keys()


def test_one_file_splits_into_studies(atlas):
    matrix, sheet = atlas
    common = {"samples": sheet, "pathways": SETS, "covariates": ["age"], "resamples": 20}
    split = rs.agreement(matrix, split="batch", **common)
    parts = rs.agreement([matrix, matrix], where=[{"batch": 1}, {"batch": 2}], **common)
    apart = rs.agreement([matrix.iloc[:, :36], matrix.iloc[:, 36:]], **common)
    for other in parts, apart:
        pd.testing.assert_frame_equal(split.tables["pathways"], other.tables["pathways"])
    assert "share 12 donors" in " ".join(split.summary)
    with pytest.raises(rs.InputError, match="one run takes 6 studies"):
        rs.agreement(matrix, split="donor", **common)


def test_single_cells_are_summed_and_their_donors_resampled():
    rng, genes = np.random.default_rng(0), pd.DataFrame(index=GENES)
    types, donors = rng.integers(3, size=6000), rng.integers(24, size=6000)
    of_donors = rng.normal(size=(24, 3, 1)) * np.r_[np.ones(12), np.zeros(12)]
    rates = np.exp(of_donors * rng.choice([-0.6, 0, 0.6], (3, 24)))[donors, types]
    obs = {"cell_type": np.take(NAMES, types), "donor": [f"d{n}" for n in donors]}
    obs = pd.DataFrame(obs | {"batch": donors % 2}, [f"c{n}" for n in range(6000)])
    cells = SimpleNamespace(X=sparse.csr_array(rng.poisson(rates)), obs=obs, var=genes, layers={})
    found = rs.agreement(cells, split="batch", pathways={"first": GENES[:12]}, resamples=100)
    assert found.tables["pathways"]["verdict"].item() == "distinguishes"
    assert found.tables["samples"]["Study A"].max() < 200  # pools, of 1,000 cells
    assert "(12 donors)" in " ".join(found.account) and "resamples of donors" in found.methods


def test_lambda_of_a_matrix():
    expected = rs.tables(Z, standard_error=0.1).tables["lambda"].iloc[0]
    for found in (
        rs.lambda_(Z.to_numpy(), 0.1),
        rs.lambda_(np.tanh(Z).iloc[:, ::-1], np.full((3, 3), 0.1), correlations=True),
    ):
        assert found[:5] == pytest.approx(expected.tolist())
        assert found.probabilities.mean() == pytest.approx(found.lambda_)


def test_kappa_of_labels_or_of_counts():
    first, second = np.random.default_rng(0).choice(["a", "b", "c"], (2, 200))
    second[:80] = first[:80]
    expected, counts = cohen_kappa_score(first, second), pd.crosstab(first, second, margins=True)
    assert rs.kappa([*first, None], [*second, "a"]) == pytest.approx(expected)
    assert rs.kappa(counts) == pytest.approx(expected)
    assert rs.kappa(counts.iloc[:3, 2::-1]) == pytest.approx(expected)
    found = rs.lambda_and_kappa(counts, resamples=0).tables["raters"]["kappa"].item()
    assert found == pytest.approx(expected)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rs.lambda_(Z[:2], 0.1), "should be square"),
        (lambda: rs.lambda_(Z, -1), "0 or more"),
        (lambda: rs.lambda_(Z * 3, 0.1, correlations=True), "needs a correlation"),
        (lambda: rs.lambda_([["a", "b"], ["c", "d"]], 0.1), "numbers alone"),
        (lambda: rs.kappa(["a", "a"], ["a", "a"]), "undefined"),
        (lambda: rs.kappa([1, 2], [1]), "same length"),
        (lambda: rs.kappa(Z), "not a count"),
        (lambda: rs.agreement(Z), "from 2 to 6 matrices"),
        (lambda: rs.agreement([Z, Z], samples=[Z, Z, Z]), "one for each"),
        (lambda: rs.agreement([Z, Z], statistics="edges"), "statistics"),
    ],
)
def test_bad_input_raises_one_kind_of_error(call, message):
    with pytest.raises(rs.InputError, match=message):
        call()
