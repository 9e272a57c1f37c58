import numpy as np
import pandas as pd
from playwright.sync_api import expect

from tests.files import BREAST


def write_study(folder):
    """Simulated: three tissues in duplicate, and a DESeq2 table each for two of them."""
    rng = np.random.default_rng(0)
    items = pd.Index([f"item{k}" for k in range(400)], name="id")
    changes = pd.DataFrame(rng.normal(size=(400, 3)), items, ["brain", "liver", "lung"])
    study = (
        changes[[*changes, *changes]] + rng.normal(0, 0.3, (400, 6)) + rng.normal(9, 2, (400, 1))
    )
    study.set_axis([f"S{k}" for k in range(6)], axis=1).to_csv(folder / "profiles.csv")
    sheet = pd.DataFrame({"sample": [f"S{k}" for k in range(6)], "tissue": study.columns})
    sheet.to_csv(folder / "tissues.csv", index=False)
    for tissue, sign in (("brain", 1), ("liver", -1)):
        results = {"baseMean": 50, "log2FoldChange": sign * changes[tissue]}
        results["stat"] = rng.normal(size=400)
        pd.DataFrame(results).to_csv(folder / f"{tissue}_results.csv")


def test_from_files_to_the_genes_behind_a_cell(visitor, tmp_path):
    write_study(tmp_path)
    page = visitor.open("/rankings")
    visitor.upload("Files of side A", tmp_path / "profiles.csv")
    page.get_by_text("By sample sheet").click()
    visitor.upload("Sample sheet", tmp_path / "tissues.csv")
    visitor.upload("Files of side B", *tmp_path.glob("*_results.csv"))
    expect(page.locator("#preview")).to_contain_text("3 against 2")
    page.get_by_role("combobox", name="_results.csv by").click()
    page.get_by_role("option", name="log2FoldChange").click()
    expect(page.locator("#preview")).to_contain_text("ranked by log2FoldChange")
    visitor.choose("Rank lowest first", "liver_results.csv")
    page.keyboard.press("Escape")
    expect(page.locator("#preview")).to_contain_text("log2FoldChange, lowest first")
    visitor.run()
    summary = page.locator(".summary").inner_text()

    cell = visitor.card("R2KS score").locator(".scatterlayer .point").last
    cell.scroll_into_view_if_needed()
    box = cell.bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    page.wait_for_url("**/r/*?a=*&b=*")
    visitor.settle()
    view = page.evaluate("reproscope.view()")
    assert view["a"] in ("brain", "liver", "lung")
    expect(page.get_by_role("combobox", name="List from side B")).to_have_value(view["b"])

    visitor.choose("List from profiles", "liver")
    visitor.choose("List from side B", "liver_results")
    expect(page.get_by_text("liver and liver_results match")).to_be_visible()
    overlap = pd.read_csv(visitor.download(visitor.card("in the rectangle").get_by_text("CSV")))
    visitor.click("Copy", visitor.card("Their names"))
    assert page.evaluate("navigator.clipboard.readText()").split() == list(overlap["item"])
    assert len(overlap) > 20

    visitor.choose("Measure", "Euclidean distance")
    expect(visitor.card("Euclidean distance")).to_be_visible()

    page.get_by_text("Change settings").click()
    expect(page.locator("#preview")).to_contain_text("log2FoldChange, lowest first")
    visitor.run()
    assert page.locator(".summary").inner_text() == summary


def test_from_two_matrices_to_a_gene_and_a_pathway_that_replicate(visitor):
    page = visitor.open("/rankings")
    steps = {"1. Lists": "rnaseq", "2. Lists to set against them (optional)": "microarray"}
    for title, name in steps.items():
        step = visitor.step(title)
        visitor.upload("Files of side", BREAST / f"{name}.csv.gz", within=step)
        step.get_by_text("By sample sheet").click()
        visitor.upload("Sample sheet", BREAST / f"{name}.samples.csv", within=step)
        visitor.choose("Contrast", "Basal", step)
        visitor.choose("Against", "LumA", step)
    expect(page.locator("#preview")).to_contain_text("80 samples of Basal against 123 of LumA")
    visitor.run()
    expect(page.locator(".summary")).to_contain_text("agree more than permuted samples do")

    page.get_by_role("combobox", name="Find in this result").fill("ESR1")
    page.get_by_role("option", name="ESR1").first.click()
    expect(page.get_by_role("heading", name="ESR1")).to_be_visible()
    listed = visitor.download(visitor.card("In the same direction").get_by_role("link"))
    assert pd.read_csv(listed, index_col="gene").direction["FOXA1"] == "down"

    visitor.tab("Pathways")
    expect(page.get_by_role("heading", name="ESTROGEN RESPONSE EARLY")).to_be_visible()
