"""`reproscope modules`: are a reference's modules preserved in test data sets?"""

import argparse
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from reproscope.components.core.command import add_options, comma_separated
from reproscope.components.core.dataset_arguments import DatasetArguments, listed
from reproscope.components.core.inputs import Inputs
from reproscope.compute.modules.specification import MAX_TESTS, ROLES, Modules
from reproscope.data.dataset_source import DatasetSource
from reproscope.data.errors import InputError
from reproscope.data.gene_sets import COLLECTIONS
from reproscope.data.spelling import label_key
from reproscope.data.wording import count, listing

SPECIFICATION = Modules
_DATASETS = DatasetArguments(ROLES, 1 + MAX_TESTS, DatasetSource)


def declare(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("reference", type=Path, metavar="REFERENCE", help="the matrix that has the modules")
    add("test", type=Path, nargs="*", metavar="TEST", help="matrices to look for them in")
    add(
        "--modules",
        required=True,
        metavar="FILE",
        help=f"a table of genes and colours, a GMT file, or any of {', '.join(COLLECTIONS)}",
    )
    add("--split", metavar="COLUMN", help="makes one matrix several, by a column of its sheet")
    add("--found-in", metavar="VALUE", help="the part of the split that is the reference")
    add("--mapping", type=Path, metavar="FILE", help="a table from your identifiers to genes")
    add_options(command, Modules)
    _DATASETS.declare(command)


def as_keywords(given: dict[str, Any]) -> dict[str, Any]:
    return _DATASETS.as_keywords(given, 1 + len(given.get("test", ())))


def specify(
    inputs: Inputs,
    reference: Any,
    test: Any = None,
    *,
    modules: Any,
    split: str | None = None,
    found_in: Any = None,
    mapping: Any = None,
    **options: Any,
) -> Modules:
    tests = listed(test)
    named = {f"test {n}" if tests[1:] else "test": each for n, each in enumerate(tests, 1)}
    sources = _DATASETS.sources(inputs, {"reference": reference} | named, options)
    if split or found_in is not None or not tests:
        if tests or not split:
            raise InputError(
                "Give a reference and at least one test matrix, or else one matrix with --split "
                "COLUMN and --found-in VALUE."
            )
        sources = _parts(inputs, sources[0], split, found_in)
    return Modules(
        reference=sources[0],
        tests=tuple(sources[1:]),
        mapping=inputs.optional(mapping, "mapping table", "mapping"),
        **_modules(inputs, modules, sources[0]),
        **options,
    )


def _parts(inputs: Inputs, whole: DatasetSource, column: str, found_in: Any) -> list[DatasetSource]:
    """The reference first."""
    from reproscope.data.dataset import split

    parts = {part.where[-1][1]: part for part in split(whole, column, inputs.load)}
    first = [value for value in parts if label_key(value) == label_key(str(found_in))]
    if found_in is None or not first:
        raise InputError(
            f"Say with --found-in which value of {column} the modules were found in: one of "
            f"{listing(parts, 20)}."
        )
    return [parts.pop(first[0]), *parts.values()]


def _modules(inputs: Inputs, given: Any, reference: DatasetSource) -> dict[str, Any]:
    if isinstance(given, str) and not Path(given).expanduser().is_file():
        names = comma_separated(given.lower())
        if names and set(names) <= COLLECTIONS.keys():
            return {"collections": names}
        if not Path(given).suffix:
            raise InputError(f"{given} is no file, nor one of {listing(COLLECTIONS)}.")
    if (labels := _labels(inputs, given, reference)) is not None:
        given = {}
        for gene, label in labels:
            name = f"{label:g}" if isinstance(label, float) else str(label)
            given.setdefault("NA" if label is None else name, []).append(str(gene))
    return {"modules": inputs.source(given, "gene sets", "modules")}


def _labels(inputs: Inputs, given: Any, reference: DatasetSource) -> Iterable[Any] | None:
    """(gene, label), if that is what a Python caller gave."""
    import pandas as pd

    from reproscope.data.dataset import load_dataset

    if isinstance(given, Mapping):
        return None if any(map(pd.api.types.is_list_like, given.values())) else given.items()
    if isinstance(given, pd.Series) and not isinstance(given.index, pd.RangeIndex):
        return given.items()
    if not pd.api.types.is_list_like(given) or getattr(given, "ndim", 1) != 1:
        return None
    genes = load_dataset(reference, inputs.load).features
    if len(given) != len(genes):
        raise InputError(
            f"There are {count(len(given), 'module label')} for the reference's "
            f"{count(len(genes), 'gene')}. Give one for each, or a Series indexed by gene."
        )
    return zip(genes, given, strict=True)
