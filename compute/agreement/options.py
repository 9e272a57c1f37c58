"""Agreement's choices and limits. This imports nothing heavy."""

import re
from typing import Final, Literal, NamedTuple

Statistic = Literal["edges", "signed", "degree", "membership"]

ALL_GENES = "all-genes"
ROLES: Final = ("condition", "donor")
MAX_STUDIES = 6
MAX_CONDITIONS = 200
LAMBDA_PAPER = "Cáceres and González 2019, BMC Genomics, doi:10.1186/s12864-018-5340-3"
STATISTICS: dict[Statistic, str] = {
    "edges": "absolute gene-gene correlations",
    "signed": "signed gene-gene correlations",
    "degree": "genes' weighted degrees",
    "membership": "genes' eigengene memberships",
}
VERDICTS = ("distinguishes", "recurs", "none")  # the strongest first


def pairs_needed(conditions: int) -> int:
    """For the verdict "distinguishes". One is too few: the largest pairs by its size alone."""
    return max(2, -(-conditions // 2))


class DrawCounts(NamedTuple):
    """How many draws of each kind a number of resamples stands for."""

    bootstraps: int
    fewest_permutations: int
    most_permutations: int
    enough_as_large: int
    random_sets: int
    subsamples: int

    @classmethod
    def of(cls, resamples: int, pathways: int) -> DrawCounts:
        """Up to 10 pathways get all the resamples. More share them, down to a fifth each."""
        each = min(resamples, max(100, resamples // 5, 10 * resamples // pathways))
        return cls(
            bootstraps=min(each, 2000),
            fewest_permutations=each,
            most_permutations=min(100 * resamples, 10**6),
            enough_as_large=max(10, resamples // 10),
            random_sets=min(max(20, resamples // 2), 5000),
            subsamples=min(max(8, each // 8), 250),
        )


def split_genes(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"""[^\s,;"']+""", text))
