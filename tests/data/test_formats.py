"""Formats against their own specifications, and archives. fixtures/r/make.R wrote the R files."""

import bz2
import gzip
import io
import lzma
import tarfile
from compression import zstd

import numpy as np
import openpyxl
import pandas as pd
import pytest

from reproscope.data.errors import InputError
from reproscope.data.reading import Unreadable, read
from tests.data.test_resaving import zipped
from tests.files import FIXTURES

GENES = ["TP53", "KRAS", "EGFR", "MYC", "BRCA1", "PTEN"]
COUNTS = np.array([*range(1, 18), np.nan]).reshape(3, 6).T


def r_file(name):
    return (FIXTURES / "r" / name).read_bytes()


@pytest.mark.parametrize(
    ("name", "added"),
    [("matrix.rds", 0.1), ("frame.rds", 0), ("list.rds", 0), ("workspace.RData", 0)],
)
def test_r_tables(load, name, added):
    matrix = load(r_file(name))
    assert (matrix.features, matrix.samples) == (GENES, ["a", "b", "é"])
    np.testing.assert_array_equal(matrix.values, COUNTS + added)


def test_other_r_objects(load):
    assert load(r_file("workspace.RData")).preview["choices"]["worksheet"] == ["m", "sheet"]
    sheet = load(r_file("list.rds"), worksheet="samples").table
    assert sheet.pop("day").tolist() == ["2024-05-03", "", "2024-05-04"]
    assert sheet.to_numpy().tolist() == [["a", "ko", "true"], ["b", "", "false"], ["é", "wt", ""]]
    assert load(r_file("scores.rds")).scores["score"].tolist() == [2, 1, 0.5, -1, -2, -3]
    assert load(r_file("sets.rds")).members == [GENES[:3], GENES[2:]]
    with pytest.raises(InputError, match=r"R objects \(Seurat\).*saveRDS") as refusal:
        load(r_file("s4.rds"))
    assert "damaged" not in str(refusal.value)
    with pytest.raises(InputError, match="numbers in sequences"):
        load(r_file("sequence.rds"))
    with pytest.raises(InputError, match="cut short"):
        load(gzip.decompress(r_file("matrix.rds"))[:-40])


SKIPPABLE = b"\x50\x2a\x4d\x18\x04\0\0\0size"


@pytest.mark.parametrize(
    "pack", [lzma.compress, bz2.compress, lambda text: SKIPPABLE + zstd.compress(text)]
)
def test_compression_is_told_by_content_and_not_by_ending(tmp_path, pack):
    (path := tmp_path / "a.csv.gz").write_bytes(pack(b"gene,a,b\nTP53,1,2\n"))
    assert read(path, path.name).values.tolist() == [[1, 2]]


def test_a_tiny_file_that_expands_hugely_is_refused(load):
    with pytest.raises(InputError, match="more than 2,000 times its size"):
        load(bz2.compress(b"0" * 2**22) * 2000)


def test_a_far_cell_within_the_limit_of_a_full_worksheet_is_refused(load):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"], book.active["S1000000"] = "gene", 1
    book.save(file)
    with pytest.raises(InputError, match="stray cell"):
        load(file.getvalue())


def test_labels_that_are_all_accents_in_windows_1252(load):
    groups = ["été", "éèêëàâ", "ÄÖÜäöüß"] * 8
    text = "sample,group\n" + "".join(f"s{n},{group}\n" for n, group in enumerate(groups))
    assert load(text.encode("cp1252")).table["group"].tolist() == groups


def test_what_parquet_stores_otherwise(load):
    frame = pd.DataFrame({"a": [1.5, 2], "b": [3.0, 4]}, pd.RangeIndex(1000, 1004, 2, name="mz"))
    frame = frame.assign(names=[["x", "y"], []], about=[{"n": 1}, None], raw=[b"\xff", b"a"])
    matrix = load(frame.to_parquet())
    assert (matrix.features, matrix.samples) == (["1000", "1002"], ["a", "b"])


def test_a_gct_annotation_of_minus_666_is_missing(load):
    text = "#1.3\n1\t3\t0\t1\nid\ta\tb\tc\ndose\t1\t-666\t2\nTP53\t1\t2\t3\n"
    assert load(text).sheet.table["dose"].tolist() == ["1", "", "2"]


def test_a_class_file_that_two_programs_read_differently_is_asked_about(load):
    text = "4 2 1\n# tumour normal\n1 1 0 0\n"
    with pytest.raises(Unreadable, match=r"normal to GenePattern.*tumour to GSEA") as refusal:
        load(text)
    assert refusal.value.remedies == ["class_order"]
    assert load(text, class_order="GSEA").table["label"][0] == "tumour"
    assert load(text, class_order="GenePattern").table["label"][0] == "normal"


def tarred(members):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


def htseq(first, genes=GENES):
    rows = [f"{gene}\t{first + GENES.index(gene)}\n" for gene in genes]
    return "".join([*rows, "__no_feature\t99\n"]).encode()


def salmon(first):
    rows = [f"{gene}\t900\t750.5\t{first + n}\t7\n" for n, gene in enumerate(GENES)]
    return "".join(["Name\tLength\tEffectiveLength\tTPM\tNumReads\n", *rows]).encode()


@pytest.mark.parametrize("pack", [zipped, tarred])
@pytest.mark.parametrize(
    "members",
    [
        {"wt_1.counts.txt": htseq(20), "ko_1.counts.txt": htseq(10), "README.txt": b"Our counts"},
        {
            "raw/ko_1_htseq.txt.gz": gzip.compress(htseq(10)),
            "raw/wt_1_htseq.txt.gz": gzip.compress(htseq(20, GENES[::-1])),
        },
        {
            "out/ko_1/quant.sf": salmon(10),
            "out/wt_1/quant.sf": salmon(20),
            **{f"out/wt_1/logs/{n}.json": b"{}" for n in range(3)},
        },
    ],
)
def test_an_archive_of_one_sample_files_is_a_matrix(load, pack, members):
    matrix = load(pack(members))
    assert matrix.samples == ["ko_1", "wt_1"]
    found = dict(zip(matrix.features, matrix.values.tolist(), strict=True))
    assert found == {gene: [10 + n, 20 + n] for n, gene in enumerate(GENES)}


def test_an_archive_of_other_files_is_refused(load):
    with pytest.raises(InputError, match="do not hold one sample each"):
        load(zipped({"a.csv": "gene,a,b\nTP53,1,2\n", "b.csv": "sample,group\na,x\nb,y\n"}))
