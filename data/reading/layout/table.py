"""Finds the table in a grid: its header, and where its data begin."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, pairwise
from statistics import median_high

import numpy as np
import pyarrow as pa

from reproscope.data.identifiers import genes
from reproscope.data.identifiers.translate import vocabulary
from reproscope.data.numbers import NUMBER, TEXT, cell_types
from reproscope.data.reading import names
from reproscope.data.reading.grid import Grid, Report, Row
from reproscope.data.reading.layout.tools import Tool
from reproscope.data.reading.refusal import Unreadable
from reproscope.data.source import ReadOptions

Measures = dict[str, dict[int, str]]  # for each, its columns and their samples ("" if unnamed)


@dataclass
class GridTable:
    grid: Grid
    header: list[str]  # "" where the file gives no name
    header_line: int  # 0 if there is none
    labels: list[Row]  # rows next to the header that describe the columns
    head: list[Row]  # the first rows of data
    start: int  # the line on which data begin
    declared: tuple[int, ...] = ()  # a GCT's rows, samples and annotation columns
    tool: Tool | None = None
    measures: Measures = field(default_factory=dict)
    measure: str = ""  # the one to take
    facts: dict[str, dict[str, str]] = field(default_factory=dict)  # by sample, from other lines
    groups: list[int] = field(default_factory=list)  # if it is long, the columns that name samples
    key: int | None = None  # and the one that names features

    @property
    def joined_by(self) -> str:
        return self.tool.joined_by if self.tool else ", "

    @property
    def report(self) -> Report:
        return self.grid.report

    @cached_property
    def columns(self) -> list[str]:
        """With R's V1, V2… for columns that have no name."""
        return [name or f"V{index + 1}" for index, name in enumerate(self.header)]

    @cached_property
    def types(self) -> np.ndarray:
        return _types(self.head, len(self.header))

    @cached_property
    def numeric(self) -> np.ndarray:
        return _numeric(self.types)

    def cells(self, column: int) -> list[str]:
        """The filled cells at the top of a column."""
        cells = (row.cells[column] for row in self.head if column < len(row.cells))
        return [cell for cell in cells if cell]


def find_table(grid: Grid, options: ReadOptions, *, of_text: bool = False) -> GridTable:
    """`of_text` says that the table is a sheet, in which a row of words is data."""
    rows, line = grid.head, options.header_line
    declared, after = _gct_shape(rows)
    if line is None and declared:
        line = next((row.line for row in after if row.filled > declared[1] / 2 + 1), 0)
    elif line is None:
        line = _guess_header_line(rows, of_text)
    header = next((row for row in rows if row.line == line), None)
    if line and header is None:
        raise Unreadable(
            f"Line {line:,} of {grid.report.name} is empty. Change header_line.",
            remedies=["header_line"],
        )
    body = [row for row in rows if row.line > line and not _is_remark(row)]
    labels: list[Row] = []
    if header is None:
        body = _from_first_wide_row(body)
    elif len(declared) == 4:
        labels, body = body[: declared[3]], body[declared[3] :]
    elif not of_text:
        labels, body = _label_rows(rows, header, body)
    start = max([line, *(row.line for row in labels)]) + 1 if header or not body else body[0].line
    shape = (*declared, 1)[:3] if declared else ()
    return GridTable(grid, _names(header, body, grid.report), line, labels, body, start, shape)


def note_header(table: GridTable) -> None:
    report = table.report
    report.guessed["header_line"] = table.header_line
    if table.tool and table.tool.frame:
        del report.guessed["header_line"]
        return
    if not any(table.header):
        report.note("layout", "No line names the columns, so they are called V1, V2 and so on.")
    top = min([table.header_line or table.start, *(row.line for row in table.labels)])
    if above := sum(row.line < top for row in table.grid.head):
        report.note("layout", "Passed over {lines:#line} above the table.", lines=above)


def _is_remark(row: Row) -> bool:
    return row.is_comment and row.filled == 1


def _gct_shape(rows: list[Row]) -> tuple[tuple[int, ...], list[Row]]:
    for index, (version, shape) in enumerate(pairwise(rows[:10])):
        numbers = " ".join(" ".join(shape.cells).split())
        if re.fullmatch(
            r"#1[.,][23] \d{1,9} \d{1,9}(?: \d{1,9} \d{1,9})?", f"{version.cells[0]} {numbers}"
        ):
            return tuple(map(int, numbers.split())), rows[index + 2 :]
    return (), []


