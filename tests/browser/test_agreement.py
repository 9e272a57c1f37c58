import io
import re
import shutil
import zipfile

import pandas as pd
import pytest
from playwright.sync_api import expect

from reproscope.data.gene_sets import collection
from tests.files import BREAST, FIXTURES
from tests.server import Server

P53, NOTCH = "HALLMARK_P53_PATHWAY", "HALLMARK_NOTCH_SIGNALING"
REFERENCE = pd.read_csv(FIXTURES / "breast_hallmark_pearson.csv", index_col=0)


def add_study(visitor, letter, matrix, sheet=None):
    step = visitor.step(f"Study {letter}")
    visitor.upload("Expression matrix", matrix, within=step)
    if sheet:
        visitor.upload("Sample sheet", sheet, within=step)


def add_breast(visitor, sheet_b=BREAST / "microarray.samples.csv"):
    visitor.open("/agreement")
    add_study(visitor, "A", BREAST / "rnaseq.csv.gz", BREAST / "rnaseq.samples.csv")
    add_study(visitor, "B", BREAST / "microarray.csv.gz", sheet_b)


def table(visitor, title):
    return pd.read_csv(
        visitor.download(visitor.card(title).get_by_role("link", name="CSV")), index_col=0
    )


def subject(page):
    return page.locator("h3.subject:visible")


def cells(card, column):
    """In the order shown."""
    return card.locator(f'.ag-row[row-index="0"] [col-id="{column}"]')


def test_from_the_home_page_to_a_link_that_outlives_the_server(visit, tmp_path):
    server = Server(tmp_path / "data").start()
    try:
        visitor = visit(server.url)
        page = visitor.open()
        expect(page.get_by_text("tell the same tissues apart")).to_be_visible()
        templates = visitor.download(page.get_by_role("link", name="input files").first)
        with zipfile.ZipFile(io.BytesIO(templates.read_bytes())) as archive:
            assert archive.read("rnaseq.csv.gz") == (BREAST / "rnaseq.csv.gz").read_bytes()

        renamed = tmp_path / "renamed.tsv"
        sheet = pd.read_csv(BREAST / "microarray.samples.csv").replace({"Her2": "ERBB2"})
        sheet.to_csv(renamed, sep="\t", index=False)
        add_breast(visitor, renamed)
        expect(page.locator("#preview")).to_contain_text("ERBB2; 72 samples) left out")
        visitor.choose("Study B's name for Her2", "ERBB2")
        expect(visitor.card("Samples in each condition")).to_contain_text("Her2 = ERBB24672")
        expect(page.locator("#preview .stats")).to_contain_text("Shared genes2,395")

        page.get_by_text("Search and pick").click()
        visitor.choose("Pathways", "P53 PATHWAY · Hallmark · 61 of 200 genes")
        visitor.choose("Pathways", "NOTCH SIGNALING · Hallmark")
        visitor.choose("Pathways", "Cell Cycle Checkpoints · Reactome")
        expect(page.locator("#preview .stats")).to_contain_text("Pathways3")
        visitor.click("Run")
        page.wait_for_url("**/r/*")
        page.reload()
        visitor.finished()

        found = table(visitor, "3 pathways")
        for column in ("lambda", "variance", "benchmark_lambda"):
            assert found[column][P53] == pytest.approx(REFERENCE[column][P53], abs=1e-4)
        grid = visitor.card("3 pathways")
        grid.get_by_role("columnheader", name="Genes").click()
        grid.get_by_role("columnheader", name="Genes").click()
        expect(cells(grid, "name")).to_have_text("NOTCH SIGNALING")
        expect(cells(grid, "lambda")).to_have_text(f"{found['lambda'][NOTCH]:.2f}")
        cells(grid, "name").click()
        expect(subject(page)).to_have_text("NOTCH SIGNALING")
        heatmap, z = visitor.card("Preservation matrix"), f"{REFERENCE['z_Basal_LumB'][NOTCH]:.2f}"
        expect(heatmap.locator(".heatmap-label").nth(3)).to_have_text(z)
        assert z in visitor.download(heatmap.get_by_text("SVG")).read_text()
        assert visitor.download(heatmap.get_by_text("PNG")).read_bytes().startswith(b"\x89PNG")

        visitor.click("Share")
        visitor.click("Copy link")
        link = page.evaluate("navigator.clipboard.readText()")
        summary = page.locator(".summary").inner_text()
        page.goto("about:blank")
        server.stop()
        shutil.rmtree(server.folder / "cache")
        server.start()

        colleague = visit(server.url)
        page = colleague.open(link)
        expect(subject(page)).to_have_text("NOTCH SIGNALING")
        assert page.locator(".summary").inner_text() == summary
        expect(colleague.card("3 pathways").locator(".ag-row.chosen")).to_contain_text("NOTCH")
        expect(colleague.open("/r/unknown").locator("h1")).to_have_text(
            "This link leads to no result"
        )
    finally:
        server.stop()


