"""`reproscope agreement`: λ of pathways across expression studies."""

import argparse
from pathlib import Path
from string import ascii_lowercase
from typing import TYPE_CHECKING, Any, get_args

from reproscope.components.core.command import Commands, add_analysis, comma_separated
from reproscope.compute.agreement import options
from reproscope.data.errors import InputError
from reproscope.data.gene_sets import COLLECTIONS

if TYPE_CHECKING:
    from reproscope.components.cli.invocation import Invocation

_LETTERS = ascii_lowercase[: options.MAX_STUDIES]
_BY_STUDY: dict[str, dict[str, Any]] = {
    "samples": {
        "type": Path,
        "metavar": "S",
        "help": "sample sheet (default: the matrix's own annotations, or its sample names)",
    },
    "condition": {
        "metavar": "COLUMN",
        "help": "this study's condition column, if it has another name",
    },
    "correlation": {
        "type": str.lower,
        "choices": get_args(options.Correlation),
        "default": "pearson",
        "help": "(default: pearson)",
    },
    "covariates": {
        "type": comma_separated,
        "default": (),
        "metavar": "C1,C2",
        "help": "columns to hold constant",
    },
    "donor": {
        "metavar": "COLUMN",
        "help": 'column whose samples resampling keeps together (default: guessed; "" for none)',
    },
    "scale": {
        "type": str.lower,
        "choices": list(options.TRANSFORMS),
        "default": "auto",
        "help": "auto takes log2 per million of raw counts (default: auto)",
    },
    "pair": {
        "action": "append",
        "default": [],
        "metavar": "IN_A=IN_THIS",
        "help": "pairs a condition with one of study A; may be repeated",
    },
}


def add_to(commands: Commands) -> None:
    command = add_analysis(
        commands, "agreement", "Find the pathways whose networks agree across studies (λ)"
    )
    command.add_argument("matrices", type=Path, nargs="+", metavar="MATRIX", help="studies A, B, …")
    command.add_argument(
        "--pathways",
        metavar="WHICH",
        help=(
            f"a file of gene sets, or any of {', '.join(COLLECTIONS)}, {options.ALL_GENES}, "
            "between commas (default: hallmark)"
        ),
    )
    command.add_argument(
        "--pick",
        action="append",
        default=[],
        metavar="PATHWAY",
        help="only this one, by id or name; may be repeated",
    )
    command.add_argument(
        "--genes",
        type=options.split_genes,
        default=(),
        metavar="G1,G2",
        help="a pathway of your own",
    )
    command.add_argument(
        "--smallest", type=int, default=10, help="fewest shared genes (default: 10)"
    )
    command.add_argument(
        "--largest", type=int, default=500, help="most shared genes (default: 500)"
    )
    command.add_argument(
        "--condition", metavar="COLUMN", help="the sheets' condition column (default: guessed)"
    )
    command.add_argument(
        "--conditions", type=comma_separated, default=(), metavar="X,Y", help="compare only these"
    )
    command.add_argument(
        "--statistic",
        choices=list(options.STATISTICS),
        default="edges",
        help="how networks are compared (default: edges)",
    )
    command.add_argument(
        "--reference",
        type=str.lower,
        choices=list(_LETTERS),
        default="a",
        help="of benchmark λ (default: a)",
    )
    command.add_argument("--edge-interval", action="store_true", help="add the paper's interval")
    command.add_argument(
        "--mapping", type=Path, metavar="FILE", help="a table from your identifiers to genes"
    )
    group = command.add_argument_group(
        "for each study", f"Shown for study B; the same with -a, and -c to -{_LETTERS[-1]}."
    )
    for name, settings in _BY_STUDY.items():
        for key in _LETTERS:
            hidden: dict[str, Any] = {} if key == "b" else {"help": argparse.SUPPRESS}
            group.add_argument(f"--{name}-{key}", **settings | hidden)
    command.set_defaults(command=run)


def run(arguments: argparse.Namespace) -> None:
    from reproscope.components.cli.invocation import Invocation
    from reproscope.compute.agreement.specification import Agreement

    if not 2 <= len(arguments.matrices) <= len(_LETTERS):
        raise InputError(f"Give from 2 to {len(_LETTERS)} matrices, one for each study.")
    for key in _LETTERS[len(arguments.matrices) :]:
        for name, settings in _BY_STUDY.items():
            if getattr(arguments, f"{name}_{key}") != settings.get("default"):
                raise InputError(f"--{name}-{key} is given, but there is no study {key.upper()}.")
    invocation = Invocation(arguments)
    fields = {
        "studies": [
            _study(invocation, path, key)
            for path, key in zip(arguments.matrices, _LETTERS, strict=False)
        ],
        "pathways": _pathways(invocation),
        "conditions": arguments.conditions,
        "mapping": arguments.mapping and invocation.source(arguments.mapping, "mapping table"),
        "statistic": arguments.statistic,
        "reference": _LETTERS.index(arguments.reference),
        "edge_interval": arguments.edge_interval,
    }
    invocation.run(Agreement.model_validate(fields | invocation.chance))


def _study(invocation: Invocation, matrix: Path, key: str) -> dict[str, Any]:
    given = {name: getattr(invocation.arguments, f"{name}_{key}") for name in _BY_STUDY}
    if bad := [pair for pair in given["pair"] if "=" not in pair]:
        raise InputError(f"--pair-{key} {bad[0]} should be two conditions, as in Cortex=FCTX.")
    return {
        "matrix": invocation.source(matrix, "matrix"),
        "sheet": given["samples"] and invocation.source(given["samples"], "sample sheet"),
        "condition": given["condition"] or invocation.arguments.condition,
        "transform": given["scale"],
        "paired": [pair.split("=", 1) for pair in given["pair"]],
    } | {name: given[name] for name in ("correlation", "covariates", "donor")}


def _pathways(invocation: Invocation) -> dict[str, Any]:
    arguments = invocation.arguments
    usual = ",".join(COLLECTIONS) if arguments.pick else "" if arguments.genes else "hallmark"
    text = usual if arguments.pathways is None else arguments.pathways
    words, known = comma_separated(text.lower()), {*COLLECTIONS, options.ALL_GENES}
    is_file = not known.issuperset(words)
    if is_file and not Path(text).is_file():
        raise InputError(
            f"--pathways {text} is neither a file nor one of {', '.join(sorted(known))}."
        )
    return {
        "file": invocation.source(Path(text), "gene sets") if is_file else None,
        "collections": [word for word in words if word in COLLECTIONS and not is_file],
        "all_genes": options.ALL_GENES in words,
        "picked": arguments.pick,
        "genes": arguments.genes,
        "smallest": arguments.smallest,
        "largest": arguments.largest,
    }
