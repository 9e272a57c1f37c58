"""What decides a "λ and κ" analysis: a rater table, the paper's simulations and its power study."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from reproscope.compute.core.specification import Context, Specification
from reproscope.data.source import Frozen

if TYPE_CHECKING:
    from reproscope.data.result import Result


class Power(Frozen):
    conditions: int = Field(5, ge=2, le=20)
    matched: int = Field(3, ge=1)  # conditions whose networks truly correlate across the studies
    strength: float = Field(0.5, gt=0, le=0.99)
    genes: tuple[Annotated[int, Field(ge=4, le=100_000)], ...] = Field(
        (10, 20, 40), min_length=1, max_length=8
    )

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if self.matched > self.conditions:
            raise ValueError("More conditions are matched than there are")
        if min(self.genes) * (min(self.genes) - 1) // 2 <= 2 * self.conditions:
            raise ValueError(f"{min(self.genes)} genes have too few edges for so many conditions")
        return self


class LambdaKappa(Specification):
    """`resamples` is the number of simulated pairs of studies behind each point of power."""

    method_version: ClassVar[int] = 2

    kind: Literal["kappa"] = "kappa"
    table: str = Field("", max_length=200_000)  # counts, as pasted
    power: Power = Power()

    @model_validator(mode="after")
    def _has_work(self) -> Self:
        if not (self.table.strip() or self.resamples):
            raise ValueError("Give a rater table, or some resamples for the simulations")
        return self

    def title(self) -> str:
        return "λ and κ"

    def preview(self, context: Context) -> dict[str, Any]:
        from reproscope.compute.kappa.inputs import measures, parse_counts

        if not self.table.strip():
            return {}
        counts, _ = parse_counts(self.table)
        return measures(counts[None]).iloc[0].to_dict()

    def run(self, context: Context) -> Iterator[Result]:
        from reproscope.compute.kappa.analysis import analyse

        return analyse(self, context.runner)
