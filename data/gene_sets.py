"""The collections of gene sets that come with ReproScope."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from reproscope.data.content import GeneSets

Collection = Literal["hallmark", "reactome", "wikipathways", "go_bp"]
COLLECTIONS: dict[Collection, str] = {
    "hallmark": "Hallmark",
    "reactome": "Reactome",
    "wikipathways": "WikiPathways",
    "go_bp": "GO biological process",
}
CITATIONS: dict[Collection, str] = {
    "hallmark": "MSigDB 7.5.1 Hallmark",
    "reactome": "Reactome (April 2024)",
    "wikipathways": "WikiPathways (as in MSigDB 7.5.1)",
    "go_bp": "Gene Ontology biological process (2022-07-01)",
}


@cache
def collection(name: Collection) -> GeneSets:
    from reproscope.data.content import GeneSets
    from reproscope.data.reading import read
    from reproscope.data.source import ReadOptions

    path = Path(__file__).parent / "bundle" / "gene_sets" / f"{name}.gmt.gz"
    sets = read(path, path.name, ReadOptions(kind="gene sets"))
    assert isinstance(sets, GeneSets)
    return sets
