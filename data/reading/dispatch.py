"""Sends a file to the readers for its format and its kind."""

import re
from pathlib import Path
from typing import IO

from reproscope.data.content import Cells, Content, Matrix
from reproscope.data.errors import InputError
from reproscope.data.reading.body import no_rows
from reproscope.data.reading.cells.read import read_cells
from reproscope.data.reading.files import read_files
from reproscope.data.reading.formats.archive import Member, members
from reproscope.data.reading.formats.text import text_grid
from reproscope.data.reading.formats.unpack import extracted, signature, unpacked
from reproscope.data.reading.grid import Grid, Report
from reproscope.data.reading.layout.frames import framed_table
from reproscope.data.reading.layout.groups import find_groups
from reproscope.data.reading.layout.kinds import guess_kind, lies_sideways
from reproscope.data.reading.layout.measures import recognise
from reproscope.data.reading.layout.signs import as_directions, direction_column, with_signs
from reproscope.data.reading.layout.table import GridTable, find_table
from reproscope.data.reading.long import read_long
from reproscope.data.reading.matrix import facts_of, read_matrix
from reproscope.data.reading.ranked import read_ranked
from reproscope.data.reading.refusal import Unreadable, damage
from reproscope.data.reading.sets import evident_layout, read_sets
from reproscope.data.reading.sheet import make_sheet, read_cls, read_sheet
from reproscope.data.source import ReadOptions

# What people bring by mistake, by its first bytes. Some of it would pass for a list of names.
_NO_TABLES = {
    rb"(?i)\s*<(?:!doctype|html|\?xml|table)": (
        "a web page or XML",
        "Download the table itself, or open this in a spreadsheet and save it as CSV",
    ),
    rb"version https://git-lfs": ("a Git LFS pointer", "Download the file that it stands for"),
    rb"%PDF|\{\\rtf": ("a document", "Copy its table into a spreadsheet and save it as CSV"),
    rb'\s*\[?\s*\{\s*"': ("JSON", "Export the table as CSV"),
    rb"%%MatrixMarket": (
        "a Matrix Market file",
        "It names no genes or cells: zip it with its features.tsv and barcodes.tsv",
    ),
}


def read_content(path: Path, name: str, options: ReadOptions) -> Content:
    report = Report(name)
    try:
        if cells := read_cells(path, report, options):
            return _as_kind(cells, report, options)
        with unpacked(path, name) as file:
            return _as_kind(_read_archive(file, report, options), report, options)
    except InputError as error:
        remedies = error.remedies if isinstance(error, Unreadable) else ()
        raise Unreadable(str(error), report.progress(), remedies=remedies) from None


def _as_kind(content: Content, report: Report, options: ReadOptions) -> Content:
    report.guessed.setdefault("kind", content.kind)
    wanted = "sample sheet" if options.kind == "mapping table" else options.kind
    if wanted == "sample sheet" and isinstance(content, Matrix | Cells) and content.sheet:
        content.sheet.preview["guessed"]["kind"] = wanted
        return content.sheet
    if wanted not in (None, content.kind):
        raise InputError(
            f"{report.name} holds a {content.kind}, and no {options.kind}. Choose another file."
        )
    return content


def _read_archive(file: IO[bytes], report: Report, options: ReadOptions) -> Content:
    def read_member(member: Member) -> Content:
        with extracted(member, file, report.name) as plain:
            own = Report(f"{member.path} in {report.name}")
            return _read_file(plain, own, options.model_copy(update={"kind": "matrix"}))

    with damage(report.name, "an archive"):
        found = members(file, report.name)
    if found is None:
        return _read_file(file, report, options)
    return read_files(found, read_member, report)


def _read_file(file: IO[bytes], report: Report, options: ReadOptions) -> Content:
    start = signature(file)
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from reproscope.data.reading.formats.workbook import workbook_grid

        with damage(report.name, "an Excel workbook"):
            grid = workbook_grid(file, report, options)
        return _read_grid(grid, options)
    if start.startswith(b"PAR1\x15"):
        from reproscope.data.reading.formats.parquet import parquet_grid

        with damage(report.name, "a Parquet table"):
            return _read_grid(parquet_grid(file, report), options)
    if re.match(
        rb"(?:RD[AXB][23]\r?\n)?(?:X\n\0\0\0[\2\3]|B\n[\2\3]\0\0\0|A\r?\n[23]\r?\n\d{6}\s)", start
    ):
        from reproscope.data.reading.formats.rdata import r_grid

        with damage(report.name, "R objects"):
            return _read_grid(r_grid(file, report, options), options)
    for pattern, (what, remedy) in _NO_TABLES.items():
        if re.match(pattern, start):
            raise InputError(f"{report.name} is {what}, which cannot be read. {remedy}.")
    return _read_grid(text_grid(file, report, options), options)


def _read_framed(table: GridTable, options: ReadOptions) -> Content:
    if table.header:
        return read_matrix(table, options)
    if options.kind == "matrix":
        raise InputError(
            f"{table.report.name} describes its samples but has no measurements, as is usual for "
            "untargeted studies. Take the matrix from the study's results file, and use this file "
            "as its sample sheet."
        )
    samples = list(table.facts)
    return make_sheet([("sample", samples), *facts_of(samples, table)], 0, table.report)


def _read_grid(grid: Grid, options: ReadOptions) -> Content:
    if labels := read_cls(grid, options):
        return labels
    kind = options.kind
    if kind != "gene sets" and (framed := framed_table(grid, options)):
        return _read_framed(framed, options)
    if kind == "gene sets" or (kind is None and (options.set_layout or evident_layout(grid))):
        return read_sets(grid, options)
    table = find_table(grid, options)
    if not table.header:
        raise no_rows(grid.report.name)
    if kind in (None, "matrix", "ranked list"):
        table = recognise(table, options)
        if kind != "matrix" and not table.tool:
            table = as_directions(table)
            if (column := direction_column(table, is_list=bool(kind))) is not None:
                return read_ranked(find_groups(with_signs(table, column), options), options)
        table = find_groups(table, options)
    kind = grid.report.guessed["kind"] = kind or guess_kind(table, options)
    if kind == "gene sets":
        return read_sets(grid, options)
    if kind == "ranked list":
        return read_ranked(table, options)
    if table.groups:
        return read_long(table, options)
    if kind == "matrix" or table.declared:
        return read_matrix(table, options)
    if options.kind == "sample sheet" and table.labels and not lies_sideways(table):
        return read_matrix(table, options)
    as_text = find_table(grid, options, of_text=True)
    return read_sheet(as_text, options.model_copy(update={"kind": kind}))
