import pandas as pd
from playwright.sync_api import expect

from tests.compute.modules.test_analysis import LABELS, REFERENCE, TEST


def test_from_one_file_to_a_lost_module(visitor, tmp_path):
    matrix, sheet, colours = (tmp_path / f"{name}.csv" for name in ("both", "states", "colours"))
    REFERENCE.join(TEST).to_csv(matrix)
    states = dict.fromkeys(REFERENCE, "well") | dict.fromkeys(TEST, "ill")
    pd.Series(states, name="state").rename_axis("sample").to_csv(sheet)
    LABELS.rename("moduleColor").to_csv(colours)

    page = visitor.open("/modules")
    visitor.upload("Expression matrix", matrix, within=visitor.step("Reference"))
    visitor.upload("Sample sheet", sheet, within=visitor.step("Reference"))
    page.get_by_text("In the reference's file").click()
    visitor.choose("The modules were found in", "well")
    visitor.upload("Module file", colours)
    expect(page.locator("#preview")).to_contain_text("202 unassigned genes")
    visitor.run()

    expect(page.locator(".summary")).to_contain_text("2 of 4 modules are preserved in ill")
    visitor.card("Modules in ill").get_by_text("not preserved").click()
    expect(page.get_by_role("heading", name="red in ill")).to_be_visible()
    assert "module=red" in page.url
    visitor.tab("Zsummary and medianRank")
    expect(visitor.card("Zsummary against size")).to_contain_text("random genes")
