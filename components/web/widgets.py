"""Small pieces that several pages use."""

from typing import Any

from dash import dcc, html


def aria(**attributes: Any) -> dict[str, Any]:
    return {f"aria-{name}": value for name, value in attributes.items()}


def data(**attributes: Any) -> dict[str, Any]:
    return {f"data-{name}": value for name, value in attributes.items()}


def heading(title: str, intro: str, *extras: Any) -> html.Div:
    return html.Div(
        [html.H1(title), html.P(intro, className="intro"), *extras], className="heading"
    )


def empty_state(title: str, text: str, *next_steps: Any) -> html.Div:
    return html.Div([html.H1(title), html.P(text), *next_steps], className="empty")


def fold(title: str, children: Any) -> html.Details:
    return html.Details(
        [html.Summary(title), html.Div(children, className="stack")], className="fold"
    )


def copy_button(label: str, text: str) -> html.Button:
    return html.Button(label, className="button small copy", **data(text=text))


def action_button(label: str, action: str, style: str = "", **marks: str) -> html.Button:
    """A press reaches the `pressed` store, even if the button is redrawn meanwhile."""
    return html.Button(label, className=f"button {style}", **data(action=action, **marks))


def dialog(name: str, title: str, *children: Any) -> html.Dialog:
    """Opened by `dialog_button`."""
    close = html.Button("×", className="close", **aria(label="Close"))
    head = html.Div([html.H2(title), close], className="card-head")
    return html.Dialog(html.Div([head, *children], className="stack"), id=name, **aria(label=title))


def dialog_button(label: str, name: str, style: str = "") -> html.Button:
    return html.Button(label, className=f"button {style}", **data(opens=name))


def drop_zone(label: str, field: str, *, multiple: bool = False, route: str = "upload") -> html.Div:
    """upload.js sends the files, then lists them in the `uploaded` store, or for no field in
    the `added` store."""
    return html.Div(
        [
            html.Button(
                [html.Span(className="icon upload"), label],
                className="drop",
                **data(field=field, multiple=str(multiple), route=route),
            ),
            html.Progress(max="1", **aria(label="Upload progress")),
            html.P(className="drop-status", role="status"),
        ],
        className="drop-zone",
    )


def poll(identifier: str, milliseconds: int) -> dcc.Interval:
    """Ticks once; its callback allows the next tick, so that requests never pile up."""
    return dcc.Interval(identifier, interval=milliseconds, max_intervals=1)
