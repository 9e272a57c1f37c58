"""Simulated cells in every format, against sums that pandas takes of the dense matrix."""

import gzip
import io
import zipfile
from types import SimpleNamespace

import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import io as scipy_io
from scipy import sparse

from reproscope.compute.jobs.settings import Settings
from reproscope.data import library
from reproscope.data.content import Cells, Matrix
from reproscope.data.dataset import load_dataset, split
from reproscope.data.dataset_source import DatasetSource, Roles
from reproscope.data.errors import InputError
from reproscope.data.reading.cells.mtx import pack_mtx
from reproscope.data.tables_in_memory import write_table
from tests.files import Files

CELLS, GENES, USED = 1200, 50_000, 40  # wide enough to stay sparse, with values in 40 genes
NAMES = [f"G{n}" for n in range(GENES)]
rng = np.random.default_rng(0)
DENSE = rng.poisson(rng.gamma(0.3, 4, USED), (CELLS, USED))
PLACES = np.sort(rng.choice(GENES, USED, replace=False))
COUNTS = sparse.csr_array(DENSE) @ sparse.eye_array(GENES, format="csr")[PLACES]
BARCODES = ["".join(letters) + "-1" for letters in rng.choice(list("ACGT"), (CELLS, 16))]
OBS = pd.DataFrame(
    {
        "cell_type": pd.Categorical(rng.choice(["B", "NK", "T"], CELLS)),
        "donor_id": (donors := rng.choice(["d1", "d2", "d3", "d4"], CELLS)),
        "batch": np.where(donors < "d3", 1, 2),
        "pct_mito": rng.random(CELLS),
    },
    BARCODES,
)
ROLES = ["condition", "donor"]


@pytest.fixture
def files(tmp_path):
    return Files(tmp_path)


def anndata(files, values=COUNTS, obs=OBS, **layers):
    var = pd.DataFrame(index=NAMES[: values.shape[1]])
    path, _ = write_table(SimpleNamespace(X=values, obs=obs, var=var, layers=layers), files.folder)
    return files.write("cells.h5ad", path.read_bytes())


def cell_ranger_h5(files):
    with h5py.File(file := io.BytesIO(), "w") as root:
        stored = sparse.hstack([COUNTS, np.full((CELLS, 1), 900)], format="csr")
        for part in ("data", "indices", "indptr"):
            root[f"matrix/{part}"] = getattr(stored, part).astype(np.uint32)
        root["matrix/shape"] = np.array([GENES + 1, CELLS], np.uint64)
        root["matrix/barcodes"] = np.array(BARCODES, "S")
        root["matrix/features/name"] = np.array([*NAMES, "CD3"], "S")
        root["matrix/features/id"] = np.array([f"id{n}" for n in range(GENES + 1)], "S")
        types = ["Gene Expression"] * GENES + ["Antibody Capture"]
        root["matrix/features/feature_type"] = np.array(types, "S")
    return files.write("cells.h5", file.getvalue())


def trio(prefix="", rows=slice(None)):
    scipy_io.mmwrite(text := io.BytesIO(), COUNTS[rows].T.astype(int))
    return {
        f"{prefix}matrix.mtx.gz": gzip.compress(text.getvalue(), 1),
        f"{prefix}features.tsv": "".join(f"id{n}\t{n}\tGene Expression\n" for n in NAMES).encode(),
        f"{prefix}barcodes.tsv": "\n".join(np.array(BARCODES)[rows]).encode(),
    }


def zipped(files, members, name="cells.zip"):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for member, content in members.items():
            archive.writestr(member, content)
    return files.write(name, file.getvalue())


def cell_ranger_folder(files):
    (folder := files.folder / "filtered").mkdir()
    for name, content in trio().items():
        (folder / name).write_bytes(content)
    return files.add(pack_mtx(folder, files.folder))


def sheet(files, table=OBS):
    return files.write("cells.csv", table.rename_axis("barcode"), "sample sheet")


