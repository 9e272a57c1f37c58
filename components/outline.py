"""The parts of a result, in the order that both the page and the report show them."""

from reproscope.components.catalogue import PAGES
from reproscope.components.core.blocks import Block, Bullets, Copyable, Section, Text
from reproscope.compute.migrations import drawable
from reproscope.data.result import Result
from reproscope.data.versions import spelled

REVISION = (
    "The method has been revised since this result was computed. Its numbers and sentences are "
    "shown as they were, and a rerun may give others."
)


def summary(result: Result) -> list[Block]:
    return [Text(line, "plain" if n else "lead") for n, line in enumerate(result.summary)]


def outline(kind: str, result: Result) -> list[Section]:
    methods: list[Block] = [
        Copyable("A paragraph for your paper", result.methods),
        Text(f"Computed with {spelled(result.versions)}.", "note"),
    ]
    return [
        *(
            part
            for section in PAGES[kind].sections(drawable(kind, result))
            for part in (section, section.detail)
            if part
        ),
        Section("account", "What went in", lambda _: [Bullets(result.account)], folded=True),
        Section("methods", "Methods and citations", lambda _: methods, folded=True),
    ]
