from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from scipy.stats import norm

from reproscope.data.errors import InputError
from reproscope.data.tables_in_memory import write_table

ITEMS = [f"item{k:03}" for k in range(200)]


def table(values, columns):
    return pd.DataFrame(np.transpose(values), ITEMS, list(columns))


def changes(lists=3):
    rng = np.random.default_rng(0)
    return rng.normal(size=200) + rng.normal(size=(lists, 200))


def ranks_of(scores):
    return np.argsort(np.argsort(-np.asarray(scores)))


def names_by(scores):
    return [ITEMS[k] for k in np.argsort(-scores)]


LOGS = 8 + 2 * np.random.default_rng(1).normal(size=200) + 0.5 * changes(6)
COUNTS = np.rint(2**LOGS * 50 * np.arange(1, 7)[:, None])
COUNTS[:, 0] = np.arange(10, 70, 10) ** 1.1 // 1  # intensities are never so small
PER_MILLION = COUNTS / COUNTS.sum(axis=1, keepdims=True) * 1e6


@pytest.mark.parametrize(
    ("values", "options", "expected"),
    [
        (LOGS, {}, LOGS - np.median(LOGS, axis=0)),
        (LOGS - 6, {}, LOGS - np.median(LOGS, axis=0)),
        (2**LOGS, {}, (2**LOGS + 1) / (np.median(2**LOGS, axis=0) + 1)),
        (2**LOGS, {"pseudocount": 99}, (2**LOGS + 99) / (np.median(2**LOGS, axis=0) + 99)),
        (COUNTS, {}, (PER_MILLION + 1) / (np.median(PER_MILLION, axis=0) + 1)),
        (LOGS, {"control": "none"}, LOGS),
        (LOGS[:3], {}, LOGS[:3]),  # no two of three could agree against their own median
        (changes(6), {}, changes(6)),
        (changes(6), {"top": "lowest"}, -changes(6)),
        (changes(6), {"control": "median"}, changes(6) - np.median(changes(6), axis=0)),
        (ranks_of(changes(6)) + 1, {}, changes(6)),
    ],
)
def test_a_table_is_ranked_by_what_it_holds(compare, values, options, expected):
    found = compare([("t.csv", table(values, "uvwxyz"[: len(values)]), options)])
    np.testing.assert_array_equal(found.arrays["ranks"], ranks_of(expected))


def test_the_same_rankings_in_any_form_give_the_same_scores(compare):
    values = changes(4)
    p = norm.sf(values)

    def named(values, pattern):
        return table(values, [pattern.format(name) for name in "wxyz"])

    forms = [
        [("t.csv", named(2**values, "ratio_{}"))],
        [("t.csv", named(p, "pvalue_{}"))],
        [("t.csv", named(-np.log10(p), "{}.log10.pvalue"))],
        [("t.csv", named(values, "{}.logFC").join(named(p[::-1], "{}.adj.P.Val")))],
        [(f"{k}.txt", "\n".join(names_by(row))) for k, row in enumerate(values)],
        [
            (
                "t.csv",
                pd.DataFrame(
                    {k: names_by(row) for k, row in zip("wxyz", values, strict=True)}
                ).to_csv(index=False),
            )
        ],
        [(f"{k}.csv", table([row], ["pvalue"])) for k, row in enumerate(p)],
        [(f"{k}.rnk", table([row], ["score"]).to_csv(sep="\t")) for k, row in enumerate(values)],
    ]
    for files in forms:
        np.testing.assert_array_equal(compare(files).arrays["ranks"], ranks_of(values))


def test_columns_of_gene_names_and_names_with_descriptions_are_lists(compare):
    genes = pd.Series([f"RPL{k}" for k in (3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 18, 19)])
    columns = pd.DataFrame({"first": genes, "second": genes[::-1].array}).to_csv(index=False)
    described = pd.DataFrame({"gene": genes, "description": "ribosomal protein " + genes})
    found = compare(
        [("t.csv", columns)], [("d.csv", described.to_csv(index=False))], weighting="none"
    )
    assert found.tables["pairs"].set_index("a").score.to_dict() == pytest.approx(
        {"first": 56 / 225, "second": 0}
    )


def test_replicates_are_averaged_by_sheet_or_by_name(compare):
    samples = ["liver_1", "liver_2", "liver_3", "brain_1", "brain_2", "brain_3"]
    sheet = "sample,tissue\n" + "".join(f"{name},{name[:5]}\n" for name in reversed(samples))
    one_tissue = "sample,tissue,treatment\n" + "".join(f"{n},blood,{n[:5]}\n" for n in samples)
    means = [changes(6)[3:].mean(axis=0), changes(6)[:3].mean(axis=0)]
    for options in (
        {"replicates": "by name"},
        {"replicates": "by sheet", "samples": ("s.csv", sheet)},
        {"replicates": "by sheet", "samples": ("s.csv", one_tissue)},
    ):
        found = compare([("t.csv", table(changes(6), samples), options)])
        assert found.tables["lists"].list.tolist() == ["brain", "liver"]
        np.testing.assert_array_equal(found.arrays["ranks"], ranks_of(means))


