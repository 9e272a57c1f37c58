"""What decides the numbers of the experiments on the score."""

from typing import Annotated, Literal

from pydantic import Field

from reproscope.compute.core.specification import MAX_RESAMPLES, Specification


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
