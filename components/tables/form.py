"""The form for a user's own preservation matrix or tables of units."""

from typing import Any

from reproscope.components.core.form import Form
from reproscope.compute.tables.specification import AgreementOfTables

_WAYS = {"matrix": "A preservation matrix", "pasted": "Paste one", "units": "Two tables of units"}


def ask(form: Form) -> AgreementOfTables | None:
    with form.step("Your numbers"):
        way = form.toggle("way", "What you have", _WAYS, "matrix")
        if way == "units":
            hint = "A named row for each unit, such as an edge, and a column for each condition."
            a = form.file("A", "Study A", "matrix", hint=hint)
            b = form.file("B", "Study B", "matrix", hint="With the same units and conditions.")
            with form.fold():
                resampling = form.options(AgreementOfTables, "resamples", "seed")
            return AgreementOfTables(units=(a, b), **resampling) if a and b else None
        hint = "The reference study's conditions in the rows, the other's in the columns."
        given: dict[str, Any] = (
            {"pasted": form.text("pasted", "Preservation matrix", hint=hint, rows=6)}
            if way == "pasted"
            else {"preservation": form.file("matrix", "Preservation matrix", "matrix", hint=hint)}
        )
        options = form.options(AgreementOfTables, "correlations", "standard_error")
        errors = form.file("errors", "Or a matrix of standard errors", "matrix")
        if any(given.values()) and (errors or options["standard_error"] is not None):
            return AgreementOfTables(standard_errors=errors, **given, **options)
    return None


def answers(specification: AgreementOfTables) -> dict[str, Any]:
    return {
        "way": "units" if specification.units else "pasted" if specification.pasted else "matrix",
        "matrix": specification.preservation,
        "pasted": specification.pasted,
        "errors": specification.standard_errors,
        **dict(zip("AB", specification.units or (), strict=False)),
    }
