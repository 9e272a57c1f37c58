"""What decides the numbers of the experiments on the score."""

from typing import Annotated, Literal

from pydantic import Field

from reproscope.compute.core.specification import MAX_RESAMPLES, Specification
from reproscope.data.options import option


class RankingsMethod(Specification):
    """The paper's experiments on the score, with simulated lists."""

    kind: Literal["rankings-method"] = "rankings-method"
    resamples: int = option(
        5_000, "Resamples", "Pairs of random lists at each length.", ge=100, le=MAX_RESAMPLES
    )
    lengths: tuple[Annotated[int, Field(ge=10, le=200_000)], ...] = option(
        (100, 1_000, 5_000, 20_000), "List lengths", min_length=1, max_length=8
    )
    genes: int = option(5_000, "Genes", ge=100, le=50_000)
    lists: int = option(100, "Lists at each level", ge=3, le=300)
    noise_levels: tuple[Annotated[float, Field(ge=0, le=1000)], ...] = option(
        (1, 2, 3, 5, 10, 20), "Noise levels", min_length=1, max_length=12
    )

    def title(self) -> str:
        return "How R2KS behaves, on simulated lists"
