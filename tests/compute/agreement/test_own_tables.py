import numpy as np
import pandas as pd
import pytest

from reproscope.compute.agreement.stats.pairing import pairing
from reproscope.compute.tables.specification import AgreementOfTables
from reproscope.data.errors import InputError

NAMES = ["liver", "lung", "skin"]
Z = pd.DataFrame([[0.5, 0.4, 0.1], [0.3, 0.45, 0.2], [0.1, 0.35, 0.3]], NAMES, NAMES)


@pytest.mark.parametrize(
    ("name", "error", "published"),
    [
        ("transcriptome_r.csv", 0.00015, {"lambda": 0.5, "benchmark_lambda": 1}),
        (
            "neuroactive_hsa04080_r.csv",
            (130 * 129 / 2 - 3) ** -0.5,
            {"lambda": 0.682, "variance": 0.012},
        ),
    ],
)
def test_published_matrices_give_their_published_values(testdata, files, name, error, published):
    source = files.add(testdata / "lambda_published" / name)
    result = files.run(
        AgreementOfTables(preservation=source, correlations=True, standard_error=error)
    )
    assert result.tables["lambda"].iloc[0][list(published)].to_dict() == pytest.approx(
        published, abs=1e-3
    )


def test_conditions_are_matched_by_name_in_the_matrix_and_its_errors(files):
    errors = Z / 4
    result = files.run(
        AgreementOfTables(
            preservation=files.write(
                "z.csv", Z.iloc[:, ::-1].add_suffix("-B").add_suffix("-A", axis=0)
            ),
            standard_errors=files.write("s.csv", errors.iloc[[1, 2, 0], [2, 0, 1]]),
        )
    )
    expected = pairing(Z.to_numpy()[None], errors.to_numpy() ** 2).lambda_
    assert result.tables["lambda"]["lambda"].item() == pytest.approx(expected)


@pytest.mark.parametrize(
    "text",
    [
        Z.to_csv(sep="\t"),
        Z.to_string(),
        Z.to_csv(sep=";", decimal=","),
        Z.to_csv(header=False, index=False),
    ],
)
def test_a_pasted_matrix_gives_what_its_file_gives(files, text):
    pasted = files.run(AgreementOfTables(pasted=text, standard_error=0.1))
    saved = files.run(AgreementOfTables(preservation=files.write("z.csv", Z), standard_error=0.1))
    pd.testing.assert_frame_equal(pasted.tables["lambda"], saved.tables["lambda"])


def test_two_tables_of_units(files):
    rng = np.random.default_rng(0)
    a = pd.DataFrame(rng.normal(size=(60, 3)), [f"edge{n}" for n in range(60)], NAMES)
    b = a + rng.normal(0, 3, a.shape)
    units = files.write("a.csv", a), files.write("b.csv", b.iloc[::-1, ::-1])
    found = files.run(AgreementOfTables(units=units)).tables["lambda"].iloc[0]
    z = np.arctanh(np.corrcoef(a.T, b.T)[None, :3, 3:])
    assert found["lambda"] == pytest.approx(pairing(z, 1 / 57).lambda_)
    assert found["edge_ci_low"] < found["lambda"] < found["edge_ci_high"]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (Z[:2], "should be square"),
        (Z.mask(Z == 0.45), "no number in row lung, column lung"),
        (Z.rename(columns={"lung": "heart"}), "Give both the same names"),
        (Z * 3, "not correlations"),
    ],
)
def test_a_bad_matrix_is_explained(files, table, message):
    source = files.write("z.csv", table)
    with pytest.raises(InputError, match=message):
        files.run(AgreementOfTables(preservation=source, correlations=True, standard_error=0.1))
