import json
import shutil

from tests.files import FIXTURES
from tests.inline import Site


def test_an_upload_described_by_format_1_still_shows(tmp_path):
    folder = shutil.copytree(FIXTURES / "store-1", tmp_path / "store")
    record = min((folder / "uploads").glob("*.json"))
    found = {
        "kind": "matrix",
        "n_features": 77,
        "n_samples": 5,
        "notes": ["Found 1 value missing."],
    }
    record.write_text(json.dumps(json.loads(record.read_text()) | {"description": found}))
    caller = Site(folder).member
    assert "Matrix, 77 features, 5 samples" in caller.page("/library").text
    assert "Correct a guess" in caller.page(f"/library/{record.stem}").text
