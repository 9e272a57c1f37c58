"""Every kind of analysis."""

from collections.abc import Mapping
from typing import Any

from reproscope.compute.agreement.specification import Agreement
from reproscope.compute.core.specification import Specification
from reproscope.compute.kappa.specification import LambdaKappa
from reproscope.compute.modules.specification import Modules
from reproscope.compute.rankings.specification import Rankings
from reproscope.compute.rankings_method.specification import RankingsMethod
from reproscope.compute.sessions.specification import Sessions
from reproscope.compute.tables.specification import AgreementOfTables
from reproscope.data.errors import InputError

_ALL: list[type[Specification]] = [
    Agreement,
    AgreementOfTables,
    LambdaKappa,
    Modules,
    Rankings,
    RankingsMethod,
    Sessions,
]
SPECIFICATIONS = {model.model_fields["kind"].default: model for model in _ALL}


def parse(fields: Mapping[str, Any]) -> Specification:
    kind = str(fields.get("kind"))
    if kind not in SPECIFICATIONS:
        raise InputError(f"This release of ReproScope has no analysis called “{kind}”.")
    return SPECIFICATIONS[kind].model_validate(fields)
