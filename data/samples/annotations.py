"""Gives every column of a dataset's files its row of facts, and the sheet's columns their roles."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from reproscope.data.content import Sheet
from reproscope.data.dataset_source import ROLE_NAMES, DatasetSource, Role
from reproscope.data.errors import InputError
from reproscope.data.notes import Note, note
from reproscope.data.samples import tcga
from reproscope.data.samples.files import file_labels
from reproscope.data.samples.join import join_sheet
from reproscope.data.samples.labels import unify_labels
from reproscope.data.samples.names import conditions_from_names, match_names
from reproscope.data.samples.roles import find_column, guess_column, guess_role, is_usual_class
from reproscope.data.spelling import label_key
from reproscope.data.wording import listing, shorten

_OF_THE_DESIGN: tuple[Role, ...] = ("sample", "session", "group")


@dataclass(kw_only=True, eq=False)
class Annotations:
    table: pd.DataFrame  # text, indexed by position among all the files' columns
    key: str  # the column that names them
    name: str  # of the file that the table comes from
    roles: dict[Role, str] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)
    added: list[str] = field(default_factory=list)  # columns that the sheet did not have

    def find(self, column: str) -> str:
        return find_column(self.table, column, sheet_name=self.name)


def annotate(
    source: DatasetSource,
    columns: Sequence[Sequence[str]],
    sheet: Sheet | None,
    roles: Collection[Role],
    noun: str,
    *,
    own: Sheet | None = None,
    joined: bool = False,
) -> Annotations:
    """`columns` are each file's names. Only those in the sheet and in the wanted part stay.

    A sheet that is `joined` already, or is the files' own, is indexed by position among them.
    """
    names = [name for own in columns for name in own]
    labels = file_labels([matrix.name for matrix in source.matrices])
    files = pd.Series(np.repeat(np.array(labels, dtype=object), list(map(len, columns))))
    shared = len(set(names)) < len(names)
    sheet_name = source.sheet.name if source.sheet else source.files
    if sheet is None:
        found = Annotations(table=pd.DataFrame({"sample": names}), key="sample", name=sheet_name)
    else:
        found = Annotations(table=sheet.table, key=sheet.sample_column or "", name=sheet_name)
        # Before the join, as the matrix's columns may be named after a sample and its session.
        design = [role for role in _OF_THE_DESIGN if role in roles]
        if own and source.sheet:  # a chosen column may be among the matrix's own labels
            chosen = {role: getattr(source.roles, role) for role in design}
            design = [
                r
                for r, c in chosen.items()
                if not c or guess_column(sheet.table, [c]) or not guess_column(own.table, [c])
            ]
        _choose(found, source, design)
        if source.sheet and not joined:
            lacks_session = "session" in roles and "session" not in found.roles
            by_file = "session" in roles and len(names) > len(columns) > 1
            by_own = (
                lacks_session
                and own is not None
                and bool(source.roles.session or guess_role("session", own.table))
            )
            keep = by_own or (by_file and (shared or lacks_session))
            _join(found, source, sheet, names, files if shared else None, noun, keep)
            if own and by_own:
                _add_own_labels(found, source, own, roles)
    if len(columns) > 1:
        found.added.append(column := "file" if "file" not in found.table else "file (added)")
        found.table = found.table.assign(**{column: files})
        if "session" in roles and len(names) > len(columns):
            found.roles["session"] = column if shared else found.roles.get("session", column)
    if "condition" in roles and (source.assigned or source.by_name or sheet is None):
        _conditions_without_sheet(found, source, names)
    tissue = _add_tcga_facts(found, names)
    _keep_part(found, source, noun)
    _choose(found, source, [r for r in roles if r not in found.roles and r not in _OF_THE_DESIGN])
    if tissue and source.sheet and found.roles.get("condition", tissue) != tissue:
        _keep_tumours(found, tissue, names)
    for column in dict.fromkeys(found.roles.values()):
        unified, merged = unify_labels(found.table[column])
        found.table = found.table.assign(**{column: unified})
        found.notes += [each.about(found.name) for each in merged]
    return found


def _choose(found: Annotations, source: DatasetSource, roles: list[Role]) -> None:
    for role in (role for role in ROLE_NAMES if role in roles):  # later guesses heed earlier ones
        wanted = getattr(source.roles, role)
        if (
            column := _guess(found, source, role)
            if wanted is None
            else wanted and found.find(wanted)
        ):
            found.roles[role] = column


def _guess(found: Annotations, source: DatasetSource, role: Role) -> str | None:
    table, taken = found.table, set[str | None]()
    if role not in _OF_THE_DESIGN or (
        role == "session" and found.key in table and table[found.key].is_unique
    ):
        taken = {found.key}
    if role == "condition":
        taken |= {found.find(column) for column in _single_values(source)} | set(found.added)
    if role == "donor":  # resampling whole conditions would change nothing
        taken.add(found.roles.get("condition"))
    column = guess_role(role, table[[column for column in table if column not in taken]])
    if role == "group" and column and not is_usual_class(column):
        by_sample = table.groupby(table[found.roles.get("sample", column)])[column]
        return column if by_sample.nunique().max() == 1 < table[column].nunique() else None
    return column


def _single_values(source: DatasetSource) -> list[str]:
    columns = [column for column, _ in source.where]
    return [column for column in columns if columns.count(column) == 1]


def _join(
    found: Annotations,
    source: DatasetSource,
    sheet: Sheet,
    names: list[str],
    files: pd.Series | None,
    noun: str,
    keep: bool,
) -> None:
    """`files` is given where they share names, so that a name alone cannot say which is meant.

    With `keep`, a column that has no row stays, with nothing but its name.
    """
    distinct, whole = list(dict.fromkeys(names)), sheet.table
    if files is not None:
        sheet = _row_per_name(sheet, distinct, found.roles)
    elif {"sample", "session"} <= found.roles.keys():
        sample, session = (sheet.table[found.roles[role]] for role in _OF_THE_DESIGN[:2])
        both = {
            "sample + session": sample + "_" + session,
            "session + sample": session + "_" + sample,
        }
        sheet = replace(sheet, table=sheet.table.assign(**both))
    joined = join_sheet(
        distinct, sheet, matrix_name=source.files, sheet_name=found.name, noun=noun, keep=keep
    )
    at = pd.Series(pd.Index(distinct).get_indexer(names))
    at = at if keep else at[at.isin(joined.table.index)]
    kept = [column for column in joined.table if column in whole or column == joined.key]
    found.table, found.key = joined.table.reindex(at, columns=kept).set_axis(at.index), joined.key
    found.table = found.table.fillna({found.key: pd.Series(names)}).fillna("")
    found.notes += joined.notes
    if files is not None:
        _add_facts_of_each_file(found, whole, files[at.index])
        found.roles = {role: name for role, name in found.roles.items() if name in found.table}


def _add_own_labels(
    found: Annotations, source: DatasetSource, own: Sheet, roles: Collection[Role]
) -> None:
    """The matrix says which session each column is of, and the sheet adds such things as class."""
    added = [column for column in own.table if column not in found.table]
    found.table = found.table.join(own.table[added])
    _choose(found, source, [role for role in _OF_THE_DESIGN if role in roles])


def _row_per_name(sheet: Sheet, names: list[str], roles: dict[Role, str]) -> Sheet:
    """A sheet may list a name once for each file. Its sample and its class have to agree."""
    if sheet.sample_column is None:
        return sheet
    wanted, table = set(map(label_key, names)), sheet.table
    hits = {column: len(wanted & set(map(label_key, cells))) for column, cells in table.items()}
    key = max([*roles.values(), sheet.sample_column, *table], key=hits.__getitem__)
    table = table.assign(**{key: unify_labels(table[key])[0]})
    agreeing = table.map(label_key).groupby(table[key]).nunique().max() == 1
    fixed = [roles.get("sample"), roles.get("group"), key]
    table = table[[column for column in table if agreeing[column] or column in fixed]]
    return replace(sheet, table=table.drop_duplicates(), sample_column=key)


def _add_facts_of_each_file(found: Annotations, whole: pd.DataFrame, files: pd.Series) -> None:
    """What differs between one name's rows, such as run order, if some column names the files."""
    labels = list(files.unique())
    for column in (varying := [column for column in whole if column not in found.table]):
        if len(rows := match_names(labels, whole[column].tolist())) == len(labels):
            names = whole[found.key].map(label_key).tolist()
            row_of = {(labels[n], names[row]): row for n, own in rows.items() for row in own}
            pairs = zip(files, found.table[found.key].map(label_key), strict=True)
            facts = (
                whole[varying].reset_index(drop=True).reindex([row_of.get(p, -1) for p in pairs])
            )
            found.table = found.table.join(facts.fillna("").set_axis(found.table.index))
            return


