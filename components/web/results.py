"""Every result in the workspace, with search, and the import of an exported analysis."""

from collections import defaultdict
from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, html

from reproscope.components.catalogue import PAGES
from reproscope.components.web.found import offer
from reproscope.components.web.site import go, link, workspace
from reproscope.components.web.widgets import aria, drop_zone, heading
from reproscope.compute.origins import inputs_of
from reproscope.compute.recovery import found_results, restore_results
from reproscope.data.store.links import Link
from reproscope.data.wording import shorten

_MOST_SHOWN = 100
_STATES = {"done": "", "running": "Running", "failed": "Failed", "stopped": "Not finished"}


def page() -> list[Any]:
    return [
        heading("Results", "Every analysis stays here until you delete it."),
        offer(
            "result",
            list(found_results(workspace().store).values()),
            workspace().store.links.damaged(),
        ),
        dmc.TextInput(
            id="find-result",
            placeholder="Search titles, notes and file names",
            debounce=150,
            **aria(label="Search the results"),
        ),
        html.Div(_listing(""), id="result-list"),
        html.H2("Import an analysis"),
        drop_zone("Drop an exported analysis (zip or JSON) here, or browse", "", route="import"),
    ]


def _listing(query: str) -> Any:
    everything = workspace().store.links.all()
    if not everything:
        return html.P(["No results yet. ", link("Open an example or start an analysis", "/"), "."])
    words = query.casefold().split()
    names: dict[str, str] = defaultdict(str)
    for upload in workspace().store.uploads.all() if words else ():
        names[upload.sha256] += f" {upload.name}"
    texts = ((each, _searchable(each, names) if words else "") for each in everything)
    found = [each for each, text in texts if all(word in text for word in words)]
    if not found:
        return html.P("No result matches. Try fewer words.")
    return [
        html.Ul([entry(each) for each in found[:_MOST_SHOWN]], className="listing"),
        html.P(
            f"The newest {_MOST_SHOWN} of {len(found):,}. Search for the rest.", className="note"
        )
        if len(found) > _MOST_SHOWN
        else None,
    ]


def _searchable(each: Link, names: dict[str, str]) -> str:
    """With each input's name as it was then, and as it is now."""
    inputs = (source.name + names[source.sha256] for source in inputs_of(each))
    parts = [each.title, each.note, each.created[:10], each.specification["kind"], *inputs]
    return " ".join(parts).casefold()


def entry(each: Link) -> html.Li:
    facts = [
        PAGES[each.specification["kind"]].name,
        each.created[:16].replace("T", " ") + " UTC",
        _STATES[workspace().status(each).state],
        shorten(each.note, 120),
    ]
    details = html.P(" · ".join(filter(None, facts)), className="note")
    return html.Li(html.Div([link(each.title, f"/r/{each.id}"), details]))


def register(app: Dash) -> None:
    @app.callback(
        Output("result-list", "children"), Input("find-result", "value"), prevent_initial_call=True
    )
    def search(query: str | None) -> Any:
        return _listing(query or "")

    @app.callback(Input("restore-results", "n_clicks"), prevent_initial_call=True)
    def restore(_clicks: int) -> None:
        restore_results(workspace().store)
        go("/results", replace=True)
