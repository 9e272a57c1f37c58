import re

import pytest

from reproscope.components.agreement.sections import sections
from reproscope.components.core.blocks import Text
from reproscope.compute.analyses import parse
from reproscope.compute.migrations import stored_specification
from reproscope.data.dataset_source import Roles
from reproscope.data.gene_sets import COLLECTIONS
from tests.components.test_replay import copied
from tests.files import Files
from tests.inline import Site
from tests.studies import Study


def results(kind, folder, **changes):
    study, files = Study(kind, **changes), Files(folder)
    for source in study.specification.sources():
        files.write(source.sha256, study.files[source.sha256])
    return list(study.specification.run(files.context()))


@pytest.mark.parametrize("parameter", ["pathway", "studies"])
def test_a_link_to_something_unknown_says_so(parameter, tmp_path):
    (result,) = results("agreement", tmp_path, resamples=0)
    parts = [section.detail or section for section in sections(result)]
    using = [section for section in parts if parameter in section.uses]
    assert using
    for section in using:
        warning = section.blocks({parameter: "gone"})[0]
        assert isinstance(warning, Text) and "“gone” was asked for" in warning.text


@pytest.mark.parametrize("kind", ["agreement", "tables", "kappa"])
def test_only_a_result_that_was_resampled_says_that_it_was(kind, tmp_path):
    """A cancelled run keeps the estimates."""
    *estimates, whole = results(kind, tmp_path, resamples=20)
    for result in [*estimates, *results(kind, tmp_path, resamples=0), whole]:
        text = " ".join([result.methods, *result.account])
        assert bool(re.search(r"resamples|\bruns\b|seed", text)) == (result is whole)


@pytest.mark.parametrize(
    "changes",
    [
        {"picked": ["<em>set0</em>"], "genes": ["TP53", "MDM2"]},
        {"file": None, "collections": ["hallmark", "reactome"], "all_genes": True},
        {"file": None, "collections": list(COLLECTIONS), "picked": ["p53 pathway"]},
        {"file": None, "collections": ["hallmark"], "picked": ["HALLMARK_HYPOXIA"], "smallest": 6},
        {"file": None, "genes": ["TP53", "MDM2"], "all_genes": True},
    ],
)
def test_change_settings_keeps_every_combination_of_pathways(changes, tmp_path):
    site, study = Site(tmp_path), Study("agreement", reference="b", statistic="signed")
    fields = study.add_to(site.workspace).model_dump()
    fields["pathways"] |= changes
    fields["studies"][1].update(correlation="spearman", scale="logged")
    assert copied(site, parse(fields)) == parse(fields)


def test_settings_of_the_first_release_come_forward():
    fields = Study("agreement").specification.model_dump(mode="json")
    old = [
        {"matrix": own["matrices"][0], "condition": "tissue", "donor": "", "transform": transform}
        for own, transform in zip(fields["studies"], ("log2", "none"), strict=True)
    ]
    found = stored_specification(fields | {"studies": old, "reference": 1}, 1)
    assert [own.scale for own in found.studies] == ["unlogged", "logged"]
    assert (found.reference, found.studies[0].roles) == ("b", Roles(condition="tissue", donor=""))


def test_the_first_study_s_condition_column_is_offered_to_the_others(tmp_path):
    site, study = Site(tmp_path), Study("agreement")
    names, studies = [f"s{n}" for n in range(12)], []
    sheet = study._sheet("sheet.csv", sample=names, x=["a", "b"] * 6, y=["c"] * 6 + ["d"] * 6)
    for side in "pq":
        matrix = study._matrix(f"{side}.csv", study.rng.normal(size=(22, 12)), names)
        studies.append({"matrices": [matrix], "sheet": sheet})
    studies[0]["roles"] = {"condition": "y"}
    study.specification = parse(dict(study.specification) | {"studies": studies})
    assert copied(site, study.add_to(site.workspace)).studies[1].roles.condition == "y"
