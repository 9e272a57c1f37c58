import ast
import subprocess
import sys
from collections import defaultdict
from graphlib import TopologicalSorter

import pytest

from tests.server import ROOT

FORBIDDEN = {
    "data": {"compute", "components", "app", "dash", "flask"},
    "compute": {"components", "app", "dash", "flask"},
    "components": {"app"},
}
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for layer in FORBIDDEN
    for path in (ROOT / layer).rglob("*.py")
}


def imported(path):
    """Wherever in the file: within functions, and for type checking too."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            package = getattr(node, "module", None)
            for alias in node.names:
                name = ".".join(filter(None, [package, alias.name])).removeprefix("reproscope.")
                yield name if name in MODULES or not package else name.rpartition(".")[0]


def test_imports_run_one_way():
    for module, path in MODULES.items():
        layers = {name.split(".")[0] for name in imported(path)}
        assert not layers & FORBIDDEN[module.split(".")[0]], path


def test_no_import_cycle():
    graph = {module: MODULES.keys() & set(imported(path)) for module, path in MODULES.items()}
    assert len(list(TopologicalSorter(graph).static_order())) == len(MODULES)


def test_one_name_means_one_class():
    homes = defaultdict(list)
    for module, path in MODULES.items():
        for node in ast.parse(path.read_bytes()).body:
            if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                homes[node.name].append(module)
    assert {name: found for name, found in homes.items() if len(found) > 1} == {}


@pytest.mark.parametrize(
    ("module", "slow"),
    [
        ("reproscope", ["numpy", "pandas", "pydantic", "dash"]),
        ("reproscope.components.cli", ["numpy", "pandas", "pydantic", "dash"]),
        ("reproscope.components.web.server", ["numba", "scipy.stats"]),
    ],
)
def test_starting_waits_for_no_slow_library(module, slow):
    code = f"import sys, {module}; print(*sorted(sys.modules.keys() & {slow}))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split() == []
