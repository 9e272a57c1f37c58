"""Whether a matrix's features lie along an axis such as m/z, and whether they are raw spectra."""

import re
from collections.abc import Sequence

import numpy as np

from reproscope.data.content import Matrix

_MIN_POINTS = 1000
_PREFIX = re.compile(r"^(?:x|m[/._]?z)[ _]?", re.I)  # R puts an X before a name that is a number
_MASS = re.compile(r"m[/._]?z|mass", re.I)
_NOT_MASS = re.compile(r"wave|(?<![a-z])(nm|cm|ppm|rt)(?![a-z])|shift|time|pos|freq", re.I)
_IDENTIFIER = re.compile(r"gene|entrez|probe|(?<![a-z])id(?![a-z])", re.I)


def axis_of(features: Sequence[str], label: str) -> np.ndarray | None:
    """The features as numbers. Unlabelled whole ones at uneven steps are identifiers."""
    try:
        numbers = np.array([float(_PREFIX.sub("", name).replace(",", ".")) for name in features])
    except ValueError:
        return None
    if _IDENTIFIER.search(label) or not np.isfinite(numbers).all():
        return None
    named = _MASS.search(label) or _NOT_MASS.search(label)
    even = len(np.unique(np.diff(np.sort(numbers)))) == 1
    return numbers if named or even or (numbers % 1).any() else None


def axis_title(label: str, *, spectra: bool) -> str:
    if _MASS.search(label) or (spectra and not label):
        return "m/z"
    return re.sub(r"_(nm|ppm|min)$", r" (\1)", label).replace("_", " ")


def holds_spectra(matrix: Matrix) -> bool:
    """Many evenly spaced masses, at which neighbouring values follow each other."""
    if len(matrix.features) < _MIN_POINTS or _NOT_MASS.search(matrix.feature_label):
        return False
    if (axis := axis_of(matrix.features, matrix.feature_label)) is None:
        return False
    order = np.argsort(axis)
    steps = np.diff(axis[order])
    if axis.min() <= 1 and (steps == 1).all():  # row numbers, perhaps of a table sorted by size
        return False
    if np.mean((steps[1:] < 2 * steps[:-1]) & (steps[:-1] < 2 * steps[1:])) < 0.9:
        return False
    some = matrix.values[:, np.argsort(matrix.samples)[:8]]
    total = np.cbrt(np.where(np.isfinite(some), some, 0).sum(axis=1))[order]
    return bool(np.diff(total).var() < 0.4 * total.var())
