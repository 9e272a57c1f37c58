"""The bundled examples, saved again as people and spreadsheets do, and then damaged at random."""

import bz2
import csv
import gzip
import io
import json
import lzma
import random
import re
import zipfile
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

import h5py
import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import sparse

from reproscope.data.errors import InputError
from reproscope.data.reading import describe

BUNDLE = Path(__file__).parents[2] / "data" / "bundle"
MATRICES = [
    *("breast/rnaseq.csv.gz", "breast/microarray.csv.gz", "corn/matrix.csv.gz"),
    *("tissues/rnaseq.csv.gz", "tissues/microarray.csv.gz"),
]
SHEETS = ["breast/rnaseq.samples.csv", "breast/microarray.samples.csv", "corn/samples.csv"]
NUMBER = re.compile(r"-?\d+\.\d+(?:e-\d+)?")


@cache
def corner(example):
    table = pd.read_csv(BUNDLE / example, nrows=40, dtype=str, keep_default_na=False).iloc[:, :25]
    rows = [list(table), *table.to_numpy().tolist()]
    rows[1 if example in SHEETS else 0][1] += " é"
    return rows


def resave(rows, dice):
    separator, decimal = dice.choice([",.", "\t.", ";.", ";,", "\t,", ",,", "|."])
    rows = [[c.replace(".", decimal) if NUMBER.fullmatch(c) else c for c in row] for row in rows]
    width, sometimes = len(rows[0]), lambda: dice.random() < 0.3
    if sometimes():
        rows[0] = [rows[0][0].upper(), *rows[0][1:]]
    if sometimes():
        rows = [[f" {cell} " for cell in row] for row in rows]
    if sometimes():
        rows.insert(dice.randrange(1, len(rows)), dice.choice([[], [""] * width]))
    if sometimes():
        title = [
            dice.choice(["Table S1", "Exported 3 May 2024, 10:15", "# from the core facility"])
        ]
        rows[:0] = [title + [""] * dice.choice([0, width - 1]), *[[]] * dice.randrange(2)]
    if sometimes():
        rows += [[], ["Values were rounded for this table"]]
    if sometimes():
        rows = [[*row, ""] for row in rows]
    text = io.StringIO()
    csv.writer(
        text,
        delimiter=separator,
        lineterminator=dice.choice(["\n", "\r\n", "\r"]),
        quoting=dice.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    ).writerows(rows)
    encoded = text.getvalue().encode(dice.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    packers = [partial(gzip.compress, mtime=0), bz2.compress, partial(lzma.compress, preset=0)]
    return dice.choice([bytes, bytes, lambda content: zipped({"a.csv": content}), *packers])(
        encoded
    )


def zipped(members):
    """With no time stamps, so that a seed always gives the same bytes."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return packed.getvalue()


def workbook(rows):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = "Read me first"
    sheet = book.create_sheet("Data")
    for row in [["Table S1"], [], *rows]:
        sheet.append([float(cell) if NUMBER.fullmatch(cell) else cell for cell in row])
    book.save(file)
    with zipfile.ZipFile(file) as saved:
        return zipped({n: saved.read(n) for n in saved.namelist() if "docProps" not in n})


def parquet(rows):
    return pd.DataFrame(rows[1:], columns=rows[0]).set_index(rows[0][0]).astype(float).to_parquet()


def h5ad(rows, layout="csr"):
    file, values = io.BytesIO(), np.array([row[1:] for row in rows[1:]], float).T
    with h5py.File(file, "w") as root:
        for name, index in (("obs", rows[0][1:]), ("var", [row[0] for row in rows[1:]])):
            root[f"{name}/_index"] = index
            root[name].attrs["_index"] = "_index"
        stored = sparse.csr_array(values).asformat(layout)
        for part in ("data", "indices", "indptr"):
            root[f"X/{part}"] = getattr(stored, part)
        root["X"].attrs.update({"encoding-type": f"{layout}_matrix", "shape": values.shape})
        root["layers/doubled"] = 2 * values
    return file.getvalue()


def check(matrix, rows):
    assert matrix.samples == rows[0][1:]
    assert matrix.features == [row[0] for row in rows[1:]]
    assert matrix.values.tolist() == [list(map(float, row[1:])) for row in rows[1:]]


@pytest.mark.parametrize("example", MATRICES)
def test_a_resaved_matrix_is_the_same(load, example):
    for seed in range(40):
        check(load(resave(corner(example), random.Random(f"{example}{seed}"))), corner(example))


@pytest.mark.parametrize("example", SHEETS)
def test_a_resaved_sheet_is_the_same(load, example):
    header, *rows = corner(example)
    for seed in range(40):
        table = load(resave(corner(example), random.Random(f"{example}{seed}"))).table
        assert [title.lower() for title in table] == header
        assert table.replace(r",(?=\d)", ".", regex=True).to_numpy().tolist() == rows


@pytest.mark.parametrize("save", [workbook, parquet, h5ad, lambda rows: h5ad(rows, "csc")])
def test_other_formats_hold_the_same(load, save):
    for example in MATRICES[1:3]:
        check(load(save(corner(example))), corner(example))


@pytest.mark.parametrize("example", [name for name in MATRICES if "corn" not in name])
def test_a_matrix_on_its_side_is_the_same(load, example):
    first, *others = zip(*corner(example), strict=True)
    check(load(resave([["", *first[1:]], *others], random.Random(1))), corner(example))


def test_worksheets_and_layers_can_be_chosen(load):
    rows = corner(MATRICES[0])
    assert load(workbook(rows)).preview["choices"]["worksheet"] == ["Sheet", "Data"]
    with pytest.raises(InputError, match="Set worksheet to one of: Sheet and Data"):
        load(workbook(rows), worksheet="TPM")
    assert load(h5ad(rows), layer="doubled").values[0, 0] == 2 * float(rows[1][1])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["µ-crystallin", "Rîné-Gaçgöfö", "IL–1"])
def test_one_accent_far_down_a_large_file(load, encoding, name):
    text = "gene,a,b\n" + ("G" * 500 + ",1,2\n") * 2200 + f"{name},3,4\n"
    assert load(text.encode(encoding)).features[-1] == name


def test_an_h5ad_file_on_which_hdf5_loops_for_ever_is_refused(load, monkeypatch):
    monkeypatch.setattr("reproscope.data.reading.cells.hdf5._PATIENCE_SECONDS", 0.5)
    content = bytearray(h5ad(corner(MATRICES[0])))
    first_string = content.index(b"GCOL") + 16
    content[first_string : first_string + 16] = bytes(16)
    with pytest.raises(InputError, match=r"damaged.*stalled"):
        load(bytes(content))


SCRAPS = [
    *(b'"', b"\t", b",", b";", b" ", b"\n", b"\r", b"\0", b"#", b"!", b"\xff", b"\xc2\xb2", b"-"),
    *(b"NA", b"1e999", b"1,046", b"9" * 30, b"gene", b"sample", b"Total", b"\n\n", b"\xd9\xa3"),
]
SEEDS = [
    b"#1.3\n2\t2\t1\t1\nid\tx\ta\tb\ngroup\tna\tp\tq\nTP53\tu\t1\t2\nMYC\tv\t3\t4\n",
    b'!Sample_geo_accession\t"GSM1"\t"GSM2"\n!Sample_characteristics_ch1\t"a: b"\t"c: d"\n'
    b"!series_matrix_table_begin\nID_REF\tGSM1\tGSM2\n1\t1.5\t2\n!series_matrix_table_end\n",
    b",baseMean,log2FoldChange,stat,pvalue\nTP53,5,1.5,2,0\nMYC,1,-2,NA,0.1\n",
    b"A\tna\tTP53\tMYC\tEGFR\nB\tna\tESR1\tPTEN\tMYC\n",
    b"set,gene\nA,TP53\nA,MYC\nB,EGFR\nB,MYC\n",
    b"4 2 1\n# A B\n0 0 1 1\n",
    b"sample,group,age,TP53,MYC,EGFR\na,x,50,1,2,3\nb,y,60,4,5,6\n",
    b"Protein IDs\tLFQ intensity a\tLFQ intensity b\tReverse\nP1\t0\t2\t\nP2\t1\t2\t+\n",
    b"TP53\nMYC\nEGFR\n",
]
OPTIONS = [
    *[{}] * 8,
    *({"kind": k} for k in ("matrix", "sample sheet", "ranked list", "gene sets", "mapping table")),
    *({"header_line": line} for line in (0, 1, 3)),
    *({"separator": name} for name in ("space", "none", "tab")),
    *({"orientation": f"samples in {way}"} for way in ("rows", "columns")),
    *({"set_layout": layout} for layout in ("a set per column", "a member per row")),
    *({"decimal": "comma"}, {"id_column": "V2"}, {"sample_columns": ("*",)}),
]


def damage(content, dice):
    for _ in range(dice.choice([1, 1, 2, 5])):
        start = dice.randrange(len(content) + 1)
        stop = start + dice.choice([0, 0, 1, 1, 5, 40, len(content)])
        filling = dice.choice([b"", dice.choice(SCRAPS), dice.randbytes(1), content[:start][-30:]])
        content = content[:start] + filling + content[stop:]
    return content


def fuzz(load, seed):
    dice = random.Random(seed)
    rows = [row[:4] for row in corner(dice.choice(MATRICES))[:6]]
    if dice.random() < 0.1:
        content = bytearray(dice.choice([*[workbook, parquet] * 10, h5ad])(rows))
        content[dice.randrange(len(content))] = dice.randrange(256)
    else:
        content = damage(dice.choice([*SEEDS, resave(rows, dice), resave(rows, dice)]), dice)
    with suppress(InputError):
        found = load(bytes(content), **dice.choice(OPTIONS) | dice.choice(OPTIONS))
        return json.dumps([describe(found), found.preview], allow_nan=False)
    return None


def test_a_damaged_file_is_read_or_cleanly_refused(load):
    were_read = [fuzz(load, seed) is not None for seed in range(1200)]
    assert 200 < sum(were_read) < 1000
