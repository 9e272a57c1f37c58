"""The templates in which tools.py names columns and rows."""

import re
from collections.abc import Sequence
from functools import cache

_TOKENS = re.compile(r"\[#\] ?|\{\}|___|[*#]|[^\W_]+|[\W_]")
_WILD = {"{}": "(.+?)", "*": ".*", "#": r"\d+", "___": "___"}
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")  # MaxLFQ is also written Max LFQ and max_lfq
_NUMBERED = r"(?:X?[\[.]\d+[\].][ .]?)?"  # R writes "[1] " as "X.1.."
_BREAK = r"[\s._:()\[\]]+"  # beside a sample's name, which keeps any + or - of its own


@cache
def pattern_of(template: str) -> re.Pattern[str]:
    """For a full match. Its last group is the sample's name, if the template has one."""
    return re.compile("|".join(map(_alternative, template.split("|"))), re.IGNORECASE | re.DOTALL)


def _alternative(template: str) -> str:
    text, last, broken = "", "", False
    for token in _TOKENS.findall(template):
        if token.startswith("[#]"):
            text += _NUMBERED
        elif token in _WILD or token.isalnum():
            if broken and last:
                wild = {token, last} & {"{}", "*"}
                text += _BREAK if wild else r"[\W_]*"
            elif broken:
                text += re.escape(template[0])  # as in ^HEADER
            text, last, broken = (
                text + (_WILD.get(token) or _HUMP.sub(r"[\\W_]?", token)),
                token,
                False,
            )
        else:
            broken = True
    return text + (r"[\W_]*" if broken else "")


def matches(template: str, text: str) -> bool:
    return bool(template and pattern_of(template).fullmatch(text))


def first_match(template: str, titles: Sequence[str]) -> int | None:
    """The column that fits the earliest alternative."""
    found = (n for each in template.split("|") for n, t in enumerate(titles) if matches(each, t))
    return next(found, None)
