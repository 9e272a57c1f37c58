"""The moderated t of Smyth (2004), for one contrast and for many permutations of it at once."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import digamma, polygamma, stdtr

_NOTHING = 1e-10  # of a column's square, what rounding leaves once others have explained it
_LEAST_VARIANCE = 1e-5  # as a share of the median, so that a gene without any has a logarithm
Basis = list[tuple[np.ndarray | slice, np.ndarray]]  # some samples, and a column over them


@dataclass(frozen=True, eq=False)
class Contrast:
    """A linear model for each gene: the design's effect, beside blocks and covariates.

    Those are taken out of the values once, so a permuted design costs one product of matrices.
    What is permuted is the design less the same covariates (Smith's method).

    Arrays are samples × genes. Where all genes have the same weights, one column serves for all.
    """

    design: np.ndarray
    blocks: np.ndarray
    weights: np.ndarray  # 0 where a value is missing
    basis: Basis  # of the blocks and covariates, orthonormal under the weights
    adjusted: np.ndarray  # the values less what those explain, times the weights
    squares: np.ndarray  # each gene's weighted sum of squares, likewise adjusted
    degrees: np.ndarray  # of freedom, that are left with the design in the model
    prior: tuple[float, float] = (0.0, 0.0)  # its degrees of freedom, and its variance
    pooled_degrees: float = np.inf

    @classmethod
    def fit(
        cls,
        values: np.ndarray,
        design: np.ndarray,
        blocks: np.ndarray,
        covariates: np.ndarray,
        weights: np.ndarray | None = None,
    ) -> Contrast:
        even, missing = np.ones((len(values), 1)), np.isnan(values)
        weights = even if weights is None else weights
        if missing.any():
            weights, values = weights * ~missing, np.where(missing, 0, values)
        design = _less(design[:, None], _basis(blocks, covariates, even), even)[:, 0]
        basis = _basis(blocks, covariates, weights)
        adjusted = _less(values, basis, weights)
        adjusted[:, np.square(adjusted).sum(axis=0) < 1e-24 * np.square(values).sum(axis=0)] = 0
        rank = sum(column.any(axis=0) for _, column in basis)
        degrees = np.broadcast_to((weights > 0).sum(axis=0) - rank - 1.0, values.shape[1])
        squares = (weights * adjusted**2).sum(axis=0)
        model = cls(design, blocks, weights, basis, weights * adjusted, squares, degrees)
        effect, _, left = (each[0] for each in model._least_squares(design[None]))
        lacking = np.isnan(effect)  # one of the conditions; its variance still counts
        left, degrees = np.where(lacking, squares, left), degrees + lacking
        known = degrees > 0
        prior = _prior(left[known] / degrees[known], degrees[known])
        return replace(model, prior=prior, pooled_degrees=degrees[known].sum())

    def of_genes(self, genes: np.ndarray) -> Contrast:
        """With the prior of them all. A gene of −1 is missing."""

        def own(array: np.ndarray) -> np.ndarray:
            return array.take(genes, axis=-1) if array.shape[-1] > 1 else array

        return replace(
            self,
            weights=own(self.weights),
            basis=[(rows, own(column)) for rows, column in self.basis],
            adjusted=own(self.adjusted) * (genes >= 0),
            squares=np.where(genes < 0, np.nan, own(self.squares)),
            degrees=own(self.degrees),
        )

    def scores(self, designs: np.ndarray) -> np.ndarray:
        """designs × 1 × genes: the moderated t."""
        return self._moderated(*self._least_squares(designs))[:, None]

    def tests(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each gene's effect, its moderated t, and `signed_evidence`."""
        effect, spread, left = (each[0] for each in self._least_squares(self.design[None]))
        t = self._moderated(effect, spread, left)
        degrees = np.minimum(self.degrees + self.prior[0], self.pooled_degrees)
        return np.where(np.isnan(t), np.nan, effect), t, signed_evidence(t, degrees)

    def residuals(self) -> np.ndarray:
        """Of the whole model, times the root of the weights."""
        effect = np.nan_to_num(self._least_squares(self.design[None])[0])
        design = _less(self.design[:, None], self.basis, self.weights)
        root = np.sqrt(self.weights)
        left = self.adjusted / np.where(root > 0, root, 1) - root * design * effect
        return left * ~np.isnan(self.squares)

    def _least_squares(self, designs: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The effect, the design's adjusted sum of squares, and that of the residuals."""
        whole = designs**2 @ self.weights
        spread = whole.copy()
        for rows, column in self.basis:
            spread -= np.square(designs[:, rows] @ (self.weights[rows] * column))
        spread[spread <= _NOTHING * whole] = np.nan
        product = designs @ self.adjusted
        effect = product / spread
        product *= effect
        return effect, spread, np.subtract(self.squares, product, out=product).clip(0, out=product)

    def _moderated(self, effect: np.ndarray, spread: np.ndarray, left: np.ndarray) -> np.ndarray:
        degrees, variance = self.prior
        shrunk = left / (degrees + self.degrees).clip(_NOTHING)
        shrunk += variance / (1 + self.degrees.clip(0) / degrees)
        shrunk /= spread
        return np.divide(effect, np.sqrt(shrunk, out=shrunk), out=shrunk)


class TwoConditions(NamedTuple):
    """The two mirror-image lists of two conditions, by t, for the permutation test.

    Their fold changes would serve poorly: a slight imbalance in a permutation shrinks them all
    alike, and so leaves their order as it was.
    """

    contrast: Contrast
    design: np.ndarray  # each sample's condition, 0 or 1
    blocks: np.ndarray
    signs: np.ndarray  # of each list, where the second condition is higher

    def scores(self, designs: np.ndarray) -> np.ndarray:
        return self.contrast.scores(designs.astype(float)) * self.signs[:, None]


def signed_evidence(t: np.ndarray, degrees: np.ndarray) -> np.ndarray:
    """−log10 of the two-sided p, with the sign of t."""
    return -np.sign(t) * np.log10((2 * stdtr(degrees, -np.abs(t))).clip(1e-300, 1))


def _basis(blocks: np.ndarray, covariates: np.ndarray, weights: np.ndarray) -> Basis:
    """Gram-Schmidt for all genes at once. A column that adds nothing for a gene is 0 there."""
    basis: Basis = []
    for block in np.unique(blocks):
        rows = np.flatnonzero(blocks == block)
        total = weights[rows].sum(axis=0)
        basis.append((rows, np.ones((len(rows), 1)) / np.sqrt(np.where(total > 0, total, np.inf))))
    for covariate in (covariates - covariates.mean(axis=0)).T[:, :, None]:
        column = _less(covariate, basis, weights)
        square, whole = ((weights * each**2).sum(axis=0) for each in (column, covariate))
        scale = np.sqrt(np.where(square > _NOTHING * whole, square, np.inf))
        basis.append((slice(None), column / scale))
    return basis


def _less(values: np.ndarray, basis: Basis, weights: np.ndarray) -> np.ndarray:
    left = values + np.zeros_like(weights)
    for rows, column in basis:
        left[rows] -= column * (weights[rows] * column * left[rows]).sum(axis=0)
    return left


def _prior(variances: np.ndarray, degrees: np.ndarray) -> tuple[float, float]:
    """The scaled F distribution whose logarithm has the mean and variance of theirs."""
    typical = np.median(variances) if len(variances) else 0.0
    variances = variances.clip(_LEAST_VARIANCE * (typical or 1))
    logs = np.log(variances) - digamma(degrees / 2) + np.log(degrees / 2)
    distinct, times = np.unique(degrees, return_counts=True)
    excess = logs.var(ddof=1) - np.average(polygamma(1, distinct / 2), weights=times)
    if not excess > 0:
        return np.inf, float(variances.mean())
    half = 0.5 + 1 / excess  # Newton's method for trigamma(half) = excess, from the paper's start
    for _ in range(50):
        trigamma = polygamma(1, half)
        half += (step := trigamma * (1 - trigamma / excess) / polygamma(2, half))
        if abs(step) < 1e-12 * half:
            break
    return float(2 * half), float(np.exp(logs.mean() + digamma(half) - np.log(half)))
