"""Decides what the numbers are, and makes them comparable. Classes play no part."""

from dataclasses import dataclass

import numpy as np

from reproscope.compute.core.runner import Runner
from reproscope.compute.sessions.preparation.runs import Runs
from reproscope.compute.sessions.specification import STEP_NAMES, Preprocessing
from reproscope.compute.sessions.stats.uncertainty import ratio
from reproscope.data.errors import InputError
from reproscope.data.notes import Note, note

_PLOTTED_POINTS = 15_000
_FEW_NEGATIVE = 0.02
_QUARTILES = np.array([0.25, 0.5, 0.75])


@dataclass(frozen=True, eq=False)
class Processed:
    values: np.ndarray  # runs × features
    columns: np.ndarray  # which of the input's features they are
    notes: list[Note]  # the first sums up
    arrays: dict[str, np.ndarray]  # for the before-and-after plot
    pseudocount: float | None  # the values are log2(amount + pseudocount), or with None amounts
    log2: bool  # false also for what needs no logarithm, but is none: proportions, absorbances


def resolve(runs: Runs, options: Preprocessing) -> Preprocessing:
    """The options, with every "auto" decided."""
    if runs.spectra:
        return options.model_copy(update={"data": "spectra"})
    scale, transform = runs.scale, options.transform
    if transform == "auto":
        transform = "log2" if scale.needs_log else "none"
    elif transform == "log2" and scale.negative > 0.1:
        raise InputError(
            f"{scale.negative:.0%} of the values in {runs.origin} are negative, so they have no "
            "logarithm, and may be logarithms already. Set the transform to none."
        )
    normalise = options.normalise
    if normalise == "auto":
        normalise = "total" if transform == "log2" and scale.kind == "counts" else "none"
    elif normalise == "total" and transform == "none" and scale.negative > 0.1:
        raise InputError(
            f"{runs.origin} has many negative values, so its totals mean nothing. "
            "Normalise by the median instead."
        )
    decided = {"data": "table", "transform": transform, "normalise": normalise}
    return options.model_copy(update=decided)


def describe(runs: Runs, options: Preprocessing) -> Note:
    """What resolved options will do."""
    if options.data == "spectra":
        steps = [name for step, name in STEP_NAMES.items() if step in options.steps]
        return note("scale", "Raw spectra, with {steps:&6}.", steps=steps or ["no preprocessing"])
    counts = runs.scale.kind == "counts"
    steps = {
        "total": ["scaled to the same total in every measurement"],
        "median": ["brought to the same median in every measurement"],
    }.get(options.normalise, [])
    if options.transform == "log2":
        steps.append("transformed to " + ("log2(count + 1)" if counts else "log2"))
    what = "Counts" if counts else "Values"
    return note("scale", "{what} {steps:&}.", what=what, steps=steps or ["used as they are"])


def preprocess(runs: Runs, options: Preprocessing, runner: Runner) -> Processed:
    """A table is changed in place, as it may fill much of the memory."""
    options = resolve(runs, options)
    return _spectra(runs, options, runner) if options.data == "spectra" else _table(runs, options)


def _table(runs: Runs, options: Preprocessing) -> Processed:
    values, notes, log = runs.values, [describe(runs, options)], options.transform == "log2"
    scale, arrays = runs.scale, {}
    logged = log or scale.kind == "logged"
    # Zero is a count like any other; among intensities it means "not detected".
    offset = float(log and scale.kind == "counts")
    if changed := log or options.normalise != "none":
        arrays["quantiles_before"] = _quantiles(values)
    if log and (undetected := values <= -offset).any():
        values[undetected] = np.nan
        template = "{n:#value} of zero or less had no logarithm, and counted as missing."
        notes.append(note("values", template, n=undetected.sum()))
    if options.normalise != "none":
        _normalise(values, options, unlogged=log or scale.skewed, origin=runs.origin)
    if log:
        np.log2(np.add(values, offset, out=values), out=values)
    if changed:
        arrays["quantiles_after"] = _quantiles(values)
    signed = scale.negative > _FEW_NEGATIVE  # such values can be shifted, but not scaled
    log2 = log or scale.are_logarithms
    pseudocount = offset if logged or signed else None
    return Processed(values, np.arange(values.shape[1]), notes, arrays, pseudocount, log2)


