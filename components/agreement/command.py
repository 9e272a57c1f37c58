"""`reproscope agreement` and `rs.agreement`: from their arguments to a specification."""

import argparse
from collections.abc import Mapping
from pathlib import Path
from string import ascii_lowercase
from typing import Any

from reproscope.components.core.command import add_options, comma_separated
from reproscope.components.core.inputs import Inputs, for_each
from reproscope.compute.agreement.options import (
    ALL_GENES,
    MAX_STUDIES,
    ROLES,
    SCALE_SYNONYMS,
    split_genes,
)
from reproscope.compute.agreement.specification import Agreement, Pathways, Study, letter
from reproscope.data.dataset_source import Roles, parse_where
from reproscope.data.errors import InputError
from reproscope.data.gene_sets import COLLECTIONS
from reproscope.data.options import options_of, take
from reproscope.data.wording import listing

SPECIFICATION = Agreement
_LETTERS = ascii_lowercase[:MAX_STUDIES]
_BY_STUDY = {  # name: (its value, its help)
    "samples": ("S", "Sample sheet (default: the matrix's own annotations, or its sample names)"),
    "where": ("COLUMN=VALUE", "Use only these samples; may be repeated"),
    "pair": ("IN_A=IN_THIS", "Pairs a condition with one of study A; may be repeated"),
}
_REPEATED = ("where", "pair")
_STUDY_OPTIONS = [*_BY_STUDY, *ROLES, *options_of(Study)]


