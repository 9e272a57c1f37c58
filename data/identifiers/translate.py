"""What one identifier stands for."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import pairwise
from typing import NamedTuple

from reproscope.data.identifiers import genes
from reproscope.data.spelling import MISSING_LABELS, name_key

ALIAS = "alias"
DATE = "date made by a spreadsheet"
MAPPED = "your mapping table"
UNNAMED = "no identifier"
_ENSEMBL = re.compile(r"(ENS[A-Z]*[GTP]\d{11})(?:\.\d+)?(_PAR_Y)?(?:[_|: ].*)?")
_SYMBOL_AND_ID = re.compile(r"([^\s|]+?)(?:\|(\d+)| \((\d+)\)|[_|](ENS[A-Z]*G\d{11})(?:\.\d+)?)")
_MONTH = r"(?P<month>MAR|MÄR|MRZ|SEP|DEC|DEZ)[A-Z]*\.?"
_DATES = [
    re.compile(rf"(?P<day>\d\d?)[-./ ] ?{_MONTH}(?:[-/ ](?:20)?(?P<year>\d\d))?"),
    re.compile(rf"{_MONTH}[-/ ](?P<day>\d\d?)"),
    re.compile(r"20(?P<year>\d\d)[-/](?P<month>0?3|0?9|12)[-/](?P<day>\d\d?)(?: 00:00:00)?"),
    re.compile(r"(?P<day>\d\d?)[./](?P<month>0?3|0?9|12)[./](?:20)?(?P<year>\d\d)"),
    re.compile(r"(?P<month>0?3|0?9|12)/(?P<day>\d\d?)/(?:20)?(?P<year>\d\d)"),
]
_MARCH = {n: f"MARCHF{n}" + (f"{genes.EITHER}MTARC{n}" if n < 3 else "") for n in range(1, 12)}
_SEPTEMBER = {n: f"SEPTIN{n}" for n in range(1, 15)} | {13: "SEPTIN7P2", 15: "SELENOF"}
_DATED = {
    **dict.fromkeys(("MAR", "MÄR", "MRZ", "3"), _MARCH),
    **dict.fromkeys(("SEP", "9"), _SEPTEMBER),
    **dict.fromkeys(("DEC", "DEZ", "12"), {1: "DELEC1"}),  # noqa: RUF024
}
_NOT_ENTREZ = re.compile(r"mz|mass|wave|probe|idref|ppm|shift|time|^rt|^nm$|^cm|peak|index|^row")


class Match(NamedTuple):
    target: str  # several, joined by genes.EITHER, if the identifier is ambiguous
    how: str


@dataclass(frozen=True)
class Vocabulary:
    """The sorts of gene identifier that a list is written in. None of them: not genes."""

    symbols: bool = False
    accessions: bool = False
    entrez: bool = False
    mouse: bool = False

    @property
    def of_genes(self) -> bool:
        return self.symbols or self.accessions or self.entrez

    def translate(self, identifier: str) -> Match | None:
        key = identifier.upper()
        if not self.of_genes:
            return None
        if self.mouse and (human := genes.orthologs("symbol").get(key)):
            return Match(human, "mouse ortholog")
        if symbol := genes.symbols().get(key):
            return Match(symbol, "letter case")
        if (number := _unformatted(key)).isdecimal():
            return _accession("entrez", number) if self.entrez else _day_number(number)
        if found := _ENSEMBL.fullmatch(key):
            # A gene's copy on the Y chromosome has the same id, and merges with it.
            return _accession("ensembl", found[1]) or Match(found[1], "version removed")
        if found := _SYMBOL_AND_ID.fullmatch(key):
            column = "ensembl" if found[4] else "entrez"
            return _accession(column, found[found.lastindex or 0]) or self.translate(found[1])
        return _date(key) or self._other_name(key)

    def _other_name(self, key: str) -> Match | None:
        if key.lower() in MISSING_LABELS:  # NA is an alias of XK, but nobody means that by it
            return None
        # NCBI also lists SEPT2 under SEPTIN6, but it was the official symbol of one gene only.
        if (former := re.fullmatch(r"SEPT(\d\d?)", key)) and int(former[1]) in _SEPTEMBER:
            return Match(_SEPTEMBER[int(former[1])], ALIAS)
        # A mouse gene with no ortholog is not the human gene that has its name for an alias.
        symbol = None if self.mouse else genes.aliases().get(key)
        if symbol is None and key in genes.mouse_symbols():
            return Match(genes.orthologs("symbol")[key], ALIAS)
        return Match(symbol, ALIAS) if symbol else None


def text_key(text: str) -> str:
    """Blind to letter case, and to how a decimal such as an m/z value is written."""
    if text[:1].isdigit() and re.fullmatch(r"\d+[.,]\d+", text):
        return text.replace(",", ".").rstrip("0").rstrip(".")
    return unicodedata.normalize("NFC", text).upper()


def vocabulary(identifiers: Sequence[str], label: str = "") -> Vocabulary:
    """Judged on the whole list, since ATP or 1100 alone could be a gene's alias or Entrez id."""
    keys = {_unformatted(identifier.upper()) for identifier in identifiers}
    numbers = {key for key in keys if key.isdecimal() and len(key) < 12}
    if len(numbers) > len(keys) / 2:
        return Vocabulary(entrez=_are_entrez(numbers, name_key(label)))
    human = keys & genes.symbols().keys()
    others = keys - human
    mouse = others & genes.mouse_symbols() if others else set()
    coded = sum(bool(_ENSEMBL.fullmatch(k) or _SYMBOL_AND_ID.fullmatch(k)) for k in others)
    return Vocabulary(
        symbols=len(human) + len(mouse) > len(keys) / 4,
        accessions=coded > len(keys) / 4,
        mouse=bool(mouse) and len(mouse) > len(human - genes.mouse_symbols()) + _aliases(mouse),
    )