def _conditions_without_sheet(found: Annotations, source: DatasetSource, names: list[str]) -> None:
    given: dict[str, str] = {}
    for condition, samples in source.assigned:
        for name in samples:
            if given.setdefault(name, condition) != condition:
                raise InputError(
                    f"Sample {name} of {source.files} is assigned to both {given[name]} and "
                    f"{condition}. Remove it from one of them."
                )
    labels = [given.get(name, "") for name in names] if given else conditions_from_names(names)
    found.table = found.table.assign(condition=pd.Series(labels))
    if source.roles.condition and not (given or source.by_name):
        found.find(source.roles.condition)
    found.roles["condition"] = "condition"
    template = "Its conditions " + (
        "were assigned by hand." if given else "come from the sample names."
    )
    found.notes.append(note("samples", template, file=source.files))


def _add_tcga_facts(found: Annotations, names: list[str]) -> str | None:
    """Returns the column that tells tumour from normal, if the samples are of both."""
    if not any(map(tcga.parse, names[:100])):
        return None
    barcodes = [tcga.parse(names[at]) for at in found.table.index]
    facts = {
        "patient": [barcode.patient if barcode else "" for barcode in barcodes],
        tcga.TISSUE: [barcode.tissue if barcode else "" for barcode in barcodes],
    }
    new = {k: v for k, v in facts.items() if len(set(v)) > 1 and not guess_column(found.table, [k])}
    found.table = found.table.assign(**new)
    found.added += new
    return tcga.TISSUE if tcga.TISSUE in new else None


