"""Square tables as people paste them."""

import numpy as np
import pytest

from reproscope.data.errors import InputError
from reproscope.data.reading.labelled import read_labelled

WORDS, GRADES = ["No", "Yes"], ["1", "2"]


@pytest.mark.parametrize(
    ("text", "rows", "columns"),
    [
        ("20 5\n10 15", None, None),
        ("20, 5\r\n10, 15\r\n", None, None),
        ("No,Yes\n20,5\n10,15", None, WORDS),
        ("No 20 5\nYes 10 15", WORDS, None),
        ("1,20,5\n2,10,15", GRADES, None),
        ("Grade,1,2\n1,20,5\n2,10,15", GRADES, GRADES),
        (",1,2\n1,20,5\n2,10,15", GRADES, GRADES),
        ("1 2\n1 20 5\n2 10 15", GRADES, GRADES),
        ("Score;1;2+\n1;20;5\n2+;10;15", ["1", "2+"], ["1", "2+"]),
        ("\tPos\tNeg\nNo\t20\t5\nYes\t10\t15", WORDS, ["Pos", "Neg"]),
        ("     b\na     No Yes\n  No  20   5\n  Yes 10  15\n", WORDS, WORDS),
        ("| | No | Yes |\n|---|--:|--:|\n| No | 20 | 5 |\n| Yes | 10 | 15 |", WORDS, WORDS),
        (
            "Table 1\n,No,Yes,Total\nNo,20,5,25\nYes,10,15,25\nTotal,30,20,50\nOur data",
            WORDS,
            WORDS,
        ),
        ("Grade,1,2,Sum\n1,20,5,25\n2,10,15,25\nSum,30,20,50", GRADES, GRADES),
        ('"","No","Yes"\n"No",20.0,5.0\n"Yes",10.0,15.0', WORDS, WORDS),
        ("20,0 5,0\n10,0 15,0", None, None),
    ],
)
def test_names_are_told_from_values(text, rows, columns):
    table = read_labelled(text, "The table")
    assert (table.rows, table.columns) == (rows, columns)
    assert table.values.tolist() == [[20, 5], [10, 15]]


def test_blank_cells_are_missing():
    table = read_labelled("Grade,1,2,3\n1,20,,1\n2,,15,\n3,0,2,9", "The table")
    np.testing.assert_array_equal(table.values, [[20, np.nan, 1], [np.nan, 15, np.nan], [0, 2, 9]])


def test_commas_are_thousands_in_counts_and_decimals_elsewhere():
    assert read_labelled("1,200\t5\n3\t40", "The table", counts=True).values[0, 0] == 1200
    assert read_labelled(";a;b\na;0,9;-0,1\nb;0,2;1", "The table").values[0, 1] == -0.1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" \n", "is empty"),
        ("hello", "0 rows"),
        ("1 2 3\n4 5 6\n7 8", "3 rows, with 2 and 3 numbers"),
        (",a,b\na,1,x\nb,3,4", "row a, column b: “x” is not a number"),
        ("a b c d\n1 2\n3 4", "first row names a, b, c and d"),
    ],
)
def test_what_is_wrong_is_named(text, message):
    with pytest.raises(InputError, match=message):
        read_labelled(text, "The table")