def check_sums(dataset, kept=slice(None)):
    expected = pd.DataFrame(DENSE, OBS.index).groupby([OBS.cell_type, OBS.donor_id]).sum()[kept]
    labels = list(zip(dataset.require("condition"), dataset.require("donor"), strict=True))
    assert sorted(labels) == expected.index.tolist()
    np.testing.assert_array_equal(dataset.values(PLACES).T, expected.loc[labels])
    np.testing.assert_array_equal(dataset.totals(), expected.loc[labels].sum(axis=1))
    assert dataset.features == NAMES
    assert dataset.scale.kind == "counts"


@pytest.mark.parametrize("values", [COUNTS, COUNTS.tocsc()], ids=["csr", "csc"])
def test_an_h5ad_file_is_summed_by_cell_type_and_donor(files, values):
    source = anndata(files, values)
    assert isinstance(files.load(source), Cells)
    check_sums(load_dataset(DatasetSource(matrices=(source,)), files.load, ROLES))


@pytest.mark.parametrize("save", [cell_ranger_h5, cell_ranger_folder])
def test_cell_rangers_files_are_summed_by_a_sheet_of_barcodes(files, save):
    source = DatasetSource(matrices=(save(files),))
    with pytest.raises(InputError, match="says nothing about its 1,200 cells"):
        load_dataset(source, files.load, ROLES)
    merged = pd.concat(
        [OBS.set_axis("P1_" + OBS.index.str[:-2]), OBS[:9].add_prefix("P2_", axis=0)]
    )
    source = source.model_copy(update={"sheet": sheet(files, merged[::-1])})
    check_sums(load_dataset(source, files.load, ROLES))


def test_a_file_for_each_donor_in_one_archive_or_apart(files):
    each = {d: trio(f"{d}_", np.flatnonzero(donors == d)) for d in np.unique(donors).tolist()}
    types = sheet(files, OBS[["cell_type"]])
    apart = tuple(zipped(files, members, f"{donor}.zip") for donor, members in each.items())
    check_sums(
        load_dataset(DatasetSource(matrices=apart, sheet=types, cells="sum"), files.load, ROLES)
    )
    one = zipped(files, {name: text for members in each.values() for name, text in members.items()})
    types = sheet(files, OBS[["cell_type"]].set_axis(OBS.donor_id + "_" + OBS.index))
    check_sums(load_dataset(DatasetSource(matrices=(one,), sheet=types), files.load, ROLES))


def test_an_h5ad_file_may_come_zipped_but_only_alone(files):
    content = files.paths[anndata(files, DENSE).sha256].read_bytes()
    np.testing.assert_array_equal(files.load(zipped(files, {"a.h5ad": content})).values.T, DENSE)
    with pytest.raises(InputError, match="Unpack it and give them together"):
        files.load(zipped(files, {"a.h5ad": content, "b.h5ad": content}))


def test_one_atlas_splits_by_batch_and_takes_a_sheet_of_donors(files):
    facts = files.write("d.csv", "donor,age\nd1,30\nd2,40\nd3,50\nd4,60\n", "sample sheet")
    source = DatasetSource(matrices=(anndata(files),), sheet=facts)
    first, _ = (load_dataset(p, files.load, ROLES) for p in split(source, "batch", files.load))
    check_sums(first, np.tile([True, True, False, False], 3))
    assert first.numbers("age").tolist() == [30, 40] * 3
    by_session = load_dataset(source, files.load, ["sample", "session"])
    assert by_session.roles["session"] == "batch"
    assert by_session.require("sample")[:2].tolist() == ["B", "B"]  # no donor is in both batches
    crossed = DatasetSource(matrices=(anndata(files, obs=OBS.assign(batch=np.arange(CELLS) % 2)),))
    by_session = load_dataset(crossed, files.load, ["sample", "session"])
    assert by_session.require("sample")[:3].tolist() == ["B, d1", "B, d1", "B, d2"]


def test_counts_are_preferred_to_logarithms_which_are_averaged(files):
    logs = COUNTS.log1p()
    check_sums(
        load_dataset(
            DatasetSource(matrices=(anndata(files, logs, ambiguous=COUNTS * 2, counts=COUNTS),)),
            files.load,
            ROLES,
        )
    )
    means = load_dataset(DatasetSource(matrices=(anndata(files, logs),)), files.load, ROLES)
    own = (OBS.cell_type == "B") & (OBS.donor_id == "d1")
    np.testing.assert_allclose(means.values(PLACES)[:, 0], np.log1p(DENSE[own]).mean(axis=0))
    assert means.scale.kind == "logged"


