"""A result as one HTML file that opens offline."""

import base64
import hashlib
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import jinja2
import orjson
import pandas as pd
from markupsafe import Markup

from reproscope.components.catalogue import PAGES
from reproscope.components.core import theme
from reproscope.components.core.blocks import Block, Choice, Section, Table, Text
from reproscope.components.outline import outline, summary
from reproscope.data.result import Result
from reproscope.data.spreadsheet import to_csv

MAX_ROWS = 10_000  # of one table; its CSV holds as many


Layout = list[tuple[Section, list[Block]]]


def laid_out(kind: str, result: Result, view: Mapping[str, str]) -> Layout:
    """Without the controls, which need a server. Each figure says what it shows."""
    return [
        (section, [block for block in _blocks(section, view) if not isinstance(block, Choice)])
        for section in outline(kind, result)
    ]


def report(kind: str, result: Result, title: str, note: str, sections: Layout) -> str:
    return _template().render(
        analysis=PAGES[kind].name,
        title=title,
        note=note,
        complete=result.complete,
        summary=summary(result),
        sections=sections,
        max_rows=MAX_ROWS,
    )


def _blocks(section: Section, view: Mapping[str, str]) -> Iterator[Block]:
    """Tabs become headings, one after another; other choices stay as they were made."""
    blocks = section.blocks(view)
    tabs = _tabs_in(blocks)
    if tabs is None:
        yield from blocks
        return
    yield from blocks[:tabs]
    choice = blocks[tabs]
    assert isinstance(choice, Choice)
    for value, label in choice.options.items():
        yield Text(label, "heading")
        tab = section.blocks({**view, choice.parameter: value})
        yield from tab[(_tabs_in(tab) or 0) + 1 :]


def _tabs_in(blocks: Sequence[Block]) -> int | None:
    return next((n for n, b in enumerate(blocks) if isinstance(b, Choice) and b.tabs), None)


@cache
def _template() -> jinja2.Template:
    assets = files("reproscope.assets")
    plotly = find_spec("plotly")  # importing it would take longer than the whole report
    assert plotly and plotly.origin
    scripts = [
        (Path(plotly.origin).parent / "package_data" / "plotly.min.js").read_text("utf-8"),
        (assets / "save_figure.js").read_text("utf-8"),
        (files("reproscope.components") / "report.js").read_text("utf-8"),
    ]
    hashes = (base64.b64encode(hashlib.sha256(s.encode()).digest()).decode() for s in scripts)
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {"json": _json, "rows": _rows, "csv": _csv}
    environment.filters["kind"] = lambda block: type(block).__name__
    return environment.from_string(
        (files("reproscope.components") / "report.html").read_text("utf-8"),
        globals={
            "style": Markup((assets / "base.css").read_text("utf-8")),
            "scripts": [Markup(script) for script in scripts],
            "script_hashes": " ".join(f"'sha256-{digest}'" for digest in hashes),
            "config": theme.CONFIG,
        },
    )


def _json(value: Any) -> Markup:
    """Safe inside a script element, which only "<" could end."""
    text = orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY, default=lambda v: v.tolist())
    return Markup(text.decode().replace("<", "\\u003c"))


def _rows(table: Table) -> Iterator[Sequence[str]]:
    frame = table.frame.head(MAX_ROWS)
    columns = [
        [
            "" if pd.isna(value) else _formatted(value, column.format)
            for value in frame[column.key].tolist()
        ]
        for column in table.shown()
    ]
    return zip(*columns, strict=True)


def _formatted(value: Any, number_format: str) -> str:
    if number_format.endswith("d"):  # as in d3, it takes any number
        number_format = number_format.removesuffix("d") + ".0f"
    return format(value, number_format)


def _csv(table: Table) -> str:
    return "data:text/csv;base64," + base64.b64encode(to_csv(table.frame.head(MAX_ROWS))).decode()
