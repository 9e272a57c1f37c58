"""Tables as CSV in which users' text stays text."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

_CELLS_AT_ONCE = 200_000
_FORMULA = r"^(?:\s*[=+\-@]|[\t\r])"


def to_csv(table: pd.DataFrame) -> bytes:
    return b"".join(csv_parts(table))


def csv_parts(table: pd.DataFrame) -> Iterator[bytes]:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    header: Any = _as_text(pd.Series(map(str, table.columns), dtype=str)).tolist()
    texts = [n for n, dtype in enumerate(table.dtypes) if not pd.api.types.is_numeric_dtype(dtype)]
    for rows in in_parts(table):
        for n in texts:
            rows.isetitem(n, _as_text(rows.iloc[:, n]))
        yield rows.to_csv(index=False, header=header, lineterminator="\n").encode()
        header = False


def in_parts(table: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """Runs of rows, each small enough to spell out in memory. An empty table gives itself."""
    step = max(1, _CELLS_AT_ONCE // max(1, table.shape[1]))
    return (table.iloc[start : start + step] for start in range(0, len(table) or 1, step))


def _as_text(column: pd.Series) -> pd.Series:
    text = column.astype(str)
    risky = text.str.contains(_FORMULA, na=False)
    risky[risky] = pd.to_numeric(text[risky], errors="coerce").isna()  # "-1.5" is no formula
    return text.mask(risky, "'" + text)
