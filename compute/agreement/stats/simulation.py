"""Simulated studies with a known answer, for the brain example and the calibration study."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

_FACTORS = 3


@dataclass(frozen=True)
class SimulatedPathway:
    """Genes load on a few hidden factors; the loadings are the true network."""

    loadings: np.ndarray  # studies × conditions × genes × factors

    @classmethod
    def draw(
        cls,
        rng: np.random.Generator,
        genes: int,
        conditions: int,
        *,
        studies: int = 2,
        shared: float | Sequence[float] = 0.0,
        unrelated: float = 0.0,
    ) -> SimulatedPathway:
        """One network, changed in each condition by `shared` in the same way in every study, and
        by `unrelated` in each study's own way. Only `shared` is agreement."""
        shape = genes, _FACTORS
        common = 0.5 * rng.standard_normal(shape)
        by_condition = np.reshape(shared, (-1, 1, 1)) * rng.standard_normal((conditions, *shape))
        return cls(
            common + by_condition + unrelated * rng.standard_normal((studies, conditions, *shape))
        )

    def sample(
        self,
        rng: np.random.Generator,
        study: int,
        condition: int,
        n: int,
        heavy_tails: bool = False,
    ) -> np.ndarray:
        """Genes × samples. Heavy tails are a multivariate t with 4 degrees of freedom."""
        loadings = self.loadings[study, condition]
        values = loadings @ rng.standard_normal((_FACTORS, n)) + rng.standard_normal(
            (len(loadings), n)
        )
        return values / np.sqrt(rng.chisquare(4, n) / 4) if heavy_tails else values
