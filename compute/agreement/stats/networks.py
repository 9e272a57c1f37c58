"""Every study's expression in every condition, standardised so that products are correlations."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations

import numpy as np

MOST_MISSING = 0.2
FEWEST_SAMPLES = 5
SPARE_SAMPLES = 4  # beyond the covariate columns
NOTHING_LEFT = 1e-9  # of a squared length of 1, once covariates are regressed out
_GENES_AT_ONCE = 1536


@dataclass(frozen=True, kw_only=True)
class ConditionValues:
    """One study's samples in one condition."""

    values: np.ndarray  # the study's whole matrix, genes × samples
    rows: np.ndarray  # of the shared genes
    columns: np.ndarray  # of these samples
    spearman: bool = False
    covariates: np.ndarray = field(default_factory=lambda: np.empty((0, 0)))  # a row for each
    donors: np.ndarray | None = None  # numbered within the study


@dataclass(frozen=True, kw_only=True)
class Networks:
    """Network number s·k + c is study s in condition c."""

    values: np.ndarray  # genes × samples, float32; a network's part of a row has length 1
    bounds: np.ndarray  # network n has the samples from bounds[n] to bounds[n + 1]
    design: np.ndarray  # the intercept and covariates × samples, float32
    donors: np.ndarray  # by sample
    conditions: int

    @property
    def count(self) -> int:
        return len(self.bounds) - 1

    @property
    def sizes(self) -> np.ndarray:
        """Studies × conditions."""
        return np.diff(self.bounds).reshape(-1, self.conditions)

    @property
    def of_samples(self) -> np.ndarray:
        return np.repeat(np.arange(self.count), np.diff(self.bounds))

    @cached_property
    def covariates(self) -> np.ndarray:
        """By network, how many are not redundant."""
        squares = np.add.reduceat(self.design[1:] ** 2, self.bounds[:-1], axis=1)
        return squares.sum(axis=0).round().astype(int)

    @property
    def fewest_samples(self) -> np.ndarray:
        """With which each network could be made. Studies × conditions."""
        fewest = np.maximum(FEWEST_SAMPLES, self.covariates + SPARE_SAMPLES)
        return fewest.reshape(-1, self.conditions)

    @cached_property
    def sample_scales(self) -> np.ndarray:
        """Gives the samples of small and large networks one variance, so that they can mix."""
        freedom = np.diff(self.bounds) - 1 - self.covariates
        return np.sqrt(freedom / freedom.mean())[self.of_samples].astype(np.float32)


@dataclass(frozen=True)
class GeneChecks:
    """By gene, over all networks."""

    too_missing: np.ndarray
    constant: np.ndarray  # in some network, or wholly explained there by the covariates
    gaps: np.ndarray

    @property
    def usable(self) -> np.ndarray:
        return ~(self.too_missing | self.constant)


def study_pairs(studies: int) -> list[tuple[int, int]]:
    return list(combinations(range(studies), 2))


def standardise(
    groups: Sequence[ConditionValues], conditions: int, threads: int = 1
) -> tuple[Networks, GeneChecks]:
    """`groups` go study by study, each with its conditions in the same order."""
    genes = len(groups[0].rows)
    sizes = np.array([len(group.columns) for group in groups])
    bounds = np.concatenate([[0], np.cumsum(sizes)])
    networks = Networks(
        values=np.empty((genes, bounds[-1]), np.float32),
        bounds=bounds,
        design=_design(groups, bounds),
        donors=np.concatenate(
            [
                np.arange(start, start + len(group.columns))
                if group.donors is None
                else group.donors
                for group, start in zip(groups, bounds, strict=False)
            ]
        ),
        conditions=conditions,
    )
    gaps, constant = np.empty((len(groups), genes), int), np.empty((len(groups), genes), bool)

    def fill_chunk(top: int) -> None:
        chunk = slice(top, top + _GENES_AT_ONCE)
        for n, group in enumerate(groups):
            part = replace(group, rows=group.rows[chunk])
            gaps[n, chunk] = _fill(networks.values[chunk], bounds[n], part, networks.design)
            constant[n, chunk] = _all_zero(networks.values[chunk, bounds[n] : bounds[n + 1]])

    with ThreadPoolExecutor(threads) as pool:  # never on a cluster: this is quicker than sending
        list(pool.map(fill_chunk, range(0, genes, _GENES_AT_ONCE)))
    too_missing = (gaps > MOST_MISSING * sizes[:, None]).any(axis=0)
    return networks, GeneChecks(too_missing, constant.any(axis=0) & ~too_missing, gaps.sum(axis=0))


