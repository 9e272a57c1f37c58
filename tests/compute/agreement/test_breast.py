"""The real example against values that were computed in R."""

import numpy as np
import pandas as pd
import pytest

from reproscope.compute.agreement.examples import BREAST
from reproscope.compute.agreement.options import STATISTICS
from reproscope.compute.agreement.specification import Pathways
from tests import files as test_files
from tests.files import FIXTURES, Files


@pytest.fixture(scope="module")
def breast(tmp_path_factory):
    files = Files(tmp_path_factory.mktemp("breast"))
    example = files.example(BREAST)

    def run(by_study=({}, {}), **changes):
        studies = [
            s.model_copy(update=own) for s, own in zip(example.studies, by_study, strict=True)
        ]
        return files.run(
            example.model_copy(update={"resamples": 0, "studies": tuple(studies)} | changes)
        )

    run.files, run.example = files, example
    return run


def assert_matches(result, fixture):
    expected = pd.read_csv(FIXTURES / fixture, index_col=0).rename({"all genes": "all-genes"})
    z = result.tables["preservation"]
    z = z.assign(cell="z_" + z["row_condition"] + "_" + z["column_condition"])
    found = result.tables["pathways"].set_index("pathway")
    found = found.join(z.pivot(index="pathway", columns="cell", values="z"))
    np.testing.assert_allclose(found.loc[expected.index, expected.columns], expected, atol=1e-4)


def test_pearson_and_all_genes(breast):
    result = breast(pathways=Pathways(collections=("hallmark",), all_genes=True))
    assert len(result.tables["pathways"]) == 48
    assert_matches(result, "breast_hallmark_pearson.csv")


def test_partial_spearman(breast):
    result = breast([{"correlation": "spearman", "covariates": (c,)} for c in ("Age", "cohort")])
    assert_matches(result, "breast_hallmark_partial_spearman.csv")
    assert any("13 samples left out for having no age" in line for line in result.account)


@pytest.mark.parametrize("statistic", STATISTICS)
def test_wgcna(breast, statistic):
    expected = pd.read_csv(FIXTURES / "wgcna_preservation.csv")
    found = expected.merge(breast(statistic=statistic).tables["preservation"])
    assert len(found) == 16
    np.testing.assert_allclose(np.tanh(found["z"]), found[statistic], atol=1e-4)


def test_row_and_column_order_change_nothing(breast):
    matrix = pd.read_csv(test_files.BREAST / "microarray.csv.gz", index_col=0, dtype=str)
    sheet = pd.read_csv(test_files.BREAST / "microarray.samples.csv", index_col=0)
    shuffled = {
        "matrices": (
            breast.files.write("m.csv", matrix.sample(frac=1, random_state=0).iloc[:, ::-1]),
        ),
        "sheet": breast.files.write("s.csv", sheet.sample(frac=1, random_state=0)),
    }
    found, expected = breast(({}, shuffled), resamples=20), breast(resamples=20)
    pd.testing.assert_frame_equal(
        found.tables["pathways"], expected.tables["pathways"], check_exact=True
    )


def test_either_study_can_be_the_reference(breast):
    turned = breast(studies=breast.example.studies[::-1]).tables["pathways"].set_index("pathway")
    found = breast(reference="b").tables["pathways"].set_index("pathway")
    columns = ["lambda", "benchmark_lambda"]
    np.testing.assert_allclose(found[columns], turned.loc[found.index, columns], atol=1e-4)


def test_three_studies_multiply_their_pairs(breast):
    a, b = breast.example.studies
    one = Pathways(collections=("hallmark",), picked=("p53 pathway",))
    pair, itself, three = (
        breast(studies=studies, pathways=one).arrays["pairing"]
        for studies in [(a, b), (b, b), (a, b, b)]
    )
    assert itself == pytest.approx(1)
    assert three == pytest.approx(pair**2, abs=1e-5)


def test_the_findings_do_not_hang_on_the_seed(breast):
    results = [breast(resamples=1000, seed=seed) for seed in (1, 2)]
    found = [(result.tables["pathways"]["verdict"] != "none").sum() for result in results]
    assert min(found) >= 20 and np.ptp(found) <= 5
    table, conditions = (results[0].tables[name] for name in ("pathways", "conditions"))
    assert table["random_lambda"].mean() == pytest.approx(0.21, abs=0.02)
    means = conditions.groupby("condition").mean(numeric_only=True)
    lead = means.loc["LumA"] - means.loc["Her2"]  # 419 samples against 46
    assert lead["pairing_probability"] > 0.35 and lead["equal_size_probability"] < 0.1
    assert "shared_samples" not in results[0].tables


def test_the_edge_interval_is_narrower_than_the_honest_one(breast):
    table = breast(resamples=100, edge_interval=True).tables["pathways"]
    narrower = table.eval("edge_ci_high - edge_ci_low < ci_high - ci_low")
    assert narrower.mean() > 0.8
    assert table.eval("edge_ci_low <= `lambda` <= edge_ci_high").mean() > 0.9
