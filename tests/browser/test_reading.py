"""A new user brings awkward files to the library, and corrects how they are read."""

import openpyxl
from playwright.sync_api import expect

from tests.data.test_tools import WIDE, long, text, wide

COUNTS = """Counts of run 3
id\tsymbol\tLength\tTotal\tctrl_1\t<b>ko</b>_1
ENSG00000141510\tTP53\t2579\t7\t1.046\t523
ENSG00000136997\tMYC\t4518\t9\t12.345\t7
"""


def add_tag(visitor, label, text):
    box = visitor.page.get_by_role("combobox", name=label)
    box.fill(text)
    box.press("Enter")


def test_checking_and_correcting_files(visitor, tmp_path):
    (tmp_path / "run 3.txt").write_text(COUNTS)
    book = openpyxl.Workbook()
    for sheet, rows in (
        (book.active, [["gene", "a", "b"], *([f"G{n}", n, 2.5] for n in range(30))]),
        (book.create_sheet("Tests"), [["gene", "logFC", "t", "P.Value"], ["TP53", -1, -2, 0]]),
    ):
        for row in rows:
            sheet.append(row)
    book.save(tmp_path / "supplement.xlsx")

    page = visitor.open("/library")
    with page.expect_file_chooser() as chooser:
        page.locator(".drop").click()
    chooser.value.set_files([tmp_path / "run 3.txt", tmp_path / "supplement.xlsx"])
    entries, reading = page.locator(".listing li"), page.locator("#reading")
    expect(entries.filter(has_text="supplement.xlsx")).to_contain_text("30 features, 2 samples")
    expect(entries.filter(has_text="run 3.txt")).to_contain_text("or a thousands mark")

    def column(role):
        return reading.locator(".corner").first.locator(f"thead tr:not(.band) .{role}")

    # A refusal shows the file's lines, and puts its remedy first.
    page.get_by_role("link", name="run 3.txt").click()
    expect(page.get_by_role("alert")).to_contain_text('line 3, column ctrl_1: "1.046"')
    expect(reading.locator(".corner")).to_contain_text("Counts of run 3")
    expect(reading.locator("label").first).to_have_text("Decimal mark")
    visitor.choose("Decimal mark", "comma")
    expect(reading).to_contain_text("Read 1.000 as a thousand")
    expect(column("sample")).to_have_text(["ctrl_1", "<b>ko</b>_1"])
    expect(column("annotation")).to_have_text(["symbol", "Length", "Total"])

    visitor.choose("Column of identifiers", "symbol")
    expect(column("identifier")).to_have_text(["symbol"])
    add_tag(visitor, "Also take as measurements", "Total")
    expect(column("sample")).to_have_text(["Total", "ctrl_1", "<b>ko</b>_1"])
    add_tag(visitor, "Also take as annotation", "ctrl*")
    expect(column("sample")).to_have_text(["Total", "<b>ko</b>_1"])
    visitor.choose("Which way the table lies", "samples in rows")
    expect(reading).to_contain_text("Each row was taken as a sample")

    # Corrections are kept; a wrong one is explained, and all can be undone.
    page.reload()
    expect(reading).to_contain_text("orientation: set by you")
    line = page.get_by_role("textbox", name="Line of column names")
    line.fill("9")
    line.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Line 9 of run 3.txt is empty")
    visitor.click("Forget my corrections")
    expect(page.get_by_role("alert")).to_contain_text("or a thousands mark")
    expect(line).to_have_value("2")

    visitor.open("/library").get_by_role("link", name="supplement.xlsx").click()
    visitor.choose("Worksheet, or R object", "Tests")
    expect(column("score")).to_have_text(["t"])
    visitor.choose("Rank by", "signed -log10 p")
    expect(reading).to_contain_text("Ranked by signed -log10 p")
    visitor.choose("What the file holds", "sample sheet")
    expect(reading).to_contain_text("Sample sheet, 1 sample")
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 390

    name = page.get_by_role("textbox", name="Name in the library")
    name.fill("Table S2")
    name.press("Enter")
    expect(page.get_by_role("heading", name="Table S2")).to_be_visible()
    visitor.click("Delete for good")
    expect(entries.filter(has_text="run 3.txt")).to_be_visible()
    expect(entries.filter(has_text="Table S2")).to_have_count(0)


def test_changing_what_is_guessed_of_a_tool_and_of_a_long_table(visitor, tmp_path):
    (tmp_path / "combined_protein.tsv").write_text(text(wide(WIDE["FragPipe"][0])))
    rows = long("g=gene ~ s=sample ~ c=group ~ v=TPM ~ n=reads", by_sample=True)
    (tmp_path / "tidy.tsv").write_text(text(rows))
    (tmp_path / "classes.cls").write_text("4 2 1\n# tumour normal\n1 1 0 0\n")
    page = visitor.open("/library")
    with page.expect_file_chooser() as chooser:
        page.locator(".drop").click()
    chooser.value.set_files(list(tmp_path.iterdir()))
    reading = page.locator("#reading")
    expect(page.locator(".listing li", has_text="tidy.tsv")).to_contain_text("2 samples")
    expect(page.locator(".listing li", has_text="classes.cls")).to_contain_text("GenePattern")

    def column(role):
        return reading.locator(".corner").first.locator(f"thead tr:not(.band) .{role}")

    page.get_by_role("link", name="combined_protein.tsv").click()
    expect(column("sample")).to_have_text(["a MaxLFQ Intensity", "b MaxLFQ Intensity"])
    visitor.choose("Measure to take", "Unique Spectral Count")
    expect(column("sample")).to_have_text(["a Unique Spectral Count", "b Unique Spectral Count"])
    visitor.choose("Tool whose layout it has", "none")
    expect(reading).to_contain_text("12 samples")

    visitor.open("/library").get_by_role("link", name="tidy.tsv").click()
    expect(column("identifier")).to_have_text(["gene", "sample"])
    visitor.choose("Measure to take", "reads")
    expect(column("score")).to_have_text(["reads"])
    add_tag(visitor, "Samples or lists are named by", "group")
    expect(column("identifier")).to_have_text(["gene", "group"])
    visitor.choose("Wide or long table", "wide")
    expect(reading).to_contain_text("16 features")

    visitor.open("/library").get_by_role("link", name="classes.cls").click()
    visitor.choose("Made for which program", "GSEA")
    expect(reading).to_contain_text("1 is tumour")
