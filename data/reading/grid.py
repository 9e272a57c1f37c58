"""Rows of text cells: the one form that text files, worksheets and Parquet all take."""

from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, chain
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reproscope.data.content import Preview
from reproscope.data.errors import InputError
from reproscope.data.notes import Note, Topic, note
from reproscope.data.reading import limits
from reproscope.data.wording import shorten

COMMENT_MARKS = ("#", "!", "```")


class Row(NamedTuple):
    line: int
    cells: list[str]  # trimmed, and less the empty ones at the end
    length: int  # with those

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")

    @property
    def is_comment(self) -> bool:
        return self.cells[0].startswith(COMMENT_MARKS) and self.cells[0] != "#N/A"


@dataclass(frozen=True)
class Block:
    """Consecutive rows. Row i is on line lines[i] and has cells[offsets[i]:offsets[i + 1]]."""

    lines: np.ndarray
    offsets: np.ndarray
    cells: pa.Array

    @classmethod
    def of(cls, lines: Sequence[int], rows: Sequence[Sequence[str]]) -> Block:
        offsets = np.cumsum([0, *map(len, rows)])
        return cls(np.array(lines), offsets, pa.array(chain.from_iterable(rows), pa.string()))

    def padded(self, width: int, least: int, name: str) -> Block:
        """With empty cells added, up to `width`, to each row that has at least `least`."""
        sizes = np.diff(self.offsets)
        wanted = np.where(sizes >= least, np.maximum(sizes, width), sizes)
        if not (added := int((wanted - sizes).sum())):
            return self
        limits.check(added, limits.MAX_TEXT_CELLS, "cells left off its rows", name)
        offsets = np.concatenate([[0], np.cumsum(wanted)])
        place = np.arange(offsets[-1]) - np.repeat(offsets[:-1], wanted)
        source = np.repeat(self.offsets[:-1], wanted) + place
        cells = self.cells.take(pa.array(source, mask=place >= np.repeat(sizes, wanted)))
        return Block(self.lines, offsets, cells.fill_null(""))

    def row(self, index: int) -> Row:
        raw = self.cells[self.offsets[index] : self.offsets[index + 1]]
        return _row(int(self.lines[index]), texts(raw))

    def rows(self) -> Iterator[Row]:
        for index in range(0, len(self.lines), 32):
            ends = self.offsets[index : index + 33].tolist()
            cells = texts(self.cells[ends[0] : ends[-1]])
            lines = self.lines[index : index + 32].tolist()
            for line, start, stop in zip(lines, ends, ends[1:], strict=False):
                yield _row(line, cells[start - ends[0] : stop - ends[0]])


@dataclass
class Report:
    """What the reader did with a file, gathered as it goes."""

    name: str
    notes: list[Note] = field(default_factory=list)
    guessed: dict[str, Any] = field(default_factory=dict)
    choices: dict[str, list[str]] = field(default_factory=dict)
    summary: dict[str, Any] = field(default_factory=dict)  # facts of the file as it stands
    lines: list[tuple[int, list[str]]] = field(default_factory=list)
    sheet: Preview | None = None

    def note(self, topic: Topic, template: str, /, **facts: Any) -> None:
        self.notes.append(note(topic, template, **facts))

    def progress(self) -> Preview:
        """As much of a preview as there is for a file that was refused."""
        return {"guessed": self.guessed, "choices": self.choices, "lines": self.lines}

    def preview(
        self, columns: Sequence[str], roles: Sequence[str], rows: Sequence[Sequence[str]]
    ) -> Preview:
        # The first columns of each role, so that samples show even behind thirty annotations.
        tally = Counter(roles)
        most = dict.fromkeys(tally, 8)
        if tally.keys() & {"sample", "feature", "score", "value"}:
            most["annotation"] = 3
        firsts = ([i for i, r in enumerate(roles) if r == role][: most[role]] for role in tally)
        shown = sorted(chain.from_iterable(firsts))
        return self.progress() | {
            "columns": [_abridged(columns[index]) for index in shown],
            "roles": [roles[index] for index in shown],
            "rows": [
                [_abridged(row[i]) if i < len(row) else "" for i in shown] for row in rows[:6]
            ],
            "tally": dict(tally),
            "sheet": self.sheet,
            "summary": self.summary,
        }


def _abridged(text: str) -> str:
    """A path is told by its file name, and other text by its start."""
    folders, _, name = text.replace("\\", "/").rpartition("/")
    return shorten(
        f"…/{name}" if len(text) > 40 and "/" in folders and " " not in text else text, 40
    )


@dataclass
class Grid:
    report: Report
    blocks: Callable[[], Iterator[Block]]  # starts again from the top at each call

    def rows(self) -> Iterator[Row]:
        """Every row that is not blank. They are counted first, while they take no memory."""
        for cells in accumulate(len(block.cells) for block in self.blocks()):
            limits.check(cells, limits.MAX_TEXT_CELLS, "cells of text", self.report.name)
        return self.each_row()

    def each_row(self) -> Generator[Row]:
        for block in self.blocks():
            yield from (row for row in block.rows() if row.cells)

    @cached_property
    def head(self) -> list[Row]:
        """The rows that guesses rest on: any comments, then 40 to 1,000 more."""
        head, plain, cells, longest = [], 0, 0, 0
        for row in self.each_row():
            head.append(row)
            if not row.is_comment:
                plain, cells = plain + 1, cells + row.length
            limits.check(len(head) - plain, limits.MAX_COMMENTS, "comment lines", self.report.name)
            longest = max(longest, row.length)
            padded = len(head) * longest
            limits.check(padded, limits.MAX_TEXT_CELLS, "cells in its first rows", self.report.name)
            if plain >= 1000 or (plain >= 40 and cells > 20_000) or cells > 4_000_000:
                break
        if not head:
            raise InputError(f"{self.report.name} is empty. Save or export it again.")
        shown = [(row.line, list(map(_abridged, row.cells[:10]))) for row in head[:30]]
        self.report.lines = self.report.lines or shown  # of the file, not of a part cut from it
        return head


def trimmed(cells: pa.Array) -> pa.Array:
    return pc.utf8_trim(cells, " \t\r\n\xa0\u200b\ufeff")


def texts(cells: pa.Array) -> list[str]:
    return trimmed(cells).to_numpy(zero_copy_only=False).tolist()


def _row(line: int, cells: list[str]) -> Row:
    length = len(cells)
    while cells and not cells[-1]:
        cells.pop()
    return Row(line, cells, length)
