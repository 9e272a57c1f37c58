"""The uploads: listing them, and checking, renaming and deleting one."""

from functools import partial
from typing import Any

from dash import ALL, Dash, Input, Output, State, ctx, dcc, html, no_update

from reproscope.components.core.blocks import Bullets, Text
from reproscope.components.core.form import Form
from reproscope.components.web import fields, render, results
from reproscope.components.web.forms import changed_fields, fill
from reproscope.components.web.found import offer
from reproscope.components.web.reading_preview import corner, first_lines
from reproscope.components.web.site import go, link, workspace
from reproscope.components.web.widgets import data, dialog, dialog_button, drop_zone, fold, heading
from reproscope.compute.origins import results_from
from reproscope.compute.recovery import found_files, restore_files
from reproscope.data.errors import InputError
from reproscope.data.options import options_of
from reproscope.data.reading import Unreadable
from reproscope.data.source import ReadOptions
from reproscope.data.store.uploads import MAX_NAME, Upload
from reproscope.data.wording import count, listing, size


def page() -> list[Any]:
    found = [f"{source.name} ({size(n)})" for source, n in found_files(workspace().store).items()]
    return [
        heading("Library", "Every upload stays here, ready for the next analysis."),
        offer("file", found, workspace().store.uploads.damaged()),
        drop_zone("Drop files here, or browse", "", multiple=True),
        dcc.Store("added"),
        html.Div(_listing(), id="upload-list"),
    ]


def file_page(identifier: str) -> list[Any]:
    upload = workspace().read_upload(_required(identifier))
    buttons = [
        html.Button("Back", className="button primary back"),
        html.Button("Forget my corrections", id="guess-again", className="button"),
        *_deletion(upload),
    ]
    intro = "Corrections are saved at once, and leave finished results alone."
    return [
        html.Div(
            [heading("How this file was read", intro), html.Div(buttons, className="row")],
            className="file-heading",
        ),
        html.Div(_reading(upload), id="reading", className="blocks"),
    ]


def _deletion(upload: Upload) -> list[Any]:
    """With results made from the file, a dialog that lists them."""

    def button(label: str, name: str, question: str) -> html.Button:
        return html.Button(label, id=name, className="button danger", **data(confirm=question))

    made = results_from(upload, workspace().store)
    shown = dcc.Store("made-from", data=[each.id for each in made])
    question = f"Delete {upload.name} for good?"
    if others := [
        u.name for u in workspace().store.uploads.entries(upload.sha256) if u.id != upload.id
    ]:
        question += f" Its bytes stay while the library also has them as {listing(others)}."
    if not made:
        return [shown, button("Delete for good", "delete-upload", question)]
    these = count(len(made), "result")
    choices = [
        button(
            f"Delete the file and {these}",
            "delete-with-results",
            f"{question} {these} will go too.",
        ),
        button("Delete only the file", "delete-upload", question),
    ]
    return [
        shown,
        dialog_button("Delete for good", "deletion"),
        dialog(
            "deletion",
            "Delete this file",
            html.P("Results hold numbers derived from their inputs. These were made from it:"),
            html.Ul([results.entry(each) for each in made], className="listing"),
            html.Div(choices, className="row"),
        ),
    ]


def _required(identifier: object) -> Upload:
    upload = workspace().store.uploads.get(identifier)
    if upload is None:
        raise InputError("This file is no longer in the library.")
    return upload


def _listing() -> Any:
    uploads, disk = workspace().store.uploads.all(), workspace().store.disk
    if not uploads:
        return html.P("Nothing here yet. Drop in a matrix, a sample sheet, a ranked list or a GMT.")
    entries = [
        html.Li(
            [
                link(upload.name, f"/library/{upload.id}"),
                html.P(
                    f"{fields.what_it_holds(upload)} · {size(upload.size)} · {upload.created[:10]}",
                    className="note",
                ),
                html.P(upload.error, className="note unread") if upload.error else None,
            ]
        )
        for upload in uploads
    ]
    quota = f" of {size(disk.quota_bytes)}" if disk.quota_bytes else ""
    return [
        html.Ul(entries, className="listing"),
        html.P(
            f"Open a file to check, rename or delete it. Uploads and results take "
            f"{size(disk.used_bytes())}{quota}.",
            className="note",
        ),
    ]


def _answers(upload: Upload) -> dict[str, Any]:
    options = upload.options.model_dump(mode="json", exclude_none=True)
    return {"name": upload.name} | options


