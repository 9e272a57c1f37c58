"""Takes the manual's screenshots again: python -m docs.pictures"""

import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.browser.visitor import Visitor, launch
from tests.server import Server

IMAGES = Path(__file__).parent / "images"
PICTURES = {  # the example, and its tab
    "rankings": ("cortex", None),
    "replicated": ("basal-luminal", "Genes"),
    "sessions": ("sarcoma", None),
    "modules": ("breast-modules", None),
    "agreement": ("breast", None),
}


def save(visitor: Visitor, name: str) -> None:
    visitor.page.mouse.move(0, 0)
    visitor.page.wait_for_timeout(1500)
    visitor.page.screenshot(path=IMAGES / f"{name}.png")


with (
    tempfile.TemporaryDirectory() as folder,
    Server(Path(folder) / "data") as server,
    sync_playwright() as playwright,
):
    visitor = Visitor(launch(playwright), server.url, viewport={"width": 1366, "height": 820})
    for name, (slug, tab) in PICTURES.items():
        visitor.open(f"/example/{slug}")
        visitor.finished()
        if tab:
            visitor.tab(tab)
        save(visitor, name)
    visitor.click("Change settings")
    visitor.page.locator("#preview .ag-row").first.wait_for()
    visitor.page.set_viewport_size({"width": 1366, "height": 620})
    visitor.page.locator("#preview h2").evaluate("top => top.scrollIntoView()")
    save(visitor, "understood")
