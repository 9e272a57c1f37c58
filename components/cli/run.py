"""`reproscope run`: replays an exported analysis."""

import argparse
import sys
import tempfile
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from reproscope.components.core.command import (
    Commands,
    add_data_dir,
    add_output,
    data_dir,
    printable,
)

if TYPE_CHECKING:
    from reproscope.data.source import Source


def add_to(commands: Commands) -> None:
    purpose = "Replay an exported analysis"
    command = commands.add_parser("run", help=purpose, description=purpose)
    command.add_argument("analysis", type=Path, metavar="ANALYSIS", help="its JSON or zip file")
    command.add_argument(
        "--inputs",
        type=Path,
        metavar="DIR",
        help="a folder with its input files, if they are not beside it or in the library",
    )
    add_data_dir(command)
    add_output(command)
    command.set_defaults(command=replay)


def replay(arguments: argparse.Namespace) -> None:
    from reproscope.components.cli.invocation import Invocation
    from reproscope.compute.export import REVISED, import_analysis
    from reproscope.data.store import Store
    from reproscope.data.versions import current_versions, spelled

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as unpacked:
        store = Store(Path(unpacked))
        exported = import_analysis(arguments.analysis, arguments.analysis.name, store.uploads)
        if exported.versions != current_versions():
            then, now = spelled(exported.versions), spelled(current_versions())
            print(printable(f"Exported with {then}; replayed with {now}."), file=sys.stderr)
        if exported.note.startswith(REVISED):
            print(REVISED, file=sys.stderr)
        invocation, beside = Invocation(arguments), arguments.analysis.parent
        by_hash = [
            store.folder / "files",
            beside / "inputs",
            data_dir(arguments.data_dir) / "files",
        ]
        for source in exported.specification.sources():
            recorded = beside / exported.paths.get(source.sha256, source.name)
            packed = invocation.as_file(recorded) if recorded.exists() else recorded
            candidates = [
                *(folder / source.sha256 for folder in by_hash),
                packed,
                beside / source.name,
                *(sorted(arguments.inputs.iterdir()) if arguments.inputs else []),
            ]
            invocation.paths[source.sha256] = found = _find(source, candidates)
            invocation.places[source.sha256] = recorded if found == packed else found
        invocation.run(exported.specification, exported.title, exported.note)


@cache
def _hash(path: Path) -> str:
    from reproscope.data.hashing import sha256_of

    return sha256_of(path)


def _find(source: Source, candidates: Iterable[Path]) -> Path:
    from reproscope.data.errors import InputError

    for path in candidates:
        if path.is_file() and _hash(path) == source.sha256:
            return path
    raise InputError(
        f"The input {source.name} (SHA-256 {source.sha256[:12]}…) was not found, or has changed. "
        "Name the folder that holds the original with --inputs."
    )
