"""Rankings' verdicts on real controls: `python -m benchmarks.rankings_controls [TABLE …]`.

Random groups of one cohort's samples are true negatives with real structure. Every run goes
through the whole analysis. It needs ../shared, and takes about ten minutes.
"""

import sys
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from benchmarks.timing import print_table
from reproscope.compute.core.inference import LEVEL, q_values
from reproscope.compute.core.runner import Runner
from reproscope.compute.core.specification import Context
from reproscope.compute.rankings.comparison import Compared
from reproscope.compute.rankings.examples import KNOWN_CORTEX_MATCHES
from reproscope.compute.rankings.specification import RankedFile, Rankings
from reproscope.compute.rankings.stats.adafilter import replication_q
from reproscope.compute.rankings.stats.moderated_t import Contrast, signed_evidence
from reproscope.data.content import Content, Matrix, RankedList, Sheet
from reproscope.data.reading.scores import SIGNED_P
from reproscope.data.source import Source

SHARED = Path(__file__).parents[2] / "shared"
RUNS, EACH, MOST_ROWS = 40, 10, 2_400
# Its files, and two real conditions. The widths were chosen on the first three alone.
COHORTS = {
    "leukaemia": ("testdata/cohorts/all", "testdata/cohorts/all.samples", "lineage", "B", "T"),
    "breast, RNA-seq": ("bundle/breast/rnaseq", None, "condition", "Basal", "LumA"),
    "sarcoma, counts": (
        "bundle/sarcoma/benchmark",
        "bundle/sarcoma/classes",
        "class",
        "MXF",
        "PMFH",
    ),
    "bladder": ("testdata/cohorts/bladder", None, "class", "Cancer", "Biopsy"),
    "breast, microarray": ("bundle/breast/microarray", None, "condition", "Basal", "LumA"),
    "cortex, cells": ("bundle/cortex/tasic", None, "cell_type", "Sst_Chodl", "Vip_Chat"),
}
TISSUES = {
    "brain": "Lobe|Cortex|brain|Amygdala",
    "cerebellum": "Cerebellum",
    "heart": "Heart",
    "liver": "Liver",
    "lymph.node": "Lymphnode",
    "skeletal.muscle": "SkeletalMuscle",
    "testes": "Testis",
}


class Given(NamedTuple):
    content: Content
    labels: Any = None
    options: dict[str, Any] | None = None


def remember(key: str, make: Callable[[], Any], known: dict[str, Any] = {}) -> Any:  # noqa: B006
    return known[key] if key in known else known.setdefault(key, make())


def analyse(a: Given, b: Given, **options: Any) -> Compared:
    contents: dict[str, Content] = {}

    def source(content: Content) -> Source:
        contents[name := f"{len(contents)}" * 64] = content
        return Source(sha256=name, name=name[0])

    def file(given: Given) -> RankedFile:
        options = dict(given.options or {})
        if given.labels is not None and isinstance(given.content, Matrix):
            table = pd.DataFrame({"sample": given.content.samples, "condition": list(given.labels)})
            sheet = source(Sheet(table=table, sample_column="sample"))
            options |= {"samples": sheet, "replicates": "by sheet"}
        return RankedFile(source=source(given.content), **options)

    specification = Rankings(a=(file(a),), b=(file(b),), **options)
    context = Context(lambda source: contents[source.sha256], Runner(workers=1), remember)
    *_, result = specification.run(context)
    return Compared(result)


def matrix(values: pd.DataFrame) -> Matrix:
    names = {"features": list(values.index), "samples": list(map(str, values.columns))}
    return Matrix(**names, values=values.to_numpy(float))


@cache
def cohort(name: str) -> tuple[pd.DataFrame, pd.Series]:
    path, sheet, column, *_ = COHORTS[name]
    values = pd.read_csv(SHARED / f"{path}.csv.gz", index_col=0)
    labels = pd.read_csv(SHARED / f"{sheet or path + '.samples'}.csv", dtype=str)
    labels = labels.set_index(labels.columns[0])[column]
    return values.sample(min(len(values), MOST_ROWS), random_state=0), labels[values.columns]


