"""Tables as CSV in which users' text stays text."""

import io
import re
from collections.abc import Iterable, Iterator

import pandas as pd
import pyarrow as pa
from pyarrow import csv

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"\s*[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?\s*", re.IGNORECASE)
_NEEDS_QUOTES = re.compile(r'[",\r\n]')


def to_csv(table: pd.DataFrame) -> bytes:
    return b"".join(csv_parts(table))


def csv_parts(table: pd.DataFrame) -> Iterator[bytes]:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    names = _as_text(table.columns)
    for n, rows in enumerate(in_parts(table, 4_000_000)):
        columns, texts = [], []
        for _, cells in rows.items():
            if cells.dtype.kind in "fiu":
                columns.append(pa.array(cells))
            else:
                codes, values = pd.factorize(cells)
                texts += (spelled := _as_text(values))
                columns.append(pa.array(spelled, pa.string()).take(pa.array(codes, mask=codes < 0)))
        options = csv.WriteOptions(
            include_header=n == 0, quoting_style=_quoting(texts), quoting_header=_quoting(names)
        )
        csv.write_csv(pa.table(columns, names), file := io.BytesIO(), options)
        yield file.getvalue()


def in_parts(table: pd.DataFrame, cells: int) -> Iterator[pd.DataFrame]:
    """Runs of rows, of about so many cells. An empty table gives itself."""
    step = max(1, cells // max(1, table.shape[1]))
    return (table.iloc[start : start + step] for start in range(0, len(table) or 1, step))


def _as_text(values: pd.Index) -> list[str]:
    texts = map(str, values.tolist())
    return [f"'{t}" if _FORMULA.match(t) and not _NUMBER.fullmatch(t) else t for t in texts]


def _quoting(texts: Iterable[str]) -> str:
    """Arrow's "needed" quotes all text."""
    return "needed" if _NEEDS_QUOTES.search("".join(texts)) else "none"
