"""Opens 10x's matrix.mtx, features.tsv and barcodes.tsv, which come together in a zip or a tar."""

import re
import tarfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv
from xopen import xopen

from reproscope.data.errors import InputError
from reproscope.data.reading import limits
from reproscope.data.reading.cells.layers import MAX_STORED_VALUES
from reproscope.data.reading.cells.stored import Stored, Triplets
from reproscope.data.reading.formats.archive import members
from reproscope.data.reading.formats.unpack import signature
from reproscope.data.reading.grid import Report
from reproscope.data.reading.names import choose
from reproscope.data.source import ReadOptions
from reproscope.data.wording import listing

MATRIX_NAME = re.compile(r"(.*?)(?:matrix|counts)?\.mtx(?:\.gz)?")
_COLUMNS = ("id", "name")  # of features.tsv; the third is each feature's type
_BLOCK_BYTES = 2**23
Openers = dict[str, Callable[[], IO[bytes]]]


class Trio(NamedTuple):
    label: str  # what the three names start with, or else their folder
    matrix: str
    features: str
    barcodes: str


def pack_mtx(path: Path, folder: Path) -> Path | None:
    """One file for a folder of Cell Ranger, or for a .mtx file and the two beside it."""
    home = path if path.is_dir() else path.parent
    if not (path.is_dir() or MATRIX_NAME.fullmatch(path.name)):
        return None
    names = [each.name for each in home.iterdir() if each.is_file()]
    if not path.is_dir():
        names = [name for name in names if name == path.name or not MATRIX_NAME.fullmatch(name)]
    if not (trios := _trios(names, path.name)):
        return None
    packed = folder / f"cells-{sum(1 for _ in folder.iterdir())}.tar"
    with tarfile.open(packed, "w") as archive:
        for name in (name for trio in trios for name in trio[1:]):
            entry = tarfile.TarInfo(name)  # with no date or owner, so that its hash stays the same
            entry.size = (home / name).stat().st_size
            with (home / name).open("rb") as member:
                archive.addfile(entry, member)
    return packed


@contextmanager
def open_mtx(file: IO[bytes], report: Report, options: ReadOptions) -> Iterator[Stored]:
    """Several samples, as in an archive of GEO, follow one another."""
    name = report.name
    member = {str(each.path): each.open for each in members(file, name) or ()}
    trios = _trios(list(member), name)
    trios = [trio for trio in trios if "filtered" in trio.matrix] or trios  # and not "raw" too
    rows = [line.split("\t") for line in _lines(member, trios[0].features, name)]
    for trio in trios[1:]:
        if [line.split("\t") for line in _lines(member, trio.features, name)] != rows:
            raise InputError(
                f"In {name}, {trios[0].features} and {trio.features} list different features. "
                "Give each sample as a file of its own."
            )
    columns = [[cell.strip() for cell in cells] for cells in zip(*rows, strict=False)]
    ids = dict(reversed(list(zip(_COLUMNS, columns, strict=False))))
    label = next(iter(ids))
    if options.id_column is not None:
        label = list(ids)[choose(list(ids), options.id_column, "id_column", name)]
    report.guessed["id_column"], report.choices["id_column"] = label, list(ids)
    barcodes = [_lines(member, trio.barcodes, name) for trio in trios]
    cells, facts = barcodes[0], {}
    limits.check(sum(map(len, barcodes)), limits.MAX_ROWS, "cells", name)
    if len(trios) > 1:
        pairs = [(t.label, code) for t, own in zip(trios, barcodes, strict=True) for code in own]
        cells = [f"{sample}_{code}" for sample, code in pairs]
        facts["sample"] = pd.Categorical([sample for sample, _ in pairs])

    def parts() -> Iterator[Triplets]:
        first = 0
        for trio, own in zip(trios, barcodes, strict=True):
            with _opened(member, trio.matrix) as text:
                for cell, feature, value in _triplets(text, len(own), len(rows), name):
                    yield cell + first, feature, value
            first += len(own)

    yield Stored(
        ids={label: ids[label]} | ids,
        cells=cells,
        parts=parts(),
        facts=facts,
        feature_types=columns[2] if len(columns) > 2 else [],
    )


