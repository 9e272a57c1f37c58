"""What one file gives: its lists, the scores that rank them, and how those were made."""

from dataclasses import dataclass, field

import numpy as np

from reproscope.compute.rankings.files import Part
from reproscope.compute.rankings.stats.permutation_test import Model
from reproscope.compute.rankings.titles import chosen_columns
from reproscope.data.content import RankedList
from reproscope.data.dataset import Dataset
from reproscope.data.notes import Note, note
from reproscope.data.reading import names
from reproscope.data.reading.scores import SIGNED_P
from reproscope.data.wording import stem

_LEAST_LARGEST_P = 0.5  # a table with no larger p was cut down to its significant rows


@dataclass(kw_only=True, eq=False)
class Ranked:
    file: str
    names: list[str]
    scores: np.ndarray  # lists × items; the highest is the top
    how: str
    has_values: bool = True  # False where the scores only stand for an order
    are_levels: bool = False  # amounts, such as expression, and not changes
    control: str = ""  # the same for lists that were set against the same median
    model: Model | None = None  # makes the lists again from permuted samples
    samples: Dataset | None = None  # those that went into its conditions
    evidence: np.ndarray | None = None  # of a single list: −log10 p, with the sign of the change
    effects: np.ndarray | None = None  # and that change
    effect_name: str = ""
    notes: list[Note] = field(default_factory=list)


def of_list(part: Part, content: RankedList, rows: np.ndarray) -> Ranked:
    column, top = content.score_column, part.file.top
    lowest, notes, are_levels, named_as = top == "lowest", [], False, None
    if column is None:
        scores = -rows.astype(float)
        how = f"names in their own order, from the {'last' if lowest else 'first'} line"
        if any(content.features == sorted(content.features, key=key) for key in (str, str.lower)):
            template = "The names in {name} are in alphabetical order. Is that their ranking?"
            notes.append(note("ranking", template, caution=True, name=part.name))
    else:
        whole = content.scores[column].to_numpy(float)
        named_as, _ = chosen_columns([column])
        scores, are_levels = whole[rows], not named_as and not (whole < 0).any()
        lowest |= top == "auto" and named_as == "p values" and are_shares(whole)
        how = f"ranked by {column}, {direction(lowest)}"
    if part.file.control == "median":
        how += ", with no control (one list has no median)"
    ranked = Ranked(
        file=part.name,
        names=[part.title or stem(part.name)],
        scores=(-scores if lowest else scores)[None],
        how=how,
        has_values=column is not None,
        are_levels=are_levels,
        notes=notes,
    )
    if SIGNED_P in content.scores:
        _add_tests(ranked, content, rows, -1 if lowest and named_as != "p values" else 1)
    return ranked


def are_shares(values: np.ndarray) -> bool:
    return not ((values < 0) | (values > 1)).any()


def direction(lowest: bool) -> str:
    return "lowest first" if lowest else "highest first"


def _add_tests(ranked: Ranked, content: RankedList, rows: np.ndarray, sign: int) -> None:
    evidence = content.scores[SIGNED_P]
    if not 10 ** -evidence.abs().min() >= _LEAST_LARGEST_P:
        template = (
            "It seems to hold only its significant rows, so its p values cannot show what "
            "replicates. Give the whole table."
        )
        ranked.notes.append(note("method", template, file=ranked.file))
        return
    tests = (names.names_fold_change, names.names_signed_statistic)
    ranked.effect_name = next((c for test in tests for c in content.scores if test(c)), SIGNED_P)
    effects = content.scores[ranked.effect_name]
    if not (effects < 0).any() and (evidence < 0).any():  # a ratio
        effects = np.log2(effects.where(effects > 0))
        ranked.effect_name = f"log2 {ranked.effect_name}"
    ranked.evidence, ranked.effects = (sign * c.to_numpy(float)[rows] for c in (evidence, effects))
