"""`reproscope kappa` and `rs.lambda_and_kappa`: from their arguments to a specification."""

import argparse
import os
from pathlib import Path
from typing import Any

from reproscope.components.core.command import add_options
from reproscope.components.core.inputs import Inputs
from reproscope.compute.kappa.specification import LambdaKappa, Power
from reproscope.data.options import take

SPECIFICATION = LambdaKappa


def declare(command: argparse.ArgumentParser) -> None:
    about = "a text file of two raters' counts"
    command.add_argument("table", nargs="?", default=None, metavar="TABLE", help=about)
    add_options(command.add_argument_group("power study"), Power)


def specify(inputs: Inputs, table: Any = None, **options: Any) -> LambdaKappa:
    if isinstance(table, str | os.PathLike):
        table = inputs.text(Path(table).expanduser())
    elif table is not None:
        import pandas as pd

        table = pd.DataFrame(table).rename_axis(index=None, columns=None).to_csv(sep="\t")
    return LambdaKappa(table=table or "", power=Power(**take(options, Power)), **options)
