"""What 50 tissues by 6,000 pathways by 1,000 resamples would cost, from measured tasks.

python -m benchmarks.cluster

Two simulated studies have 100 samples of each tissue. The pathways' sizes are drawn from those of
the bundled collections. Dask's costs are measured with two workers on loopback.
"""

import operator
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.timing import peak_bytes, print_table
from reproscope.compute.agreement.analysis import warm_up
from reproscope.compute.agreement.stats import preservation
from reproscope.compute.agreement.stats.bootstrap import sample_intervals
from reproscope.compute.agreement.stats.matrices import assumed_variance, preservation_matrices
from reproscope.compute.agreement.stats.networks import ConditionValues, Networks, standardise
from reproscope.compute.agreement.stats.scan import Scan
from reproscope.compute.agreement.tables import estimate
from reproscope.compute.cluster import open_runner
from reproscope.compute.core.runner import Runner
from reproscope.data.gene_sets import COLLECTIONS, collection
from tests.cluster import cluster

TISSUES, SAMPLES, GENES, PATHWAYS = 50, 100, 12_000, 6_000
DRAWS = 1_300  # of all kinds, for each pathway: what GO takes on the breast studies
SIZES = np.array([10, 25, 50, 100, 250, 500])
TIMED_DRAWS = 40
SENDINGS = 15  # once for each stage, and for each early round of permutations


def cpu_seconds(work: Callable[..., object], *arguments: object, **options: object) -> float:
    start = time.process_time()
    work(*arguments, **options)
    return time.process_time() - start


def task_seconds(networks: Networks, size: int) -> float:
    scans = (Scan(networks, [np.arange(size)] * n, "edges", Runner(workers=1)) for n in (1, 2))
    # The draws are made once for all pathways, so the difference leaves them out.
    one, two = (
        cpu_seconds(sample_intervals, scan, TIMED_DRAWS, np.random.default_rng(0)) for scan in scans
    )
    return (two - one) * DRAWS / TIMED_DRAWS


def local_seconds(networks: Networks) -> float:
    """Turning the tasks' matrices into λ, which is not sent to the cluster."""
    pathways = [np.arange(n, n + 10) for n in range(200)]
    observed = preservation.observed(networks, pathways, "edges", Runner())
    variance = assumed_variance(np.full(len(pathways), 10), "edges")
    seconds = cpu_seconds(
        lambda: estimate(preservation_matrices(observed, TISSUES), variance, 2, 0)
    )
    return seconds * PATHWAYS / len(pathways)


def dask_costs(networks: Networks) -> tuple[float, float]:
    """Seconds to bring the networks to both workers, and for each task."""
    values = np.resize(networks.values, (GENES, networks.values.shape[1]))
    shared = replace(networks, values=values)
    with (
        tempfile.TemporaryDirectory() as folder,
        cluster(Path(folder)) as running,
        open_runner(running.address) as runner,
    ):

        def timed(shared: object, tasks: int) -> float:
            start = time.perf_counter()
            runner.map(operator.is_, shared, range(tasks), stage="")
            return time.perf_counter() - start

        runner.map(operator.is_, networks, range(20), stage="")
        each, sending = timed(None, 1000) / 1000, timed(shared, 20)
        scheduler, worker = map(peak_bytes, (running.scheduler.pid, running.workers[0].pid))
    print_table(
        ["networks", "sending them", "scheduler's peak", "a worker's peak", "an empty task"],
        [
            [
                f"{values.nbytes / 1e6:.0f} MB",
                f"{sending:.1f} s",
                f"{scheduler / 1e9:.1f} GB",
                f"{worker / 1e9:.1f} GB",
                f"{each * 1000:.1f} ms",
            ]
        ],
    )
    return sending, each


def main() -> None:
    warm_up()
    rng, genes = np.random.default_rng(0), np.arange(SIZES[-1])
    groups = [
        ConditionValues(
            values=rng.normal(size=(len(genes), SAMPLES)), rows=genes, columns=np.arange(SAMPLES)
        )
        for _ in range(2 * TISSUES)
    ]
    networks, _ = standardise(groups, TISSUES)
    bundled = [len(members) for name in COLLECTIONS for members in collection(name).members]
    sizes = rng.choice([n for n in bundled if SIZES[0] <= n <= SIZES[-1]], PATHWAYS)

    seconds = np.array([task_seconds(networks, size) for size in SIZES])
    print_table(["genes", *map(str, SIZES)], [["core seconds", *(f"{s:.1f}" for s in seconds)]])
    costs = np.exp(np.interp(np.log(sizes), np.log(SIZES), np.log(seconds)))
    local = local_seconds(networks)
    print(f"\nMedian {np.median(sizes):.0f} genes; {costs.sum() / 3600:.1f} core hours in all,")
    print(f"and {local:.0f} s that stay on the submitting machine.")

    sending, each = dask_costs(networks)
    fixed = local + SENDINGS * sending + PATHWAYS * each
    walls = {cores: fixed + costs.sum() / cores + costs.max() for cores in (8, 32, 128, 512)}
    print_table(
        ["cores", "projected minutes", "share of cores busy"],
        ([n, f"{wall / 60:.0f}", f"{costs.sum() / n / wall:.0%}"] for n, wall in walls.items()),
    )


if __name__ == "__main__":
    main()
