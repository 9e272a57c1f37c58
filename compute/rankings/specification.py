"""What decides the numbers of a comparison of rankings."""

from typing import ClassVar, Literal, Self

from pydantic import Field, model_validator

from reproscope.compute.core.specification import MAX_RESAMPLES, Specification
from reproscope.data.dataset_source import DatasetSource, Roles
from reproscope.data.gene_sets import COLLECTIONS, Collection
from reproscope.data.options import option
from reproscope.data.source import Frozen, Source
from reproscope.data.spelling import label_key
from reproscope.data.wording import listing

Ends = Literal["both", "top", "opposite"]
DEFAULT_PIVOT = 0.2
MAX_LISTS = 1_000  # on one side, but for a search
MAX_SEARCHED = 100_000


class RankedFile(Frozen):
    """One file, and how its columns become ranked lists."""

    source: Source
    samples: Source | None = None
    where: tuple[tuple[str, str], ...] = ()  # only the samples with (column, value)
    condition: str | None = None  # a column of the sheet; guessed if unset
    donor: str | None = None  # likewise; "" if the samples are independent
    contrast: tuple[str, str] | None = None  # one list: what is higher in the first, first
    covariates: tuple[str, ...] = ()  # of the contrast
    replicates: Literal["separate", "by sheet", "by name"] = option(
        "separate",
        "Conditions",
        "Groups the columns, so that samples can be permuted. By name joins liver_1 and liver_2.",
        labels={"separate": "None", "by sheet": "By sample sheet"},
    )
    control: Literal["auto", "median", "none"] = option(
        "auto",
        "Control",
        "Median ranks by the change from each row's median. Automatic does so for profiles, and "
        "leaves fold changes and t statistics as they are.",
        labels={"auto": "Automatic"},
    )
    scale: Literal["auto", "logged", "unlogged", "counts"] = option(
        "auto", "The values are", labels={"auto": "Automatic"}
    )
    pseudocount: float = option(1.0, "Pseudocount", "Added before logs.", gt=0)
    top: Literal["auto", "highest", "lowest"] = option(
        "auto", "A list starts with its", labels={"auto": "Automatic"}
    )
    cells: Literal["auto", "sum", "keep"] = option(
        "auto",
        "Single cells",
        "Sum them by cell type and donor, or keep each as a sample.",
        labels={"auto": "Automatic"},
    )

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if self.contrast and len(set(map(label_key, self.contrast))) < 2:
            raise ValueError("A contrast needs two different conditions")
        if self.covariates and not self.contrast:
            raise ValueError("Covariates need a contrast of two conditions")
        return self

    def dataset(self, *others: Source) -> DatasetSource:
        return DatasetSource(
            matrices=(self.source, *others),
            sheet=self.samples,
            where=self.where,
            roles=Roles(condition=self.condition, donor=self.donor),
            by_name=self.replicates == "by name",
            scale=self.scale,
            cells=self.cells,
        )


class Rankings(Specification):
    """Each list of `a` against each of `b`; with no `b`, all pairs within `a`."""

    method_version: ClassVar[int] = 3

    kind: Literal["rankings"] = "rankings"
    a: tuple[RankedFile, ...] = Field(min_length=1, max_length=MAX_LISTS)
    b: tuple[RankedFile, ...] = Field((), max_length=MAX_LISTS)
    mapping: Source | None = None
    gene_sets: Source | None = None
    ends: Ends = option(
        "both",
        "Ends",
        "Both tries the two tops and the two bottoms. Opposite asks only for reversed pairs.",
        labels={"top": "Top only"},
    )
    weighting: Literal["pivot", "none"] = option(
        "pivot",
        "Weighting",
        "Weighted counts most what is nearest the end of a list.",
        labels={"pivot": "Weighted", "none": "Unweighted"},
    )
    pivot: float = option(
        DEFAULT_PIVOT, "Pivot", "The share of each list that gets extra weight.", gt=0, le=1
    )
    pathways: tuple[Collection, ...] = option(
        ("hallmark",), "Pathways", "Tested in every list of genes.", labels=COLLECTIONS
    )
    at_least: int | None = option(
        None,
        "Replicated in at least",
        "Of three or more studies. Unless set, genes and pathways are those of one pair.",
        ge=2,
    )
    resamples: int = option(
        1000,
        "Resamples",
        "Permutations behind each p. 0 gives the scores alone.",
        ge=0,
        le=MAX_RESAMPLES,
    )

    def title(self) -> str:
        a, b = (listing((file.dataset().name for file in side), 2) for side in (self.a, self.b))
        subject = "Opposite rankings" if self.ends == "opposite" else "Rankings"
        if contrast := next((file.contrast for file in (*self.a, *self.b) if file.contrast), None):
            subject += " of {} vs {}".format(*contrast)
        return f"{subject}: {a} against {b}" if b else f"{subject} within {a}"
