"""Samples that are in more than one study, and what became of them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from reproscope.compute.agreement.specification import Study, letter
from reproscope.compute.agreement.stats.independence import copies_to_leave_out, shared_places
from reproscope.compute.agreement.stats.networks import GeneChecks, Group, Networks
from reproscope.data.content import Matrix
from reproscope.data.wording import count, listing


@dataclass(frozen=True, eq=False)
class Overlap:
    table: pd.DataFrame  # a row for each pair
    left_out: np.ndarray  # by place in the networks
    prevents_test: bool
    account: list[str]

    @classmethod
    def none(cls) -> Overlap:
        return cls(pd.DataFrame(), np.zeros(0, bool), False, [])


def find_overlap(
    networks: Networks,
    checks: GeneChecks,
    groups: Sequence[Group],
    studies: Sequence[Study],
    matrices: Sequence[Matrix],
) -> Overlap:
    k = networks.conditions
    names = [matrices[n // k].samples[c] for n, group in enumerate(groups) for c in group.columns]
    pairs = shared_places(networks, np.flatnonzero(checks.usable), names)
    if not len(pairs):
        return Overlap.none()
    left_out, study = copies_to_leave_out(networks, pairs), networks.of_samples // k
    rows = [
        (
            letter(study[a]),
            names[a],
            letter(study[b]),
            names[b],
            ""
            if left_out is None
            else " and ".join(letter(study[p]) for p in (a, b) if left_out[p]),
        )
        for a, b in pairs
    ]
    columns = ["study", "sample", "other_study", "other_sample", "left_out_of"]
    outcome = (
        "All were kept, so there is no test."
        if left_out is None
        else "One copy of each was left out."
    )
    line = (
        f"Found in two studies, by their values: {count(len(pairs), 'sample')} "
        f"({listing((f'{names[a]} = {names[b]}' for a, b in pairs), 3)}). {outcome}"
    )
    dropped = np.zeros(0, bool) if left_out is None else left_out
    return Overlap(pd.DataFrame(rows, columns=columns), dropped, left_out is None, [line])
