"""An analysis's form: its steps, what was understood, and Run."""

from collections.abc import Callable
from typing import Any

from dash import ALL, Dash, Input, Output, State, ctx, dcc, html, no_update, set_props
from pydantic import ValidationError

from reproscope.components.catalogue import PAGES
from reproscope.components.core.blocks import Text
from reproscope.components.core.form import Form
from reproscope.components.web import fields, render
from reproscope.components.web.site import go, link, workspace
from reproscope.components.web.widgets import heading
from reproscope.compute.analyses import parse
from reproscope.data.errors import InputError
from reproscope.data.wording import shorten

FIELDS = [({"field": ALL}, "value"), ({"switch": ALL}, "checked")]


def page(kind: str, answers: dict[str, Any]) -> list[Any]:
    analysis = PAGES[kind]
    family = analysis.parent or kind
    siblings = [
        link(other.name, f"/{other.kind}", "pill current" if other is analysis else "pill")
        for other in PAGES.values()
        if family in (other.kind, other.parent)
    ]
    examples = [link(f"Example: {e.title}", f"/example/{e.slug}") for e in analysis.examples]
    form, specification = fill(analysis.form, answers)
    return [
        heading(
            analysis.name,
            analysis.question,
            html.Div(siblings if len(siblings) > 1 else [], className="row"),
            html.Div(examples, className="row note"),
        ),
        dcc.Store("form", data={"kind": kind, "shown": form.values}),
        dcc.Store("uploaded"),
        dcc.Store(
            "specification", data=specification.model_dump(mode="json") if specification else None
        ),
        html.Div(fields.steps(form), id="steps", className="blocks"),
        html.Div(id="preview"),
        html.Div(
            [
                html.Button("Run", id="run", className="button primary large", disabled=True),
                html.Span(id="run-hint", className="note", role="status"),
                html.Button("Clear the form", id="clear", className="button small"),
            ],
            className="run-bar",
        ),
    ]


def fill[Made](
    ask: Callable[[Form], Made | None], answers: dict[str, Any]
) -> tuple[Form, Made | None]:
    form = Form(workspace(), answers)
    try:
        made = ask(form)
    except (InputError, ValidationError) as error:
        form.fail(error)
        return form, None
    return form, None if form.failed else made


def changed_fields(shown: dict[str, Any]) -> dict[str, Any]:
    """The fields of the running callback that differ from how they were drawn."""
    groups = [group for group in ctx.inputs_list + ctx.states_list if isinstance(group, list)]
    current = {next(iter(item["id"].values())): item.get("value") for g in groups for item in g}
    return {name: value for name, value in current.items() if value != shown.get(name)}


def open_form(kind: str, answers: dict[str, Any], drafts: dict[str, Any] | None) -> None:
    set_props("drafts", {"data": (drafts or {}) | {kind: answers}})
    go(f"/{kind}")


def register(app: Dash) -> None:
    @app.callback(
        Output("steps", "children"),
        Output("form", "data"),
        Output("specification", "data"),
        Output("drafts", "data"),
        *(Input(*field) for field in FIELDS),
        Input("uploaded", "data"),
        State("form", "data"),
        State("specification", "data"),
        State("drafts", "data"),
        prevent_initial_call=True,
    )
    def update(
        _values: Any, _checks: Any, uploaded: Any, state: Any, before: Any, drafts: Any
    ) -> tuple[Any, ...]:
        kind, drafts = state["kind"], drafts or {}
        changes = changed_fields(state["shown"]) | _new_uploads(uploaded, state)
        if not changes:
            return (no_update,) * 4
        answers = drafts.get(kind, {}) | changes
        form, specification = fill(PAGES[kind].form, answers)
        after = specification and specification.model_dump(mode="json")
        return (
            fields.steps(form),
            {"kind": kind, "shown": form.values, "received": [u["serial"] for u in uploaded or []]},
            no_update if after == before else after,
            drafts | {kind: answers},
        )

    @app.callback(
        Output("preview", "children"),
        Output("run", "disabled"),
        Output("run-hint", "children"),
        Input("specification", "data"),
        # Without an input that `update` does not write, Dash skips this when the form opens.
        Input("steps", "id"),
        State("form", "data"),
    )
    def preview(specification: dict[str, Any] | None, _: str, state: Any) -> tuple[Any, bool, str]:
        if specification is None:
            return None, True, "Complete the steps above to run."
        draw = PAGES[state["kind"]].preview
        if draw is None:
            return None, False, ""
        try:
            shown, hint = draw(workspace().preview(parse(specification))), ""
        except InputError as error:
            shown, hint = [Text(str(error), "error")], shorten(str(error), 300)
        return (
            html.Section([html.H2("What was understood"), render.blocks(shown)]),
            bool(hint),
            hint,
        )

    @app.callback(
        Input("clear", "n_clicks"),
        State("form", "data"),
        State("drafts", "data"),
        prevent_initial_call=True,
    )
    def clear(_clicks: int, state: Any, drafts: Any) -> None:
        open_form(state["kind"], {}, drafts)

    @app.callback(
        Input("run", "n_clicks"),
        *(State(*field) for field in FIELDS),
        State("form", "data"),
        State("drafts", "data"),
        prevent_initial_call=True,
    )
    def run(_clicks: int, _values: Any, _checks: Any, state: Any, drafts: Any) -> None:
        # From the fields themselves: a box that was left for this click has not been answered yet.
        answers = (drafts or {}).get(state["kind"], {}) | changed_fields(state["shown"])
        _, specification = fill(PAGES[state["kind"]].form, answers)
        if specification is None:
            raise InputError("The form is not complete: see the message in it.")
        go(f"/r/{workspace().start(specification).id}")


def _new_uploads(uploaded: list[dict[str, Any]] | None, state: dict[str, Any]) -> dict[str, Any]:
    """`uploaded` lists every upload since the page opened, as callbacks can overtake each other."""
    changes: dict[str, Any] = {}
    for upload in uploaded or []:
        if upload["serial"] not in state.get("received", []):
            before = changes.get(upload["field"], state["shown"].get(upload["field"]))
            changes[upload["field"]] = (
                list(dict.fromkeys([*before, upload["id"]]))
                if isinstance(before, list)
                else upload["id"]
            )
    return changes
