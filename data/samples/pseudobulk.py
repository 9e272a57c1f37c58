"""Decides which cells are summed into one sample: those of one type and one donor."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from reproscope.data.dataset_source import DatasetSource, Role
from reproscope.data.errors import InputError
from reproscope.data.notes import Note, note
from reproscope.data.samples.annotations import Annotations
from reproscope.data.samples.cells import KEY
from reproscope.data.samples.roles import find_column, guess_library, guess_role

FEWEST_CELLS = 10  # in a sum; fewer give mostly zeros
_POOLS = 20  # of each condition where there are no donors, so that there is something to resample
_AMPLE_POOLS, _MOST_POOLS = 1_200, 2_000  # of all conditions together
_SUMMED_BY: tuple[Role, ...] = ("condition", "cell_type", "group", "sample", "donor", "session")


@dataclass(frozen=True, eq=False)
class Grouping:
    groups: np.ndarray  # for each row of the cells' table, its sample; -1 if it is left out
    sheet: pd.DataFrame  # a row for each sample, with whatever all of its cells have in common
    roles: dict[Role, str]
    notes: list[Note]


def roles_of_cells(source: DatasetSource, table: pd.DataFrame) -> DatasetSource:
    """Cells are compared by type unless the user says otherwise, and their donor always counts."""
    chosen, facts = source.roles, table.drop(columns=KEY)
    name = source.sheet.name if source.sheet else source.files
    condition = chosen.condition and find_column(table, chosen.condition, sheet_name=name)
    cell_type = chosen.cell_type
    if cell_type is None:  # a second set of clusters would only cut the first into crumbs
        cell_type = condition and guess_role("cell_type", table[[condition]])
        cell_type = cell_type or guess_role("cell_type", facts) or ""
    if condition is None and cell_type:
        cell_type = find_column(table, cell_type, sheet_name=name)
        part = [c for c, _ in source.where if find_column(table, c, sheet_name=name) == cell_type]
        condition = cell_type if len(part) != 1 and table[cell_type].nunique() > 1 else None
    donor = chosen.donor
    if donor is None:
        facts = facts.drop(columns=[condition, cell_type], errors="ignore")
        donor = guess_role("donor", facts) or guess_library(facts)
    roles = {"condition": condition, "cell_type": cell_type, "donor": donor}
    roles["sample"] = chosen.sample or ""
    return source.model_copy(update={"roles": chosen.model_copy(update=roles)})


def group_cells(
    found: Annotations, files: np.ndarray, wanted: Collection[Role], replicates: int, name: str
) -> Grouping:
    """`files` numbers each cell's file. No sum spans two, whose features may differ."""
    table, roles, notes = found.table, dict(found.roles), []
    if "donor" not in roles and len(np.unique(files)) > 1 and "session" not in wanted:
        roles["donor"] = found.added[0]
    if "donor" in roles and table[roles["donor"]].nunique() < 2:
        del roles["donor"]
    by = list(dict.fromkeys(roles[role] for role in _SUMMED_BY if role in roles))
    keys = [pd.Series(files, table.index), *(table[column] for column in by)]
    groups = table.groupby(keys, observed=True, sort=False).ngroup().to_numpy(copy=True)

    def say(template: str, caution: bool = False, **facts: object) -> None:
        notes.append(note("cells", template, file=name, caution=caution, **facts))

    if column := roles.get("condition") or roles.get("cell_type"):
        groups[unlabelled := (table[column] == "").to_numpy()] = -1
        if unlabelled.all():
            raise InputError(f"Column {column} of {found.name} is empty. Choose another.")
        if unlabelled.any():
            say("{n:#cell} left out for having no {column}.", n=unlabelled.sum(), column=column)
    small = (groups >= 0) & (np.bincount(groups + 1)[groups + 1] < FEWEST_CELLS)
    if 0 < small.sum() < np.sum(groups >= 0) / 2:
        say(
            "{n:#cell} left out, in {sums:#group} of fewer than {fewest} ({names:&3}).",
            n=small.sum(),
            sums=len(np.unique(groups[small])),
            fewest=FEWEST_CELLS,
            names=sorted(_names(table[small].drop_duplicates(by), by))[:100],
        )
        groups[small] = -1
    kept = np.flatnonzero(groups >= 0)
    table, files, sums = table.iloc[kept], files[kept], pd.factorize(groups[kept])[0]

    lone = "condition" in wanted and "donor" not in roles
    conditions = table[roles["condition"]] if "condition" in wanted and "condition" in roles else ""
    pools = _pools(table[KEY], sums, conditions, replicates, lone=lone)
    sums = pd.factorize(sums * (pools.max() + 1) + pools)[0]
    sheet, order = _sheet(table, sums, by, files, pools, found.added[:1] if files.any() else [])
    groups[kept] = np.argsort(order)[sums]
    say(
        "{n:#cell} became {sums:#pseudobulk sample}" + (", by {by:&}." if by else "."),
        n=len(kept),
        sums=len(sheet),
        by=by,
    )
    if pools.any() and "donor" in roles:
        say(
            "With so few donors, each one's cells were dealt at random into pools. Resampling "
            "keeps a donor's pools together."
        )
    elif pools.any():
        say(
            "With no donors to compare, cells were dealt at random into pools. These are no "
            "biological replicates: p and intervals speak of these cells alone.",
            caution=True,
        )
    if "sample" in wanted and "sample" not in roles:
        _name_what_recurs(sheet, roles)
    return Grouping(groups, sheet, {r: c for r, c in roles.items() if c in sheet}, notes)


