"""The reader on the command line."""

import json
from pathlib import Path

import pytest

from reproscope.components.cli import run_command
from reproscope.data.source import ReadOptions

ROOT = Path(__file__).parents[2]


@pytest.fixture
def inspect(tmp_path, capsys):
    def inspect(text, *overrides):
        (tmp_path / "a.txt").write_text(text)
        status = run_command(
            ["inspect", str(tmp_path / "a.txt"), *(f"--read={o}" for o in overrides)]
        )
        printed = capsys.readouterr()
        return json.loads(printed.out) if status == 0 else (status, printed.err)

    return inspect


TABLE = "id;symbol;Total;a;b\nx1;TP53;1,5;2;3\nx2;MYC;4;5;6\n"


@pytest.mark.parametrize(
    ("overrides", "key", "value"),
    [
        ((), "first_sample", "a"),
        (("id_column=symbol",), "first_feature", "TP53"),
        (("a.txt:annotation_columns=a",), "first_sample", "b"),
        (("measured_columns=Total",), "n_samples", 3),
        (("sample_columns=Total,b",), "first_sample", "Total"),
        (("orientation=samples in rows",), "first_sample", "x1"),
        (("header_line=2",), "n_features", 1),
        (("kind=ranked list", "score_column=b"), "score_column", "b"),
        (("separator=none",), "n_features", 3),
        (("set_layout=a set per row",), "n_sets", 3),
    ],
)
def test_guesses_can_be_overridden(inspect, overrides, key, value):
    assert inspect(TABLE, *overrides)[key] == value


def test_a_refusal_shows_how_to_give_its_remedy(inspect):
    counts = "gene\ta\tb\nTP53\t1,046\t523\n"
    status, message = inspect(counts)
    assert status == 2
    assert '--read "a.txt:decimal=' in message
    assert inspect(counts, "a.txt:decimal=point")["taken_as"]["decimal"] == "point"


def test_pathways_in_other_identifiers_are_not_called_too_small(tmp_path, capsys):
    (tmp_path / "sets.gmt").write_text("A\tna\t" + "\t".join(f"{n}_at" for n in range(30)))
    breast = ROOT / "data" / "bundle" / "breast"
    words = [
        *("agreement", breast / "rnaseq.csv.gz", breast / "microarray.csv.gz"),
        *("--samples-a", breast / "rnaseq.samples.csv"),
        *("--samples-b", breast / "microarray.samples.csv"),
        *("--pathways", tmp_path / "sets.gmt", "--out", tmp_path / "out"),
    ]
    assert run_command(list(map(str, words))) == 2
    assert "identifiers do not match" in capsys.readouterr().err


def test_the_manual_describes_every_option():
    manual = (ROOT / "docs" / "inputs.md").read_text()
    assert [name for name in ReadOptions.model_fields if f"| `{name}` |" not in manual] == []
