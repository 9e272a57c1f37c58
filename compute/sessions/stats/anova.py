"""Two-way analysis of variance of every feature: value = block + session, in any design.

A block is a sample where samples were repeated, and otherwise a class.
"""

from dataclasses import dataclass, fields

import numpy as np
from scipy.sparse import csr_array
from scipy.special import fdtrc

from reproscope.compute.core.runner import Runner
from reproscope.compute.sessions.stats.design import batches
from reproscope.compute.sessions.stats.uncertainty import ratio

_TILE_VALUES = 500_000
_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class Anova:
    """Sums of squares by feature. That of blocks allows for sessions, and the reverse."""

    shifts: np.ndarray  # sessions × features, summing to 0; NaN where a session gives no evidence
    mean: np.ndarray
    values: np.ndarray  # how many took part
    total: np.ndarray
    blocks: np.ndarray
    sessions: np.ndarray
    error: np.ndarray
    block_freedom: np.ndarray
    session_freedom: np.ndarray
    error_freedom: np.ndarray

    @property
    def noise(self) -> np.ndarray:
        """The mean square of the errors."""
        return ratio(self.error, self.error_freedom)

    @property
    def session_share(self) -> np.ndarray:
        """ω² = (SS_session − df·MS_error)/SS_total, which is negative half the time by chance."""
        return ratio(self.sessions - self.session_freedom * self.noise, self.total)

    @property
    def block_share(self) -> np.ndarray:
        return ratio(self.blocks - self.block_freedom * self.noise, self.total)

    @property
    def p(self) -> np.ndarray:
        """Of the F test of the sessions."""
        statistic = ratio(self.sessions, self.session_freedom * self.noise)
        return fdtrc(self.session_freedom, self.error_freedom, statistic)


def anova(
    values: np.ndarray,
    block: np.ndarray,
    session: np.ndarray,
    runner: Runner | None = None,
    used: np.ndarray | None = None,
) -> Anova:
    """Least squares over the values that each feature has, in the `used` rows.

    A block with one value takes no part, so a session's choice of samples is no drift.
    """
    rows = np.arange(len(block)) if used is None else np.flatnonzero(used)
    shape = int(block.max()) + 1, int(session.max()) + 1
    width = max(1, _TILE_VALUES // max(len(rows), shape[1] * max(shape)))
    gappy = np.isnan(values.min(axis=0))
    groups = np.flatnonzero(~gappy), np.flatnonzero(gappy)
    tiles = [group[tile] for group in groups for tile in batches(len(group), width)]
    shared = values, rows, block[rows], session[rows], shape
    if runner:
        parts = runner.map(_tile, shared, tiles, stage="Variance of each feature")
    else:
        parts = [_tile(shared, tile) for tile in tiles]
    order = np.argsort(np.concatenate(groups))
    return Anova(
        *(np.hstack([getattr(p, f.name) for p in parts])[..., order] for f in fields(Anova))
    )


def _tile(
    shared: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, tuple[int, int]],
    features: np.ndarray,
) -> Anova:
    values, rows, block, session, shape = shared
    x = values.take(features, axis=1)
    x = (x if len(rows) == len(x) else x[rows]).astype(float, copy=False)
    by_block, by_session = _summing(block, shape[0]), _summing(session, shape[1])
    present = ~np.isnan(x)
    present = present[:, :1] if present.all() else present  # one column then stands for all
    present = present & (by_block @ present.astype(float) > 1)[block]
    cells = _summing(block * shape[1] + session, shape[0] * shape[1]) @ present.astype(float)
    cells = np.ascontiguousarray(cells.T).reshape(-1, *shape)
    in_block, in_session = cells.sum(axis=2).T, cells.sum(axis=1).T
    n = in_block.sum(axis=0)
    mean = ratio(x.sum(axis=0, where=present.all() or present), n)
    x -= mean
    if not present.all():
        x = np.where(present, x, 0)
    total = np.einsum("ij,ij->j", x, x)
    block_sums, session_sums = by_block @ x, by_session @ x
    block_means = block_sums / np.maximum(in_block, 1)
    blocks_alone = (block_sums * block_means).sum(axis=0)
    sessions_alone = (session_sums**2 / np.maximum(in_session, 1)).sum(axis=0)
    adjusted = session_sums.T - (block_means.T[:, None] @ cells)[:, 0]
    inverse, freedom = _invert_information(cells)
    shifts = (inverse @ adjusted[:, :, None])[:, :, 0]
    explained = np.vecdot(shifts, adjusted)
    explained[explained < _ROUNDING * total] = 0
    rank = (in_block > 0).sum(axis=0) + freedom
    by_feature = np.broadcast_arrays(
        mean,
        n,
        total,
        np.maximum(blocks_alone + explained - sessions_alone, 0),
        explained,
        np.maximum(total - blocks_alone - explained, _ROUNDING * total),
        rank - (in_session > 0).sum(axis=0),
        freedom,
        n - rank,
    )
    return Anova(np.where(in_session > 0, shifts.T, np.nan), *by_feature)


def _summing(groups: np.ndarray, count: int) -> csr_array:
    return csr_array((np.ones(len(groups)), (groups, range(len(groups)))), (count, len(groups)))


def _invert_information(cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The pseudo-inverse and rank of the sessions' normal equations, blocks eliminated."""
    information = -(cells / np.maximum(cells.sum(axis=2, keepdims=True), 1)).mT @ cells
    diagonal = np.arange(cells.shape[2])
    information[:, diagonal, diagonal] += cells.sum(axis=1)
    values, vectors = np.linalg.eigh(information)
    kept = values > 1e-8
    inverse = (vectors / np.where(kept, values, np.inf)[:, None]) @ vectors.mT
    return inverse, kept.sum(axis=1)
