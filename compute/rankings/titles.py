"""What a table's column names say that it holds, as in logFC_liver or liver.adj.P.Val."""

import re
from collections.abc import Callable
from typing import Literal

from reproscope.data.reading import names

Holding = Literal["fold changes", "scores", "p values", "other results"]
_TESTS: dict[Holding, Callable[[str], object]] = {
    "fold changes": names.names_fold_change,
    "scores": re.compile(r"(?i)(?:wald|[tz])?(?:stat(?:istic)?|scores?)|tvalue|ratio").fullmatch,
    "p values": lambda name: (
        names.names_p_value(name) or names.names_adjusted_p(name) or name == "log10p"
    ),
    "other results": names.names_other_result,
}
_MOST_WORDS = 4  # in the name of one kind of result


def chosen_columns(titles: list[str]) -> tuple[Holding | None, list[int]]:
    """What to rank, and its columns. Of several kinds of result side by side, only one is used."""
    held = [_holding(title)[0] for title in titles]
    if len(set(held)) == 1 or ("p values" in held and held.count(None) < len(held) / 2):
        kind: Holding
        for kind in ("fold changes", "scores", "p values"):
            if kind in held:
                return kind, [k for k, found in enumerate(held) if found == kind]
    return None, list(range(len(titles)))


def comparisons(titles: list[str]) -> list[str]:
    """The columns of a results table that hold one result for each of several comparisons."""
    kind, columns = chosen_columns(titles)
    by_label = {_holding(titles[k])[1]: titles[k] for k in reversed(columns)}
    by_label.pop("", None)
    return sorted(by_label.values()) if kind and len(by_label) > 1 else []


def _holding(title: str) -> tuple[Holding | None, str]:
    """And the rest of the title, which names the comparison."""
    words = re.findall(r"[^\W_]+", title)
    for length in range(_MOST_WORDS, 0, -1):
        for start in range(len(words) - length + 1):
            run = "".join(words[start : start + length])
            for kind, test in _TESTS.items():
                if test(run) and not names.could_be_sample(run):
                    return kind, "".join(words[:start] + words[start + length :])
    return None, title