def tested(values: pd.DataFrame) -> pd.DataFrame:
    """The table of results of its first half against its second."""
    if values.to_numpy().max() > 100:
        values = np.log2(values / values.sum() * 1e6 + 1)
    n = values.shape[1]
    design = (np.arange(n) < n / 2) * 1.0, np.zeros(n, int), np.empty((n, 0))
    columns = zip(
        ("logFC", "t", SIGNED_P), Contrast.fit(values.to_numpy().T, *design).tests(), strict=True
    )
    return pd.DataFrame(dict(columns), values.index)


def as_list(table: pd.DataFrame, column: str) -> Given:
    scores = table.reset_index(drop=True)
    return Given(RankedList(features=list(table.index), scores=scores, score_column=column))


def as_signature(values: pd.DataFrame) -> Given:
    ordered = tested(values).sort_values("t")
    return as_list(np.sign(pd.concat([ordered.head(100), ordered.tail(100)])[["t"]]), "t")


def as_samples(values: pd.DataFrame, **options: Any) -> Given:
    return Given(matrix(values), np.repeat(["x", "y"], values.shape[1] // 2), options)


Form = Callable[[pd.DataFrame], Given]
FORMS: dict[str, Form] = {
    "contrast": lambda values: as_samples(values, contrast=("x", "y")),
    "conditions": as_samples,
    "t": lambda values: as_list(tested(values), "t"),
    "fold change": lambda values: as_list(tested(values), "logFC"),
    "signature": as_signature,
}
DESIGNS = {  # the form of each study, and whether the first has a real contrast
    "contrasts": ("contrast", "contrast", False),
    "conditions": ("conditions", "conditions", False),
    "contrasts, one real": ("contrast", "contrast", True),
    "a real list, and samples": ("t", "contrast", True),
    "lists of t": ("t", "t", False),
    "lists of fold changes": ("fold change", "fold change", False),
    "lists of t, one real": ("t", "t", True),
    "signature and list": ("signature", "t", False),
}


def real_contrast(name: str, rng: np.random.Generator) -> np.ndarray:
    labels = cohort(name)[1]
    groups = [labels.index[labels == label] for label in COHORTS[name][3:]]
    each = min(EACH, *map(len, groups))
    return np.concatenate([rng.choice(group, each, replace=False) for group in groups])


def false_alarms(name: str, design: str) -> dict[str, float]:
    (first, second, real), values, runs = DESIGNS[design], cohort(name)[0], []
    options = {"resamples": 250} if second in ("t", "fold change") else {}  # 1,000 draws of a null
    for run in range(RUNS):
        rng = np.random.default_rng([2027, run])
        a = real_contrast(name, rng) if real else rng.choice(values.columns, 2 * EACH, False)
        b = rng.choice(values.columns.difference(a), 2 * EACH, replace=False)
        found = analyse(FORMS[first](values[a]), FORMS[second](values[b]), **options)
        pair = found.pair(0, 0)
        calls = {
            "p": pair.p <= LEVEL,
            "verdict": (found.pairs.verdict != "none").any(),
            "shuffled": pair.shuffled_genes_p <= LEVEL,
        }
        for of, there in (("genes", len(found.tested) == 2), ("pathways", len(found.pathways))):
            if there:
                table = found.replication(of, found.numbers(0, 0))
                calls[of] = (table.q[table.direction != "opposite"] <= LEVEL).any()
        runs.append(calls)
    return pd.DataFrame(runs).mean().to_dict()


def negatives() -> None:
    rates = pd.DataFrame({(d, c): false_alarms(c, d) for d in DESIGNS for c in COHORTS}).T
    for key, title in {
        "p": "p ≤ 0.05",
        "verdict": "a match or a reversal",
        "shuffled": "shuffled-genes p ≤ 0.05",
        "genes": "any replicated gene",
        "pathways": "any replicated pathway",
    }.items():
        own = rates[key].dropna()
        wide = own.unstack(sort=False)
        wide["mean"] = wide.mean(axis=1)
        rows = wide.map("{:.0%}".format, na_action="ignore").fillna("").reset_index().to_numpy()
        print_table([title, *wide], rows)
        print(f"\nMean {own.mean():.1%}; worst {own.max():.0%}: {', '.join(own.idxmax())}")


def many_lists(name: str, rows: int, columns: int, run: int) -> pd.DataFrame:
    """Two tables of t, from random groups within the two halves of a cohort."""
    rng, values = np.random.default_rng([2027, run]), cohort(name)[0].head(1_000)
    halves = np.array_split(rng.permutation(values.columns), 2)
    tables = (
        pd.DataFrame([tested(values[rng.choice(half, 2 * EACH, False)]).t for _ in range(n)])
        for half, n in zip(halves, (rows, columns), strict=True)
    )
    given = (
        Given(matrix(table.reset_index(drop=True).T), None, {"control": "none"}) for table in tables
    )
    return analyse(*given, resamples=250, pathways=()).pairs


def tables() -> None:
    def row(name: str) -> Iterator[str]:
        yield name
        for shape in ((12, 12), (1, 200)):
            runs = [many_lists(name, *shape, run) for run in range(5)]
            yield f"{np.mean([(pairs.p <= LEVEL).mean() for pairs in runs]):.1%}"
            yield f"{np.mean([(pairs.verdict != 'none').mean() for pairs in runs]):.1%}"

    header = [f"{kind}, {what}" for kind in ("12 × 12", "search") for what in ("p", "verdict")]
    print_table(["share of unrelated pairs", *header], (list(row(name)) for name in COHORTS))


def positives() -> None:
    rows, studies = [], ("breast, RNA-seq", "breast, microarray")
    for form in ("contrast", "conditions", "t", "fold change"):
        rng, found = np.random.default_rng(2027), []
        for _ in range(RUNS // 2):
            given = (FORMS[form](cohort(name)[0][real_contrast(name, rng)]) for name in studies)
            found.append(analyse(*given, resamples=250).pair(0, 0).verdict == "match")
        rows.append([f"Basal against LumA, 10 and 10, as {form}", f"{np.mean(found):.0%} match"])

    def read(path: Path) -> Matrix:
        return matrix(pd.read_csv(path, index_col=0))

    su, wang = (Given(read(path)) for path in sorted((SHARED / "testdata/su_wang").glob("*.gz")))
    pairs = analyse(wang, su).pairs
    best = pairs.loc[pairs.groupby("a").score.idxmax()].set_index("a").loc[list(TISSUES)]
    right = sum(best.b.str.contains(pattern)[tissue] for tissue, pattern in TISSUES.items())
    rows.append(["Su and Wang's 7 tissues", f"{right} right, largest p {best.p.max():.2g}"])

    cortex = [SHARED / "bundle/cortex" / name for name in ("zeisel", "tasic")]
    types = [pd.read_csv(f"{path}.samples.csv").cell_type for path in cortex]
    given = (
        Given(read(path.with_suffix(".csv.gz")), own)
        for path, own in zip(cortex, types, strict=True)
    )
    sure = analyse(*given).pairs.set_index(["a", "b"]).q <= LEVEL
    known = sure[list(KNOWN_CORTEX_MATCHES)].sum()
    rows.append(["Cortex, q ≤ 0.05", f"{known} of 8 known; {sure.mean():.0%} of all pairs"])
    print_table(["positive control", "found"], rows)


def simulated_genes() -> None:
    """Of 10,000 genes, 500 change in both studies and 1,000 more in each alone."""
    rows, rng = [], np.random.default_rng(2027)
    for shift in (2.5, 3, 4):
        real = np.zeros((2, 10_000))
        real[:, :500], real[0, 500:1500], real[1, 1500:2500] = shift, shift, shift
        calls = []
        for _ in range(RUNS):
            evidence = signed_evidence(real + rng.normal(size=real.shape), np.array(1e9))
            p, same = 10 ** -np.abs(evidence), evidence.prod(axis=0) > 0
            larger = q_values(np.where(same, p.max(axis=0), 1))
            calls.append([replication_q(evidence, 2).min(axis=0) <= LEVEL, larger <= LEVEL])
        true, called = np.array(calls)[..., :500].sum(axis=2), np.sum(calls, axis=2).clip(1)
        ours, theirs = true.mean(axis=0)
        false = 1 - np.mean(true[:, 0] / called[:, 0])
        rows.append(
            [shift, f"{false:.1%}", f"{ours:.0f}", f"{theirs:.0f}", f"{ours / theirs:.1f}×"]
        )
    print_table(["simulated z", "FDR", "true calls", "by the larger p", "ratio"], rows)


if __name__ == "__main__":
    for table in sys.argv[1:] or ["negatives", "tables", "positives", "simulated_genes"]:
        globals()[table]()
