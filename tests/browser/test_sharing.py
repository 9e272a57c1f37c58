from functools import partial

import pandas as pd
from playwright.sync_api import expect

from tests.caller import Caller
from tests.server import eventually
from tests.studies import Study, endless


def test_a_link_holds_the_view_and_two_browsers_keep_their_own(visitor, visit, server, tmp_path):
    page = visitor.open(f"/r/{Caller(server.url).start(Study('agreement').archive())}")
    visitor.finished()
    subject = page.locator("h3.subject").first
    rows = page.locator(".selectable .ag-center-cols-container .ag-row")
    first = subject.inner_text()

    def has_chosen_another():  # a grid shows its rows a moment before it listens to them
        rows.filter(has_not_text=first).first.click()
        return "pathway=" in page.url

    eventually(has_chosen_another)
    expect(subject).not_to_have_text(first)
    second = subject.inner_text()
    visitor.click("Share")
    expect(page.get_by_role("dialog")).to_contain_text("the link opens only here")
    visitor.click("Copy link")
    report = visitor.download(page.get_by_role("link", name="Report (HTML)"))
    visitor.click("Close")

    other = visit(server.url).open(page.evaluate("navigator.clipboard.readText()"))
    expect(other.locator("h3.subject").first).to_have_text(second)
    page.go_back()
    expect(subject).to_have_text(first)
    expect(other.locator("h3.subject").first).to_have_text(second)
    page.go_forward()
    expect(subject).to_have_text(second)

    address = report.rename(tmp_path / "report.html").as_uri()
    reader = visit(address, offline=True)
    expect(reader.open(address).locator("h3.subject").first).to_have_text(second)
    reader.tab("Networks")
    table = reader.card("Genes that carry")
    genes = pd.read_csv(reader.download(table.get_by_text("CSV")))
    table.get_by_role("button", name="Contribution").click()
    expect(table.locator("td").first).to_have_text(genes["gene"].iloc[-1])
    table.get_by_role("searchbox").fill(genes["gene"][0])
    expect(table.locator("tbody tr:visible")).to_have_count(1)
    assert (
        b"<svg"
        in reader.download(
            reader.page.get_by_text("SVG").locator("visible=true").first
        ).read_bytes()
    )


def test_import_edit_find_revoke_and_delete(visitor, tmp_path):
    (tmp_path / "export.zip").write_bytes(Study("tables", seed=7).archive())
    page = visitor.open("/results")
    follow = partial(page.evaluate, "address => reproscope.open(address)")
    with page.expect_file_chooser() as chooser:
        page.locator(".drop").click()
    chooser.value.set_files(tmp_path / "export.zip")
    visitor.finished()
    visitor.click("Rename or delete")
    page.get_by_role("textbox", name="Title").fill("For the grant")
    page.get_by_role("textbox", name="Note").fill("Second Cohort")
    visitor.click("Save")
    expect(page.locator("h1")).to_have_text("For the grant")

    page.get_by_role("link", name="Results", exact=True).click()
    page.get_by_label("Search the results").fill("cohort u1.csv GRANT")
    expect(page.locator(".listing li")).to_have_count(1)
    page.get_by_role("link", name="For the grant").click()
    old = page.url
    visitor.click("Share")
    visitor.click("Revoke this link")
    page.wait_for_url(lambda url: url != old)
    expect(page.get_by_role("dialog")).to_have_count(0)
    renewed = page.url
    follow(old)
    expect(page.locator("h1")).to_have_text("This link leads to no result")

    follow(renewed)
    visitor.click("Rename or delete")
    visitor.click("Delete for good")
    expect(page.locator("h1")).to_have_text("Results")
    follow(renewed)
    expect(page.locator("h1")).to_have_text("This link leads to no result")


def test_a_job_survives_a_reload_and_one_cancel_spares_the_other_viewer(visitor, server):
    caller = Caller(server.url)
    mine, theirs = (caller.start(endless().archive()) for _ in range(2))
    page = visitor.open(f"/r/{mine}")
    page.reload()
    expect(page.locator("#status progress")).to_be_visible()
    visitor.click("Cancel")
    expect(page.locator("#status")).to_contain_text("cancelled")
    assert caller.is_running(theirs)
    visitor.click("Download")
    expect(page.get_by_role("dialog").get_by_role("link")).to_have_count(2)  # only the exports
    visitor.click("Close")
    visitor.click("Run again")
    expect(page.locator("#status progress")).to_be_visible()
    caller.press(theirs, "cancel")
    visitor.click("Cancel")
    expect(page.locator("#status")).to_contain_text("cancelled")