def test_pools_keep_every_count_and_their_donor_whatever_the_cells_order(files):
    order = rng.permutation(CELLS)
    one, other = (
        load_dataset(DatasetSource(matrices=(matrix,)), files.load, ROLES, replicates=20)
        for matrix in (anndata(files), anndata(files, COUNTS[order], OBS.iloc[order]))
    )
    by = ["cell_type", "donor_id"]
    assert one.sheet.value_counts(by).to_dict() == (OBS.value_counts(by) // 10).to_dict()
    assert one.samples == other.samples
    np.testing.assert_array_equal(one.values(PLACES), other.values(PLACES))
    np.testing.assert_array_equal(one.values(PLACES).sum(axis=1), DENSE.sum(axis=0))
    assert not any(each.caution for each in one.notes)


def test_few_cells_are_summed_only_if_they_have_donors(files):
    obs = OBS.assign(cell_type=["rare"] * 3 + [None] * 2 + list(OBS.cell_type[5:]))
    source = DatasetSource(matrices=(anndata(files, DENSE, obs),))
    assert isinstance(files.load(source.matrices[0]), Matrix)
    summed = load_dataset(source, files.load, ROLES)
    assert summed.numbers("cells").sum() == CELLS - 5
    assert [each.facts["n"] for each in summed.notes if each.topic == "cells"] == [2, 3, CELLS - 5]
    kept = load_dataset(source.model_copy(update={"cells": "keep"}), files.load, ROLES)
    np.testing.assert_array_equal(kept.values().T, DENSE)
    lone = source.model_copy(update={"cells": "sum", "roles": Roles(donor="")})
    pooled = load_dataset(lone, files.load, ROLES)
    assert len(pooled.samples) == 3 * 20
    assert any(each.caution for each in pooled.notes)


def test_a_form_reads_no_numbers_and_an_analysis_reads_them_once(files, monkeypatch):
    matrix, settings = anndata(files), Settings(files.folder / "data")
    content = files.paths[matrix.sha256].read_bytes()
    settings.store().uploads.add_stream(io.BytesIO(content), matrix, len(content))
    load = library.Library(settings.store().uploads, settings.cache()).load
    source = DatasetSource(matrices=(matrix,))
    check_sums(load_dataset(source, load, ROLES))
    monkeypatch.delattr(library, "read")
    check_sums(load_dataset(source, load, ROLES))
    one_type = load_dataset(source.part("cell_type", "NK").part("batch", "2"), load)
    assert one_type.samples == ["NK, d3", "NK, d4"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"barcodes.tsv": b"A\nC\n"}, "Use the three files of one run"),
        (
            {"matrix.mtx.gz": gzip.decompress(trio()["matrix.mtx.gz"])[:-300].rpartition(b"\n")[0]},
            "it announces",
        ),
        ({"other.mtx": b""}, "names no genes or cells"),
    ],
)
def test_an_incomplete_trio_is_refused(files, change, message):
    source = DatasetSource(matrices=(zipped(files, trio() | change),))
    with pytest.raises(InputError, match=message):
        load_dataset(source, files.load).values()


@pytest.mark.parametrize(
    ("file", "layer", "tp53"),
    [
        ("layer_and_raw", "layers/raw", 10),
        ("layer_only", "raw", 20),
        ("layer_X", None, 10),
        ("layer_X", "layers/X", 1000),
    ],
)
def test_a_layer_called_raw_or_x_is_a_choice_of_its_own(files, testdata, file, layer, tp53):
    source = files.add(testdata / "cases" / "h5ad-layer-names" / f"{file}.h5ad")
    matrix = files.load(source.read_with(layer=layer))
    first = dict(zip(matrix.features, matrix.values[:, 0], strict=True))
    assert (first["TP53"], first["KRAS"]) == (tp53, 2 * tp53)
