"""A rerun's title says what differs from the run that has the same one."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any

from reproscope.compute.core.specification import Specification, kind_of
from reproscope.compute.migrations import readable_specification
from reproscope.data.store.links import MAX_TITLE, Link
from reproscope.data.wording import shorten

_WIDTH = 80  # of what is added


def distinct_title(wanted: str, specification: Specification, links: Sequence[Link]) -> str:
    title = shorten(wanted, MAX_TITLE)
    namesakes = [
        link for link in links if link.title == title and kind_of(link.key) == specification.kind
    ]
    first = next(filter(None, map(readable_specification, reversed(namesakes))), None)
    if first is None or any(link.key == specification.key() for link in namesakes):
        return title
    before, after = first.model_dump(), specification.model_dump()
    changes = ", ".join(dict.fromkeys(_changes("", before, after))) or "revised method"
    return f"{shorten(title, MAX_TITLE - _WIDTH - 3)} ({shorten(changes, _WIDTH)})"


def _changes(name: str, before: Any, after: Any) -> Iterator[str]:
    if before == after:
        return
    if isinstance(before, dict) and isinstance(after, dict):
        for key, value in after.items():
            yield from _changes(key.replace("_", " "), before.get(key), value)
    elif isinstance(after, tuple) and after and isinstance(after[0], dict):
        for old, new in zip_longest(before or (), after):
            yield from _changes(name, old, new)
    elif name == "sha256":
        yield "another file"
    else:
        yield f"{name}: {_worded(after)}"


def _worded(value: Any) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case None | () | "":
            return "unset"
        case {"name": name}:
            return str(name)
        case dict():
            return "added"
        case tuple():
            return " ".join(map(_worded, value))
    return " ".join(str(value).split())
