"""The one path by which links, results and exports of earlier formats come forward.

It runs as they are read. What is stored is never rewritten, so a fault here can lose nothing.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from copy import deepcopy
from typing import Any

from pydantic import ValidationError

from reproscope.compute.agreement import migrations as agreement
from reproscope.compute.analyses import SPECIFICATIONS, parse
from reproscope.compute.core.specification import Migration, Specification, method_version_of
from reproscope.compute.rankings import migrations as rankings
from reproscope.compute.sessions import migrations as sessions
from reproscope.data.errors import InputError
from reproscope.data.result import Result
from reproscope.data.store.links import Link
from reproscope.data.versions import FORMAT

# By the format that they leave, then by kind. A kind that is not listed did not change.
MIGRATIONS: dict[int, dict[str, Migration]] = {
    1: {
        "agreement": agreement.FROM_FORMAT_1,
        "rankings": rankings.FROM_FORMAT_1,
        "sessions": sessions.FROM_FORMAT_1,
    },
}


def stored_specification(fields: Mapping[str, Any], stored_format: int) -> Specification:
    current = deepcopy(dict(fields))
    for migration in _since(stored_format, str(fields.get("kind"))):
        current = migration.specification(current)
    return parse(current)


def specification_of(link: Link) -> Specification:
    if not has_settings(link):
        raise InputError("This result's settings were lost with its link. Only its numbers remain.")
    return stored_specification(link.specification, link.format)


def readable_specification(link: Link) -> Specification | None:
    """For going through all links, where one that cannot be read must not stop the others."""
    with suppress(InputError, ValidationError):
        return specification_of(link)
    return None


def has_settings(link: Link) -> bool:
    """Format 1 kept them in the link alone, so a restored result may know only its kind."""
    return link.specification.keys() != {"kind"}


def is_revised(link: Link) -> bool:
    """Whether the method has changed since its numbers were computed."""
    return method_version_of(link.key) != SPECIFICATIONS[link.specification["kind"]].method_version


def drawable(kind: str, result: Result) -> Result:
    """The result as today's views take it. Its downloads stay as they were stored."""
    for migration in _since(result.format, kind):
        result = migration.result(result)
    return result


def _since(stored_format: int, kind: str) -> Iterator[Migration]:
    for step in range(max(stored_format, 1), FORMAT):
        if migration := MIGRATIONS[step].get(kind):
            yield migration
