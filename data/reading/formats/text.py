"""Delimited text as a grid."""

import csv
import io
import os
import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reproscope.data.errors import InputError
from reproscope.data.reading import limits
from reproscope.data.reading.grid import COMMENT_MARKS, Block, Grid, Report
from reproscope.data.source import ReadOptions

Text = Callable[[], Iterator[str]]  # pieces of whole lines, from the top at each call
_SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "bar": "|", "space": " ", "none": "\0"}
_BLOCK_CHARACTERS = 2**20
_QUOTED = re.compile(r'"[^"]*"')
_SPACED_DECIMALS = re.compile(r"[^\s,]+(?: +(?:NA|-?\d+(?:,\d+)?(?:[eE][-+]?\d+)?))+")


def text_grid(file: IO[bytes], report: Report, options: ReadOptions) -> Grid:
    grid = pieces_grid(file_text(file, report.name), report, options)
    _count_ahead(file, "\n", limits.MAX_ROWS, "lines", report.name)
    mark = _SEPARATORS[report.guessed["separator"]]
    _count_ahead(file, mark, limits.MAX_CELLS, "cells", report.name)
    return grid


def pieces_grid(text: Text, report: Report, options: ReadOptions) -> Grid:
    separator = report.guessed["separator"] = options.separator or _guess_separator(
        chain.from_iterable(map(_lines, text()))
    )
    return Grid(report, lambda: _blocks(text(), _SEPARATORS[separator], report.name))


def file_text(file: IO[bytes], name: str) -> Text:
    return partial(_pieces, file, _encoding(file, name), name)


def _count_ahead(file: IO[bytes], mark: str, limit: int, what: str, name: str) -> None:
    """Counting takes no memory, and is many times quicker than reading up to a limit."""
    size, code = file.seek(0, os.SEEK_END), mark.encode()
    file.seek(size // 2)
    if file.read(2**16).count(code) / 2**16 * size < limit / 2:
        return
    file.seek(0)
    found = 0
    while chunk := file.read(2**22):
        found += int(np.count_nonzero(np.frombuffer(chunk, np.uint8) == code[0]))
        limits.check(found, limit, what, name)


def _encoding(file: IO[bytes], name: str) -> str:
    """Judged on the lines that are not plain ASCII, wherever they are."""
    sample = b""
    while not sample and (chunk := file.read(2**20) + file.readline(2**20)):
        if not chunk.isascii():
            sample = chunk
    if not sample:
        return "utf_8"
    from charset_normalizer import from_bytes

    if len(sample) % 2:  # in UTF-16, a line feed is only half of a line's end
        sample = sample.removesuffix(b"\n")
    # With no threshold, since labels that are all accents look like a mess to the library.
    matches = from_bytes(sample, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=np.inf)
    if not matches:
        raise _not_text(name)
    # The library ranks by likeness to prose, but no other text is valid UTF-8 by chance.
    return min(matches, key=lambda match: match.encoding != "utf_8").encoding


def _not_text(name: str) -> InputError:
    return InputError(
        f"{name} is not a table in a format that can be read, or its text is damaged. "
        "Save it as CSV or TSV in UTF-8, or as xlsx, Parquet, rds or h5ad."
    )


def _pieces(file: IO[bytes], encoding: str, name: str) -> Iterator[str]:
    os.lseek(file.fileno(), 0, os.SEEK_SET)
    with open(file.fileno(), buffering=2**18, encoding=encoding, closefd=False) as stream:
        try:
            while start := stream.read(_BLOCK_CHARACTERS):
                end = stream.readline(limits.MAX_LINE_CHARACTERS)
                longest = len(start) - start.rfind("\n") + len(end)
                limits.check(longest, limits.MAX_LINE_CHARACTERS, "characters on a line", name)
                if "\0" in (piece := start + end):
                    raise _not_text(name)
                yield piece.removeprefix("\ufeff").replace("\n\ufeff", "\n")
        except UnicodeError:
            raise _not_text(name) from None


def _lines(piece: str) -> io.StringIO:
    """Unlike splitlines, this breaks at line feeds alone."""
    return io.StringIO(piece, newline="\n")


def _guess_separator(lines: Iterator[str]) -> str:
    """The mark that most lines have, and have equally often.

    Dialect sniffers are misled by what omics files are full of: long preambles, ragged gene
    sets, and ids joined by semicolons.
    """
    sample: list[str] = []
    comments: list[str] = []
    for line in lines:
        if line.strip():
            bare = _QUOTED.sub("q", line.strip(" \n"))
            (comments if line.lstrip('"').startswith(COMMENT_MARKS) else sample).append(bare)
        if len(sample) >= 50 or len(comments) >= 5000 or sum(map(len, sample)) > 2**22:
            break
    sample = sample or comments
    if any(sample) and all(_SPACED_DECIMALS.fullmatch(line) for line in sample if "," in line):
        sample = [line.replace(",", ".") for line in sample]
    merit = {}
    for separator in ("tab", "semicolon", "comma", "bar"):
        counts = [n for line in sample if (n := line.count(_SEPARATORS[separator]))]
        if counts and len(counts) >= len(sample) / (2 if len(sample) > 10 else 4):
            steady = max(Counter(counts).values())
            merit[separator] = np.inf if separator == "tab" else len(counts) + steady
    widths = Counter(len(line.split()) for line in sample if " " in line)
    steady = max(widths.values(), default=0)
    if steady > len(sample) / 2 and widths.total() + steady > max(merit.values(), default=0) + 2:
        return "space"
    return max(merit, key=merit.__getitem__, default="space" if steady == len(sample) else "none")


def _blocks(pieces: Iterator[str], separator: str, name: str) -> Iterator[Block]:
    first, left = 1, ""
    while piece := left or next(pieces, ""):
        if block := _split(piece, first, separator):
            used, left = len(block.lines), ""
        else:
            block, used, left = _parse(piece, pieces, first, separator, name)
        limits.check(np.diff(block.offsets).max(), limits.MAX_COLUMNS, "columns", name)
        first += used
        limits.check(first, limits.MAX_ROWS, "lines", name)
        yield block


def _split(piece: str, first: int, separator: str) -> Block | None:
    """The fast way, for lines whose quotation marks, if any, only wrap whole plain cells."""
    lines = pc.split_pattern(pa.array([piece.removesuffix("\n")], pa.string()), "\n").values
    if separator == " ":
        rows = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines))
    else:
        rows = pc.split_pattern(lines, separator)
    cells = rows.values
    if quotes := piece.count('"') if '"' in piece else 0:
        quoted = cells.filter(pc.starts_with(cells, '"'))
        closed = pc.match_substring_regex(quoted, '^"[^"]*"$')
        if closed.false_count or quotes != 2 * len(quoted):
            return None
        cells = pc.ascii_trim(cells, '"')
    return Block(np.arange(first, first + len(lines)), rows.offsets.to_numpy(), cells)


