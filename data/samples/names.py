"""Matches the names of samples however tools have spelled them, and reads groups from them."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence

from rapidfuzz import fuzz, process

from reproscope.data.spelling import label_key
from reproscope.data.wording import listing, shorten

_TOOL_PREFIX = re.compile(r"^(?:lfq[ .]intensity|intensity|ibaq)[ .]", re.IGNORECASE)
_FILE_SUFFIX = re.compile(
    r"(?:[._-]?aligned|[._-](?:sortedbycoord|sorted|sort|dedup|markdup|out|thermo))*"
    r"\.(?:bam|sam|cram|cel|raw|mzml|mzxml|fastq|fq|txt|counts?)(?:\.gz)?$",
    re.IGNORECASE,
)


def conditions_from_names(samples: Sequence[str]) -> list[str]:
    """A proposal: each name less its replicate number, or else the part of it that groups best."""
    names = [_bare(sample) for sample in samples]
    replicate = r"(?i)(?:[\W_]+(?:rep(?:licate)?|r|s)|rep(?:licate)?)?[\W_]*\d+$|[\W_]+[a-z]$"
    proposals = [[re.sub(replicate, "", name) or name for name in names]]
    parts = [re.split(r"[\W_]+", name) for name in names]
    proposals += [list(words) for words in zip(*parts, strict=False)]
    proposals.append([re.split(r"[\W\d_]", name)[0] for name in names])
    for proposal in proposals:
        if all(proposal) and 1 < len(set(proposal)) <= len(names) / 2:
            return proposal
    return proposals[0]


def _bare(name: str) -> str:
    """A name less what tools add: folders, file endings and MaxQuant's prefixes."""
    name = _TOOL_PREFIX.sub("", name.strip())
    stem = _FILE_SUFFIX.sub("", name)
    return re.split(r"[/\\]", stem)[-1] if stem != name else name


def _as_r_writes(name: str) -> str:
    """R turns punctuation into dots, and puts X before a name that starts with no letter."""
    return re.sub(r"^x(?=[\d.])", "", re.sub(r"[\W_]", ".", name.strip().casefold()))


# From strict to loose. Separators between digits always count: 1_11 is not 11_1.
_SPELLINGS: list[Callable[[str], str]] = [
    str,
    label_key,
    _as_r_writes,
    lambda name: _as_r_writes(_bare(name)),
    lambda name: re.sub(r"(?<!\d)\.(?!$)|\.(?=\D)|(?<!\d)0+(?=\d)", "", _as_r_writes(_bare(name))),
    lambda name: _as_r_writes(_folder(name)),
]


def _folder(name: str) -> str:
    """Some aligners give every sample the same file name, in a folder of its own."""
    parts = re.split(r"[/\\]", name)
    return parts[-2] if len(parts) > 1 and _FILE_SUFFIX.search(name) else name


def match_names(samples: Sequence[str], names: list[str]) -> dict[int, list[int]]:
    """Matrix column -> sheet rows. A loose spelling counts only where it is unambiguous."""
    rows_of = defaultdict(list)
    for row, name in enumerate(names):
        if name:
            rows_of[name].append(row)
    found: dict[int, list[int]] = {}
    taken = set()
    for spell in _SPELLINGS:
        columns, spelled = defaultdict(list), defaultdict(list)
        if len(found) == len(samples):
            break
        for column, sample in enumerate(samples):
            columns[spell(sample)].append(column)
        for name in rows_of:
            spelled[spell(name)].append(name)
        for key in columns.keys() & spelled.keys():
            (column, *rivals), (name, *others) = columns[key], spelled[key]
            free = key and column not in found and name not in taken
            if free and not rivals and not others and not _opposed(samples[column], name):
                found[column] = rows_of[name]
                taken.add(name)
    return found


def _opposed(one: str, other: str) -> bool:
    """R would spell CD4+ and CD4- alike, but neither is a spelling of the other."""
    return any({a, b} == {"+", "-"} for a, b in zip(one, other, strict=False))


def short_name(name: str) -> str:
    """Short enough to show in pairs. A path is told by its file name, so its folders go first."""
    return shorten(re.split(r"[/\\]", name)[-1] if len(name) > 34 else name, 34)


def with_nearest(names: list[str], candidates: list[str], most: int = 5) -> str:
    described = []
    for name in names[:most]:
        near = process.extractOne(
            _bare(name), candidates, scorer=fuzz.ratio, processor=label_key, score_cutoff=60
        )
        described.append(
            f"{short_name(name)} (nearest: {short_name(near[0])})" if near else short_name(name)
        )
    return listing(described + names[most:], most)