def _keep_tumours(found: Annotations, tissue: str, names: list[str]) -> None:
    """A patient's subtype describes the tumour, and not the normal tissue beside it."""
    table = found.table
    is_tumour = table[tissue] == "tumour"
    conditions = table[found.roles["condition"]]
    among_tumours = ~is_tumour & conditions.isin(conditions[is_tumour])
    by_patient = table[found.key].map(lambda name: not getattr(tcga.parse(name), "tissue", True))
    if (mixed := among_tumours & by_patient).any():
        template = (
            "{names:#sample} left out, as their barcodes say that they are no tumours and the "
            "sheet describes only their patients ({names:&2}). To use them, choose “{tissue}” as "
            "the condition, or as the part."
        )
        lost = sorted(names[at] for at in table.index[mixed])
        found.notes.append(note("samples", template, file=found.name, names=lost, tissue=tissue))
        found.table = table[~mixed]


def _keep_part(found: Annotations, source: DatasetSource, noun: str) -> None:
    before = len(found.table)
    for wanted in dict.fromkeys(column for column, _ in source.where):
        cells = found.table[column := found.find(wanted)]
        spellings = pd.Series(cells.unique())
        kept: list[str] = []
        for value in (value for name, value in source.where if name == wanted):
            if not (same := spellings[spellings.map(label_key) == label_key(value)].tolist()):
                raise InputError(
                    f"No {noun} of {source.files} has {shorten(column)} = {shorten(value)}. "
                    f"Choose one of {listing(sorted(filter(None, spellings)), 30)}."
                )
            kept += same
        found.table = found.table[cells.isin(kept)]
    if source.where:
        template = f"{{n:,}} of {{of:#{noun}}} are in this part."
        found.notes.append(
            note("samples", template, file=source.name, n=len(found.table), of=before)
        )
