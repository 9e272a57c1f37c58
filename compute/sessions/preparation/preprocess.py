"""Decides what the numbers are, and makes them comparable. Classes play no part."""

from dataclasses import dataclass, field

import numpy as np

from reproscope.compute.core.runner import Runner
from reproscope.compute.counts import are_counts
from reproscope.compute.sessions.options import STEP_NAMES, Preprocessing
from reproscope.compute.sessions.preparation.runs import Runs
from reproscope.compute.sessions.stats.uncertainty import ratio
from reproscope.data.errors import InputError
from reproscope.data.wording import count, listing

_PLOTTED_POINTS = 15_000
_QUARTILES = np.array([0.25, 0.5, 0.75])


@dataclass(frozen=True, eq=False)
class Processed:
    values: np.ndarray  # runs × features
    columns: np.ndarray  # which of the input's features they are
    account: list[str]
    arrays: dict[str, np.ndarray] = field(default_factory=dict)  # for the before-and-after plot


def resolve(runs: Runs, options: Preprocessing) -> Preprocessing:
    """The options, with every "auto" decided."""
    if runs.spectra:
        return options.model_copy(update={"data": "spectra"})
    some = _some_values(runs.values)
    positive = some[some > 0]
    unlogged = len(positive) > 0 and np.mean(some < 0) < 0.02 and _skewed(positive)
    transform = options.transform
    if transform == "auto":
        transform = "log2" if unlogged else "none"
    elif transform == "log2" and np.mean(some < 0) > 0.1:
        raise InputError(
            f"{np.mean(some < 0):.0%} of the values in {runs.origin} are negative, so they have no "
            "logarithm, and may be logarithms already. Set the transform to none."
        )
    normalise = options.normalise
    if normalise == "auto":
        normalise = "total" if transform == "log2" and _are_counts(some) else "none"
    elif normalise == "total" and transform == "none" and np.mean(some < 0) > 0.1:
        raise InputError(
            f"{runs.origin} has many negative values, so its totals mean nothing. "
            "Normalise by the median instead."
        )
    decided = {"data": "table", "transform": transform, "normalise": normalise}
    return options.model_copy(update=decided)


def describe(runs: Runs, options: Preprocessing) -> str:
    """What resolved options will do, in a sentence."""
    if options.data == "spectra":
        steps = [name for step, name in STEP_NAMES.items() if step in options.steps]
        return f"Raw spectra, with {listing(steps, 6) or 'no preprocessing'}."
    counts = _are_counts(_some_values(runs.values))
    steps = {
        "total": ["scaled to the same total in every measurement"],
        "median": ["brought to the same median in every measurement"],
    }.get(options.normalise, [])
    if options.transform == "log2":
        steps.append("transformed to " + ("log2(count + 1)" if counts else "log2"))
    return f"{'Counts' if counts else 'Values'} {' and '.join(steps) or 'used as they are'}."


def preprocess(runs: Runs, options: Preprocessing, runner: Runner) -> Processed:
    """Applies resolved options. A table is changed in place, as it may fill much of the memory."""
    return _spectra(runs, options, runner) if options.data == "spectra" else _table(runs, options)


def _some_values(values: np.ndarray) -> np.ndarray:
    some = values[:: -(-values.size // 1_000_000)]
    return some[~np.isnan(some)]


def _skewed(positive: np.ndarray) -> bool:
    """Logarithms, proportions and absorbances stay within a few times their median."""
    middle, top = np.quantile(positive, [0.5, 0.999])
    return bool((top > 100 and top > 5 * middle) or (top > 1 and top > 50 * middle))


def _are_counts(some: np.ndarray) -> bool:
    """Intensities are often whole numbers too, but never small ones."""
    return are_counts(some) and bool(some[some > 0].min() <= 10)


def _table(runs: Runs, options: Preprocessing) -> Processed:
    values, account, log = runs.values, [describe(runs, options)], options.transform == "log2"
    columns = np.arange(values.shape[1])
    if not log and options.normalise == "none":
        return Processed(values, columns, account)
    some = _some_values(values)
    # Zero is a count like any other; among intensities it means "not detected".
    offset = 1.0 if _are_counts(some) else 0.0
    before = _quantiles(values)
    if log and (undetected := values <= -offset).any():
        values[undetected] = np.nan
        account.append(
            f"{count(int(undetected.sum()), 'value')} of zero or less had no logarithm, "
            "and counted as missing."
        )
    if options.normalise != "none":
        _normalise(values, options, unlogged=log or _skewed(abs(some)), origin=runs.origin)
    if log:
        np.log2(np.add(values, offset, out=values), out=values)
    arrays = {"quantiles_before": before, "quantiles_after": _quantiles(values)}
    return Processed(values, columns, account, arrays)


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
    raw, account = runs.values, [describe(runs, options)]
    if (gaps := np.isnan(raw)).any():
        raw = np.array(
            [
                np.interp(runs.axis, runs.axis[~gap], row[~gap])
                for row, gap in zip(raw, gaps, strict=True)
            ]
        )
        account.append(f"{count(int(gaps.sum()), 'missing point')} filled from their neighbours.")
    width = options.peak_width or spectra.peak_width(raw.mean(axis=0))
    recipe = spectra.Recipe(options.steps, width)
    values = spectra.process(raw, recipe, runner)
    mean = values.mean(axis=0, where=~runs.is_qc[:, None])
    curves = np.array([runs.axis, raw[0], recipe.baseline(raw[0]), values[0], mean])
    arrays = {"spectrum": _thinned(curves)}
    account.append(f"Windows were set for peaks {count(width, 'point')} wide at half height.")
    if "peaks" not in options.steps:
        return Processed(values, np.arange(len(mean)), account, arrays)
    peaks = spectra.select_peaks(mean, width, options.signal_to_noise)
    if not len(peaks):
        raise InputError(
            f"No peak in {runs.origin} rises {options.signal_to_noise:g} times above the noise. "
            "Lower the signal-to-noise setting, or turn peak selection off."
        )
    account.append(
        f"{count(len(peaks), 'peak')} chosen from {count(len(mean), 'point')}, for rising "
        f"{options.signal_to_noise:g} times above the noise of the mean spectrum."
    )
    arrays["peaks"] = np.array([runs.axis[peaks], mean[peaks]])
    return Processed(spectra.peak_heights(values, peaks, width), peaks, account, arrays)


def _thinned(curves: np.ndarray) -> np.ndarray:
    """Of each stretch, the point where the last curve is highest, so that no apex is lost."""
    step = -(-curves.shape[1] // _PLOTTED_POINTS)
    stretches = curves[-1, : curves.shape[1] // step * step].reshape(-1, step)
    return curves[:, stretches.argmax(axis=1) + step * np.arange(len(stretches))]
