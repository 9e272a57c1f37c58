"""What to look at in the lab: drifting features, doubtful measurements and odd sessions."""

import numpy as np
import pandas as pd

from reproscope.compute.core.inference import LEVEL, q_values
from reproscope.compute.sessions.findings.record import Findings
from reproscope.compute.sessions.preparation.names import natural_order, positions
from reproscope.compute.sessions.stats.anova import Anova
from reproscope.compute.sessions.stats.odd_session import odd_session
from reproscope.compute.sessions.stats.suspects import find_suspects
from reproscope.compute.sessions.summary import checks

_SUSPECT_COLUMNS = "measurement session sample resembles finding own_distance other_distance"


def drift(found: Findings, fitted: Anova) -> str:
    study = found.study
    highest, lowest = (np.fmax(sign * fitted.shifts, -np.inf) for sign in (1, -1))
    names = np.array(study.layout.sessions)
    known = ~np.isnan(fitted.shifts).all(axis=0)
    table = pd.DataFrame(
        {
            "feature": study.features,
            "session_share": np.maximum(fitted.session_share, 0),
            "range": np.where(known, highest.max(axis=0) + lowest.max(axis=0), np.nan),
            "highest_in": np.where(known, names[highest.argmax(axis=0)], ""),
            "lowest_in": np.where(known, names[lowest.argmax(axis=0)], ""),
            "p": fitted.p,
            "q": q_values(fitted.p),
        }
    )
    order = np.lexsort([-table["session_share"], ~(table["q"] <= LEVEL)])
    found.tables["drift"] = table.iloc[order].reset_index(drop=True)
    found.arrays |= {"shifts": fitted.shifts.astype(np.float32), "drift_order": order}
    return checks.drifting(found.tables["drift"], found.facts["axis_title"])


def suspects(found: Findings, fitted: Anova) -> str:
    study, layout = found.study, found.study.layout
    runs = study.run_table[: len(layout.profile_of_run)]
    by_name = positions(runs["measurement"], natural_order(runs["measurement"]))
    flagged, distinct = find_suspects(
        study.runs[: len(runs)],
        study.profiles,
        layout.profile_of_run,
        layout.design,
        shifts=fitted.shifts,
        features=study.comparable,
        orders=np.array([runs["order"] if runs["order"].notna().all() else runs.index, by_name]),
        runner=found.runner,
    )
    rows = [
        (
            *runs.iloc[each.run][["measurement", "session", "sample"]],
            "" if each.resembles is None else layout.samples[each.resembles],
            each.finding,
            each.own_distance,
            each.other_distance,
        )
        for each in flagged
    ]
    table = found.tables["suspects"] = pd.DataFrame(rows, columns=_SUSPECT_COLUMNS.split())
    return checks.doubtful(table, distinct=distinct)


def odd_sessions(found: Findings, distances: np.ndarray, resamples: int, seed: int) -> str:
    """Doubtful measurements take no part, or their session would be blamed for them."""
    study, layout = found.study, found.study.layout
    names = study.run_table["measurement"][: len(layout.profile_of_run)]
    doubtful = names.isin(found.tables.get("suspects", {}).get("measurement", ())).to_numpy()
    sound = ~np.isin(np.arange(len(distances)), layout.profile_of_run[doubtful])
    scores = odd_session(distances, layout.design, sound, resamples=resamples, seed=seed)
    table = found.tables["sessions"] = pd.DataFrame(
        {
            "session": layout.sessions,
            "samples": np.bincount(layout.design.session),
            "excess_distance": scores.excess,
            "p": scores.p,
            "odd": scores.odd,
        }
    )
    return checks.odd_one_out(table, int(doubtful.sum()))
