"""Simulated studies with known effects, for the example, the tests and the calibration."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from reproscope.compute.sessions.preparation.runs import Runs
from reproscope.compute.sessions.stats.design import Design
from reproscope.data.scale import Scale

PAPER_CASES, PAPER_CONTROLS, PAPER_SESSIONS = 21, 25, 4


def simulate_profiles(
    samples: int,
    sessions: int,
    features: int,
    *,
    seed: int,
    identity: float = 1.0,
    shift: float = 0.0,
    signal: float = 0.0,
    absent: float = 0.0,
    gaps: float = 0.0,
    heavy_tails: bool = False,
) -> tuple[np.ndarray, Design]:
    """Profiles = sample + session + class + noise, with sizes in standard deviations of the noise.

    `identity` and `shift` are the spread of samples and of sessions; `signal` separates the
    classes in a tenth of the features. A share `absent` of the profiles and `gaps` of the values
    is missing. With `heavy_tails`, the noise is Student's t₃ and shared by groups of features.
    """
    rng = np.random.default_rng(seed)
    measured = rng.random((samples, sessions)) >= absent
    measured[np.arange(samples), np.arange(samples) % sessions] = True
    sample, session = np.nonzero(measured)
    classes = (np.arange(samples) < round(samples * 21 / 46)).astype(int)
    profiles = rng.standard_normal((len(sample), features))
    if heavy_tails:
        shared = rng.standard_t(3, (len(sample), 5))[:, np.arange(features) % 5]
        profiles = (2 * rng.standard_t(3, profiles.shape) + shared) / np.sqrt(15)
    centres = identity * rng.standard_normal((samples, features))
    centres[:, : max(features // 10, 1)] += signal * classes[:, None]
    shifts = shift * rng.standard_normal((sessions, features))
    for row, values in enumerate(profiles):
        values += centres[sample[row]] + shifts[session[row]]
        if gaps:
            values[rng.random(features) < gaps] = np.nan
    return profiles, Design(sample, session, classes)


@dataclass(frozen=True, eq=False)
class SimulatedSpectra:
    mz: np.ndarray
    intensities: np.ndarray  # runs × points
    sheet: dict[str, list[str]]  # measurement, sample, session and class of each run
    peaks: np.ndarray  # the true m/z


ODD_SESSION = 2
SWAPPED = (6, 33)  # samples whose tubes were exchanged in SWAP_SESSION
SWAP_SESSION = 1


def simulate_spectra(seed: int = 0, points: int = 3000, peaks: int = 70) -> SimulatedSpectra:
    """Raw mass spectra in the paper's design: 21 cases, 25 controls, 4 sessions, in duplicate.

    Every session shifts the peaks' heights, the third most of all, and two samples are swapped in
    the second. Each spectrum has its own gain, baseline and noise.
    """
    rng = np.random.default_rng(seed)
    samples = PAPER_CASES + PAPER_CONTROLS
    is_case = np.arange(samples) < PAPER_CASES
    mz = np.linspace(np.sqrt(2000), np.sqrt(12000), points) ** 2  # even in time of flight
    places = (np.arange(peaks) + 1 + rng.uniform(-0.25, 0.25, peaks)) * points / (peaks + 1)
    shapes = np.exp(-0.5 * ((np.arange(points) - places[:, None]) / 3) ** 2)
    changed = peaks // 7
    levels = rng.normal(6, 0.8, peaks) + rng.normal(0, 0.3, (samples, peaks))
    markers = rng.choice(peaks, changed, replace=False)
    levels[:PAPER_CASES, markers] += rng.choice([-0.4, 0.4], changed)
    spread = np.where(np.arange(PAPER_SESSIONS) == ODD_SESSION, 0.36, 0.14)
    shifts = rng.normal(0, spread[:, None], (PAPER_SESSIONS, peaks))

    session, sample, spot = np.indices((PAPER_SESSIONS, samples, 2)).reshape(3, -1)
    tube = np.tile(np.arange(samples), (PAPER_SESSIONS, 1))
    tube[SWAP_SESSION, SWAPPED] = SWAPPED[::-1]
    handling = rng.normal(0, 0.12, (PAPER_SESSIONS, samples, peaks))[session, sample]
    heights = levels[tube[session, sample]] + shifts[session] + handling
    heights += rng.normal(0, 0.08, heights.shape)
    baseline = rng.uniform(300, 700, (len(sample), 1)) * np.exp(-(mz - 2000) / 2500) + 40
    gain = rng.lognormal(0.15 * session, 0.2)[:, None]
    names = [f"{'case' if is_case[each] else 'control'}{each + 1:02}" for each in sample]
    sheet = {
        "measurement": [
            f"{name}_s{when + 1}{'ab'[which]}"
            for name, when, which in zip(names, session, spot, strict=True)
        ],
        "sample": names,
        "session": [f"Session {when + 1}" for when in session],
        "class": ["case" if is_case[each] else "control" for each in sample],
    }
    intensities = rng.poisson(gain * (np.exp(heights) @ shapes + baseline))
    return SimulatedSpectra(mz, intensities, sheet, np.interp(places, np.arange(points), mz))


def small_runs() -> Runs:
    """A few short raw spectra, which take an analysis through all of its code."""
    spectra = simulate_spectra(points=400, peaks=4)
    table = pd.DataFrame(spectra.sheet).assign(qc=False, order=np.nan)
    kept = table["measurement"].str.contains("(?:19|2[0-4])_s[12]a").to_numpy()
    return Runs(
        values=spectra.intensities[kept].astype(float),
        table=table[kept],
        features=list(map(str, spectra.mz)),
        axis=spectra.mz,
        file_rows=np.arange(len(spectra.mz)),
        feature_label="m/z",
        scale=Scale("unlogged"),
        spectra=True,
        origin="simulated spectra",
        notes=[],
    )
