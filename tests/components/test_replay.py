"""Every example, and a study of every kind, travels as a report, as JSON and as an export."""

import json
import re
from dataclasses import replace

import pytest

from reproscope.components.catalogue import EXAMPLES, PAGES
from reproscope.components.cli import run_command
from reproscope.components.core.blocks import Choice, Figure, Table
from reproscope.components.outline import outline
from reproscope.components.web.forms import fill
from reproscope.compute.analyses import parse
from reproscope.compute.export import REVISED
from reproscope.compute.origins import link_to
from tests.inline import Site
from tests.studies import TITLE, Study

QUICK = {"resamples": 20, "splits": 3, "mixes": 20}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return Site(tmp_path_factory.mktemp("site"))


@pytest.fixture(scope="module", params=[*(f"example {slug}" for slug in EXAMPLES), *PAGES])
def link(request, site):
    if request.param in PAGES:
        token = site.member.start(Study(request.param).archive())
    else:
        example = EXAMPLES[request.param.split()[1]]

        def quicker(files):
            fields = dict(example.specification(files))
            return parse(fields | {name: QUICK[name] for name in QUICK.keys() & fields.keys()})

        token = site.workspace.open_example(replace(example, specification=quicker)).id
    site.member.finished(token)
    return site.workspace.store.links.get(token)


def test_an_export_replays_to_the_same_numbers(site, link, tmp_path):
    (tmp_path / "export.zip").write_bytes(site.member.get(f"/r/{link.id}/analysis.zip").data)
    words = ["run", tmp_path / "export.zip", "--out", tmp_path, "--data-dir", tmp_path / "none"]
    assert run_command([*map(str, words)]) == 0
    twin = site.member.get(f"/r/{link.id}.json").json
    assert any(twin["tables"].values())
    assert json.loads((tmp_path / "result.json").read_bytes()) == twin


def copied(site, specification):
    token = link_to(specification, site.workspace.store).id
    answers = site.member.press(token, "copy")["drafts"]["data"][specification.kind]
    with site.app.server.test_request_context():
        return fill(PAGES[specification.kind].form, answers)[1]


def test_change_settings_gives_back_the_specification(site, link):
    kind = link.specification["kind"]
    answers = site.member.press(link.id, "copy")["drafts"]["data"][kind]
    with site.app.server.test_request_context():
        assert fill(PAGES[kind].form, answers)[1].key() == link.key


@pytest.mark.parametrize("chosen", [{}, {"condition": "condition"}])
def test_change_settings_leaves_guesses_as_guesses_and_choices_as_choices(site, chosen):
    fields = Study("agreement").add_to(site.workspace).model_dump()
    first, second = fields["studies"]
    averaged = {"source": first["matrices"][0], "samples": first["sheet"], "replicates": "by sheet"}
    for specification in (
        parse(fields | {"studies": [first | {"roles": chosen}, second]}),
        parse({"kind": "rankings", "a": [averaged | chosen]}),
    ):
        assert copied(site, specification) == specification


def test_change_settings_leaves_conditions_to_come_from_the_sample_names(site):
    study = Study("agreement")
    names = [f"{tissue}_{n}" for tissue in ("liver", "lung") for n in range(6)]
    studies = [
        {"matrices": [study._matrix(f"{side}.csv", study.rng.normal(size=(12, 12)), names)]}
        for side in "xy"
    ]
    study.specification = parse(dict(study.specification) | {"studies": studies})
    assert copied(site, study.add_to(site.workspace)) == study.specification


def test_the_report_stands_alone_and_every_table_downloads(site, link):
    report = site.member.get(f"/r/{link.id}/report.html").text
    body = re.sub(r"<script.*?</script>", "", report, flags=re.S)
    assert not re.findall(r'<[^>]*(?:src|href)="(?!data:)|url\((?!"?data:)|<em>', body)
    assert "What went in" in body
    assert "Click " not in body  # choosing needs the server
    result = site.workspace.store.results.load(link.key)
    assert re.search(r"(19|20)\d\d", result.methods)
    for section in outline(link.specification["kind"], result):
        for block in section.blocks({}):
            if isinstance(block, Choice):
                assert f"{block.label}: {block.options[block.value]}" not in body
            if isinstance(block, Table):
                csv = site.member.get(f"/r/{link.id}/tables/{section.name}/{block.name}.csv")
                assert csv.text.count("\n") > len(block.frame)
    assert site.member.get(f"/r/{link.id}/tables.zip").status_code == 200


def test_no_figure_of_any_view_is_given_raw_markup(site, link):
    result = site.workspace.store.results.load(link.key)
    for section in outline(link.specification["kind"], result):
        first = section.blocks({})
        choices = [block for block in first if isinstance(block, Choice)]
        views = [{c.parameter: value} for c in choices for value in list(c.options)[1:4]]
        for block in [*first, *(block for view in views for block in section.blocks(view))]:
            if isinstance(block, Figure):
                traces = [trace | {"meta": None} for trace in block.figure["data"]]  # never drawn
                drawn = json.dumps([traces, block.figure["layout"]], default=lambda v: v.tolist())
                assert "<em>" not in drawn, block.name


def test_settings_alone_replay_from_the_library_or_a_folder(site, tmp_path, capsys):
    study = Study("tables")
    token = site.member.start(study.archive())
    twin = site.member.finished(token)
    (tmp_path / "a.json").write_bytes(site.member.get(f"/r/{token}/analysis.json").data)
    (tmp_path / "mine").mkdir()
    for n, content in enumerate(study.files.values()):
        (tmp_path / "mine" / f"renamed{n}").write_bytes(content)

    def replay(*words):
        base = ["run", tmp_path / "a.json", "--out", tmp_path / "out", "--data-dir", tmp_path]
        return run_command([*map(str, [*base, *words])])

    assert replay() == 2
    assert "--inputs" in capsys.readouterr().err
    for words in (["--inputs", tmp_path / "mine"], ["--data-dir", site.workspace.store.folder]):
        assert replay(*words) == 0
        assert json.loads((tmp_path / "out" / "result.json").read_bytes()) == twin


def test_an_export_names_the_method_that_gave_its_numbers(tmp_path, monkeypatch):
    site, study = Site(tmp_path), Study("tables")
    token = site.member.start(study.archive())
    site.member.finished(token)
    model = type(study.specification)
    monkeypatch.setattr(model, "method_version", model.method_version + 1)
    again = site.member.start(site.member.get(f"/r/{token}/analysis.json").data)
    assert site.member.finished(again)["note"] == f"{REVISED} {TITLE}"


def test_change_settings_follows_the_library(tmp_path):
    site, study = Site(tmp_path), Study("tables")
    token = site.member.start(study.archive())
    site.member.finished(token)
    uploads = site.workspace.store.uploads
    before = [upload.id for upload in uploads.all()]
    uploads.update(before[0], name="renamed", options={"separator": "comma"})
    changes = site.member.press(token, "copy")
    with site.app.server.test_request_context():
        sources = fill(PAGES["tables"].form, changes["drafts"]["data"]["tables"])[1].sources()
    assert ("renamed", "comma") in {(each.name, each.options.separator) for each in sources}
    assert "later corrections to renamed" in str(changes["notices"])
    assert [upload.id for upload in uploads.all()] == before

    for upload in uploads.all():
        site.workspace.delete_upload(upload)
    assert "No longer in the library" in str(site.member.press(token, "copy")["notices"])
    assert "analysis.zip" not in site.member.page(f"/r/{token}").text
