"""Brings forward what earlier releases stored of Rankings."""

from dataclasses import replace

import numpy as np
import pandas as pd

from reproscope.compute.core.specification import Migration
from reproscope.compute.rankings.stats.scoring import identical_scores
from reproscope.data.result import Result


def _from_format_1(result: Result) -> Result:
    """Its p came from shuffled genes, so it keeps that name and gets no verdict."""
    pairs, lists = result.tables["pairs"], result.tables["lists"]
    nothing = pd.Series(index=pairs.index, dtype="str")
    pairs = pairs.assign(
        verdict=nothing,
        null=nothing.mask(pairs.p.notna(), "genes"),
        identical_score=identical_scores(pairs.genes.to_numpy(), result.facts["pivot"]),
        shuffled_genes_score=pairs.chance,
        shuffled_genes_p=pairs.p,
        **dict.fromkeys(["p", "q", "opposite_score", "opposite_p", "opposite_q"], np.nan),
    )
    lists = lists.assign(effect="", signature=False, permuted=False, margin=np.nan, best_q=np.nan)
    return replace(
        result,
        facts=result.facts | {"query": None, "at_least": None, "has_conditions": False},
        tables=result.tables | {"pairs": pairs, "lists": lists},
    )


FROM_FORMAT_1 = Migration(result=_from_format_1)
