"""Draws blocks as Dash components."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import dash_ag_grid as dag
import dash_mantine_components as dmc
import numpy as np
import pandas as pd
from dash import dcc, html

from reproscope.components.core import theme
from reproscope.components.core.blocks import (
    Action,
    Block,
    Bullets,
    Choice,
    Column,
    Copyable,
    Download,
    Figure,
    Stats,
    Table,
    Text,
)
from reproscope.components.web.widgets import action_button, aria, copy_button, data

_ROW_PIXELS = 32
_MOST_ROWS_IN_VIEW = 11
_MOST_SEGMENTS = 5
_TABLE_EVENTS = ("cellClicked", "cellKeyDown", "sortChanged")


@dataclass(frozen=True)
class Place:
    """Where in a result the blocks stand, and for whom."""

    section: str
    tables: str  # the address under which they download
    has_key: bool


def blocks(items: Sequence[Block], place: Place | None = None) -> html.Div:
    drawn = [block(item, place) for item in items]
    for pair in pairwise(drawn):
        if all(getattr(each, "className", "") == "choice" for each in pair):
            pair[0].className = pair[1].className = "choice paired"
    return html.Div(drawn, className="blocks")


def block(item: Block, place: Place | None = None) -> Any:
    match item:
        case Text(text, "heading"):
            return html.H3(text, className="subject")
        case Text(text, tone):
            return html.P(text, className=tone, role="alert" if tone == "error" else None)
        case Bullets(lines):
            return html.Ul([html.Li(line) for line in lines])
        case Stats(stats):
            cells = [
                html.Div([html.Span(stat.label), html.Strong(stat.value), html.Small(stat.hint)])
                for stat in stats
            ]
            return html.Div(cells, className="stats")
        case Figure():
            return _figure(item)
        case Table():
            return _table(item, place)
        case Choice():
            return _choice(item, place.section if place else "")
        case Copyable(title, text):
            body = html.Pre(text, tabIndex=0)
            return _card(title, [copy_button("Copy", text=text)], body, "", wide=True)
        case Download(name, label) if place and place.has_key:
            return _csv_link(label, name, place)
        case Action(name, label) if place and place.has_key:
            return action_button(label, "derive", name=name)


def _csv_link(label: str, name: str, place: Place, style: str = "") -> html.A:
    address = f"{place.tables}/{name}.csv"
    return html.A(label, href=address, download="", className=f"button with-view {style}")


def _card(title: str, tools: list[Any], body: Any, caption: str, *, wide: bool) -> html.Figure:
    head = html.Div([html.H3(title), html.Div(tools, className="tools")], className="card-head")
    return html.Figure(
        [head, body, html.Figcaption(caption) if caption else None],
        className="card" if wide else "card half",
    )


def _figure(item: Figure) -> html.Figure:
    tools = [
        html.Button(
            kind.upper(),
            className="button small save-figure",
            **data(format=kind, name=item.name),
            **aria(label=f"Download “{item.title}” as {kind.upper()}"),
        )
        for kind in ("svg", "png")
    ]
    graph = dcc.Graph(
        id={"figure": item.name},
        figure=item.figure,
        config=theme.CONFIG,  # type: ignore[arg-type]
        style={"height": item.figure["layout"]["height"], "minWidth": item.min_width},
    )
    body = html.Div(graph, className="plot", tabIndex=0, role="group", **aria(label=item.title))
    return _card(item.title, tools, body, item.caption, wide=item.wide)


def _table(item: Table, place: Place | None) -> html.Figure:
    if item.most_rows and len(item.frame) > item.most_rows:
        cut = f" The first {item.most_rows:,} are listed; the CSV has all {len(item.frame):,}."
        item = replace(item, frame=item.frame.head(item.most_rows), caption=item.caption + cut)
    columns = item.shown()
    keys = [*(column.key for column in columns), *item.select.values()]
    fields = {_field(key): item.frame[key] for key in keys}
    cells = zip(*map(_cells, fields.values()), strict=True)
    grid = dag.AgGrid(
        id={"table": item.name},
        rowData=[dict(zip(fields, row, strict=True)) for row in cells],
        columnDefs=[_column(column, item.frame) for column in columns],
        className="selectable" if item.select else "",
        dashGridOptions={
            "context": {
                "name": item.name,
                "select": {name: _field(key) for name, key in item.select.items()},
                "chosen": item.chosen,
            },
            "rowHeight": _ROW_PIXELS,
            "headerHeight": _ROW_PIXELS,
            "suppressFieldDotNotation": True,
            "suppressContentVisibilityAuto": True,
            "animateRows": False,
            "suppressMovableColumns": True,
            "enableCellTextSelection": True,
            "enableBrowserTooltips": True,
            "tabToNextCell": {"function": "leaveGrid()"},
            "localeText": {"noRowsToShow": "Nothing to list"},
        },
        eventListeners={event: ["onTableEvent(params)"] for event in _TABLE_EVENTS},
        rowClassRules={"chosen": "isChosenRow(params)"},
        style={"height": _ROW_PIXELS * (min(max(len(item.frame), 2), _MOST_ROWS_IN_VIEW) + 1) + 18},
    )
    tools: list[Any] = []
    if len(item.frame) > _MOST_ROWS_IN_VIEW:
        tools.append(
            dmc.TextInput(
                id={"search": item.name},
                placeholder="Search",
                size="xs",
                debounce=120,
                **aria(label=f"Search “{item.title}”"),
            )
        )
    if place:
        tools.append(_csv_link("CSV", item.name, place, "small"))
    return _card(item.title, tools, grid, item.caption, wide=item.wide)


def _cells(column: pd.Series) -> list[Any]:
    if column.dtype.kind == "f":
        return column.to_numpy(dtype=float, na_value=np.nan).tolist()  # NaN travels as null
    return column.astype(object).where(column.notna(), None).tolist()


def _field(key: str) -> str:
    """Never a name that JavaScript's objects already have, such as "constructor"."""
    return f".{key}"


def _column(column: Column, frame: pd.DataFrame) -> dict[str, Any]:
    field = _field(column.key)
    definition: dict[str, Any] = {
        "field": field,
        "colId": str(column.key),
        "headerName": column.label,
        "headerTooltip": column.hint or column.label,
        "cellDataType": False,
    }
    label_pixels = 8 * len(column.label) + 40
    if column.format:
        return definition | {
            "type": "rightAligned",
            "flex": 1,
            "minWidth": min(max(label_pixels, 72), 220),
            "sortingOrder": ["desc", "asc", None],
            "getQuickFilterText": {"function": "''"},
            "valueFormatter": {
                "function": f"params.value == null ? '' : d3.format({json.dumps(column.format)})"
                "(params.value)"
            },
        }
    longest = max((len(str(value)) for value in frame[column.key].head(200)), default=0)
    return definition | {
        "flex": max(1, longest // 10),
        "minWidth": min(max(label_pixels, 8 * longest + 30), 250),
        "tooltipField": field,
    }


def _choice(item: Choice, section: str) -> html.Div:
    common: dict[str, Any] = {
        "id": {"choice": item.parameter, "of": section},
        "data": [{"value": value, "label": label} for value, label in item.options.items()],
        "value": item.value,
        **data(shown=item.value),
    }
    if item.tabs and len(item.options) <= _MOST_SEGMENTS:
        control = dmc.SegmentedControl(**common, **aria(label=item.label))
        return html.Div(control, className="choice tabs")
    select = dmc.Select(**common, label=item.label, searchable=True, allowDeselect=False, limit=200)
    return html.Div(select, className="choice")
