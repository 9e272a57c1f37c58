"""Compiles kernels with numba, and keeps the machine code only for as long as it is right.

numba's own cache looks at a kernel's file but not at those it calls into, trusts what it reads
back, and fails where it cannot write.
"""

import hashlib
import os
import pickle
import re
import secrets
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core import caching, serialize
from numba.core.compiler import CompileResult
from platformdirs import user_cache_path

_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(r"^(?:from|import) ([\w.]+)(?: import (\([^)]*|.*))?", re.MULTILINE)
_TOOLS = f"{sys.version} {numba.__version__} {llvmlite.__version__} {np.__version__}"


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """`numba.njit`, cached and without the GIL."""

    def compiled(function: Callable[..., Any]) -> Any:
        dispatcher = numba.njit(nogil=True, **options)(function)
        dispatcher._cache = _Cache(function)
        return dispatcher

    return compiled


class _Cache(caching.NullCache):
    """A file for each signature, headed by a checksum of itself and of all that it came from."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._name = f"{function.__module__}.{function.__qualname__}"
        self._source = Path(function.__code__.co_filename)
        self._stamp = _stamp(self._source)  # now, since the file may change while this runs

    def load_overload(self, signature: Any, context: Any) -> CompileResult | None:
        context.refresh()
        for path in self._places(signature, context.codegen()):
            with suppress(OSError):
                content = path.read_bytes()
                if content == self._sealed(content[32:]):
                    return CompileResult._rebuild(context, *pickle.loads(content[32:]))
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:  # addresses that hold in this process alone
            return
        content = self._sealed(serialize.dumps(compiled._reduce()))
        for path in self._places(signature, compiled.codegen):
            partial = path.with_suffix(f".{secrets.token_hex(8)}")
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                partial.write_bytes(content)
                partial.replace(path)
                return
            except OSError:
                with suppress(OSError):
                    partial.unlink()

    def _places(self, signature: Any, codegen: Any) -> list[Path]:
        variant = repr((self._source, signature, codegen.magic_tuple()))
        name = f"{self._name}-{hashlib.sha256(variant.encode()).hexdigest()[:16]}.nbc"
        first = os.environ.get("NUMBA_CACHE_DIR") or self._source.parent / "__pycache__"
        return [Path(first) / name, user_cache_path("reproscope", appauthor=False) / name]

    def _sealed(self, code: bytes) -> bytes:
        return hashlib.sha256(self._stamp + code).digest() + code


@cache
def _stamp(source: Path) -> bytes:
    """Of the compiler, this file and every file of ours that it imports, however indirectly."""
    stamp, files = hashlib.sha256(_TOOLS.encode()), [source]
    for path in files:
        content, imported = _read(path)
        stamp.update(content)
        files += [each for each in imported if each not in files]
    return stamp.digest()


@cache
def _read(path: Path) -> tuple[bytes, list[Path]]:
    content, modules = path.read_bytes(), []
    for package, names in _IMPORT.findall(content.decode()):
        modules += [package, *(f"{package}.{name}" for name in re.findall(r"\w+", names))]
    loaded = (getattr(sys.modules.get(name), "__file__", None) for name in dict.fromkeys(modules))
    ours = [_ROOT / "compute", _ROOT / "data", path.parent]
    return content, [Path(f) for f in loaded if f and any(map(Path(f).is_relative_to, ours))]
