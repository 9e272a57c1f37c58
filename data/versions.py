"""The software that a result's numbers came from."""

from collections.abc import Mapping
from functools import cache

VERSION = "0.2.0"
FORMAT = 2  # of the data folder and of exports; compute/migrations.py brings earlier ones forward


@cache
def current_versions() -> dict[str, str]:
    from importlib.metadata import version

    return {"reproscope": VERSION} | {name: version(name) for name in ("numpy", "scipy", "numba")}


def spelled(versions: Mapping[str, str]) -> str:
    return ", ".join(f"{name} {version}" for name, version in versions.items())
