"""A file of single cells as a Matrix while that is small, and as Cells to be summed after that."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd
from xopen import xopen

from reproscope.data.content import Cells, Matrix, Sheet
from reproscope.data.errors import InputError
from reproscope.data.reading import limits
from reproscope.data.reading.cells.hdf5 import open_hdf5
from reproscope.data.reading.cells.layers import MOST_DENSE, scale_of_stored
from reproscope.data.reading.cells.mtx import MATRIX_NAME, open_mtx
from reproscope.data.reading.cells.stored import Stored, Triplets
from reproscope.data.reading.formats.archive import members
from reproscope.data.reading.formats.unpack import signature, unpacked
from reproscope.data.reading.grid import Report
from reproscope.data.reading.matrix import finite, own_sheet, preview_of, refuse_repeated_samples
from reproscope.data.reading.refusal import damage
from reproscope.data.reading.spool import stack
from reproscope.data.source import ReadOptions
from reproscope.data.wording import listing

Open = Callable[[Report], AbstractContextManager[Stored]]
_CORNER = 8
_HDF5 = b"\x89HDF"
_PLAIN = re.compile(rb"(?s)\x89HDF|PK\x03\x04|.{257}ustar")


def read_cells(path: Path, report: Report, options: ReadOptions) -> Matrix | Cells | None:
    """None if the file is of another format."""
    if not (format_ := _format(path, report.name)):
        return None
    opened = partial(_opened, path, format_, options)
    with opened(report) as stored:
        if stored.are_cells and len(stored.cells) * len(stored.features) > MOST_DENSE:
            return _as_cells(stored, report, opened)
        return _as_matrix(stored, report)


def _format(path: Path, name: str) -> str | None:
    start, inside = b"", []
    with suppress(Exception):  # whatever is damaged, the usual reader will say so
        with path.open("rb") as file:
            if not _PLAIN.match(start := signature(file)):
                with xopen(file, "rb", threads=0) as stream:
                    start = stream.read(512)
        if _PLAIN.match(start) and not start.startswith(_HDF5):
            with _seekable(path, name) as file:
                inside = [member.path.name for member in members(file, name) or ()]
                start = signature(file)  # of the only file in it, if there is just one
    if start.startswith(_HDF5):
        return "hdf5"
    if any(map(MATRIX_NAME.fullmatch, inside)):
        return "mtx"
    if len(hdf5 := [each for each in inside if each.endswith((".h5", ".h5ad"))]) > len(inside) / 2:
        raise InputError(
            f"{name} holds several HDF5 files ({listing(hdf5, 3)}). Unpack it and give them "
            "together."
        )
    return None


@contextmanager
def _seekable(path: Path, name: str) -> Iterator[IO[bytes]]:
    """An HDF5 file is read in parts and in place, so it may be of any size."""
    with ExitStack() as files:
        is_hdf5 = signature(file := files.enter_context(path.open("rb"))).startswith(_HDF5)
        yield file if is_hdf5 else files.enter_context(unpacked(path, name))


@contextmanager
def _opened(path: Path, format_: str, options: ReadOptions, report: Report) -> Iterator[Stored]:
    opener, what = (open_hdf5, "an HDF5 file") if format_ == "hdf5" else (open_mtx, "a 10x matrix")
    with (
        _seekable(path, report.name) as file,
        damage(report.name, what),
        opener(file, report, options) as stored,
    ):
        yield stored


def _as_matrix(stored: Stored, report: Report) -> Matrix:
    samples, width = stored.cells, len(stored.features)
    refuse_repeated_samples(samples, report.name)
    if stored.dense:
        values = stack(finite(stored.parts, report), width, report.name).T  # type: ignore[arg-type]
    else:
        whole = _sums(stored.triplets(), np.arange(len(samples)), width)
        (values,) = finite(iter([whole[_genes(stored)]]), report)
    ids = _ids(stored, report)
    label = next(iter(ids))
    if (layer := report.guessed.get("layer", "matrix")) != "matrix":
        report.note("layout", "Read the matrix {layer}; each observation is a sample.", layer=layer)
    facts = [(title, cells.tolist()) for title, cells in stored.facts.items()]
    return Matrix(
        features=ids[label],
        samples=samples,
        values=values,
        feature_label=label,
        other_ids={title: names for title, names in ids.items() if title != label},
        sheet=own_sheet(samples, facts, report),
        notes=report.notes,
        preview=_preview(report, ids, samples, values),
    )


def _as_cells(stored: Stored, report: Report, opened: Open) -> Cells:
    """Only the first part of the numbers is read: how to sum them is not yet known."""
    cells, first = stored.cells, next(stored.triplets(), None)
    if first is None:
        raise ValueError("its matrix holds nothing but zeros")
    in_corner = np.where(np.arange(len(cells)) < _CORNER, np.arange(len(cells)), -1)
    corner = _sums([first], in_corner, len(stored.features))[_genes(stored)]
    ids = _ids(stored, report)
    label, layer = next(iter(ids)), report.guessed.get("layer", "")
    template = "Kept {n:#cell} sparse" + (
        ", from the matrix {layer}." if layer not in ("", "matrix") else "."
    )
    report.note("cells", template, n=len(cells), layer=layer)
    most = np.argsort(-corner.sum(axis=1), kind="stable")[:_CORNER]  # the first would show only 0
    top = [(title, labels[:_CORNER].tolist()) for title, labels in stored.facts.items()]
    sheet = None
    if start := own_sheet(cells[:_CORNER], top, report):
        key = "cell" if "cell" not in stored.facts else "cell (name)"
        table = pd.DataFrame({key: pd.array(cells, dtype="str"), **stored.facts})
        sheet = Sheet(table=table, sample_column=key, preview=start.preview)
    return Cells(
        features=ids[label],
        samples=cells,
        scale=scale_of_stored(first[2]).kind,
        add_up=partial(_add_up, opened, report.name),
        feature_label=label,
        other_ids={title: names for title, names in ids.items() if title != label},
        sheet=sheet,
        notes=report.notes,
        preview=_preview(report, {label: [ids[label][n] for n in most]}, cells, corner[most]),
    )


def _add_up(opened: Open, name: str, groups: np.ndarray) -> np.ndarray:
    with opened(Report(name)) as stored:
        width = len(stored.features)
        limits.check(width * (int(groups.max()) + 1), limits.MAX_CELLS, "numbers", name)
        return _sums(stored.triplets(), groups, width)[_genes(stored)]


def _sums(parts: Iterable[Triplets], groups: np.ndarray, width: int) -> np.ndarray:
    """Features × groups. Cells of group -1 are added to one more, which is then left off."""
    height = int(groups.max()) + 1
    sums = np.zeros((height + 1, width))
    starts = np.where(groups < 0, height, groups).astype(np.intp) * width
    for cells, features, values in parts:
        if len(values):
            if min(cells.min(), features.min()) < 0 or features.max() >= width:
                raise ValueError("a value lies outside the matrix")
            places = starts.take(cells)
            places += features.astype(np.intp, copy=False)
            np.add.at(sums.reshape(-1), places, values.astype(np.float64, copy=False))
    return sums[:height].T


def _genes(stored: Stored) -> np.ndarray | slice:
    """Antibodies, guides and peaks would swamp the genes in each cell's total."""
    are_genes = np.array(stored.feature_types, dtype=str) == "Gene Expression"
    return are_genes if 0 < are_genes.sum() < len(are_genes) else slice(None)


def _ids(stored: Stored, report: Report) -> dict[str, list[str]]:
    kept = _genes(stored)
    if isinstance(kept, slice):
        return stored.ids
    others = np.array(stored.feature_types)[~kept]
    template = "Left out {n:#feature} that are no genes ({types:&})."
    report.note("layout", template, n=len(others), types=np.unique(others))
    return {title: np.array(names, object)[kept].tolist() for title, names in stored.ids.items()}


def _preview(
    report: Report, ids: dict[str, list[str]], samples: list[str], values: np.ndarray
) -> dict[str, object]:
    label, features = next(iter(ids.items()))
    corner = Matrix(features=features, samples=samples, values=values, feature_label=label)
    return preview_of(corner, report)
