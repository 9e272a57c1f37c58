"""Speed of the sessions analysis against scikit-learn, SciPy and sva, and its memory at scale.

python -m benchmarks.sessions [classifiers] [distances] [combat] [examples] [scale]
"""

import argparse
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import best_seconds, peak_bytes, print_table
from reproscope.components.core.inputs import Inputs
from reproscope.compute.core.runner import Runner
from reproscope.compute.core.specification import Context
from reproscope.compute.export import result_json
from reproscope.compute.sessions.examples import EXAMPLES
from reproscope.compute.sessions.simulate import simulate_profiles
from reproscope.compute.sessions.specification import Sessions
from reproscope.compute.sessions.stats.accuracy import session_accuracies
from reproscope.compute.sessions.stats.classifier import Classifier
from reproscope.compute.sessions.stats.combat import Combat
from reproscope.compute.sessions.stats.design import Design, draw_mixes
from reproscope.compute.sessions.stats.distances import distance_matrix
from reproscope.compute.sessions.stats.fisher import fisher_scores
from reproscope.compute.sessions.stats.generalisation import generalisation
from reproscope.compute.sessions.stats.splits import held_out
from reproscope.compute.sessions.stats.svm import COST
from reproscope.data.content import Matrix, Sheet
from reproscope.data.dataset_source import DatasetSource
from reproscope.data.source import Source

MIXES, SPLITS, SHUFFLES = 1000, 30, 199
Rows = Iterator[list[str]]
_SVA = """library(sva)
x <- matrix(readBin("{path}", "double", {size}), {features})
batch <- rep_len(1:{sessions}, ncol(x))
seconds <- min(replicate(2, system.time(y <<- ComBat(x, batch))[["elapsed"]]))
writeBin(as.vector(y), "{path}")
cat(seconds)"""


def tests_3_and_4(
    profiles: np.ndarray, design: Design, resamples: int, workers: int | None
) -> None:
    runner, classifier = Runner(workers=workers), Classifier.of(profiles)
    fisher_scores(profiles, design, mixes=MIXES, seed=0, runner=runner)
    for test in (session_accuracies, generalisation):
        test(
            classifier,
            design,
            mixes=MIXES,
            splits=SPLITS,
            resamples=resamples,
            seed=0,
            runner=runner,
        )


def svc_loop(profiles: np.ndarray, design: Design, mixes: int) -> float:
    """Seconds for the mixed arms of both tests, with `mixes` fitted and scaled up to all."""
    from sklearn.svm import SVC

    rng, classes, start = np.random.default_rng(0), design.classes, time.perf_counter()
    for tested in held_out(classes, SPLITS, 0):
        arms = [draw_mixes(design.grid, mixes, rng)] + [
            np.where(tested, rows, draw_mixes(np.delete(design.grid, target, axis=1), mixes, rng))
            for target, rows in enumerate(design.grid.T)
        ]
        for rows in np.concatenate(arms):
            train = profiles[rows[~tested]]
            model = SVC(kernel="linear", C=COST / train.var(axis=0).sum(), class_weight="balanced")
            model.fit(train, classes[~tested]).predict(profiles[rows[tested]])
    return (time.perf_counter() - start) * MIXES / mixes


def classifiers(whole_loop: bool) -> Rows:
    for shape in ((46, 4, 500), (20, 3, 5000), (100, 3, 100)):
        profiles, design = simulate_profiles(*shape, seed=1, shift=0.5, signal=0.7)
        loop = svc_loop(profiles, design, MIXES if whole_loop else 10)
        ours = [
            best_seconds(lambda job=(profiles, design, *how): tests_3_and_4(*job), 2)
            for how in ((0, 1), (SHUFFLES, 1), (SHUFFLES, None))
        ]
        times = [f"{each:.2f} s ({loop / each:.0f}×)" for each in ours]
        yield [" × ".join(map(str, shape)), f"{loop:.0f} s", *times]


def distances() -> Rows:
    from scipy.spatial.distance import pdist

    for shape in ((184, 500), (1000, 5000)):
        values, runner = np.random.default_rng(0).normal(size=shape), Runner(workers=1)
        theirs = best_seconds(lambda x=values: pdist(x, "cityblock"), 2)
        ours = best_seconds(lambda x=values, on=runner: distance_matrix(x, "absolute", on))
        yield [
            " × ".join(map(str, shape)),
            f"{theirs:.3f} s",
            f"{ours:.3f} s ({theirs / ours:.1f}×)",
        ]