def _from_first_wide_row(rows: list[Row]) -> list[Row]:
    """Titles and remarks fill fewer cells than the table's rows do."""
    plain = [row for row in rows if not row.is_comment]
    if not plain:
        return []
    lower = plain[len(plain) // 2 :]
    filled = max(median_high(row.filled for row in part) for part in (plain, lower))
    length = median_high(row.length for row in lower)
    for index, row in enumerate(plain):
        # R leaves the row names' column out of the header.
        lone_name = filled == 2 and row.length == 1 and " " not in row.cells[0]
        sparse = row.filled > 1 and _has_numbers(row, length)
        if row.filled > filled / 2 or lone_name or sparse or _heads_numbers(row, lower[:20]):
            return plain[index:]
    return plain


def _heads_numbers(row: Row, below: list[Row]) -> bool:
    """HTSeq names its columns of counts, and leaves those of ids and attributes unnamed."""
    width = len(row.cells)
    if row.cells[0] or width != max(len(other.cells) for other in below) or width > 1000:
        return False
    named = np.array(list(map(bool, row.cells)))
    return bool((named == _numeric(_types(below, width)))[1:].all())


def _has_numbers(row: Row, length: int) -> bool:
    """A sparse row of data, as opposed to a remark such as "Year, 2024" above a wide table."""
    return row.length == length and (_types([row], length) == NUMBER).sum() > 1


def _guess_header_line(rows: list[Row], of_text: bool) -> int:
    body = _from_first_wide_row(rows)
    if not body:
        return 0
    width = max(len(row.cells) for row in body[:40])
    types = _types(body[:40], width)
    numeric = _numeric(types[len(types) // 2 :]) | _numeric(types[1:])
    if numeric[1:].any() and not of_text:
        header = _header_over_numbers(body[:40], types, numeric)
    else:
        header = _header_over_text(body, types, numeric)
    if header is None:
        above = [row for row in rows if row.line < body[0].line][-1:]
        header = next(
            (r for r in above if r.is_comment and r.filled == len(body[0].cells) > 1), None
        )
    return header.line if header else 0


def _header_over_numbers(body: list[Row], types: np.ndarray, numeric: np.ndarray) -> Row | None:
    """Of the rows above the numbers, the one that names the most columns."""
    candidates: list[Row] = []
    for row, below, kinds in zip(body, body[1:] + body[-1:], types, strict=True):
        words, figures = ((kinds[numeric] == kind).sum() for kind in (TEXT, NUMBER))
        worded = (words and words >= figures) or (row.length == 1 and kinds[0] == TEXT)
        if candidates and figures and row.cells[0]:  # a row of data with a spoilt cell
            worded = False
        # Below a row of names, only a first cell such as "gene" makes a header of numbers.
        numbered = _heads_identifiers(row) or (
            not candidates and (_is_series(row, below, kinds) or _is_titled(body))
        )
        if not (worded or numbered):
            break
        candidates.append(row)
    # An unnamed first column is no mark against a header.
    return max(
        candidates,
        key=lambda row: (len(set(row.cells[1:]) - {""}), names.names_features(row.cells[0])),
        default=None,
    )


def _is_titled(rows: list[Row]) -> bool:
    """Whether the first cell is a word above a column of symbols or accessions."""
    first, *others = (row.cells[0] for row in rows)
    return names.is_word_among_codes(first, others) and not vocabulary([first]).of_genes


def _heads_identifiers(row: Row) -> bool:
    corner = row.cells[0]
    return bool(corner) and names.names_identifiers(corner)


def _is_series(row: Row, below: Row, kinds: np.ndarray) -> bool:
    """Whether a row of numbers is a header: of samples 1, 2, 3, time points or wavelengths."""
    if len(set(row.cells)) < len(row.cells):
        return False
    if (not row.cells[0] and below.cells[0]) or row.length == below.length - 1 == len(kinds) - 1:
        return True
    if kinds[0] == TEXT and below.cells[0].isdecimal():
        return True
    counted = [str(number) for number in range(1, len(row.cells))]
    return (len(counted) > 2 and row.cells[1:] == counted) or (_rises(row) and not _rises(below))


def _rises(row: Row) -> bool:
    """Eight measurements in a row do so by chance once in 40,000."""
    whole = len(row.cells) > 8 and all(cell.isdecimal() for cell in row.cells[1:])
    return whole and all((len(a), a) < (len(b), b) for a, b in pairwise(row.cells[1:]))


def _header_over_text(body: list[Row], types: np.ndarray, numeric: np.ndarray) -> Row | None:
    """The first row, unless a fuller one is plainly the header, or it is like the rest."""
    for index, row in enumerate(body[:10]):
        fullest = all(row.filled > other.filled for other in body[:index])
        set_apart = index and row.line > body[index - 1].line + 1 and not _usual_names(body[0])
        if (fullest or set_apart) and _usual_names(row) - _recurring(row, body[index + 1 :]):
            return row
    first = body[0]
    if first.cells[0] and (_recurring(first, body[1:]) or (types[0][numeric] == NUMBER).any()):
        return None
    if len(numeric) == 1:  # a bare list: its first line is a name like any other, or a title
        titled = " " in first.cells[0] and not any(" " in row.cells[0] for row in body[1:])
        return (
            first
            if titled or _is_titled(body[:40]) or (numeric[0] and types[0, 0] == TEXT)
            else None
        )
    shapes = [names.shape(row.cells[0]) for row in body[:4]]
    return None if len(body) > 1 and "0" in shapes[0] and len(set(shapes)) == 1 else first


def _usual_names(row: Row) -> set[int]:
    tests = (names.names_identifiers, names.names_groups, names.names_sets)
    return {
        i for i, cell in enumerate(row.cells[:50]) if cell and any(test(cell) for test in tests)
    }


def _recurring(row: Row, below: list[Row]) -> set[int]:
    """The columns in which the row's text comes again, other than in a copy of the whole row."""
    others = [other.cells for other in below if other.cells != row.cells]
    return {
        column
        for cells in others
        for column, (cell, other) in enumerate(zip(row.cells, cells, strict=False))
        if cell and cell == other
    }


def _is_failed(row: Row) -> bool:
    """Whether a row of words is a feature whose every value failed, as with #DIV/0! or <LOD."""
    if any(cell.startswith(("#", "<")) for cell in row.cells[1:]):
        return True
    return row.cells[0].upper() in genes.symbols()


def _label_rows(rows: list[Row], header: Row, body: list[Row]) -> tuple[list[Row], list[Row]]:
    """Rows such as MetaboAnalyst's "Class", with a word for each column of numbers."""
    above = [row for row in rows if row.line == header.line - 1 and not row.is_comment]
    top = body[:40]
    types = _types(above + top, max(len(row.cells) for row in [header, *above, *top]))
    numeric = _numeric(types[len(above) + len(top) // 2 :])
    numeric[0] = False
    if numeric.sum() < 2:
        return [], body
    worded = [(kinds[numeric] == TEXT).mean() > 0.5 for kinds in types]
    numberless = [not (kinds[numeric] == NUMBER).any() for kinds in types]
    taken = 0
    for row, words, pure in zip(top, worded[len(above) :], numberless[len(above) :], strict=True):
        usual = names.names_groups(row.cells[0]) or names.names_covariates(row.cells[0])
        if not (usual or (words and pure and not _is_failed(row))):
            break
        taken += 1
    return (above if above and worded[0] else []) + body[:taken], body[taken:]


def _names(header: Row | None, body: list[Row], report: Report) -> list[str]:
    widest = max((len(row.cells) for row in body), default=0)
    length = median_high(row.length for row in body) if body else 0
    if header is None:
        return [""] * min(widest, length)
    cells = [header.cells[0].lstrip("#").strip(), *header.cells[1:]]
    if length > len(cells) and widest <= len(cells) + 1 and _lacks_corner(header, body, report):
        return ["", *cells]
    return cells + [""] * (min(widest, header.length) - len(cells))


def _lacks_corner(header: Row, body: list[Row], report: Report) -> bool:
    """Whether a header one name short is R's, which has none for the column of row names."""
    first, top = header.cells[0], body[0]
    wider = sum(len(row.cells) > len(header.cells) for row in body)
    if not first or not wider:  # the last column may be empty, or every line end in a separator
        shapes = {names.shape(cell) for cell in header.cells}
        return len(header.cells) > 2 and len(shapes) == 1
    if not names.names_identifiers(first):
        return header.length < top.length or wider > len(body) / 2
    # The first name suits the first column, so the extra cell must be shown to be elsewhere.
    if all(row.cells[0].isdecimal() for row in body) and _types([top], 2)[0, 1] != NUMBER:
        return wider > len(body) / 2 or header.length < top.length
    split_decimals = report.guessed.get("separator") == "comma"
    return header.length < top.length and not split_decimals


def _types(rows: list[Row], width: int) -> np.ndarray:
    cells = chain.from_iterable((row.cells + [""] * width)[:width] for row in rows)
    return cell_types(pa.array(cells, pa.string())).reshape(len(rows), width)


def _numeric(types: np.ndarray) -> np.ndarray:
    return (types == NUMBER).sum(axis=0) > (types == TEXT).sum(axis=0)
