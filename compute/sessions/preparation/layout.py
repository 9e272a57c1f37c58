"""The study's design with its names: who was measured when, and which classes are compared."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from reproscope.compute.sessions.preparation.names import natural_order, positions, session_order
from reproscope.compute.sessions.stats.confounding import confounding
from reproscope.compute.sessions.stats.design import NO_CLASS, Design, Unanswerable
from reproscope.compute.sessions.stats.splits import session_samples
from reproscope.data.errors import InputError
from reproscope.data.notes import Note, note
from reproscope.data.spelling import label_key
from reproscope.data.wording import listing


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
            "linked": design.linked,
            "runs": runs.tolist(),
        }

    @cached_property
    def groups(self) -> np.ndarray:
        """Each sample's class as a number, of however many there are."""
        return np.unique(self.sample_classes, return_inverse=True)[1]

    @cached_property
    def accuracy_classes(self) -> tuple[str, ...]:
        """The contrast, or else the two largest classes."""
        largest = Counter(filter(None, self.sample_classes)).most_common(2)
        return self.contrast or tuple(name for name, _ in largest if len(largest) == 2)

    def notes(self) -> list[Note]:
        design = self.design
        profiles, runs = len(design.sample), len(self.profile_of_run)
        facts: dict[str, Any] = {
            "samples": design.n_samples,
            "sessions": design.n_sessions,
            "profiles": profiles,
            "runs": runs,
            "repeated": (design.repeats > 1).sum(),
            "sides": [f"{name} ({self.sample_classes.count(name):,})" for name in self.contrast],
            "others": (design.classes == NO_CLASS).sum(),
        }
        templates = [
            "{samples:#sample} in {sessions:#session} give {profiles:#profile}, with "
            "{repeated:#sample} in more than one session.",
            "Technical replicates were averaged: {runs:#measurement} became {profiles:#profile}."
            * (runs > profiles),
        ]
        if self.contrast:
            rest = ", without {others:#sample} of another class or none" * bool(facts["others"])
            templates.append("Classifiers compare {sides[0]} with {sides[1]}" + rest + ".")
        return [note("samples", template, **facts) for template in templates if template]

    def warnings(self) -> list[Note]:
        """What the design cannot answer, or answers at a risk."""
        template = "The four tests cannot be answered: {reason}."
        if self.design.n_sessions > 1:
            template += " Batches are compared instead; if samples do repeat, choose their column."
        found = [self.confounded] if self.confounded else []
        try:
            self.design.require_repeats()
            template = "Tests 3 and 4 cannot be answered: {reason}."
            if not self.contrast:
                raise Unanswerable(self.no_contrast)
            session_samples(self.design, repeated_only=False)
            template = "Test 4 cannot be answered: {reason}."
            session_samples(self.design, repeated_only=True)
        except Unanswerable as reason:
            found.insert(0, note("samples", template, caution=True, reason=str(reason)))
        return found

    @cached_property
    def confounded(self) -> Note | None:
        """A warning where sessions hold very different shares of a class."""
        names = natural_order(filter(None, self.sample_classes))
        classes = pd.Index(names).get_indexer(self.sample_classes)[self.design.sample]
        if (found := confounding(classes, self.design.session)) is None:
            return None
        group, shares = found
        most, least = np.nanargmax(shares), np.nanargmin(shares)
        return note(
            "samples",
            "Class is confounded with session: {group} makes up {shares[0]:.0%} of "
            "“{sessions[0]}” but {shares[1]:.0%} of “{sessions[1]}”. A session effect can then "
            "pass for a difference between the classes, and flatter any model.",
            caution=True,
            group=names[group],
            shares=shares[[most, least]],
            sessions=[self.sessions[most], self.sessions[least]],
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
