"""ReproScope: what reproduces across omics studies, platforms and sessions.

    import reproscope as rs

    result = rs.rankings("microarray.csv", "rnaseq.csv")
    print(*result.summary)

A matrix is a path, a DataFrame with features in rows, or an AnnData. A sheet is a path or a
DataFrame. Bad input raises `InputError`.
"""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

# In a checkout, data/, compute/, components/ and assets/ lie beside this folder. The links to them
# in here are for type checkers and editors: on Windows, git makes plain files of them.
if Path(__file__).with_name("data").is_symlink() or not Path(__file__).with_name("data").is_dir():
    __path__.insert(0, str(Path(__file__).parents[1]))

if TYPE_CHECKING:
    from reproscope._agreement import agreement, kappa, lambda_, lambda_and_kappa, tables
    from reproscope._modules import modules
    from reproscope._rankings import r2ks, rankings
    from reproscope._result import Analysis
    from reproscope._sessions import sessions
    from reproscope.components.core.inputs import Input
    from reproscope.data.errors import InputError

__all__ = [
    "Analysis",
    "Input",
    "InputError",
    "agreement",
    "kappa",
    "lambda_",
    "lambda_and_kappa",
    "modules",
    "r2ks",
    "rankings",
    "sessions",
    "tables",
]
# Imported on first use, so that `import reproscope` and the command's --help wait for nothing.
_HOMES = {
    "Analysis": "_result",
    "Input": "components.core.inputs",
    "InputError": "data.errors",
    "kappa": "_agreement",
    "lambda_": "_agreement",
    "lambda_and_kappa": "_agreement",
    "r2ks": "_rankings",
    "tables": "_agreement",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'reproscope' has no attribute '{name}'")
    return getattr(import_module(f"reproscope.{_HOMES.get(name, f'_{name}')}"), name)


def __dir__() -> list[str]:
    return __all__
