"""A form's questions about one dataset. The fields are called "<key> matrix", "<key> donor"…"""

from collections.abc import Sequence
from typing import Any

from reproscope.components.core.form import Form
from reproscope.data.dataset import Dataset, load_dataset
from reproscope.data.dataset_source import ROLE_NAMES, SCALE_NAMES, DatasetSource, Role, Roles
from reproscope.data.options import options_of
from reproscope.data.samples.roles import guess_role

_MOST_PARTS = 200


def ask_files(form: Form, key: str, label: str = "Matrix", hint: str = "") -> DatasetSource | None:
    hint = hint or "Features by samples, a file for each sample, or single cells (h5ad, 10x)."
    matrices = form.files(_field(key, "matrix"), label, "matrix", hint=hint)
    hint = "A row for each sample, with what is known about it."
    sheet = form.file(_field(key, "sheet"), "Sample sheet", "sample sheet", hint=hint)
    return DatasetSource(matrices=tuple(matrices), sheet=sheet) if matrices else None


def ask_roles(
    form: Form, key: str, source: DatasetSource, dataset: Dataset, roles: Sequence[Role]
) -> DatasetSource:
    """`dataset` was loaded from `source` with these roles, and so holds the guesses."""
    columns = [column for column in dataset.facts if column != dataset.key]
    columns = list(dict.fromkeys([*columns, *dataset.roles.values()]))
    chosen: dict[str, str | None] = {}
    for role in roles if dataset.has_sheet else ():
        label, hint = ROLE_NAMES[role].capitalize(), options_of(Roles)[role].hint
        chosen[role] = form.guess(_field(key, role), label, columns, dataset.roles.get(role), hint)
    return source.model_copy(update={"roles": source.roles.model_copy(update=chosen)})


def ask_part(form: Form, key: str, source: DatasetSource) -> DatasetSource:
    """Lets one file stand for several studies. Ask it before the roles, whose guesses follow it."""
    whole = load_dataset(source.model_copy(update={"where": ()}), form.load)
    columns = [
        c for c in whole.facts if c != whole.key and 1 < whole.facts[c].nunique() <= _MOST_PARTS
    ]
    if not columns:
        return source
    hint = "To compare two batches of one file, choose it twice, with a part each time."
    where = []
    for column in form.multiselect(_field(key, "part by"), "Use only part, by", columns, hint=hint):
        name, values = _field(key, f"part {column} is"), whole.levels(column)
        kept = form.multiselect(name, f"Where {column} is", values, values[:1])
        where += [(column, value) for value in kept]
    return source.model_copy(update={"where": tuple(where)})


def ask_scale(form: Form, key: str, source: DatasetSource, dataset: Dataset) -> DatasetSource:
    options = SCALE_NAMES | {"auto": f"As detected: {SCALE_NAMES[dataset.scale.kind].lower()}"}
    scale = form.select(_field(key, "scale"), "The values are", options, "auto", clearable=False)
    chosen = {"scale": scale or "auto"}
    if dataset.cells is not None or guess_role("cell_type", dataset.sheet):
        chosen["cells"] = form.option(DatasetSource, "cells", _field(key, "cells"))
    return source.model_copy(update=chosen)


def dataset_answers(key: str, source: DatasetSource) -> dict[str, Any]:
    """The answers that give this source back."""
    own: dict[str, Any] = {
        "matrix": list(source.matrices),
        "sheet": source.sheet,
        "scale": source.scale,
        "cells": source.cells,
    }
    own |= {role: column or None for role, column in source.roles if column is not None}
    for column, value in source.where:
        own.setdefault(f"part {column} is", []).append(value)
    own["part by"] = list(dict(source.where))
    return {_field(key, name): value for name, value in own.items()}


def _field(key: str, name: str) -> str:
    return f"{key} {name}".strip()