def _normalise(values: np.ndarray, options: Preprocessing, *, unlogged: bool, origin: str) -> None:
    """Levels are taken over the features that every run has, so that gaps do not move them."""
    complete = ~np.isnan(values).any(axis=0)
    if complete.mean() < 0.1:
        complete[:] = True
    if options.normalise == "median" and unlogged:
        complete &= (values > 0).mean(axis=0) > 0.5
    level = np.nansum if options.normalise == "total" else np.nanmedian
    levels = np.array([level(row[complete]) if complete.any() else 0 for row in values])
    if options.normalise == "median" and not unlogged:
        values += (np.median(levels) - levels)[:, None]
    elif (levels > 0).all():
        values *= ratio(np.median(levels), levels)[:, None]
    else:
        raise InputError(
            f"Some measurements in {origin} have a {options.normalise} of zero or less, so they "
            "cannot be scaled by it. Choose another normalisation."
        )


def _quantiles(values: np.ndarray) -> np.ndarray:
    ordered = (np.sort(row[~np.isnan(row)]) for row in values)
    return np.array(
        [
            row[(_QUARTILES * len(row)).astype(int)] if len(row) else np.full(3, np.nan)
            for row in ordered
        ]
    )


def _spectra(runs: Runs, options: Preprocessing, runner: Runner) -> Processed:
    from reproscope.compute.sessions.stats import (
        spectra,  # pybaselines and scipy.signal are slow to import
    )

    assert runs.axis is not None
    raw, notes = runs.values, [describe(runs, options)]
    if (gaps := np.isnan(raw)).any():
        raw = np.array(
            [
                np.interp(runs.axis, runs.axis[~gap], row[~gap])
                for row, gap in zip(raw, gaps, strict=True)
            ]
        )
        notes.append(note("values", "{n:#missing point} filled from neighbours.", n=gaps.sum()))
    width = options.peak_width or spectra.peak_width(raw.mean(axis=0))
    recipe = spectra.Recipe(options.steps, width)
    values = spectra.process(raw, recipe, runner)
    mean = values.mean(axis=0, where=~runs.is_qc[:, None])
    curves = np.array([runs.axis, raw[0], recipe.baseline(raw[0]), values[0], mean])
    arrays = {"spectrum": _thinned(curves)}
    notes.append(
        note("values", "Windows were set for peaks {n:#point} wide at half height.", n=width)
    )
    if "peaks" not in options.steps:
        return Processed(values, np.arange(len(mean)), notes, arrays, None, False)
    peaks = spectra.select_peaks(mean, width, options.signal_to_noise)
    if not len(peaks):
        raise InputError(
            f"No peak in {runs.origin} rises {options.signal_to_noise:g} times above the noise. "
            "Lower the signal-to-noise setting, or turn peak selection off."
        )
    template = (
        "{peaks:#peak} chosen from {points:#point}, for rising {times:g} times above the noise of "
        "the mean spectrum."
    )
    notes.append(
        note("values", template, peaks=len(peaks), points=len(mean), times=options.signal_to_noise)
    )
    arrays["peaks"] = np.array([runs.axis[peaks], mean[peaks]])
    return Processed(spectra.peak_heights(values, peaks, width), peaks, notes, arrays, None, False)


def _thinned(curves: np.ndarray) -> np.ndarray:
    """Of each stretch, the point where the last curve is highest, so that no apex is lost."""
    step = -(-curves.shape[1] // _PLOTTED_POINTS)
    stretches = curves[-1, : curves.shape[1] // step * step].reshape(-1, step)
    return curves[:, stretches.argmax(axis=1) + step * np.arange(len(stretches))]
