"""One frame explores every kind of result, in the page and in the report."""

import pytest
from playwright.sync_api import expect

from tests.caller import Caller
from tests.studies import Study

KINDS = ["agreement", "rankings", "sessions", "modules"]


def explore(visitor):
    page = visitor.page
    overview, detail = page.locator(".panel:not([hidden]) > .section").all()
    left, right = overview.bounding_box(), detail.bounding_box()
    assert left["x"] + left["width"] <= right["x"] and left["y"] == right["y"]
    assert right["y"] + right["height"] <= 768 and right["height"] > 380
    tab = page.locator(".panel").first.get_attribute("data-tab")
    items = page.evaluate("tab => reproscope.items({tab})", tab)

    def shows(item):
        page.wait_for_function(
            "part => Object.keys(part).every(name => reproscope.view()[name] == part[name])",
            arg=item["view"],
        )

    first = detail.text_content()
    page.keyboard.press("ArrowRight")
    shows(items[1])
    expect(detail).not_to_have_text(first)
    assert detail.locator(".warning", has_text="not among").count() == 0

    page.get_by_role("tab", name="Methods").click()
    expect(page.get_by_text("A paragraph for your paper")).to_be_visible()
    page.get_by_label("Find in this result").fill(items[0]["label"].upper())
    page.get_by_role("option", name=items[0]["label"]).first.click()
    shows(items[0])
    expect(detail).to_be_visible()
    page.evaluate("history.go(-2)")
    shows(items[1])
    expect(detail).to_be_visible()


@pytest.mark.parametrize("kind", KINDS)
def test_keys_search_and_back(visitor, visit, server, kind, tmp_path):
    page = visitor.open(f"/r/{Caller(server.url).start(Study(kind).archive())}")
    visitor.finished()
    visitor.click("Download")
    report = visitor.download(page.get_by_role("link", name="Report (HTML)"))
    visitor.click("Close")
    explore(visitor)
    address = report.rename(tmp_path / "report.html").as_uri()
    reader = visit(address, offline=True)
    reader.open(address)
    explore(reader)
