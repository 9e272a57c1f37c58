"""How much of each feature's variance is its samples' own, from a two-way analysis of variance."""

from dataclasses import dataclass

import numpy as np
from scipy.special import fdtri

from reproscope.compute.core.inference import LEVEL
from reproscope.compute.sessions.stats.anova import Anova
from reproscope.compute.sessions.stats.uncertainty import ratio


@dataclass(frozen=True, eq=False)
class Reliability:
    icc: np.ndarray
    low: np.ndarray  # of its 95% interval
    high: np.ndarray
    shares: np.ndarray  # sample, session and noise × features; negative estimates count as 0
    deviation: np.ndarray  # the standard deviation of one sample's repeats


def reliability(fitted: Anova) -> Reliability:
    """ICC(A,1) = σ²_sample/(σ²_sample + σ²_session + σ²_noise), with McGraw and Wong's interval.

    The variances are those of Henderson's method 3. In an incomplete design, the numbers n of
    samples and k of sessions become the coefficients of the expected mean squares. NaN where a
    feature has no repeat to spare for the noise.
    """
    sample_df, session_df, noise_df = (
        fitted.block_freedom,
        fitted.session_freedom,
        fitted.error_freedom,
    )
    samples, sessions = ratio(fitted.blocks, sample_df), ratio(fitted.sessions, session_df)
    noise = fitted.noise
    k, n = 1 + ratio(noise_df, sample_df), 1 + ratio(noise_df, session_df)
    variances = np.array([(samples - noise) / k, (sessions - noise) / n, noise])
    icc = ratio(variances[0], variances.sum(axis=0))
    a = ratio(k * np.maximum(icc, 0), n * (1 - icc))
    parts = a * sessions, (1 + a * (n - 1)) * noise
    freedom = ratio(
        (parts[0] + parts[1]) ** 2,
        ratio(parts[0] ** 2, session_df) + ratio(parts[1] ** 2, noise_df),
    )
    rest = k * sessions + (k * n - k - n) * noise
    scaled = (samples / fdtri(sample_df, freedom, tail) for tail in (1 - LEVEL / 2, LEVEL / 2))
    low, high = (ratio(n * (each - noise), rest + n * each) for each in scaled)
    kept = np.maximum(variances, 0)
    within = ratio(fitted.sessions + fitted.error, session_df + noise_df)
    return Reliability(icc, low, high, ratio(kept, kept.sum(axis=0)), np.sqrt(within))


def repeats_needed(icc: np.ndarray, wanted: float) -> np.ndarray:
    """Sessions whose mean would reach the wanted ICC, by Spearman and Brown; NaN if none would."""
    return np.maximum(np.ceil(ratio(wanted * (1 - icc), icc * (1 - wanted)) - 1e-9), 1)