def declare(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("matrices", type=Path, nargs="+", metavar="MATRIX", help="studies A, B, …")
    add("--split", metavar="COLUMN", help="Makes a study of each of its values in one matrix")
    known = ", ".join([*COLLECTIONS, ALL_GENES])
    about = f"A file of gene sets, or any of {known}, between commas (default: hallmark)"
    add("--pathways", metavar="WHICH", help=about)
    about = "Only this one, by id or name; may be repeated"
    add("--pick", action="append", metavar="PATHWAY", help=about)
    add("--genes", metavar="G1,G2", help="A pathway of your own")
    add_options(command, Pathways)
    add_options(command, Agreement)
    add("--mapping", type=Path, metavar="FILE", help="A table from your identifiers to genes")
    group = command.add_argument_group(
        "for every study",
        f"For one study alone, end the name in its letter: -a to -{_LETTERS[-1]}.",
    )
    for suffix in ("", *(f"-{key}" for key in _LETTERS)):
        for name, (shape, about) in _BY_STUDY.items():
            group.add_argument(
                f"--{name}{suffix}",
                action="append" if name in _REPEATED else "store",
                metavar=shape,
                help=argparse.SUPPRESS if suffix else about,
            )
        add_options(group, Roles, *ROLES, suffix=suffix, hidden=bool(suffix))
        add_options(group, Study, suffix=suffix, hidden=bool(suffix))


def as_keywords(given: dict[str, Any]) -> dict[str, Any]:
    """--samples-a and --samples-b become samples=[…, …]."""
    studies = len(given["matrices"])
    for name in _STUDY_OPTIONS:
        common = given.pop(name, None)
        own = [given.pop(f"{name}_{key}", None) for key in _LETTERS]
        if extra := [n for n, value in enumerate(own) if value is not None and n >= studies]:
            raise InputError(
                f"--{name}-{_LETTERS[extra[0]]} is given, but there is no study {letter(extra[0])}."
                + " With --split, options are for every study: leave out the letter."
                * ("split" in given)
            )
        if name in _REPEATED:
            own = [[*(common or ()), *(value or ())] for value in own]
        given[name] = [common if value is None else value for value in own[:studies]]
    return given


def specify(
    inputs: Inputs,
    matrices: Any,
    *,
    split: str | None = None,
    pathways: Any = None,
    pick: Any = (),
    genes: Any = (),
    mapping: Any = None,
    **options: Any,
) -> Agreement:
    matrices = _listed(matrices)
    if split and len(matrices) > 1:
        raise InputError("Split takes one matrix, and makes the studies of it.")
    if not split and not 2 <= len(matrices) <= MAX_STUDIES:
        raise InputError(
            f"Give from 2 to {MAX_STUDIES} matrices, one for each study, or split one by a column."
        )
    by_study = {
        name: _for_each(options.pop(name, None), len(matrices), name) for name in _STUDY_OPTIONS
    }
    studies = [
        _study(inputs, matrix, n, {name: values[n] for name, values in by_study.items()})
        for n, matrix in enumerate(matrices)
    ]
    wanted = Pathways(
        **_gene_sets(inputs, pathways, pick, genes),
        picked=tuple(_listed(pick)),
        genes=split_genes(genes) if isinstance(genes, str) else tuple(map(str, genes)),
        **take(options, Pathways),
    )
    return Agreement(
        studies=tuple(_parts(inputs, studies[0], split) if split else studies),
        pathways=wanted,
        mapping=inputs.optional(mapping, "mapping table", "mapping"),
        **options,
    )


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _for_each(value: Any, studies: int, name: str) -> list[Any]:
    """A study can have many covariates, so a list of plain names is for every study."""
    is_plain = all(isinstance(each, str) for each in _listed(value))
    takes_many = name in ("covariates", *_REPEATED)
    return for_each([value] if takes_many and is_plain else value, studies, name)


def _study(inputs: Inputs, matrix: Any, n: int, given: dict[str, Any]) -> Study:
    given = {name: value for name, value in given.items() if value is not None}
    if scale := SCALE_SYNONYMS.get(str(given.get("scale")).lower()):
        given["scale"] = scale
    paired, where = (given.pop(name, ()) for name in ("pair", "where"))
    if bad := [text for text in _listed(paired) if isinstance(text, str) and "=" not in text]:
        raise InputError(f"The pair {bad[0]} should be two conditions, as in Cortex=FCTX.")
    return Study(
        matrices=tuple(inputs.source(m, "matrix", f"study {letter(n)}") for m in _listed(matrix)),
        sheet=inputs.optional(given.pop("samples", None), "sample sheet", f"sheet {letter(n)}"),
        roles=Roles(**take(given, Roles)),
        covariates=tuple(_listed(given.pop("covariates", ()))),
        where=_pairs(where),
        paired=_pairs(paired) if n else (),
        **given,
    )


def _pairs(given: Any) -> tuple[tuple[str, str], ...]:
    """From {"batch": [1, 2]}, or from texts such as "batch=1"."""
    if isinstance(given, Mapping):
        return tuple((str(key), str(value)) for key in given for value in _listed(given[key]))
    return tuple(map(parse_where, _listed(given)))


def _parts(inputs: Inputs, study: Study, column: str) -> list[Any]:
    from reproscope.data.dataset import split

    parts = split(study, column, inputs.load)
    if len(parts) > MAX_STUDIES:
        raise InputError(
            f"{column} has {len(parts):,} values ({listing(part.where[-1][1] for part in parts)}), "
            f"and one run takes {MAX_STUDIES} studies. Choose some, as in --where {column}=…."
        )
    return parts


def _gene_sets(inputs: Inputs, pathways: Any, pick: Any, genes: Any) -> dict[str, Any]:
    if pathways is None:
        pathways = list(COLLECTIONS) if len(pick) else [] if len(genes) else "hallmark"
    if not all(isinstance(word, str) for word in _listed(pathways)):
        return {"file": inputs.source(pathways, "gene sets", "pathways")}
    text, known = ",".join(_listed(pathways)), {*COLLECTIONS, ALL_GENES}
    if known.issuperset(words := comma_separated(text.lower())):
        return {
            "collections": [w for w in words if w != ALL_GENES],
            "all_genes": ALL_GENES in words,
        }
    if not Path(text.partition("#")[0]).expanduser().is_file() and not Path(text).is_file():
        raise InputError(
            f"The pathways {text} are neither a file nor one of {', '.join(sorted(known))}."
        )
    return {"file": inputs.source(text, "gene sets")}
