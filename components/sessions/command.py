"""The `sessions` command."""

import argparse
from pathlib import Path

from reproscope.components.core.command import Commands, add_analysis, comma_separated, given


def add_to(commands: Commands) -> None:
    command = add_analysis(
        commands, "sessions", "Test whether the same samples reproduce across sessions."
    )
    command.set_defaults(command=_run)
    add = command.add_argument
    add("matrices", nargs="+", type=Path, metavar="MATRIX", help="one in all, or one per session")
    add("--samples", type=Path, metavar="S", help="sheet of measurement, sample, session, class")

    add = command.add_argument_group("the sheet").add_argument
    add("--sample-column", metavar="NAME", help="default: found by its name")
    add("--session-column", metavar="NAME", help="default: found by its name")
    add("--class-column", metavar="NAME", help='default: found by its name; "" for no classes')
    add("--contrast", nargs=2, metavar="CLASS", help="the two to compare, if there are more")
    add("--keep-qc", action="store_true", help="treat QC runs and blanks as samples")

    add = command.add_argument_group("preprocessing").add_argument
    add("--data", metavar="auto|table|spectra", help="a table of features, or raw mass spectra")
    add("--transform", metavar="auto|log2|none", help="of a table")
    add("--normalise", metavar="auto|total|median|none", help="each measurement of a table")
    add(
        "--steps",
        type=lambda text: () if text == "none" else comma_separated(text),
        metavar="STEP,…|none",
        help="for spectra (default: baseline,cube-root,total,gaussian,savitzky-golay,peaks)",
    )
    add("--peak-width", type=int, metavar="POINTS", help="at half height (default: measured)")
    add("--signal-to-noise", type=float, metavar="RATIO", help="that a peak needs (default: 3)")

    add = command.add_argument_group("the tests").add_argument
    add("--distance", metavar="absolute|euclidean|correlation", help="default: absolute")
    add("--mixes", type=int, metavar="N", help="default: 1000, or fewer in a large study")
    add("--splits", type=int, metavar="N", help="into training and test samples (default: 30)")


def _run(arguments: argparse.Namespace) -> None:
    from reproscope.components.cli.invocation import Invocation
    from reproscope.compute.sessions.options import Columns, Preprocessing
    from reproscope.compute.sessions.specification import Sessions

    invocation = Invocation(arguments)
    specification = Sessions(
        matrices=tuple(invocation.source(path, "matrix") for path in arguments.matrices),
        samples=arguments.samples and invocation.source(arguments.samples, "sample sheet"),
        columns=Columns(
            sample=arguments.sample_column,
            session=arguments.session_column,
            group=arguments.class_column,
        ),
        preprocessing=Preprocessing(**given(arguments, *Preprocessing.model_fields)),
        **given(arguments, "contrast", "keep_qc", "distance", "mixes", "splits"),
        **invocation.chance,
    )
    invocation.run(specification)
