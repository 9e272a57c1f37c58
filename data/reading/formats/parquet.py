"""A Parquet table as a grid."""

from collections.abc import Iterator
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from reproscope.data.reading import limits
from reproscope.data.reading.formats.columns import BLOCK_CELLS, blocks_of
from reproscope.data.reading.grid import Grid, Report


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
    # An index in even steps is stored as its start and step, and not as a column.
    ranges = [each for each in index if isinstance(each, dict) and _names_rows(each, rows)]
    header[:0] = ["" if each["name"] is None else str(each["name"]) for each in ranges]

    def batches() -> Iterator[list[pa.Array]]:
        done = 0
        for batch in table.iter_batches(1 + BLOCK_CELLS // len(header), use_threads=False):
            at = np.arange(done, done := done + batch.num_rows)
            ids = [pa.array(each["start"] + each["step"] * at) for each in ranges]
            yield [*ids, *map(batch.column, order)]

    return Grid(report, lambda: blocks_of(header, batches()))


def _names_rows(index: dict[str, Any], rows: int) -> bool:
    """pandas numbers the rows of any table from 0, and the file may have been cut since."""
    steps = range(index["start"], index["stop"], index["step"])
    return len(steps) == rows and (index["name"] is not None or steps != range(rows))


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
        1 + BLOCK_CELLS // len(paths), columns=paths, use_threads=False
    ):
        for column in batch.columns:
            while pa.types.is_list(column.type) or pa.types.is_large_list(column.type):
                column = column.flatten()
            if pa.types.is_dictionary(column.type):
                lengths = pc.binary_length(column.dictionary).take(column.indices)
                characters += pc.sum(lengths, min_count=0).as_py()
        limits.check(characters, limits.MAX_PARQUET_CHARACTERS, "characters of text", name)
