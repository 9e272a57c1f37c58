"""An archive with a file for each sample, as one Matrix."""

import os
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import PurePosixPath

from reproscope.data.content import Content, Matrix
from reproscope.data.errors import InputError
from reproscope.data.reading import limits
from reproscope.data.reading.formats.archive import Member
from reproscope.data.reading.grid import Report
from reproscope.data.reading.matrix import preview_of, refuse_repeated_samples
from reproscope.data.reading.refusal import Unreadable
from reproscope.data.samples.files import side_by_side
from reproscope.data.wording import listing

# What the quantifiers call the table that they write among their logs. Genes come first.
_TABLES = (
    r"quant\.genes\.sf",
    r"genes\.results",
    r"ReadsPerGene\.out\.tab",
    r"quant\.sf",
    r"abundance\.tsv",
    r"isoforms\.results",
)


def read_files(found: list[Member], read: Callable[[Member], Content], report: Report) -> Matrix:
    chosen = sorted(_tables(found), key=lambda member: member.path)
    paths = [str(member.path) for member in chosen]
    if len(chosen) < 2 and not (chosen and _tool_table(chosen[0].path) is not None):
        raise _no_samples(found, report)
    parts: list[Matrix] = []
    names = numbers = 0
    for member in chosen:
        part = read(member)
        if not isinstance(part, Matrix) or len(part.samples) > 1:
            raise _no_samples(found, report)
        if parts and part.features == parts[0].features:
            part = replace(part, features=parts[0].features, other_ids={})  # kept once
        else:
            names += len(part.features)
        numbers += len(part.features)
        limits.check(names, limits.MAX_TEXT_CELLS, "names of rows", report.name)
        limits.check(numbers, limits.MAX_HELD_NUMBERS, "numbers in its files", report.name)
        parts.append(part)
    first = parts[0]
    for option in ("tool", "measure"):
        report.choices[option] = first.preview["choices"].get(option, [])
    if len(measures := dict(zip((part.measure for part in parts), paths, strict=True))) > 1:
        held = listing(f"{measure or 'other values'} in {n}" for measure, n in measures.items())
        raise Unreadable(
            f"The files in {report.name} would give different measures: {held}. Set measure to "
            "one that they all have.",
            remedies=["measure"],
        )
    samples = _sample_names([member.path for member in chosen])
    refuse_repeated_samples(samples, report.name)
    joined, notes = side_by_side(parts, paths, samples)
    report.guessed |= first.preview["guessed"]
    report.notes += [*notes, *(each.about(paths[0]) for each in first.notes)]
    if others := [member.path.name for member in found if member not in chosen]:
        report.note(
            "layout",
            "Passed over {n:#other file} ({names:&3}).",
            n=len(others),
            names=dict.fromkeys(others).keys(),
        )
    return replace(
        joined,
        other_ids=first.other_ids if joined.features is first.features else {},
        measure=first.measure,
        notes=report.notes,
        preview=preview_of(joined, report),
    )


def _tool_table(path: PurePosixPath) -> int | None:
    return next((n for n, t in enumerate(_TABLES) if re.search(rf"{t}(?:\.gz)?$", path.name)), None)


def _tables(found: list[Member]) -> list[Member]:
    """A quantifier's tables, or else the files with the commonest ending."""
    ranks = [_tool_table(member.path) for member in found]
    if known := [rank for rank in ranks if rank is not None]:
        return [member for member, rank in zip(found, ranks, strict=True) if rank == min(known)]
    prose = re.compile(r"(?i)readme|manifest|licen[cs]e|filelist|md5")
    found = [member for member in found if not prose.match(member.path.name)]
    endings = Counter(member.path.suffix for member in found)
    return [member for member in found if member.path.suffix == endings.most_common(1)[0][0]]


def _sample_names(paths: list[PurePosixPath]) -> list[str]:
    """The files' names less the ending that they share, or else their folders'."""
    names = [path.name for path in paths]
    if len(set(names)) < len(names) or len(names) == 1:
        for level in range(2, max(len(path.parts) for path in paths) + 1):
            folders = ["".join(path.parts[-level:][:1]) for path in paths]
            if len(set(folders)) == len(folders):
                return folders
        return list(map(str, paths))
    shared = os.path.commonprefix([name[::-1] for name in names])[::-1]  # noqa: RUF071
    ending = re.search(
        r"(?i)[._-]?(?:readspergene|abundance|quant|(?:raw_?)?count|htseq).*|\..*", shared
    )
    return [name.removesuffix(ending[0] if ending else "") or name for name in names]


def _no_samples(found: list[Member], report: Report) -> InputError:
    return InputError(
        f"{report.name} is an archive of several files ({listing(m.path for m in found)}) that "
        "do not hold one sample each. Unpack it and add the one that you need."
        if found
        else f"{report.name} is an empty archive. Pack it again."
    )
