"""What decides the numbers of a comparison of rankings, and of the experiments on the method."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal

from pydantic import Field

from compute.specification import MAX_RESAMPLES, Context, Specification
from data.source import Frozen, Source
from data.wording import listing

if TYPE_CHECKING:
    from data.result import Result

Ends = Literal["both", "top", "opposite"]
DEFAULT_PIVOT = 0.2
DEFAULT_DRAWS = 10_000  # one null serves every pair, and q over many pairs needs small p
MAX_LISTS = 1_000  # on one side


class RankedFile(Frozen):
    """One file, and how its columns become ranked lists."""

    source: Source
    samples: Source | None = None
    replicates: Literal["separate", "by sheet", "by name"] = "separate"
    condition: str | None = None  # the sheet's column; guessed if unset
    control: Literal["auto", "median", "none"] = "auto"
    scale: Literal["auto", "logged", "unlogged", "counts"] = "auto"
    pseudocount: float = Field(1.0, gt=0)
    top: Literal["auto", "highest", "lowest"] = "auto"


class Rankings(Specification):
    """Each list of `a` against each of `b`; with no `b`, all pairs within `a`."""

    method_version: ClassVar[int] = 2

    kind: Literal["rankings"] = "rankings"
    resamples: int = Field(DEFAULT_DRAWS, ge=0, le=MAX_RESAMPLES)
    a: tuple[RankedFile, ...] = Field(min_length=1, max_length=MAX_LISTS)
    b: tuple[RankedFile, ...] = Field((), max_length=MAX_LISTS)
    mapping: Source | None = None
    weighting: Literal["pivot", "none"] = "pivot"
    pivot: float = Field(DEFAULT_PIVOT, gt=0, le=1)
    ends: Ends = "both"

    def title(self) -> str:
        a, b = (listing((file.source.name for file in side), 2) for side in (self.a, self.b))
        subject = "Opposite rankings" if self.ends == "opposite" else "Rankings"
        return f"{subject}: {a} against {b}" if b else f"{subject} within {a}"

    def preview(self, context: Context) -> dict[str, Any]:
        from compute.rankings.inputs import prepare

        return prepare(self, context).description()

    def run(self, context: Context) -> Iterator[Result]:
        from compute.rankings.analysis import compare

        return compare(self, context)

    @classmethod
    def warm_up(cls) -> None:
        from compute.rankings.analysis import warm_up

        warm_up()


class RankingsMethod(Specification):
    """The paper's experiments on the score, with simulated lists."""

    kind: Literal["rankings-method"] = "rankings-method"
    resamples: int = Field(5_000, ge=100, le=MAX_RESAMPLES)
    lengths: tuple[Annotated[int, Field(ge=10, le=200_000)], ...] = Field(
        (100, 1_000, 5_000, 20_000), min_length=1, max_length=8
    )
    genes: int = Field(5_000, ge=100, le=50_000)
    lists: int = Field(100, ge=3, le=300)
    noise_levels: tuple[Annotated[float, Field(ge=0, le=1000)], ...] = Field(
        (1, 2, 3, 5, 10, 20), min_length=1, max_length=12
    )

    def title(self) -> str:
        return "How R2KS behaves, on simulated lists"

    def run(self, context: Context) -> Iterator[Result]:
        from compute.rankings.experiments import experiments

        yield experiments(self, context.runner)
