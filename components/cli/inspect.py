"""`reproscope inspect`: what a file is taken to hold."""

import argparse
import json
from pathlib import Path

from reproscope.components.core.command import Commands, add_read


def add_to(commands: Commands) -> None:
    purpose = "Say, as JSON, what a file is taken to hold"
    command = commands.add_parser("inspect", help=purpose, description=purpose)
    command.add_argument("file", type=Path, metavar="FILE")
    add_read(command)
    command.set_defaults(command=inspect)


def inspect(arguments: argparse.Namespace) -> None:
    from reproscope.components.cli.invocation import Invocation
    from reproscope.data.reading import describe

    invocation = Invocation(arguments)
    source = invocation.source(arguments.file)
    invocation.check_overrides([source])
    content = invocation.load(source)
    print(json.dumps(describe(content) | {"taken_as": content.preview.get("guessed")}, indent=2))
