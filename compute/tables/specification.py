"""λ from numbers that were computed elsewhere: a preservation matrix, or two tables of units."""

from typing import ClassVar, Literal, Self

from pydantic import Field, model_validator

from reproscope.compute.core.specification import Specification
from reproscope.data.options import option
from reproscope.data.source import Source


class AgreementOfTables(Specification):
    method_version: ClassVar[int] = 2

    kind: Literal["tables"] = "tables"
    preservation: Source | None = None  # conditions × conditions; its rows are the reference
    pasted: str = Field("", max_length=500_000)  # the same, as text
    units: tuple[Source, Source] | None = None  # each units × conditions
    standard_errors: Source | None = None
    correlations: bool = option(
        False, "The matrix holds correlations", "Otherwise Fisher's z, or any other estimate."
    )
    standard_error: float | None = option(
        None,
        "One standard error for every cell",
        "On the scale of z: for correlations of n units, 1/√(n − 3).",
        ge=0,
    )

    @model_validator(mode="after")
    def _has_one_input(self) -> Self:
        if sum(map(bool, (self.preservation, self.pasted, self.units))) != 1:
            raise ValueError("Give one matrix, pasted or as a file, or else two tables of units")
        given = (self.standard_errors is not None) + (self.standard_error is not None)
        if not self.units and given != 1:
            raise ValueError("Give the matrix's standard errors, as one number or as a file")
        if self.units and (given or self.correlations):
            raise ValueError("Two tables of units give their own matrix and standard errors")
        return self

    def title(self) -> str:
        files = self.units or filter(None, [self.preservation])
        return "λ of " + (" and ".join(source.name for source in files) or "a pasted matrix")
