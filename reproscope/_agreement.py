"""Agreement (λ), and the plain statistics behind it."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from reproscope._result import Analysis, analyse, with_options
from reproscope.components.agreement import command as of_studies
from reproscope.components.kappa import command as of_raters
from reproscope.components.tables import command as of_tables
from reproscope.compute.agreement.options import MAX_CONDITIONS
from reproscope.compute.agreement.specification import Agreement, Pathways, Study
from reproscope.compute.agreement.stats.pairing import fisher_z
from reproscope.compute.agreement.tables import estimate
from reproscope.compute.kappa.inputs import as_ratings
from reproscope.compute.kappa.specification import LambdaKappa, Power
from reproscope.compute.kappa.stats.raters import measures
from reproscope.compute.tables.names import pair_names
from reproscope.compute.tables.specification import AgreementOfTables
from reproscope.data.errors import InputError
from reproscope.data.reading.labelled import LabelledTable


@with_options(Study, Pathways, Agreement)
def agreement(
    matrices: Any,
    *,
    samples: Any = None,
    pathways: Any = None,
    pick: str | Sequence[str] = (),
    genes: str | Sequence[str] = (),
    condition: str | Sequence[str | None] | None = None,
    donor: str | Sequence[str | None] | None = None,
    pair: Mapping[str, str] | Sequence[Mapping[str, str] | None] | None = None,
    where: Mapping[str, Any] | Sequence[Mapping[str, Any] | None] | None = None,
    split: str | None = None,
    mapping: Any = None,
    **options: Any,
) -> Analysis:
    """Finds the pathways whose co-expression differs between conditions alike in several studies.

    `tables["pathways"]` has each pathway's λ (see `lambda_`) with its interval, p, q and verdict.
    With `resamples=0`, or if the studies are mostly the same samples, only the estimates are given.

    `samples`, `condition`, `donor`, `pair`, `where`, `scale`, `cells`, `correlation` and
    `covariates` take one value for all the studies, or a list with one for each; for covariates,
    that is a list of lists.

    Args:
        matrices: Two to six studies, each a path, a DataFrame of genes × samples, an AnnData, or
            a list of files that make one matrix.
        samples: Sheets with a row for each sample. Without, the matrix's own annotations or its
            sample names give the conditions.
        pathways: "hallmark" (the default), "reactome", "wikipathways", "go_bp" or "all-genes", a
            list of those, a file of gene sets, or a dict of lists of genes.
        pick: Only these pathways, by id or name.
        genes: One more pathway.
        condition: The sheet's column of conditions, if it is not guessed.
        donor: Its column of donors, whom resampling keeps whole; "" for none.
        pair: Conditions that are named differently, as {name in the first study: name here}.
        where: Only the samples with these values, as {"batch": [1, 2]}.
        split: With one matrix, the column whose values make the studies.
        mapping: A table from your identifiers to genes.
    """
    options |= {"samples": samples, "condition": condition, "donor": donor}
    options |= {"pair": pair, "where": where, "split": split, "mapping": mapping}
    return analyse(
        of_studies.specify, matrices, pathways=pathways, pick=pick, genes=genes, **options
    )


@with_options(AgreementOfTables)
def tables(
    table: Any, other: Any = None, *, standard_errors: Any = None, **options: Any
) -> Analysis:
    """λ of numbers that were computed elsewhere, with figures. `lambda_` gives the numbers alone.

    Args:
        table: A preservation matrix, conditions × conditions, with the reference study in the
            rows. With `other`, a table of units × conditions.
        other: The second study's table of the same units.
        standard_errors: A matrix of them, in place of `standard_error`.
    """
    files = [table] if other is None else [table, other]
    return analyse(of_tables.specify, files, standard_errors=standard_errors, **options)


@with_options(Power, LambdaKappa)
def lambda_and_kappa(table: Any = None, **options: Any) -> Analysis:
    """λ beside κ for two raters' counts, with the paper's simulations and power study.

    Args:
        table: A text file, a DataFrame or an array of k × k counts. Without, only the simulations.
    """
    return analyse(of_raters.specify, table, **options)


class Lambda(NamedTuple):
    """What `lambda_` returns. The names are those of pathways.csv."""

    lambda_: float
    variance: float  # Σ p(1 − p)/k²
    sigma: float
    benchmark_lambda: float  # from the row factors alone
    r: float  # the share of conditions that are the best of their row and their column
    probabilities: np.ndarray  # p, by row


def lambda_(matrix: ArrayLike, standard_error: ArrayLike, *, correlations: bool = False) -> Lambda:
    """λ of a preservation matrix: the share of conditions expected to find their counterpart.

    It lies from 0 to 1, and is the mean over the conditions i of

        p[i] = Π over j ≠ i of Φ((Z[i,i] − Z[i,j]) / √(s[i,i]² + s[i,j]²))
                             · Φ((Z[i,i] − Z[j,i]) / √(s[i,i]² + s[j,i]²))

    With errors of 0, a factor is 1, 0, or ½ on a tie. Gaps raise `InputError`.

    Args:
        matrix: Z, k × k with k ≥ 2, the reference study in the rows. A DataFrame's columns are
            paired with its rows by name.
        standard_error: s on the scale of Z: one number, or k × k laid out as `matrix` is.
        correlations: The matrix holds r, of which Z = atanh(r) is taken.
    """
    table = _square(matrix, "The matrix")
    z, errors = table.values, _numbers(standard_error, "The standard error")
    if errors.shape not in ((), z.shape) or not (errors >= 0).all():
        raise InputError("Give a standard error of 0 or more: one number, or one for each cell.")
    if not np.isfinite(z).all() or (correlations and np.abs(z).max() > 1):
        raise InputError(f"Every cell needs a {'correlation' if correlations else 'number'}.")
    order: Any = slice(None)
    if table.rows and table.columns:
        order, _ = pair_names(table.rows, table.columns, "the matrix's rows", "its columns")
    z, variance = fisher_z(z) if correlations else z, np.broadcast_to(errors**2, z.shape)
    found, probabilities = estimate(z[None, None][..., order], variance[:, order], 2, 0)
    return Lambda._make([*found.iloc[0].tolist(), probabilities[0]])


def kappa(table: ArrayLike, other: ArrayLike | None = None) -> float:
    """Cohen's κ = (P0 − Pe)/(1 − Pe), from −1 to 1.

    P0 is the share of units that two raters rate alike, and Pe that which their totals would give
    by chance. It is undefined, and raises `InputError`, if all ratings are of one category.

    Args:
        table: k × k counts, one rater in the rows. A DataFrame's columns are paired with its rows
            by name, and its totals are left out. With `other`, the first rater's n labels.
        other: The second rater's labels, in the same order. A unit that either lacks is left out.
    """
    if other is not None:
        first, second = np.asarray(table, object), np.asarray(other, object)
        if first.ndim != 1 or first.shape != second.shape:
            raise InputError("Give two lists of labels of the same length, or one table of counts.")
        codes, labels = pd.factorize(np.concatenate([first, second]))
        if len(labels) > MAX_CONDITIONS:
            raise InputError(
                f"There are {len(labels):,} categories; the limit is {MAX_CONDITIONS}."
            )
        units = codes.reshape(2, -1)
        table = np.zeros((max(2, len(labels)),) * 2)
        np.add.at(table, tuple(units[:, (units >= 0).all(axis=0)]), 1)
    ratings = as_ratings(
        _square(table, "The rater table"), find_totals=isinstance(table, pd.DataFrame)
    )
    return float(measures(ratings.counts[None])["kappa"].iloc[0])


def _square(given: ArrayLike, name: str) -> LabelledTable:
    values = _numbers(given, name)
    if values.ndim != 2 or not 2 <= len(values) == values.shape[1]:
        raise InputError(f"{name} has the shape {values.shape}. It should be square, from 2 × 2.")
    if isinstance(given, pd.DataFrame):
        return LabelledTable([*map(str, given.index)], [*map(str, given.columns)], values, [])
    return LabelledTable(None, None, values, [])


def _numbers(given: ArrayLike, name: str) -> np.ndarray:
    try:
        return np.asarray(given, dtype=float)
    except TypeError, ValueError:
        raise InputError(f"{name} should hold numbers alone.") from None
