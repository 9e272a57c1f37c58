"""Time and memory of the command on simulated single cells, on Linux.

python -m benchmarks.single_cells [FOLDER]

It writes 9 GB, which stay in FOLDER if one is given. Each file has 20,000 genes, 12 cell types and
8 donors, and about 1,500 genes a cell. To be quick to make, it repeats 30 cells of each type and
donor; nothing that is timed gains from that.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import h5py
import numpy as np
from scipy import sparse

from benchmarks.timing import peak_bytes, print_table
from reproscope.data.gene_sets import collection
from reproscope.data.identifiers import genes

GENES, TYPES, DONORS, DISTINCT = 20_000, 12, 8, 30
APP = [sys.executable, str(Path(__file__).parents[1] / "app.py")]
# What anndata and scanpy do for pseudobulk: load the matrix, and multiply by an indicator matrix.
WHOLE = """import sys, h5py, numpy as np
from scipy import sparse
with h5py.File(sys.argv[1]) as root:
    parts = [root["X"][part][:] for part in ("data", "indices", "indptr")]
    x = sparse.csr_matrix(tuple(parts), shape=root["X"].attrs["shape"])
    groups = root["obs/cell_type/codes"][:].astype(int) * 8 + root["obs/donor/codes"][:]
ones = np.ones(len(groups), x.dtype)
(sparse.csr_matrix((ones, (groups, np.arange(len(groups))))) @ x).toarray()"""
IN_PARTS = """import pathlib, sys
from reproscope.data.dataset import load_dataset
from reproscope.data.dataset_source import DatasetSource
from reproscope.data.reading import read
source = DatasetSource(matrices=[{"sha256": "0" * 64, "name": "cells"}])
load_dataset(source, lambda _: read(pathlib.Path(sys.argv[1]), "cells"), ["condition"]).matrix"""


def write(path: Path, cells: int, seed: int) -> Path:
    if path.exists():
        return path
    shared, own = np.random.default_rng(0), np.random.default_rng(seed)
    levels = shared.normal(-3.9, 1.8, GENES) + shared.normal(0, 0.6, (TYPES, 1, 1, GENES))
    rates = np.exp(levels + own.normal(0, 0.2, (TYPES, DONORS, 1, GENES))).reshape(-1, GENES)
    blocks = [sparse.csr_array(own.poisson(rate, (DISTINCT, GENES)), dtype="f4") for rate in rates]
    distinct = sparse.vstack(blocks, format="csr")
    picks = own.integers(distinct.shape[0], size=cells)
    ends = np.concatenate([[0], np.diff(distinct.indptr)[picks].cumsum()])
    hallmark = sorted({gene for members in collection("hallmark").members for gene in members})
    with h5py.File(path, "w") as root:
        root["X/indptr"] = ends
        root["X"].attrs.update({"encoding-type": "csr_matrix", "shape": (cells, GENES)})
        for part, dtype in (("data", "f4"), ("indices", "i4")):
            root.create_dataset(f"X/{part}", (ends[-1],), dtype)
        for top in range(0, cells, 5000):
            block = distinct[picks[top : top + 5000]]
            for part in ("data", "indices"):
                root[f"X/{part}"][ends[top] : ends[top] + block.nnz] = getattr(block, part)
        root["var/_index"] = list(dict.fromkeys([*hallmark, *genes.symbols().values()]))[:GENES]
        root["obs/_index"] = [f"cell{n}" for n in range(cells)]
        codes = np.divmod(picks // DISTINCT, DONORS)
        for column, own_codes in zip(("cell_type", "donor"), codes, strict=True):
            root[f"obs/{column}/codes"] = own_codes.astype("i1")
            root[f"obs/{column}/categories"] = [f"{column}_{n}" for n in range(own_codes.max() + 1)]
        root["obs"].attrs.update({"_index": "_index", "column-order": ["cell_type", "donor"]})
        root["var"].attrs["_index"] = "_index"
    return path


def measure(*command: object) -> tuple[float, float]:
    """Seconds, and the most GB that the process and its children held together."""
    start, peak = time.perf_counter(), 0
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(OSError, IndexError):  # one has just ended
                tasks = Path(f"/proc/{process.pid}/task").glob("*/children")
                children = [int(pid) for task in tasks for pid in task.read_text().split()]
                peak = max(peak, sum(map(peak_bytes, [process.pid, *children])))
            time.sleep(0.02)
    assert process.returncode == 0
    return time.perf_counter() - start, peak / 1e9


def summing(files: list[Path]) -> Iterator[list[str]]:
    for path in files:
        with h5py.File(path) as root:
            cells, values = root["X"].attrs["shape"][0], root["X/data"].size
        base, ours = (measure(sys.executable, "-c", code, path) for code in (WHOLE, IN_PARTS))
        yield [
            f"{cells:,}",
            f"{values / 1e6:,.0f} million",
            *(f"{seconds:.1f} s, {peak:.2f} GB" for seconds, peak in (base, ours)),
            *(f"{own / other:.2f}" for own, other in zip(ours, base, strict=True)),
        ]


def analyses(a: Path, b: Path, large: Path) -> Iterator[list[str]]:
    for title, arguments in {
        "Rankings by cell type, 2 × 100,000 cells": ["rankings", a, b],
        "Agreement over Hallmark, 2 × 100,000 cells": ["agreement", a, b],
        "Rankings by cell type, 500,000 and 100,000 cells": ["rankings", large, b],
    }.items():
        with tempfile.TemporaryDirectory() as out:
            seconds, peak = measure(*APP, *arguments, "--out", out)
        yield [title, f"{seconds:.0f} s", f"{peak:.2f} GB"]


def main(folder: Path) -> None:
    sizes = {"a": 100_000, "b": 100_000, "large": 500_000}
    a, b, large = (
        write(folder / f"simulated_{name}.h5ad", cells, seed)
        for seed, (name, cells) in enumerate(sizes.items(), 1)
    )
    header = ["Cells", "Values", "Loaded whole", "ReproScope", "Time ratio", "Memory ratio"]
    print_table(header, summing([a, large]))
    print_table(["Command", "Time", "Peak memory"], analyses(a, b, large))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1] if sys.argv[1:] else temporary))
