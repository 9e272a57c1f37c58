"""The command line. Commands import their work only when run, so that --help is instant."""

import argparse
import io
import os
import sys
from collections.abc import Sequence

from reproscope.components.agreement import command as agreement
from reproscope.components.cli import inspect, run, serve
from reproscope.components.core.command import printable
from reproscope.components.kappa import command as kappa
from reproscope.components.rankings import command as rankings
from reproscope.components.sessions import command as sessions
from reproscope.components.tables import command as tables
from reproscope.data.versions import VERSION

_COMMANDS = [
    serve,
    agreement,
    rankings,
    sessions,
    tables,
    kappa,
    run,
    inspect,
]


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="reproscope",
        description="See what reproduces across omics studies, platforms and sessions. "
        "With no command, starts the dashboard.",
    )
    top.add_argument("--version", action="version", version=f"ReproScope {VERSION}")
    commands = top.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in _COMMANDS:
        module.add_to(commands)
    return top


def run_command(words: Sequence[str]) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # its encoding may have no λ
        sys.stdout.reconfigure(errors="backslashreplace")
    if not words or (words[0].startswith("-") and words[0] not in ("-h", "--help", "--version")):
        words = ["serve", *words]
    arguments = parser().parse_args(words)
    # Tasks are what run side by side; BLAS's own threads would only compete with them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        arguments.command(arguments)
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        from reproscope.data.errors import explain

        message = explain(error)
        if message is None and isinstance(error, OSError):
            message = f"{error.filename}: {error.strerror}." if error.filename else f"{error}."
        if message is None:
            raise
        print(f"reproscope: {printable(message)}", file=sys.stderr)
        return 2
    return 0
