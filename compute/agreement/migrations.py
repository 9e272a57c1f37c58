"""Brings forward what earlier releases stored of Agreement. The views skip columns it lacks."""

from typing import Any

from reproscope.compute.agreement.specification import letter
from reproscope.compute.core.specification import Migration


def _specification(fields: dict[str, Any]) -> dict[str, Any]:
    for study in fields["studies"]:
        study["matrices"], study["scale"] = [study.pop("matrix")], study.pop("transform", "auto")
        study["roles"] = {role: study.pop(role, None) for role in ("condition", "donor")}
    return fields | {"reference": letter(fields.get("reference", 0)).lower()}


FROM_FORMAT_1 = Migration(specification=_specification)
