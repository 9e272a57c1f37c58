import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from reproscope.components.core.blocks import Action, Choice, Copyable, Figure, Table, Text
from reproscope.components.outline import outline
from reproscope.components.rankings.heatmap import labels
from reproscope.components.rankings_method import sections as method
from reproscope.components.report import laid_out, report
from reproscope.compute.core.specification import Context
from reproscope.compute.rankings import examples
from reproscope.compute.rankings.specification import RankedFile, Rankings
from reproscope.compute.rankings_method.specification import RankingsMethod
from reproscope.data.content import Matrix
from reproscope.data.source import Source
from tests.files import Files


def run(*shapes, gaps=0.1, strength=1, **options):
    """The estimates and the complete result, for simulated tables of related lists."""
    rng, tables = np.random.default_rng(0), {}
    common = strength * rng.normal(size=(300, 1))
    for side, lists in zip("ab", shapes, strict=False):
        values = common * rng.normal(size=lists) + rng.normal(size=(300, lists))
        values[rng.random(values.shape) < gaps] = np.nan
        tables[side] = Matrix(
            features=[f"item{k}" for k in range(300)],
            samples=[f"<b>{side}{k}" for k in range(lists)],
            values=values,
        )
    files = {side: (RankedFile(source=Source(sha256="0" * 64, name=side)),) for side in tables}
    specification = Rankings(**files, **{"resamples": 50} | options)
    return list(specification.run(Context(lambda source: tables[source.name])))


def shown(found, section, kind, **view):
    (part,) = (each for each in outline("rankings", found) if each.name == section)
    return [block for block in part.blocks(view) if isinstance(block, kind)]


@pytest.mark.parametrize("shapes", [(4,), (2, 3)])
@pytest.mark.parametrize("ends", ["both", "opposite"])
def test_every_cell_lists_the_items_inside_its_rectangle(shapes, ends):
    found = run(*shapes, ends=ends, resamples=0)[-1]
    for pair in found.tables["pairs"].query("overlap > 0").itertuples():
        for a, b in [(pair.a, pair.b), (pair.b, pair.a)][: 3 - len(shapes)]:
            (table,) = shown(found, "pair", Table, a=a, b=b)
            plot = shown(found, "pair", Figure, a=a, b=b)[0].figure
            box, points = (
                plot["layout"]["shapes"][0],
                pd.DataFrame({key: plot["data"][0][key] for key in ("x", "y", "text")}),
            )
            inside = points.x.between(box["x0"], box["x1"]) & points.y.between(box["y0"], box["y1"])
            assert (len(points), len(table.frame)) == (pair.genes, pair.overlap)
            assert set(points.text[inside]) == set(table.frame["item"])
            assert shown(found, "pair", Copyable, a=a, b=b)[0].text.split() == list(
                table.frame["item"]
            )


@pytest.mark.parametrize("shapes", [(5,), (3, 4), (1, 4), (4, 1), (2, 70)])
@pytest.mark.parametrize("measure", ["score", "hypergeometric"])
def test_a_cell_shows_the_pair_that_a_click_on_it_selects(shapes, measure):
    found = run(*shapes, gaps=0, resamples=0)[-1]
    pairs = found.tables["pairs"]
    expected = {frozenset((a, b)): value for a, b, value in pairs[["a", "b", measure]].to_numpy()}
    cells = shown(found, "heatmap", Figure, measure=measure)[0].figure["data"][0]
    names = dict(cells["meta"]["selects"].values())
    for (row, column), value in np.ndenumerate(cells["z"]):
        pair = frozenset((names["y"][row], names["x"][column]))
        assert value == pytest.approx(expected.get(pair, np.nan), abs=0.006, nan_ok=True)
    assert not any("<" in label for label in cells["x"] + cells["y"])


@pytest.mark.parametrize("shapes", [(2,), (1, 1), (1, 3), (6,)])
@pytest.mark.parametrize("options", [{}, {"resamples": 0}, {"gaps": 0.75}])
def test_every_stage_makes_a_report(shapes, options):
    for found in run(*shapes, **options):
        sections = laid_out("rankings", found, {"a": "no such list", "measure": "?"})
        page = report("rankings", found, "Title", "", sections)
        assert "Hypergeometric overlap map" in page
        assert "<b>a0" not in page
        assert "nan" not in " ".join(found.summary)


def test_a_list_chosen_alone_meets_its_best_match():
    found = run(3, 5)[-1]
    for row in found.tables["lists"].itertuples():
        chosen = {choice.value for choice in shown(found, "pair", Choice, **{row.side: row.list})}
        assert chosen == {row.list, row.best_match}


@pytest.mark.parametrize(
    ("section", "view"),
    [
        ("pair", {"a": "gone"}),
        ("pair", {"a": "<b>a1", "b": "gone"}),
        ("heatmap", {"measure": "gone"}),
    ],
)
def test_a_link_to_something_unknown_says_so(section, view):
    found = run(3, 5)[-1]
    assert shown(found, section, Text, **view)[0].text.startswith("“gone” was asked for")
    assert not [text for text in shown(found, section, Text) if text.tone == "warning"]


def test_the_estimates_methods_text_describes_no_resampling():
    estimates, complete = run(6)
    assert "p values" in complete.methods
    assert "p values" not in estimates.methods


def test_only_a_pair_that_beats_chance_lists_its_overlap_and_a_reversed_one_its_own():
    found = run(6, 5, strength=3)[-1]
    pairs = found.tables["pairs"]
    assert set(pairs.verdict) == {"match", "reversed", "none"}
    for pair in pairs.itertuples():
        listed = [table.frame for table in shown(found, "pair", Table, a=pair.a, b=pair.b)]
        if pair.verdict == "none" and pair.p > 0.05:
            assert not listed
        else:
            size = pair.opposite_overlap if pair.verdict == "reversed" else pair.overlap
            assert list(listed[0].pair_verdict) == [pair.verdict] * size


def test_reciprocal_matches_open_agreement_with_their_conditions_paired(tmp_path):
    files = Files(tmp_path)
    specification = files.example(examples.CORTEX).model_copy(update={"resamples": 150})
    found = files.run(specification, 2)
    (action,) = shown(found, "matches", Action)
    agreement = action.change(specification)
    assert ("Int1", "Sst_Chodl") in agreement.studies[1].paired
    assert "Sst_Chodl" in str(agreement.preview(files.context()))


def test_a_pair_without_a_score_says_why():
    found = run(8, gaps=0.82)[-1]
    pair = found.tables["pairs"].query("genes < 10").iloc[0]
    assert f"share {pair.genes} items" in shown(found, "pair", Text, a=pair.a, b=pair.b)[0].text


def test_long_labels_keep_what_tells_them_apart():
    names = [f"GSE1_human_primary_{name}_Aligned.sortedByCoord.bam" for name in ("liver", "lung")]
    assert labels(names) == ["…liver…", "…lung…"]
    assert len(set(labels([f"{'x' * 30}{k}{'y' * 30}" for k in range(5)]))) == 5


def test_the_method_page_has_both_experiments():
    settings = RankingsMethod(lengths=(50,), resamples=100, genes=100, lists=3, noise_levels=(1, 9))
    (found,) = settings.run(Context(load=None))
    blocks = [block for section in method.sections(found) for block in section.blocks({})]
    assert sum(isinstance(block, Figure) for block in blocks) == 2 + 2 + 5
    assert all(line.startswith("Simulated") for line in found.account[:2])


def test_the_views_load_no_heavy_numerics():
    code = "import sys, reproscope.components.rankings.page;"
    code += "print({'numba', 'scipy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
