"""Session names as people type them: which are one session, and in what order they come."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, timedelta

import numpy as np
import pandas as pd

from reproscope.data.errors import InputError
from reproscope.data.notes import Note, note
from reproscope.data.spelling import label_key
from reproscope.data.wording import listing

_PLAIN = ("%Y %m %d", "%d %b %Y", "%b %d %Y", "%Y %b %d", "%d %b %y", "%b %Y", "%b %y", "%Y %m")
_DAY_FIRST, _MONTH_FIRST = ("%d %m %Y", "%d %m %y"), ("%m %d %Y", "%m %d %y")
_NOT_OF_THE_DATE = re.compile(r"[ t]0?0:00(:00)?$|(?<=\d)(st|nd|rd|th)\b")
_MONTH = re.compile(
    r"\b(jan|feb|mar|apr|jun|jul|aug|sep|oct|nov|dec)(?:r?uary|ch|il|e|y|ust|t|t?ember|ober)\b"
)
_TIME_OF_DAY = r"(?i)[ t]\d\d?:\d\d[\d:.]*(?: ?[ap]m|z)?$"
_EXCEL_EPOCH = date(1899, 12, 30)

Reading = dict[str, date]


def natural_order(names: Iterable[str]) -> list[str]:
    """Each name once, with "batch2" before "batch10"."""

    def key(name: str) -> tuple[str, str]:
        return re.sub(r"\d+", lambda digits: digits[0].zfill(20), label_key(name)), name

    return sorted(set(names), key=key)


def session_order(names: Iterable[str]) -> list[str]:
    """Dates in the order of time, and then other names in their natural order."""
    ordered = natural_order(names)
    days = _readings(ordered)[0]
    return sorted(ordered, key=lambda name: days.get(name, date.max))


def positions(names: pd.Series, order: list[str]) -> np.ndarray:
    return pd.Index(order).get_indexer(names)


def unify_sessions(column: pd.Series) -> tuple[pd.Series, list[Note]]:
    """Joins spellings of one date, and names that differ only by underscores or leading zeros."""
    notes = []
    days = column.str.replace(_TIME_OF_DAY, "", regex=True)
    if column.nunique() > max(len(column) / 2, days.nunique()):
        column = days
        notes.append(
            note("samples", "Measurements have their own times, so each day is one session.")
        )
    tally = Counter(column[column != ""])
    names = sorted(tally, key=lambda name: (-tally[name], name))
    readings = _readings(names)
    groups, *others = (_groups(names, reading) for reading in readings)
    for other in others:
        if disputed := [group for group in groups + other if (group in groups) != (group in other)]:
            spellings = max(disputed, key=len)
            raise InputError(
                f"The sessions {listing(spellings)} are one day or two, depending on "
                "whether the day or the month comes first. Write dates as year-month-day."
            )
    spelling = {"": ""}
    for group in groups:
        day = readings[0].get(group[0]) if len(group) > 1 else None
        chosen = day.isoformat() if day else group[0]
        spelling |= dict.fromkeys(group, chosen)
        if len(group) > 1:
            variants = [f'"{name}"' for name in group]
            template = "The sessions {variants:&} were taken as one: {chosen}."
            notes.append(note("samples", template, variants=variants, chosen=chosen))
    return column.map(spelling), notes


def _groups(names: list[str], days: Reading) -> list[list[str]]:
    groups = defaultdict(list)
    for name in names:
        # A separator between digits counts: plate 1_11 is not plate 11_1.
        bare = re.sub(r"(?<!\d)_|_(?!\d)|(?<![\d.])0+(?=\d)|(?<=\d)\.0$", "", label_key(name))
        groups[days.get(name, bare)].append(name)
    return list(groups.values())


def _readings(names: list[str]) -> list[Reading]:
    """The dates with the day first and with the month first, unless the names rule one out.

    The reading with the shorter span leads.
    """
    strict = [
        {name: day for name in names if (day := _date(name, _PLAIN + formats))}
        for formats in (_DAY_FIRST, _MONTH_FIRST)
    ]
    either = strict[0] | strict[1]
    readings = [days for days in strict if len(days) == len(either)]
    readings = readings or [either | days for days in strict]
    if not either:
        return [{}]
    serials = [name for name in names if re.fullmatch(r"[345]\d{4}", name)]
    unformatted = {name: _EXCEL_EPOCH + timedelta(int(name)) for name in serials}
    readings.sort(key=lambda days: max(days.values()) - min(days.values()))
    return [days | unformatted for days in readings]


def _date(name: str, formats: tuple[str, ...]) -> date | None:
    text = re.sub(r"^((?:19|20)\d\d)(\d\d)(\d\d)$", r"\1 \2 \3", name.casefold())
    text = " ".join(re.findall(r"\d+|[^\W\d_]+", _NOT_OF_THE_DATE.sub("", text)))
    for each in formats:
        with suppress(ValueError):
            return datetime.strptime(_MONTH.sub(r"\1", text), each).date()
    return None
