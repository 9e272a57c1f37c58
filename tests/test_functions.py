"""What all the public functions share. Each analysis's own tests have its numbers."""

import gc
import json
import subprocess
import sys
import tempfile
from contextlib import chdir
from urllib.request import urlopen

import numpy as np
import pandas as pd
import pytest

import reproscope as rs
from reproscope.components.cli import run_command
from tests.server import ROOT, Server

RNG = np.random.default_rng(0)
GENES = pd.Index([f"<em>g{n}" for n in range(60)], name="gene")
LOADINGS = np.repeat(np.eye(3), 20, axis=0)
REFERENCE, TEST = (
    pd.DataFrame(9 + LOADINGS @ RNG.normal(size=(3, 30)) + RNG.normal(size=(60, 30)), GENES)
    .add_prefix(name)
    .round(4)
    for name in "rt"
)
MODULES = {"<em>blue": list(GENES[:20]), "brown": list(GENES[20:40])}


@pytest.fixture(scope="module")
def result():
    return rs.modules(REFERENCE, TEST, modules=MODULES, resamples=200)


def test_it_saves_what_the_command_writes(result, tmp_path):
    for name, frame in {"reference": REFERENCE, "test": TEST}.items():
        frame.to_csv(tmp_path / f"{name}.csv")
    lines = ("\t".join([name, "na", *genes]) + "\n" for name, genes in MODULES.items())
    (tmp_path / "m.gmt").write_text("".join(lines))
    words = ["modules", "reference.csv", "test.csv", "--modules", "m.gmt", "--resamples", "200"]
    with chdir(tmp_path):
        assert run_command([*words, "--out", "command"]) == 0
        result.save("function")
    command, function = (
        {p.name for p in (tmp_path / f).iterdir()} for f in ("command", "function")
    )
    assert command == function >= {f"{name}.csv" for name in result.tables}
    written = pd.read_csv(tmp_path / "command" / "modules.csv")
    assert list(written) == list(result.tables["modules"])
    numbers = ["z_summary", "p", "q"]
    np.testing.assert_allclose(written[numbers], result.tables["modules"][numbers])


def test_it_draws_itself_and_another_item(result):
    assert "&lt;em&gt;blue" in result._repr_html_() and "<em>" not in result._repr_html_()
    first, second = (result.view(module=name).figures for name in MODULES)
    assert first.keys() == second.keys() and first != second


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"reference": "absent.csv"}, "There is no file absent.csv"),
        ({"reference": 7}, "cannot be used as an input"),
        ({"resamples": -1}, "“resamples”"),
        ({"netwrok": "signed"}, "“netwrok”: There is no such setting"),
    ],
)
def test_bad_input_raises_one_type(changes, message):
    with pytest.raises(rs.InputError, match=message):
        rs.modules(**{"reference": REFERENCE, "test": TEST, "modules": MODULES} | changes)


def test_nothing_is_printed_or_left_behind(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert rs.modules(REFERENCE, TEST, modules=MODULES, resamples=0).summary
    gc.collect()
    assert (capfd.readouterr(), list(tmp_path.iterdir())) == (("", ""), [])


def test_a_link_opens_in_the_running_dashboard(result, tmp_path):
    with Server(tmp_path / "data") as server:
        address = result.link(server.folder)
        assert address.startswith(server.url)
        with urlopen(f"{address}.json") as answer:
            assert json.load(answer)["summary"] == result.summary


def test_files_of_one_name_go_by_their_folders(tmp_path):
    paths = [tmp_path / name / "outs" / "matrix.csv" for name in ("May", "June")]
    for path, frame in zip(paths, (REFERENCE, TEST), strict=True):
        path.parent.mkdir(parents=True)
        frame.to_csv(path)
    assert rs.modules(*paths, modules=MODULES, resamples=0).title.endswith("May.csv in June.csv")


def test_a_users_own_data_module_is_no_obstacle(tmp_path):
    for name in "data", "compute", "components", "app":
        (tmp_path / f"{name}.py").write_text("raise SystemExit(1)")
    code = f"import sys; sys.path.append({str(ROOT)!r}); import reproscope; reproscope.modules"
    assert subprocess.run([sys.executable, "-c", code], cwd=tmp_path).returncode == 0
