from statistics import NormalDist

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score, confusion_matrix

from reproscope.compute.kappa.inputs import read_ratings
from reproscope.compute.kappa.specification import LambdaKappa, Power
from reproscope.compute.kappa.stats.raters import measures
from reproscope.compute.kappa.stats.simulation import UNITS, power_curve, rater_tables
from reproscope.data.errors import InputError


def test_kappa_is_scikit_learns():
    first, second = np.random.default_rng(0).integers(4, size=(2, 200))
    second[:80] = first[:80]
    found = measures(confusion_matrix(first, second)[None]).iloc[0]
    assert found["kappa"] == pytest.approx(cohen_kappa_score(first, second))
    assert found["p0"] == pytest.approx((first == second).mean())


def test_lambda_of_a_table_by_hand():
    def beats(own, rival):
        return NormalDist().cdf((own - rival) / np.sqrt(2 * own * rival / (own + rival)))

    expected = (beats(20, 5) * beats(20, 10) + beats(15, 10) * beats(15, 5)) / 2
    assert measures(np.array([[[20, 5], [10, 15]]]))["lambda"].item() == pytest.approx(expected)


@pytest.mark.parametrize(
    "text",
    [
        "20 5\n0 15",
        "\n20,5\r\n\r\n0,15\r\n",
        "Two doctors\n\tyes\tno\nyes\t20\t5\nno\t0\t15\n",
        '"";"No";"Yes"\n"yes";5,0;20,0\n"no";15,0;0,0',
        "x,yes,no,Total\nyes,20,5,25\nno,0,15,15\nTotal,20,20,40",
        "x,yes,no,Grand Total\nyes,20,5,25\nno,0,15,15\nGrand Total,20,20,40",
        "x,no,yes,All\nyes,5,20,25\nno,15,0,15\nAll,20,20,40",
        "20 5 25\n0 15 15\n20 20 40",
        "\t1\t2\n1\t20\t5\n2\t0\t15",
        "Grade,1,2\n1,20,5\n2,0,15",
        "x,yes,no\nyes,20,5\nno,,15",
        ",Neg,Pos\nYes,5,20\nNo,15,0",
        "   1  2\n1 20  5\n2  0 15",
    ],
)
def test_a_table_as_people_paste_it(text):
    assert read_ratings(text).counts.tolist() == [[20, 5], [0, 15]]


@pytest.mark.parametrize(
    ("text", "said", "caution"),
    [
        (",Pos,Neg\nNo,5,20\nYes,15,0", "by their meaning: No = Neg and Yes = Pos", False),
        (",ill,well\ncase,5,20\ncontrol,15,0", "by position: case = ill and control = well", True),
        (",a,b\na,5,\nb,1,7", "1 blank cell taken as 0", False),
    ],
)
def test_whatever_is_assumed_is_said(files, text, said, caution):
    result = files.run(LambdaKappa(table=text, resamples=0))
    assert said in " ".join(result.account)
    assert (said in " ".join(result.summary)) == caution


def test_a_category_called_all_is_no_total():
    found = read_ratings("x,AML,CML,ALL\nAML,9,1,2\nCML,0,8,1\nALL,3,0,7")
    assert (found.rows, found.counts.sum()) == (["AML", "CML", "ALL"], 31)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 2 3\n4 5 6", "should be square"),
        ("words", "should be square"),
        ("1 2\n-3 4", "“-3”, which is not a count"),
        ("1 2.5\n3 4", "not a count"),
        ("9 0\n0 0", "undefined"),
        ("x,a,b\na,1,2\nc,3,4", "same names"),
        ("1,046 5\n3 1,200", "should be square"),
    ],
)
def test_a_bad_table_is_explained(text, message):
    with pytest.raises(InputError, match=message):
        read_ratings(text)


@pytest.mark.parametrize("skew", [0, 1, 2])
def test_simulated_tables_keep_their_totals_and_span_the_range(skew):
    tables = rater_tables(7, skew, np.random.default_rng(0))
    shares = 1 / np.arange(1, 8) ** skew
    assert len(tables) == 10_000
    for axis in (1, 2):
        assert np.abs(tables.sum(axis) - UNITS * shares / shares.sum()).max() <= 1
    found = measures(tables)
    assert found["p0"].max() == 1
    assert found["p0"].min() == pytest.approx(max(0, 2 * shares[0] / shares.sum() - 1), abs=0.01)
    assert (found["kappa"] <= found["p0"]).all()


def test_power_runs_from_its_level_to_one():
    curve = power_curve((Power(), 400, 0), 40).set_index("difference")["power"]
    assert curve[0] == pytest.approx(0.05, abs=0.04)
    assert curve[0.5] == 1
