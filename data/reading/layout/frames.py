"""Cuts the table out of a file that holds more, as tools.Frame describes it."""

import re
from collections.abc import Iterator
from itertools import takewhile

import numpy as np

from reproscope.data.errors import InputError
from reproscope.data.reading import limits
from reproscope.data.reading.grid import Block, Grid, Row, texts
from reproscope.data.reading.layout.measures import is_wanted
from reproscope.data.reading.layout.table import GridTable
from reproscope.data.reading.layout.templates import matches
from reproscope.data.reading.layout.tools import TOOLS, Frame, Tool
from reproscope.data.source import ReadOptions


def framed_table(grid: Grid, options: ReadOptions) -> GridTable | None:
    """If the file describes its samples but holds no table, the table has no columns."""
    firsts = [row.cells[0].lstrip("#") for row in grid.head[:40]]
    for tool in TOOLS:
        if tool.frame and all(any(matches(m, cell) for cell in firsts) for m in tool.frame.marks):
            return _cut(grid, tool, tool.frame) if is_wanted(tool, grid.report, options) else None
    return None


def _cut(grid: Grid, tool: Tool, frame: Frame) -> GridTable:
    name, rows = grid.report.name, grid.each_row()
    facts: dict[str, dict[str, str]] = {}
    above = takewhile(lambda row: not matches(frame.opens or "", row.cells[0]), rows)
    for line in above if frame.opens else ():
        limits.check(line.line, limits.MAX_COMMENTS, "lines above its table", name)
        if matches(frame.sample_lines or "", line.cells[0]) and len(line.cells) > 2:
            facts[line.cells[2]] = _sample_facts(line.cells)
    described: dict[str, Row] = {}
    row = None
    for row in rows:
        limits.check(len(described), 1000, "lines of column names", name)
        if matches(frame.header, row.cells[0]) or not (frame.header or row.cells[0]):
            described.setdefault(next(filter(None, row.cells)), row)
        elif described or frame.opens:
            break
    rows.close()
    if row is None and facts:
        return GridTable(grid, [], 0, [], [], 0, tool=tool, facts=facts)
    names = next((each for label, each in described.items() if matches(frame.names, label)), None)
    if row is None or names is None:
        raise InputError(
            f"{name} begins as {tool.name} files do, but has no table of measurements under a row "
            f"{frame.names.partition('|')[0]}. It may be cut short: export or download it again."
        )
    corner = names.cells.index(next(filter(None, names.cells)))
    measured = [column for column, cell in enumerate(names.cells) if cell and column > corner]
    for label, key in described.items() if frame.key else ():
        if frame.key and matches(frame.key[0], label):
            measured = [c for c in measured if matches(frame.key[1], "".join(key.cells[c : c + 1]))]
    header, start = list(names.cells), row.line
    if corner:  # the columns to the left are named on a line of their own
        header[: corner + 1], start = [*(row.cells + [""] * corner)[:corner], ""], row.line + 1
    elif frame.samples_in_rows:
        header[0] = "sample"
    inner = Grid(grid.report, lambda: _window(grid, frame, start, len(header)))
    measure = next(iter(tool.measures))
    return GridTable(
        inner,
        header,
        names.line,
        [
            each._replace(cells=[label, *each.cells[1:]])
            for label, each in described.items()
            if each is not names and frame.samples_in_rows
        ],
        inner.head if any(len(block.lines) for block in inner.blocks()) else [],
        start,
        tool=tool,
        measures={measure: {column: header[column] for column in measured}},
        measure=measure,
        facts=facts,
    )


def _sample_facts(cells: list[str]) -> dict[str, str]:
    _, subject, _, factors, more = (cells + [""] * 2)[:5]
    pairs = [part.partition(":") for part in factors.split("|")]
    pairs += [part.partition("=") for part in re.split(r";(?=[^;]*=)", more)]
    facts = {title.strip(): text.strip() for title, mark, text in pairs if mark}
    return facts if subject in ("", "-") else facts | {"subject": subject}


def _window(grid: Grid, frame: Frame, start: int, width: int) -> Iterator[Block]:
    """The rows of data alone. Where a line must close them, a short row is not a cut one."""
    bounded = frame.opens and frame.closes
    for block in grid.blocks():
        firsts = texts(block.cells.take(block.offsets[:-1]))
        top = int(np.searchsorted(block.lines, start))
        ends = (n for n in range(top, len(firsts)) if matches(frame.closes or "", firsts[n]))
        end = next(ends, len(firsts))
        if top < end:
            offsets = block.offsets[top : end + 1]
            cells = block.cells[offsets[0] : offsets[-1]]
            part = Block(block.lines[top:end], offsets - offsets[0], cells)
            yield part.padded(width, 1, grid.report.name) if bounded else part
        if end < len(firsts):
            return
    if bounded:
        raise InputError(
            f"{grid.report.name} is cut short: no line closes its table. Download it again."
        )
