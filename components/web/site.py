"""What a request handler can reach: the workspace, the access rules and the site's addresses."""

from dataclasses import dataclass
from typing import Any

from dash import html, set_props
from flask import current_app

from reproscope.components.web.access import Access
from reproscope.compute.workspace import Workspace
from reproscope.data.errors import InputError
from reproscope.data.store.links import Link


@dataclass(frozen=True)
class Site:
    workspace: Workspace
    access: Access


def site() -> Site:
    return current_app.extensions["reproscope"]


def workspace() -> Workspace:
    return site().workspace


def required_link(token: object) -> Link:
    found = workspace().store.links.get(token)
    if found is None:
        raise InputError("This link has been revoked, or its result deleted.")
    return found


def href(path: str) -> str:
    return site().access.prefix + path


def link(label: Any, path: str, className: str = "", **attributes: Any) -> html.A:
    """Opens another page without loading the application again."""
    return html.A(label, href=href(path), className=f"in-app {className}".strip(), **attributes)


def download(label: str, path: str, className: str = "") -> html.A:
    return html.A(label, href=href(path), className=className, download="")


def go(path: str, *, replace: bool = False) -> None:
    """From a callback, sends the browser to another page."""
    set_props("go", {"data": {"href": href(path), "replace": replace}})


def notify(message: str, colour: str = "red") -> None:
    """From a callback, tells the user of a problem."""
    notice = {"action": "show", "message": message, "color": colour, "autoClose": 12_000}
    set_props("notices", {"sendNotifications": [notice]})
