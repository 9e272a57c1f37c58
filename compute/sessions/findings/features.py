"""Each feature's variance: how reliable it is or, without repeats, what batch and class explain."""

import numpy as np
import pandas as pd

from reproscope.compute.core.inference import q_values
from reproscope.compute.sessions.findings.record import Findings
from reproscope.compute.sessions.stats.anova import Anova, anova
from reproscope.compute.sessions.stats.matched import batch_separation
from reproscope.compute.sessions.stats.reliability import reliability, repeats_needed
from reproscope.compute.sessions.stats.uncertainty import ratio
from reproscope.compute.sessions.summary import features as wording


def reliable(found: Findings, fitted: Anova, least: float, *, log2: bool) -> str:
    """The CV is that of the amounts, which for logarithms is √(exp(s²) − 1)."""
    each = reliability(fitted)
    with np.errstate(over="ignore"):
        geometric = np.sqrt(np.expm1((np.log(2) * each.deviation) ** 2))
    table = found.tables["reliability"] = pd.DataFrame(
        {
            "feature": found.study.features,
            "icc": each.icc,
            "ci_low": each.low,
            "ci_high": each.high,
            "cv": geometric if log2 else ratio(each.deviation, abs(fitted.mean)),
            "intensity": fitted.mean,
            **dict(zip(("sample_share", "session_share", "noise_share"), each.shares, strict=True)),
            "repeats_needed": repeats_needed(each.icc, least),
        }
    )
    middle = table["icc"].median()
    return wording.reliable(table, least, float(repeats_needed(np.array(middle), least)))


def batches(found: Findings, distances: np.ndarray, resamples: int, seed: int) -> str:
    study, design = found.study, found.study.layout.design
    groups = study.layout.groups[design.sample]
    fitted = anova(study.profiles, groups, design.session, found.runner)
    either = fitted.total - fitted.blocks - fitted.sessions - fitted.error
    table = found.tables["variance"] = pd.DataFrame(
        {
            "feature": study.features,
            "session_share": fitted.session_share,
            "class_share": fitted.block_share,
            "confounded_share": ratio(either, fitted.total),
            "intensity": fitted.mean,
            "p": fitted.p,
            "q": q_values(fitted.p),
        }
    )
    found.checks["variance"] = wording.variance(table, classes=bool(groups.any()))
    effect = batch_separation(distances, groups, design.session, resamples=resamples, seed=seed)
    found.facts["batches"] = {"effect": effect.size, "p": None if np.isnan(effect.p) else effect.p}
    return wording.batches(effect, classes=bool(groups.any()))
