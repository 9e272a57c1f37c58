"""Brings forward what earlier releases stored of Sessions."""

from typing import Any

from reproscope.compute.core.specification import Migration


def _with_dataset(fields: dict[str, Any]) -> dict[str, Any]:
    dataset = {
        "matrices": fields.pop("matrices", ()),
        "sheet": fields.pop("samples", None),
        "roles": fields.pop("columns", {}),
    }
    return fields | {"dataset": dataset}


# A result only gained tables and columns, and the views draw those that it has.
FROM_FORMAT_1 = Migration(specification=_with_dataset)
