"""`reproscope rankings`."""

import argparse
from pathlib import Path

from reproscope.components.core.command import Commands, add_analysis, comma_separated, given

_FOR_EACH_FILE = {
    "control": "auto|median|none: whether a table's columns are set against each row's median; "
    "auto does so for profiles, and not for changes such as fold changes",
    "scale": "auto|logged|unlogged|counts: what a table's values are",
    "top": "auto|highest|lowest: which scores head a list",
}


def add_to(commands: Commands) -> None:
    command = add_analysis(
        commands, "rankings", "Compare ranked lists, within or across platforms, by R2KS.", 10_000
    )
    command.set_defaults(command=_run)
    command.add_argument(
        "files",
        type=Path,
        nargs="+",
        metavar="FILE",
        help="tables or ranked lists; of two, each list of A meets each of B; "
        "of one, or of three or more, all lists meet one another",
    )
    command.add_argument(
        "--against",
        type=Path,
        nargs="+",
        default=[],
        metavar="FILE",
        help="makes these files side B, and all the others side A",
    )
    command.add_argument(
        "--mapping", type=Path, metavar="FILE", help="two columns that translate identifiers"
    )

    ranking = command.add_argument_group(
        "ranking",
        "--control, --scale and --top take one value, or one for each file, as in median,none. "
        "To rank a file by another column, use --read FILE:score_column=NAME.",
    )
    for name, purpose in _FOR_EACH_FILE.items():
        ranking.add_argument(f"--{name}", type=comma_separated, default=("auto",), help=purpose)
    ranking.add_argument("--pseudocount", type=float, help="added before logs (default: 1)")

    replicates = command.add_argument_group("averaging replicates")
    for side in "ab":
        replicates.add_argument(
            f"--samples-{side}", type=Path, metavar="S", help=f"sample sheet of {side.upper()}"
        )
    replicates.add_argument(
        "--condition", metavar="COLUMN", help="of the sheets, or of a table's own annotations"
    )
    replicates.add_argument(
        "--by-name", action="store_true", help="average columns such as liver_1 and liver_2"
    )

    score = command.add_argument_group("score")
    score.add_argument("--weighting", choices=["pivot", "none"], help="(default: pivot)")
    score.add_argument(
        "--pivot", type=float, help="the share of each list that is weighted (default: 0.2)"
    )
    score.add_argument(
        "--ends",
        choices=["both", "top", "opposite"],
        help="opposite sets the top of one list against the bottom of the other (default: both)",
    )


def _run(arguments: argparse.Namespace) -> None:
    from reproscope.components.cli.invocation import Invocation
    from reproscope.compute.rankings.specification import RankedFile, Rankings
    from reproscope.data.errors import InputError

    paths = [*arguments.files, *arguments.against]
    in_a = 1 if len(arguments.files) == len(paths) == 2 else len(arguments.files)
    if arguments.samples_b and in_a == len(paths):
        raise InputError("--samples-b needs a side B. Give two files, or use --against.")
    for name in _FOR_EACH_FILE:
        if len(getattr(arguments, name)) not in (1, len(paths)):
            raise InputError(f"Give --{name} one value, or one for each file.")

    invocation, files = Invocation(arguments), []
    for n, path in enumerate(paths):
        sheet = arguments.samples_a if n < in_a else arguments.samples_b
        fields = {name: (getattr(arguments, name) * len(paths))[n] for name in _FOR_EACH_FILE}
        fields |= given(arguments, "pseudocount")
        if sheet or (arguments.condition and not (arguments.samples_a or arguments.samples_b)):
            samples = sheet and invocation.source(sheet, "sample sheet")
            fields |= {
                "replicates": "by sheet",
                "samples": samples,
                **given(arguments, "condition"),
            }
        elif arguments.by_name:
            fields |= {"replicates": "by name"}
        files.append(RankedFile(source=invocation.source(path), **fields))
    invocation.run(
        Rankings(
            a=tuple(files[:in_a]),
            b=tuple(files[in_a:]),
            mapping=arguments.mapping and invocation.source(arguments.mapping, "mapping table"),
            **given(arguments, "weighting", "pivot", "ends", "seed", "resamples"),
        )
    )
