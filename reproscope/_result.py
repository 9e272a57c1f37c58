"""What the public functions return, and how they run."""

import html
import json
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
from pydantic import BaseModel

from reproscope.components.core.blocks import Figure
from reproscope.components.core.inputs import Inputs
from reproscope.components.output import compute, save, tables_of
from reproscope.components.report import Layout, laid_out
from reproscope.compute.core.specification import Specification
from reproscope.data.errors import InputError, explain_to_caller
from reproscope.data.options import options_of
from reproscope.data.result import Result

if TYPE_CHECKING:
    from plotly import graph_objects

_ROWS_SHOWN = 10


class Analysis:
    """A finished analysis. It draws itself in Jupyter.

    Attributes:
        summary: Its findings in plain sentences, the most important first.
        account: What was read, matched, merged, transformed and left out.
        methods: A paragraph with citations, for a paper.
    """

    def __init__(
        self,
        specification: Specification,
        inputs: Inputs,
        result: Result,
        title: str,
        view: Mapping[str, str],
    ) -> None:
        self.specification, self.title = specification, title
        self.summary, self.account, self.methods = result.summary, result.account, result.methods
        self._inputs, self._result, self._view = inputs, result, view

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Named and laid out as the command's CSV files."""
        tables = tables_of(self._result, self._shown)
        return {name: table.reset_index(drop=True) for name, table in tables.items()}

    @cached_property
    def figures(self) -> dict[str, graph_objects.Figure]:
        """The page's figures, by name. `view` gives those of another pathway, pair or module."""
        from plotly import graph_objects

        blocks = (block for _, blocks in self._shown for block in blocks)
        return {b.name: graph_objects.Figure(b.figure) for b in blocks if isinstance(b, Figure)}

    def view(self, **chosen: object) -> Analysis:
        """The same result with another item in detail, named as in a link: `pathway="…"`."""
        view = {**self._view, **{name: str(value) for name, value in chosen.items()}}
        return Analysis(self.specification, self._inputs, self._result, self.title, view)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Writes what the command's --out does: the tables, report.html and the settings."""
        with _as_input_error():
            out = Path(folder).expanduser()
            save(out, self.specification, self._inputs, self._result, self.title, "", self._view)

    def link(self, data_dir: str | os.PathLike[str] | None = None) -> str:
        """Puts the result and its inputs in the dashboard's library, and gives its address.

        If no dashboard is running on that data folder, one is started, until Python exits.
        """
        from reproscope.components.publish import publish

        with _as_input_error():
            made = self.specification, self._inputs, self._result
            return publish(*made, self.title, self._view, data_dir)

    def __repr__(self) -> str:
        return "\n".join([self.title, *self.summary, f"Tables: {', '.join(self.tables)}"])

    def _repr_html_(self) -> str:
        first = next(iter(self._result.tables.values())).head(_ROWS_SHOWN)
        names = f"Tables: {', '.join(self.tables)}. Figures: {', '.join(self.figures)}."
        lines = "".join(f"<p>{html.escape(line)}</p>" for line in self.summary)
        # The class keeps MathJax from reading "$" in a user's names as a formula.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><h3>{html.escape(self.title)}</h3>{lines}'
            f"{first.to_html(index=False)}<p>{html.escape(names)}</p></div>"
        )

    def _ipython_display_(self) -> None:
        from IPython.display import display

        display({"text/html": self._repr_html_(), "text/plain": repr(self)}, raw=True)
        for figure in list(self.figures.values())[:1]:
            display({"application/vnd.plotly.v1+json": json.loads(figure.to_json())}, raw=True)

    @cached_property
    def _shown(self) -> Layout:
        return laid_out(self.specification.kind, self._result, self._view)


def analyse(
    specify: Callable[..., Specification],
    *given: Any,
    title: str | None = None,
    scheduler: str | None = None,
    progress: bool = True,
    **options: Any,
) -> Analysis:
    """Runs what `specify(inputs, *given, **options)` describes, as the command would."""
    with _as_input_error():
        inputs = Inputs()
        specification = inputs.named_apart(specify(inputs, *given, **options))
        result = compute(specification, inputs, scheduler, progress)
    return Analysis(specification, inputs, result, title or specification.title(), {})


def with_options[Function: Callable[..., Any]](
    *models: type[BaseModel],
) -> Callable[[Function], Function]:
    """Lists the models' options at the end of the function's docstring."""

    def documented(function: Function) -> Function:
        helps = {
            option.name: option.help
            + (f" Of {', '.join(map(repr, option.choices))}." if option.choices else "")
            for model in models
            for option in options_of(model).values()
        }
        helps |= {
            "title": "Of the result.",
            "scheduler": 'A Dask cluster to compute on, as "tcp://…".',
            "progress": "False hides the bar that a terminal or a notebook shows.",
        }
        listed = "".join(f"    {name}: {text}\n" for name, text in helps.items())
        function.__doc__ = f"{function.__doc__}\nOptions:\n{listed}"
        return function

    return documented


@contextmanager
def _as_input_error() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if (message := explain_to_caller(error)) is None:
            raise
        raise InputError(message) from None
