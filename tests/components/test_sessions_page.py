"""The sessions command, and the sections of its results."""

import json
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from scipy import sparse

import reproscope as rs
from reproscope.components.cli import run_command
from reproscope.components.core.blocks import Action, Choice, Figure, Table, Text
from reproscope.components.report import report
from reproscope.components.sessions.sections.parts import brief, numbers
from reproscope.components.sessions.sections.tabs import tabs
from reproscope.compute.core.specification import Context
from reproscope.compute.sessions.simulate import simulate_profiles
from reproscope.compute.sessions.specification import Sessions
from reproscope.data.content import Matrix, Sheet
from reproscope.data.source import Source

MARKUP = "<b>%{x}"


def study(samples, sessions, features, **effects):
    profiles, design = simulate_profiles(samples, sessions, len(features), seed=0, **effects)
    labels = {"sample": design.sample, "session": design.session}
    sheet = pd.DataFrame(labels | {"class": design.classes[design.sample]})
    sheet = MARKUP + sheet.astype(str)
    sheet.insert(0, "measurement", [f"{MARKUP}run{n}" for n in range(len(sheet))])
    return pd.DataFrame(profiles.T, features, sheet["measurement"].tolist()), sheet


def results(matrix, sheet, dataset_roles=(), **settings):
    contents = {
        "m": Matrix(features=list(matrix.index), samples=list(matrix), values=matrix.to_numpy()),
        "s": Sheet(table=sheet, sample_column="measurement"),
    }
    m, s = (Source(sha256="0" * 64, name=name) for name in contents)
    specification = Sessions(
        dataset={"matrices": [m], "sheet": s, "roles": dict(dataset_roles)},
        mixes=9,
        splits=3,
        **settings,
    )
    return list(specification.run(Context(lambda source: contents[source.name])))


def blocks(result, **view):
    sections = [each for tab in tabs(result) for each in (tab, tab.detail) if each]
    return [block for section in sections for block in section.blocks(view)]


NAMES = [f"{MARKUP}f{n}" for n in range(40)]
MASSES = [f"{mass:.4f}" for mass in np.sort(np.random.default_rng(0).uniform(70, 900, 6000))]


@pytest.mark.parametrize(
    ("shape", "settings"),
    [
        ((12, 3, NAMES), {"preprocessing": {"normalise": "median"}}),
        ((12, 2, NAMES[:1]), {"resamples": 0}),
        ((8, 20, MASSES[:50]), {"resamples": 9}),
        ((3, 2, NAMES), {}),
        ((8, 1, NAMES), {}),
        ((12, 3, NAMES), {"correct": "combat", "dataset_roles": {"sample": ""}}),
    ],
)
def test_every_stage_of_any_design_draws_and_keeps_users_text_as_text(shape, settings):
    for result in results(*study(*shape), **settings):
        drawn = blocks(result, sample=f"{MARKUP}1", colour="nonsense")
        for kind in (Figure, Table):
            names = [block.name for block in drawn if isinstance(block, kind)]
            assert len(set(names)) == len(names) > 0
        for block in drawn:
            if isinstance(block, Figure):
                for trace in block.figure["data"]:
                    trace.pop("meta", None)  # what a click selects, which is never drawn
                assert "<b>" not in json.dumps(block.figure, allow_nan=False)
        assert MARKUP not in report("sessions", result, "Title", "", {})


def test_a_range_shows_every_feature_that_the_overview_thins():
    result = results(*study(6, 2, MASSES), resamples=0)[-1]

    def drawn(**view):
        found = (b for b in blocks(result, **view) if getattr(b, "name", "") == "test1-features")
        return next(found).figure["data"][0]["x"]

    choice = next(b for b in blocks(result) if isinstance(b, Choice) and b.parameter == "range1")
    assert len(drawn()) == 2000
    every = [mass for start in list(choice.options)[1:] for mass in drawn(range1=start)]
    assert every == pytest.approx(list(map(float, MASSES)))


@pytest.mark.parametrize(
    "parameter", ["colour", "sample", "session", "range1", "range2", "feature", "icc", "correction"]
)
def test_an_unknown_view_value_is_announced(parameter):
    result = results(*study(12, 3, NAMES), resamples=0)[-1]
    texts = [b.text for b in blocks(result, **{parameter: "absent"}) if isinstance(b, Text)]
    assert any(text.startswith("“absent” was asked for") for text in texts)


def test_long_names_keep_what_tells_them_apart():
    names = [f"Orbitrap Exploris 480, building 7, week {week}" for week in (1, 12)]
    assert brief(names) == ["…week 1", "…week 12"]
    assert brief(["batch 1", "batch 2"]) == ["batch 1", "batch 2"]
    assert brief(["a" * 30 + "1", "b"], 7) == ["aaa…aa1", "b"]


def test_numbers_keep_eight_digits_at_any_size():
    assert numbers([1 / 3, -2e-9 / 3, 0, np.nan]) == [0.33333333, -6.6666667e-10, 0, None]


