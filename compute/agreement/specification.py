"""What decides an Agreement analysis of expression studies."""

from string import ascii_uppercase
from typing import ClassVar, Literal, Self

from pydantic import Field, field_validator, model_validator

from reproscope.compute.agreement.options import MAX_STUDIES, STATISTICS, Statistic
from reproscope.compute.core.specification import Specification
from reproscope.data.dataset_source import DatasetSource
from reproscope.data.gene_sets import Collection
from reproscope.data.options import option
from reproscope.data.source import Frozen, Source
from reproscope.data.wording import listing


class Study(DatasetSource):
    correlation: Literal["pearson", "spearman"] = option("pearson", "Correlation")
    covariates: tuple[str, ...] = option(
        (), "Covariates", "Columns to hold constant: correlations become partial ones."
    )
    paired: tuple[tuple[str, str], ...] = ()  # (the first study's condition, this one's), by hand

    @field_validator("scale", mode="before")
    @classmethod
    def _by_its_first_name(cls, scale: object) -> object:
        """The first release called the scales after what was done to them."""
        synonyms = {"log2": "unlogged", "none": "logged"}
        return synonyms.get(scale.lower(), scale) if isinstance(scale, str) else scale


class Pathways(Frozen):
    collections: tuple[Collection, ...] = ()
    file: Source | None = None
    picked: tuple[str, ...] = ()  # of the collections and the file; none means all
    genes: tuple[str, ...] = Field((), max_length=100_000)  # one more pathway
    all_genes: bool = False
    smallest: int = option(10, "Fewest shared genes", ge=5)
    largest: int = option(500, "Most shared genes", ge=5)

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
    mapping: Source | None = None
    conditions: tuple[str, ...] = option(
        (), "Compare only these", "Conditions, as study A names them. Otherwise, all that pair."
    )
    statistic: Statistic = option(
        "edges",
        "Compare networks by their",
        labels={key: text.capitalize() for key, text in STATISTICS.items()},
    )
    reference: Literal["a", "b", "c", "d", "e", "f"] = option(
        "a", "Reference study", "The one that benchmark λ takes as right."
    )
    edge_interval: bool = option(
        False, "Add the paper's interval", "It resamples edges, and is too narrow."
    )

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if self.reference_number >= len(self.studies):
            raise ValueError(f"There is no study {self.reference.upper()} to take as the reference")
        if self.edge_interval and self.statistic not in ("edges", "signed"):
            raise ValueError("The edge interval needs a statistic of edges: “edges” or “signed”")
        return self

    @property
    def reference_number(self) -> int:
        return ascii_uppercase.index(self.reference.upper())

    def title(self) -> str:
        return "Agreement of " + listing([study.name for study in self.studies], MAX_STUDIES)


class Coverage(Specification):
    """Only ever previewed: how many of each bundled pathway's genes these studies share."""

    kind: Literal["coverage"] = "coverage"
    studies: tuple[Study, ...]
    mapping: Source | None = None


def letter(study: int) -> str:
    return ascii_uppercase[study % len(ascii_uppercase)]
