"""Ranked lists, gene sets and sample sheets."""

import io

import numpy as np
import openpyxl
import pytest

from reproscope.data.errors import InputError
from reproscope.data.reading.scores import REVERSED_RANK, SIGNED_P, UNSIGNED_P
from reproscope.data.spreadsheet import to_csv

GENES = ["TP53", "BRCA1", "EGFR", "MYC", "ESR1", "ERBB2", "GATA3", "PTEN"]


@pytest.mark.parametrize(
    ("header", "row", "score"),
    [
        (",baseMean,log2FoldChange,lfcSE,stat,pvalue,padj", "9,-1,1,-2,.1,.2", "stat"),
        (",baseMean,log2FoldChange,lfcSE,stat,pvalue,padj", "9,-1,1,2,.1,.2", "log2FoldChange"),
        (",logFC,AveExpr,t,P.Value,adj.P.Val,B", "-1,5,-2,.1,.2,3", "t"),
        (",logFC,logCPM,F,PValue,FDR", "-1,5,4,.1,.2", "logFC"),
        (",p_val,avg_log2FC,pct.1,pct.2,p_val_adj", ".1,-1,.5,.5,.2", "avg_log2FC"),
        ("gene,KO_vs_WT_padj,KO_vs_WT_log2FC", ".1,1.5", "KO_vs_WT_log2FC"),
        ("gene,-log10(p),Difference", "3,1.5", "Difference"),
        ("gene,rank,score", "1,0.5", "score"),
        ("gene,rank", "1", REVERSED_RANK),
        ("gene,ttest_pvalue", ".1", UNSIGNED_P),
        ("gene,p.adjust", ".1", UNSIGNED_P),
    ],
)
def test_the_default_score_is_high_at_the_top(load, header, row, score):
    assert load("\n".join([header, *(f"{gene},{row}" for gene in GENES)])).score_column == score


def test_p_of_zero_ranks_first_but_is_finite(load):
    text = "gene,logFC,pvalue\nTP53,2,0\nMYC,-1,0\nEGFR,1,1e-300\nPTEN,-3,0.01\n"
    ranked = load(text, score_column=SIGNED_P)
    np.testing.assert_allclose(ranked.scores[SIGNED_P], [301, -301, 300, -2])
    assert any("2 infinite values" in str(note) for note in ranked.notes)
    assert load("TP53\tInf\nMYC\t5\nEGFR\t-Inf\n").scores["V2"].tolist() == [6, 5, -6]


@pytest.mark.parametrize("title", ["", "gene\n", "top_hits\n", "My best genes\n"])
def test_bare_names_are_ranked_by_their_order(load, title):
    ranked = load(title + "\n".join(GENES))
    assert (ranked.features, ranked.score_column) == (GENES, None)


