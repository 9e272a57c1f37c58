"""The parts of a result, in the order that both the page and the report show them."""

from collections.abc import Sequence
from itertools import islice
from operator import itemgetter
from typing import Any

from reproscope.components.catalogue import PAGES
from reproscope.components.core.blocks import (
    Action,
    Block,
    Bullets,
    Copyable,
    Download,
    Section,
    Table,
    Text,
    View,
)
from reproscope.compute.migrations import drawable
from reproscope.data.result import Result
from reproscope.data.versions import spelled

_MOST_SEARCHED = 200_000  # of one tab's items, the best
REVISION = (
    "The method has been revised since this result was computed. Its numbers and sentences are "
    "shown as they were, and a rerun may give others."
)


def outline(kind: str, result: Result) -> list[Section]:
    """Every section, with each detail after the one that it stands beside."""
    return [part for tab in tabs(kind, result) for part in (tab, tab.detail) if part]


def tabs(kind: str, result: Result) -> list[Section]:
    methods: list[Block] = [
        Copyable("A paragraph for your paper", result.methods),
        Text(f"Computed with {spelled(result.versions)}.", "note"),
    ]
    return [
        *PAGES[kind].sections(drawable(kind, result)),
        Section("account", "What went in", lambda _: [Bullets(result.account)], folded=True),
        Section("methods", "Methods", lambda _: methods, folded=True),
    ]


def find_items(shown: Sequence[Section], query: str, most: int) -> list[dict[str, Any]]:
    """Those with all the query's words, and with them in their names before the others."""
    words, found = query.casefold().split(), []
    for tab in shown:
        items = islice(tab.detail.items(), _MOST_SEARCHED if words else most) if tab.detail else ()
        for item in items:
            label = item.label.casefold()
            text = f"{label} {item.keywords.casefold()}"
            if all(word in text for word in words):
                misses = (
                    sum(word not in label for word in words),
                    not set(words) <= set(text.split()),
                )
                found.append((misses, {"label": item.label, "tab": tab.name, "view": item.view}))
    return [item for _, item in sorted(found, key=itemgetter(0))[:most]]


def find_block[Wanted: (Table, Download, Action)](
    sections: Sequence[Section], section: str, view: View, kind: type[Wanted], name: str
) -> Wanted | None:
    blocks = (block for each in sections if each.name == section for block in each.blocks(view))
    return next((b for b in blocks if isinstance(b, kind) and b.name == name), None)
