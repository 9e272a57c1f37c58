"""λ from numbers that were computed elsewhere: a preservation matrix, or two tables of units."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal, Self

from pydantic import Field, model_validator

from reproscope.compute.core.specification import Context, Specification
from reproscope.data.source import Source

if TYPE_CHECKING:
    from reproscope.data.result import Result


class AgreementOfTables(Specification):
    kind: Literal["tables"] = "tables"
    preservation: Source | None = None  # conditions × conditions; its rows are the reference
    correlations: bool = False  # it holds r, and not yet Fisher's z
    standard_errors: Source | None = None
    standard_error: float | None = Field(None, ge=0)
    units: tuple[Source, Source] | None = None  # each units × conditions

    @model_validator(mode="after")
    def _has_one_input(self) -> Self:
        if (self.preservation is None) == (self.units is None):
            raise ValueError("Give either a preservation matrix or two tables of units")
        given = (self.standard_errors is not None) + (self.standard_error is not None)
        if self.preservation and given != 1:
            raise ValueError("Give the matrix's standard errors, as one number or as a file")
        if self.units and (given or self.correlations):
            raise ValueError("Two tables of units give their own matrix and standard errors")
        return self

    def title(self) -> str:
        files = self.units or self.sources()[:1]
        return "λ of " + " and ".join(source.name for source in files)

    def run(self, context: Context) -> Iterator[Result]:
        from reproscope.compute.tables.analysis import analyse

        yield analyse(self, context.load)
