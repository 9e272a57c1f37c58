"""What decides an Agreement analysis of expression studies."""

from string import ascii_uppercase
from typing import Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from reproscope.compute.agreement.options import MAX_STUDIES, Correlation, Statistic, Transform
from reproscope.compute.core.specification import Context, Specification
from reproscope.data.gene_sets import Collection
from reproscope.data.source import Frozen, Source
from reproscope.data.wording import listing


class Study(Frozen):
    matrix: Source
    sheet: Source | None = None  # None: the matrix's own annotations, or else its sample names
    assigned: tuple[tuple[str, tuple[str, ...]], ...] = ()  # (condition, samples), with no sheet
    condition: str | None = None  # a column of the sheet; None: guessed
    donor: str | None = None  # likewise; "": samples are independent
    covariates: tuple[str, ...] = ()
    correlation: Correlation = "pearson"
    transform: Transform = "auto"
    paired: tuple[tuple[str, str], ...] = ()  # (the first study's condition, this one's), by hand


class Pathways(Frozen):
    collections: tuple[Collection, ...] = ()
    file: Source | None = None
    picked: tuple[str, ...] = ()  # of the collections and the file; none means all
    genes: tuple[str, ...] = Field((), max_length=100_000)  # one more pathway
    all_genes: bool = False
    smallest: int = Field(10, ge=5)
    largest: int = Field(500, ge=5)

    @model_validator(mode="after")
    def _has_some(self) -> Self:
        if not (self.collections or self.file or self.genes or self.all_genes):
            raise ValueError("Choose at least one pathway")
        if self.smallest > self.largest:
            raise ValueError("The smallest pathway size is above the largest")
        return self


class Agreement(Specification):
    method_version: ClassVar[int] = 3

    kind: Literal["agreement"] = "agreement"
    studies: tuple[Study, ...] = Field(min_length=2, max_length=MAX_STUDIES)
    pathways: Pathways
    conditions: tuple[str, ...] = ()  # as the first study names them; none means all
    mapping: Source | None = None
    statistic: Statistic = "edges"
    reference: int = Field(0, ge=0)  # the study that benchmark λ takes as right
    edge_interval: bool = False

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if self.reference >= len(self.studies):
            raise ValueError(f"There is no study {letter(self.reference)} to take as the reference")
        if self.edge_interval and self.statistic not in ("edges", "signed"):
            raise ValueError("The edge interval needs a statistic of edges: “edges” or “signed”")
        return self

    def title(self) -> str:
        return "Agreement of " + listing([study.matrix.name for study in self.studies], MAX_STUDIES)


class Coverage(Specification):
    """Only ever previewed: how many of each bundled pathway's genes these matrices share."""

    kind: Literal["coverage"] = "coverage"
    matrices: tuple[Source, ...]
    mapping: Source | None = None

    def preview(self, context: Context) -> dict[str, Any]:
        from reproscope.compute.agreement.pathways import coverage

        return coverage(self, context.load)


def letter(study: int) -> str:
    return ascii_uppercase[study % len(ascii_uppercase)]
