"""A result as one HTML file that opens offline."""

import base64
import hashlib
import html
import zlib
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from importlib.resources import files
from importlib.util import find_spec
from itertools import chain, islice, repeat, zip_longest
from pathlib import Path
from typing import Any

import jinja2
import orjson
from markupsafe import Markup

from reproscope.components.catalogue import PAGES
from reproscope.components.core import theme
from reproscope.components.core.blocks import Block, Choice, Section, Table, Text
from reproscope.components.outline import outline
from reproscope.data.result import Result
from reproscope.data.spreadsheet import to_csv

MAX_ROWS = 10_000  # of one table; its CSV holds as many
MOST_ITEMS = 100  # that the reader can choose among, in each tab
_ROWS_OF_AN_ITEM = 200
_MOST_BYTES = 14_500_000  # so that it can be mailed; further items are left out
_SHARED_SCRIPTS = "_view", "explorer", "save_figure"

Layout = list[tuple[Section, list[Block]]]


def laid_out(kind: str, result: Result, view: Mapping[str, str]) -> Layout:
    """Without the controls, which need a server. Each figure says what it shows."""
    return [(section, list(_blocks(section, view))) for section in outline(kind, result)]


def report(kind: str, result: Result, title: str, note: str, sections: Layout) -> str:
    details = [section.detail for section, _ in sections]
    tabs = [section for section, _ in sections if not any(section is each for each in details)]
    page = (
        _templates()
        .get_template("report.html")
        .render(
            analysis=PAGES[kind].name,
            finds=PAGES[kind].finds,
            title=title,
            note=note,
            complete=result.complete,
            summary=result.summary,
            tabs=tabs,
            blocks={section.name: blocks for section, blocks in sections},
            max_rows=MAX_ROWS,
        )
    )
    before, _, after = page.rpartition("<!-- items -->")
    items = _items(tabs, _MOST_BYTES - len(page.encode()))
    return f'{before}<script type="application/json" id="items">{_json(items)}</script>{after}'


def _items(tabs: Sequence[Section], room: int) -> list[dict[str, Any]]:
    """Each with its detail, as compressed HTML. The tabs take turns, in case the room runs out."""
    draw: Any = _templates().get_template("blocks.html").module
    best = [
        [(tab.name, tab.detail, item) for item in islice(tab.detail.items(), MOST_ITEMS)]
        for tab in tabs
        if tab.detail
    ]
    items = []
    for name, detail, item in filter(None, chain.from_iterable(zip_longest(*best))):
        drawn = draw.blocks(list(_blocks(detail, item.view)), _ROWS_OF_AN_ITEM)
        packed = base64.b64encode(zlib.compress(drawn.encode(), 3)).decode()
        if (room := room - len(packed) - len(repr(item).encode())) < 0:
            break
        items.append(vars(item) | {"tab": name, "html": packed})
    return items


def _blocks(section: Section, view: Mapping[str, str]) -> Iterator[Block]:
    """Tabs become headings, one after another; other choices stay as they were made."""
    blocks = list(section.blocks(view))
    if (tabs := _tabs_in(blocks)) is not None:
        choice, blocks = blocks[tabs], blocks[:tabs]
        assert isinstance(choice, Choice)
        for value, label in choice.options.items():
            tab = section.blocks({**view, choice.parameter: value})
            blocks += [Text(label, "heading"), *tab[(_tabs_in(tab) or 0) + 1 :]]
    return (block for block in blocks if not isinstance(block, Choice))


def _tabs_in(blocks: Sequence[Block]) -> int | None:
    return next((n for n, b in enumerate(blocks) if isinstance(b, Choice) and b.tabs), None)


@cache
def _templates() -> jinja2.Environment:
    assets, here = files("reproscope.assets"), Path(__file__).parent
    plotly = find_spec("plotly")  # importing it would take longer than the whole report
    assert plotly and plotly.origin
    scripts = [
        (Path(plotly.origin).parent / "package_data" / "plotly.min.js").read_text("utf-8"),
        *((assets / f"{name}.js").read_text("utf-8") for name in _SHARED_SCRIPTS),
        (here / "report.js").read_text("utf-8"),
    ]
    styles = ((assets / f"{name}.css").read_text("utf-8") for name in ("base", "explorer"))
    hashes = (base64.b64encode(hashlib.sha256(s.encode()).digest()).decode() for s in scripts)
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(here), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"json": _json, "rows": _rows, "csv": _csv}
    environment.filters["kind"] = lambda block: type(block).__name__
    environment.globals |= {
        "style": Markup("".join(styles)),
        "scripts": [Markup(script) for script in scripts],
        "script_hashes": " ".join(f"'sha256-{digest}'" for digest in hashes),
        "config": theme.CONFIG,
    }
    return environment


def _json(value: Any) -> Markup:
    """Safe inside a script element, which only "<" could end."""
    text = orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY, default=lambda v: v.tolist())
    return Markup(text.decode().replace("<", "\\u003c"))


def _rows(table: Table, most: int) -> Markup:
    """Joined here, since the template would take a call for each cell."""
    frame = table.frame.head(most)
    columns = [
        [
            "" if is_missing else _formatted(value, column.format)
            for value, is_missing in zip(
                frame[column.key].tolist(), frame[column.key].isna().tolist(), strict=True
            )
        ]
        for column in table.shown()
    ]
    views = (
        html.escape(orjson.dumps(dict(zip(table.select, map(str, row), strict=True))).decode())
        for row in zip(*(frame[key].tolist() for key in table.select.values()), strict=True)
    )
    starts = (f'<tr data-view="{view}">' for view in views) if table.select else repeat("<tr>")
    rows = zip(starts, zip(*columns, strict=True), strict=False)
    return Markup("".join(f"{start}<td>{'<td>'.join(cells)}" for start, cells in rows))


def _formatted(value: Any, number_format: str) -> str:
    if number_format.endswith("d"):  # as in d3, it takes any number
        number_format = number_format.removesuffix("d") + ".0f"
    return format(value, number_format) if number_format else html.escape(str(value))


def _csv(table: Table, most: int) -> str:
    return "data:text/csv;base64," + base64.b64encode(to_csv(table.frame.head(most))).decode()
