"""Gene sets: GMT (a set per row), GMX (a set per column), or a table of sets and members."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice, zip_longest

from reproscope.data.content import GeneSets
from reproscope.data.errors import InputError
from reproscope.data.identifiers.translate import are_genes
from reproscope.data.reading import limits, names
from reproscope.data.reading.grid import Grid, Report, Row
from reproscope.data.reading.layout.table import find_table
from reproscope.data.reading.refusal import Unreadable
from reproscope.data.reading.sheet import text_columns
from reproscope.data.source import ReadOptions
from reproscope.data.wording import listing

Entry = tuple[str, str, list[str]]  # name, description, members
_NAMES_OF_SETS = (names.names_colours, names.names_sets, names.names_modules)  # the best first


def evident_layout(grid: Grid) -> str | None:
    """The layout, if the file's name or its shape shows that it holds gene sets."""
    if ending := re.search(r"(?i)\.gm([tx])(?:\.\w+)?$", grid.report.name):
        return "a set per row" if ending[1].lower() == "t" else "a set per column"
    rows = _set_rows(grid.head)[:30]
    members = [cell for row in rows[2:] or rows for cell in row.cells[2:40] if cell]
    if any(map(names.names_identifiers, filter(None, rows[0].cells[:20]) if rows else ())):
        return None
    return _shape(rows) if len(members) > 2 * len(rows) and are_genes(members) else None


def read_sets(grid: Grid, options: ReadOptions) -> GeneSets:
    report = grid.report
    layout = options.set_layout or evident_layout(grid) or _shape(_set_rows(grid.head))
    report.guessed["set_layout"] = layout
    if layout == "a member per row":
        entries = _by_member(grid, options)
    else:
        rows = list(islice(grid.rows(), limits.MAX_SETS + 1))
        limits.check(len(rows), limits.MAX_SETS, "lines of gene sets", report.name)
        rows = _set_rows(rows)
        lists = [row.cells for row in rows]
        if layout == "a set per column":
            limits.check(
                len(lists) * max(map(len, lists), default=0),
                limits.MAX_TEXT_CELLS,
                "cells",
                report.name,
            )
            lists = [list(column) for column in zip_longest(*lists, fillvalue="")]
        typed = layout == "a set per column" or report.guessed.get("separator") != "tab"
        if len(lists) == 1 and typed and are_genes(lists[0][:1]):
            lists[0][:0] = [report.name.split(".")[0] or "genes", ""]  # a bare list of genes
        entries = _described([cells for cells in lists if any(cells)], report)
    sets = _distinct(entries, report)
    corner = [[name, about, listing(members, 8)] for name, about, members in sets[:8]]
    return GeneSets(
        names=[name for name, _, _ in sets],
        descriptions=[about for _, about, _ in sets],
        members=[members for _, _, members in sets],
        notes=report.notes,
        preview=report.preview(
            ["set", "description", "members"], ["identifier", "annotation", "members"], corner
        ),
    )


def _set_rows(rows: Iterable[Row]) -> list[Row]:
    """Less comments, and titles above a wider table."""
    plain = [row for row in rows if not row.is_comment]
    return plain[next((i for i, row in enumerate(plain[:10]) if row.filled > 1), 0) :]


def _shape(rows: list[Row]) -> str:
    if not rows or max(len(row.cells) for row in rows) == 1:
        return "a set per column"
    firsts = [row.cells[0] for row in rows]
    for column, title in enumerate(rows[0].cells):
        cells = {"".join(row.cells[column : column + 1]) for row in rows[1:]}
        if (names.names_colours(title) or names.names_modules(title)) and len(cells) <= len(
            rows
        ) / 2:
            return "a member per row"
    if len({len(row.cells) for row in rows}) == 1 and len(rows[0].cells) < 8:
        columns = zip(*(row.cells for row in rows), strict=True)
        if any(len(set(cells)) <= len(rows) / 2 for cells in list(columns)[:1]) or (
            len(rows[0].cells) == 2 and len({row.cells[1] for row in rows}) <= len(rows) / 2
        ):
            return "a member per row"
    if any(map(names.names_sets, rows[0].cells)) and any(map(names.names_features, rows[0].cells)):
        return "a member per row"
    if are_genes([cell for cell in rows[0].cells[2:] if cell]):
        return "a set per row"
    tallest = all(len(row.cells) <= len(rows[0].cells) for row in rows)
    in_columns = tallest and (are_genes(firsts[2:]) or "" in firsts or len(rows[0].cells) == 2)
    return "a set per column" if in_columns else "a set per row"


