"""A user's own table from probes, or another species' genes, to the names to match on."""

import re

from reproscope.data.content import Sheet
from reproscope.data.errors import InputError
from reproscope.data.identifiers import genes
from reproscope.data.identifiers.translate import vocabulary
from reproscope.data.wording import listing


def mapping_lookup(mapping: Sheet, lists: list[list[str]]) -> dict[str, str]:
    """From upper-case identifiers to targets.

    The target is the column richest in human symbols, or else the second of the table. Every
    other column may be a source, so one table can serve two platforms.
    """
    columns = [mapping.table[name].tolist() for name in mapping.table]
    if len(columns) < 2:
        raise InputError(
            "The mapping table has one column. It needs two: the identifiers in your files, "
            "and the names that they stand for."
        )
    official = set(genes.symbols().values())
    merit = [
        (len(official.intersection(column)) if vocabulary(column).symbols else 0, index == 1)
        for index, column in enumerate(columns)
    ]
    targets = columns.pop(merit.index(max(merit)))
    pairs = []
    for identifiers in lists:
        keys = {identifier.upper() for identifier in identifiers}
        sources = max(
            ([cell.upper() for cell in c] for c in columns), key=lambda c: len(keys & {*c})
        )
        pairs += [
            (source, target)
            for source, cell in zip(sources, targets, strict=True)
            if source in keys
            for target in re.split(r"\s*(?:///|;)\s*", cell)
            if target.strip("-")
        ]
    if not pairs:
        raise InputError(
            f"The mapping table lists none of your identifiers. It has {listing(columns[0], 3)}; "
            f"your data has {listing(lists[0], 3)}. Use the table made for this platform."
        )
    return genes.gather(pairs)