def combat() -> Rows:
    """Both are timed on values in memory. It needs R with sva."""
    for shape in ((19, 3, 22_000), (100, 5, 5000)):
        values, design = simulate_profiles(*shape, seed=0, shift=0.5)
        with tempfile.TemporaryDirectory() as folder:
            values.tofile(path := Path(folder, "values"))
            script = _SVA.format(
                path=path.as_posix(), size=values.size, features=shape[2], sessions=shape[1]
            )
            printed = subprocess.run(["Rscript", "-e", script], capture_output=True, check=True)
            theirs, expected = float(printed.stdout.split()[-1]), np.fromfile(path)

        def corrected(x: np.ndarray = values, of: Design = design) -> np.ndarray:
            return Combat.fit(x, of.session, of.n_sessions).transform(x, of.session)

        ours, gap = best_seconds(corrected), abs(corrected().ravel() - expected).max()
        times = f"{theirs:.2f} s", f"{ours:.3f} s ({theirs / ours:.0f}×)"
        yield [f"{len(values)} × {shape[2]:,}", *times, f"{gap:.0e}"]


def examples() -> Rows:
    """What the comparison of corrections adds, by the stages that the analysis reports."""
    for example in EXAMPLES:
        with tempfile.TemporaryDirectory() as folder:
            inputs, sources, stages = Inputs(), {}, []
            for name, content in example.files().items():
                Path(folder, name).write_bytes(content)
                inputs.load(sources.setdefault(name, inputs.source(Path(folder, name))))
            runner = Runner(lambda stage, *_, to=stages: to.append((stage, time.perf_counter())))
            start = time.perf_counter()
            list(example.specification(sources).run(Context(inputs.load, runner)))
            whole = time.perf_counter() - start
        comparing = np.ptp([at for stage, at in stages if stage == "Corrections"])
        yield [example.title, f"{whole:.1f} s", f"{comparing:.2f} s"]


def scale(gaps: float) -> Rows:
    """The whole analysis of unlogged intensities with gaps. The peak includes the input."""
    profiles, design = simulate_profiles(500, 8, 20_000, seed=0, shift=0.5, signal=0.1, gaps=gaps)
    profiles[::50, ::20] = np.nan
    profiles[:, :10] = 0
    profiles += 10
    names = [f"run{row}" for row in range(len(profiles))]
    labels = {"sample": design.sample, "session": design.session}
    table = pd.DataFrame({"measurement": names, **labels, "class": design.classes[design.sample]})
    contents = {
        "matrix": Matrix(
            features=[f"f{row}" for row in range(20_000)],
            samples=names,
            values=np.exp2(profiles.T, order="C"),
        ),
        "sheet": Sheet(table=table.astype(str), sample_column="measurement"),
    }
    del profiles
    matrix, sheet = (Source(sha256="0" * 64, name=name) for name in contents)
    context, start = Context(lambda source: contents[source.name]), time.perf_counter()
    for result in Sessions(dataset=DatasetSource(matrices=(matrix,), sheet=sheet)).run(context):
        stage = "Everything" if result.complete else "Tests 1 and 2, the checks and reliability"
        seconds, twin = time.perf_counter() - start, sum(map(len, result_json(result, {}, "", "")))
        yield [
            stage,
            f"{seconds:.0f} s",
            f"{peak_bytes(os.getpid()) / 1e9:.1f} GB",
            f"{twin / 1e6:.1f} MB",
        ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "parts", nargs="*", default=["classifiers", "distances", "combat", "examples", "scale"]
    )
    parser.add_argument(
        "--gaps", type=float, default=0, help="share missing from all features at scale"
    )
    parser.add_argument("--whole-loop", action="store_true", help="fit every SVC, not 1 in 100")
    arguments = parser.parse_args()
    Sessions.warm_up()
    if "classifiers" in arguments.parts:
        ours = ["The same fits, one core", "With p-values, one core", "With p-values, all cores"]
        header = ["Tests 3 and 4: samples × sessions × features", "Loop of SVC fits", *ours]
        print_table(header, classifiers(arguments.whole_loop))
    if "distances" in arguments.parts:
        print_table(["Distances: profiles × features", "SciPy's pdist", "One core"], distances())
    if "combat" in arguments.parts:
        print_table(
            ["ComBat: measurements × features", "sva", "One core", "Largest difference"], combat()
        )
    if "examples" in arguments.parts:
        print_table(["Example", "Whole analysis", "Comparing corrections"], examples())
    if "scale" in arguments.parts:
        print_table(
            ["500 × 8 × 20,000", "Time", "Peak memory", "result.json"], scale(arguments.gaps)
        )
