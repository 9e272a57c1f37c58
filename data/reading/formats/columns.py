"""Tables that are stored column by column, as rows of text."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reproscope.data.reading.grid import Block

BLOCK_CELLS = 1_000_000


def blocks_of(header: list[str], batches: Iterable[Sequence[pa.Array]]) -> Iterator[Block]:
    """A batch is some rows of every column. Neighbouring columns may come joined end to end."""
    yield Block.of([1], [header])
    line, width = 2, len(header)
    for batch in batches:
        by_column = pa.concat_arrays(list(map(_as_text, batch)))
        height = len(by_column) // width
        by_row = by_column.take(np.arange(height * width).reshape(width, height).T.ravel())
        yield Block(line + np.arange(height), np.arange(height + 1) * width, by_row.fill_null(""))
        line += height


def _as_text(column: pa.Array) -> pa.Array:
    """Lists and records are annotation, so they are spelled as no number is."""
    if isinstance(column, pa.ExtensionArray):
        column = column.storage
    if pa.types.is_nested(column.type):
        return pa.array([None if v is None else str(v) for v in column.to_pylist()], pa.string())
    if pa.types.is_float16(column.type):
        column = column.cast(pa.float32())
    try:
        return column.cast(pa.string())
    except pa.ArrowInvalid:  # bytes that are no text
        return pc.if_else(column.is_valid(), "(bytes)", None)
