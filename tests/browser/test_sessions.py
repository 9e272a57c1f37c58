import pandas as pd
from playwright.sync_api import expect

from reproscope.compute.sessions.simulate import simulate_profiles


def test_from_files_to_a_swapped_sample_and_back_to_the_form(visitor, tmp_path):
    profiles, design = simulate_profiles(15, 3, 40, seed=0, identity=2, shift=1)
    profiles[[4, 7]] = profiles[[7, 4]]
    names = [f"run{n}" for n in range(45)]
    features = pd.Index([f"protein{n}" for n in range(40)], name="feature")
    pd.DataFrame(profiles.T, features, names).to_csv(tmp_path / "proteins.csv")
    sheet = {
        "File": names,
        "Patient": [f"P{sample}" for sample in design.sample],
        "Batch": [f"day {session + 1}" for session in design.session],
        "Group": [("benign", "cancer", "healthy")[sample % 3] for sample in design.sample],
    }
    pd.DataFrame(sheet).to_csv(tmp_path / "runs.csv", index=False)

    page = visitor.open("/sessions")
    visitor.upload("One matrix", tmp_path / "proteins.csv")
    expect(page.get_by_text("Add a sample sheet, or the files")).to_be_visible()
    visitor.upload("Which sample and session", tmp_path / "runs.csv")
    expect(visitor.card("Samples by session").locator(".heatmaplayer image")).to_be_visible()
    expect(page.locator("#preview .warning")).to_contain_text("choose two as the contrast")
    visitor.choose("In Tests 3 and 4, compare", "cancer")
    visitor.choose("with", "healthy")
    expect(page.locator("#preview")).to_contain_text("compare cancer (5) with healthy (5)")
    visitor.run()

    expect(page.locator(".summary")).to_contain_text("Sessions add noise")
    expect(page.locator(".summary")).to_contain_text("P1 and P2 look swapped in day 2")
    for number in (1, 2, 3, 4):
        visitor.tab("Noise" if number < 3 else "Classes")
        expect(
            visitor.card(f"the paper's Figure {number}").locator(".main-svg").first
        ).to_be_visible()
    visitor.tab("Faults")
    visitor.card("Measurements to check").get_by_text("run7").click()
    visitor.tab("Overview")
    expect(visitor.card("measurements, joined").locator(".legend")).to_contain_text("P2")
    expect(visitor.card("Sample P2")).to_be_visible()
    assert "sample=P2" in page.url
    visitor.tab("Features")
    drift = visitor.download(visitor.card("Features, by drift").get_by_role("link", name="CSV"))
    assert sorted(pd.read_csv(drift)["feature"]) == sorted(features)

    visitor.tab("Faults")
    visitor.click("Accept 2 new labels in day 2, and rerun")
    expect(page.locator("main")).to_contain_text("2 measurements relabelled")
    visitor.finished()
    visitor.tab("Corrections")
    visitor.click("Apply it: rerun, and get the corrected matrix")
    expect(page.locator(".summary")).to_contain_text("After removal of each session's shifts")
    visitor.finished()
    visitor.tab("Corrections")
    corrected = visitor.download(page.get_by_role("link", name="Download the corrected matrix"))
    assert list(pd.read_csv(corrected)) == ["feature", *names]

    visitor.click("Change settings")
    expect(page.get_by_role("combobox", name="with", exact=True)).to_have_value("healthy")
    expect(page.get_by_role("combobox", name="Session column")).to_have_value("Batch")
