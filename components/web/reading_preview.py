"""Draws what the reader made of a file."""

from itertools import groupby
from typing import Any

from dash import html

from reproscope.components.web.widgets import aria
from reproscope.data.wording import count

_LOOKS = {"value": "score", "sample name": "identifier", "list name": "identifier"}


def corner(preview: dict[str, Any], label: str) -> html.Div:
    """The first rows, under a band that says what each column was taken as."""
    roles, tally = preview["roles"], preview["tally"]
    runs = [(role, len(list(run))) for role, run in groupby(roles)]
    band = []
    for role, width in runs:
        together = width == roles.count(role) and tally[role] > 1 and role != "empty"
        title = count(tally[role], role) if together else role.capitalize()
        band.append(html.Th(title, colSpan=width, className=_LOOKS.get(role, role)))
    names = [
        html.Th(name, className=_LOOKS.get(role, role))
        for name, role in zip(preview["columns"], roles, strict=True)
    ]
    rows = [
        html.Tr(
            [
                html.Td(cell, className=_LOOKS.get(role, role))
                for cell, role in zip(row, roles, strict=True)
            ]
        )
        for row in preview["rows"]
    ]
    head = html.Thead([html.Tr(band, className="band"), html.Tr(names)])
    return _scrolling(html.Table([head, html.Tbody(rows)]), label)


def first_lines(preview: dict[str, Any]) -> html.Div:
    """The top of the file, numbered as header_line counts it."""
    rows = [
        html.Tr([html.Th(line, scope="row", className="annotation"), *map(html.Td, cells)])
        for line, cells in preview["lines"]
    ]
    return _scrolling(html.Table(html.Tbody(rows)), "The first lines of the file")


def _scrolling(table: html.Table, label: str) -> html.Div:
    return html.Div(table, className="corner", tabIndex=0, role="group", **aria(label=label))
