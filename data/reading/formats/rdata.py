"""A matrix, a data frame or a named vector in an rds or RData file, as a grid.

rdata parses the file. Its conversion is not used, since that needs every object to be of a known
class and every row name to differ.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from rdata.parser import DEFAULT_ALTREP_MAP, CharFlags, RObject, RObjectType, parse_data

from reproscope.data.errors import InputError
from reproscope.data.reading import limits
from reproscope.data.reading.formats.columns import BLOCK_CELLS, blocks_of
from reproscope.data.reading.grid import Block, Grid, Report
from reproscope.data.reading.names import choose
from reproscope.data.source import ReadOptions
from reproscope.data.wording import listing

_VECTORS = (RObjectType.REAL, RObjectType.INT, RObjectType.LGL, RObjectType.STR)
_DEEPEST = 3  # lists within lists


class _Table(NamedTuple):
    cells: int
    blocks: Callable[[], Iterator[Block]]


def r_grid(file: IO[bytes], report: Report, options: ReadOptions) -> Grid:
    limits.check(file.seek(0, 2), limits.MAX_R_BYTES, "bytes of R objects", report.name)
    file.seek(0)
    data = file.read()
    is_workspace = data.startswith(b"RD")
    ending, shorthands = ".rda" if is_workspace else ".rds", _bounded_shorthands(report.name)
    root = parse_data(data, extension=ending, altrep_constructor_dict=shorthands).object
    objects = _pairs(root) if is_workspace else {"": root}
    tables = {n: t for name, each in objects.items() for n, t in _tables(each, name, _DEEPEST)}
    if not tables:
        classes = [_strings(_attributes(each).get("class"))[:1] for each in objects.values()]
        held = listing(dict.fromkeys(name for names in classes for name in names)) or "others"
        raise InputError(
            f"{report.name} holds no matrix or data frame, but R objects ({held}) that only their "
            "own packages can open. Save the table itself, as with saveRDS(as.matrix(assay(x)), "
            '"counts.rds"), or write single cells as h5ad.'
        )
    titles = list(tables)
    if options.worksheet is None:
        title = max(titles, key=lambda title: (-title.count("$"), tables[title].cells))
    else:
        title = titles[choose(titles, options.worksheet, "worksheet", report.name)]
    if title:
        report.guessed["worksheet"], report.choices["worksheet"] = title, titles
    if len(titles) > 1:
        report.note("layout", "Read the object {name}, one of {n}.", name=title, n=len(titles))
    limits.check(tables[title].cells, limits.MAX_CELLS, "cells", report.name)
    return Grid(report, tables[title].blocks)


def _bounded_shorthands(name: str) -> dict[bytes, Any]:
    """R stores 1:n as three numbers, however large n is."""
    numbers = 0

    def expand(shorthand: bytes, state: RObject) -> Any:
        nonlocal numbers
        numbers += int(state.value[0])
        limits.check(numbers, limits.MAX_TEXT_CELLS, "numbers in sequences", name)
        return DEFAULT_ALTREP_MAP[shorthand](state)

    sequences = (b"compact_intseq", b"compact_realseq")
    return {**DEFAULT_ALTREP_MAP, **{each: partial(expand, each) for each in sequences}}


def _tables(node: RObject, name: str, depth: int) -> Iterator[tuple[str, _Table]]:
    about, kind = _attributes(node), node.info.type
    names = _strings(about.get("names"))
    if "listData" in about and "rownames" in about:  # Bioconductor's DataFrame, as from DESeq2
        columns = about["listData"]
        yield name, _frame(_strings(_attributes(columns).get("names")), columns, about["rownames"])
    elif kind is RObjectType.VEC and "row.names" in about:
        yield name, _frame(names, node, about["row.names"])
    elif kind in _VECTORS and "dim" in about and len(about["dim"].value) == 2:
        yield name, _Table(len(node.value), partial(_matrix_blocks, node))
    elif kind is RObjectType.STR and depth == _DEEPEST:
        yield name, _table(["name"], [_array(node)])
    elif kind in _VECTORS and names and depth == _DEEPEST:
        yield name, _table(["name", "score"], [pa.array(names), _array(node)])
    elif kind is RObjectType.VEC and names and all(map(_is_text, node.value)):
        sets = [title for title, part in zip(names, node.value, strict=True) for _ in part.value]
        members = pa.concat_arrays(list(map(_array, node.value)))
        yield name, _table(["set", "gene"], [pa.array(sets, pa.string()), members])
    elif kind is RObjectType.VEC and depth:
        for number, part in enumerate(node.value):
            own = names[number] if names and names[number] else str(number + 1)
            yield from _tables(part, f"{name}${own}" if name else own, depth - 1)


def _frame(names: list[str], columns: RObject, rows: RObject) -> _Table:
    """Less its columns of lists or matrices, and row names that only count the rows."""
    plain = [
        (name, _array(column))
        for name, column in zip(names, columns.value, strict=True)
        if column.info.type in _VECTORS and _is_one_column(column)
    ]
    numbers = rows.info.type is RObjectType.INT and not np.ma.is_masked(rows.value)
    if _is_text(rows) or (numbers and (rows.value != np.arange(len(rows.value)) + 1).any()):
        plain.insert(0, ("", _array(rows)))
    return _table([name for name, _ in plain], [column for _, column in plain])


def _is_one_column(column: RObject) -> bool:
    shape = _attributes(column).get("dim")
    return shape is None or shape.value[0] == len(column.value)


def _table(header: list[str], columns: list[pa.Array]) -> _Table:
    height, step = max(map(len, columns), default=0), 1 + BLOCK_CELLS // max(len(columns), 1)

    def blocks() -> Iterator[Block]:
        tops = range(0, height, step)
        return blocks_of(header, ([part[top : top + step] for part in columns] for top in tops))

    return _Table(height * len(columns), blocks)


def _matrix_blocks(node: RObject) -> Iterator[Block]:
    about = _attributes(node)
    height, width = about["dim"].value.tolist()
    rows, titles = map(_strings, about["dimnames"].value) if "dimnames" in about else ([], [])
    ids, cells = pa.array(rows or map(str, range(1, height + 1)), pa.string()), _array(node)
    step = 1 + BLOCK_CELLS // max(width, 1)

    def batch(top: int) -> list[pa.Array]:
        lines = np.arange(top, min(top + step, height))
        return [ids.take(lines), cells.take((np.arange(width)[:, None] * height + lines).ravel())]

    header = ["", *(titles or (f"V{number + 1}" for number in range(width)))]
    return blocks_of(header, map(batch, range(0, height, step)))


def _array(node: RObject) -> pa.Array:
    if _is_text(node):
        return pa.array(_strings(node), pa.string())
    values = pa.array(np.ma.getdata(node.value), mask=np.ma.getmaskarray(node.value))
    if levels := _attributes(node).get("levels"):
        return pa.array(["", *_strings(levels)]).take(values)
    classes = _strings(_attributes(node).get("class"))
    if "integer64" in classes:  # bit64 keeps its bits in a double, and the lowest stands for NA
        whole = np.ma.getdata(node.value).view(np.int64)
        return pa.array(whole, mask=whole == np.iinfo(np.int64).min)
    if "Date" in classes or "POSIXct" in classes:
        moments = pd.to_datetime(values.to_pandas(), unit="D" if "Date" in classes else "s")
        return pa.array(moments.astype("str"), pa.string())
    return values


def _is_text(node: RObject) -> bool:
    return node.info.type is RObjectType.STR


def _strings(node: RObject | None) -> list[str]:
    return [_text(part) for part in node.value] if node and _is_text(node) else []


def _text(node: RObject) -> str:
    encoding = "cp1252" if node.info.gp & CharFlags.LATIN1 else "utf-8"
    return "" if node.value is None else node.value.decode(encoding, "replace")


def _attributes(node: RObject) -> dict[str, RObject]:
    return _pairs(node.attributes)


def _pairs(node: RObject | None) -> dict[str, RObject]:
    """R's pairlist, in which each link has a name, a value and the rest."""
    found = {}
    while node and node.info.type is RObjectType.LIST and node.tag:
        symbol = node.tag.referenced_object or node.tag
        found[_text(symbol.value)], node = node.value
    return found
