"""Compiled code is kept only while it is right."""

import os
import subprocess
import sys

import pytest

from tests.server import ROOT

HEAD = "from reproscope.compute.core.kernel import kernel\n"
RUN = "import outer; print(outer.f(1), len(outer.f.stats.cache_hits))"


@pytest.fixture
def run(tmp_path):
    def run(step, **environment):
        (tmp_path / "inner.py").write_text(f"{HEAD}@kernel()\ndef g(x): return x + {step}")
        environment |= {"PYTHONPATH": ROOT, "PYTHONDONTWRITEBYTECODE": "1"}
        command = [sys.executable, "-c", RUN]
        return subprocess.check_output(command, cwd=tmp_path, env=os.environ | environment).split()

    (tmp_path / "outer.py").write_text(
        f"{HEAD}from inner import g\n@kernel()\ndef f(x): return g(x)"
    )
    return run


def test_a_change_in_another_file_or_damage_compiles_again(run, tmp_path):
    assert [run(1), run(1), run(2)] == [[b"2", b"0"], [b"2", b"1"], [b"3", b"0"]]
    for path in (tmp_path / "__pycache__").iterdir():
        path.write_bytes(b"")
    assert run(2) == [b"3", b"0"]


def test_an_install_that_cannot_be_written_to_keeps_them_with_the_user(run, tmp_path):
    (tmp_path / "__pycache__").touch()  # a file, since root may write to any folder
    home = {"HOME": tmp_path / "home", "XDG_CACHE_HOME": tmp_path / "home"}
    assert [run(1, **home), run(1, **home)] == [[b"2", b"0"], [b"2", b"1"]]


def test_no_kernel_uses_numbas_own_cache():
    assert not [p for p in (ROOT / "compute").rglob("*.py") if "cache=True" in p.read_text("utf-8")]
