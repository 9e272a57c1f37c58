"""Matches the names of samples however tools have spelled them, and reads groups from them."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from rapidfuzz import fuzz, process

from reproscope.data.samples.tcga import match_barcodes
from reproscope.data.spelling import label_key
from reproscope.data.wording import listing, shorten

_TOOL_PREFIX = re.compile(r"^(?:lfq[ .]intensity|intensity|ibaq)[ .]", re.IGNORECASE)
_MOST_DECORATED = 50_000
_FILE_SUFFIX = re.compile(
    r"(?:[._-]?aligned|[._-](?:sortedbycoord|sorted|sort|dedup|markdup|out|thermo))*"
    r"\.(?:bam|sam|cram|cel|raw|d|wiff|htrms|mzml|mzxml|fastq|fq|txt|counts?)(?:\.gz)?$",
    re.IGNORECASE,
)


def conditions_from_names(samples: Sequence[str]) -> list[str]:
    """A proposal: each name less its replicate number, or else the part of it that groups best."""
    names = [_bare(sample) for sample in samples]
    replicate = r"(?i)(?:[\W_]+(?:rep(?:licate)?|r|s)|rep(?:licate)?)?[\W_]*\d+$|[\W_]+[a-z]$"
    proposals = [[re.sub(replicate, "", name) or name for name in names]]
    parts = [re.split(r"[\W_]+", name) for name in names]
    words = [list(own) for own in zip(*parts, strict=False) if not _count_replicates(own)]
    proposals += sorted(words, key=lambda own: len(set(map(_shape, own))) == 1)  # p1, p2 go last
    proposals.append([re.split(r"[\W\d_]", name)[0] for name in names])
    for proposal in proposals:
        if all(proposal) and 1 < len(set(proposal)) <= len(names) / 2:
            return proposal
    return proposals[0]


def _count_replicates(words: Sequence[str]) -> bool:
    """1, 2, 3 and rep1, rep2 do. 24, 48 and day1, day2 may be conditions."""
    found = [re.fullmatch(r"(?i)(?:r|rep|replicate)?(\d+)", word) for word in words]
    numbers = {int(match[1]) for match in found if match}
    return all(found) and max(numbers) <= len(numbers)


def _shape(text: str) -> str:
    return re.sub(r"\d+", "0", text)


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
        if len(found) in (len(samples), len(rows_of)):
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
    if len(found) < len(samples):
        found = match_barcodes(samples, rows_of) | found
    if not found and len(samples) + len(rows_of) <= _MOST_DECORATED:
        plain = list(rows_of)
        pairs = _decorated(samples, plain) or [(b, a) for a, b in _decorated(plain, samples)]
        found = {column: rows_of[plain[name]] for column, name in pairs}
    return found


def _decorated(long: Sequence[str], short: Sequence[str]) -> list[tuple[int, int]]:
    """Pairs in which one name holds the other, as liver_1_S4_L001.TPM holds liver-1.

    Only what most pairs have around the name counts as decoration, whatever its numbers.
    """
    plain: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for at, name in enumerate(short):
        plain[_words(name)].append(at)
    lengths = sorted({len(words) for words in plain} - {0})
    by_decoration: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for at, words in enumerate(map(_words, long)):
        for length in (length for length in lengths if length < len(words)):
            for start in range(len(words) - length + 1):
                if len(own := plain.get(words[start : start + length], [])) == 1:
                    around = (*words[:start], "*", *words[start + length :])
                    by_decoration[_shape(" ".join(around))].append((at, own[0]))
    ways = sorted(map(_one_to_one, by_decoration.values()), key=len, reverse=True) or [[]]
    is_clear = len(ways) == 1 or len(ways[1]) < len(ways[0]) or ways[1] == ways[0]
    enough = len(ways[0]) > max(1, min(len(long), len(short)) / 2)
    return [(a, b) for a, b in ways[0] if is_clear and enough and _same_signs(long[a], short[b])]


def _words(name: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W_]+", name.casefold()))[:40]


def _one_to_one(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    left, right = Counter(a for a, _ in pairs), Counter(b for _, b in pairs)
    return [(a, b) for a, b in pairs if left[a] == right[b] == 1]


def _same_signs(long: str, short: str) -> bool:
    return "+" not in long + short or short.casefold() in long.casefold()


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
