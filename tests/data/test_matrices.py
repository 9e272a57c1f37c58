"""What stands around, above and beside the numbers of a matrix."""

import numpy as np
import pytest

from reproscope.data.errors import InputError

GENES = ["TP53", "BRCA1", "EGFR", "MYC", "ESR1", "ERBB2", "GATA3", "PTEN"]
VALUES = np.random.default_rng(0).integers(100, 999, (8, 3)) / 100


def table(header="gene,a,b,c", before="", after="", ids=GENES):
    """`before` and `after` are further cells of each row, in which {} is its number."""
    rows = [
        f"{name},{before.format(i)}{','.join(map(str, VALUES[i]))}{after.format(i)}\n"
        for i, name in enumerate(ids)
    ]
    return "".join([f"{header}\n" if header else "", *rows])


def turned(corner, features, samples, extra=("", "")):
    rows = [f"{name},{extra[1]}" + ",".join(["1.5"] * len(features)) for name in samples]
    return "\n".join([f"{corner},{extra[0]}" + ",".join(features), *rows])


SAME = {
    "title": "Table S1\n\n" + table(),
    "title with commas": "Table S1. Expression, in TPM, of genes, by sample\n" + table(),
    "title with a number": "Experiment 3,2024,,\n" + table(),
    "Excel's separator line": "sep=,\n" + table(),
    "merged cells above": ",control,,treated\n" + table(),
    "commented header": "# made by a tool\n" + table("#gene,a,b,c"),
    "R's short header": table("a,b,c"),
    "separator ends each row": table(after=","),
    "footnotes": table() + "\nSource: our lab,,,\nn = 8,,,\n* approximate\n",
    "totals": table() + "Total,9,9,9\n",
    "statistics": table() + "Min,1,1,1\nMax,9,9,9\nMean,5,5,5\nSD,1,1,1\nLibrary size,9,9,9\n",
    "HTSeq's counters": table() + "__no_feature,9,9,9\n__ambiguous,1,1,1\n",
    "STAR's counters": "gene,a,b,c\nN_unmapped,9,9,9\nN_noFeature,1,1,1\n" + table(""),
    "pandas' name of the index": "sample,a,b,c\ngene,,,\n" + table(""),
    "a row of dashes": "gene,a,b,c\n-,-,-,-\n" + table(""),
    "rows about samples": "gene,a,b,c\nage,55,60,71\nsex,M,F,F\nbatch,1,1,2\n" + table(""),
    "pandas' index, twice": table(",Unnamed: 0,gene,a,b,c", ids=range(8), before="{0},G{0},"),
    "R's row numbers": table('"","X","a","b","c"', ids=range(1, 9), before="G{},"),
    "a word beside the samples": table("gene,a,b,c,call", after=",P"),
    "a total beside the samples": table("gene,a,b,c,Total", after=",2{}.5"),
    "a group's mean": table("gene,a,b,c,mean_ctrl", after=",2.{}"),
    "detection p-values": table("gene,a,b,c,a.Detection Pval", after=",0.0{}"),
}


@pytest.mark.parametrize("case", SAME)
def test_only_the_measurements_are_taken(load, case):
    matrix = load(SAME[case])
    assert matrix.samples == ["a", "b", "c"]
    assert matrix.features in (GENES, [f"G{i}" for i in range(8)])
    np.testing.assert_array_equal(matrix.values, VALUES)


@pytest.mark.parametrize(
    "title",
    [
        *("Entrez_Gene_Id", "ENTREZID", "entrezgene_id", "GeneID", "EG_ID", "Length", "len"),
        *("Length (bp)", "Exonic.gene.length", "gene_size", "start_position", "MW [kDa]"),
        *("percentage_gene_gc_content", "N.Proteotypic.Sequences", "Coverage [%]"),
    ],
)
def test_a_numeric_annotation_is_no_sample(load, title):
    for text in (table(f"gene,{title},a,b,c", "71{},"), table(f"gene,a,b,c,{title}", "", ",71{}")):
        matrix = load(text)
        assert matrix.samples == ["a", "b", "c"]
        assert any(title in str(note) for note in matrix.notes)


@pytest.mark.parametrize(
    "names",
    [
        *("SD,HFD,LFD", "mRNA,Protein,Ribo", "GC_1,GC_2,Len_1", "mean_liver,mean_lung,mean_skin"),
        *("full_length,short,empty", "low_coverage_1,b,c", "0,6,12", "N,T,X"),
    ],
)
def test_samples_with_treacherous_names_stay(load, names):
    assert load(table(f"gene,{names}")).samples == names.split(",")


def test_what_is_left_out_is_counted(load):
    notes = load("Table S1\n" + table() + ",1,2,3\nTotal,9,9,9\n").notes
    assert list(map(str, notes)) == [
        "Passed over 1 line above the table.",
        "Left out 1 row (no identifier): line 11.",
        "Left out 1 row (totals, not features): Total.",
    ]


def test_the_gene_max_is_no_statistic(load):
    assert load(table(ids=[*GENES[:7], "MAX"]) + "Total,9,9,9\n").features[-1] == "MAX"


def test_identifiers_stay_as_written(load):
    ids = ["NA", "007", "1e5", "TRUE", "2-Sep", "nan", "=A1", "null"]
    assert load(table(ids=ids)).features == ids


