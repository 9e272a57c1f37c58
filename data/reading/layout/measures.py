"""Knows a tool by its columns, and chooses one of the measures that it gives for each sample."""

import re
from dataclasses import replace

from reproscope.data.reading import names
from reproscope.data.reading.grid import Report
from reproscope.data.reading.layout.table import GridTable, Measures
from reproscope.data.reading.layout.templates import first_match, matches, pattern_of
from reproscope.data.reading.layout.tools import TOOLS, UNITS, Tool
from reproscope.data.source import ReadOptions

NO_TOOL = "none"
_STRANDED = 0.8  # of the reads; an unstranded library has half on each strand


def recognise(table: GridTable, options: ReadOptions) -> GridTable:
    """The same table with its tool and measures, if it has any."""
    ends = table.header[:100] + table.header[100:][-20:]
    for tool in (*TOOLS, UNITS):
        if tool.header:
            known = _with_header(table, tool)
        elif tool is UNITS:
            known = table if re.search(r"(?i)pk?m|count", " ".join(ends)) else None
        elif tool.marks and first_match(tool.marks[0], ends) is not None:
            whole = all(first_match(mark, table.header) is not None for mark in tool.marks[1:])
            known = table if whole else None
        else:
            continue
        if known is None or (found := _measures(known, tool)) is None:
            continue
        if not is_wanted(tool, table.report, options):
            break
        if not found:
            tool = replace(tool, annotations="|".join([tool.annotations, *tool.measures.values()]))
        known = replace(known, tool=tool, measures=found)
        return replace(known, measure=_chosen(known, tool, options))
    return table


def is_wanted(tool: Tool, report: Report, options: ReadOptions) -> bool:
    report.choices["tool"] = choices = [tool.name, NO_TOOL]
    report.guessed["tool"] = choices[
        names.choose(choices, options.tool or tool.name, "tool", report.name)
    ]
    return bool(report.guessed["tool"] != NO_TOOL)


def note_measure(table: GridTable) -> None:
    report, tool = table.report, table.tool
    if tool and tool is not UNITS:
        report.note("layout", "Read as the output of {tool}.", tool=tool.name)
    if len(table.measures) > 1 and table.measure:
        report.note(
            "layout",
            "Took the measure {measure}. To take another ({others:&6}), set measure.",
            measure=table.measure,
            others=[name for name in table.measures if name != table.measure],
        )


def zero_is_missing(table: GridTable) -> bool:
    return bool(table.tool and table.tool.zero_is_missing and "count" not in table.measure.lower())


def _with_header(table: GridTable, tool: Tool) -> GridTable | None:
    """STAR's count of unmapped reads is the same in every column, unlike that of three samples."""
    if table.header_line or len(table.header) != len(tool.header) or not table.head:
        return None
    first, *counts = table.head[0].cells
    if not matches(tool.marks[0], first) or len(set(counts)) != 1:
        return None
    return replace(table, header=list(tool.header))


def _measures(table: GridTable, tool: Tool) -> Measures | None:
    """None if the table is not this tool's after all."""
    found: Measures = {name: {} for name in tool.measures}
    patterns = {name: pattern_of(template) for name, template in tool.measures.items()}
    unknown = []
    for column, title in enumerate(table.header):
        if matches(tool.annotations, title):
            continue
        fits = [
            (fit[fit.lastindex] if fit.lastindex else "", name)
            for name, each in patterns.items()
            if (fit := each.fullmatch(title))
        ]
        if fits:  # "a MaxLFQ Intensity" is no Intensity of a sample called "a MaxLFQ"
            sample, name = min(fits, key=lambda fit: len(fit[0]))
            found[name][column] = sample
        elif column and table.numeric[column] and not names.names_annotation(title):
            unknown.append(title)
    for name, columns in found.items():
        own = {c: s for c, s in columns.items() if s and not matches(tool.totals, table.header[c])}
        found[name] = own or columns
    found = {name: columns for name, columns in found.items() if columns}
    if tool is UNITS:
        alike = len({frozenset(columns.values()) for columns in found.values()}) == 1
        return found if len(found) > 1 and alike and not unknown else None
    if tool.measures and not found:
        return None
    one_sample = not any(sample for columns in found.values() for sample in columns.values())
    if one_sample and unknown and tool.annotations and "{}" not in "".join(tool.measures.values()):
        return {}  # the other columns are its channels
    return found


def _chosen(table: GridTable, tool: Tool, options: ReadOptions) -> str:
    report, offered = table.report, list(table.measures)
    if not offered:
        return ""
    report.choices["measure"] = offered if len(offered) > 1 else []
    if options.measure and len(offered) > 1:
        # A measure of one column may also be asked for by that column's name.
        titles = {table.header[min(c)]: name for name, c in table.measures.items() if len(c) == 1}
        meanings = {name: name for name in offered} | titles
        chosen = list(meanings.values())[
            names.choose(list(meanings), options.measure, "measure", report.name)
        ]
    else:
        chosen = _strand(table, tool) or max(offered, key=lambda name: _merit(table, name))
    if len(offered) > 1:
        report.guessed["measure"] = chosen
    return chosen


def _merit(table: GridTable, measure: str) -> tuple[bool, bool]:
    """A measure that was not computed is written as zeros, and a total has no sample."""
    columns = table.measures[measure]
    filled = any(re.search(r"[1-9]", cell) for column in columns for cell in table.cells(column))
    return filled, any(columns.values())


def _strand(table: GridTable, tool: Tool) -> str | None:
    if tool.strands is None:
        return None
    genes = replace(table, head=[row for row in table.head if not row.cells[0].startswith("N_")])
    reads = {
        name: sum(
            int(re.sub(r"\.0+$|\D", "", cell)[:15] or 0)
            for cell in genes.cells(min(table.measures[name]))
        )
        for name in tool.strands
    }
    total = sum(reads.values())
    strand = next((name for name in reads if reads[name] > _STRANDED * total), None)
    if total:
        table.report.note(
            "layout",
            "Of the first genes' stranded reads, {share:.0%} are {strand}.",
            share=max(reads.values()) / total,
            strand=max(reads, key=reads.__getitem__),
        )
    return strand
