"""`reproscope tables` and `rs.tables`: from their arguments to a specification."""

import argparse
from pathlib import Path
from typing import Any

from reproscope.components.core.command import add_options
from reproscope.components.core.inputs import Inputs
from reproscope.compute.tables.specification import AgreementOfTables
from reproscope.data.errors import InputError

SPECIFICATION = AgreementOfTables


def declare(command: argparse.ArgumentParser) -> None:
    about = "one matrix, or two tables of units by condition"
    command.add_argument("files", type=Path, nargs="+", metavar="FILE", help=about)
    add_options(command, AgreementOfTables)
    command.add_argument("--standard-errors", type=Path, metavar="FILE", help="A matrix of them")


def specify(
    inputs: Inputs, files: list[Any], standard_errors: Any = None, **options: Any
) -> AgreementOfTables:
    if len(files) > 2:
        raise InputError("Give one preservation matrix, or two tables of units.")
    first, *rest = (inputs.source(f, "matrix", f"table {n}") for n, f in enumerate(files, 1))
    return AgreementOfTables(
        preservation=None if rest else first,
        units=(first, rest[0]) if rest else None,
        standard_errors=inputs.optional(standard_errors, "matrix", "standard errors"),
        **options,
    )