def _name_what_recurs(sheet: pd.DataFrame, roles: dict[Role, str]) -> None:
    """Gives the role of sample to one donor's cells of one type, if sessions share donors.

    Where each session has donors of its own, as in most atlases, only the cell type recurs.
    """
    parts = [roles[role] for role in ("cell_type", "donor") if role in roles]
    parts = [column for column in parts if sheet[column].nunique() > 1] or parts
    if len(parts) > 1 and not sheet.duplicated(parts).any():
        parts.pop()
    if parts:
        sample = roles["sample"] = " + ".join(parts)
        sheet[sample] = _names(sheet, parts)
        if "group" in roles and sheet.groupby(sample)[roles["group"]].nunique().max() > 1:
            del roles["group"]


def _pools(
    cells: pd.Series, sums: np.ndarray, conditions: pd.Series | str, replicates: int, *, lone: bool
) -> np.ndarray:
    """Each cell's pool within its sum, counted from 1; 0 where sums are left whole."""
    frame = pd.DataFrame({"sum": sums, "condition": conditions}, cells.index)
    per_condition = frame.groupby("condition", observed=True)["sum"].nunique()
    # All conditions are treated alike, or their samples would differ in noise.
    if not lone and (replicates < 2 or per_condition.median() >= replicates / 3):
        return np.zeros(len(sums), int)
    # A pool's size does not sharpen a correlation, but their number does.
    afforded = min(_AMPLE_POOLS // len(per_condition), 200) if replicates > 1 else _POOLS
    wanted = min(max(replicates, afforded), max(2, _MOST_POOLS // len(per_condition)))
    asked = -(-wanted // frame["condition"].map(per_condition).to_numpy(int))
    allowed = np.clip(np.bincount(sums)[sums] // FEWEST_CELLS, 1, asked)
    # Dealt by a hash of their names, so that neither a seed nor the file's order can matter.
    frame["hash"] = pd.util.hash_array(cells.to_numpy(object), categorize=False)
    turns = frame.sort_values("hash", kind="stable").groupby("sum").cumcount().sort_index()
    return (1 + turns.to_numpy() % allowed) * (allowed > 1).any()


def _sheet(
    table: pd.DataFrame,
    sums: np.ndarray,
    by: list[str],
    files: np.ndarray,
    pools: np.ndarray,
    file_column: list[str],
) -> tuple[pd.DataFrame, np.ndarray]:
    """In the order of files and then of names; and which sum each row is."""
    first = np.unique(sums, return_index=True)[1]
    coded = ((column, pd.factorize(table[column])[0]) for column in table.columns.drop(KEY))
    common = [column for column, codes in coded if (codes[first][sums] == codes).all()]
    sheet = table[common].iloc[first].astype("str").reset_index(drop=True)
    names = pd.Series(_names(sheet, list(dict.fromkeys([*by, *file_column]))))
    order = np.lexsort([pools[first], names.to_numpy(str), files[first]])
    if pools.any():
        names += [f", pool {pool}" for pool in pools[first]]
    repeats = names.groupby(names).cumcount()
    names = names.where(repeats == 0, names + " (" + (repeats + 1).astype("str") + ")")
    sheet = sheet.drop(columns=["pseudobulk", "cells"], errors="ignore")
    sheet.insert(0, "pseudobulk", names)
    sheet["cells"] = np.bincount(sums).astype(str)
    return sheet.iloc[order].reset_index(drop=True), order


def _names(table: pd.DataFrame, columns: list[str]) -> list[str]:
    rows = table[columns].to_numpy(object)
    return [", ".join(filter(None, row)) or "all cells" for row in rows]
