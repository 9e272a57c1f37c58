"""Cells of text as numbers, however the marks and the missing values are spelled."""

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reproscope.data.spelling import MISSING_NUMBERS
from reproscope.data.wording import shorten

EMPTY, NUMBER, TEXT = 0, 1, 2
AMBIGUOUS = "could have a decimal mark or a thousands mark"
_MISSING = pa.array(sorted(MISSING_NUMBERS))
_USUAL_MISSING = pa.array(["", "NA"])
_NO_TEXT = pa.scalar(None, pa.string())
_GAP = r"[ \x{a0}\x{202f}\x{2009}'’]"
_THOUSANDS = {".": rf"(?:,|{_GAP})", ",": rf"(?:\.|{_GAP})"}
_GRAMMAR = {
    mark: rf"^[+-]?(?:(?:(?:\d+|[1-9]\d{{0,2}}(?:{group}\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+)"
    r"(?:e[+-]?\d+)?|inf|infinity)$"
    for mark, group in _THOUSANDS.items()
}


class BadCell(Exception):
    def __init__(self, index: int, cells: pa.Array, problem: str) -> None:
        self.index, self.text, self.problem = index, shorten(cells[index].as_py(), 40), problem


def cell_types(cells: pa.Array) -> np.ndarray:
    """EMPTY, NUMBER (with either decimal mark) or TEXT for each cell."""
    tidy = _tidy(cells)
    number = _matches(tidy, "|".join(_GRAMMAR.values()))
    return np.where(tidy.is_null(), EMPTY, np.where(number, NUMBER, TEXT)).astype(np.int8)


class NumberParser:
    """Parses a file's numbers block by block, keeping to one meaning of the point and the comma.

    Counts with marks for thousands (1.046, 523) look like decimals. So until some number shows
    which mark is the decimal one, a whole number beside them makes the file ambiguous.
    """

    def __init__(self, decimal: str | None = None, separator: str | None = None) -> None:
        """`separator` is that of the text file, if the cells come from one."""
        self.decimal = decimal
        self.saw_thousands = False
        self._settled = decimal is not None
        self._grouped = decimal is not None  # whether the other mark is known to group thousands
        self._likely = ".," if separator == "semicolon" else "."
        self._wholes_allowed = {None: np.inf, "comma": 9}.get(separator, 0)

    def parse(self, cells: pa.Array) -> np.ndarray:
        if not self._settled:
            self._settle(cells)
        if self.decimal != "," or b"." not in _bytes(cells):
            plain = _with_points(cells) if self.decimal == "," else cells
            with suppress(pa.ArrowInvalid):
                return _floats(_without(plain, _USUAL_MISSING) if _may_have_gaps(plain) else plain)
        mark, other = ",." if self.decimal == "," else ".,"
        tidy = _tidy(cells)
        bad = ~_matches(tidy, _GRAMMAR[mark]) & np.asarray(tidy.is_valid())
        if bad.any():
            index = int(bad.argmax())
            if cell_types(cells[index : index + 1])[0] == NUMBER:
                raise BadCell(index, cells, f'does not use the decimal mark "{mark}" as others do')
            raise BadCell(index, cells, "is not a number")
        if not self._grouped and (marked := _matches(tidy, f"[{other}]")).any():
            # A lone 5,519 among 5.52 and 6.1 is more likely a slip than five thousand.
            self._grouped = bool(_matches(tidy, f"[{other}].*[.,]").any())
            if not self._grouped:
                raise BadCell(int(marked.argmax()), cells, AMBIGUOUS)
        if _matches(tidy, _THOUSANDS[mark]).any():
            self.saw_thousands = True
            tidy = pc.replace_substring_regex(tidy, _THOUSANDS[mark], "")
        return _floats(_with_points(tidy))

    def _settle(self, cells: pa.Array) -> None:
        raw = _bytes(cells)
        if b"." not in raw and b"," not in raw and self.decimal is None:
            self._wholes_allowed -= len(cells)
            return
        assumed, mark = self.decimal, _evident_mark(cells[:2000])
        if mark is None:
            self.decimal = self.decimal or next(
                (m for m in self._likely if m.encode() in raw), None
            )
            marked = pc.match_substring(cells, self.decimal or ",")
            unmarked = _tidy(cells.filter(pc.invert(marked)))
            self._wholes_allowed -= _matches(unmarked, r"^[-+]?\d+$").sum()
            if self.decimal and self._wholes_allowed >= 0:
                return
            ungrouped = self.decimal if _matches(unmarked, r"^[-+]?\d{4,}$").any() else None
            mark = _evident_mark(cells) or ungrouped
            if mark is None and self.decimal is None:
                return
        if mark is None or assumed not in (None, mark):
            raise BadCell(int(_matches(cells, r"\d[.,]\d{3}").argmax()), cells, AMBIGUOUS)
        self.decimal, self._settled = mark, True


def _evident_mark(cells: pa.Array) -> str | None:
    tidy = _tidy(cells)
    point, comma = (_matches(tidy, _GRAMMAR[mark]) for mark in ".,")
    for_point, for_comma = (point & ~comma).sum(), (comma & ~point).sum()
    if not for_point and not for_comma:
        return None
    return "." if for_point >= for_comma else ","


def _may_have_gaps(cells: pa.Array) -> bool:
    return b"N" in _bytes(cells) or pc.min(pc.binary_length(cells)).as_py() == 0


def _with_points(cells: pa.Array) -> pa.Array:
    buffers = [*cells.buffers()[:2], pa.py_buffer(_bytes(cells).replace(b",", b"."))]
    return pa.Array.from_buffers(cells.type, len(cells), buffers, offset=cells.offset)


def _bytes(cells: pa.Array) -> bytes:
    """The text of all cells at once, and of their neighbours if they are a slice."""
    text = cells.buffers()[2]
    return text.to_pybytes() if text else b""


def _tidy(cells: pa.Array) -> pa.Array:
    """Trimmed, in lower case, with a plain minus, and null where missing."""
    tidy = pc.ascii_lower(pc.utf8_trim_whitespace(cells))
    return _without(pc.replace_substring(tidy, "−", "-"), _MISSING)


def _without(cells: pa.Array, missing: pa.Array) -> pa.Array:
    absent = pc.is_in(cells, missing)
    return pc.if_else(absent, _NO_TEXT, cells) if absent.true_count else cells


def _matches(cells: pa.Array, pattern: str) -> np.ndarray:
    return np.asarray(pc.match_substring_regex(cells, pattern).fill_null(False))


def _floats(cells: pa.Array) -> np.ndarray:
    return cells.cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)
