"""Reads the whole of a table of numbers, a block at a time."""

import re
from collections import defaultdict
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import compress, product

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reproscope.data.errors import InputError
from reproscope.data.numbers import AMBIGUOUS, BadCell, NumberParser
from reproscope.data.reading import limits, names
from reproscope.data.reading.grid import Block, Row, texts, trimmed
from reproscope.data.reading.layout import geo
from reproscope.data.reading.layout.roles import ColumnRoles
from reproscope.data.reading.layout.table import GridTable
from reproscope.data.reading.refusal import Unreadable
from reproscope.data.reading.spool import stack
from reproscope.data.source import ReadOptions
from reproscope.data.wording import count, listing, shorten

# Rows that HTSeq, STAR and people add. SUM1 and MEAN1 are genes; these are not.
_SUMMARY = re.compile(
    r"__(?:no_feature|ambiguous|too_low_aqual|not_aligned|alignment_not_unique)"
    r"|no_feature|too_low_aqual|not_aligned|alignment_not_unique|ambiguous"
    r"|n_(?:unmapped|multimapping|nofeature|ambiguous)"
    r"|(?:grand |column )?(?:totals?|sum|mean|average|median)(?:[ _](?:counts?|reads))?:?"
    r"|st(?:andar)?d?[ .]*dev(?:iation)?|variance|minimum|maximum|lib(?:rary)?[ ._]size",
    re.IGNORECASE,
)
_BESIDE_SUMMARY = {"min", "max", "sd", "se", "sem", "cv", "n", "count"}  # MAX is a gene too
_NO_NAME = {"", "#N/A", "-", "---"}
_ODD_NAME = rf"(?i)^(?:{_SUMMARY.pattern}|{'|'.join(_NO_NAME)})$|^# |\n"
REMARK = "text without values"
NAMELESS = "no identifier"
TOTALS = "totals, not features"
FLAGGED = "marked as decoy, contaminant, control or identified by site only"


