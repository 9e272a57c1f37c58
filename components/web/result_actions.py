"""Sharing, downloading and managing one result."""

from typing import Any
from urllib.parse import parse_qsl

import dash_mantine_components as dmc
from dash import Dash, Input, State, dcc, html, set_props

from reproscope.components.catalogue import PAGES
from reproscope.components.core.blocks import Action
from reproscope.components.core.form import option_answers
from reproscope.components.outline import find_block, outline
from reproscope.components.web.forms import open_form
from reproscope.components.web.site import (
    download,
    go,
    href,
    notify,
    required_link,
    site,
    workspace,
)
from reproscope.components.web.widgets import action_button, data, dialog, dialog_button
from reproscope.compute.core.specification import Specification
from reproscope.compute.migrations import specification_of
from reproscope.compute.origins import inputs_of, reopened
from reproscope.data.errors import InputError
from reproscope.data.source import Source
from reproscope.data.store.links import MAX_NOTE, MAX_TITLE, Link
from reproscope.data.wording import listing

_REVOCATION = "Revoke this link? It stops working for everyone who has it. This cannot be undone."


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
            dialog_button("Rename or delete", "edit"),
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
                html.Button("Copy link", className="button copy" + " primary" * bool(access.key)),
                _report(found, "button" if access.key else "button primary"),
                action_button("Revoke this link", "revoke", confirm=_REVOCATION)
                if access.has_key()
                else None,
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
    rows = [
        html.Div(
            [anchor, html.P(text, className="note")],
            className="of-result" if "of-result" in getattr(anchor, "className", "") else "",
        )
        for anchor, text in entries
    ]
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
        dcc.Store("edited", data={"title": found.title, "note": found.note}),
        html.Div(id="clash", role="alert"),
        html.Div(
            [
                action_button("Save", "save", "primary"),
                action_button("Delete for good", "delete", "danger"),
            ],
            className="row",
        ),
    )


def _deleted_inputs(found: Link) -> str:
    sources = inputs_of(found)
    gone = [source.name for source in sources if not workspace().store.uploads.holds(source.sha256)]
    return f"No longer in the library: {listing(gone)}." if gone else ""


def _derive(found: Link, pressed: dict[str, str], drafts: Any) -> None:
    """Does what an `Action` among the result's blocks says."""
    result, view = workspace().result(found), dict(parse_qsl(pressed["query"].removeprefix("?")))
    sections = outline(found.specification["kind"], result) if result else []
    action = find_block(sections, pressed["section"], view, Action, pressed["name"])
    if action is None:
        raise InputError("The result has changed since this page was drawn. Reload it.")
    changed = action.change(specification_of(found))
    if action.opens_form:
        return _open_settings(found, changed, drafts)
    return go(f"/r/{workspace().rerun(found, changed).id}")


def _open_settings(found: Link, specification: Specification, drafts: Any) -> None:
    """Opens the form as it would have been filled in."""
    now = reopened(found, specification, workspace().store.uploads)

    def as_answer(value: Any) -> Any:
        if isinstance(value, Source):
            return now.upload_ids.get(value)
        return [as_answer(part) for part in value] if isinstance(value, list | tuple) else value

    specification, answers = now.specification, {}
    given = option_answers(specification) | PAGES[specification.kind].answers(specification)
    for name, value in given.items():
        field = name if isinstance(name, str) else "-".join(map(str, as_answer(name)))
        answers[field] = as_answer(value)
    notices = []
    if gone := _deleted_inputs(found):
        notices.append(f"{gone} The form opens without. Upload again to have the same.")
    if now.corrected:
        notices.append(
            f"The form follows the Library's later corrections to {listing(now.corrected)}."
        )
    if notices:
        notify(" ".join(notices), "yellow")
    open_form(specification.kind, answers, drafts)


def _save(found: Link, before: dict[str, str], title: str, note: str) -> bool:
    after = {"title": title.strip() or before["title"], "note": note}
    if clashes := workspace().store.links.edit(found, before, after):
        theirs = "\n".join(f"Their {name}: {text}" for name, text in clashes.items())
        message = (
            f"Not saved: someone else has saved meanwhile.\n{theirs}\nSave again to replace that."
        )
        set_props("clash", {"children": html.P(message, className="warning")})
        set_props("edited", {"data": before | clashes})
    return not clashes


def register(app: Dash) -> None:
    @app.callback(
        Input("pressed", "data"),
        State("token", "data", allow_optional=True),
        State("title", "value", allow_optional=True),
        State("note", "value", allow_optional=True),
        State("edited", "data", allow_optional=True),
        State("drafts", "data"),
        prevent_initial_call=True,
    )
    def act(
        pressed: dict[str, str], token: str | None, title: str, note: str, edited: Any, drafts: Any
    ) -> None:
        if token is None:
            return None
        found = required_link(token)
        match pressed["action"]:
            case "cancel":
                return workspace().cancel(found)
            case "copy":
                return _open_settings(found, specification_of(found), drafts)
            case "derive":
                return _derive(found, pressed, drafts)
            case "delete":
                workspace().delete(found)
                return go("/results", replace=True)
            case "resume":
                workspace().resume(found)
            case "revoke":
                found = workspace().revoke(found)
            case "rerun":
                return go(f"/r/{workspace().rerun(found, specification_of(found)).id}")
            case "save":
                if not _save(found, edited, title, note):
                    return None
        return go(f"/r/{found.id}{pressed['query']}", replace=True)