def test_missing_scores_are_counted_and_infinite_ones_rank_at_the_ends(compare):
    values = changes()
    values[0, :7], values[1, 50], values[1, 60] = np.nan, np.inf, -np.inf
    found = compare([("t.csv", table(values, "xyz"))])
    assert found.tables["pairs"].genes.tolist() == [193, 193, 200]
    assert found.arrays["ranks"][1, [50, 60]].tolist() == [0, 199]
    account = " ".join(found.account)
    assert "7 missing scores dropped" in account
    assert "2 infinite scores ranked at the ends" in account
    assert "as missing" not in account


def test_row_and_column_order_change_nothing(compare):
    rng = np.random.default_rng(0)
    frame = table(rng.exponential(size=(6, 200)) * (rng.random((6, 200)) < 0.25), "uvwxyz")
    shuffled = frame.sample(frac=1, random_state=1).iloc[:, ::-1]
    one, other = (compare([("t.csv", each)], resamples=300) for each in (frame, shuffled))
    pd.testing.assert_frame_equal(one.tables["pairs"], other.tables["pairs"], check_exact=True)


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (
            table(changes(1), ["t"]).rename(index=lambda name: f"probe{name[4:]}"),
            "item000.*probe000",
        ),
        (
            table(changes(1), ["t"]).head(5),
            "only 5 identifiers: a.csv has item000.*b.csv has item000",
        ),
        (table(np.ones((1, 200)), ["t"]), "b in b.csv has the same score.*unlike a in a.csv"),
        (
            table(np.where(np.arange(200) < 4, changes(1), np.nan), ["t"]),
            "The most is 4.*b.csv has item",
        ),
    ],
)
def test_lists_that_cannot_be_compared_are_refused_with_examples(compare, other, message):
    with pytest.raises(InputError, match=message):
        compare([("a.csv", table(changes(1), ["t"]))], [("b.csv", other)])


def test_one_bad_list_leaves_the_others_their_scores(compare):
    values = changes(4)
    values[2], values[3, 5:] = 1, np.nan
    found = compare([("t.csv", table(values, "wxyz"))], resamples=200)
    assert found.tables["pairs"].dropna(subset="q")[["a", "b"]].to_numpy().tolist() == [["w", "x"]]
    assert "1 column left out" in " ".join(found.account)
    assert "2 pairs left unscored" in " ".join(found.account)


def test_doubtful_inputs_are_called_out_in_the_summary(compare):
    found = compare([("sorted.txt", "\n".join(ITEMS))], [("t.csv", table(changes(), "xyz"))])
    assert "sorted.txt are in alphabetical order" in found.summary[1]
    found = compare([("one.csv", table(LOGS[:1], ["liver"]))], [("t.csv", table(LOGS, "uvwxyz"))])
    assert found.summary[1].startswith("Amounts (one.csv)")


def test_a_marker_table_gives_a_list_with_p_for_each_cluster(compare):
    values = changes(2)
    markers = pd.concat(
        pd.DataFrame(
            {"p_val": 2 * norm.sf(abs(own)), "avg_log2FC": own, "cluster": name, "gene": ITEMS}
        )
        for name, own in zip(("B", "T"), values, strict=True)
    )
    found = compare([("markers.csv", markers.to_csv(index=False))])
    assert found.tables["lists"][["list", "effect"]].to_numpy().tolist() == [
        ["B", "avg_log2FC"],
        ["T", "avg_log2FC"],
    ]
    np.testing.assert_array_equal(found.arrays["ranks"], ranks_of(values))


def test_single_cells_give_a_list_for_each_type_and_their_donors_are_permuted(compare, files):
    rng = np.random.default_rng(0)
    types = rng.gamma(0.5, 4, (3, 200))
    cells = pd.DataFrame({"cell_type": np.arange(600) % 3, "donor": np.arange(600) // 100})
    var = pd.DataFrame(index=ITEMS)

    def atlas(name):
        counts = csr_array(rng.poisson(types[cells.cell_type]))
        obs = cells.map("t{}".format).rename(index=f"{name}{{}}".format)
        path, _ = write_table(SimpleNamespace(X=counts, obs=obs, var=var, layers={}), files.folder)
        return [(f"{name}.h5ad", path.read_bytes(), {"cells": "sum"})]

    found = compare(atlas("a"), atlas("b"), resamples=99)
    pairs = found.tables["pairs"]
    assert list(pairs.verdict == "match") == list(pairs.a == pairs.b) == np.eye(3).ravel().tolist()
    assert set(pairs.null) == {"samples"}
    assert "compared within donors" in " ".join(found.account)
