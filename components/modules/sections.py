"""What a Modules result shows: all modules, one module, and WGCNA's statistics."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from reproscope.components.core.blocks import (
    Block,
    Choice,
    Column,
    Download,
    Item,
    Section,
    Table,
    Text,
    View,
    pick,
)
from reproscope.components.modules import figures
from reproscope.compute.modules.stats.membership import KEPT, LOST, MOST_DRAWN
from reproscope.compute.modules.summary import of_module
from reproscope.compute.modules.verdicts import VERDICTS
from reproscope.data.result import Result
from reproscope.data.wording import listing

_NAME, _GENES = Column("name", "Module"), Column("genes", "Genes", ",d", "Usable in both data sets")
_Z = Column("z_summary", "Zsummary", ".1f", "Against shuffled genes; it grows with size")
_RANK = Column("median_rank", "medianRank", ".1f", "1 is the best preserved")
_BRIEF = [
    _NAME,
    Column("verdict", "Verdict"),
    _GENES,
    _Z,
    Column("q", "q", ".2g", "Against random gene sets of its size, corrected for many modules"),
]
_FULL = [
    *(_NAME, _GENES, _Z, _RANK),
    Column("kept", "Kept", ".0%", "Its mean correlation in the test, over that in the reference"),
    Column("z_density", "Zdensity", ".1f", "Are its genes still closely correlated?"),
    Column("z_connectivity", "Zconnectivity", ".1f", "Are the same genes and pairs strongest?"),
    Column("mean_cor", "meanCor", ".3f", "Mean correlation, signed as in the reference"),
    Column("mean_adj", "meanAdj", ".2g", "Mean adjacency"),
    Column("prop_var_explained", "propVarExpl", ".3f", "Variance that the eigengene explains"),
    Column("mean_kme", "meanKME", ".3f", "Mean membership, signed as in the reference"),
    Column("cor_kim", "cor.kIM", ".2f", "Correlation of the genes' connectivities"),
    Column("cor_kme", "cor.kME", ".2f", "Correlation of the genes' memberships"),
    Column("cor_cor", "cor.cor", ".2f", "Correlation of the pairs' correlations"),
]
_MEMBERS = [
    Column("gene", "Gene"),
    Column("reference_kme", "In the reference", ".2f", "Correlation with the eigengene (kME)"),
    Column("test_kme", "In the test", ".2f", "Correlation with the eigengene (kME)"),
    Column("hub", "Hub"),
]
_MOST_GENES_LISTED = 300
_KEYWORD_GENES = 300_000  # over all modules; search finds a module by its strongest genes


def sections(result: Result) -> list[Section]:
    shown = _Shown(result)
    detail = Section("module", "One module", shown.module, ("test", "module"), items=shown.items)
    found = [
        Section("modules", "Modules", shown.overview, ("test",), detail=detail),
        Section("statistics", "Zsummary and medianRank", shown.statistics),
    ]
    if len(shown.tests) > 1:
        found.append(Section("tests", "Across tests", shown.across))
    return found


class _Shown:
    def __init__(self, result: Result) -> None:
        self.result, self.table = result, result.tables["modules"]
        self.reference = result.facts["reference"]
        self.tests = {test: test for test in self.table["test"].unique()}

    @cached_property
    def ranked(self) -> dict[str, pd.DataFrame]:
        """By test, best first. The index still numbers the rows of the whole table."""
        order = self.table["verdict"].map({verdict: n for n, verdict in enumerate(VERDICTS)})
        rows = np.lexsort([self.table["median_rank"], order.fillna(0)])
        return dict(list(self.table.iloc[rows].groupby("test", sort=False)))

    @cached_property
    def rows(self) -> dict[str, dict[str, int]]:
        """By test and module."""
        return {
            test: dict(zip(own["module"].tolist(), own.index, strict=True))
            for test, own in self.ranked.items()
        }

    @cached_property
    def starts(self) -> tuple[np.ndarray, np.ndarray]:
        """Where each row's genes begin in the arrays, and where its picture does."""
        sizes = np.bincount(self.result.arrays["row"], minlength=len(self.table))
        return np.cumsum([0, *sizes]), np.cumsum([0, *np.minimum(sizes, MOST_DRAWN) ** 2])

    @cached_property
    def genes(self) -> np.ndarray:
        return np.array(self.result.facts["genes"], object)

    def members(self, part: slice) -> pd.DataFrame:
        arrays, fates = self.result.arrays, np.full(3, "", object)
        fates[[KEPT, LOST]] = "kept", "lost"
        return pd.DataFrame(
            {
                "gene": self.genes[arrays["gene"][part]],
                "reference_kme": arrays["reference_kme"][part].astype(float).round(5),
                "test_kme": arrays["test_kme"][part].astype(float).round(5),
                "hub": fates[arrays["hub"][part]],
            }
        )

    def all_members(self) -> pd.DataFrame:
        modules = self.table[["module", "test"]].iloc[self.result.arrays["row"]]
        return modules.reset_index(drop=True).join(self.members(slice(None)))

    def items(self) -> Iterator[Item]:
        starts, most = self.starts[0], _KEYWORD_GENES // len(self.table)
        for test in self.tests:
            for row, module, name in self.ranked[test][["module", "name"]].itertuples():
                genes = self.genes[self.result.arrays["gene"][starts[row] : starts[row + 1]][:most]]
                label = f"{name} in {test}" if len(self.tests) > 1 else name
                yield Item(label, {"test": test, "module": module}, " ".join([module, *genes]))

    def overview(self, view: View) -> list[Block]:
        choice = Choice.of(view, "test", "Test data set", self.tests)
        test, own = choice.value, self.ranked[choice.value]
        return [
            *([choice] if len(self.tests) > 1 else []),
            figures.against_random_genes(own, test),
            Table(
                "modules",
                f"Modules in {test}",
                "The best preserved first. Choose one to see it in detail.",
                own,
                _BRIEF,
                select={"test": "test", "module": "module"},
                chosen={"test": test, "module": own["module"].iloc[0]},
            ),
            Download("genes", "Every module's genes, with their memberships", self.all_members),
        ]

    def module(self, view: View) -> list[Block]:
        test = pick(view, "test", self.tests)
        n = self.rows[test][pick(view, "module", self.rows[test])]
        row, (genes, pictures) = self.table.iloc[n], self.starts
        blocks: list[Block] = [Text(f"{row['name']} in {test}", "heading"), Text(of_module(row))]
        members = self.members(slice(genes[n], genes[n + 1]))
        if members.empty:
            return blocks
        picture = self.result.arrays["picture"][pictures[n] : pictures[n + 1]]
        hubs = {fate: members["gene"][members["hub"] == fate] for fate in ("kept", "lost")}
        return [
            *blocks,
            figures.correlations(picture, members["gene"], self.reference, test),
            figures.memberships(members, self.reference, test),
            Text(" ".join(f"Hubs {f}: {listing(g, 12) or 'none'}." for f, g in hubs.items())),
            Table(
                "module_genes",
                f"Genes of {row['name']}",
                "By their membership in the reference.",
                members,
                _MEMBERS,
                most_rows=_MOST_GENES_LISTED,
            ),
        ]

    def statistics(self, _: View) -> list[Block]:
        blocks: list[Block] = []
        for n, test in enumerate(self.tests, 1):
            own, drawn = self.ranked[test], []
            if (random_sets := self.result.tables.get("random_sets")) is not None:
                drawn.append(figures.z_summary(own, random_sets[random_sets["test"] == test]))
            drawn.append(figures.median_rank(own))
            if len(self.tests) > 1:
                drawn = [
                    replace(f, name=f"{f.name}-{n}", title=f"{f.title}, {test}") for f in drawn
                ]
            blocks += drawn
        caption = "As WGCNA's modulePreservation names them. The file also has each one's Z."
        table = pd.concat(self.ranked[each] for each in self.tests)
        columns = [Column("test", "Test"), *_FULL] if len(self.tests) > 1 else _FULL
        return [
            *blocks,
            Table("statistics", "Density and connectivity", caption, table, columns),
        ]

    def across(self, _: View) -> list[Block]:
        wide = self.table.pivot(index=["module", "name"], columns="test", values="verdict")
        keys = {test: f"in {test}" for test in self.tests}
        wide = wide[list(keys)].rename(columns=keys).rename_axis(columns=None).reset_index()
        columns = [_NAME, *(Column(key, test) for test, key in keys.items())]
        return [Table("verdicts", "Each module's verdict in each test", "", wide, columns)]
