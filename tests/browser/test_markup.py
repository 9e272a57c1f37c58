"""Every name in these studies is markup, and must show as it was typed."""

import pytest
from playwright.sync_api import expect

from reproscope.components.catalogue import PAGES
from tests.browser.visitor import Visitor
from tests.caller import Caller
from tests.studies import TITLE, Study


def assert_shown_as_text(visitor):
    page = visitor.page
    for _ in visitor.every_tab():
        figures = page.locator(".panel:not([hidden]) .plot")
        expect(figures.locator(".js-plotly-plot:has(.main-svg)")).to_have_count(figures.count())
        assert "&lt;" not in page.locator("main").inner_text()
    assert page.locator("em, img[src=x], .js-plotly-plot [style*='italic']").count() == 0
    expect(page.locator("h1")).to_have_text(TITLE)


@pytest.fixture(scope="module")
def visitor(browser, server):
    """One for all these tests, since loading the application takes longer than any of them."""
    shared = Visitor(browser, server.url)
    shared.open("/results")
    yield shared
    shared.context.close()
    assert shared.problems == []


def show(visitor, kind):
    token = Caller(visitor.url).start(Study(kind).archive())
    visitor.page.evaluate("address => reproscope.open(address)", f"/r/{token}")
    expect(visitor.page.locator(f"a[href$='{token}.json']")).to_be_attached()
    return visitor.page


@pytest.mark.parametrize("kind", PAGES)
def test_in_the_page_and_in_the_report_offline(visitor, visit, kind, tmp_path):
    page = show(visitor, kind)
    visitor.finished()
    assert_shown_as_text(visitor)
    visitor.click("Download")
    report = visitor.download(page.get_by_role("link", name="Report (HTML)"))
    visitor.click("Close")

    address = report.rename(tmp_path / "report.html").as_uri()
    reader = visit(address, offline=True)
    offline = reader.open(address)
    assert_shown_as_text(reader)
    assert offline.title() == TITLE
    assert offline.locator(".summary").inner_text() == page.locator(".summary").inner_text()
    assert offline.locator(".plot").count() >= page.locator(".plot").count() > 0
    if Study(kind).files:
        assert "<em>" in "".join(offline.locator(".js-plotly-plot").all_text_contents())


def test_in_lists_and_forms(visitor):
    page = show(visitor, "agreement")
    visitor.click("Change settings")
    expect(page.locator("#preview")).to_contain_text("<em>liver</em>")
    assert page.locator("em").count() == 0
    for place, text in ("Results", TITLE), ("Library", "<em>a.csv"), ("<em>a.csv", "<em>g1</em>"):
        page.get_by_role("link", name=place, exact=True).first.click()
        expect(page.locator("main")).to_contain_text(text)
        assert page.locator("em, img[src=x]").count() == 0