class Body:
    """`ids`, `values` and the `kept` text columns of every row of data."""

    def __init__(
        self, table: GridTable, roles: ColumnRoles, options: ReadOptions, keep: list[int]
    ) -> None:
        self.table, self.roles, self.name = table, roles, table.report.name
        self.ids: list[str] = []
        self.kept: dict[int, list[str]] = {column: [] for column in dict.fromkeys(keep)}
        self.left_out: dict[str, list[str]] = defaultdict(list)
        separator = table.report.guessed.get("separator")
        mark = {"point": ".", "comma": ",", None: None}[options.decimal]
        self.parser = NumberParser(mark, separator)
        self.saw_geo_end = False
        self.parts = self._parts()

    def stack(self, parts: Iterator[np.ndarray]) -> np.ndarray:
        """Read to the end, from `self.parts` or a transformation of them."""
        with closing(self.parts):  # so that reading ahead stops before the file is closed
            values = stack(parts, len(self.roles.values), self.name)
        report = self.table.report
        report.guessed["decimal"] = "comma" if self.parser.decimal == "," else "point"
        if self.parser.saw_thousands:
            example = "1.000" if self.parser.decimal == "," else "1,000"
            report.note("values", "Read {n} as a thousand, and other numbers likewise.", n=example)
        elif self.parser.decimal == ",":
            report.note("values", "Read commas in numbers as decimal marks.")
        for why, ids in self.left_out.items():
            examples = listing((shorten(name, 30) for name in ids), 3)
            report.note(
                "layout",
                "Left out {rows:#row} ({why}): {examples}.",
                rows=len(ids),
                why=why,
                examples=examples,
            )
        if not self.ids and NAMELESS in self.left_out:
            raise Unreadable(
                f"Column {shorten(self.table.columns[self.roles.identifier])} of {self.name} "
                "should name the rows, but is empty. Fill it in, or choose another with id_column.",
                remedies=["id_column"],
            )
        if not self.ids:
            raise no_rows(self.name)
        return values

    def _parts(self) -> Generator[np.ndarray]:
        characters = 0
        # Some programs leave off the empty cells that end a row, as in MaxQuant's flags.
        width, needed = len(self.table.header), max([self.roles.identifier, *self.roles.values]) + 1
        short = sum(needed <= row.length < width for row in self.table.head)
        pads = self.roles.flags and short > len(self.table.head) / 2
        for read in _one_ahead(self.table.grid.blocks()):
            block = read.padded(width, needed, self.name) if pads else read
            rows = self._full_rows(block)
            starts = block.offsets[rows]
            cells = trimmed(block.cells.take(starts + self.roles.identifier))
            ids = cells.to_numpy(zero_copy_only=False).tolist()
            characters += cells.nbytes
            limits.check(
                characters, limits.MAX_IDENTIFIER_CHARACTERS, "letters in names", self.name
            )
            wanted = self._wanted(block, rows, ids, pc.match_substring_regex(cells, _ODD_NAME))
            if wanted.any():
                self.keep(block, starts[wanted], list(compress(ids, wanted.tolist())))
                yield self._numbers(block, rows[wanted])

    def keep(self, block: Block, starts: np.ndarray, ids: list[str]) -> None:
        """Takes the text of the rows whose first cells are at `starts`."""
        self.ids += ids
        limits.check(len(self.ids) * len(self.kept), limits.MAX_TEXT_CELLS, "labels", self.name)
        for column, cells in self.kept.items():
            cells += texts(block.cells.take(starts + column))

    def other_ids(self) -> dict[str, list[str]]:
        return {
            self.table.columns[column]: [
                "" if name in _NO_NAME else name for name in self.kept[column]
            ]
            for column in self.roles.other_ids
        }

    def _full_rows(self, block: Block) -> np.ndarray:
        """The block's rows of data, each checked to have a cell for every column and no more."""
        width, roles = len(self.table.header), self.roles
        starts, ends = block.offsets[:-1], block.offsets[1:]
        occupied = np.asarray(pc.binary_length(block.cells)) > 0
        filled = np.add.reduceat(occupied, starts, dtype=np.int32)
        plain = (ends - starts >= width) & (filled >= min(width, 2))
        # Cells past the last column, or in a column taken as empty, must be empty.
        unused = set(range(width)) - {roles.identifier, *roles.values, *roles.annotations}
        for column in unused:
            plain[plain] &= ~occupied[starts[plain] + column]
        if (ends - starts > width).any():
            before = np.concatenate([[0], np.cumsum(occupied)])
            plain &= before[ends] == before[np.minimum(starts + width, ends)]
        inside = block.lines >= self.table.start
        for index in np.flatnonzero(inside & ~plain & (filled > 0)).tolist():
            plain[index] = self._is_data(block.row(index), unused)
        return np.flatnonzero(inside & plain)

    def _is_data(self, row: Row, unused: set[int]) -> bool:
        width = len(self.table.header)
        if not row.cells:
            return False
        if row.cells[0].lower() == geo.END:
            self.saw_geo_end = True
            return False
        if is_remark(row, width):
            self.left_out[REMARK].append(row.cells[0])
            return False
        if row.length < width or len(row.cells) > width:
            raise ragged(self.name, row, width)
        for column in unused:
            if column < len(row.cells) and row.cells[column]:
                raise unnamed(self.name, column)
        return True

    def _wanted(self, block: Block, rows: np.ndarray, ids: list[str], odd: pa.Array) -> np.ndarray:
        why: dict[int, str] = {}
        for column, flagged in self.roles.flags.items():
            marks = texts(block.cells.take(block.offsets[rows] + column))
            if found := set(filter(flagged.fullmatch, set(marks))):
                why |= {index: FLAGGED for index, mark in enumerate(marks) if mark in found}
        for index in pc.indices_nonzero(odd).to_pylist():
            name = ids[index]
            if name in _NO_NAME:
                why.setdefault(index, NAMELESS)
            elif _SUMMARY.fullmatch(name):
                why[index] = TOTALS
            elif name.startswith("# "):
                why[index] = REMARK
            else:
                ids[index] = " ".join(name.split())
        for index, step in product([i for i in why if why[i] == TOTALS], (-1, 1)):
            while 0 <= (index := index + step) < len(ids) and ids[index].lower() in _BESIDE_SUMMARY:
                if ids[index] != "MAX" or "MIN" in ids[max(index - 1, 0) : index + 2]:
                    why[index] = TOTALS
        if (title := self.table.header[self.roles.identifier]) and title in ids:
            index = ids.index(title)
            raise InputError(
                f"{self.name}, line {block.lines[rows[index]]:,}: a second header "
                f"({shorten(title)}) begins another table. Keep one table in each file."
            )
        wanted = np.ones(len(ids), dtype=bool)
        for index, reason in sorted(why.items()):
            wanted[index] = False
            self.left_out[reason].append(ids[index] or f"line {block.lines[rows[index]]}")
        return wanted

    def _numbers(self, block: Block, rows: np.ndarray) -> np.ndarray:
        columns = np.array(self.roles.values, dtype=np.int32)
        starts = block.offsets[rows].astype(np.int32)
        if len(columns) > 20 and columns[-1] - columns[0] < len(columns):  # copied in long runs
            sizes = np.full_like(starts, len(columns))
            cells = pa.ListViewArray.from_arrays(starts + columns[0], sizes, block.cells).flatten()
        else:
            cells = pc.take(block.cells, (starts[:, None] + columns).ravel())
        try:
            return self.parser.parse(cells).reshape(len(rows), len(columns))
        except BadCell as bad:
            row, column = divmod(bad.index, len(columns))
            title = shorten(self.table.columns[columns[column]])
            remedy = (
                "Set decimal to point or comma, whichever this file uses for decimals."
                if bad.problem == AMBIGUOUS
                else "Correct the cell, or empty it if the value is missing. If the column holds "
                "no measurements, name it in annotation_columns; if this line names the "
                "columns, set header_line."
            )
            raise Unreadable(
                f"{self.name}, line {block.lines[rows[row]]:,}, column {title}: "
                f'"{bad.text}" {bad.problem}. {remedy}',
                remedies=["decimal"]
                if bad.problem == AMBIGUOUS
                else ["annotation_columns", "header_line"],
            ) from None


