"""What decides the numbers of a comparison of rankings."""

from typing import ClassVar, Literal

from pydantic import Field

from reproscope.compute.core.specification import MAX_RESAMPLES, Specification
from reproscope.data.source import Frozen, Source
from reproscope.data.wording import listing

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
