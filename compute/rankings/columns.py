"""One file's lists: their names, the scores that rank them, and how those were made."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from reproscope.compute.core.specification import Context
from reproscope.compute.rankings.specification import MAX_LISTS, RankedFile
from reproscope.compute.rankings.stats import profiles
from reproscope.compute.rankings.titles import chosen_columns
from reproscope.data.content import Matrix, RankedList, optional_sheet
from reproscope.data.errors import InputError
from reproscope.data.infinities import restore_infinities
from reproscope.data.samples import annotate, condition_column, conditions_from_names, unify_labels
from reproscope.data.wording import count, listing, stem

FEWEST_ALONE = 4  # of three lists, no two can be on the same side of their own median
FEW_FOR_A_MEDIAN = 6
MAX_VALUES = 200_000_000  # held in memory at once


@dataclass(kw_only=True, eq=False)
class Columns:
    file: str
    names: list[str]
    items: list[str]
    scores: np.ndarray  # lists × items; the highest is the top
    how: str
    has_values: bool = True  # False where the scores only stand for an order
    are_levels: bool = False  # amounts, such as expression, and not changes
    control: str = ""  # the same for lists that were set against the same median
    account: list[str] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)


def columns_of(
    file: RankedFile,
    content: Matrix | RankedList,
    rows: dict[str, int],
    context: Context,
    *,
    alone: bool,
) -> Columns:
    """`rows` gives each item's row; `alone` says that the lists are compared only to each other."""
    items = sorted(rows)
    at = np.array([rows[item] for item in items], int)
    if isinstance(content, RankedList):
        return _of_list(file, content, items, at)
    name = file.source.name
    groups, named_as, account = _groups(file, content, context)
    used = [column for group in groups.values() for column in group]
    _check_size(name, len(groups), len(used), len(items))
    values = np.ascontiguousarray(content.values[np.ix_(at, np.array(used))].T)
    restore_infinities(values)

    held = _what_they_hold(values, named_as)
    control = len(groups) > 1 and file.control == "median"
    if file.control == "auto" and not held:
        control = len(groups) >= (FEWEST_ALONE if alone else 2)
    scale: str = file.scale
    if scale == "auto":
        scale = "logged" if held else profiles.scale_of(values)

    steps, cautions = [], []
    averaged = len(used) > len(groups)
    if (control or averaged) and scale != "logged":
        if negative := int((values < 0).sum()):
            account.append(f"{name}: {count(negative, 'negative value')} taken as 0 before logs.")
        values = profiles.per_million(values) if scale == "counts" else values
        values = profiles.logged(values, file.pseudocount)
        unit = "counts per million" if scale == "counts" else "value"
        steps.append(f"taken as log2({unit} + {file.pseudocount:g})")
    elif control:
        steps.append("taken as logged already")
    if averaged:
        parts = np.split(values, np.cumsum([len(group) for group in groups.values()])[:-1])
        values = np.array([profiles.mean_of(part) for part in parts])
        steps.append(f"averaged into {count(len(groups), 'condition')}")
    if control:
        values = profiles.against_median(values, were_unlogged=scale != "logged")
        steps.append("ranked by log fold change against each row's median in this file")
        if alone and len(groups) < FEW_FOR_A_MEDIAN:
            cautions.append(
                f"The median of only {len(groups)} lists takes away whatever most of them have in "
                "common. To compare them as they are, set the control to none."
            )
    else:
        steps.append("ranked with no control" + _why_no_control(file, held))
    lowest = file.top == "lowest" or (file.top == "auto" and held in ("ranks", "p values"))
    return Columns(
        file=name,
        names=list(groups),
        items=items,
        scores=-values if lowest else values,
        how=f"{count(len(used), 'column')}, {', '.join(steps)}, {_direction(lowest)}",
        has_values=control or held != "ranks",
        are_levels=not (control or held),
        control=f"{file.source.sha256}{list(groups)}" if control else "",
        account=account,
        cautions=cautions,
    )


