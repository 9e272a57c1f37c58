"""The frame around every page, and which page an address shows."""

import logging
from typing import Any
from urllib.parse import quote, urlencode

import dash_mantine_components as dmc
from dash import ClientsideFunction, Dash, Input, Output, State, ctx, dcc, html, remount, set_props

from reproscope.components.catalogue import EXAMPLES, PAGES
from reproscope.components.web import forms, home, library, result, results
from reproscope.components.web.site import go, href, link, notify, site, workspace
from reproscope.components.web.widgets import aria, empty_state, heading
from reproscope.data.errors import explain

log = logging.getLogger(__name__)

_BLUES = "e7f3fb cfe5f4 9fcbe9 6cafde 4398d5 2a8ad0 0069a5 005c92 004e7d 003f66"
_THEME: Any = {
    "primaryColor": "brand",
    "primaryShade": 6,
    "colors": {"brand": [f"#{shade}" for shade in _BLUES.split()]},
    "defaultRadius": "md",
    "fontFamily": "system-ui, Helvetica, Arial, sans-serif",
}


def layout() -> dmc.MantineProvider:
    return dmc.MantineProvider(
        [
            *(dcc.Store(name) for name in ("address", "view", "go", "pressed")),
            dcc.Store("drafts", storage_type="session"),
            html.A("Skip to the content", href="#page", className="skip"),
            html.Header(
                [
                    link(
                        [html.Img(src=href("/assets/logo.svg"), alt=""), "ReproScope"], "/", "brand"
                    ),
                    html.Nav(id="menu", **aria(label="Main")),
                    dmc.ColorSchemeToggle(
                        lightIcon=html.Span(className="icon contrast"),
                        darkIcon=html.Span(className="icon contrast"),
                        variant="subtle",
                        color="gray",
                        **aria(label="Switch between light and dark"),
                    ),
                ],
                className="top",
            ),
            html.Main(id="page", tabIndex=-1),
            dmc.NotificationContainer(id="notices", position="top-center"),
        ],
        theme=_THEME,
        defaultColorScheme="auto",
    )


def show_error(error: Exception) -> None:
    """Whatever a callback raises reaches the user in words."""
    notify(_in_words(error))


def _in_words(error: Exception) -> str:
    message = explain(error)
    if message is None:
        log.error("A callback failed", exc_info=error)
        message = "ReproScope hit a fault of its own. The server's log has the details."
    return message


def register(app: Dash) -> None:
    app.clientside_callback(
        ClientsideFunction("reproscope", "navigate"),
        Input("go", "data"),
        prevent_initial_call=False,
    )

    @app.callback(
        Output("page", "children"),
        Output("menu", "children"),
        Input("address", "data"),
        State("drafts", "data"),
        prevent_initial_call=True,
    )
    def route(address: dict[str, Any], drafts: dict[str, Any] | None) -> tuple[Any, Any]:
        parts = _parts(address)
        try:
            page = _page(parts, address["view"], drafts or {})
        except Exception as error:
            home_link = link("Home", "/", "button")
            page = empty_state("This cannot be opened", _in_words(error), home_link)
        # Has plotly load while a page is being read, rather than when its result is waited for.
        early_plot = None if parts[0] == "r" else html.Div(dcc.Graph(), hidden=True)
        return remount(
            html.Div([html.Div(page, className="wrapper"), early_plot], className="wrapper")
        ), _menu(parts)

    @app.callback(
        Output("key", "error"),
        Input("sign-in", "n_clicks"),
        Input("key", "n_submit"),
        State("key", "value"),
        State("address", "data"),
        prevent_initial_call=True,
    )
    def sign_in(_clicks: int, _submits: int, key: str, address: dict[str, Any]) -> str | None:
        if not site().access.accepts(key):
            return "That is not this server's key."
        site().access.sign_in(ctx.response)
        go(_wanted(_parts(address), address["view"]), replace=True)
        return None

    @app.callback(Input("sign-out", "n_clicks"), prevent_initial_call=True)
    def sign_out(clicks: int | None) -> None:
        if clicks:
            site().access.sign_out(ctx.response)
            set_props("drafts", {"data": None})
            go("/")


def _parts(address: dict[str, Any]) -> list[str]:
    return address["path"].removeprefix(site().access.prefix).strip("/").split("/")


def _wanted(parts: list[str], view: dict[str, str]) -> str:
    """The page that signing in was for. With no empty part, it cannot name another host."""
    path = "/".join(quote(part) for part in parts[parts[0] == "sign-in" :] if part)
    return f"/{path}?{urlencode(view)}".removesuffix("?")


def _page(parts: list[str], view: dict[str, str], drafts: dict[str, Any]) -> Any:
    if len(parts) == 2 and parts[0] == "r":
        return result.page(parts[1], view)
    if not site().access.has_key():
        return _sign_in_page()
    match parts:
        case [""]:
            return home.page()
        case ["sign-in", *_]:
            go(_wanted(parts, view), replace=True)
            return heading("You are signed in", "")
        case ["library"]:
            return library.page()
        case ["library", identifier]:
            return library.file_page(identifier)
        case ["results"]:
            return results.page()
        case ["example", slug] if slug in EXAMPLES:
            go(f"/r/{workspace().open_example(EXAMPLES[slug]).id}", replace=True)
            return heading(EXAMPLES[slug].title, "Opening the example…")
        case [kind] if kind in PAGES:
            return forms.page(kind, drafts.get(kind, {}))
    return empty_state(
        "There is no such page", "Check the address for a slip.", link("Home", "/", "button")
    )


def _menu(parts: list[str]) -> list[Any]:
    if not site().access.has_key():
        return [link("Sign in", "/sign-in" + _wanted(parts, {}), "with-view")]
    entries = {kind: page.name for kind, page in PAGES.items() if page.parent is None}
    entries |= {"results": "Results", "library": "Library"}
    current = (parts[0] in PAGES and PAGES[parts[0]].parent) or parts[0]
    links = [
        link(name, f"/{path}", **aria(current="page" if path == current else "false"))
        for path, name in entries.items()
    ]
    return [*links, html.Button("Sign out", id="sign-out") if site().access.key else None]


def _sign_in_page() -> html.Div:
    return empty_state(
        "This is a lab's ReproScope",
        "Enter the access key to upload and analyse. Whoever started the server has it. "
        "A link to a result needs no key.",
        dmc.PasswordInput(id="key", debounce=True, label="Access key", w=320, ta="left"),
        html.Button("Sign in", id="sign-in", className="button primary"),
    )
