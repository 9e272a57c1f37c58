"""A form is a function that asks its questions in order and gets each current answer back.

It runs again after every change. An answer that the user has not touched follows its default.
"""

from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, ValidationError

from reproscope.components.core.blocks import Block, Text
from reproscope.data.errors import InputError, explain
from reproscope.data.options import options_of
from reproscope.data.source import Kind, Source
from reproscope.data.spelling import label_key
from reproscope.data.wording import worksheet_name

if TYPE_CHECKING:
    from reproscope.compute.workspace import Workspace
    from reproscope.data.content import Content

Options = Mapping[str, str] | Sequence[str]  # value: label, or values that are their own labels
# By field name. A Source stands for its upload's id, also in a name, whose parts "-" then joins.
Answers = dict[Any, Any]
_TOGGLE_CHARACTERS = 40  # of all its labels; more would not fit side by side


@dataclass(frozen=True)
class Field:
    control: str
    name: str
    label: str
    value: Any
    hint: str = ""
    options: Mapping[str, str] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)


@dataclass
class Group:
    """A step, or a fold within one."""

    title: str
    half: bool = False
    items: list[Field | Block | Group] = field(default_factory=list)


class Form:
    def __init__(self, workspace: Workspace, answers: Mapping[str, Any]) -> None:
        self.workspace = workspace
        self.steps: list[Group] = []
        self.values: dict[str, Any] = {}
        self.failed = False
        self.uploads = {upload.id: upload for upload in workspace.store.uploads.all()}
        self._answers = answers
        self._upload_ids: dict[Source, str] = {}
        self._items: list[Field | Block | Group] = []

    @contextmanager
    def step(self, title: str, *, half: bool = False) -> Iterator[None]:
        """A card. An InputError ends the step, is shown in it, and blocks Run."""
        self.steps.append(Group(title, half))
        self._items = self.steps[-1].items
        try:
            yield
        except (InputError, ValidationError) as error:
            self.fail(error)

    @contextmanager
    def fold(self, title: str = "More options") -> Iterator[None]:
        outer, group = self._items, Group(title)
        outer.append(group)
        self._items = group.items
        try:
            yield
        finally:
            self._items = outer

    def fail(self, error: InputError | ValidationError) -> None:
        self.failed = True
        self.show(Text(explain(error) or "", "error"))

    def show(self, *blocks: Block) -> None:
        self._items.extend(blocks)

    def load(self, source: Source) -> Content:
        return self.workspace.load(source)

    def file(self, name: str, label: str, *kinds: Kind, hint: str = "") -> Source | None:
        """One upload, new or from the library, read as the first of `kinds` that it is."""
        chosen = self._upload(self._answers.get(name))
        self._ask("file", name, label, chosen, hint, self._library(kinds))
        return self.peek_file(name, *kinds)

    def upload_id(self, source: Source) -> str:
        """For the names of a chosen file's own fields. It outlasts renaming and corrections."""
        return self._upload_ids[source]

    def peek(self, name: str, default: Any, allowed: Container[Any]) -> Any:
        """The answer to a question that is asked further down."""
        value = self._answers.get(name)
        return value if isinstance(value, str | int) and value in allowed else default

    def peek_file(self, name: str, *kinds: Kind) -> Source | None:
        chosen = self._upload(self._answers.get(name))
        return self._source(chosen, kinds) if chosen else None

    def files(self, name: str, label: str, *kinds: Kind, hint: str = "") -> list[Source]:
        chosen = list(dict.fromkeys(filter(None, map(self._upload, self._answers.get(name) or []))))
        self._ask("files", name, label, chosen, hint, self._library(kinds))
        return [self._source(key, kinds) for key in chosen]

    def select(
        self,
        name: str,
        label: str,
        options: Options,
        default: str | None = None,
        hint: str = "",
        clearable: bool = True,
    ) -> str | None:
        value = self._answers.get(name, default)
        value = value if value is None else next(iter(_among(options, [value])), default)
        return self._ask("select", name, label, value, hint, options, clearable=clearable)

    def guess(
        self, name: str, label: str, options: Options, guessed: str | None, hint: str = ""
    ) -> str | None:
        """What the analysis can guess for itself: None while it is left to, and "" once emptied."""
        shown = self.select(name, label, options, guessed, hint)
        answer = self._answers.get(name)
        is_chosen = self.answered(name) and (answer is None or _among(options, [answer]))
        return (shown or "") if is_chosen else None

    def answered(self, name: str) -> bool:
        return name in self._answers

    def toggle(self, name: str, label: str, options: Options, default: str, hint: str = "") -> Any:
        """One of a few, all in view."""
        value = self._answers.get(name)
        value = value if value is not None and value in options else default
        return self._ask("toggle", name, label, value, hint, options)

    def multiselect(
        self, name: str, label: str, options: Options, default: Sequence[str] = (), hint: str = ""
    ) -> list[str]:
        values = _among(options, self._answers.get(name, default) or [])
        return self._ask("multiselect", name, label, values, hint, options)

    def tags(
        self,
        name: str,
        label: str,
        offered: Sequence[str],
        hint: str = "",
        default: Sequence[str] = (),
    ) -> list[str]:
        """Any number of texts, picked or typed."""
        return self._ask(
            "tags", name, label, list(self._answers.get(name, default) or []), hint, offered
        )

    def switch(self, name: str, label: str, default: bool = False, hint: str = "") -> bool:
        return self._ask("switch", name, label, bool(self._answers.get(name, default)), hint)

    def number(self, name: str, label: str, default: Any, hint: str = "", **limits: float) -> Any:
        """`limits` are min, max and step. An emptied box means the default."""
        value = self._answers.get(name)
        value = value if isinstance(value, int | float) else default
        return self._ask("number", name, label, value, hint, **limits)  # type: ignore[arg-type]

    def text(self, name: str, label: str, default: str = "", hint: str = "", rows: int = 1) -> str:
        value = str(self._answers.get(name, default) or "")
        return self._ask("text", name, label, value, hint, rows=rows)

    def option(self, model: type[BaseModel], name: str, key: str | None = None) -> Any:
        """Asks for a declared option. `key` names the field, if it is asked more than once."""
        option = options_of(model)[name]
        asked = key or name, option.label
        if option.type is bool:
            return self.switch(*asked, option.default, option.hint)
        if option.many and option.choices:
            return tuple(self.multiselect(*asked, option.choices, option.default, option.hint))
        if option.many:
            return tuple(self.tags(*asked, (), option.hint, list(map(str, option.default))))
        if option.choices and sum(map(len, option.choices.values())) <= _TOGGLE_CHARACTERS:
            return self.toggle(*asked, option.choices, option.default, option.hint)
        if option.choices:
            clearable = option.default is None
            return self.select(*asked, option.choices, option.default, option.hint, clearable)
        if option.type is str:
            return self.text(*asked, option.default or "", option.hint) or option.default
        return self.number(key or name, option.label, option.default, option.hint, **option.limits)

    def options(self, model: type[BaseModel], *names: str) -> dict[str, Any]:
        """Asks for those named, or for all that it declares."""
        return {name: self.option(model, name) for name in names or options_of(model)}

    def _ask(
        self,
        control: str,
        name: str,
        label: str,
        value: Any,
        hint: str,
        options: Options = (),
        **settings: Any,
    ) -> Any:
        labelled = options if isinstance(options, Mapping) else {key: key for key in options}
        self._items.append(Field(control, name, label, value, hint, labelled, settings))
        self.values[name] = value
        return value

    def _upload(self, answer: object) -> str | None:
        """The id of the upload that was chosen. "ID#May" chooses another worksheet of one."""
        key, _, worksheet = str(answer).partition("#")
        if (upload := self.uploads.get(key)) is None:
            return None
        if worksheet:
            upload = self.workspace.store.uploads.entry_for_worksheet(upload, worksheet)
        self.uploads[upload.id] = (
            upload if upload.description else self.workspace.read_upload(upload)
        )
        return upload.id

    def _source(self, key: str, kinds: Sequence[Kind]) -> Source:
        source = self.uploads[key].source(*kinds)
        self._upload_ids[source] = key
        return source

    def _library(self, kinds: Sequence[Kind]) -> dict[str, str]:
        """Likely files first; the rest stay on offer, since a guess at the kind can be wrong."""
        ranked = sorted(self.uploads.values(), key=lambda upload: upload.kind not in kinds)
        oldest_first = sorted(ranked, key=lambda upload: upload.created)
        names = Counter(upload.name for upload in ranked)
        options = {}
        for upload in ranked:
            when = f" ({upload.created[:16].replace('T', ' ')})" if names[upload.name] > 1 else ""
            options[upload.id] = upload.name + when
        for upload in {each.sha256: each for each in reversed(oldest_first)}.values():
            entries = (each for each in ranked if each.sha256 == upload.sha256)
            taken = {each.options.worksheet for each in entries}
            for worksheet in upload.worksheets:
                if worksheet not in taken:
                    options[f"{upload.id}#{worksheet}"] = worksheet_name(upload.name, worksheet)
        return options


def _among(options: Options, answers: Sequence[Any]) -> list[str]:
    """As the options spell them, since a command takes a name in any letter case."""
    if all(answer in options for answer in answers):
        return list(answers)
    spelled = {label_key(option): option for option in options}
    found = (a if a in options else spelled.get(label_key(str(a))) for a in answers)
    return [option for option in found if option is not None]


def option_answers(record: BaseModel) -> Answers:
    """The answers to `Form.options` that give this record, and the records within it."""
    answers: Answers = {}
    for _, value in record:
        if isinstance(value, BaseModel) and not isinstance(value, Source):
            answers |= option_answers(value)
    for name, option in options_of(type(record)).items():
        value = getattr(record, name)
        answers[name] = list(map(str, value)) if option.many and value is not None else value
    return answers
