"""Signatures that give each gene a direction in words, and no score."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reproscope.data.identifiers.translate import are_genes
from reproscope.data.reading import names
from reproscope.data.reading.grid import Block, Grid, texts
from reproscope.data.reading.layout.table import GridTable, find_table
from reproscope.data.source import ReadOptions
from reproscope.data.spelling import label_key, name_key

_WORDS = {
    "1": "up upregulated upreg increased increase induced higher overexpressed + ↑",
    "-1": "down dn downregulated downreg decreased decrease repressed lower underexpressed - − ↓",
    "0": "ns unchanged nochange stable notsig notsignificant none no not notde",
}
_SIGNS = {word: sign for sign, words in _WORDS.items() for word in words.split()}


def _sign(cell: str) -> str | None:
    return _SIGNS.get(name_key(cell) or label_key(cell))


def direction_column(table: GridTable, is_list: bool) -> int | None:
    """The column of up and down, in a table that has no signed score.

    Unless it `is_list` for sure, its other columns must name genes or this one must say direction.
    """
    signed = (names.names_signed_statistic, names.mentions_fold_change, names.names_fold_change)
    numbers = [table.header[column] for column in np.flatnonzero(table.numeric[1:]) + 1]
    if len(table.header) > 12 or any(test(name) for name in numbers for test in signed):
        return None
    if not all(names.names_result(name) or names.names_annotation(name) for name in numbers):
        return None
    if any(map(names.names_samples, table.header)) or any(map(names.names_subjects, table.header)):
        return None
    for column in np.flatnonzero(~table.numeric).tolist() if len(table.header) > 1 else ():
        cells = table.cells(column)
        signs = [_sign(cell) for cell in cells]
        # Plus alone is also how a flag is written, and minus how a gap is.
        worded = any(name_key(c) for c, s in zip(cells, signs, strict=True) if s in ("1", "-1"))
        both = {"1", "-1"} <= set(signs) and not names.names_annotation(table.header[column])
        if (worded or both) and signs.count(None) <= len(signs) / 10:
            titled = re.search(r"(?i)dir|reg|change|sign|trend", table.header[column])
            genes = (are_genes(table.cells(c)) for c in range(len(table.header)))
            if is_list or titled or any(map(names.names_features, table.header)) or any(genes):
                return column
    return None


def as_directions(table: GridTable) -> GridTable:
    """A column headed up beside one headed down, as a column of names and one of directions."""
    if sorted(_sign(title) or "" for title in table.header) != ["-1", "1"] or table.numeric.any():
        return table
    rows = [row for row in table.grid.rows() if row.line >= table.start]
    pairs = [
        [c, title] for row in rows for c, title in zip(row.cells, table.header, strict=False) if c
    ]
    block = Block.of(range(1, len(pairs) + 2), [["gene", "direction"], *pairs])
    return find_table(Grid(table.report, lambda: iter([block])), ReadOptions(header_line=1))


def with_signs(table: GridTable, column: int) -> GridTable:
    """The same table, with 1, -1 and 0 for the words. Any other word stays, to be refused."""

    def blocks() -> Iterator[Block]:
        for block in table.grid.blocks():
            inside = (block.lines >= table.start) & (np.diff(block.offsets) > column)
            at = block.offsets[:-1][inside] + column
            signs = [_sign(cell) or cell for cell in texts(block.cells.take(at))]
            mask = np.zeros(len(block.cells), dtype=bool)
            mask[at] = True
            cells = pc.replace_with_mask(block.cells, mask, pa.array(signs, pa.string()))
            yield replace(block, cells=cells)

    table.report.note(
        "layout", "Took up as 1 and down as -1 in {column}.", column=table.columns[column]
    )
    grid = Grid(table.report, blocks)
    lines = {row.line for row in table.head}
    return replace(table, grid=grid, head=[row for row in grid.head if row.line in lines])