def _described(lists: list[list[str]], report: Report) -> Iterator[Entry]:
    """The second cell is a description, unless people left those out and began with a gene."""
    seconds = [cells[1] for cells in lists[:200] if len(cells) > 1]
    own_names = [cells[0] for cells in lists[:200] if len(cells) > 1]
    worded = sum(" " in cell or "/" in cell or not cell for cell in seconds) > len(seconds) / 4
    bare = not worded and seconds != own_names and are_genes(seconds)
    if bare:
        report.note("layout", "The sets have no descriptions: the second cell of each is a member.")
    for cells in lists:
        members = cells[1 if bare else 2 :]
        if members and members[0].endswith(",1.0"):  # Enrichr gives each member a weight
            members = [member.partition(",")[0] for member in members]
        yield cells[0], "" if bare else "".join(cells[1:2]), members


def _by_member(grid: Grid, options: ReadOptions) -> Iterator[Entry]:
    columns = text_columns(find_table(grid, options, of_text=True))
    titles = [title for title, _ in columns]
    if len(columns) < 2:
        raise InputError(f"{grid.report.name} needs a column of sets and a column of members.")
    variety = [len(set(cells)) for _, cells in columns]
    if options.id_column is not None:
        member = names.choose(titles, options.id_column, "id_column", grid.report.name)
    else:
        member = max(
            range(len(columns)),
            key=lambda i: (
                are_genes(columns[i][1][:500]),
                names.names_features(titles[i]),
                variety[i],
            ),
        )
    others = [index for index in range(len(columns)) if index != member]
    group = max(
        others, key=lambda index: (*(test(titles[index]) for test in _NAMES_OF_SETS), -index)
    )
    grid.report.guessed["id_column"], grid.report.choices["id_column"] = titles[member], titles
    grid.report.note(
        "layout",
        "Took sets from {sets} and members from {members}.",
        sets=titles[group],
        members=titles[member],
    )
    sets: dict[str, list[str]] = {}
    for name, cell in zip(columns[group][1], columns[member][1], strict=True):
        sets.setdefault(name, []).extend(re.split(r"\s*[,;]\s+|[,;](?=[A-Za-z])", cell))
    return ((name, "", members) for name, members in sets.items())


def _distinct(entries: Iterable[Entry], report: Report) -> list[Entry]:
    sets: dict[str, Entry] = {}
    empty, repeats = [], 0
    for name, about, cells in entries:
        unique = dict.fromkeys(cells)
        if "" in unique:
            del unique[""]
            repeats -= cells.count("")
        repeats += len(cells) - len(unique)
        if not unique:
            empty.append(name)
        elif not name:
            raise InputError(
                f"In {report.name} the set of {listing(unique, 3)} has no name. Name it."
            )
        elif name in sets and set(sets[name][2]) != unique.keys():
            raise Unreadable(
                f"{report.name} has two different sets called {listing([name])}. Rename one; or, "
                "if each row holds one member, change set_layout.",
                remedies=["set_layout"],
            )
        else:
            sets[name] = name, "" if about.lower() == "na" else about, list(unique)
        limits.check(len(sets), limits.MAX_SETS, "gene sets", report.name)
    if not sets:
        raise Unreadable(
            f"{report.name} has no gene sets. Each line of a GMT file gives a name, a "
            "description and the members, separated by tabs. For others, change set_layout.",
            remedies=["set_layout"],
        )
    if empty:
        report.note("pathways", "Left out {sets:#set} with no members: {sets:&3}.", sets=empty)
    if repeats:
        report.note("pathways", "Counted {n:#member} listed again in the same set once.", n=repeats)
    return list(sets.values())