def _one_ahead(blocks: Iterator[Block]) -> Iterator[Block]:
    """Splits the next block into cells on another core while this one becomes numbers."""
    with ThreadPoolExecutor(1) as helper:
        coming = helper.submit(next, blocks, None)
        while block := coming.result():
            coming = helper.submit(next, blocks, None)
            yield block


def is_remark(row: Row, width: int) -> bool:
    """A comment, a subheading or a footnote: words where a row of the table should be."""
    if row.is_comment:
        return row.filled == 1 or row.length != width
    if row.filled == 1 < width and names.names_features(row.cells[0]):  # pandas' name of the index
        return True
    words = " ".join(row.cells).split()
    wordy = sum(word[0].isalpha() for word in words) > len(words) / 2 or "=" in words
    prose = wordy and " " in row.cells[0]
    return width > 1 and (prose or row.cells[0].startswith("*")) and row.filled <= max(1, width / 3)


def ragged(name: str, row: Row, width: int) -> InputError:
    cells = row.length if row.length < width else len(row.cells)
    cause = (
        "The file may be cut short; otherwise give each missing value an empty cell or NA."
        if cells < width
        else "A cell may contain the separator without quotation marks, or a column has no name."
    )
    return Unreadable(
        f"{name}, line {row.line:,} ({shorten(row.cells[0], 40)}) has {count(cells, 'cell')}, "
        f"but the table has {count(width, 'column')}. {cause} If the table was misjudged, set "
        "separator or header_line.",
        remedies=["separator", "header_line"],
    )


def unnamed(name: str, column: int) -> InputError:
    return Unreadable(
        f"Column {column + 1:,} of {name} has values but no name. Name it in the header, "
        f"or put V{column + 1} in annotation_columns.",
        remedies=["annotation_columns"],
    )


def no_rows(name: str) -> InputError:
    return InputError(f"{name} has no rows of data. Check that the whole table was saved.")
