"""The page says when the server is away, and goes on when it is back."""

from playwright.sync_api import expect

from tests.browser.visitor import Visitor
from tests.caller import Caller
from tests.server import Server
from tests.studies import Study, endless


def test_offline_and_a_restart(browser, tmp_path):
    with Server(tmp_path / "data") as server:
        visitor, caller = Visitor(browser, server.url), Caller(server.url)
        token = caller.start(endless().archive())
        page = visitor.open(f"/r/{token}")
        away = page.get_by_text("The server is away")
        expect(page.locator("#status progress")).to_be_visible()
        visitor.context.set_offline(True)
        expect(away).to_be_visible()
        caller.press(token, "cancel")
        visitor.context.set_offline(False)
        expect(page.locator("#status")).to_contain_text("cancelled")
        expect(away).to_be_hidden()

        visitor.open(f"/r/{caller.start(Study('tables').archive())}")
        visitor.finished()
        visitor.click("Rename or delete")
        page.get_by_role("textbox", name="Title").fill("Typed during a restart")
        server.stop()
        visitor.click("Save")
        expect(away).to_be_visible()
        server.start()
        expect(page.locator("h1")).to_have_text("Typed during a restart")
        visitor.context.close()