def test_the_example_can_be_searched_clicked_and_gone_back_through(visitor):
    page = visitor.open()
    page.get_by_role("link", name="Breast cancer").click()
    visitor.finished()
    expect(page.locator(".caveat")).to_contain_text("computed")
    first, grid = subject(page).inner_text(), visitor.card("47 pathways")
    grid.get_by_placeholder("Search").fill("hypox")
    expect(cells(grid, "name")).to_have_text("HYPOXIA")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    cells(grid, "name").click()
    expect(subject(page)).to_have_text("HYPOXIA")
    visitor.settle()
    assert sum("_dash-" in url for url in requests) == 1  # for the detail that is in view
    page.go_back()
    expect(subject(page)).to_have_text(first)
    listed = table(visitor, "47 pathways")
    visitor.tab("Evidence")
    point = (
        visitor.card("λ of the first").locator(".scatterlayer .trace").last.locator(".point").nth(2)
    )
    point.click(force=True)
    expect(subject(page)).to_have_text(listed["name"].iloc[2])
    visitor.tab("Sample size")
    expect(subject(page)).to_have_text(listed["name"].iloc[2])
    expect(visitor.card("λ against the number of samples").locator(".point")).to_have_count(5)


def test_bad_input_is_explained_and_the_form_keeps_the_rest(visitor, tmp_path):
    (tmp_path / "strangers.csv").write_text("sample,condition\nfoo,Basal\nbar,LumA\n")
    add_breast(visitor, tmp_path / "strangers.csv")
    page, step = visitor.page, visitor.step("Study B")
    expect(step.get_by_role("alert")).to_contain_text(
        "No column of strangers.csv names the samples"
    )
    expect(page.locator("#run")).to_be_disabled()
    page.reload()
    expect(visitor.step("Study A").locator(".file-field").first).to_contain_text("rnaseq.csv.gz")
    visitor.upload("Sample sheet", BREAST / "microarray.samples.csv", within=step)
    expect(page.locator("#run")).to_be_enabled()
    visitor.click("Clear the form")
    expect(visitor.step("Study A")).not_to_contain_text("Check how it was read")


def test_partial_spearman_of_pasted_genes(visitor):
    add_breast(visitor)
    for letter, covariate in (("A", "age"), ("B", "cohort")):
        step = visitor.step(f"Study {letter}")
        step.get_by_text("Correlation, covariates and scale").click()
        step.get_by_text("Spearman").click()
        visitor.settle()
        visitor.choose("Covariates", covariate, within=step)
        visitor.page.keyboard.press("Escape")
    visitor.page.get_by_text("Paste genes").click()
    genes = collection("hallmark").members[collection("hallmark").names.index(NOTCH)]
    visitor.page.get_by_role("textbox", name="Genes", exact=True).fill(", ".join(genes).lower())
    visitor.page.keyboard.press("Tab")
    expect(visitor.page.locator("#preview")).to_contain_text("Pasted genes")
    visitor.run()
    expected = pd.read_csv(FIXTURES / "breast_hallmark_partial_spearman.csv", index_col=0)
    visitor.tab("Networks")
    found = table(visitor, "Which conditions")["pairing_probability"].mean()
    assert found == pytest.approx(expected["lambda"][NOTCH], abs=1e-4)


def test_conditions_from_sample_names(visitor, tmp_path):
    visitor.open("/agreement")
    for letter, name in (("A", "rnaseq"), ("B", "microarray")):
        matrix = pd.read_csv(BREAST / f"{name}.csv.gz", index_col=0, nrows=40)
        sheet = pd.read_csv(BREAST / f"{name}.samples.csv").groupby("condition").head(6)
        names = [f"{condition}_{n}" for n, condition in enumerate(sheet["condition"])]
        matrix[sheet["sample"]].set_axis(names, axis=1).to_csv(tmp_path / f"{name}.csv")
        add_study(visitor, letter, tmp_path / f"{name}.csv")
    expect(visitor.step("Study B")).to_contain_text("Basal (6), Her2 (6), LumA (6) and LumB (6)")
    visitor.page.get_by_text("All genes").click()
    expect(visitor.page.locator("#preview .stats")).to_contain_text("Samples24 + 24")


def test_own_matrix_and_rater_table(visitor, tmp_path):
    (tmp_path / "z.csv").write_text(",liver,lung\nliver,0.9,0.1\nlung,0.2,0.8\n")
    page = visitor.open("/tables")
    visitor.upload("Preservation matrix", tmp_path / "z.csv")
    page.get_by_role("textbox", name="One standard error").fill("0.01")
    page.keyboard.press("Tab")
    visitor.run()
    expect(page.locator(".summary")).to_contain_text("λ = 1.000")

    visitor.open("/tables")
    page.get_by_text("Paste one").click()
    page.get_by_role("textbox", name="Preservation matrix").fill("0.1 0.9\n0.8 0.2")
    page.keyboard.press("Tab")
    visitor.run()
    expect(page.locator(".summary")).to_contain_text("λ = 0.000")

    visitor.open("/kappa")
    page.get_by_role("textbox", name="Counts").fill("20 5\n10 15")
    page.keyboard.press("Tab")
    expect(page.locator("#preview")).to_contain_text("κ0.400")
    visitor.run()
    expect(page.locator(".summary")).to_contain_text("0.05 with 40 genes")
    visitor.tab("Simulated tables")
    page.get_by_text("15 categories").click()
    expect(page).to_have_url(re.compile("categories=15"))