def _reading(upload: Upload) -> list[Any]:
    try:
        preview = workspace().inspect(upload.source())["preview"]
    except (InputError, OSError, MemoryError) as error:
        preview = error.preview if isinstance(error, Unreadable) else {}
    form, _ = fill(partial(_ask, upload=upload, preview=preview), _answers(upload))
    return [
        dcc.Store("reading-of", data={"id": upload.id, "shown": form.values}),
        html.Section(_findings(upload, preview), className="card stack"),
        *fields.steps(form, "reading"),
    ]


def _findings(upload: Upload, preview: dict[str, Any]) -> list[Any]:
    lines = [first_lines(preview)] if preview.get("lines") else []
    if upload.description is None:
        return [html.H2(upload.name), render.block(Text(upload.error or "", "error")), *lines]
    found: list[Any] = [
        html.Div([html.H2(upload.name), html.P(fields.what_it_holds(upload))]),
        corner(preview, "The first rows and columns"),
    ]
    if notes := upload.description["notes"]:
        found.append(render.block(Bullets(notes)))
    if preview["sheet"]:
        title = "What the file says about its samples"
        found.append(fold(title, corner(preview["sheet"], title)))
    return found + [fold("The first lines, as they stand in the file", table) for table in lines]


def _ask(form: Form, upload: Upload, preview: dict[str, Any]) -> None:
    """Only the options that bear on this file, each filled with the guess."""
    guessed, offered = preview.get("guessed", {}), preview.get("choices", {})
    corrected, remedies = _answers(upload), preview.get("remedies", [])
    bearing = {"kind", *corrected, *remedies, *filter(offered.get, offered)}
    bearing |= {name for name, value in guessed.items() if not isinstance(value, list)}
    shown = [option for option in options_of(ReadOptions).values() if option.name in bearing]
    with form.step("Correct a guess"):
        for option in sorted(shown, key=lambda option: option.name not in remedies):
            name, label, taken = option.name, option.label, guessed.get(option.name)
            choices = list(option.choices) or offered.get(name, [])
            if name in corrected:
                hint = f"{name}: set by you"
            elif name == "group_columns" and taken:
                hint = f"{name}: guessed {listing(taken)}"
            elif option.many:
                hint = f"{name}: * stands for any text"
            else:
                hint = name if taken is None else f"{name}: guessed"
            if option.type is int:
                form.number(name, label, taken, hint, min=0)
            elif option.many:
                form.tags(name, label, list(dict.fromkeys(choices)), hint)
            elif choices:
                # The reader takes a name in any case, and one that it lacks must stay in view.
                choices = [*choices, *filter(None, [corrected.get(name)])]
                form.select(name, label, choices, taken, hint, clearable=name in corrected)
            else:
                form.text(name, label, hint=hint)
    with form.step("Rename"):
        form.text("name", "Name in the library")


def register(app: Dash) -> None:
    @app.callback(
        Output("upload-list", "children"), Input("added", "data"), prevent_initial_call=True
    )
    def list_again(_added: Any) -> Any:
        return _listing()

    @app.callback(
        Output("reading", "children"),
        Input({"reading": ALL}, "value"),
        Input("guess-again", "n_clicks", allow_optional=True),
        State("reading-of", "data", allow_optional=True),
        prevent_initial_call=True,
    )
    def read_again(_values: Any, clicks: int | None, state: dict[str, Any] | None) -> Any:
        if state and ctx.triggered_id == "guess-again" and clicks:
            return _reading(workspace().read_upload(_required(state["id"]), options=ReadOptions()))
        if not state or not (changes := changed_fields(state["shown"])):
            return no_update
        upload = _required(state["id"])
        answers = _answers(upload) | changes
        name = answers.pop("name").strip()[:MAX_NAME] or upload.name
        options = ReadOptions(**{k: v for k, v in answers.items() if v not in (None, "", [])})
        return _reading(workspace().read_upload(upload, name=name, options=options))

    @app.callback(
        Input("delete-upload", "n_clicks"),
        Input("delete-with-results", "n_clicks", allow_optional=True),
        State("reading-of", "data"),
        State("made-from", "data"),
        prevent_initial_call=True,
    )
    def delete(_clicks: int, with_results: int | None, state: Any, tokens: list[str]) -> None:
        upload = _required(state["id"])
        for made in filter(None, map(workspace().store.links.get, tokens if with_results else ())):
            workspace().delete(made)
        workspace().delete_upload(upload)
        go("/library", replace=True)

    @app.callback(Input("restore-files", "n_clicks"), prevent_initial_call=True)
    def restore(_clicks: int) -> None:
        restore_files(workspace().store)
        go("/library", replace=True)
