"""`rs.rankings` and `rs.r2ks`."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from reproscope._result import Analysis, analyse, with_options
from reproscope.components.rankings.command import specify
from reproscope.compute.rankings.specification import DEFAULT_PIVOT, Ends, RankedFile, Rankings
from reproscope.compute.rankings.stats.lists import Lists, all_pairs, rank_scores
from reproscope.compute.rankings.stats.scoring import MATCHES_OF, Scoring
from reproscope.data.errors import InputError
from reproscope.data.wording import listing

type Ranking = pd.Series | Mapping[Any, float] | Sequence[Any] | np.ndarray


@with_options(RankedFile, Rankings)
def rankings(
    a: Any,
    b: Any = None,
    *,
    samples: Any = None,
    contrast: Sequence[str] | None = None,
    pathways: Any = "hallmark",
    **options: Any,
) -> Analysis:
    """Whether experiments put the same genes at the top, and which genes and pathways replicate.

    Each list of `a` meets each list of `b`; with no `b`, all pairs within `a` meet.

    Args:
        a, b: A table of results, a ranked list (a Series of scores, too), a matrix with features
            in rows, or an AnnData; or a Python list of several.
        samples: A sample sheet, or a list with one for each file. The lists are then those of the
            conditions, and p comes from permuting samples. Also `samples_a` and `samples_b`.
        contrast: Two conditions. Each matrix gives one list, by moderated t, with what is higher
            in the first at its top.
        pathways: Names of bundled collections, a GMT file or a dict of lists; None for none.
        condition, donor, covariates: Columns of the sheets. The first two are guessed if not given.
        where: Only some samples, as in {"batch": "2"}. This, `contrast` and the three above can be
            given for side B alone, as `where_b` and so on.
        split: A column whose values make the parts of one file into the studies.
        by_name: Takes conditions from names such as liver_1 and liver_2.
        mapping: A table of two columns that translates identifiers.

    Returns:
        `tables["pairs"]` has a row for each pair; its score is NaN under 10 shared genes. For the
        best pair, or that of `view(a=…, b=…)`, there are `tables["pathways"]` and, if both lists
        have p values, `tables["replicated"]`.
    """
    return analyse(specify, a, b, samples=samples, contrast=contrast, pathways=pathways, **options)


def r2ks(
    a: Ranking, b: Ranking, *, pivot: float = DEFAULT_PIVOT, ends: Ends = "both", seed: int = 0
) -> float:
    """The R2KS score of two ranked lists: R = max over i, j of W(i, j)/T − i·j/N².

    N counts the shared items, W(i, j) sums the weights of those in the top i of `a` and the top j
    of `b`, and T sums all weights. An item h places above the pivot weighs h(h+1)/2 in that list,
    and takes the smaller of its two weights. Long identical lists score 0.968, and shuffled ones
    about 0.07; unweighted, 0.25 and nearly 0. `rankings` says whether a score is more than chance.

    Args:
        a, b: Scores by name (a Series or a dict), the highest being the top; or names in order,
            the top first; or two equally long sequences of scores. Names must be spelled alike.
            A missing score leaves its item out.
        pivot: The share of each list that is weighted; 0 for the unweighted score.
        ends: "top"; "both", the larger from the two tops and the two bottoms; or "opposite".
        seed: Breaks ties.

    Raises:
        InputError: If under two items are shared, a list is constant, or a name is repeated.
    """
    from reproscope.compute.rankings.stats.r2ks import r2ks as score

    if ends not in MATCHES_OF or not 0 <= pivot <= 1:
        raise InputError(f"Give a pivot from 0 to 1, and for ends one of {listing(MATCHES_OF)}.")
    first, second = _scores(a), _scores(b)
    if isinstance(first.index, pd.RangeIndex) and len(first) != len(second):
        raise InputError(f"Scores without names must be equally many: {len(first)}, {len(second)}.")
    both = pd.concat([first, second], axis=1, join="inner")
    both = both.sort_index(key=lambda names: names.astype(str))
    if both.dropna().nunique().min() < 2:
        raise InputError("The lists must share at least two items, and give them different scores.")
    lists = Lists.from_ranks([rank_scores(scores, seed)[0] for scores in both.to_numpy().T])
    return float(score(lists, all_pairs(2), Scoring(pivot, ends)).score[0])


def _scores(given: Any) -> pd.Series:
    try:
        values = pd.Series(given)
    except (TypeError, ValueError) as error:
        raise InputError("A ranked list is one sequence of names or of scores.") from error
    if not pd.api.types.is_numeric_dtype(values):
        values = pd.Series(-np.arange(len(values)), values)
    if values.index.has_duplicates:
        repeated = values.index[values.index.duplicated()]
        raise InputError(
            f"A list has {listing(repeated.unique(), 3)} more than once. Keep one of each."
        )
    return values.astype(float)
