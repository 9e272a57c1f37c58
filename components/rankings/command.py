"""`reproscope rankings`, and the specification that it shares with `rs.rankings`."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from reproscope.components.core.command import add_options, comma_separated
from reproscope.components.core.dataset_arguments import column_values
from reproscope.components.core.inputs import Inputs, for_each
from reproscope.compute.rankings.specification import RankedFile, Rankings
from reproscope.data.errors import InputError
from reproscope.data.gene_sets import COLLECTIONS
from reproscope.data.options import options_of, take

SPECIFICATION = Rankings
_FOR_EACH_FILE = ("control", "scale", "top")
_FOR_EACH_SIDE = ("condition", "donor", "covariates", "contrast", "where")


def declare(command: argparse.ArgumentParser) -> None:
    files: dict[str, Any] = {"type": Path, "nargs": "+", "metavar": "FILE"}
    command.add_argument(
        "files",
        **files,
        help="tables or ranked lists; of two, each list of A meets each of B; "
        "of one, or of three or more, all lists meet one another",
    )
    command.add_argument("--against", **files, help="makes these side B, and the others side A")
    command.add_argument(
        "--mapping", type=Path, metavar="FILE", help="two columns that translate identifiers"
    )

    ranking = command.add_argument_group(
        "ranking",
        "--control, --scale and --top take one value, or one for each file, as in median,none. "
        "To rank a file by another column, use --read FILE:score_column=NAME.",
    )
    for name in _FOR_EACH_FILE:
        option = options_of(RankedFile)[name]
        shape = "|".join(option.choices)
        ranking.add_argument(f"--{name}", type=comma_separated, metavar=shape, help=option.help)
    add_options(ranking, RankedFile, "pseudocount")

    samples = command.add_argument_group(
        "samples",
        "With conditions, p comes from permuting samples. For side B alone, add -b: --contrast-b, "
        "--condition-b, --donor-b, --covariates-b, --where-b.",
    )
    for side in "ab":
        samples.add_argument(
            f"--samples-{side}", type=Path, metavar="S", help=f"sample sheet of {side.upper()}"
        )
    samples.add_argument("--samples", **files, help="or a sheet for each file, in their order")
    asked: dict[str, tuple[str, dict[str, Any]]] = {
        "contrast": ("ranks by moderated t, X against Y", {"nargs": 2, "metavar": ("X", "Y")}),
        "condition": ("of the sheets, or of a table's own annotations", {}),
        "donor": ("donors are permuted whole; 'none' if samples are independent", {}),
        "covariates": ("of the contrast", {"type": comma_separated, "metavar": "COLUMN,…"}),
        "where": ("only these samples", {"action": "append", "metavar": "COLUMN=VALUE"}),
    }
    for name, (purpose, settings) in asked.items():
        settings.setdefault("metavar", "COLUMN")
        samples.add_argument(f"--{name}", help=purpose, **settings)
        samples.add_argument(f"--{name}-b", help=argparse.SUPPRESS, **settings)
    samples.add_argument("--split", metavar="COLUMN", help="compares the parts of one file")
    samples.add_argument(
        "--by-name", action="store_true", help="groups columns such as liver_1 and liver_2"
    )
    add_options(samples, RankedFile, "cells")

    add_options(command.add_argument_group("score"), Rankings, "ends", "weighting", "pivot")
    replication = command.add_argument_group("genes and pathways that replicate")
    replication.add_argument(
        "--pathways",
        type=comma_separated,
        metavar="NAME|FILE,…",
        help=f"{', '.join(COLLECTIONS)}, a GMT file, or none (default: hallmark)",
    )
    add_options(replication, Rankings, "at_least")


def as_keywords(given: dict[str, Any]) -> dict[str, Any]:
    files, against = given.pop("files"), given.pop("against", None)
    if against is None and len(files) == 2:
        files, against = files[:1], files[1:]
    return {"a": files, "b": against, **given}


def specify(
    inputs: Inputs,
    a: Any,
    b: Any = None,
    *,
    samples: Any = None,
    samples_a: Any = None,
    samples_b: Any = None,
    mapping: Any = None,
    pathways: Any = "hallmark",
    split: str | None = None,
    by_name: bool = False,
    **options: Any,
) -> Rankings:
    given = [(side, each) for side, own in (("a", a), ("b", b)) for each in _several(own)]
    both = {name: options.pop(name, None) for name in _FOR_EACH_SIDE}
    only_b = {name: options.pop(f"{name}_b", None) for name in _FOR_EACH_SIDE}
    only_b = {name: value for name, value in only_b.items() if value is not None}
    if b is None and (samples_b is not None or only_b):
        name = next(iter(only_b), "samples")
        raise InputError(f"--{name}-b needs a side B. Give two files, or use --against.")
    per_file = {
        name: for_each(v, len(given), name) for name, v in take(options, RankedFile).items()
    }
    sheets = for_each(samples, len(given), "samples")
    any_sheet = any(sheet is not None for sheet in (*sheets, samples_a, samples_b))

    sides: dict[str, list[RankedFile]] = {"a": [], "b": []}
    for n, (side, file) in enumerate(given):
        name = side.upper() if len(given) < 3 else f"{side.upper()}{len(sides[side]) + 1}"
        source = inputs.source(file, name=name)
        of_side = samples_a if side == "a" else samples_b
        sheet = sheets[n] if of_side is None else of_side
        fields = _of_samples(**(both | only_b if side == "b" else both))
        if sheet is not None:
            sheet = inputs.source(sheet, "sample sheet", f"sheet {name}")
            fields |= {"replicates": "by sheet", "samples": sheet}
        elif by_name:
            fields["replicates"] = "by name"
        elif fields["condition"] or fields["contrast"] or split:
            # Beside a matrix with a sheet, one with nothing to say of its columns holds lists.
            if any_sheet and getattr(inputs.load(source), "sheet", None) is None:
                fields = {}
            else:
                fields["replicates"] = "by sheet"
        fields |= {key: values[n] for key, values in per_file.items()}
        sides[side].append(RankedFile(source=source, **fields))
    first, second = _split(inputs, sides, split) if split else sides.values()
    return Rankings(
        a=tuple(first),
        b=tuple(second),
        mapping=inputs.optional(mapping, "mapping table", "mapping"),
        **_gene_sets(inputs, pathways),
        **options,
    )


def _several(given: Any) -> Sequence[Any]:
    return given if isinstance(given, list | tuple) else [] if given is None else [given]


def _of_samples(
    condition: str | None, donor: str | None, covariates: Any, contrast: Any, where: Any
) -> dict[str, Any]:
    return {
        "condition": condition,
        "donor": "" if donor == "none" else donor,
        "covariates": tuple(_several(covariates)),
        "contrast": None if contrast is None else tuple(map(str, _several(contrast))),
        "where": column_values(where),
    }


def _split(
    inputs: Inputs, sides: dict[str, list[RankedFile]], column: str
) -> tuple[list[RankedFile], list[RankedFile]]:
    from reproscope.data.dataset import split

    if len(sides["a"]) > 1 or sides["b"]:
        raise InputError("--split compares the parts of one file. For parts of two, use --where.")
    (file,) = sides["a"]
    sources = split(file.dataset(), column, inputs.load)
    parts = [file.model_copy(update={"where": source.where}) for source in sources]
    return (parts[:1], parts[1:]) if len(parts) == 2 else (parts, [])


def _gene_sets(inputs: Inputs, given: Any) -> dict[str, Any]:
    names, own = [], []
    for each in _several(given):
        if isinstance(each, str) and each.lower() in (*COLLECTIONS, "none"):
            names.append(each.lower())
        else:
            own.append(inputs.source(each, "gene sets", "pathways"))
    if len(own) > 1:
        raise InputError("Give one file of pathways, beside any of the bundled collections.")
    collections = tuple(name for name in names if name != "none")
    return {"pathways": collections, "gene_sets": own[0] if own else None}
