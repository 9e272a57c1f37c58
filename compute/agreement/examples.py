"""Agreement's examples: real breast cancers and lung cancer cells, and simulated brains."""

import gzip
from collections.abc import Mapping
from functools import partial

import numpy as np

from reproscope.compute.agreement.specification import Agreement, Pathways, Study
from reproscope.compute.agreement.stats.simulation import SimulatedPathway
from reproscope.compute.core.example import BUNDLE, Example, as_csv
from reproscope.data.dataset_source import Roles
from reproscope.data.source import Source

_REGIONS = ["Cerebellum", "Frontal cortex", "Hippocampus", "Putamen"]
_BRAIN_SAMPLES = {"simulated-a": [125, 108, 94, 82], "simulated-b": [130, 135, 130, 135]}
_BRAIN_SETS = "simulated-pathways.gmt"
_BRAIN_PATHWAYS = {  # name: (sizes, how the regions differ)
    "Planted": ([15, 20, 30, 40, 50, 60, 80, 100], {"shared": 0.13}),
    "Null, unchanging": ([12, 15, 20, 25, 30, 40, 50, 70, 100, 150], {}),
    "Null, unrelated": ([15, 20, 30, 40, 50, 80], {"unrelated": 0.2}),
}


def bundled_files(folder: str) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in sorted((BUNDLE / folder).iterdir())}


def brain_files() -> dict[str, bytes]:
    rng = np.random.default_rng(0)
    pathways, genes, sets = [], list[str](), []
    for kind, (sizes, differences) in _BRAIN_PATHWAYS.items():
        for size in sizes:
            members = [f"sim{len(genes) + n:04}" for n in range(size)]
            genes += members
            sets.append("\t".join([f"{kind} ({size} genes)", "simulated", *members]))
            pathways.append(SimulatedPathway.draw(rng, size, len(_REGIONS), **differences))  # type: ignore[arg-type]
    files = {_BRAIN_SETS: "\n".join([*sets, ""]).encode()}
    for study, (name, sizes) in enumerate(_BRAIN_SAMPLES.items()):
        values = np.block(
            [[p.sample(rng, study, c, n) for c, n in enumerate(sizes)] for p in pathways]
        )
        samples = [f"{name}-{n:03}" for n in range(sum(sizes))]
        columns = dict(zip(samples, (8 + values.T).round(2), strict=True))
        files[f"{name}.csv.gz"] = gzip.compress(as_csv({"gene": genes} | columns), 1, mtime=0)
        files[f"{name}.samples.csv"] = as_csv(
            {"sample": samples, "condition": np.repeat(_REGIONS, sizes)}
        )
    return files


def _studies(
    files: Mapping[str, Source], *names: str, condition: str | None = None
) -> tuple[Study, ...]:
    roles = Roles(condition=condition)
    return tuple(
        Study(matrices=(files[f"{name}.csv.gz"],), sheet=files[f"{name}.samples.csv"], roles=roles)
        for name in names
    )


BREAST = Example(
    slug="breast",
    title="Breast cancer subtypes, RNA-seq against microarrays",
    caveat=(
        "Real data: 735 tumours of The Cancer Genome Atlas, and 359 from three microarray series "
        "in GEO. The microarray subtypes are computed from the RNA-seq centroids, not published, "
        "and the genes were chosen for differing between subtypes. Both favour agreement, so "
        "take this as a demonstration, not a finding."
    ),
    files=partial(bundled_files, "breast"),
    specification=lambda files: Agreement(
        studies=_studies(files, "rnaseq", "microarray"),
        pathways=Pathways(collections=("hallmark",)),
    ),
)
CELL_LINES = Example(
    slug="cell-lines",
    title="Three lung cancer cell lines, CEL-seq2 against Drop-seq",
    caveat=(
        "Real data with measured labels: 274 and 225 single cells (GEO GSE118767), each assigned "
        "to its line by its genotype. Every cell is a sample here, so the networks are those "
        "between the cells of one culture, and the result speaks of the two platforms, not of "
        "lung cancer."
    ),
    files=partial(bundled_files, "cell_lines"),
    specification=lambda files: Agreement(
        studies=_studies(files, "celseq2", "dropseq", condition="cell_line"),
        pathways=Pathways(collections=("hallmark",)),
    ),
)
BRAIN = Example(
    slug="brain",
    title="Four brain regions (simulated)",
    caveat="Simulated data, at the sample sizes of the paper's two brain studies. The planted "
    "pathways differ between regions in the same way in both studies; the null ones do not "
    "differ, or do so in unrelated ways.",
    files=brain_files,
    specification=lambda files: Agreement(
        studies=_studies(files, *_BRAIN_SAMPLES),
        pathways=Pathways(file=files[_BRAIN_SETS].read_with(kind="gene sets")),
    ),
)
