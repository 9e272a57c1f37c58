"""A Parquet table as a grid."""

from collections.abc import Iterator
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from reproscope.data.reading import limits
from reproscope.data.reading.grid import Block, Grid, Report

_BLOCK_CELLS = 1_000_000


def parquet_grid(file: IO[bytes], report: Report) -> Grid:
    table = pq.ParquetFile(file)
    rows, names = table.metadata.num_rows, table.schema_arrow.names
    limits.check(rows, limits.MAX_ROWS, "rows", report.name)
    limits.check(rows * len(names), limits.MAX_CELLS, "cells", report.name)
    _check_text(file, table.metadata, report.name)
    # pandas stores its row names last.
    index = (table.schema_arrow.pandas_metadata or {}).get("index_columns", [])
    order = sorted(range(len(names)), key=lambda column: names[column] not in index)
    header = ["" if names[i].startswith("__index_level_") else names[i] for i in order]
    return Grid(report, lambda: _blocks(table, header, order))


def _check_text(file: IO[bytes], about: pq.FileMetaData, name: str) -> None:
    """A repeated text is stored once, so it is measured without being spelled out."""
    texts = [n for n, column in enumerate(about.schema) if column.physical_type == "BYTE_ARRAY"]
    chunks = [about.row_group(g).column(n) for g in range(about.num_row_groups) for n in texts]
    stored = sum(chunk.total_uncompressed_size for chunk in chunks)
    limits.check(stored, limits.MAX_PARQUET_CHARACTERS, "characters of text", name)
    paths = {chunk.path_in_schema for chunk in chunks}
    # Arrow cannot keep delta-encoded text as a dictionary.
    paths -= {c.path_in_schema for c in chunks if any("DELTA" in way for way in c.encodings)}
    if not paths:
        return
    coded, characters = pq.ParquetFile(file, metadata=about, read_dictionary=paths), 0
    for batch in coded.iter_batches(
        1 + _BLOCK_CELLS // len(paths), columns=paths, use_threads=False
    ):
        for column in batch.columns:
            if pa.types.is_dictionary(column.type):
                lengths = pc.binary_length(column.dictionary).take(column.indices)
                characters += pc.sum(lengths, min_count=0).as_py()
        limits.check(characters, limits.MAX_PARQUET_CHARACTERS, "characters of text", name)


def _blocks(table: pq.ParquetFile, header: list[str], order: list[int]) -> Iterator[Block]:
    yield Block.of([1], [header])
    line, width = 2, len(order)
    for batch in table.iter_batches(1 + _BLOCK_CELLS // width, use_threads=False):
        height = batch.num_rows
        by_column = pa.concat_arrays([batch.column(i).cast(pa.string()) for i in order])
        by_row = by_column.take(np.arange(height * width).reshape(width, height).T.ravel())
        yield Block(line + np.arange(height), np.arange(height + 1) * width, by_row.fill_null(""))
        line += height
