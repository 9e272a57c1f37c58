"""The Modules form, its preview, and the answers that give a specification back."""

from typing import Any

import pandas as pd

from reproscope.components.core.blocks import Block, Bullets, Table, Text
from reproscope.components.core.dataset_form import (
    ask_files,
    ask_part,
    ask_roles,
    ask_scale,
    dataset_answers,
)
from reproscope.components.core.form import Answers, Form
from reproscope.compute.modules.inputs import dataset_of
from reproscope.compute.modules.specification import MAX_TESTS, ROLES, Modules
from reproscope.data.dataset_source import DatasetSource
from reproscope.data.errors import InputError
from reproscope.data.gene_sets import COLLECTIONS

_LAYOUTS = {"files": "In other files", "split": "In the reference's file"}
_ORIGINS = {"file": "My own file", "collections": "Bundled pathways"}
_COLLECTIONS = {str(key): name for key, name in COLLECTIONS.items()}


def ask(form: Form) -> Modules | None:
    is_split = form.peek("layout", "files", _LAYOUTS) == "split"
    number = 1 if is_split else form.peek("tests", 1, range(1, MAX_TESTS + 1))
    reference, tests, modules = None, list[DatasetSource | None](), {}
    with form.step("Reference", half=True):
        form.show(Text("The data in which the modules were found. A sheet is optional.", "note"))
        reference = _dataset(form, "reference", parts=not is_split)
    for n in range(number):
        with form.step(f"Test {n + 1}" if number > 1 else "Test", half=True):
            if n == 0:
                form.toggle("layout", "The test samples are", _LAYOUTS, "files")
            if not is_split:
                tests.append(_dataset(form, f"test {n + 1}"))
            elif reference:
                reference, *parts = _split(form, reference)
                tests += parts
    with form.step("Modules"):
        modules = _modules(form)
    with form.step("Settings"):
        options = form.options(Modules, "network", "correlation")
        if not is_split:
            form.number("tests", "Number of test data sets", 1, min=1, max=MAX_TESTS)
        with form.fold():
            options |= form.options(Modules, "smallest", "largest", "resamples", "seed")
            hint = "Two columns: an identifier in your files, and the gene it stands for."
            label = "Mapping table, for probes or other species"
            options["mapping"] = form.file("mapping", label, "mapping table", hint=hint)
        given = tuple(filter(None, tests))
        if reference and len(given) >= number and any(modules.values()):
            return Modules(reference=reference, tests=given, **modules, **options)
    return None


def answers(specification: Modules) -> Answers:
    reference, tests = specification.reference, specification.tests
    found: Answers = dataset_answers("reference", reference) | {
        "origin": "file" if specification.modules else "collections",
        "modules": specification.modules,
        "collections": list(specification.collections) or ["hallmark"],
        "mapping": specification.mapping,
    }
    if len(reference.where) == 1 and all(len(test.where) == 1 for test in tests):
        ((column, value),), values = reference.where, [test.where[0][1] for test in tests]
        if tests == tuple(reference.part(column, each) for each in values):
            return found | {"layout": "split", "split": column, "found in": value, "parts": values}
    for n, test in enumerate(tests, 1):
        found |= dataset_answers(f"test {n}", test)
    return found | {"layout": "files", "tests": len(tests)}


def preview(found: dict[str, Any]) -> list[Block]:
    return [
        *(Text(caution, "warning") for caution in found["cautions"]),
        Table("comparisons", "What will be compared", "", pd.DataFrame(found["comparisons"])),
        Bullets(found["account"]),
    ]


def _dataset(form: Form, key: str, parts: bool = True) -> DatasetSource | None:
    if (source := ask_files(form, key, "Expression matrix")) is None:
        return None
    with form.fold("Part, donors and scale" if parts else "Donors and scale"):
        source = ask_part(form, key, source) if parts else source
        dataset = dataset_of(source, form.load)
        roles = [role for role in ROLES if role != "cell_type" or dataset.cells is not None]
        return ask_scale(form, key, ask_roles(form, key, source, dataset, roles), dataset)


def _split(form: Form, source: DatasetSource) -> list[DatasetSource]:
    """The reference's part, then the tests'."""
    dataset = dataset_of(source, form.load)
    sheet = dataset.facts
    columns = [column for column in sheet if 1 < sheet[column].nunique() <= len(sheet) / 2]
    if not columns:
        raise InputError("Add a sample sheet to the reference, with a column that has the groups.")
    column = form.select("split", "Split by", columns, columns[0], clearable=False) or columns[0]
    values = dataset.levels(column)
    if (first := form.select("found in", "The modules were found in", values)) is None:
        return [source]
    others = [value for value in values if value != first]
    chosen = form.multiselect("parts", "Test them in", others, others[:MAX_TESTS])
    return [source.part(column, value) for value in (first, *chosen)]


def _modules(form: Form) -> dict[str, Any]:
    if form.toggle("origin", "Which modules", _ORIGINS, "file") == "collections":
        chosen = form.multiselect("collections", "Collections", _COLLECTIONS, ["hallmark"])
        return {"collections": chosen}
    hint = "WGCNA's table of genes and colours, or a GMT file. Grey and 0 are no module."
    return {"modules": form.file("modules", "Module file", "gene sets", hint=hint)}
