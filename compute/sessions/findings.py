"""Runs the four tests and the checks on a study, and collects what they find."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from reproscope.compute.core.inference import LEVEL, q_values
from reproscope.compute.core.runner import Runner
from reproscope.compute.sessions import verdicts
from reproscope.compute.sessions.design import Unanswerable
from reproscope.compute.sessions.distances import distance_matrix
from reproscope.compute.sessions.drift import drift
from reproscope.compute.sessions.matched import profile_similarity, session_noise
from reproscope.compute.sessions.odd_session import odd_session, session_distances
from reproscope.compute.sessions.options import Distance
from reproscope.compute.sessions.pair_kinds import (
    KINDS,
    distance_distributions,
    feature_differences,
)
from reproscope.compute.sessions.pca import principal_components
from reproscope.compute.sessions.recognition import recognition
from reproscope.compute.sessions.study import Study
from reproscope.compute.sessions.swaps import DISTINCT, find_swaps, shift_free_distances
from reproscope.compute.sessions.uncertainty import ratio
from reproscope.data.errors import InputError

_SUSPECT_COLUMNS = ["measurement", "session", "sample", "resembles", "finding"]


@dataclass(eq=False)
class Findings:
    study: Study
    runner: Runner
    tests: dict[int, verdicts.Verdict] = field(default_factory=dict)
    checks: dict[str, str] = field(default_factory=dict)  # a sentence each
    facts: dict[str, Any] = field(default_factory=dict)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    arrays: dict[str, np.ndarray] = field(default_factory=dict)

    def test(self, number: int, answer: Callable[[], verdicts.Verdict]) -> None:
        try:
            self.tests[number] = answer()
        except Unanswerable as reason:
            self.tests[number] = verdicts.unanswered(number, str(reason))

    def check(self, name: str, otherwise: str, answer: Callable[[], str]) -> None:
        try:
            self.checks[name] = answer()
        except Unanswerable as reason:
            self.checks[name] = f"{otherwise}: {reason}."

    def tests_table(self) -> pd.DataFrame:
        rows = [
            {"test": number, "question": verdicts.QUESTIONS[number], **asdict(verdict)}
            for number, verdict in sorted(self.tests.items())
        ]
        table = pd.DataFrame(rows)
        return table[[*table.columns.drop("sentence"), "sentence"]]


def measure_distances(study: Study, distance: Distance, runner: Runner) -> np.ndarray:
    distances = distance_matrix(study.compared(), distance, runner)
    if np.isnan(distances).any():
        worst = np.isnan(distances).sum(axis=1).argmax()
        name = study.run_names[np.argmax(study.layout.profile_of_run == worst)]
        raise InputError(
            f"Measurement {name} has no {distance} distance to some others: they share too few "
            "features that vary. Remove it from the sheet, or choose another distance."
        )
    return distances


def describe(found: Findings, distances: np.ndarray, distance: Distance) -> None:
    """Everything that needs no resampling."""
    study, design = found.study, found.study.layout.design
    edges, counts, means = distance_distributions(distances, design)
    found.arrays |= {
        "distance_edges": edges,
        "distance_counts": counts,
        "session_distances": session_distances(distances, design),
    }
    features = study.comparable.sum()
    per_feature = {"absolute": features, "euclidean": np.sqrt(features)}.get(distance, np.nan)
    found.tables["distances"] = pd.DataFrame(
        {
            "pair": KINDS,
            "pairs": counts.sum(axis=1),
            "mean_distance": means,
            "per_feature": means / per_feature,
        }
    )
    differences = feature_differences(study.profiles, design, found.runner)
    found.tables["features"] = pd.DataFrame(
        {"feature": study.features}
        | {f"difference_{kind}": row for kind, row in zip(KINDS, differences, strict=True)}
    )
    if study.axis is not None:
        found.arrays["axis"] = study.axis
    _project(found)
    found.check("drift", "Drift cannot be measured", lambda: _drift(found))
    found.check("swaps", "Labels cannot be checked", lambda: _swaps(found))
    _quality_controls(found, distance)


def compare_profiles(found: Findings, distances: np.ndarray, resamples: int, seed: int) -> None:
    """Tests 1 and 2, and the odd session."""
    layout = found.study.layout
    design = layout.design
    chance: dict[str, Any] = {"resamples": resamples, "seed": seed, "runner": found.runner}
    found.test(1, lambda: verdicts.noise(session_noise(distances, design, **chance)))
    found.test(
        2,
        lambda: verdicts.similarity(
            profile_similarity(distances, design, **chance), *recognition(distances, design)
        ),
    )

    def odd() -> str:
        scores = odd_session(distances, design, resamples=resamples, seed=seed)
        found.tables["sessions"] = pd.DataFrame(
            {
                "session": layout.sessions,
                "samples": np.bincount(design.session),
                "excess_distance": scores.excess,
                "p": scores.p,
                "odd": np.isin(np.arange(design.n_sessions), verdicts.odd_sessions(scores)),
            }
        )
        return verdicts.odd_one_out(scores, layout.sessions)

    found.check("odd", "No odd session can be named", odd)


def _project(found: Findings) -> None:
    study, layout = found.study, found.study.layout
    first_qc = len(layout.profile_of_run)
    scores, shares = principal_components(study.compared(), study.runs[first_qc:, study.comparable])
    sample, session = layout.design.sample, layout.design.session
    qc = len(scores) - len(sample)
    found.facts["pca_shares"] = shares.tolist()
    found.tables["pca"] = pd.DataFrame(
        {
            "sample": [layout.samples[each] for each in sample] + study.run_names[first_qc:],
            "session": [layout.sessions[each] for each in session] + study.run_sessions[first_qc:],
            "class": [layout.sample_classes[each] for each in sample] + [""] * qc,
            "qc": [False] * len(sample) + [True] * qc,
            "pc1": scores[:, 0],
            "pc2": scores[:, 1],
        }
    )


def _drift(found: Findings) -> str:
    study = found.study
    fitted = drift(study.profiles, study.layout.design, found.runner)
    highest, lowest = (np.fmax(sign * fitted.shifts, -np.inf) for sign in (1, -1))
    names = np.array(study.layout.sessions)
    known = ~np.isnan(fitted.shifts).all(axis=0)
    table = pd.DataFrame(
        {
            "feature": study.features,
            "session_share": fitted.share,
            "range": np.where(known, highest.max(axis=0) + lowest.max(axis=0), np.nan),
            "highest_in": np.where(known, names[highest.argmax(axis=0)], ""),
            "lowest_in": np.where(known, names[lowest.argmax(axis=0)], ""),
            "p": fitted.p,
            "q": q_values(fitted.p),
        }
    )
    order = np.lexsort([-table["session_share"], ~(table["q"] <= LEVEL)])
    found.tables["drift"] = table.iloc[order].reset_index(drop=True)
    found.arrays |= {"shifts": fitted.shifts.astype(np.float32), "drift_order": order}
    return verdicts.drifting(found.tables["drift"], found.facts["axis_title"])


def _swaps(found: Findings) -> str:
    study, layout = found.study, found.study.layout
    design, profile_of_run = layout.design, layout.profile_of_run
    design.require_repeats()
    distances = shift_free_distances(
        study.runs[: len(profile_of_run)],
        study.profiles,
        found.arrays["shifts"],
        (design.session[profile_of_run], design.session),
        study.comparable,
    )
    suspects, recognised = find_swaps(distances, profile_of_run, design)
    rows = [
        (
            study.run_names[each.run],
            study.run_sessions[each.run],
            study.run_samples[each.run],
            layout.samples[each.resembles],
            "swapped" if each.mutual else "mislabelled",
            each.own_distance,
            each.other_distance,
        )
        for each in suspects
    ]
    table = pd.DataFrame(rows, columns=[*_SUSPECT_COLUMNS, "own_distance", "other_distance"])
    found.tables["suspects"] = table
    return verdicts.swapped(table, recognised, recognised >= DISTINCT)


def _quality_controls(found: Findings, distance: Distance) -> None:
    """QC runs are of one material, so they show session effects even where no sample repeats."""
    study, first = found.study, len(found.study.layout.profile_of_run)
    runs, sessions = study.runs[first:, study.comparable], np.array(study.run_sessions[first:])
    same = sessions[:, None] == sessions
    if same.all() or same.sum() == len(same):
        return
    runs = runs[:, ~np.isnan(runs).all(axis=0)]
    distances = distance_matrix(runs, distance, found.runner)
    known = np.triu(~np.isnan(distances), 1)
    within, across = (
        ratio(distances[known & kind].sum(), (known & kind).sum()) for kind in (same, ~same)
    )
    if np.isfinite(times := ratio(across, within)):
        found.checks["qc"] = (
            f"The {len(runs):,} QC runs are {times:.2f} times as far apart across sessions as "
            "within one."
        )
