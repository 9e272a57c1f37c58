"""Options that commands share."""

import argparse
import os
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pydantic import BaseModel

    from reproscope.data.options import Option

Commands = Any  # what `add_subparsers` returns; argparse keeps its type private
USUAL_PORT = 8050
RESAMPLING = ("resamples", "seed")
_SHAPES = {int: "N", float: "X", str: "NAME"}


def add_options(
    group: Any, model: type[BaseModel], *names: str, suffix: str = "", hidden: bool = False
) -> None:
    """Those named, or all that the model declares but --seed and --resamples."""
    from reproscope.data.options import options_of

    options = options_of(model)
    for name in names or [name for name in options if name not in RESAMPLING]:
        option, settings = options[name], dict[str, Any]()
        if option.type is bool:
            settings["action"] = argparse.BooleanOptionalAction if option.default else "store_true"
        else:
            shape = "|".join(map(str, option.choices)) or _SHAPES[option.type]
            settings["metavar"] = f"{shape},…" if option.many else shape
            settings["type"] = partial(_parsed, option)
        settings["help"] = argparse.SUPPRESS if hidden else option.help.replace("%", "%%")
        group.add_argument(f"--{name}{suffix}".replace("_", "-"), **settings)


def _parsed(option: Option, text: str) -> Any:
    """Only spelling is settled here. The record checks the value, as it does for the page."""
    spelled = {str(choice).lower(): choice for choice in option.choices}
    if not option.many:
        return spelled.get(text.lower(), text)
    parts = () if option.choices and text.lower() == "none" else comma_separated(text)
    return tuple(spelled.get(part.lower(), part) for part in parts)


def add_output(command: argparse.ArgumentParser) -> Any:
    group = command.add_argument_group("output and running")
    group.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="folder for the tables and report"
    )
    group.add_argument(
        "--view",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="what the report shows in detail, as in a link: pathway=R-HSA-69278; may be repeated",
    )
    add_scheduler(group)
    return group


def add_scheduler(command: Any) -> None:
    command.add_argument(
        "--scheduler", default=None, metavar="tcp://…", help="compute on this Dask cluster"
    )


def add_read(command: Any) -> None:
    command.add_argument(
        "--read",
        action="append",
        default=[],
        metavar="[FILE:]OPTION=VALUE",
        help="overrides a guess about a file, such as data.xlsx:worksheet=TPM; may be repeated",
    )


def add_data_dir(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--data-dir",
        type=Path,
        metavar="D",
        help="folder of uploads and results (default: REPROSCOPE_DATA_DIR, or your data folder)",
    )


def data_dir(chosen: str | os.PathLike[str] | None) -> Path:
    from platformdirs import user_data_path

    chosen = chosen or os.environ.get("REPROSCOPE_DATA_DIR")
    return Path(chosen or user_data_path("reproscope", appauthor=False)).expanduser().resolve()


def comma_separated(text: str) -> tuple[str, ...]:
    return tuple(part.strip() for part in text.split(",") if part.strip())


def printable(text: str) -> str:
    """Names come from users' files, and must not be able to steer the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else " " for c in text)
