"""Someone at a browser. Any console error or request to another host is kept as a problem."""

import os
import shutil
from urllib.parse import urlsplit

from playwright.sync_api import expect

FIREFOX = os.environ.get("FIREFOX")
PATIENCE_MS = int(
    os.environ.get("PATIENCE_MS", 120_000)
)  # the first analysis waits for the kernels to compile
expect.set_options(timeout=PATIENCE_MS)


def launch(playwright):
    """The machine's Chromium if it has one, and otherwise Playwright's; or see tests/firefox."""
    if FIREFOX:
        return playwright.firefox.launch(channel="moz-firefox", executable_path=FIREFOX)
    return playwright.chromium.launch(
        executable_path=os.environ.get("CHROMIUM") or shutil.which("chromium"),
        args=["--disable-gpu", "--disable-quic", "--disable-sync"],
    )


class Visitor:
    def __init__(self, browser, url, **settings):
        self.url, self.problems = url, []
        self.context = browser.new_context(
            **{"viewport": {"width": 1366, "height": 768}} | settings,
            permissions=[] if FIREFOX else ["clipboard-read", "clipboard-write"],
        )
        self.context.set_default_timeout(PATIENCE_MS)
        self.page = self.context.new_page()
        self.page.on("pageerror", lambda error: self.problems.append(str(error)))
        self.page.on("console", self._on_console)
        self.page.on("request", self._on_request)
        self.page.on("dialog", lambda dialog: dialog.accept())

    def open(self, path="/"):
        self.page.goto(path if "://" in path else self.url + path)
        expect(self.page.locator("main h1")).to_be_visible()
        return self.page

    def step(self, title):
        return self.page.locator(
            ".step", has=self.page.get_by_role("heading", name=title, exact=True)
        )

    def upload(self, label, *paths, within=None):
        """Into the file field with this label."""
        field = (within or self.page).locator(".file-field", has_text=label)
        with self.page.expect_file_chooser() as chooser:
            field.locator(".drop").click()
        chooser.value.set_files(paths)
        expect(field.get_by_text("Check how it was read").first).to_be_visible()
        self.settle()

    def choose(self, label, option, within=None):
        """From the drop-down list with this label, by typing."""
        box = (within or self.page).get_by_role("combobox", name=label, exact=True)
        box.click()
        box.fill(option)
        self.page.get_by_role("option", name=option).first.click()
        self.settle()

    def click(self, name, within=None):
        (within or self.page).get_by_role("button", name=name, exact=True).click()

    def run(self):
        self.settle()
        self.click("Run")
        self.finished()

    def finished(self):
        """Waits for the complete result."""
        expect(
            self.page.locator("#status .error").or_(self.page.locator("[data-complete=True]")).first
        ).to_be_visible()
        expect(self.page.locator("#status progress")).to_have_count(0)
        assert self.page.locator("#status").inner_text() == ""
        self.settle()

    def settle(self):
        """Waits until no callback has been running for a few frames."""
        self.page.evaluate(
            """async () => {
              const busy = "[data-dash-is-loading='true'], .panel:not([hidden]) .section > :empty";
              for (let quiet = 0; quiet < 6; quiet = document.querySelector(busy) ? 0 : quiet + 1)
                await new Promise(requestAnimationFrame);
            }"""
        )

    def tab(self, title):
        self.page.get_by_role("tab", name=title).click()
        self.settle()

    def every_tab(self):
        """Opens each in turn."""
        for tab in self.page.get_by_role("tab").all():
            tab.click()
            self.settle()
            yield tab

    def card(self, title):
        """A figure or a table."""
        return self.page.locator("figure", has=self.page.get_by_role("heading", name=title))

    def download(self, locator):
        with self.page.expect_download() as started:
            locator.click()
        return started.value.path()

    def _on_console(self, message):
        if message.type == "error":
            self.problems.append(message.text)

    def _on_request(self, request):
        address = urlsplit(request.url)
        if (
            address.scheme.startswith(("http", "ws"))
            and address.netloc != urlsplit(self.url).netloc
        ):
            self.problems.append(f"request to {request.url}")
