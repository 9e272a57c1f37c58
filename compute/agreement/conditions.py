"""Pairs the studies' conditions, and decides which have enough samples to compare."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from reproscope.compute.agreement.options import MAX_CONDITIONS
from reproscope.compute.agreement.samples import Samples
from reproscope.compute.agreement.specification import Agreement, Study
from reproscope.compute.agreement.stats.networks import (
    FEWEST_SAMPLES,
    SPARE_SAMPLES,
    covariate_basis,
)
from reproscope.data.errors import InputError
from reproscope.data.notes import Note, note
from reproscope.data.spelling import label_key, loose_key
from reproscope.data.wording import count, listing


@dataclass(frozen=True)
class Conditions:
    labels: list[list[str]]  # for each condition, its name in each study
    notes: list[Note]

    @property
    def names(self) -> list[str]:
        return [labels[0] for labels in self.labels]


def namesake(label: str, labels: Sequence[str]) -> str | None:
    """The one of `labels` with this name, in any case, spacing or punctuation."""
    for strictness, key in enumerate(_keys(label)):
        hits = [other for other in labels if _keys(other)[strictness] == key]
        if len(hits) == 1:
            return hits[0]
    return None


def pair_conditions(specification: Agreement, samples: Sequence[Samples]) -> Conditions:
    studies = specification.studies
    own = [sorted(set(study.conditions)) for study in samples]
    wanted = sorted({_named(name, own[0], studies[0]) for name in specification.conditions})
    partners = [
        _partners(own[0], wanted or own[0], labels, studies[0], study)
        for labels, study in zip(own, studies, strict=True)
    ]
    paired = [
        [found[name] for found in partners]
        for name in wanted or own[0]
        if all(name in found for found in partners)
    ]
    notes = []
    for n, study in enumerate(studies):
        if unused := sorted(set(own[n]) - {labels[n] for labels in paired}):
            lost = np.isin(samples[n].conditions, unused).sum()
            template = "{unused:#condition} ({unused:&}; {n:#sample}) left out as "
            template += "not chosen, or " * bool(wanted) + "not in every study."
            notes.append(note("samples", template, file=study.name, unused=unused, n=lost))
    if len(paired) < 2:
        have = (f"{s.name} has {listing(o) or 'none'}" for s, o in zip(studies, own, strict=True))
        raise InputError(
            "λ needs at least two conditions in every study, and "
            f"{count(len(paired), 'condition')} could be paired: {'; '.join(have)}. Check the "
            "condition column, or pair differently named conditions by hand: under Conditions "
            "in the form, or with --pair-b."
        )
    shortfalls = [_shortfall(labels, studies, samples) for labels in paired]
    kept = [labels for labels, short in zip(paired, shortfalls, strict=True) if not short]
    if len(kept) < 2:
        raise InputError(
            "Fewer than two conditions have enough samples: "
            f"{listing(filter(None, shortfalls), 3)}. A network needs {FEWEST_SAMPLES} samples, "
            f"and {SPARE_SAMPLES} more than its covariate columns. Add samples, merge conditions "
            "or drop covariates."
        )
    if len(kept) > MAX_CONDITIONS:
        raise InputError(
            f"The studies share {len(kept):,} conditions; the limit is {MAX_CONDITIONS}. "
            "Check the condition column, or choose some of them."
        )
    template = "Left out for too few samples: {short}."
    notes += [note("samples", template, short=short) for short in shortfalls if short]
    if renamed := [" = ".join(labels) for labels in kept if len(set(labels)) > 1]:
        template = "Conditions paired across different names: {pairs:&20}."
        notes.append(note("samples", template, pairs=renamed))
    return Conditions(kept, notes)


@lru_cache(4096)
def _keys(label: str) -> tuple[str, str, str]:
    """From strict to loose."""
    return label, label_key(label), loose_key(label)


def _named(name: str, labels: list[str], study: Study) -> str:
    if (found := namesake(name, labels)) is None:
        raise InputError(
            f"{study.name} has no condition called {name}. It has {listing(labels, 30)}."
        )
    return found


def _partners(
    first: list[str], wanted: list[str], own: list[str], first_study: Study, study: Study
) -> dict[str, str]:
    """Each wanted condition of the first study -> this one's."""
    found: dict[str, str] = {}
    for a, b in study.paired:
        name, partner = _named(a, first, first_study), _named(b, own, study)
        if found.setdefault(name, partner) != partner:
            raise InputError(
                f"Condition {name} of {first_study.name} is paired twice: with "
                f"{found[name]} and with {partner}. Give it one partner."
            )
    for name in first:
        if (match := namesake(name, own)) and namesake(match, first) == name:
            found.setdefault(name, match)
    found = {name: found[name] for name in wanted if name in found}
    for partner in own:
        if len(rivals := [name for name in found if found[name] == partner]) > 1:
            raise InputError(
                f"Condition {partner} of {study.name} is paired twice: with "
                f"{listing(rivals)} of {first_study.name}. Give each its own partner, or "
                "leave one out: under Compare only these in the form, or with --conditions."
            )
    return found


def _shortfall(labels: list[str], studies: Sequence[Study], samples: Sequence[Samples]) -> str:
    for label, study, own in zip(labels, studies, samples, strict=True):
        inside = own.conditions == label
        needed = max(
            FEWEST_SAMPLES, len(covariate_basis(own.covariates[:, inside], False)) + SPARE_SAMPLES
        )
        if inside.sum() < needed:
            return f"{label} has {inside.sum()} of the {needed} needed in {study.name}"
    return ""