def _of_list(file: RankedFile, content: RankedList, items: list[str], at: np.ndarray) -> Columns:
    column, lowest = content.score_column, file.top == "lowest"
    name, cautions, are_levels = file.source.name, [], False
    if column is None:
        scores = -at.astype(float)
        how = f"names in their own order, from the {'last' if lowest else 'first'} line"
        if any(content.features == sorted(content.features, key=key) for key in (str, str.lower)):
            cautions.append(
                f"The names in {name} are in alphabetical order. Is that their ranking?"
            )
    else:
        scores = content.scores[column].to_numpy(float)[at]
        named_as, _ = chosen_columns([column])
        are_levels = not named_as and not (scores < 0).any()
        lowest |= file.top == "auto" and named_as == "p values" and _are_shares(scores)
        how = f"ranked by {column}, {_direction(lowest)}"
    if file.control == "median":
        how += ", with no control (one list has no median)"
    return Columns(
        file=name,
        names=[stem(name)],
        items=items,
        scores=(-scores if lowest else scores)[None],
        how=how,
        has_values=column is not None,
        are_levels=are_levels,
        cautions=cautions,
    )


def _what_they_hold(values: np.ndarray, named_as: str | None) -> str | None:
    """None for profiles."""
    if profiles.are_ranks(values):
        return "ranks"
    if named_as == "p values" and not _are_shares(values):
        return "scores"  # such as −log10 p
    return named_as or ("changes" if profiles.are_contrasts(values) else None)


def _are_shares(values: np.ndarray) -> bool:
    return not ((values < 0) | (values > 1)).any()


def _direction(lowest: bool) -> str:
    return "lowest first" if lowest else "highest first"


def _why_no_control(file: RankedFile, held: str | None) -> str:
    if file.control == "none":
        return ""
    if file.control == "median" or not held:
        return " (there are too few for a median)"
    return f" (they look like {held}{', having both signs' if held == 'changes' else ''})"


def _groups(
    file: RankedFile, matrix: Matrix, context: Context
) -> tuple[dict[str, list[int]], str | None, list[str]]:
    """Each list's columns, by name so that order cannot matter; and what they are named as."""
    named_as, chosen = chosen_columns(matrix.samples)
    labels, account = pd.Series(matrix.samples), []
    if file.replicates == "separate" and len(chosen) < len(labels):
        if file.source.options.sample_columns:
            named_as = None
        else:
            others = sorted(labels.drop(chosen))
            account.append(
                f"{file.source.name}: {count(len(others), 'column')} left out for not holding "
                f"{named_as} ({listing(others, 3)}). To choose others, set sample_columns."
            )
            labels = labels[chosen]
    elif file.replicates == "by name":
        labels, account = unify_labels(
            pd.Series(conditions_from_names(matrix.samples), name="name")
        )
    elif file.replicates == "by sheet":
        labels, account = _conditions(file, matrix, context)
    groups: dict[str, list[int]] = {}
    for label, _, column in sorted((v, matrix.samples[k], k) for k, v in labels.items()):
        groups.setdefault(label, []).append(column)
    if file.replicates != "separate":
        if unlabelled := groups.pop("", []):
            left_out = count(len(unlabelled), "sample")
            account.append(f"{file.source.name}: {left_out} left out for having no condition.")
        sizes = listing((f"{label} ({len(group)})" for label, group in groups.items()), 12)
        account.append(f"{file.source.name}: samples averaged by condition: {sizes}.")
    return groups, named_as, account


def _conditions(file: RankedFile, matrix: Matrix, context: Context) -> tuple[pd.Series, list[str]]:
    sheet = optional_sheet(file.samples, context.load)
    sheet_name = (file.samples or file.source).name
    found = annotate(matrix, sheet, matrix_name=file.source.name, sheet_name=sheet_name)
    column = condition_column(found, file.condition, sheet_name=sheet_name)
    labels, account = unify_labels(found.table[column])
    if (labels == "").all():
        raise InputError(f"Column {column} of {sheet_name} is empty. Choose another condition.")
    return labels, found.account + account


def _check_size(name: str, lists: int, columns: int, items: int) -> None:
    if lists > MAX_LISTS:
        raise InputError(
            f"{name} would give {lists:,} lists, and a side takes up to {MAX_LISTS:,}. "
            "Average its replicates by condition, or keep fewer columns."
        )
    if columns * items > MAX_VALUES:
        raise InputError(f"{name} has over {MAX_VALUES:,} values to rank. Keep fewer of them.")
