"""The command line. Commands import their work only when run, so that --help is instant."""

import argparse
import io
import os
import sys
from collections.abc import Container, Sequence
from functools import partial
from importlib import import_module
from types import ModuleType

from reproscope.components.cli import inspect, run, serve
from reproscope.components.core.command import (
    RESAMPLING,
    add_options,
    add_output,
    add_read,
    printable,
)
from reproscope.data.versions import VERSION

# Each is components/NAME/command.py.
ANALYSES = {
    "agreement": "Find the pathways whose networks agree across studies (λ)",
    "rankings": "Compare ranked lists, within or across platforms, by R2KS",
    "sessions": "Test whether the same samples reproduce across sessions",
    "modules": "Test whether co-expression modules are preserved in other data",
    "tables": "Give λ of a preservation matrix, or of two tables of units",
    "kappa": "Compare λ with Cohen's κ, and simulate the power of λ",
}
_OF_THE_FRAME = ("command", "out", "view", "scheduler", "title", "read")


def parser(wanted: Container[str] = ANALYSES) -> argparse.ArgumentParser:
    """Only the `wanted` analyses get their options, which take time to import."""
    top = argparse.ArgumentParser(
        prog="reproscope",
        description="See what reproduces across omics studies, platforms and sessions. "
        "With no command, starts the dashboard.",
    )
    top.add_argument("--version", action="version", version=f"ReproScope {VERSION}")
    commands = top.add_subparsers(title="commands", metavar="COMMAND", required=True)
    serve.add_to(commands)
    for name, purpose in ANALYSES.items():
        command = commands.add_parser(
            name, help=purpose, description=purpose, argument_default=argparse.SUPPRESS
        )
        if name in wanted:
            _declare(command, import_module(f"reproscope.components.{name}.command"))
    run.add_to(commands)
    inspect.add_to(commands)
    return top


def _declare(command: argparse.ArgumentParser, module: ModuleType) -> None:
    module.declare(command)
    shared = add_output(command)
    add_options(shared, module.SPECIFICATION, *RESAMPLING)
    shared.add_argument("--title", help="of the report")
    add_read(shared)
    command.set_defaults(command=partial(_analyse, module))


def _analyse(module: ModuleType, arguments: argparse.Namespace) -> None:
    from reproscope.components.cli.invocation import Invocation

    given = {name: value for name, value in vars(arguments).items() if name not in _OF_THE_FRAME}
    keywords = getattr(module, "as_keywords", dict)(given)
    invocation = Invocation(arguments)
    invocation.run(invocation.named_apart(module.specify(invocation, **keywords)))


def run_command(words: Sequence[str]) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # its encoding may have no λ
        sys.stdout.reconfigure(errors="backslashreplace")
    if not words or (words[0].startswith("-") and words[0] not in ("-h", "--help", "--version")):
        words = ["serve", *words]
    # Tasks are what run side by side; BLAS's own threads would only compete with them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    arguments = parser(words[:1]).parse_args(words)
    try:
        arguments.command(arguments)
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        from reproscope.data.errors import explain_to_caller

        if (message := explain_to_caller(error)) is None:
            raise
        print(f"reproscope: {printable(message)}", file=sys.stderr)
        return 2
    return 0