def are_genes(words: list[str]) -> bool:
    """Stricter than matching is, since samples called C1, C2, F2 or T1 spell genes too."""
    telling = [word for word in words if not re.fullmatch(r"[A-Za-z]?\d*|[-+\d.,eE]+|NA", word)]
    return len(telling) > len(words) / 2 and vocabulary(telling).of_genes


def _unformatted(key: str) -> str:
    """An Entrez id that a spreadsheet has shown as 7157.0 or 7,157."""
    if not key[-1:].isdigit() or not key[0].isdigit():
        return key
    grouped = re.fullmatch(r"[1-9]\d{0,2}(?:[,.\s]\d{3})+", key)
    return re.sub(r"\D", "", key) if grouped else key.removesuffix(".0")


def _aliases(keys: set[str]) -> int:
    return len(keys & genes.aliases().keys())


def _are_entrez(numbers: set[str], label: str) -> bool:
    if "entrez" in label or "ncbi" in label:
        return True
    # Row numbers, wavelengths and masses are small or evenly spaced; many are Entrez ids by chance.
    values = sorted(map(int, numbers))
    steps = {after - before for before, after in pairwise(values)}
    if _NOT_ENTREZ.search(label) or len(steps) == 1 or values[-1] - values[0] < 2 * len(values):
        return False
    if values[-1] < 25_000 and "gene" not in label:
        return False
    known = max(
        len(numbers & lookup.keys())
        for lookup in (genes.human_accessions("entrez"), genes.orthologs("entrez"))
    )
    return known >= 0.6 * len(numbers)


def _accession(column: str, key: str) -> Match | None:
    if symbol := genes.human_accessions(column).get(key):
        return Match(symbol, f"{column.title()} id")
    symbol = genes.orthologs(column).get(key)
    return Match(symbol, "mouse ortholog") if symbol else None


def _day_number(key: str) -> Match | None:
    """A date among symbols, since shown as Excel's count of days."""
    if len(key) != 5 or not 40_000 < int(key) < 50_000:
        return None
    return _date(str(date(1899, 12, 30) + timedelta(int(key))))


def _date(key: str) -> Match | None:
    """Every gene that could have become this date. 9/3 is SEPT3 or MARCH9, by country."""
    symbols = set()
    for found in filter(None, (pattern.fullmatch(key) for pattern in _DATES)):
        by_number, numbers = _DATED[found["month"].lstrip("0")], [int(found["day"])]
        if numbers == [1] and (year := found.groupdict().get("year")):
            numbers.append(int(year))  # some countries' Excel reads SEPT2 as September 2002
        symbols |= {s for n in numbers if n in by_number for s in by_number[n].split(genes.EITHER)}
    return Match(genes.EITHER.join(sorted(symbols)), DATE) if symbols else None
