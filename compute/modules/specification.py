"""What decides a Modules analysis."""

from typing import Literal, Self

from pydantic import Field, model_validator

from reproscope.compute.core.specification import Specification
from reproscope.data.dataset_source import DatasetSource, Role
from reproscope.data.gene_sets import Collection
from reproscope.data.options import option
from reproscope.data.source import Source
from reproscope.data.wording import listing

MAX_TESTS = 12
ROLES: list[Role] = ["donor", "cell_type"]


class Modules(Specification):
    kind: Literal["modules"] = "modules"
    reference: DatasetSource
    tests: tuple[DatasetSource, ...] = Field(min_length=1)
    modules: Source | None = None
    collections: tuple[Collection, ...] = ()  # bundled pathways, taken as modules
    mapping: Source | None = None
    network: Literal["unsigned", "signed", "signed-hybrid"] = option(
        "unsigned",
        "Network type",
        "The one that the modules were found with. It changes Zsummary, but not p.",
        labels={"signed-hybrid": "Signed hybrid"},
    )
    correlation: Literal["pearson", "spearman", "bicor"] = option(
        "pearson", "Correlation", "Spearman and the biweight midcorrelation resist outliers."
    )
    smallest: int = option(
        5, "Fewest shared genes", "A smaller module is too small to tell.", ge=3, le=5000
    )
    largest: int = option(
        1000,
        "Most genes scored",
        "A larger module is scored on this many of its genes, as in WGCNA.",
        ge=3,
        le=5000,
    )

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if not (self.modules or self.collections):
            raise ValueError("Give a file of modules, or a collection of pathways")
        if self.smallest > self.largest:
            raise ValueError("The fewest shared genes are more than the most genes scored")
        if len(self.tests) > MAX_TESTS:
            raise ValueError(
                f"There are {len(self.tests)} test data sets; the limit is {MAX_TESTS}"
            )
        if len({self.reference, *self.tests}) <= len(self.tests):
            raise ValueError("The same data set was given twice. Choose another file or part")
        return self

    def names(self) -> list[str]:
        """Of the reference and each test, all different. Parts of one file go by their values."""
        sources = [self.reference, *self.tests]
        names = [source.name for source in sources]
        if len({source.matrices for source in sources}) == 1:
            names = [" + ".join(value for _, value in s.where) or s.name for s in sources]
        return [
            f"{name} ({n + 1})" if names.count(name) > 1 else name for n, name in enumerate(names)
        ]

    def title(self) -> str:
        reference, *tests = self.names()
        return f"Modules of {reference} in {listing(tests, 3)}"
