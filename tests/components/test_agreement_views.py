import re

import pytest

from reproscope.components.agreement.sections import sections
from reproscope.components.core.blocks import Text
from tests.files import Files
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