SETS = {"hypoxia": GENES[:5], "cycle": GENES[4:]}
PAIRS = [(name, gene) for name, genes in SETS.items() for gene in genes]
LAYOUTS = {
    "GMT": "".join("\t".join([name, "na", *genes]) + "\n" for name, genes in SETS.items()),
    "GMT, no descriptions": "".join(",".join([n, *genes]) + "\n" for n, genes in SETS.items()),
    "Enrichr": "".join(f"{n}\t\t" + ",1.0\t".join(genes) + ",1.0\n" for n, genes in SETS.items()),
    "GMX": "hypoxia\tcycle\nna\tna\n"
    + "".join(map("{}\t{}\n".format, GENES, [*GENES[4:], ""], strict=False)),
    "pairs": "".join(f"{name},{gene}\n" for name, gene in PAIRS),
    "pairs, genes first": "gene;pathway\n" + "".join(f"{gene};{name}\n" for name, gene in PAIRS),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_sets(load, layout):
    sets = load(LAYOUTS[layout], kind="gene sets")
    assert dict(zip(sets.names, sets.members, strict=True)) == SETS


@pytest.mark.parametrize("between", ["\n", ", "])
def test_a_bare_list_is_one_set(load, between):
    sets = load(between.join(GENES), "mine.txt", kind="gene sets")
    assert (sets.names, sets.members) == (["mine"], [GENES])


def test_two_sets_may_not_share_a_name(load):
    with pytest.raises(InputError, match="two different sets called A"):
        load("A\tna\tTP53\tMYC\nA\tna\tEGFR\n", "sets.gmt")


GEO = """!Series_title\t"A study"
!Sample_title\t"one"\t"two"\t"three"
!Sample_geo_accession\t"GSM1"\t"GSM2"\t"GSM3"
!Sample_characteristics_ch1\t"tissue: liver"\t"age: 60"\t"Tissue: lung"
!Sample_characteristics_ch1\t"age: 55"\t""\t"time: 10:30"
!series_matrix_table_begin
"ID_REF"\t"GSM1"\t"GSM2"\t"GSM3"
{}!series_matrix_table_end
"""


def test_geo_characteristics_go_by_their_keys(load):
    sheet = load(GEO.format('"1007_s_at"\t1.5\t2\tnull\n')).sheet.table
    assert sheet[["tissue", "age", "time"]].to_numpy().tolist() == [
        ["liver", "55", ""],
        ["", "60", ""],
        ["lung", "", "10:30"],
    ]


def test_a_series_matrix_without_rows_is_a_sheet(load):
    sheet = load(GEO.format(""))
    assert sheet.table[sheet.sample_column].tolist() == ["GSM1", "GSM2", "GSM3"]
    with pytest.raises(InputError, match="supplementary files"):
        load(GEO.format(""), kind="matrix")


def test_files_that_state_their_length_are_checked(load):
    with pytest.raises(InputError, match="cut short"):
        load(GEO.format("p1\t1\t2\t3\n").removesuffix("!series_matrix_table_end\n"))
    with pytest.raises(InputError, match="announces 3 rows"):
        load("#1.2\n3\t2\nName\tDescription\ta\tb\nTP53\tna\t1\t2\n")
    with pytest.raises(InputError, match="announces 4 samples"):
        load("4 2 1\n# A B\n0 0 1\n")


@pytest.mark.parametrize(
    "text",
    [
        "sample,condition\n007,x\nNA,y\nc,x\nd,NA\n",
        "Samples of the study\n\nsample;condition\n007;x\n;\nNA;y\nc;x\nd;\n",
        "sample,007,NA,c,d\ncondition,x,y,x,n/a\n",
        "[Header]\nDate,2024,\n[Data]\nsample,condition,lane\n007,x,1\nNA,y,1\nc,x,1\nd,,1\n",
    ],
)
def test_sheets_as_people_lay_them_out(load, text):
    sheet = load(text, kind="sample sheet")
    assert sheet.sample_column == "sample"
    assert sheet.table["sample"].tolist() == ["007", "NA", "c", "d"]
    assert sheet.table["condition"].tolist() == ["x", "y", "x", ""]


def test_a_cell_merged_down_a_column_holds_for_each_row(load):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in [[], ["sample", "group"], ["a", "wt"], ["b"], ["c"], ["d", "ko"], ["e"]]:
        book.active.append([None, None, *row])
    book.active.merge_cells("D3:D5")
    book.save(file)
    assert load(file.getvalue()).table["group"].tolist() == ["wt", "wt", "wt", "ko", ""]


def test_class_files_name_their_labels(load):
    assert load("3 2 1\n# ALL AML\n0 1 1\n").table["label"].tolist() == ["ALL", "AML", "AML"]


def test_formulas_stay_text_in_exported_tables(load):
    table = load('sample,=A1\n+cmd,-1.5\n@SUM(1),"-2+3"\n', kind="sample sheet").table
    exported = to_csv(table.assign(number=[-1.0, 2.0], kind=table["sample"].astype("category")))
    assert exported.decode().splitlines() == [
        "sample,'=A1,number,kind",
        "'+cmd,-1.5,-1,'+cmd",
        "'@SUM(1),'-2+3,2,'@SUM(1)",
    ]


@pytest.mark.parametrize(
    ("up", "down"),
    [("1", "-1"), ("+1", "−1"), ("up", "down"), ("UP", "DN"), ("Up-regulated", "Down regulated"),
     ("+", "-")],
)  # fmt: skip
@pytest.mark.parametrize(
    ("header", "row"),
    [("gene,direction\n", "{0},{1}"), ("", "{0}\t{1}"), ("regulation;symbol\n", "{1};{0}")],
)
def test_a_signature_of_directions_is_a_ranked_list(load, up, down, header, row):
    genes = ["TP53", "KRAS", "EGFR", "MYC", "BRCA1", "PTEN", "SOX2", "CD44"]
    rows = (row.format(gene, (up, down)[i % 2]) for i, gene in enumerate(genes))
    ranked = load(header + "\n".join(rows))
    assert ranked.features == genes
    assert ranked.scores[ranked.score_column].tolist() == [1, -1] * 4


def test_words_give_a_p_value_its_sign_and_yield_to_a_fold_change(load):
    ranked = load("gene,direction,pvalue\nTP53,up,0.1\nKRAS,down,0.01\nMYC,up,0.001\n")
    assert ranked.scores[ranked.score_column].tolist() == pytest.approx([1, -2, 3])
    ranked = load("gene,direction,logFC\nTP53,up,2\nKRAS,down,-3\nMYC,up,1\n")
    assert ranked.score_column == "logFC"


def test_columns_headed_up_and_down_are_a_signature_but_a_marker_of_samples_is_none(load):
    ranked = load("up,down\nTP53,KRAS\nMYC,EGFR\n,PTEN\n")
    signs = dict(zip(ranked.features, ranked.scores["direction"], strict=True))
    assert signs == {"TP53": 1, "MYC": 1, "KRAS": -1, "EGFR": -1, "PTEN": -1}
    assert load("id,ER,group\ns1,+,A\ns2,-,B\ns3,+,B\n").kind == "sample sheet"
