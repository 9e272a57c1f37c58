"""Writes the fixture of the present store format: one result of each kind, from simulated data.

python -m tests.make_store

Once a format has been released, its fixture is never made again.
"""

import hashlib
import json
import shutil
import tempfile
from pathlib import Path

from reproscope.components.catalogue import PAGES
from reproscope.data.versions import FORMAT
from tests.inline import Site
from tests.studies import Study

FIXTURES = Path(__file__).parent / "fixtures"


def fingerprint(twin):
    content = [twin[part] for part in ("title", "note", "summary", "account", "methods", "tables")]
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def main():
    target = FIXTURES / f"store-{FORMAT}"
    with tempfile.TemporaryDirectory() as folder:
        caller = Site(Path(folder)).member
        tokens = [caller.start(Study(kind).archive()) for kind in PAGES]
        expected = {token: fingerprint(caller.finished(token)) for token in tokens}
        shutil.rmtree(target, ignore_errors=True)
        shutil.copytree(folder, target, ignore=shutil.ignore_patterns("cache", "*-staging"))
    (target / "fingerprints.json").write_text(json.dumps(expected, indent=1) + "\n")


if __name__ == "__main__":
    main()
