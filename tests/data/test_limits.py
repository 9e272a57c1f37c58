"""Files past the real limits are refused by a process that has little memory."""

import gzip
import io
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from reproscope.data.errors import InputError
from reproscope.data.reading import limits

# The allocator would otherwise reserve a gigabyte that it never touches.
CAPPED = """
import os, resource, sys
from pathlib import Path
os.environ |= {"ARROW_DEFAULT_MEMORY_POOL": "system", "OPENBLAS_NUM_THREADS": "1"}
resource.setrlimit(resource.RLIMIT_DATA, (600 * 2**20, 600 * 2**20))
from reproscope.data.errors import InputError
from reproscope.data.reading import read
for path in Path(sys.argv[1]).iterdir():
    try:
        read(path, path.name)
    except InputError as error:
        print(error)
"""
REPEATED = {
    "rows.gz": (b"gene,a,b\n", b"g,1,2\n" * 100_000, 60, "5,000,000 lines"),
    "line.gz": (b"gene,a,b\n", b"x" * 2**20, 40, "32,000,000 characters on a line"),
    "columns.gz": (b"gene", b",1" * 2**20, 2, "1,000,000 columns"),
    "unpacked.gz": (b"", b"g,1,2\n" * 2**21, 4000, "8,589,934,592 bytes unpacked"),
    "members.gmt.gz": (b"", (b"S\td" + b"\tTP53" * 500 + b"\n") * 1000, 25, "10,000,000 cells"),
    "sets.gmt.gz": (b"", b"S\td\tTP53\n" * 100_000, 10, "200,000 lines of gene sets"),
    "comments.gz": (b"", b"# x\n" * 100_000, 40, "50,000 comment lines"),
}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")
def test_refusals_need_little_memory(tmp_path):
    expected = {}
    for name, (head, part, times, limit) in REPEATED.items():
        (tmp_path / name).write_bytes(gzip.compress(head) + gzip.compress(part) * times)
        expected[name] = limit
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(limits.MAX_UPLOAD_BYTES + 1)
    for name, cell in (("stray.xlsx", "XFD1048576"), ("nearer.xlsx", "CL1000000")):
        book = openpyxl.Workbook()
        book.active["A1"], book.active[cell] = "gene", 1
        book.save(tmp_path / name)
    repeated = pa.DictionaryArray.from_arrays(np.zeros(100_000, np.int32), ["x" * 100_000])
    pq.write_table(pa.table({"gene": repeated}), tmp_path / "text.parquet", store_schema=False)
    with h5py.File(tmp_path / "cells.h5ad", "w") as root:
        root.create_dataset("X", (100_000, 60_000), "f4", chunks=True)
        root.create_group("obs"), root.create_group("var")
    pd.DataFrame({"a": np.zeros(limits.MAX_ROWS + 1, bool)}).to_parquet(tmp_path / "rows.parquet")
    expected |= {
        "huge.csv": "4,294,967,296 bytes",
        "stray.xlsx": "20,000,000 cells",
        "nearer.xlsx": "20,000,000 cells",
        "text.parquet": "200,000,000 characters of text",
        "cells.h5ad": "1,000,000,000 numbers",
        "rows.parquet": "5,000,000 rows",
    }

    command = [sys.executable, "-c", CAPPED, tmp_path]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    for name, limit in expected.items():
        assert any(name in line and limit in line for line in done.stdout.splitlines()), name


def test_a_far_cell_that_is_only_styled_or_on_another_worksheet_does_no_harm(load):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in (["gene", "a", "b"], ["TP53", 1, 2], ["EGFR", 3, 4]):
        book.active.append(row)
    book.active["CL1000000"].number_format = "0.00"
    book.create_sheet("Notes")["CL1000000"] = "stray"
    book.save(file)
    assert load(file.getvalue(), worksheet="Sheet").values.tolist() == [[1, 2], [3, 4]]


@pytest.mark.parametrize("encoding", ["PLAIN", "DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"])
def test_parquet_text_is_read_in_any_encoding(load, encoding):
    table, file = pa.table({"gene.id": ["TP53", "EGFR"], "a": [1, 3], "b": [2, 4]}), io.BytesIO()
    pq.write_table(table, file, use_dictionary=False, column_encoding={"gene.id": encoding})
    assert load(file.getvalue()).features == ["TP53", "EGFR"]


@pytest.mark.parametrize(
    ("limit", "words"), [("MAX_CELLS", "cells"), ("MAX_IDENTIFIER_CHARACTERS", "letters in names")]
)
def test_limits_that_take_gigabytes_to_reach(load, monkeypatch, limit, words):
    monkeypatch.setattr(limits, limit, 30_000)
    with pytest.raises(InputError, match=f"more than 30,000 {words}"):
        load("gene,a,b\n" + "TP53,1,2\n" * 20_000)


def test_the_manual_states_every_limit():
    manual = (Path(__file__).parents[2] / "docs" / "inputs.md").read_text()
    for name, value in vars(limits).items():
        if name.startswith("MAX_"):
            spellings = (f"{value:,}", f"{value / 2**30:g} GiB", f"{value / 2**20:g} MiB")
            assert any(spelling in manual for spelling in spellings), name
