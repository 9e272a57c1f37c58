"""The study's design with its names: who was measured when, and which classes are compared."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from reproscope.compute.sessions.preparation.names import natural_order, positions, session_order
from reproscope.compute.sessions.stats.design import NO_CLASS, Design, Unanswerable
from reproscope.compute.sessions.stats.splits import session_samples
from reproscope.data.errors import InputError
from reproscope.data.spelling import label_key
from reproscope.data.wording import count, listing

_CONFOUNDED = 0.5  # the gap between two sessions' shares of a class


@dataclass(frozen=True, kw_only=True, eq=False)
class Layout:
    design: Design
    profile_of_run: np.ndarray  # for the runs that are not QC, which come first
    samples: list[str]
    sessions: list[str]
    sample_classes: list[str]  # "" for none
    qc_runs: list[int]  # by session
    contrast: tuple[str, ...]  # two classes, or none
    no_contrast: str  # why Tests 3 and 4 lack one

    def facts(self) -> dict[str, Any]:
        design = self.design
        runs = np.zeros(design.grid.shape, int)
        runs[design.sample, design.session] = np.bincount(self.profile_of_run)
        return {
            "samples": self.samples,
            "sessions": self.sessions,
            "sample_classes": self.sample_classes,
            "contrast": list(self.contrast),
            "qc_runs": self.qc_runs,
            "runs": runs.tolist(),
        }

    def describe(self) -> list[str]:
        design = self.design
        profiles, runs = len(design.sample), len(self.profile_of_run)
        lines = [
            f"{count(design.n_samples, 'sample')} in {count(design.n_sessions, 'session')}: "
            f"{profiles:,} of the {design.grid.size:,} combinations were measured, and "
            f"{count(int((design.repeats > 1).sum()), 'sample')} more than once."
        ]
        if runs > profiles:
            lines.append(
                f"Technical replicates were averaged: {count(runs, 'measurement')} "
                f"became {count(profiles, 'profile')}."
            )
        if self.contrast:
            sides = [f"{name} ({self.sample_classes.count(name):,})" for name in self.contrast]
            others = int((design.classes == NO_CLASS).sum())
            rest = f", without {count(others, 'sample')} of another class or none" * bool(others)
            lines.append(f"Tests 3 and 4 compare {' with '.join(sides)}{rest}.")
        return lines

    def warnings(self) -> list[str]:
        """What the design cannot answer, or answers at a risk."""
        tests = "No test can"
        try:
            self.design.require_repeats()
            tests = "Tests 3 and 4 cannot"
            if not self.contrast:
                raise Unanswerable(self.no_contrast)
            session_samples(self.design, repeated_only=False)
            tests = "Test 4 cannot"
            session_samples(self.design, repeated_only=True)
            lacking = ""
        except Unanswerable as reason:
            lacking = f"{tests} be answered: {reason}."
        return [warning for warning in (lacking, self.confounding()) if warning]

    def confounding(self) -> str:
        """A warning where sessions hold very different shares of the classes; otherwise ""."""
        classes = self.design.classes[self.design.sample]
        first, second = (
            np.bincount(self.design.session[classes == side], minlength=len(self.sessions))
            for side in (0, 1)
        )
        filled = np.flatnonzero(first + second >= 3)
        shares = first[filled] / (first + second)[filled]
        if not len(filled) or np.ptp(shares) < _CONFOUNDED:
            return ""
        most, least = (self.sessions[filled[at]] for at in (shares.argmax(), shares.argmin()))
        return (
            f"Class is confounded with session: {self.contrast[0]} makes up {shares.max():.0%} of "
            f"{most} but {shares.min():.0%} of {least}. A session effect can then pass for a "
            "difference between the classes, and flatter the mixed sessions in Tests 3 and 4."
        )


def lay_out(table: pd.DataFrame, contrast: tuple[str, str] | None) -> Layout:
    runs = table[~table["qc"]]
    samples, sessions = natural_order(runs["sample"]), session_order(runs["session"])
    sample, session = positions(runs["sample"], samples), positions(runs["session"], sessions)
    cells, profile_of_run = np.unique(sample * len(sessions) + session, return_inverse=True)
    named = runs.loc[runs["class"] != "", ["sample", "class"]].drop_duplicates()
    class_of = dict(zip(named["sample"], named["class"], strict=True))
    sample_classes = [class_of.get(name, "") for name in samples]
    chosen, why_not = _choose_contrast(named, contrast)
    classes = [chosen.index(name) if name in chosen else NO_CLASS for name in sample_classes]
    return Layout(
        design=Design(*np.divmod(cells, len(sessions)), np.array(classes)),
        profile_of_run=profile_of_run,
        samples=samples,
        sessions=sessions,
        sample_classes=sample_classes,
        qc_runs=[int((table["qc"] & (table["session"] == name)).sum()) for name in sessions],
        contrast=chosen,
        no_contrast=why_not,
    )


def _choose_contrast(
    named: pd.DataFrame, contrast: tuple[str, str] | None
) -> tuple[tuple[str, ...], str]:
    classes = natural_order(named["class"])
    by_key = {label_key(name): name for name in classes}
    if contrast and len(set(map(label_key, contrast)) & by_key.keys()) < 2:
        raise InputError(
            f"The contrast is {listing(contrast)}, but it must name two different classes of the "
            f"sheet, which has {listing(classes, 20) or 'none'}."
        )
    if contrast:
        return tuple(natural_order(by_key[label_key(name)] for name in contrast)), ""
    if len(classes) > 2:
        return (
            (),
            f"there are {len(classes):,} classes ({listing(classes)}); choose two as the contrast",
        )
    if len(classes) == 2:
        return tuple(classes), ""
    return (), "all samples are in one class" if classes else "the samples have no classes"
