import io

from reproscope.components.core.dataset_form import (
    ask_files,
    ask_part,
    ask_roles,
    ask_scale,
    dataset_answers,
)
from reproscope.components.core.form import Form
from reproscope.data.dataset import load_dataset
from reproscope.data.dataset_source import Roles
from tests.data.test_dataset import study
from tests.files import Files
from tests.inline import Site


def test_the_answers_of_a_dataset_give_it_back(tmp_path):
    files, workspace = Files(tmp_path), Site(tmp_path / "data").workspace
    where = (("batch", "1"), ("patient", "p1"), ("patient", "p2"))
    wanted = study(files, where=where, roles=Roles(condition="age", donor=""), scale="counts")
    for source in (*wanted.matrices, wanted.sheet):
        content = files.paths[source.sha256].read_bytes()
        workspace.store.uploads.add_stream(io.BytesIO(content), source, len(content))
    ids = {upload.name: upload.id for upload in workspace.store.uploads.all()}
    answers = dataset_answers("A", wanted) | {"A matrix": [ids["m.csv"]], "A sheet": ids["s.csv"]}

    form, roles = Form(workspace, answers), ["condition", "donor"]
    source = ask_part(form, "A", ask_files(form, "A"))
    dataset = load_dataset(source, form.load, roles)
    assert ask_scale(form, "A", ask_roles(form, "A", source, dataset, roles), dataset) == wanted
    assert dataset.samples == ["liver_1", "liver_2", "lung_1"]
