"""Whole profiles: their distances, Tests 1 and 2, and the map of them."""

from typing import Any

import numpy as np
import pandas as pd

from reproscope.compute.core.runner import Runner
from reproscope.compute.sessions.findings.record import Findings
from reproscope.compute.sessions.preparation.study import PreparedStudy
from reproscope.compute.sessions.specification import Distance
from reproscope.compute.sessions.stats.distances import distance_matrix
from reproscope.compute.sessions.stats.matched import profile_similarity, session_noise
from reproscope.compute.sessions.stats.odd_session import session_distances
from reproscope.compute.sessions.stats.pair_kinds import (
    KINDS,
    distance_distributions,
    feature_differences,
)
from reproscope.compute.sessions.stats.pca import principal_components
from reproscope.compute.sessions.stats.recognition import neighbours, recognition
from reproscope.compute.sessions.stats.uncertainty import ratio
from reproscope.compute.sessions.summary import verdicts
from reproscope.data.errors import InputError


def measure_distances(study: PreparedStudy, distance: Distance, runner: Runner) -> np.ndarray:
    distances = distance_matrix(study.compared(), distance, runner)
    if np.isnan(distances).any():
        worst = np.isnan(distances).sum(axis=1).argmax()
        name = study.run_table["measurement"].iloc[np.argmax(study.layout.profile_of_run == worst)]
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
    _project(found, distances)
    _quality_controls(found, distance)


def compare_profiles(found: Findings, distances: np.ndarray, resamples: int, seed: int) -> None:
    """Tests 1 and 2."""
    design = found.study.layout.design
    chance: dict[str, Any] = {"resamples": resamples, "seed": seed, "runner": found.runner}
    found.test(1, lambda: verdicts.noise(session_noise(distances, design, **chance)))
    found.test(
        2,
        lambda: verdicts.similarity(
            profile_similarity(distances, design, **chance),
            *recognition(distances, design).mean(axis=1),
        ),
    )


def _project(found: Findings, distances: np.ndarray) -> None:
    study, layout, design = found.study, found.study.layout, found.study.layout.design
    first_qc = len(layout.profile_of_run)
    scores, shares = principal_components(study.compared(), study.runs[first_qc:, study.comparable])
    own, nearest, other = neighbours(distances, design)
    profiles = pd.DataFrame(
        {
            "sample": [layout.samples[each] for each in design.sample],
            "session": [layout.sessions[each] for each in design.session],
            "class": [layout.sample_classes[each] for each in design.sample],
            "qc": False,
        }
    )
    qc = study.run_table[first_qc:]
    qc = pd.DataFrame(
        {"sample": qc["measurement"], "session": qc["session"], "class": "", "qc": True}
    )
    found.facts["pca_shares"] = shares.tolist()
    found.tables["pca"] = pd.concat([profiles, qc], ignore_index=True).assign(
        pc1=scores[:, 0],
        pc2=scores[:, 1],
        own_distance=pd.Series(own),
        nearest_other=[layout.samples[int(n)] if n >= 0 else "" for n in nearest] + [""] * len(qc),
        other_distance=pd.Series(other),
    )


def _quality_controls(found: Findings, distance: Distance) -> None:
    """QC runs are of one material, so they show session effects even where no sample repeats."""
    study, first = found.study, len(found.study.layout.profile_of_run)
    runs, sessions = (
        study.runs[first:, study.comparable],
        study.run_table["session"].to_numpy(str)[first:],
    )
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
