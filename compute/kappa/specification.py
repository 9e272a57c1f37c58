"""What decides a "λ and κ" analysis: a rater table, the paper's simulations and its power study."""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, model_validator

from reproscope.compute.core.specification import MAX_RESAMPLES, Specification
from reproscope.data.options import option
from reproscope.data.source import Frozen


class Power(Frozen):
    conditions: int = option(5, "Conditions", ge=2, le=20)
    matched: int = option(3, "Of which truly matched", ge=1)
    strength: float = option(0.5, "Correlation of matched networks", gt=0, le=0.99)
    genes: tuple[Annotated[int, Field(ge=4, le=100_000)], ...] = option(
        (10, 20, 40), "Network sizes, in genes", min_length=1, max_length=8
    )

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if self.matched > self.conditions:
            raise ValueError("More conditions are matched than there are")
        if min(self.genes) * (min(self.genes) - 1) // 2 <= 2 * self.conditions:
            raise ValueError(f"{min(self.genes)} genes have too few edges for so many conditions")
        return self


class LambdaKappa(Specification):
    method_version: ClassVar[int] = 3

    kind: Literal["kappa"] = "kappa"
    table: str = Field("", max_length=200_000)  # counts, as pasted
    power: Power = Power()
    resamples: int = option(
        1000,
        "Resamples",
        "Simulated pairs of studies for each point of power. 0 leaves out the simulations.",
        ge=0,
        le=MAX_RESAMPLES,
    )

    @model_validator(mode="after")
    def _has_work(self) -> Self:
        if not (self.table.strip() or self.resamples):
            raise ValueError("Give a rater table, or some resamples for the simulations")
        return self

    def title(self) -> str:
        return "λ and κ"
