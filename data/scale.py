"""Tells counts, amounts and logarithms apart, and takes logs. Arrays are features × samples."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from reproscope.data.dataset_source import ScaleKind
from reproscope.data.notes import Note, note

_LARGEST_LOG = 50  # no logarithm of a measurement is larger
_SMALLEST_COUNT = 50  # intensities are often whole numbers too, but never small ones
_FEW_NEGATIVE = 0.02  # as background subtraction leaves
_SURVEYED_VALUES = 1_000_000
_BASES = {"log2": 2.0, "natural logarithms": float(np.e), "log10": 10.0}


@dataclass(frozen=True)
class Scale:
    """ "logged" stands for all that needs no logarithm: also z-scores, ratios and proportions."""

    kind: ScaleKind
    skewed: bool = False  # a few large values would rule any distance or correlation
    negative: float = 0.0  # the share of values
    high: float = 0.0  # a usual large value: the ninth decile of the positive ones

    @property
    def needs_log(self) -> bool:
        return self.kind != "logged" and self.skewed and self.negative < _FEW_NEGATIVE

    @property
    def are_logarithms(self) -> bool:
        """Unlike proportions and absorbances, which are small and positive."""
        return self.kind == "logged" and (self.negative > _FEW_NEGATIVE or not 0 < self.high <= 2)

    def declared(self, kind: ScaleKind) -> Scale:
        """The user knows better."""
        return replace(self, kind=kind, skewed=kind != "logged")


def detect_scale(values: np.ndarray, columns: np.ndarray | None = None) -> Scale:
    """Judged on evenly spaced rows, and by quantiles, so that one mistyped value cannot decide."""
    some = values[:: 1 + values.size // _SURVEYED_VALUES]
    some = some if columns is None else some[:, columns]
    some = some[np.isfinite(some)]
    positive = some[some > 0]
    negative = float(np.mean(some < 0)) if some.size else 0.0
    if not positive.size:
        return Scale("logged", negative=negative)
    middle, high, higher, top = np.quantile(positive, [0.5, 0.9, 0.95, 0.999]).tolist()
    # RSEM and Salmon share the reads of some genes out as fractions.
    whole = 0.0 if negative else np.mean(positive == positive.round())
    sparse_counts = whole == 1 and positive.size < some.size / 2 and positive.max() >= 5
    long_tail = top > max(1, 50 * middle, 4 * higher) and negative < _FEW_NEGATIVE
    large = top > _LARGEST_LOG or (positive.max() > _LARGEST_LOG and top > 5 * middle)
    if not (large or long_tail or sparse_counts):
        return Scale("logged", negative=negative, high=high)
    counts = whole > 0.5 and positive.min() <= _SMALLEST_COUNT
    skewed = bool(top > max(100, 5 * middle) or long_tail or sparse_counts)
    return Scale("counts" if counts else "unlogged", skewed, negative, high)


def placeholder(values: np.ndarray) -> float | None:
    """A value such as 1 that means "not detected": the least, common, and far below the rest."""
    some = values[:: 1 + values.size // _SURVEYED_VALUES]
    some = some[np.isfinite(some)]
    least = float(some.min(initial=np.inf))
    if least <= 0 or not 0.05 * some.size <= np.count_nonzero(some == least) < some.size:
        return None
    others = some[some > least]
    # Neither p-values nor ranks, whose floor is a finding.
    are_amounts = others.max() > max(_LARGEST_LOG, len(values), 2 * others.min())
    return least if are_amounts and others.min() >= 20 * least else None


def to_log2(
    values: np.ndarray, *, totals: np.ndarray | None = None, pseudocount: float = 1.0
) -> int:
    """In place, log2(value + pseudocount), or of counts per million of each sample's total.

    Returns how many negative values were taken as 0.
    """
    negative = int(np.count_nonzero(values < 0))
    np.maximum(values, 0, out=values)
    if totals is not None:
        values *= 1e6 / np.where(totals > 0, totals, 1)
    values += pseudocount
    np.log2(values, out=values)
    return negative


def on_one_scale(
    files: Sequence[np.ndarray], scales: Sequence[Scale], names: Sequence[str]
) -> tuple[list[np.ndarray], Scale, list[Note]]:
    """A file of logarithms among files of amounts is turned back, so that all fare alike."""
    amounts = [scale for scale in scales if scale.kind != "logged"]
    usual = sorted(amounts or scales, key=lambda scale: scale.high)[len(amounts or scales) // 2]
    common = replace(usual, negative=float(np.mean([s.negative for s in amounts or scales])))
    files, notes = list(files), []
    for n, (scale, name) in enumerate(zip(scales, names, strict=True)):
        # Files on either side of a threshold, but of much the same size, are on one scale.
        if not amounts or scale.kind != "logged" or scale.high > usual.high / 3:
            continue
        if base := _base(scale, usual):
            files[n] = _BASES[base] ** files[n] - (usual.kind == "counts" and not scale.negative)
            template = (
                "It is logged already ({base}), unlike the other files, and was put on their scale."
            )
            notes.append(note("scale", template, file=name, base=base))
        else:
            template = (
                "Its large values are near {own:.3g}, and those of the other files near "
                "{usual:.3g}. Check that all files are in the same unit."
            )
            notes.append(
                note("scale", template, file=name, caution=True, own=scale.high, usual=usual.high)
            )
    return files, common, notes


def _base(logged: Scale, amounts: Scale) -> str | None:
    """The base that brings the logarithms within a factor of 30 of the other files' amounts."""
    misses = {
        name: abs(logged.high * np.log(base) - np.log(amounts.high))
        for name, base in _BASES.items()
    }
    nearest = min(misses, key=misses.__getitem__)
    if logged.high > 1 and misses[nearest] < np.log(30):
        return nearest
    return "log2" if logged.negative > 0.1 else None  # centred, so their size says nothing
