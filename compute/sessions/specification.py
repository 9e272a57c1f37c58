"""Everything that decides the numbers of a sessions analysis."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from pydantic import Field

from reproscope.compute.core.specification import Context, Specification
from reproscope.compute.sessions.options import Columns, Distance, Preprocessing
from reproscope.data.source import Source
from reproscope.data.wording import listing

if TYPE_CHECKING:
    from reproscope.compute.sessions.preparation.runs import Runs
    from reproscope.data.result import Result


class Sessions(Specification):
    method_version: ClassVar[int] = 2

    kind: Literal["sessions"] = "sessions"
    matrices: tuple[Source, ...] = Field(min_length=1)  # one in all, or one for each session
    samples: Source | None = None
    columns: Columns = Columns()
    contrast: tuple[str, str] | None = None
    keep_qc: bool = False  # treat runs called QC, pool or blank as ordinary samples
    preprocessing: Preprocessing = Preprocessing()
    distance: Distance = "absolute"
    mixes: int | None = Field(
        default=None, ge=1, le=10_000
    )  # unset: 1,000, or fewer in large studies
    splits: int = Field(default=30, ge=3, le=300)

    def title(self) -> str:
        return f"Sessions in {listing((source.name for source in self.matrices), 2)}"

    def preview(self, context: Context) -> dict[str, Any]:
        from reproscope.compute.sessions.preparation.layout import lay_out
        from reproscope.compute.sessions.preparation.preprocess import describe, resolve

        runs = self._runs(context)
        layout = lay_out(runs.table, self.contrast)
        plan = describe(runs, resolve(runs, self.preprocessing))
        return layout.facts() | {
            "features": len(runs.features),
            "spectra": runs.spectra,
            "account": [*layout.describe(), plan, *runs.account],
            "warnings": layout.warnings(),
        }

    def run(self, context: Context) -> Iterator[Result]:
        from reproscope.compute.sessions.analysis import analyse

        yield from analyse(self._runs(context), self, context.runner)

    @classmethod
    def warm_up(cls) -> None:
        from reproscope.compute.core.runner import Runner
        from reproscope.compute.sessions.analysis import analyse
        from reproscope.compute.sessions.simulate import small_runs

        settings = cls.model_construct(matrices=(), mixes=2, splits=3, resamples=2)
        list(analyse(small_runs(), settings, Runner()))

    def _runs(self, context: Context) -> Runs:
        from reproscope.compute.sessions.inputs import gather
        from reproscope.compute.sessions.preparation.sheet import Files, label_runs

        files = Files.read(self.matrices, self.samples, context.load)
        labels, account = label_runs(files, self.columns, keep_qc=self.keep_qc)
        return gather(files, labels, files.notes() + account, self.preprocessing.data)
