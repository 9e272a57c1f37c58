"""A table's lists: its columns or the means of its conditions, perhaps against their median."""

import numpy as np

from reproscope.compute.rankings.conditions import Units, labelled, of_contrast, units_of
from reproscope.compute.rankings.files import has_conditions
from reproscope.compute.rankings.ranked import Ranked, are_shares, direction
from reproscope.compute.rankings.specification import MAX_SEARCHED, RankedFile
from reproscope.compute.rankings.stats import profiles
from reproscope.compute.rankings.stats.moderated_t import Contrast, TwoConditions
from reproscope.compute.rankings.stats.permutation_test import Model
from reproscope.compute.rankings.titles import chosen_columns
from reproscope.data.dataset import Dataset
from reproscope.data.errors import InputError
from reproscope.data.infinities import restore_infinities
from reproscope.data.notes import Note, note
from reproscope.data.scale import to_log2
from reproscope.data.wording import count

FEWEST_ALONE = 4  # of three lists, no two can be on the same side of their own median
FEW_FOR_A_MEDIAN = 6
MAX_VALUES = 200_000_000  # held in memory at once
_SURVEYED_COLUMNS = 100
_FEWEST_FOR_T = 8  # fewer are never permuted


def of_table(file: RankedFile, dataset: Dataset, rows: np.ndarray, *, alone: bool) -> Ranked:
    """`alone` says that its lists are compared only with each other."""
    notes: list[Note] = []
    named_as, dataset = _wanted_columns(file, dataset, notes)
    if len(dataset.samples) > MAX_SEARCHED or len(dataset.samples) * len(rows) > MAX_VALUES:
        raise InputError(
            f"{dataset.name} has over {MAX_SEARCHED:,} columns or {MAX_VALUES:,} values to rank. "
            "Keep fewer of them."
        )
    dataset, values = _varying(dataset, rows, notes)
    if file.contrast:
        return of_contrast(file, file.contrast, dataset, rows, notes)

    held = _what_they_hold(dataset, named_as)
    scale = "logged" if held and file.scale == "auto" else dataset.scale.kind
    units = units_of(dataset) if has_conditions(file) else None
    names = units.conditions if units else dataset.samples
    control = len(names) > 1 and file.control == "median"
    if file.control == "auto" and not held:
        control = len(names) >= (FEWEST_ALONE if alone else 2)
    averaged = len(dataset.samples) > len(names)

    steps = [count(len(dataset.samples), "column")]
    if (control or averaged) and scale != "logged":
        totals = dataset.totals() if scale == "counts" else None
        if negative := to_log2(values.T, totals=totals, pseudocount=file.pseudocount):
            template = "{n:#negative value} taken as 0 before logs."
            notes.append(note("scale", template, file=dataset.name, n=negative))
        unit = "counts per million" if scale == "counts" else "value"
        steps.append(f"taken as log2({unit} + {file.pseudocount:g})")
    elif control:
        steps.append("taken as logged already")
    if averaged:
        steps.append(f"averaged into {count(len(names), 'condition')}")
    if control:
        steps.append("ranked by log fold change against each row's median in this file")
    else:
        steps.append("ranked with no control" + _why_no_control(file, held))
    if control and alone and len(names) < FEW_FOR_A_MEDIAN:
        template = (
            "The median of only {n} lists takes away whatever most of them have in common. To "
            "compare them as they are, set the control to none."
        )
        notes.append(note("method", template, caution=True, n=len(names)))

    lowest = file.top == "lowest" or (file.top == "auto" and held in ("ranks", "p values"))
    ranking, model = profiles.Ranking(control, scale != "logged", lowest), None
    if units:
        notes += units.notes
        each = profiles.group_means(values, units.of_sample[None])[0]
        values = profiles.group_means(each, units.condition[None])[0]
        model = _model(each, units, ranking)
    scores = ranking.scores(values)
    return Ranked(
        file=dataset.name,
        names=names,
        scores=profiles.rounded(scores, like=values) if control or averaged else scores,
        how=", ".join([*steps, direction(lowest)]),
        has_values=control or held != "ranks",
        are_levels=not (control or held),
        control=f"{file.source.sha256}{file.where}{names}" if control else "",
        model=model if averaged else None,
        samples=dataset if units else None,
        notes=notes,
    )


def _model(values: np.ndarray, units: Units, ranking: profiles.Ranking) -> Model:
    design = units.condition, units.blocks
    if not (ranking.control and len(units.conditions) == 2 and len(values) >= _FEWEST_FOR_T):
        return profiles.ConditionMeans(values.astype(np.float32), *design, ranking)
    finite = np.where(np.isinf(values), np.nan, values)
    contrast = Contrast.fit(finite, *design, np.empty((len(values), 0)))
    return TwoConditions(contrast, *design, np.array([1, -1] if ranking.lowest_first else [-1, 1]))


def _wanted_columns(
    file: RankedFile, dataset: Dataset, notes: list[Note]
) -> tuple[str | None, Dataset]:
    """What they are named as; and in the order of their names, so that the file's cannot matter."""
    dataset = dataset.subset(np.argsort(np.array(dataset.samples, object), kind="stable"))
    named_as, chosen = chosen_columns(dataset.samples)
    if has_conditions(file):
        return named_as, labelled(dataset, notes)
    if len(chosen) == len(dataset.samples):
        return named_as, dataset
    if file.source.options.sample_columns:
        return None, dataset
    template = (
        "{names:#column} left out for not holding {kind} ({names:&3}). To choose others, set "
        "sample_columns."
    )
    others = np.delete(np.array(dataset.samples, object), chosen)
    notes.append(note("layout", template, file=dataset.name, names=others, kind=named_as))
    return named_as, dataset.subset(np.array(chosen))


def _varying(dataset: Dataset, rows: np.ndarray, notes: list[Note]) -> tuple[Dataset, np.ndarray]:
    """And its columns × rows. Against a median, a constant column would seem to rank something."""
    values = _values(dataset, rows)
    varies = np.fmax.reduce(values, axis=1) > np.fmin.reduce(values, axis=1)
    if varies.all() or not varies.any():
        return dataset, values
    template = "{names:#column} left out for having one value, or none, throughout: {names:&3}."
    names = np.array(dataset.samples, object)[~varies]
    notes.append(note("values", template, file=dataset.name, names=names))
    return dataset.subset(varies), values[varies]


def _values(dataset: Dataset, rows: np.ndarray | None = None) -> np.ndarray:
    values = np.ascontiguousarray(dataset.values(rows).T)
    restore_infinities(values)
    return values


def _what_they_hold(dataset: Dataset, named_as: str | None) -> str | None:
    """None for profiles."""
    step = 1 + len(dataset.samples) // _SURVEYED_COLUMNS
    values = _values(dataset.subset(np.arange(0, len(dataset.samples), step)))
    if profiles.are_ranks(values):
        return "ranks"
    if named_as == "p values" and not are_shares(values):
        return "scores"  # such as −log10 p
    changes = profiles.are_signatures(values).any() or profiles.are_contrasts(values)
    return named_as or ("changes" if changes else None)


def _why_no_control(file: RankedFile, held: str | None) -> str:
    if file.control == "none":
        return ""
    if file.control == "median" or not held:
        return " (there are too few for a median)"
    return f" (they look like {held}{', having both signs' if held == 'changes' else ''})"
