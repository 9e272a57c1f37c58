"""Draws a form's steps and fields as Dash components."""

from typing import Any

import dash_mantine_components as dmc
from dash import html

from reproscope.components.core.form import Field, Form, Group
from reproscope.components.web import render
from reproscope.components.web.site import link
from reproscope.components.web.widgets import aria, drop_zone, fold
from reproscope.data.store.uploads import Upload
from reproscope.data.wording import count

_MOST_DESCRIBED = 12
_CLEAR: Any = aria(label="Clear")


def steps(form: Form, scope: str = "field") -> list[html.Section]:
    """Each field's id is {scope: name}."""
    return [
        html.Section(
            [html.H2(step.title), *_items(step, form, scope)],
            className="card stack step half" if step.half else "card stack step",
        )
        for step in form.steps
        if step.items
    ]


def what_it_holds(upload: Upload) -> str:
    found = upload.description
    if found is None:
        return "Could not be read" if upload.error else "Not read yet"
    nouns = {"n_sets": "set", "n_features": "feature", "n_samples": "sample"}
    counts = [count(found[key], noun) for key, noun in nouns.items() if found.get(key)]
    return ", ".join([found["kind"].capitalize(), *counts])


def _items(group: Group, form: Form, scope: str) -> list[Any]:
    drawn = []
    for item in group.items:
        if isinstance(item, Group):
            drawn.append(fold(item.title, _items(item, form, scope)))
        elif isinstance(item, Field):
            drawn.append(_field(item, form, scope))
        else:
            drawn.append(render.block(item))
    return drawn


def _field(field: Field, form: Form, scope: str) -> Any:
    identity: dict[str, Any] = {"id": {scope: field.name}}
    labels: dict[str, Any] = {"label": field.label, "description": field.hint or None}
    common = identity | labels | {"value": field.value}
    options: Any = [{"value": value, "label": label} for value, label in field.options.items()]
    listing: dict[str, Any] = {
        "data": options,
        "searchable": True,
        "comboboxProps": {"keepMounted": False},  # or each closed list draws all its options
        "limit": 100,
        "nothingFoundMessage": "Nothing matches",
        "clearable": field.settings.get("clearable", True),
        "clearButtonProps": _CLEAR,
    }
    match field.control:
        case "select":
            return dmc.Select(**common, **listing, allowDeselect=False)
        case "multiselect":
            return dmc.MultiSelect(**common, **listing, hidePickedOptions=True)
        case "tags":
            return dmc.TagsInput(**common, data=list(field.options), limit=100, splitChars=[])
        case "toggle":
            control = dmc.SegmentedControl(
                **identity, data=options, value=field.value, **aria(label=field.label)
            )
            return dmc.InputWrapper(
                html.Div(control, className="tabs"), **labels, labelElement="div"
            )
        case "switch":
            return dmc.Switch(id={"switch": field.name}, checked=field.value, **labels)
        case "number":
            return dmc.NumberInput(**common, **field.settings, debounce=True, hideControls=True)
        case "text" if field.settings["rows"] > 1:
            rows = field.settings["rows"]
            return dmc.Textarea(**common, debounce=True, autosize=True, minRows=rows, maxRows=14)
        case "text":
            return dmc.TextInput(**common, debounce=True)
    several = field.control == "files"
    picker = (dmc.MultiSelect if several else dmc.Select)(
        **common,
        **listing,
        placeholder="Choose from the library" if options else "The library is empty",
    )
    chosen = [form.uploads[key] for key in (field.value if several else [field.value]) if key]
    zone = drop_zone(
        f"Drop {'files' if several else 'a file'} here, or browse", field.name, multiple=several
    )
    notes = [
        html.P(
            [
                f"{upload.name}: " if several else "",
                what_it_holds(upload),
                " · Its other worksheets are in the list above" if upload.worksheets else "",
                " · ",
                link("Check how it was read", f"/library/{upload.id}"),
            ],
            className="note",
        )
        for upload in chosen[:_MOST_DESCRIBED]
    ]
    return html.Div(
        [picker, zone, *notes], className="file-field filled" if chosen else "file-field"
    )