def test_numbers_can_name_samples_under_any_title(load):
    assert load(table("Transcript cluster,101,205,17")).samples == ["101", "205", "17"]
    assert load(table("")).features == GENES


def test_one_sample_is_a_matrix(load):
    matrix = load("gene,liver\nTP53,1.5\nMYC,2\n", kind="matrix")
    assert (matrix.samples, matrix.values.tolist()) == (["liver"], [[1.5], [2]])
    salmon = load("Name\tLength\tEffectiveLength\tTPM\tNumReads\nT1\t900\t750.5\t1.5\t30\n")
    assert (salmon.samples, salmon.values.tolist()) == (["study"], [[1.5]])


MICE = [f"mouse_{i}" for i in range(4)]


@pytest.mark.parametrize(
    ("corner", "features", "samples"),
    [
        ("", GENES, ["a", "b", "c"]),
        ("", GENES, ["WT1", "WT2", "KO1"]),
        ("", [f"RPL{n}" for n in range(3, 40)], ["CD4", "CD14", "CD19"]),
        ("gene", GENES, ["GSM1", "GSM2", "GSM3"]),
        ("", [f"{1000 + i}_at" for i in range(5)], list("abcdefg")),
        ("", ["glucose", "lactate", "alanine"], MICE),
        ("id", [str(1100 + 2 * i) for i in range(60)], ["a", "b", "c"]),
    ],
)
def test_samples_in_rows_are_recognised(load, corner, features, samples):
    matrix = load(turned(corner, features, samples))
    assert (matrix.features, matrix.samples) == (features, samples)


@pytest.mark.parametrize("samples", ["ctrl,ko,oe", "WT1,WT2,KO1", "CD4,CD14,CD19"])
def test_a_few_samples_that_spell_genes_do_not_turn_the_table(load, samples):
    lipids = [f"PC 3{n}:1" for n in range(8)]
    assert load(table(f",{samples}", ids=lipids)).features == lipids


def test_columns_before_the_genes_describe_the_samples(load):
    genes = [*GENES, "AKT1", "KRAS"]
    matrix = load(turned("sample", genes, MICE, ("group,age,purity,", "x,55,0.7,")))
    assert matrix.features == genes
    assert list(matrix.sheet.table) == ["sample", "group", "age", "purity"]


def test_an_unclear_orientation_is_asked_for(load):
    wide = turned("", [f"v{i}x" for i in range(200)], ["a", "b", "c"])
    panel = turned("", GENES[:5], list("abcdefghij"))
    for text in (wide, panel, table("Sample,a,b,c", ids=list("pqrstuvw"))):
        with pytest.raises(InputError, match="Set orientation"):
            load(text)
    assert load(wide, orientation="samples in rows").samples == ["a", "b", "c"]


def test_each_guess_can_be_overridden(load):
    text = table("gene,probe,a,b,c", "p{},")
    assert load(text, id_column="PROBE").features[0] == "p0"
    assert load(text, annotation_columns=("b",)).samples == ["a", "c"]
    assert load(table("gene,Total,x,y"), measured_columns=("Total",)).samples == ["Total", "x", "y"]
    assert load(table("gene,a,x1,x2"), sample_columns=("x*",)).samples == ["x1", "x2"]
    assert load(table(), header_line=2, id_column="TP53").features == GENES[1:]
    assert load(table(), orientation="samples in rows").samples == GENES
    assert load(table(), kind="ranked list", score_column="b").score_column == "b"
    assert load("gene;x,a\nTP53;y,1\n", separator="comma", kind="matrix").features == ["TP53;y"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("\n,,\n \n", "is empty"),
        ("gene,a,b\n", "no rows of data"),
        (bytes(range(256)), "not a table"),
        (table("gene,a,b,a"), "more than one sample called a"),
        (table() + "FOS,1,high,3\n", 'line 10, column b: "high" is not a number'),
        (table() + "FOS;01.Mai;1;2\n", "line 10"),
        (table() + "FOS,1", r"line 10 \(FOS\) has 2 cells.*cut short"),
        (table() + "FOS,1,5,2,3\n", "line 10.*has 5 cells"),
        (table() + '"FOS,1,2,3\nJUN,1,2,3\n', "line 10: a quotation mark"),
        (table("gene,1,2,3") + table("gene,4,5,6"), "line 10: a second header"),
        ("a,b,c\n1.5,2.5,1.1\n0.2,3.5,4.1\n7.5,1.1,2.2\n", "no column of identifiers"),
        ("ctrl,ko,oe\n720,5,8\n3,9,1\n437,2,2\n", "no column of identifiers"),
        ("gene,a,,gene,b\nTP53,1,,MYC,2\nMYC,3,,TP53,4\n", "side by side"),
        ("gene,a,b\nTP53,NA,\nMYC,,NA\n", "every value is missing"),
        ("<!DOCTYPE html>\n<html>\n", "web page"),
        ("version https://git-lfs.github.com/spec/v1\nsize 12\n", "Git LFS"),
        ('{"a": [1,2,3]}', "JSON"),
        ("%%MatrixMarket matrix\n9 9 1\n1 1 1\n", "Matrix Market"),
    ],
)
def test_bad_input_is_named(load, content, message):
    with pytest.raises(InputError, match=message) as refusal:
        load(content, kind="matrix")
    assert "study.txt" in str(refusal.value)
