"""Comparisons of the bundled tissues, interneurons and tumours."""

from collections.abc import Mapping
from functools import partial

from reproscope.compute.core.example import BUNDLE, Example
from reproscope.compute.rankings.specification import RankedFile, Rankings
from reproscope.data.source import Source

_MICROARRAY, _RNASEQ = "microarray.csv.gz", "rnaseq.csv.gz"
_ATLAS = "18,838 genes in 50 tissues by RNA-seq (Human Protein Atlas v23, CC BY-SA 3.0)"


def _files(folder: str, *names: str) -> dict[str, bytes]:
    """With no names, all that the folder has."""
    paths = [BUNDLE / folder / name for name in names] or sorted((BUNDLE / folder).iterdir())
    return {f"{folder}_{path.name}": path.read_bytes() for path in paths}


def _with_samples(
    first: str, second: str, contrast: tuple[str, str] | None, sources: Mapping[str, Source]
) -> Rankings:
    a, b = (
        RankedFile(
            source=sources[f"{name}.csv.gz"],
            samples=sources[f"{name}.samples.csv"].read_with(kind="sample sheet"),
            replicates="by sheet",
            contrast=contrast,
        )
        for name in (first, second)
    )
    return Rankings(a=(a,), b=(b,))


def _specification(sources: Mapping[str, Source]) -> Rankings:
    files = tuple(RankedFile(source=sources[name]) for name in sorted(sources))
    return Rankings(a=files[:1], b=files[1:])


ACROSS_PLATFORMS = Example(
    slug="tissues",
    title="Human tissues, microarray against RNA-seq",
    caveat=f"Real data: 499 genes in 7 tissues by microarray (the R package dslabs), and {_ATLAS}. "
    "The microarray's genes are a small selection, so these scores need not hold genome-wide.",
    files=partial(_files, "tissues", _MICROARRAY, _RNASEQ),
    specification=_specification,
)
GENOME_WIDE = Example(
    slug="tissue-tree",
    title="50 human tissues, clustered genome-wide",
    caveat=f"Real data: {_ATLAS}. Each tissue is one summary profile, so nothing here shows how "
    "donors vary.",
    files=partial(_files, "tissues", _RNASEQ),
    specification=_specification,
)
KNOWN_CORTEX_MATCHES = {  # MetaNeighbor's reciprocal top hits, at an AUROC of 0.9 or more
    ("Int1", "Sst_Chodl"),
    ("Int2", "Sst_Cbln4"),
    ("Int5", "Sncg"),
    ("Int7", "Vip_Sncg"),
    ("Int10", "Vip_Parm1"),
    ("Int12", "Ndnf_Cxcl14"),
    ("Int14", "Smad3"),
    ("Int15", "Ndnf_Car4"),
}
CORTEX = Example(
    slug="cortex",
    title="Mouse interneuron types in two single-cell studies",
    caveat="Real data: 3,157 genes in 290 cells (Zeisel, GEO GSE60361) and 761 cells (Tasic, "
    "GSE71585), with each study's own types. The files name no animals, so cells are permuted.",
    files=partial(_files, "cortex"),
    specification=partial(_with_samples, "cortex_zeisel", "cortex_tasic", None),
)
CONTRAST = Example(
    slug="basal-luminal",
    title="Basal against luminal A breast tumours: which genes replicate",
    caveat="Real data: TCGA by RNA-seq, and three microarray cohorts. The microarray subtypes are "
    "computed from PAM50 genes, and the genes were selected for differing between subtypes, so "
    "this shows the method and is no finding.",
    files=partial(_files, "breast"),
    specification=partial(_with_samples, "breast_rnaseq", "breast_microarray", ("Basal", "LumA")),
)
