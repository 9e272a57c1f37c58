"""What became of the inputs on their way to ranked lists."""

import numpy as np
import pandas as pd

from reproscope.compute.rankings.files import Part
from reproscope.compute.rankings.ranked import Ranked
from reproscope.compute.rankings.specification import Rankings
from reproscope.data.identifiers import Alignment
from reproscope.data.notes import Note, note
from reproscope.data.wording import listing

_MOSTLY = 0.5
_FINGERPRINT, _FEWEST_LEVELS = 500, 20


def ways(files: list[Ranked]) -> list[tuple[str, str]]:
    names: dict[str, list[str]] = {}
    for file in files:
        names.setdefault(file.how, []).append(file.file)
    return [(listing(dict.fromkeys(group), 12), how) for how, group in names.items()]


def doubts(specification: Rankings, files: list[Ranked], noun: str) -> list[Note]:
    notes = []
    for name in dict.fromkeys(file.file for file in files):
        scores = [file.scores for file in files if file.file == name]
        if missing := sum(np.isnan(each).sum() for each in scores):
            template = (
                "{n:#missing score} dropped. Each pair uses the {noun}s that both lists have."
            )
            notes.append(note("values", template, file=name, n=missing, noun=noun))
        if infinite := sum(np.isinf(each).sum() for each in scores):
            template = "{n:#infinite score} ranked at the ends."
            notes.append(note("infinity", template, file=name, n=infinite))
    levels = dict.fromkeys(file.file for file in files if file.are_levels).keys()
    changes = [file.file for file in files if file.control]
    if levels and changes:
        template = (
            "Amounts ({levels:&2}) may be meeting changes from a median ({changes:&2}). To compare "
            "amounts with amounts, set every control to none."
        )
        notes.append(note("method", template, caution=True, levels=levels, changes=changes))
    contrasts = [file for file in (*specification.a, *specification.b) if file.contrast]
    if contrasts and not any(file.model and file.effect_name for file in files):
        template = "The contrast was not used: no file is a matrix of samples."
        notes.append(note("method", template, caution=True))
    return notes


def repeated_samples(files: list[Ranked], in_a: int, alignment: Alignment) -> list[Note]:
    """Found by the order of their values, whatever their names and units."""
    items = alignment.shared[:: 1 + len(alignment.shared) // _FINGERPRINT]
    seen: dict[bytes, int] = {}
    repeated = []
    for number, (file, row_of) in enumerate(zip(files, alignment.rows, strict=True)):
        if file.samples is None or not items:
            continue
        study = number if in_a == len(files) else number >= in_a
        values = file.samples.values(np.array([row_of[item] for item in items]))
        for name, column in zip(file.samples.samples, values.T, strict=True):
            levels, order = np.unique(column, return_inverse=True)
            if len(levels) >= _FEWEST_LEVELS and seen.setdefault(order.tobytes(), study) != study:
                repeated.append(name)
    template = (
        "Both studies seem to hold the same {names:#sample} ({names:&3}). Lists that share "
        "samples agree for that reason alone, so no p here shows replication. Leave them out of "
        "one study."
    )
    return [note("samples", template, caution=True, names=repeated)] if repeated else []


def unshared(parts: list[Part], alignment: Alignment, items: list[str], noun: str) -> list[Note]:
    template = "{n:,} of its {noun}s left out, as the other files lack them ({names})."
    known = set(items)
    return [
        note(
            "identifiers", template, file=part.name, n=len(lost), noun=noun, names=listing(lost, 3)
        )
        for part, rows in zip(parts, alignment.rows, strict=True)
        if (lost := sorted(rows.keys() - known))
    ]


def ranking_notes(lists: pd.DataFrame, noun: str) -> list[Note]:
    notes = []
    if lists.signature.any():
        template = (
            "Taken as a signature of up and down: {names:&3}. Its pairs are scored unweighted, on "
            "the {noun}s that it marks as either."
        )
        notes.append(note("method", template, names=lists.list[lists.signature], noun=noun))
    for row in lists[(lists.tied_share > _MOSTLY) & (lists.effect != "")].itertuples():
        template = (
            "{share:.0%} of {name} is tied, so most of its order is random. It may rank better by "
            "{effect}."
        )
        facts = {"share": row.tied_share, "name": row.list, "effect": row.effect}
        notes.append(note("ranking", template, caution=True, **facts))
    if (tied := lists.tied_share[~lists.signature]).any():
        template = (
            "On average {mean:.1%} of a list is tied, and at most {most:.1%}. Ties are broken at "
            "random, independently for different lists."
        )
        notes.append(note("values", template, mean=np.mean(tied), most=tied.max()))
    return notes
