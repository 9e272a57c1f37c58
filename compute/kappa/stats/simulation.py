"""The paper's two simulations: λ against κ, and the power of λ."""

import numpy as np
import pandas as pd

from reproscope.compute.agreement.stats.pairing import fisher_z, pairing
from reproscope.compute.kappa.specification import Power
from reproscope.compute.kappa.stats.raters import measures

CATEGORIES = (5, 7, 15)
SCENARIOS = {"equal": 0, "1/j": 1, "1/j²": 2}  # category j is as common as 1/j to this power
UNITS = 500
_CHAINS = 100
_TABLES_PER_CHAIN = 100
_SWAPS_PER_TABLE = 30
_BACKGROUNDS = 11


def rater_simulation(seed: int, case: tuple[int, str]) -> pd.DataFrame:
    k, scenario = case
    rng = np.random.default_rng([seed, k, SCENARIOS[scenario]])
    found = measures(rater_tables(k, SCENARIOS[scenario], rng))
    return pd.DataFrame({"categories": k, "scenario": scenario, **found})


def rater_tables(k: int, skew: int, rng: np.random.Generator) -> np.ndarray:
    """Half the chains start from full agreement and half from the least that the totals allow.
    Swapping two units' ratings keeps the totals."""
    shares = 1 / np.arange(1, k + 1) ** skew
    first = np.searchsorted(np.cumsum(shares / shares.sum()), (np.arange(UNITS) + 0.5) / UNITS)
    opposed = np.roll(first, np.bincount(first).max())
    second = np.repeat([first, opposed], _CHAINS // 2, axis=0).ravel()
    chain = np.arange(_CHAINS)
    cells = (chain[:, None] * k * k + first * k).ravel()
    tables = []
    for _ in range(_TABLES_PER_CHAIN):
        tables.append(np.bincount(cells + second, minlength=_CHAINS * k * k))
        for a, b in rng.integers(UNITS, size=(_SWAPS_PER_TABLE, 2, _CHAINS)) + chain * UNITS:
            second[a], second[b] = second[b], second[a]
    return np.reshape(tables, (-1, k, k))


def power_curve(shared: tuple[Power, int, int], genes: int) -> pd.DataFrame:
    """Power is how often λ exceeds its 95th percentile among studies in which nothing matches."""
    settings, runs, seed = shared
    rng, rows = np.random.default_rng([seed, genes]), []
    for background in np.linspace(0, settings.strength, _BACKGROUNDS):
        null, true = (
            _lambdas(settings, matched, background, genes * (genes - 1) // 2, runs, rng)
            for matched in (0, settings.matched)
        )
        power = (true > np.quantile(null, 0.95)).mean()
        rows.append((genes, background, settings.strength - background, true.mean(), power))
    return pd.DataFrame(rows, columns=["genes", "background", "difference", "mean_lambda", "power"])


def _lambdas(
    settings: Power,
    matched: int,
    background: float,
    edges: int,
    runs: int,
    rng: np.random.Generator,
) -> np.ndarray:
    from scipy.stats import wishart  # slow to import

    k, pairs = settings.conditions, np.arange(matched)
    truth = np.full((2 * k, 2 * k), background)
    truth[pairs, pairs + k] = truth[pairs + k, pairs] = settings.strength
    np.fill_diagonal(truth, 1)
    scatter = wishart.rvs(edges - 1, truth, runs, random_state=rng).reshape(runs, 2 * k, 2 * k)
    spread = np.sqrt(np.diagonal(scatter, axis1=1, axis2=2))
    correlations = scatter[:, :k, k:] / spread[:, :k, None] / spread[:, None, k:]
    return pairing(fisher_z(correlations)[:, None], 1 / (edges - 3)).lambda_
