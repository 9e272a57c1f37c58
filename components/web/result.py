"""A result's page. Whoever has the link may see it, so nothing here changes or lists anything."""

import json
import math
from typing import Any

import dash_mantine_components as dmc
from dash import (
    ALL,
    MATCH,
    ClientsideFunction,
    Dash,
    Input,
    Output,
    State,
    dcc,
    html,
    no_update,
    remount,
)

from reproscope.components.catalogue import PAGES
from reproscope.components.core.blocks import Section
from reproscope.components.outline import REVISION, outline, tabs
from reproscope.components.web import drawn, explorer, render, result_actions
from reproscope.components.web.site import href, link, required_link, site, workspace
from reproscope.components.web.widgets import action_button, aria, data, empty_state, poll
from reproscope.compute.migrations import has_settings, is_revised
from reproscope.compute.workspace import Status
from reproscope.data.errors import InputError
from reproscope.data.result import Result
from reproscope.data.store.links import Link


def page(token: str, view: dict[str, str]) -> Any:
    found = workspace().store.links.get(token)
    if found is None:
        return empty_state(
            "This link leads to no result",
            "It may have been cut short when it was copied, or revoked, or its result deleted. "
            "A link also works only on the server that made it. Ask its sender for a new one.",
            link("See the results on this server", "/results", "button")
            if site().access.has_key()
            else None,
        )
    status = _checked_status(found)
    return [
        dcc.Store("token", data=token),
        dcc.Store("stage", data=[status.stage]),
        poll("poll", 120) if status.state == "running" else None,
        html.Div(
            [
                html.H1(found.title),
                html.P(
                    f"{PAGES[found.specification['kind']].name} · {found.created[:10]}",
                    className="note",
                ),
                result_actions.toolbar(found),
            ],
            className="result-head",
        ),
        html.P(found.note, className="caveat brief") if found.note else None,
        _revision(found) if status.stage else None,
        html.Div(_status(status), id="status"),
        html.Div(
            _body(found, view) if status.stage or status.state == "running" else None,
            id="result",
            className="wrapper",
        ),
    ]


def _checked_status(found: Link) -> Status:
    try:
        workspace().result(found)
    except InputError as damage:
        return Status("failed", None, str(damage))
    return workspace().status(found)


def _revision(found: Link) -> html.Div | None:
    if not is_revised(found):
        return None
    can_rerun = site().access.has_key() and has_settings(found)
    button = action_button("Rerun with today's method", "rerun") if can_rerun else None
    return html.Div([html.Span(REVISION), button], className="status warning", role="note")


def time_left(seconds: float | None) -> str:
    if seconds is None:
        return ""
    rounded = f"{seconds / 60:.0f} min" if seconds > 90 else f"{5 * math.ceil(seconds / 5)} s"
    return f"About {rounded} left in this step"


def _status(status: Status) -> html.Div | None:
    if status.state == "done":
        return None
    action, label = ("cancel", "Cancel") if status.state == "running" else ("resume", "Run again")
    button = action_button(label, action) if site().access.has_key() else None
    if status.state == "running":
        bar = html.Progress(
            value=None if status.fraction is None else str(status.fraction),
            max="1",
            **aria(label="Progress"),
        )
        left = html.Span(time_left(status.seconds_left), className="note")
        return html.Div([html.Span(f"{status.message}…"), bar, left, button], className="status")
    text = status.message or "This run was cancelled or interrupted before it finished."
    if status.stage:
        text += " Its estimates are shown below, without their uncertainty."
    tone = "error" if status.state == "failed" else "warning"
    return html.Div([html.Span(text), button], className=f"status {tone}", role="alert")


def _body(found: Link, view: dict[str, str]) -> Any:
    """It comes with one tab drawn, and sections.js asks for the others when they are opened."""
    result = workspace().result(found)
    if result is None:
        is_running = workspace().status(found).state == "running"
        return dmc.Skeleton(h=320, animate=False) if is_running else None
    shown = tabs(kind := found.specification["kind"], result)
    current = next((tab for tab in shown if tab.name == view.get("tab")), shown[0])
    panels = [
        explorer.panel(
            tab,
            [_section(found, result, p, view, tab is current) for p in (tab, tab.detail) if p],
            tab is current,
        )
        for tab in shown
    ]
    items = href(f"/r/{found.id}/items.json")
    return [
        explorer.verdict(result.summary, complete=result.complete),
        explorer.bar(shown, current, items, PAGES[kind].finds),
        *panels,
    ]


def _section(
    found: Link, result: Result, section: Section, view: dict[str, str], is_drawn: bool
) -> html.Section:
    used = {key: view.get(key) for key in section.uses}
    parts = [
        html.H2(section.title, className="unseen"),
        dcc.Store({"section": section.name, "part": "view"}),
        html.Div(
            _content(found, result, section, used) if is_drawn else None,
            id={"section": section.name, "part": "content"},
        ),
    ]
    shown = json.dumps(list(used.values())) if is_drawn else "null"
    marks = data(name=section.name, uses=" ".join(section.uses), shown=shown)
    return html.Section(parts, className="section", tabIndex=0, **marks)


def _content(found: Link, result: Result, section: Section, view: dict[str, Any]) -> Any:
    tables = href(f"/r/{found.id}/tables/{section.name}")
    place = render.Place(section.name, tables, site().access.has_key())
    key = place, repr([view.get(name) for name in section.uses])
    return drawn.once(result, key, lambda: render.blocks(section.blocks(view), place))


def register(app: Dash) -> None:
    def in_browser(name: str, *dependencies: Any) -> None:
        function = ClientsideFunction("reproscope", name)
        app.clientside_callback(function, *dependencies, prevent_initial_call=True)

    choices = {"choice": ALL, "of": ALL}
    in_browser("choose", Input(choices, "value"), State(choices, "data-shown"))
    in_browser("clickFigure", Input({"figure": ALL}, "clickData"))
    in_browser("search", Input({"search": ALL}, "value"))

    @app.callback(
        Output({"section": MATCH, "part": "content"}, "children"),
        Input({"section": MATCH, "part": "view"}, "data"),
        State({"section": MATCH, "part": "view"}, "id"),
        State("token", "data"),
        prevent_initial_call=True,
    )
    def redraw(view: dict[str, Any] | None, identifier: dict[str, str], token: str) -> Any:
        if view is None:  # the section was replaced as it asked, and its successor asks for itself
            return no_update
        found = required_link(token)
        result = workspace().result(found)
        if result is None:
            return no_update
        sections = outline(found.specification["kind"], result)
        wanted = (s for s in sections if s.name == identifier["section"])
        return next((_content(found, result, section, view) for section in wanted), no_update)

    @app.callback(
        Output("status", "children"),
        Output("stage", "data"),
        Output("poll", "max_intervals"),
        Input("poll", "n_intervals"),
        State("token", "data"),
        State("stage", "data"),
        prevent_initial_call=True,
    )
    def follow(ticks: int, token: str, stages: list[str | None]) -> tuple[Any, Any, Any]:
        status = workspace().status(required_link(token))
        running = status.state == "running"
        return (
            _status(status),
            no_update if running and status.stage == stages[-1] else [*stages, status.stage],
            ticks + 1 if running else no_update,
        )

    @app.callback(
        Output("result", "children"),
        Input("stage", "data"),
        State("token", "data"),
        State("view", "data"),
        prevent_initial_call=True,
    )
    def show_next_stage(_stages: list[str | None], token: str, view: dict[str, str] | None) -> Any:
        # Afresh: grids and plots that are updated in place keep something of their old selves.
        return remount(html.Div(_body(required_link(token), view or {}), className="wrapper"))
