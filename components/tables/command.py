"""`reproscope tables`: λ from a preservation matrix, or from two tables of units."""

import argparse
from pathlib import Path

from reproscope.components.core.command import Commands, add_analysis
from reproscope.data.errors import InputError


def add_to(commands: Commands) -> None:
    command = add_analysis(
        commands, "tables", "Give λ of a preservation matrix, or of two tables of units"
    )
    command.add_argument(
        "files",
        type=Path,
        nargs="+",
        metavar="FILE",
        help="one matrix, or two tables of units by condition",
    )
    command.add_argument(
        "--correlations", action="store_true", help="the matrix holds r, not Fisher's z"
    )
    command.add_argument(
        "--standard-error", type=float, metavar="S", help="of every cell, on the scale of z"
    )
    command.add_argument("--standard-errors", type=Path, metavar="FILE", help="a matrix of them")
    command.set_defaults(command=run)


def run(arguments: argparse.Namespace) -> None:
    from reproscope.components.cli.invocation import Invocation
    from reproscope.compute.tables.specification import AgreementOfTables

    if len(arguments.files) > 2:
        raise InputError("Give one preservation matrix, or two tables of units.")
    invocation = Invocation(arguments)
    first, *rest = (invocation.source(path, "matrix") for path in arguments.files)
    errors = arguments.standard_errors
    invocation.run(
        AgreementOfTables(
            preservation=None if rest else first,
            units=(first, rest[0]) if rest else None,
            correlations=arguments.correlations,
            standard_error=arguments.standard_error,
            standard_errors=errors and invocation.source(errors, "matrix"),
            **invocation.chance,
        )
    )
