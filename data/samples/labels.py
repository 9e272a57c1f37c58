"""Reads a sheet's column as labels or as numbers."""

from collections import Counter, defaultdict

import numpy as np
import pandas as pd
import pyarrow as pa

from reproscope.data.errors import InputError
from reproscope.data.notes import Note, note
from reproscope.data.numbers import NUMBER, TEXT, BadCell, NumberParser, cell_types
from reproscope.data.spelling import MISSING_LABELS, label_key


def unify_labels(column: pd.Series) -> tuple[pd.Series, list[Note]]:
    """Labels that differ only in case or spacing take their commonest spelling."""
    tally = Counter(column.value_counts().to_dict())
    groups = defaultdict(list)
    for label in sorted(tally, key=lambda label: (-tally[label], label.strip(), label)):
        groups["" if label.strip().lower() in MISSING_LABELS else label_key(label)].append(label)
    spelling = dict.fromkeys(groups.pop("", []), "")
    notes = []
    for _, labels in sorted(groups.items()):
        chosen = " ".join(labels[0].split())
        spelling |= dict.fromkeys(labels, chosen)
        if len(labels) > 1:
            template = "In column {column}, {variants:&} were taken as one: {chosen}."
            variants = [f'"{label}"' for label in labels]
            notes.append(
                note("samples", template, column=column.name, variants=variants, chosen=chosen)
            )
    return column.map(spelling), notes


def as_numbers(column: pd.Series) -> np.ndarray | None:
    """The column as floats, NaN where missing; None if it holds categories."""
    cells = pa.array(column.tolist(), pa.string())
    types = cell_types(cells)
    # Distinct values are counted, so that one word, however frequent, cannot make ages categories.
    if len(set(column[types == NUMBER])) <= len(set(column[types == TEXT])):
        return None
    try:
        values = NumberParser().parse(cells)
    except BadCell as bad:
        raise InputError(
            f'Column {column.name} of the sample sheet holds numbers, but also "{bad.text}", '
            f"which {bad.problem}. Correct it, or leave the cell empty."
        ) from None
    return np.where(np.isfinite(values), values, np.nan)
