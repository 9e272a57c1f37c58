"""The "λ and κ" form."""

from typing import Any

from reproscope.components.core.form import Form
from reproscope.compute.kappa.specification import LambdaKappa, Power


def ask(form: Form) -> LambdaKappa | None:
    with form.step("Rater table", half=True):
        hint = (
            "Paste counts, a row for each of one rater's categories and a column for each of the "
            "other's. Leave it empty to run only the simulations."
        )
        table = form.text("table", "Counts", hint=hint, rows=8)
    with form.step("Power study", half=True):
        power = form.options(Power)
        with form.fold():
            resampling = form.options(LambdaKappa)
        return LambdaKappa(table=table, power=Power(**power), **resampling)
    return None


def answers(specification: LambdaKappa) -> dict[str, Any]:
    return {"table": specification.table}
