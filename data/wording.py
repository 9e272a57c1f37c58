"""Phrases that messages and summaries share."""

from collections.abc import Iterable
from pathlib import PurePath


def count(number: int, noun: str, plural: str | None = None) -> str:
    """`count(1200, "gene")` is "1,200 genes"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listing(names: Iterable[object], most: int = 5) -> str:
    """ "A, B and C", or "A, B and 7 more" past `most` names."""
    words = [shorten(str(name)) for name in names]
    if len(words) > most:
        words = [*words[:most], f"{len(words) - most:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def shorten(text: str, width: int = 80, ending: int = 0) -> str:
    """Keeps the last `ending` characters too, for long names that differ only there."""
    if len(text) <= width:
        return text
    return f"{text[: width - 1 - ending]}…{text[len(text) - ending :]}"


def stem(file_name: str) -> str:
    """What a list or a session is called after its file."""
    return PurePath(file_name.removesuffix(".gz")).stem or file_name


def worksheet_name(file_name: str, worksheet: str) -> str:
    """ "counts (May).xlsx", so that its stem tells it from the workbook's other worksheets."""
    suffix = PurePath(file_name).suffix
    return f"{file_name.removesuffix(suffix)} ({worksheet}){suffix}"


def size(n_bytes: float) -> str:
    for unit, factor in (("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if n_bytes >= factor:
            return f"{n_bytes / factor:,.1f} {unit}"
    return count(int(n_bytes), "byte")