def test_the_command_writes_the_tests_and_can_be_replayed(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    matrix, sheet = study(12, 3, [f"f{n}" for n in range(40)], shift=1, identity=2)
    matrix.to_csv("matrix.csv", index_label="feature")
    sheet.rename(columns={"session": "when"}).to_csv("sheet.csv", index=False)
    words = ["sessions", "matrix.csv", "--samples", "sheet.csv", "--mixes", "50", "--out", "first"]
    assert run_command(words) == 2
    assert "choose the session column from" in capsys.readouterr().err
    assert run_command([*words, "--session-column", "WHEN", "--distance", "euclidean"]) == 0
    assert "Sessions add noise" in capsys.readouterr().out
    tests = pd.read_csv("first/tests.csv").set_index("test")
    assert tests[["effect", "p"]].notna().all(axis=None)
    assert tests["paper_p"].dropna().index.tolist() == [1, 2]
    assert run_command(["run", "first/analysis.json", "--out", "again"]) == 0
    assert Path("again/tests.csv").read_bytes() == Path("first/tests.csv").read_bytes()


QUICK = {"mixes": 9, "splits": 3, "resamples": 99}


def test_the_corrected_and_filtered_matrices_keep_the_users_names_order_and_gaps():
    matrix, sheet = study(
        12, 3, [f"f{n}" for n in range(40, 0, -1)], shift=2, identity=2, gaps=0.02
    )
    matrix = matrix.sample(frac=1, axis=1, random_state=0).rename_axis("protein")
    matrix.loc["f7"] = 1
    result = rs.sessions(matrix, samples=sheet, correct="shifts", min_icc=0.8, **QUICK)
    assert result.summary[0].startswith("After removal of each session's shifts: samples stay")
    assert "flatter" in result.summary[1]
    corrected, filtered = (result.tables[n].set_index("protein") for n in ("corrected", "filtered"))
    assert_frame_equal(corrected.isna(), matrix.isna())
    moved = (corrected - matrix).T.groupby(sheet.set_index("measurement")["session"])
    assert moved.std().max(axis=None) < 1e-5 < 1 < moved.mean().max(axis=None)
    reliable = result.tables["reliability"].query("icc >= 0.8")["feature"]
    assert 0 < len(reliable) < 39
    assert_frame_equal(filtered, corrected[corrected.index.isin(reliable)])
    assert not {"corrected", "filtered"} & rs.sessions(matrix, samples=sheet, **QUICK).tables.keys()


def test_each_action_deals_with_its_finding_and_is_recorded():
    matrix, sheet = study(12, 4, [f"f{n}" for n in range(40)], identity=3)
    matrix.iloc[:, [1, 45]] = matrix.iloc[:, [45, 1]].to_numpy()
    matrix.iloc[:, 3::4] += np.random.default_rng(0).normal(0, 2, (40, 1))
    first = rs.sessions(matrix, samples=sheet, **QUICK)
    actions = {b.name: b for b in blocks(first._result) if isinstance(b, Action)}

    def after(name):
        changed = actions[name].change(first.specification)
        assert changed.title() != first.title
        return list(changed.run(Context(first._inputs.load)))[-1]

    relabelled, without = after("relabel-0"), after("leave-out")
    assert relabelled.tables["suspects"].empty
    assert without.tables["suspects"].empty
    assert f"{MARKUP}run1 as {MARKUP}11" in relabelled.methods
    assert any("2 measurements left out" in line for line in without.summary)
    assert after("leave-out-0").facts["sessions"] == [f"{MARKUP}{n}" for n in range(3)]
    assert not after("correct-shifts").tables["sessions"]["odd"].any()
    with pytest.raises(rs.InputError, match="no measurement called run99"):
        rs.sessions(matrix, samples=sheet, leave_out="run99")


def test_the_page_imports_no_heavy_numerics():
    check = "import sys, reproscope.components.sessions.page;"
    check += "print({'numba', 'scipy'} & set(sys.modules))"
    root = Path(__file__).parents[2]
    assert subprocess.check_output([sys.executable, "-c", check], cwd=root).strip() == b"set()"


def test_one_file_of_cells_splits_into_sessions_of_pseudobulk(tmp_path):
    rng = np.random.default_rng(0)
    donor, chip, kind = rng.integers([8, 2, 2], size=(3000, 3)).T
    effects = [rng.normal(0, 0.4, (8, 200))[each] for each in (donor, chip, kind)]
    counts = sparse.csr_array(rng.poisson(np.exp(rng.normal(-1, 1, 200) + sum(effects))))
    facts = {"_index": range(3000), "donor": donor, "chip": chip, "cell_type": kind}
    with h5py.File(tmp_path / "atlas.h5ad", "w") as root:
        for name, labels in (facts | {"disease": donor % 2}).items():
            root[f"obs/{name}"] = [f"{name[1:3]}{label}" for label in labels]
        root["obs"].attrs["column-order"] = ["donor", "chip", "cell_type", "disease"]
        root["var/_index"] = [f"g{n}" for n in range(200)]
        root["obs"].attrs["_index"] = root["var"].attrs["_index"] = "_index"
        for part in ("data", "indices", "indptr"):
            root[f"X/{part}"] = getattr(counts, part)
        root["X"].attrs.update({"encoding-type": "csr_matrix", "shape": counts.shape})
    words = ["--split", "chip", "--where", "cell_type=el0", "--mixes", "9", "--out", str(tmp_path)]
    assert run_command(["sessions", str(tmp_path / "atlas.h5ad"), *words]) == 0
    assert pd.read_csv(tmp_path / "tests.csv")["answer"][:2].tolist() == ["Yes", "Yes"]
    profiles = pd.read_csv(tmp_path / "pca.csv")
    assert profiles[["sample", "session", "class"]].nunique().tolist() == [8, 2, 2]
