import numpy as np
import pandas as pd
import pytest

from reproscope.data.content import Sheet
from reproscope.data.errors import InputError
from reproscope.data.notes import sentences
from reproscope.data.samples.join import join_sheet
from reproscope.data.samples.labels import as_numbers, unify_labels
from reproscope.data.samples.names import conditions_from_names
from reproscope.data.samples.roles import find_column


def joined(samples, names, key="sample", **columns):
    sheet = Sheet(table=pd.DataFrame({"sample": names, **columns}), sample_column=key)
    return join_sheet(samples, sheet, matrix_name="m.csv", sheet_name="s.csv")


@pytest.mark.parametrize(
    "spelling",
    [
        *("{}-a", "X{}.a", " {}-A ", "{}_a", "{}-a.CEL.gz", "LFQ intensity {}-a"),
        *("/data/{}-aAligned.sortedByCoord.out.bam", "C:\\runs\\{}-a.sorted.bam"),
        "out/{}-a/accepted_hits.bam",
    ],
)
def test_samples_match_however_tools_respell_them(spelling):
    samples, names = [spelling.format(n) for n in (1, 2, 11)], ["11-a", "1-a", "2-a"]
    assert joined(samples, names).table["sample"].tolist() == ["1-a", "2-a", "11-a"]
    assert joined(names, samples).table["sample"].tolist() == [samples[i] for i in (2, 0, 1)]


@pytest.mark.parametrize(("sample", "name"), [("CD4+", "CD4-"), ("1_11", "11_1"), ("s1", "s10")])
def test_near_names_are_not_matched(sample, name):
    assert joined(["a", sample], ["a", name]).table.index.tolist() == [0]


def test_a_loose_spelling_must_be_unambiguous():
    assert joined(["a", "x.1"], ["a", "x-1", "x_1"]).table.index.tolist() == [0]


def test_unmatched_names_are_shown_from_both_sides():
    account = sentences(joined(["a", "control_7"], ["a", "contrl_7"]).notes)
    assert "left out for having no row in s.csv: control_7 (nearest: contrl_7)." in account[1]
    assert account[2] == "s.csv: 1 sample not in m.csv: contrl_7 (nearest: control_7)."
    with pytest.raises(InputError, match=r"No column of s.csv.*liver1 \(nearest: lever1\)"):
        joined(["liver1"], ["lever1"])


def test_whichever_column_names_the_samples_is_used():
    assert joined(["GSM2", "GSM1"], ["a", "b"], accession=["GSM1", "GSM2"]).key == "accession"


def test_a_sample_listed_twice_must_agree_with_itself():
    assert len(joined(["a"], ["a", "a"], group=["x", "X"]).table) == 1
    with pytest.raises(InputError, match=r"lists sample a 2 times.*column group"):
        joined(["a"], ["a", "a"], group=["x", "y"])


def test_labels_without_names_follow_the_order_of_the_matrix():
    assert joined(["b", "a"], ["", ""], key=None, label=["x", "y"]).table["label"][0] == "x"
    with pytest.raises(InputError, match="1 label and no sample names"):
        joined(["b", "a"], [""], key=None)


def test_conditions_that_differ_in_case_or_spacing_are_one():
    labels = ["Lum A", "Lum A", "luma", "LUM\xa0A ", "ER+", "ER-", "NA"]
    unified, account = unify_labels(pd.Series(labels, name="subtype"))
    assert unified.tolist() == ["Lum A"] * 4 + ["ER+", "ER-", ""]
    assert len(account) == 1


def test_columns_are_found_in_any_spelling():
    table = pd.DataFrame(columns=["Sample ID", "Cell.Type"])
    assert find_column(table, "cell_type", sheet_name="s") == "Cell.Type"
    with pytest.raises(InputError, match=r"Sample ID and Cell\.Type"):
        find_column(table, "age", sheet_name="s")


def test_a_column_is_numbers_or_categories():
    np.testing.assert_array_equal(as_numbers(pd.Series(["55,5", "", "60"])), [55.5, np.nan, 60])
    assert as_numbers(pd.Series(["I", "II", "3"])) is None
    with pytest.raises(InputError, match='">89"'):
        as_numbers(pd.Series(["55", "60", ">89"], name="age"))


@pytest.mark.parametrize(
    "layout", ["{}_{}", "{}{}", "{}-rep{}", "/x/{}_{}.sorted.bam", "{1}_{0}", "m{1}_{0}_lane{1}"]
)
def test_conditions_are_proposed_from_names(layout):
    names = [layout.format(group, n) for n, group in enumerate(["wt", "wt", "ko", "ko"])]
    assert conditions_from_names(names) == ["wt", "wt", "ko", "ko"]


def test_a_replicate_number_is_never_the_condition():
    names = ["liver_1", "liver_2", "brain_1", "brain_2", "heart_1", "heart_2", "colon_1"]
    assert conditions_from_names(names) == [name[:-2] for name in names]
    paired = [f"p{n}_{tissue}" for n in range(4) for tissue in ("tumour", "normal")]
    assert conditions_from_names(paired) == ["tumour", "normal"] * 4


@pytest.mark.parametrize(
    "layout",
    [
        "{0}_counts",
        "{0}.genes.results",
        "{0}_S{1}_L001_R1_001",
        "[{1}] {0}.raw.PG.Quantity",
        "Abundance: F{1}: {0}",
    ],
)
def test_decorated_names_meet_plain_ones_either_way(layout):
    plain = ["ctrl-1", "ctrl-10", "ko-1", "ko-1-b"]
    long = [layout.format(name.replace("-", "_"), 3 * n) for n, name in enumerate(plain)]
    assert joined(long, plain[::-1]).table["sample"].tolist() == plain
    assert joined(plain, long[::-1]).table["sample"].tolist() == long


def test_a_part_of_a_name_that_could_be_either_is_no_match():
    with pytest.raises(InputError, match="No column"):
        joined(["ctrl_1", "ctrl_2", "ko_1", "ko_2"], ["1", "2"])