def _parse(
    piece: str, rest: Iterator[str], first: int, separator: str, name: str
) -> tuple[Block, int, str]:
    """The general way. It reads on to finish a quoted cell, and gives back the text left over."""
    chunk, later = list(_lines(piece)), _lines("")

    def following() -> Iterator[str]:
        nonlocal later
        for text in rest:
            yield from iter((later := _lines(text)).readline, "")

    csv.field_size_limit(limits.MAX_QUOTED_CHARACTERS)
    # The empty line at the end makes a quotation that is never closed span lines.
    source = chain(chunk, following(), ["\n"])
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True)
    starts: list[int] = []
    rows: list[list[str]] = []
    while (done := reader.line_num) < len(chunk):
        try:
            row = next(reader)
        except csv.Error:
            raise _unpaired(name, first + done) from None
        if reader.line_num > done + 1 and _swallows_rows(row, rows, separator):
            raise _unpaired(name, first + done)
        starts.append(first + done)
        rows.append(row or [""])
    return Block.of(starts, rows), reader.line_num, later.read()


def _swallows_rows(row: list[str], before: list[list[str]], separator: str) -> bool:
    """Whether a cell with line breaks is whole rows of the table, and not a wrapped remark."""
    marks = max(len(before[-1]) - 1 if before else 1, 1)
    lines = separator.join(row).split("\n")
    return row[-1].endswith("\n\n") or all(line.count(separator) >= marks for line in lines)


def _unpaired(name: str, line: int) -> InputError:
    return InputError(
        f'{name}, line {line:,}: a quotation mark (") opens a cell and nothing closes it. '
        "Remove it, or save the file again from a spreadsheet."
    )