@contextmanager
def _opened(member: Openers, place: str) -> Iterator[IO[bytes]]:
    """By its first bytes, since a browser may unpack a .gz file and leave its name."""
    with member[place]() as file:
        if not signature(file).startswith(b"\x1f\x8b"):
            yield file
            return
        with xopen(file, "rb", threads=0, format="gz") as text:
            yield text


def _trios(names: list[str], file: str) -> list[Trio]:
    trios = []
    for found in filter(None, map(MATRIX_NAME.fullmatch, sorted(names))):
        start = found[1]
        beside = [
            [name for name in names if re.fullmatch(rf"{re.escape(start)}{pattern}", name)]
            for pattern in (
                rf"[._-]?{w}\.(?:tsv|txt)(?:\.gz)?" for w in ("(?:features|genes)", "barcodes")
            )
        ]
        if not all(beside):
            raise InputError(
                f"{file} names no genes or cells: {found[0]} needs {start}features.tsv (or "
                f"genes.tsv) and {start}barcodes.tsv beside it. There are {listing(names)}."
            )
        label = re.sub(r"/(?:outs/)?\w*_bc_matri\w+/.*", "", start).removeprefix("./").strip("._-/")
        trios.append(Trio(label or "matrix", found[0], min(beside[0]), min(beside[1])))
    return trios


def _lines(member: Openers, place: str, name: str) -> list[str]:
    with _opened(member, place) as file:
        text = file.read(limits.MAX_IDENTIFIER_CHARACTERS + 1)
    limits.check(len(text), limits.MAX_IDENTIFIER_CHARACTERS, f"characters in {place}", name)
    limits.check(text.count(b"\n"), limits.MAX_ROWS, f"lines in {place}", name)
    return [line.strip() for line in text.decode("utf-8-sig").splitlines() if line.strip()]


def _triplets(text: IO[bytes], cells: int, features: int, name: str) -> Iterator[Triplets]:
    """Matrix Market's coordinate format: a banner, comments, the sizes, then a value a line."""
    banner = text.readline(1000).lower().split()
    if banner[2:3] != [b"coordinate"] or banner[3:] not in (
        [k, b"general"] for k in (b"integer", b"real", b"double")
    ):
        raise InputError(f"The matrix of {name} is not a general sparse matrix of numbers.")
    lines = (text.readline(_BLOCK_BYTES) for _ in range(limits.MAX_COMMENTS))
    sizes = next((line for line in lines if line.strip() and line[:1] != b"%"), b"")
    height, width, announced = map(int, sizes.split())
    if (height, width) not in ((features, cells), (cells, features)):
        raise InputError(
            f"The matrix of {name} is {height:,} × {width:,}, but the files beside it list "
            f"{features:,} features and {cells:,} barcodes. Use the three files of one run."
        )
    limits.check(announced, MAX_STORED_VALUES, "values other than 0", name)
    order = ["feature", "cell"] if height == features else ["cell", "feature"]
    types = {"cell": pa.int32(), "feature": pa.int32(), "value": pa.float64()}
    found = 0
    while found <= announced and (block := text.read(_BLOCK_BYTES) + text.readline(1000)).strip():
        table = csv.read_csv(
            pa.py_buffer(block),
            csv.ReadOptions(use_threads=False, block_size=2**25, column_names=[*order, "value"]),
            csv.ParseOptions(delimiter="\t" if b"\t" in block[:100] else " ", quote_char=False),
            csv.ConvertOptions(column_types=types, null_values=[]),
        )
        cell, feature, value = (np.asarray(table[column]) for column in types)
        if cell.min() < 1 or cell.max() > cells:
            raise ValueError("a value lies outside the matrix")
        found += len(table)
        yield cell - 1, feature - 1, value
    if found != announced:
        raise ValueError(f"it announces {announced:,} values, and has {found:,}")
