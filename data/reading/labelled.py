"""A small square table, as people paste it: two raters' counts, or a preservation matrix.

Its names may be numbers, or absent. What tells them from the values is that the table is square.
"""

import re
from dataclasses import dataclass
from itertools import dropwhile

import numpy as np
import pyarrow as pa

from reproscope.data.errors import InputError
from reproscope.data.notes import Note
from reproscope.data.numbers import NUMBER, TEXT, BadCell, NumberParser, cell_types
from reproscope.data.reading import limits
from reproscope.data.reading.formats.text import pieces_grid
from reproscope.data.reading.grid import Report, Row
from reproscope.data.source import ReadOptions
from reproscope.data.spelling import name_key
from reproscope.data.wording import count, listing, shorten

_TOTALS = {"total", "totals", "sum", "grandtotal", "rowtotal", "columntotal"}  # ALL is a leukaemia
_RULE = re.compile(r"[-=+:]*-{2,}[-=+:]*")  # under the header of a Markdown table


@dataclass(frozen=True, eq=False)
class LabelledTable:
    rows: list[str] | None  # None where the text gives no names
    columns: list[str] | None
    values: np.ndarray  # square; NaN where a cell is blank or NA
    notes: list[Note]


def read_labelled(text: str, name: str, *, counts: bool = False) -> LabelledTable:
    """`name` begins a sentence, as "The rater table" does. In `counts`, 1,200 is no decimal."""
    report = Report(name)
    lines = _without_totals(_table_lines(text, report), report)
    header, body = _split_header(lines)
    width = max(map(len, body), default=0)
    named = width > len(body) or any(_is_word(cells[0]) for cells in body)
    size = len(body)
    # Blank cells at the end of a row are lost with the spaces around the text.
    padded = report.guessed["separator"] != "space" and width == size + named
    if not size or not all(padded or len(cells) == size + named for cells in body):
        widths = listing(sorted({len(cells) - named for cells in body})) or "no"
        raise InputError(
            f"{name} has {count(size, 'row')}, with {widths} numbers in each. It should be square, "
            "with a number in every cell."
        )
    if header and len(header) not in (size, size + 1):
        raise InputError(
            f"{name} has {count(size, 'column')} of numbers, but its first row names "
            f"{listing(header, 10)}. Give each column one name."
        )
    rows = [cells[0] for cells in body] if named else None
    cells = [cell for row in body for cell in (row + [""] * size)[named : named + size]]
    if counts:
        cells = [re.sub(r"(?<=\d),(?=\d{3}\b)", "", cell) for cell in cells]
    try:
        values = NumberParser().parse(pa.array(cells, pa.string())).reshape(size, size)
    except BadCell as bad:
        row, column = divmod(bad.index, size)
        raise InputError(
            f"{name}, row {shorten(rows[row]) if rows else row + 1}, column "
            f"{shorten(header[column - size]) if header else column + 1}: “{bad.text}” "
            f"{bad.problem}. Correct the cell."
        ) from None
    return LabelledTable(rows, header[-size:] if header else None, values, report.notes)


def _table_lines(text: str, report: Report) -> list[list[str]]:
    """Less titles, rules, footnotes and a margin of empty cells."""
    limits.check(len(text), limits.MAX_QUOTED_CHARACTERS, "characters", report.name)
    if not text.strip():
        raise InputError(f"{report.name} is empty. Paste or type it.")
    marks = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ","}
    last = [line for line in text.splitlines() if re.search(r"\d", line)][-3:]
    used = (name for name, mark in marks.items() if sum(mark in line for line in last) > 1)
    separator = next(used, "space")
    if separator == "comma" and all(re.search(r"\d,\d+ +-?\d+,\d", line) for line in last):
        separator = "space"  # and decimal commas
    options = ReadOptions.model_validate({"separator": separator})
    grid = pieces_grid(lambda: iter([re.sub(r"\r\n?", "\n", text)]), report, options)
    rows = [row for row in grid.rows() if not all(map(_RULE.fullmatch, filter(None, row.cells)))]
    for _ in range(2):  # from the top, then from the bottom
        rows = list(dropwhile(_is_remark, rows))[::-1]
    margin = min((row.cells.index(next(filter(None, row.cells))) for row in rows), default=0)
    return [row.cells[margin:] for row in rows]


def _is_remark(row: Row) -> bool:
    return row.filled == 1 and _is_word(row.cells[-1])


def _types(cells: list[str]) -> np.ndarray:
    return cell_types(pa.array(cells, pa.string()))


def _is_word(cell: str) -> bool:
    return bool(_types([cell])[0] == TEXT)


def _is_worded(cells: list[str]) -> bool:
    types = _types(cells[1:])
    return bool((types == TEXT).any() and not (types == NUMBER).any())


def _without_totals(lines: list[list[str]], report: Report) -> list[list[str]]:
    while len(lines) > 1 and _is_worded(lines[0]) and _is_worded(lines[1]):
        lines = lines[1:]  # a title, or the second rater's name above the categories
    kept = lines[:1] + [cells for cells in lines[1:] if name_key(cells[0]) not in _TOTALS]
    if len(kept) > 1 and name_key(kept[0][-1]) in _TOTALS:
        width = max(map(len, kept[1:]))
        kept = [kept[0][:-1], *(cells[: width - 1] for cells in kept[1:])]
    if kept != lines:
        report.note("layout", "Left out the totals.")
    return kept


def _split_header(lines: list[list[str]]) -> tuple[list[str], list[list[str]]]:
    """A first row of numbers is a header if it has a corner, and a square is left without it."""
    if len(lines) < 2:
        return [], lines
    first, *body = lines
    width = max(map(len, body))
    short = len(first) < min(map(len, body))
    cornered = short or _types(first[:1])[0] != NUMBER
    is_header = _is_worded(first) or (cornered and width == len(body) + 1)
    return (first, body) if is_header else ([], lines)
