"""From raw mass spectra to peak heights, by the paper's steps in the paper's order."""

from dataclasses import dataclass

import numpy as np
from pybaselines.smooth import snip
from scipy.ndimage import gaussian_filter1d, percentile_filter
from scipy.signal import find_peaks, peak_widths, savgol_filter

from reproscope.compute.core.runner import Runner
from reproscope.compute.sessions.specification import SpectrumStep
from reproscope.compute.sessions.stats.design import batches

_BASELINE_WIDTHS = 2.5  # the baseline's half window, in peak widths
_NOISE_WIDTHS = 50  # the stretch over which noise is judged
_NORMAL_QUARTILE = 0.3186  # the lower quartile of |z|
_STRONGEST = 20  # peaks that the width is measured on


@dataclass(frozen=True)
class Recipe:
    steps: tuple[SpectrumStep, ...]
    width: int  # of a peak at half its height, in points

    def baseline(self, spectrum: np.ndarray) -> np.ndarray:
        if "baseline" not in self.steps:
            return np.zeros_like(spectrum)
        half_window = min(round(_BASELINE_WIDTHS * self.width), (len(spectrum) - 1) // 2)
        return snip(spectrum, half_window, decreasing=True)[0]

    def apply(self, spectrum: np.ndarray) -> np.ndarray:
        """SNIP baseline, cube root, a mean of 1, then Gaussian and quadratic smoothing."""
        values = spectrum - self.baseline(spectrum)
        if "cube-root" in self.steps:
            values = np.cbrt(values)
        if "total" in self.steps:
            values /= np.abs(values).mean() or 1
        if "gaussian" in self.steps:
            values = gaussian_filter1d(values, self.width / 8)
        if "savitzky-golay" in self.steps:
            values = savgol_filter(values, max(self.width // 2 | 1, 5), 2, mode="nearest")
        return values


def peak_width(spectrum: np.ndarray) -> int:
    """The median width at half height of the most prominent peaks, in points."""
    peaks, found = find_peaks(spectrum, prominence=0, wlen=max(len(spectrum) // 20, 5))
    strongest = peaks[np.argsort(-found["prominences"], kind="stable")[:_STRONGEST]]
    if not len(strongest):
        return 2
    widths = peak_widths(spectrum, strongest, wlen=max(len(spectrum) // 20, 5))[0]
    weights = np.sort(found["prominences"])[::-1][:_STRONGEST]  # so that noise has little say
    return max(round(float(np.quantile(widths, 0.5, weights=weights, method="inverted_cdf"))), 2)


def process(spectra: np.ndarray, recipe: Recipe, runner: Runner) -> np.ndarray:
    tasks = batches(len(spectra), 16)
    return np.concatenate(runner.map(_process, (spectra, recipe), tasks, stage="Spectra"))


def _process(shared: tuple[np.ndarray, Recipe], rows: slice) -> np.ndarray:
    spectra, recipe = shared
    return np.array([recipe.apply(spectrum) for spectrum in spectra[rows]])


def select_peaks(mean: np.ndarray, width: int, signal_to_noise: float) -> np.ndarray:
    """Maxima of the mean spectrum, which knows no class or session, that stand out of its noise.

    Noise is the local lower quartile of the change over one peak width, as a standard deviation:
    where peaks crowd, the median would measure them instead.
    """
    coarse = mean[::width]
    steps = percentile_filter(abs(np.diff(coarse, append=coarse[-1:])), 25, _NOISE_WIDTHS)
    noise = np.repeat(steps, width)[: len(mean)] / (_NORMAL_QUARTILE * np.sqrt(2))
    least = np.maximum(signal_to_noise * noise, 0.01 * np.ptp(mean))
    return find_peaks(mean, prominence=least, distance=max(width // 2, 1), wlen=10 * width)[0]


def peak_heights(spectra: np.ndarray, peaks: np.ndarray, width: int) -> np.ndarray:
    """Each spectrum's maximum near each peak, which forgives small errors of calibration."""
    reach = width // 4
    near = [spectra[:, max(peak - reach, 0) : peak + reach + 1].max(axis=1) for peak in peaks]
    return np.stack(near, axis=1)
