"""Comparisons of the bundled tissue atlases."""

from collections.abc import Mapping
from functools import partial

from reproscope.compute.core.example import BUNDLE, Example
from reproscope.compute.rankings.specification import RankedFile, Rankings
from reproscope.data.source import Source

_MICROARRAY, _RNASEQ = "microarray.csv.gz", "rnaseq.csv.gz"
_ATLAS = "18,838 genes in 50 tissues by RNA-seq (Human Protein Atlas v23, CC BY-SA 3.0)"


def _files(*names: str) -> dict[str, bytes]:
    return {f"tissues_{name}": (BUNDLE / "tissues" / name).read_bytes() for name in names}


def _specification(sources: Mapping[str, Source]) -> Rankings:
    files = tuple(RankedFile(source=sources[name]) for name in sorted(sources))
    return Rankings(a=files[:1], b=files[1:])


ACROSS_PLATFORMS = Example(
    slug="tissues",
    title="Human tissues, microarray against RNA-seq",
    caveat=f"Real data: 499 genes in 7 tissues by microarray (the R package dslabs), and {_ATLAS}. "
    "The microarray's genes are a small selection, so these scores need not hold genome-wide.",
    files=partial(_files, _MICROARRAY, _RNASEQ),
    specification=_specification,
)
GENOME_WIDE = Example(
    slug="tissue-tree",
    title="50 human tissues, clustered genome-wide",
    caveat=f"Real data: {_ATLAS}. Each tissue is one summary profile, so nothing here shows how "
    "donors vary.",
    files=partial(_files, _RNASEQ),
    specification=_specification,
)
