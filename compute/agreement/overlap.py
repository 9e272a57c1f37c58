"""Samples that are in more than one study, and what became of them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from reproscope.compute.agreement.specification import letter
from reproscope.compute.agreement.stats.independence import copies_to_leave_out, shared_places
from reproscope.compute.agreement.stats.networks import Networks
from reproscope.data.notes import Note, note


@dataclass(frozen=True, eq=False)
class Overlap:
    table: pd.DataFrame  # a row for each pair
    left_out: np.ndarray  # by place in the networks
    prevents_test: bool
    notes: list[Note]

    @classmethod
    def none(cls) -> Overlap:
        return cls(pd.DataFrame(), np.zeros(0, bool), False, [])


def find_overlap(networks: Networks, usable: np.ndarray, names: Sequence[str]) -> Overlap:
    """`names` are by place in the networks."""
    pairs = shared_places(networks, usable, names)
    if not len(pairs):
        return Overlap.none()
    left_out = copies_to_leave_out(networks, pairs)
    dropped = np.zeros(len(names), bool) if left_out is None else left_out
    letters = [letter(network // networks.conditions) for network in networks.of_samples]
    rows = [
        (letters[a], names[a], letters[b], names[b], letters[a] * out[0] + letters[b] * out[1])
        for (a, b), out in zip(pairs, dropped[pairs].tolist(), strict=True)
    ]
    columns = ["study", "sample", "other_study", "other_sample", "left_out_of"]
    template = (
        "So alike as to be taken for one sample in two studies: {pairs:#pair} ({pairs:&3}). "
        + (
            "All were kept, so there is no test."
            if left_out is None
            else "One of each was left out."
        )
    )
    found = note("samples", template, pairs=[f"{names[a]} = {names[b]}" for a, b in pairs])
    return Overlap(pd.DataFrame(rows, columns=columns), dropped, left_out is None, [found])
