"""Which correction works, and what can be said of batches that share no samples."""

from dataclasses import replace

import numpy as np
import pandas as pd

from reproscope.compute.sessions.findings.record import Findings
from reproscope.compute.sessions.preparation.layout import Layout
from reproscope.compute.sessions.preparation.preprocess import Processed
from reproscope.compute.sessions.preparation.runs import Runs
from reproscope.compute.sessions.stats import held_out
from reproscope.compute.sessions.stats.corrections import FITS, Measurements
from reproscope.compute.sessions.stats.design import (
    NO_CLASS,
    Design,
    Unanswerable,
    average_replicates,
)
from reproscope.compute.sessions.stats.distances import comparable_features
from reproscope.compute.sessions.stats.qc_drift import follows_drift
from reproscope.compute.sessions.summary import corrections as wording
from reproscope.data.notes import note

_MOST_PROFILES, _PROFILES_A_SESSION = 1000, 20
_MOST_VALUES, _FEWEST_FEATURES = 2_500_000, 1000


def measurements(runs: Runs, processed: Processed, layout: Layout) -> Measurements:
    """QC runs of a session that has no samples get a session of their own."""
    session = pd.Index(layout.sessions).get_indexer(runs.table["session"])
    block = np.zeros(len(session), int)
    if layout.design.linked:
        block[~runs.is_qc] = layout.design.sample[layout.profile_of_run]
    return Measurements(
        values=processed.values,
        session=np.where(session < 0, len(layout.sessions), session),
        block=block,
        order=runs.table["order"].to_numpy(float),
        qc=runs.is_qc,
        sessions=len(layout.sessions) + 1,
        pseudocount=processed.pseudocount,
    )


def trial(
    runs: Measurements, layout: Layout, varying: np.ndarray
) -> tuple[held_out.Trial, np.ndarray]:
    """A copy to try the corrections on, and which profiles it has: of a large study, a part."""
    design, rng = layout.design, np.random.default_rng(0)
    order = rng.permutation(design.n_samples)
    if design.linked:
        order = order[np.argsort(design.repeats[order] < 2, kind="stable")]
    room = max(_MOST_PROFILES, _PROFILES_A_SESSION * design.n_sessions)
    samples = np.sort(order[design.repeats[order].cumsum() <= room])
    profiles = np.flatnonzero(np.isin(design.sample, samples))
    rows = runs.qc.copy()
    rows[~runs.qc] = kept = np.isin(layout.profile_of_run, profiles)
    wanted = max(_MOST_VALUES // int(rows.sum()), _FEWEST_FEATURES)
    features = np.sort(rng.permutation(np.flatnonzero(varying))[:wanted])
    some = replace(runs, values=runs.values.take(features, axis=1)).rows(rows)
    profile_of_run = np.searchsorted(profiles, layout.profile_of_run[kept])
    sample, session = (
        np.unique(each[profiles], return_inverse=True)[1]
        for each in (design.sample, design.session)
    )
    pair = layout.accuracy_classes
    classes = [pair.index(name) if name in pair else NO_CLASS for name in layout.sample_classes]
    made = held_out.Trial(
        runs=some,
        profile_of_run=profile_of_run,
        design=Design(sample, session, np.array(classes)[samples]),
        groups=layout.groups[samples],
        comparable=comparable_features(average_replicates(some.values, profile_of_run)),
        repeats=design.linked,
    )
    return made, profiles


def compare(found: Findings, tried: held_out.Trial, profiles: np.ndarray, applied: str) -> str:
    layout, classes = found.study.layout, tried.design.classes
    found.tables["corrections"] = pd.DataFrame(
        {"correction": ["none"], "recommended": True, "own_distance": np.nan}
    )
    if len(layout.sessions) < 2 or tried.design.n_samples < 3:
        raise Unanswerable("it takes two sessions and three samples")
    drift = follows_drift(tried.runs.session, tried.runs.order, tried.runs.qc)
    names = [name for name in FITS if name != "drift" or drift]
    judged = held_out.judge(tried, names, found.runner)
    chosen = "none" if layout.confounded else held_out.recommend(judged, classes)
    gains = [held_out.gain(each, judged["none"]) for each in judged.values()]
    table = found.tables["corrections"] = pd.DataFrame(
        {
            "correction": name,
            "recommended": name == chosen,
            "own_distance": each.distance if tried.repeats else np.nan,
            "relative_distance": each.ratios[0],
            "gain": gain.size,
            "ci_low": gain.low,
            "ci_high": gain.high,
            "finds_itself": each.recognised,
            "accuracy": held_out.balanced_accuracy(each.right, classes).size,
        }
        for (name, each), gain in zip(judged.items(), gains, strict=True)
    )
    found.facts["correction_shares"] = {name: each.shares.tolist() for name, each in judged.items()}
    found.arrays["correction_scores"] = np.array([each.scores for each in judged.values()], "f4")
    found.arrays["correction_profiles"] = profiles
    features = tried.runs.values.shape[1]
    if len(profiles) < len(layout.design.sample) or features < len(found.study.features):
        template = (
            "As the study is large, corrections were compared on {samples:#random sample} and "
            "{features:#random feature}."
        )
        found.study.notes.append(note("method", template, samples=len(classes), features=features))
    if not tried.repeats:
        _transfer(
            found,
            judged.get(applied, judged["none"]),
            classes,
            layout.design.session[profiles],
            tried.design,
        )
    return wording.advice(table, applied, repeats=tried.repeats, confounded=bool(layout.confounded))


def _transfer(
    found: Findings,
    judged: held_out.Judged,
    classes: np.ndarray,
    sessions: np.ndarray,
    design: Design,
) -> None:
    layout = found.study.layout
    both = np.where(np.isnan(judged.right + judged.right_with_own), np.nan, 1)
    elsewhere, own = both * judged.right, both * judged.right_with_own
    mixed, ideal, loss = (
        held_out.balanced_accuracy(each, classes) for each in (elsewhere, own, own - elsewhere)
    )
    if np.isnan(loss.size):
        return
    calls = pd.DataFrame(
        {
            "session": sessions,
            "from_others": elsewhere[design.sample],
            "with_own": own[design.sample],
        }
    ).dropna()
    table = calls.groupby("session").agg(
        samples=("from_others", "size"),
        accuracy_from_others=("from_others", "mean"),
        accuracy_with_own=("with_own", "mean"),
    )
    found.tables["transfer"] = table.rename(index=layout.sessions.__getitem__).reset_index()
    found.checks["transfer"] = wording.transfer(
        layout.accuracy_classes, mixed.size, ideal.size, loss
    )
