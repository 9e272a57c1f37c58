"""All that a Modules result says in words."""

from collections.abc import Iterator

import pandas as pd

from reproscope.compute.core.inference import LEVEL
from reproscope.compute.modules.inputs import Prepared
from reproscope.compute.modules.specification import Modules
from reproscope.compute.modules.verdicts import (
    LIKE_RANDOM,
    MARGIN,
    NOT_PRESERVED,
    PRESERVED,
    TOO_SMALL,
    WEAK,
)
from reproscope.data.gene_sets import CITATIONS
from reproscope.data.notes import Note, sentences
from reproscope.data.versions import VERSION
from reproscope.data.wording import count, listing

PAPER = "Langfelder, Luo, Oldham and Horvath 2011, doi:10.1371/journal.pcbi.1001057"
_CORRELATIONS = {
    "pearson": "Pearson correlations",
    "spearman": "Spearman correlations",
    "bicor": "biweight midcorrelations",
}
_OTHERWISE = {
    NOT_PRESERVED: "not preserved",
    LIKE_RANDOM: "hardly more co-expressed than random genes",
    TOO_SMALL: "too small to tell",
}


def findings(table: pd.DataFrame, notes: list[Note], permutations: int = 0) -> list[str]:
    cautions = sentences(each for each in notes if each.caution)
    tests = dict(list(table.groupby("test", sort=False)))
    if not permutations:
        lines = [
            f"In {test}, the typical module keeps {own['kept'].median():.0%} of the mean "
            "correlation that it has in the reference."
            for test, own in tests.items()
        ]
        return [lines[0], *cautions, *lines[1:], "Verdicts, Zsummary and p need permutations."]
    lines = [_tally(own, test, naming=len(tests) > 1) for test, own in tests.items()]
    if len(tests) > 1:
        times = table["verdict"].isin([PRESERVED, WEAK]).groupby(table["module"]).sum()
        everywhere = (times == len(tests)).sum()
        every = "both" if len(tests) == 2 else f"all {len(tests)}"
        lines.insert(0, f"{_preserved(everywhere, len(times))} in {every} test data sets.")
    else:
        lines += _named(table)
    stuck = (table["p"] <= 1 / (permutations + 1)) & (table["q"] > LEVEL)
    if stuck.any():
        cautions.append(
            f"No random set matched {listing(table['name'][stuck].unique(), 3)}, but "
            f"{count(permutations, 'permutation')} cannot show q ≤ {LEVEL} among so many modules. "
            "Run again with more resamples."
        )
    return [lines[0], *cautions, *lines[1:]]


def _are(*numbers: int) -> str:
    return "is" if 1 in numbers else "are"


def _preserved(some: int, modules: int) -> str:
    return f"{some:,} of {count(modules, 'module')} {_are(some, modules)} preserved"


def _tally(table: pd.DataFrame, test: str, naming: bool) -> str:
    times = table["verdict"].value_counts()
    kept = times.get(PRESERVED, 0) + times.get(WEAK, 0)
    parts = [f"{_preserved(kept, len(table))} in {test}"]
    if WEAK in times:
        parts[0] += f", {times[WEAK]:,} of them weakly" if kept > 1 else ", weakly"
    for verdict, words in _OTHERWISE.items():
        if verdict in times:
            names = listing(table["name"][table["verdict"] == verdict], 3)
            named = f" ({names})" if naming and verdict == NOT_PRESERVED else ""
            parts.append(f"{times[verdict]:,} {_are(times[verdict])} {words}{named}")
    return "; ".join(parts) + "."


def _named(table: pd.DataFrame) -> Iterator[str]:
    ranked = table.sort_values("median_rank", kind="stable")
    named = {"Best preserved": PRESERVED, "Weakly preserved": WEAK, "Not preserved": NOT_PRESERVED}
    parts = []
    for label, verdict in named.items():
        if names := ranked["name"][ranked["verdict"] == verdict].tolist():
            parts.append(f"{label}: {listing(names[:3] if verdict == PRESERVED else names, 3)}.")
    if parts:
        yield " ".join(parts)


def of_module(row: pd.Series) -> str:
    """One module's verdict, with the numbers that it rests on."""
    genes = count(row["genes"], "gene")
    if pd.isna(row["mean_cor"]):
        listed = count(row["listed_genes"], "gene")
        return f"Too small to tell. Both data sets can use {row['genes']:,} of its {listed}."
    found = (
        f"Its {genes} have a mean correlation of {row['reference_cor']:.2f} in the reference and "
        f"{row['mean_cor']:.2f} in the test"
    )
    if not row["verdict"]:
        return f"{found}."
    why = {
        PRESERVED: "",
        WEAK: " It is barely above them."
        if row["mean_cor"] < row["random_mean_cor"] + MARGIN
        else " It keeps under half as much as the typical preserved module.",
        NOT_PRESERVED: " There were enough genes and samples to show a real lead over them.",
        LIKE_RANDOM: " It hardly stands out from them, there or in the reference.",
        TOO_SMALL: f" It keeps {max(row['kept'], 0):.0%}, and it would take more genes or samples "
        "to show or to rule out a lead over them.",
    }[row["verdict"]]
    return (
        f"{row['verdict'].capitalize()}. {found}, where random genes have "
        f"{row['random_mean_cor']:.2f} (q = {row['q']:.2g}).{why}"
    )


def methods(specification: Modules, prepared: Prepared, permutations: int) -> str:
    tests = (
        f"{each.name} ({count(each.test.shape[1], 'sample')}, {len(each.genes):,} shared genes)"
        for each in prepared.comparisons
    )
    samples = count(prepared.comparisons[0].reference.shape[1], "sample")
    text = (
        f"The preservation of the modules of {specification.names()[0]} ({samples}) in "
        f"{listing(tests, 12)} was measured by the density and connectivity statistics and "
        f"medianRank ({PAPER}), on {specification.network.replace('-', ' ')} networks of "
        f"{_CORRELATIONS[specification.correlation]}. "
    )
    if specification.collections:
        text += f"Pathways came from {listing(map(CITATIONS.get, specification.collections))}. "
    if any(each.modules["genes"].max() > specification.largest for each in prepared.comparisons):
        text += f"Larger modules were scored on {specification.largest:,} random members. "
    if permutations:
        text += (
            f"Zsummary comes from {count(permutations, 'permutation')} of the test's genes (seed "
            f"{specification.seed}). For p, a module's mean correlation in the test, each pair "
            "signed as in the reference, was compared with that of as many random gene sets of its "
            "size; q is Benjamini and Hochberg's, within each test data set. A module was called "
            f"preserved only at q ≤ {LEVEL}, and not preserved only if a lead of {MARGIN} over the "
            "random sets was ruled out. "
        )
    return f"{text}The analysis used ReproScope {VERSION}."
