"""Every page, for people with a screen reader, a dark screen or a phone."""

import os

import pytest
from axe_playwright_python.sync_playwright import Axe

from reproscope.components.catalogue import PAGES

EVERY_TAB = os.environ.get("EVERY_TAB")  # which takes minutes; otherwise a result's first screen
SCREENS = {
    "laptop, light": {},
    "phone, dark": {"viewport": {"width": 390, "height": 800}, "color_scheme": "dark"},
}


def faults(visitor):
    visitor.settle()
    visitor.page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
    visitor.settle()
    # A plot's marks are thousands of elements that no rule is about, and a grid's rows are alike.
    scope = {"exclude": [[".js-plotly-plot"], [".ag-row:nth-child(n + 3)"]]}
    report = Axe().run(visitor.page, scope, {"resultTypes": ["violations"]}).response
    found = [
        (violation["id"], node["html"][:160])
        for violation in report["violations"]
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"][:2]
    ]
    if visitor.page.evaluate("document.documentElement.scrollWidth > innerWidth"):
        found.append(("wider than the screen", ""))
    return [(visitor.page.url.removeprefix(visitor.url)[:20], *fault) for fault in found]


@pytest.mark.parametrize("screen", SCREENS)
def test_axe_finds_nothing_serious_and_nothing_overflows(visit, server, screen):
    visitor, found = visit(server.url, **SCREENS[screen]), []
    for page in PAGES.values():
        if page.examples:
            visitor.open(f"/example/{page.examples[0].slug}")
            visitor.finished()
            for _ in visitor.every_tab() if EVERY_TAB else [None]:
                found += faults(visitor)
            visitor.click("Change settings")
            visitor.page.locator("#run:enabled").wait_for()
        else:
            visitor.open(f"/{page.kind}")
        found += faults(visitor)
    for path in ("/", "/results", "/library", "/nowhere"):
        visitor.open(path)
        found += faults(visitor)
    assert found == []
