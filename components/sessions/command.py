"""The `sessions` command, and the specification that it and the Python function make."""

import argparse
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from reproscope.components.core.command import add_options
from reproscope.components.core.inputs import Input, Inputs
from reproscope.compute.sessions.specification import Preprocessing, Sessions
from reproscope.data.dataset_source import DatasetSource, Roles, parse_where
from reproscope.data.options import take

SPECIFICATION = Sessions


def declare(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("matrix", nargs="+", type=Path, metavar="MATRIX", help="one in all, or one per session")
    add("--samples", type=Path, metavar="S", help="sheet of measurement, sample, session, class")

    group = command.add_argument_group(
        "the sheet", "Columns are found by their names, if not given."
    )
    add = group.add_argument
    add("--sample-column", metavar="NAME", help="repeats of one sample share its name")
    add("--session-column", "--split", metavar="NAME", help="splits one file into sessions")
    add("--class-column", metavar="NAME", help='"" for no classes')
    add("--order-column", metavar="NAME", help="the run order, for drift correction")
    add("--contrast", nargs=2, metavar="CLASS", help="the two to compare, if there are more")
    add("--where", action="append", metavar="COLUMN=VALUE", help="only these; may be repeated")
    add_options(group, DatasetSource, "scale", "cells")
    add_options(group, Sessions, "keep_qc", "leave_out", "leave_out_sessions", "relabel")
    add_options(command.add_argument_group("preprocessing"), Preprocessing)
    tests = command.add_argument_group("corrections and tests")
    add_options(tests, Sessions, "correct", "min_icc", "distance", "mixes", "splits")


def as_keywords(given: dict[str, Any]) -> dict[str, Any]:
    where: dict[str, list[str]] = {}
    for column, value in map(parse_where, given.get("where", ())):
        where.setdefault(column, []).append(value)
    return given | {"where": where}


def specify(
    inputs: Inputs,
    matrix: Any,
    *,
    samples: Any = None,
    sample_column: str | None = None,
    session_column: str | None = None,
    class_column: str | None = None,
    order_column: str | None = None,
    where: Mapping[str, Any] | None = None,
    **options: Any,
) -> Sessions:
    if isinstance(matrix, Mapping):
        matrix = [Input(each, name=f"{name}.csv") for name, each in matrix.items()]
    matrices = _each(matrix)
    names = (
        [f"session {n}" for n in range(1, len(matrices) + 1)] if len(matrices) > 1 else ["matrix"]
    )
    dataset = DatasetSource(
        matrices=tuple(
            inputs.source(each, "matrix", name) for each, name in zip(matrices, names, strict=False)
        ),
        sheet=inputs.optional(samples, "sample sheet", "samples"),
        roles=Roles(
            sample=sample_column, session=session_column, group=class_column, run_order=order_column
        ),
        where=tuple(
            (column, str(v)) for column, values in (where or {}).items() for v in _each(values)
        ),
        **take(options, DatasetSource),
    )
    if isinstance(changes := options.get("relabel"), Mapping):
        options["relabel"] = [f"{measurement}={sample}" for measurement, sample in changes.items()]
    for name in options.keys() & {"leave_out", "leave_out_sessions", "relabel"}:
        given = options[name]
        options[name] = tuple(map(str, [given] if isinstance(given, str | int) else given))
    preprocessing = Preprocessing(**take(options, Preprocessing))
    return Sessions(dataset=dataset, preprocessing=preprocessing, **options)


def _each(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]
