"""A worksheet of an Excel or OpenDocument file as a grid."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import IO

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from reproscope.data.errors import InputError
from reproscope.data.reading import limits
from reproscope.data.reading.formats.extent import spans_more
from reproscope.data.reading.grid import Block, Grid, Report
from reproscope.data.reading.names import choose
from reproscope.data.reading.refusal import Unreadable
from reproscope.data.source import ReadOptions

_BLOCK_CELLS = 100_000


def workbook_grid(file: IO[bytes], report: Report, options: ReadOptions) -> Grid:
    book = CalamineWorkbook.from_filelike(file)
    tables = [about for about in book.sheets_metadata if about.typ == SheetTypeEnum.WorkSheet]
    titles = [about.name for about in tables]
    if options.worksheet is not None:
        titles_tried = [titles[choose(titles, options.worksheet, "worksheet", report.name)]]
    else:
        titles_tried = [about.name for about in tables if about.visible == SheetVisibleEnum.Visible]
    sheet = _first_table(
        (_open(file, book, title, report.name) for title in titles_tried), report.name
    )
    report.guessed["worksheet"] = sheet.name
    report.choices["worksheet"] = titles
    if len(titles) > 1:
        report.note(
            "layout", "Read the worksheet {name}, one of {n}.", name=sheet.name, n=len(titles)
        )
    merged = _merged_down(book, sheet)
    return Grid(report, lambda: _blocks(sheet, merged))


def _open(file: IO[bytes], book: CalamineWorkbook, title: str, name: str) -> CalamineSheet:
    try:
        if not spans_more(file, title, limits.MAX_WORKSHEET_CELLS, limits.MAX_SPARSE_CELLS):
            sheet = book.get_sheet_by_name(title, load_merged_cells=False)
            if (sheet.total_height + 1) * (sheet.total_width + 1) <= limits.MAX_WORKSHEET_CELLS:
                return sheet
    except CalamineError as error:
        if "Cell limit exceeded" not in str(error):
            raise
    raise InputError(
        f"The worksheet {title} of {name} spans more than {limits.MAX_WORKSHEET_CELLS:,} cells, "
        f"or more than {limits.MAX_SPARSE_CELLS:,} that are nearly all empty. Delete any stray "
        "cell far from the table, or save it as CSV."
    )


def _first_table(sheets: Iterator[CalamineSheet], name: str) -> CalamineSheet:
    """The first worksheet, passing over a cover of a few lines if a real table follows."""
    best, most = None, 0
    for sheet in sheets:
        cells = sheet.height * sheet.width
        if cells > 3 * most:
            best, most = sheet, cells
        if best and best.width > 1 and most > 60:
            break
    if best is None:
        raise Unreadable(
            f"{name} is empty. Choose a worksheet that holds a table.", remedies=["worksheet"]
        )
    return best


def _merged_down(book: CalamineWorkbook, sheet: CalamineSheet) -> dict[int, list[int]]:
    """Line -> the columns whose cell is merged with the one above, as a group's name often is."""
    merged: dict[int, list[int]] = defaultdict(list)
    if sheet.start is None or (sheet.total_height + 1) * sheet.width > _BLOCK_CELLS:
        return merged  # nobody lays out so large a table by hand
    with suppress(MergedCellsNotSupported):
        ranges = book.get_sheet_by_name(sheet.name, load_merged_cells=True).merged_cell_ranges
        for (top, left), (bottom, right) in ranges or ():
            if left == right and 0 <= left - sheet.start[1] < sheet.width:
                for row in range(top + 1, min(bottom, sheet.total_height) + 1):
                    merged[row + 1].append(left - sheet.start[1])
    return merged


def _blocks(sheet: CalamineSheet, merged: dict[int, list[int]]) -> Iterator[Block]:
    rows: Iterator[Iterable[object]] = sheet.iter_rows(preserve_errors=True)
    line = 1
    while batch := [list(map(_text, row)) for row in islice(rows, 1 + _BLOCK_CELLS // sheet.width)]:
        for index in range(1, len(batch)) if merged else ():
            for column in merged.get(line + index, ()):
                batch[index][column] = batch[index - 1][column]
        yield Block.of(range(line, line + len(batch)), batch)
        line += len(batch)


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return cell.value if isinstance(cell, CellError) else str(cell)
