import ast
import subprocess
import sys

import pytest

from tests.server import ROOT

FORBIDDEN = {
    "data": {"compute", "components", "app", "dash", "flask"},
    "compute": {"components", "app", "dash", "flask"},
}


@pytest.mark.parametrize("layer", FORBIDDEN)
def test_imports_run_one_way(layer):
    for path in (ROOT / layer).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                modules = [getattr(node, "module", None) or alias.name for alias in node.names]
                assert (
                    not {module.removeprefix("reproscope.").split(".")[0] for module in modules}
                    & FORBIDDEN[layer]
                ), path


@pytest.mark.parametrize(
    ("module", "slow"),
    [
        ("reproscope.components.cli", ["numpy", "pandas", "pydantic", "dash"]),
        ("reproscope.components.web.server", ["numba", "scipy.stats"]),
    ],
)
def test_starting_waits_for_no_slow_library(module, slow):
    code = f"import sys, {module}; print(*sorted(sys.modules.keys() & {slow}))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split() == []
