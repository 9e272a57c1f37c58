"""What a result or a preview shows, described once for the page, the report and the downloads.

All text here is plain text. Only the strings inside a figure need `theme.text`.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import pandas as pd

View = Mapping[str, str]  # the query string; anyone can edit it, so fall back on unknown values


@dataclass(frozen=True)
class Text:
    text: str
    tone: Literal["plain", "lead", "heading", "note", "warning", "error"] = "plain"


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Stat:
    label: str
    value: str
    hint: str = ""


@dataclass(frozen=True)
class Stats:
    items: Sequence[Stat]


@dataclass(frozen=True)
class Figure:
    name: str  # of the downloaded file; unique on the page
    title: str
    caption: str  # how to read it
    figure: dict[str, Any]  # from `theme.figure`
    wide: bool = False  # otherwise two stand side by side
    min_width: int = 0  # in pixels; a narrower screen scrolls it


@dataclass(frozen=True)
class Column:
    key: str
    label: str
    format: str = ""  # for numbers; one that Python and d3 share, such as ".3f", ".2g" or ",d"
    hint: str = ""


@dataclass(frozen=True, eq=False)
class Table:
    name: str  # of the downloaded file; unique on the page
    title: str
    caption: str
    frame: pd.DataFrame  # downloads whole
    columns: Sequence[Column] = ()  # those shown; all of them if empty
    select: Mapping[str, str] = field(default_factory=dict)  # a click sets {view parameter: column}
    chosen: View = field(default_factory=dict)  # the row that stands out until one is clicked
    wide: bool = True
    most_rows: int | None = None  # on the page, where thousands would be slow

    def shown(self) -> Sequence[Column]:
        formats = {"f": ".4g", "i": ",d"}
        return self.columns or [
            Column(key, str(key), formats.get(dtype.kind, ""))
            for key, dtype in self.frame.dtypes.items()
        ]


@dataclass(frozen=True)
class Choice:
    """Sets a view parameter."""

    parameter: str
    label: str
    options: Mapping[str, str]  # value: label
    value: str
    tabs: bool = False  # the report, having no server, then shows every option in turn

    @classmethod
    def of(
        cls, view: View, parameter: str, label: str, options: Mapping[str, str], tabs: bool = False
    ) -> Choice:
        """At the view's value if that is an option, and else at the first."""
        value = view[parameter] if view.get(parameter) in options else next(iter(options))
        return cls(parameter, label, options, value, tabs)


@dataclass(frozen=True)
class Copyable:
    title: str
    text: str


Block = Text | Bullets | Stats | Figure | Table | Choice | Copyable


@dataclass(frozen=True)
class Section:
    """Drawn again whenever a view parameter in `uses` changes, and given only those."""

    name: str
    title: str
    build: Callable[[View], Sequence[Block]]
    uses: tuple[str, ...] = ()
    folded: bool = False  # shown on demand

    def blocks(self, view: Mapping[str, Any]) -> Sequence[Block]:
        return self.build({key: str(view[key]) for key in self.uses if view.get(key) is not None})
