"""What a result or a preview shows, described once for the page, the report and the downloads.

All text here is plain text. Only the strings inside a figure need `theme.text`.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import pandas as pd

from reproscope.compute.core.specification import Specification
from reproscope.data.wording import shorten

View = Mapping[str, str]  # the query string; anyone can edit it, so read it with `pick`


class _CheckedView(dict[str, str]):
    unknown: dict[str, str]  # by parameter, what is shown in place of its value


def pick(view: View, parameter: str, options: Collection[str], default: str | None = None) -> str:
    """The view's value if it is an option; else `default` or the first, and the section says so."""
    wanted = view.get(parameter)
    if wanted is not None and wanted in options:
        return wanted
    shown = next(iter(options)) if default is None else default
    if wanted and isinstance(view, _CheckedView):
        view.unknown[parameter] = options.get(shown, shown) if isinstance(options, dict) else shown
    return shown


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
        return cls(parameter, label, options, pick(view, parameter, options), tabs)


@dataclass(frozen=True)
class Copyable:
    title: str
    text: str


@dataclass(frozen=True)
class Download:
    """A table too large to show, or one of the user's own values: it is never sent with a link."""

    name: str  # of the file
    label: str
    frame: Callable[[], pd.DataFrame]
    saved: bool = True  # whether --out writes it


@dataclass(frozen=True)
class Action:
    """A button that starts another analysis, of any kind, from this one. This result stays."""

    name: str  # unique in its section
    label: str
    change: Callable[[Any], Specification]  # from this result's specification
    opens_form: bool = False  # rather than running at once


Block = Text | Bullets | Stats | Figure | Table | Choice | Copyable | Download | Action


@dataclass(frozen=True)
class Item:
    """One of the things that a detail can show: a pathway, a pair of lists, a sample."""

    label: str
    view: View
    keywords: str = ""  # by which search also finds it, such as its id or its genes


@dataclass(frozen=True)
class Section:
    """A tab. Drawn again whenever a view parameter in `uses` changes, and given only those."""

    name: str
    title: str
    build: Callable[[View], Sequence[Block]]
    uses: tuple[str, ...] = ()
    folded: bool = False  # about the method: its tab stands apart
    detail: Section | None = None  # stands beside it, and shows the item that is chosen in it
    items: Callable[[], Iterable[Item]] = tuple  # of a detail: all that it can show, the best first

    def blocks(self, view: Mapping[str, Any]) -> Sequence[Block]:
        used = _CheckedView({key: str(view[key]) for key in self.uses if view.get(key) is not None})
        used.unknown = {}
        blocks = self.build(used)
        warnings = [
            f"“{shorten(used[parameter])}” was asked for, and is not among the choices here. "
            f"“{shorten(shown)}” is shown instead."
            for parameter, shown in used.unknown.items()
        ]
        return [*(Text(warning, "warning") for warning in warnings), *blocks]
