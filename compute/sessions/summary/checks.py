"""The checks as plain sentences, each from its own table."""

import numpy as np
import pandas as pd

from reproscope.compute.core.inference import LEVEL
from reproscope.compute.sessions.summary.verdicts import signed
from reproscope.data.wording import count, listing, shorten

_MOST_CASES, _MOST_OUTLIERS = 3, 10


def odd_one_out(sessions: pd.DataFrame, set_aside: int) -> str:
    ranked = sessions.dropna(subset="excess_distance")
    if ranked.empty:
        return "No session could be ranked, as the others agree exactly."
    ranked = ranked.sort_values(["odd", "excess_distance"], ascending=False)
    first, odd = ranked.iloc[0], ranked["session"][ranked["odd"]]
    name, tested = shorten(first["session"]), not np.isnan(first["p"])
    size = (
        f"is {signed(first['excess_distance'], 'further from', 'closer to')} the other sessions "
        f"than they are from each other{f' (p = {first["p"]:.2g})' * tested}"
        + ", without the doubtful measurements"
        * bool(set_aside)
    )
    if len(odd) == 1:
        return f"{name} is the odd one out: it {size}."
    opening = f"{listing(odd)} stand out. " if len(odd) else "No session is shown to be odd. "
    if odd.empty and first["p"] <= LEVEL:
        opening = "No session stands out by enough to matter. "
    return f"{opening * tested}The furthest, {name}, {size}."


def drifting(table: pd.DataFrame, axis_title: str) -> str:
    tested, found = table["q"].notna().sum(), table[table["q"] <= LEVEL]
    if not tested:
        return "Drift cannot be tested: too few samples were measured more than once."
    if found.empty:
        return f"None of the {count(tested, 'feature')} is shown to drift between sessions."
    where = f"at {shorten(axis_title)} " if axis_title else ""
    return (
        f"{len(found):,} of {count(tested, 'feature')} {'drifts' if len(found) == 1 else 'drift'} "
        f"between sessions (q ≤ {LEVEL}), most of all {where}{listing(found['feature'][:3])}."
    )


def doubtful(suspects: pd.DataFrame, *, distinct: bool) -> str:
    doubt = " A wrong label is easily missed here, as samples are too alike." * (not distinct)
    if suspects.empty:
        return f"No measurement looks swapped, mislabelled or outlying.{doubt}"
    cases = [*_shifts(suspects), *_outliers(suspects), *_labels(suspects)]
    more = f"; and {len(cases) - _MOST_CASES:,} more" if len(cases) > _MOST_CASES else ""
    named = "; ".join(cases[:_MOST_CASES])
    return f"Check {count(len(suspects), 'measurement')}: {named}{more}.{doubt}"


def _shifts(suspects: pd.DataFrame) -> list[str]:
    """With two sessions, labels that slipped in one may equally have slipped back in the other."""
    sessions: dict[frozenset[str], list[pd.DataFrame]] = {}
    for _, rows in suspects[suspects["finding"] == "shifted"].groupby("session", sort=False):
        sessions.setdefault(frozenset([*rows["sample"], *rows["resembles"]]), []).append(rows)
    return [
        f"{count(len(rows), 'label')} of {_either(pd.concat([rows, *mirrors]))} look shifted by "
        f"one, from {shorten(first.measurement)}, which looks like {shorten(first.resembles)}, not "
        f"{shorten(first['sample'])}"
        for rows, *mirrors in sessions.values()
        for first in [rows.iloc[0]]
    ]


def _outliers(suspects: pd.DataFrame) -> list[str]:
    names = suspects["measurement"][suspects["finding"] == "outlier"]
    verb = "is an outlier" if len(names) == 1 else "are outliers"
    return [f"{listing(names, _MOST_OUTLIERS)} {verb}, far from every sample"] * bool(len(names))


def _labels(suspects: pd.DataFrame) -> list[str]:
    """With two sessions, a swap shows in both and may be in either."""
    swapped, wrong, unmatched = (
        suspects[suspects["finding"] == finding]
        for finding in ("swapped", "mislabelled", "unmatched")
    )
    pairs = [listing(sorted(pair)) for pair in swapped[["sample", "resembles"]].to_numpy()]
    return [
        *(
            f"{pair} look swapped in {_either(rows)}"
            for pair, rows in swapped.assign(pair=pairs).groupby("pair", sort=False)
        ),
        *(
            f"{shorten(run.measurement)} looks like {shorten(run.resembles)}, not "
            f"{shorten(run.sample)}"
            for run in wrong.itertuples()
        ),
        *(
            f"the measurements of {shorten(sample)} do not match, and either may be at fault"
            for sample in unmatched["sample"].unique()
        ),
    ]


def _either(rows: pd.DataFrame) -> str:
    return " or ".join(map(shorten, rows["session"].unique()))
