"""Sharing, downloading and managing one result."""

from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, State, html

from components.catalogue import PAGES
from components.web.forms import open_form
from components.web.site import download, go, href, lab, notify, required_link, site
from components.web.widgets import action_button, data, dialog, dialog_button
from compute.migrations import specification_of
from compute.specification import Specification
from data.source import Source
from data.store.links import MAX_NOTE, MAX_TITLE, Link
from data.wording import listing


def toolbar(found: Link) -> html.Div:
    parts: list[Any] = [
        dialog_button("Share", "share", "primary"),
        dialog_button("Download", "downloads"),
        _share(found),
        _downloads(found),
    ]
    if site().access.has_key():
        parts += [
            action_button("Change settings", "copy"),
            dialog_button("Edit", "edit"),
            _edit(found),
        ]
    return html.Div(parts, className="row")


def _report(found: Link, style: str = "") -> html.A:
    return download("Report (HTML)", f"/r/{found.id}/report.html", f"with-view of-result {style}")


def _share(found: Link) -> html.Dialog:
    access = site().access
    if access.key is None:
        reach = (
            "ReproScope is running on this computer alone, so the link opens only here. For a "
            "collaborator, send the report: one file that opens offline in any browser."
        )
    else:
        reach = (
            "Anyone who has this link and can reach this server sees this one result, read-only: "
            "its figures, tables, title and note, with the file, sample and gene names in them. "
            "They cannot fetch the input files, see other results, or run anything."
        )
    origin = (access.public_url or "").removesuffix(access.prefix)
    return dialog(
        "share",
        "Share this result",
        html.P(reach),
        html.Code(className="this-address", **data(origin=origin)),
        html.Div(
            [
                html.Button("Copy link", className="button primary copy"),
                _report(found, "button"),
                action_button("Revoke this link", "revoke") if access.has_key() else None,
            ],
            className="row",
        ),
        html.P(
            "The link keeps the present view."
            + (" Revoking it moves the result to a new link." if access.has_key() else ""),
            className="note",
        ),
    )


def _downloads(found: Link) -> html.Dialog:
    base = f"/r/{found.id}"
    entries: list[tuple[Any, str]] = [
        (_report(found), "One file with the figures, tables and methods. It opens offline."),
        (
            download("All tables (zip of CSV)", f"{base}/tables.zip", "of-result"),
            "For a spreadsheet or R.",
        ),
        (
            html.A("Result as JSON", href=href(f"{base}.json"), className="of-result"),
            "The same numbers, for scripts.",
        ),
        (
            download("Analysis (JSON)", f"{base}/analysis.json"),
            "Settings, seed, versions and input hashes, which “reproscope run” replays.",
        ),
    ]
    if site().access.has_key():
        label, gone = "Analysis with its inputs (zip)", _deleted_inputs(found)
        anchor = html.Span(label) if gone else download(label, f"{base}/analysis.zip")
        entries.append(
            (anchor, gone or "Also holds your data files, for another ReproScope to import.")
        )
    rows = [html.Div([anchor, html.P(text, className="note")]) for anchor, text in entries]
    return dialog("downloads", "Download", *rows)


def _edit(found: Link) -> html.Dialog:
    limits: Any = [{"maxLength": MAX_TITLE}, {"maxLength": MAX_NOTE, "rows": 7}]
    return dialog(
        "edit",
        "Edit this result",
        dmc.TextInput(
            id="title", debounce=True, label="Title", value=found.title, inputProps=limits[0]
        ),
        dmc.Textarea(
            id="note",
            debounce=True,
            label="Note",
            value=found.note,
            resize="vertical",
            inputProps=limits[1],
        ),
        html.Div(
            [
                action_button("Save", "save", "primary"),
                action_button("Delete for good", "delete", "danger"),
            ],
            className="row",
        ),
    )


def _deleted_inputs(found: Link) -> str:
    sources = specification_of(found).sources()
    gone = [source.name for source in sources if not lab().store.uploads.holds(source.sha256)]
    return f"No longer in the library: {listing(gone)}." if gone else ""


def answers_for(specification: Specification) -> dict[str, Any]:
    """What fills a form so that it gives this specification again."""
    answers = PAGES[specification.kind].answers(specification)
    answers |= {"seed": specification.seed, "resamples": specification.resamples}
    return {
        name if isinstance(name, str) else "-".join(map(str, _as_answer(name))): _as_answer(value)
        for name, value in answers.items()
    }


def _as_answer(value: Any) -> Any:
    if isinstance(value, Source):
        upload = lab().store.uploads.entry_for(value)
        return upload and upload.id
    return [_as_answer(part) for part in value] if isinstance(value, list | tuple) else value


def register(app: Dash) -> None:
    @app.callback(
        Input("pressed", "data"),
        State("token", "data", allow_optional=True),
        State("title", "value", allow_optional=True),
        State("note", "value", allow_optional=True),
        State("drafts", "data"),
        prevent_initial_call=True,
    )
    def act(pressed: dict[str, str], token: str | None, title: str, note: str, drafts: Any) -> None:
        if token is None:
            return None
        found = required_link(token)
        match pressed["action"]:
            case "cancel":
                return lab().cancel(found)
            case "copy":
                specification = specification_of(found)
                if gone := _deleted_inputs(found):
                    notify(f"{gone} The form opens without. Upload again to have the same.")
                return open_form(specification.kind, answers_for(specification), drafts)
            case "delete":
                lab().delete(found)
                return go("/results", replace=True)
            case "resume":
                lab().resume(found)
            case "revoke":
                found = lab().revoke(found)
            case "save":
                lab().store.links.update(found.id, title=title.strip() or found.title, note=note)
        return go(f"/r/{found.id}{pressed['query']}", replace=True)
