"""Two raters' cross-tabulation, where λ and Cohen's κ can both be had."""

import re

import numpy as np
import pandas as pd

from reproscope.compute.agreement.conditions import MAX_CONDITIONS, namesake
from reproscope.compute.agreement.stats.pairing import pairing
from reproscope.data.errors import InputError
from reproscope.data.wording import count, listing, shorten

_COUNT = re.compile(r"\d{1,12}(?:[.,]0{1,2})?|\d{1,3}(?:,\d{3}){1,3}")
_NUMBER = re.compile(r"[-+]?[\d.,]+")
_TOTALS = {"total", "totals", "sum"}  # not ALL, which is a leukaemia too


def measures(counts: np.ndarray) -> pd.DataFrame:
    """P0, κ, r, λ and σ of tables of shape (tables, k, k). Each count is taken as binomial: out of
    its row's total in λ's row factors, and out of its column's in the column factors."""
    counts = counts.astype(float)
    rows, columns = counts.sum(axis=2, keepdims=True), counts.sum(axis=1, keepdims=True)
    units = counts.sum(axis=(1, 2))
    agreeing = np.trace(counts, axis1=1, axis2=2) / units
    by_chance = (columns @ rows)[:, 0, 0] / units**2
    variances = (counts * (1 - counts / np.maximum(totals, 1)) for totals in (rows, columns))
    found = pairing(counts[:, None], *(variance[:, None] for variance in variances))
    return pd.DataFrame(
        {
            "p0": agreeing,
            "kappa": (agreeing - by_chance) / (1 - by_chance),
            "r": found.r,
            "lambda": found.lambda_,
            "sigma": np.sqrt(found.variance),
        }
    )


def parse_counts(text: str) -> tuple[np.ndarray, list[str]]:
    """A pasted table, with or without names and totals, and its categories."""
    separator = next((mark for mark in "\t;|," if mark in text), None)
    lines = [line.strip().strip(separator) for line in text.splitlines()]
    rows = [[cell.strip().strip('"') for cell in line.split(separator)] for line in lines if line]
    header: list[str] = []
    while rows and not _NUMBER.fullmatch(rows[0][-1]):
        header = rows.pop(0)
    if len(rows) > 1 and len(rows[0]) == len(rows[1]) - 1:  # numbered categories, empty corner
        header = rows.pop(0)
    named = len(header) == len(rows[0]) - 1 if rows else False
    named = named or any(not _NUMBER.fullmatch(row[0]) for row in rows)
    if header and header[-1].lower() in _TOTALS:
        header, rows = header[:-1], [row[:-1] for row in rows]
    rows = [row for row in rows if row and row[0].lower() not in _TOTALS]
    names = [row.pop(0) if named else str(n) for n, row in enumerate(rows, 1)]
    k = len(rows)
    if not 2 <= k <= MAX_CONDITIONS or any(len(row) != k for row in rows):
        widths = listing(sorted({len(row) for row in rows})) or "no"
        raise InputError(
            f"The rater table has {count(k, 'row')}, with {widths} counts in each. It should be "
            f"square, with 2 to {MAX_CONDITIONS} categories and 0 in any empty cell."
        )
    for name, row in zip(names, rows, strict=True):
        if bad := [cell for cell in row if not _COUNT.fullmatch(cell)]:
            raise InputError(
                f"Row {shorten(name)} of the rater table has “{shorten(bad[0])}”, which is not a "
                "count. Use whole numbers from 0 up."
            )
    counts = np.array([[int(re.sub(r"[.,]0{1,2}$|,", "", cell)) for cell in row] for row in rows])
    if k > 2 and _has_margins(counts):
        counts, names, header, k = counts[:-1, :-1], names[:-1], header[:-1], k - 1
    if len(header) >= k:
        counts, names = _in_one_order(counts, names if named else header[-k:], header[-k:])
    if counts.diagonal().max() == counts.sum():
        raise InputError(
            "κ is undefined for this table: it needs counts in more than one category."
        )
    return counts, names


def _has_margins(counts: np.ndarray) -> bool:
    """Whether the last row and column are totals, whatever they are called."""
    return all((table[:-1].sum(axis=0) == table[-1]).all() for table in (counts, counts.T))


def _in_one_order(
    counts: np.ndarray, names: list[str], header: list[str]
) -> tuple[np.ndarray, list[str]]:
    matches = [namesake(name, header) for name in names]
    if not any(matches):
        return counts, names
    if len(set(filter(None, matches))) < len(names):
        raise InputError(
            f"The rater table's rows ({listing(names, 10)}) are not its columns "
            f"({listing(header, 10)}). Give both the same categories."
        )
    return counts[:, [header.index(str(match)) for match in matches]], names
