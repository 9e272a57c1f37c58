"""Times the whole product as people use it, on Linux. Leave the machine idle meanwhile.

python -m benchmarks [page] [interfaces]
"""

import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks import interfaces, page
from reproscope.compute.analyses import SPECIFICATIONS
from tests.browser.visitor import launch

PARTS = {"page": page.main, "interfaces": interfaces.main}

for specification in SPECIFICATIONS.values():
    specification.warm_up()
with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
    for name in sys.argv[1:] or PARTS:
        PARTS[name](Path(folder), launch(playwright))
