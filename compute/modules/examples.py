"""The examples of Modules: WGCNA's modules of breast tumours, across platforms and subtypes."""

from collections.abc import Mapping

from reproscope.compute.core.example import BUNDLE, Example
from reproscope.compute.modules.specification import Modules
from reproscope.data.dataset_source import DatasetSource
from reproscope.data.source import Source


def _read(*paths: str) -> dict[str, bytes]:
    return {(BUNDLE / path).name: (BUNDLE / path).read_bytes() for path in paths}


def platform_files() -> dict[str, bytes]:
    matrices = "breast/rnaseq.csv.gz", "breast/microarray.csv.gz"
    return _read(*matrices, "breast_modules/wgcna-modules.csv")


def subtype_files() -> dict[str, bytes]:
    study = "breast/rnaseq.csv.gz", "breast/rnaseq.samples.csv"
    return _read(*study, "breast_modules/basal-modules.csv")


def _by_subtype(files: Mapping[str, Source]) -> Modules:
    study = DatasetSource(matrices=(files["rnaseq.csv.gz"],), sheet=files["rnaseq.samples.csv"])
    return Modules(
        reference=study.part("condition", "Basal"),
        tests=tuple(study.part("condition", name) for name in ("Her2", "LumA", "LumB")),
        modules=files["basal-modules.csv"].read_with(kind="gene sets"),
    )


SUBTYPES = Example(
    slug="basal-modules",
    title="Modules of basal breast tumours, in the other subtypes",
    caveat="Real data: tumours of The Cancer Genome Atlas. WGCNA found the modules in the 130 "
    "basal ones, among 2,395 genes that were chosen for differing between subtypes. Take this as "
    "a demonstration, not a finding.",
    files=subtype_files,
    specification=_by_subtype,
)
PLATFORMS = Example(
    slug="breast-modules",
    title="Modules of breast tumours, from RNA-seq to microarrays",
    caveat="Real data: WGCNA found the modules in 735 tumours of The Cancer Genome Atlas, and they "
    "are tested in 359 from three microarray series in GEO. The genes were chosen for differing "
    "between subtypes, so even random ones are correlated.",
    files=platform_files,
    specification=lambda files: Modules(
        reference=DatasetSource(matrices=(files["rnaseq.csv.gz"],)),
        tests=(DatasetSource(matrices=(files["microarray.csv.gz"],)),),
        modules=files["wgcna-modules.csv"].read_with(kind="gene sets"),
    ),
)
