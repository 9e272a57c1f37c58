"""`reproscope kappa`: λ and κ of a rater table, and the paper's simulations."""

import argparse
from pathlib import Path

from reproscope.components.core.command import Commands, add_analysis, comma_separated, given


def add_to(commands: Commands) -> None:
    command = add_analysis(
        commands, "kappa", "Compare λ with Cohen's κ, and simulate the power of λ"
    )
    command.add_argument(
        "table", type=Path, nargs="?", metavar="TABLE", help="a text file of two raters' counts"
    )
    power = command.add_argument_group("power study")
    power.add_argument("--conditions", type=int, help="(default: 5)")
    power.add_argument("--matched", type=int, help="conditions that truly match (default: 3)")
    power.add_argument("--strength", type=float, help="their correlation (default: 0.5)")
    power.add_argument("--genes", type=comma_separated, metavar="N1,N2", help="(default: 10,20,40)")
    command.set_defaults(command=run)


def run(arguments: argparse.Namespace) -> None:
    from reproscope.components.cli.invocation import Invocation
    from reproscope.compute.kappa.specification import LambdaKappa, Power

    invocation = Invocation(arguments)
    power = given(arguments, *Power.model_fields)
    table = invocation.text(arguments.table) if arguments.table else ""
    invocation.run(LambdaKappa.model_validate({"table": table, "power": power} | invocation.chance))
