"""The page for λ from a user's own preservation matrix or tables of units."""

from typing import Any

from reproscope.components.agreement.sections.matrix import (
    conditions_of,
    leading_stats,
    matrix_blocks,
    pairing_bars,
)
from reproscope.components.core.blocks import Block, Section, Stats, Table, View
from reproscope.components.core.form import Form
from reproscope.compute.tables.specification import AgreementOfTables
from reproscope.data.result import Result

_WAYS = {"matrix": "A preservation matrix", "units": "Two tables of units"}
_VALUES = {"z": "Fisher's z, or any estimate", "r": "Correlations"}


def ask(form: Form) -> AgreementOfTables | None:
    with form.step("Your numbers"):
        if form.toggle("way", "What you have", _WAYS, "matrix") == "units":
            hint = "A named row for each unit, such as an edge, and a column for each condition."
            a = form.file("A", "Study A", "matrix", hint=hint)
            b = form.file("B", "Study B", "matrix", hint="With the same units and conditions.")
            with form.fold():
                chance = form.chance("Of the units, for an interval.")
            return AgreementOfTables(units=(a, b), **chance) if a and b else None
        hint = "The reference study's conditions in the rows, the other's in the columns."
        matrix = form.file("matrix", "Preservation matrix", "matrix", hint=hint)
        values = form.toggle("values", "It holds", _VALUES, "z")
        hint = "On the scale of z: for correlations of n units, 1/√(n − 3)."
        error = form.number("error", "One standard error for every cell", None, hint, min=0)
        errors = form.file("errors", "Or a matrix of standard errors", "matrix")
        if matrix and (errors or error is not None):
            return AgreementOfTables(
                preservation=matrix,
                correlations=values == "r",
                standard_error=error,
                standard_errors=errors,
            )
    return None


def answers(specification: AgreementOfTables) -> dict[str, Any]:
    return {
        "way": "units" if specification.units else "matrix",
        "matrix": specification.preservation,
        "values": "r" if specification.correlations else "z",
        "error": specification.standard_error,
        "errors": specification.standard_errors,
        **dict(zip("AB", specification.units or (), strict=False)),
        **specification.model_dump(include={"resamples", "seed"}),
    }


def sections(result: Result) -> list[Section]:
    def build(view: View) -> list[Block]:
        table = result.tables["lambda"]
        return [
            Stats(leading_stats(table.iloc[0])),
            *matrix_blocks(result, 0, view),
            pairing_bars(conditions_of(result, 0)),
            Table("lambda", "Estimates", "", table),
        ]

    return [Section("matrix", "Pairing of conditions", build)]
