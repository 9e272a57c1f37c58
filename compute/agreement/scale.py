"""Puts a study's values on a log scale, where correlations are not ruled by a few large ones."""

from typing import NamedTuple

import numpy as np

from reproscope.compute.agreement.specification import Study
from reproscope.compute.counts import LARGEST_LOG, are_counts
from reproscope.data.errors import InputError

_ROWS_AT_ONCE = 2048


class Rescaled(NamedTuple):
    values: np.ndarray  # with the same columns as before
    rows: np.ndarray  # where the wanted rows now are
    scale: str  # empty if unchanged
    account: list[str]


def rescaled(values: np.ndarray, rows: np.ndarray, columns: np.ndarray, study: Study) -> Rescaled:
    name = study.matrix.name
    if study.transform == "none":
        return Rescaled(values, rows, "", [])
    lowest, highest, totals = _survey(values, columns)
    unlogged = lowest >= 0 and highest > LARGEST_LOG
    if study.transform == "auto" and not (unlogged and are_counts(values[:, columns])):
        advice = (
            f"{name} has values up to {highest:,.0f}, so it may not be on a log scale. They are "
            "used as they are; taking log2, or Spearman correlation, is usually better."
        )
        return Rescaled(
            values, rows, "", [advice] if unlogged and study.correlation == "pearson" else []
        )
    if lowest < 0:
        raise InputError(
            f"{name} has negative values (down to {lowest:.3g}), so its logarithm cannot be taken. "
            "It is probably on a log scale already: use it as it is."
        )
    logged = values[rows]
    if study.transform == "log2":
        scale, before = "log2(1 + value)", "values"
    else:
        if not totals.all():
            raise InputError(
                f"{name} has a sample with no counts at all (number {columns[totals.argmin()] + 1} "
                "in the file). Remove it from the matrix or from the sample sheet."
            )
        per_million = np.ones(values.shape[1])
        per_million[columns] = 1e6 / totals
        logged *= per_million
        scale, before = "log2(1 + counts per million)", "raw counts"
    with np.errstate(invalid="ignore", divide="ignore"):  # in columns that are not used
        np.log2(logged + 1, out=logged)
    return Rescaled(logged, np.arange(len(rows)), scale, [f"{name}: {before} became {scale}."])


def _survey(values: np.ndarray, columns: np.ndarray) -> tuple[float, float, np.ndarray]:
    lowest, highest, totals = 0.0, 0.0, np.zeros(len(columns))
    for top in range(0, len(values), _ROWS_AT_ONCE):
        block = values[top : top + _ROWS_AT_ONCE].take(columns, axis=1)
        block[~np.isfinite(block)] = 0
        lowest, highest = min(lowest, block.min()), max(highest, block.max())
        if lowest < 0:
            break
        totals += block.sum(axis=0)
    return lowest, highest, totals