def without_samples(
    groups: Sequence[ConditionValues], left_out: np.ndarray
) -> list[ConditionValues]:
    """`left_out` is by place in their networks."""
    ends = np.cumsum([len(group.columns) for group in groups])
    return [
        replace(
            group,
            columns=group.columns[kept],
            covariates=group.covariates[:, kept] if group.covariates.shape[1] else group.covariates,
            donors=None if group.donors is None else group.donors[kept],
        )
        for group, kept in zip(groups, np.split(~left_out, ends[:-1]), strict=True)
    ]


def _fill(out: np.ndarray, first: int, group: ConditionValues, design: np.ndarray) -> np.ndarray:
    from reproscope.compute.agreement.stats import kernels

    genes, n = len(group.rows), len(group.columns)
    values = _read_only(group.values)
    if group.spearman:
        filled = np.empty((genes, n))
        gaps = kernels.centre(values, group.rows, group.columns, filled, 0)
        kernels.centre(_read_only(_ranks(filled)), np.arange(genes), np.arange(n), out, first)
    else:
        gaps = kernels.centre(values, group.rows, group.columns, out, first)
    if len(group.covariates):
        block, basis = out[:, first : first + n], design[1:, first : first + n].astype(np.float64)
        residuals = block - block @ basis.T @ basis
        left = np.einsum("gs,gs->g", residuals, residuals)[:, None]
        block[:] = residuals / np.sqrt(np.where(left > NOTHING_LEFT, left, np.inf))
    return gaps


def _all_zero(block: np.ndarray) -> np.ndarray:
    zero = block[:, 0] == 0  # rarely so, which saves a pass over the rest
    zero[zero] = ~block[zero].any(axis=1)
    return zero


def _design(groups: Sequence[ConditionValues], bounds: np.ndarray) -> np.ndarray:
    bases = [covariate_basis(group.covariates, group.spearman) for group in groups]
    design = np.zeros((1 + max(map(len, bases)), bounds[-1]), np.float32)
    design[0] = 1
    for basis, start in zip(bases, bounds, strict=False):
        design[1 : 1 + len(basis), start : start + basis.shape[1]] = basis
    return design


def covariate_basis(covariates: np.ndarray, ranked: bool) -> np.ndarray:
    """Orthonormal rows that span the centred covariates, so redundant ones drop out."""
    if not len(covariates):
        return covariates
    centred = _ranks(covariates) if ranked else covariates
    centred = centred - centred[:, :1]
    centred = centred - centred.mean(axis=1, keepdims=True)
    lengths = np.linalg.norm(centred, axis=1, keepdims=True)
    _, strengths, basis = np.linalg.svd(
        centred / np.where(lengths, lengths, 1), full_matrices=False
    )
    return basis[strengths > 1e-8]


def _ranks(rows: np.ndarray) -> np.ndarray:
    import pandas as pd

    return pd.DataFrame(rows.T).rank().to_numpy().T


def _read_only(values: np.ndarray) -> np.ndarray:
    """numba compiles again for each layout and write flag, so all come to it in one."""
    view = np.ascontiguousarray(values, dtype=np.float64).view()
    view.flags.writeable = False
    return view
