"""The frame of a result: its verdict, its tabs and its search box. report.html has the same."""

from collections.abc import Sequence
from typing import Any

from dash import html

from reproscope.components.core.blocks import Section
from reproscope.components.web.widgets import aria, data


def verdict(sentences: Sequence[str], *, complete: bool) -> html.Div:
    lead, *rest = sentences
    parts = [
        html.P(lead, className="lead"),
        html.Div([html.P(sentence) for sentence in rest], className="findings brief"),
    ]
    more = html.Button("Read all", className="button small read-all", **aria(expanded="false"))
    summary = html.Div(parts, className="summary", **data(complete=str(complete)))
    return html.Div([summary, more], className="verdict")


def bar(tabs: Sequence[Section], current: Section, items_address: str, finds: str) -> html.Div:
    buttons = [
        html.Button(
            tab.title,
            id=f"tab-{tab.name}",
            role="tab",
            className="aside" if tab.folded else "",
            tabIndex=0 if tab is current else -1,
            **data(tab=tab.name),
            **aria(selected=str(tab is current).lower()),
        )
        for tab in tabs
    ]
    # explorer.js fills it, since Dash has no plain input.
    finder = html.Div(className="finder", **data(items=items_address, finds=finds))
    return html.Div(
        [
            html.Div(buttons, role="tablist", **aria(label="Views")),
            finder if any(tab.detail for tab in tabs) else None,
        ],
        className="explorer-bar",
    )


def panel(tab: Section, sections: list[Any], is_current: bool) -> html.Div:
    return html.Div(
        sections,
        role="tabpanel",
        className="panel split" if tab.detail else "panel",
        hidden=not is_current,
        **data(tab=tab.name),
        **aria(labelledby=f"tab-{tab.name}"),
    )
