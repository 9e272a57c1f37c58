import argparse
import re

from reproscope.components.cli import parser
from tests.server import ROOT


def test_every_command_and_option_is_documented():
    manual = (ROOT / "docs" / "command-line.md").read_text("utf-8")
    known = set(re.findall(r"`([\w-]+)", manual))
    for name, command in parser()._subparsers._group_actions[0].choices.items():
        shown = [action for action in command._actions if action.help != argparse.SUPPRESS]
        options = {option for action in shown for option in action.option_strings}
        assert {name, *options} - known - {"-h", "--help"} == set()


def test_links_between_the_docs_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"


def test_the_examples_of_the_python_page_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    manual, names = (ROOT / "docs" / "python.md").read_text("utf-8"), {}
    exec("".join(re.findall(r"```python(.*?)```", manual, re.S)), names)
    assert len(names["findings"]) > 1 and "ESR1" in set(names["genes"]["gene"])
    assert "none" in set(names["advice"]["correction"]) and names["figures"]
    assert (tmp_path / "lambda" / "report.html").exists()
