"""Reads a user's preservation matrix or tables of units, and gives their λ."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from reproscope.compute.agreement.conditions import MAX_CONDITIONS, namesake
from reproscope.compute.agreement.options import LAMBDA_PAPER
from reproscope.compute.agreement.stats.bootstrap import edge_interval
from reproscope.compute.agreement.stats.pairing import fisher_z
from reproscope.compute.agreement.tables import condition_table, estimate, preservation_table
from reproscope.compute.tables.specification import AgreementOfTables
from reproscope.data.content import Load, Matrix, load_as
from reproscope.data.errors import InputError
from reproscope.data.identifiers import align
from reproscope.data.result import Result
from reproscope.data.source import Source
from reproscope.data.versions import VERSION
from reproscope.data.wording import count, listing

_FEWEST_UNITS = 4


@dataclass(frozen=True, kw_only=True)
class _Preservation:
    z: np.ndarray
    variance: np.ndarray
    labels: list[list[str]]
    account: list[str]
    units: np.ndarray | None = None  # tables × conditions × units


def analyse(specification: AgreementOfTables, load: Load) -> Result:
    units = specification.units
    given = _of_units(*units, load) if units else _as_given(specification, load)
    z, ids = given.z[None, None], np.array([specification.title()], dtype=object)
    table, pairing = estimate(z, given.variance, 2, 0)
    found = table.iloc[0]
    summary = [
        f"λ = {found['lambda']:.3f} (σ = {found['sigma']:.3f}): the share of the {len(given.z)} "
        "conditions that are expected to find their counterpart in the other study.",
        "It takes the standard errors at their word. If the units are edges of a network, they are "
        "not independent, and λ can be high by luck: start from the expression matrices for a p.",
    ]
    methods = f"Agreement across {len(given.z)} conditions was measured with λ ({LAMBDA_PAPER}). "
    if given.units is not None and specification.resamples:
        rng = np.random.default_rng(specification.seed)
        interval = edge_interval(given.units, given.variance, specification.resamples, rng)
        table[["edge_ci_low", "edge_ci_high"]] = [interval]
        methods += (
            f"Its 95% interval comes from {specification.resamples:,} resamples of the units. "
        )
    return Result(
        summary=summary,
        account=given.account,
        methods=f"{methods}The analysis used ReproScope {VERSION}.",
        facts={"labels": given.labels, "studies": [s.name for s in units] if units else ["", ""]},
        tables={
            "lambda": table,
            "conditions": condition_table(z, pairing, given.labels, ids).drop(columns="pathway"),
            "preservation": preservation_table(z, given.labels, ids).drop(columns="pathway"),
        },
        arrays={"z": z, "pairing": pairing},
    )


def _as_given(specification: AgreementOfTables, load: Load) -> _Preservation:
    assert specification.preservation
    name = specification.preservation.name
    values, labels, account = _square(specification.preservation, load)
    if specification.correlations:
        if np.abs(values).max() > 1:
            raise InputError(f"{name} has values beyond ±1, so they are not correlations.")
        values = fisher_z(values)
        account.append(f"{name}: correlations became Fisher's z.")
    errors = np.full(values.shape, specification.standard_error or 0.0)
    if source := specification.standard_errors:
        errors, own, lines = _square(source, load)
        order, how = _paired([row for row, _ in labels], [row for row, _ in own], name, source.name)
        if errors.shape != values.shape or (errors < 0).any():
            raise InputError(
                f"{source.name} needs a standard error of 0 or more for each cell of {name}."
            )
        errors, account = errors[np.ix_(order, order)], account + lines + how
    return _Preservation(z=values, variance=errors**2, labels=labels, account=account)


def _square(source: Source, load: Load) -> tuple[np.ndarray, list[list[str]], list[str]]:
    matrix, name = _table(source, load), source.name
    rows, columns = matrix.values.shape
    if rows != columns:
        raise InputError(
            f"{name} has {count(rows, 'row')} and {count(columns, 'column')} of numbers. It should "
            "be square, with the conditions' names in its first row and its first column."
        )
    if gaps := np.argwhere(~np.isfinite(matrix.values)).tolist():
        row, column = gaps[0]
        raise InputError(
            f"{name} has no number in row {matrix.features[row]}, column {matrix.samples[column]}. "
            "Fill every cell, or remove that condition."
        )
    order, how = _paired(matrix.features, matrix.samples, f"the rows of {name}", "its columns")
    labels = [[row, matrix.samples[n]] for row, n in zip(matrix.features, order, strict=True)]
    return matrix.values[:, order], labels, [f"{name}: {note}" for note in matrix.notes] + how


def _of_units(one: Source, other: Source, load: Load) -> _Preservation:
    a, b = _table(one, load), _table(other, load)
    order, how = _paired(a.samples, b.samples, one.name, other.name)
    alignment = align([a, b], [one.name, other.name])
    if len(alignment.shared) < _FEWEST_UNITS:
        raise alignment.mismatch()
    rows_a, rows_b = ([rows[unit] for unit in alignment.shared] for rows in alignment.rows)
    units = np.stack([a.values[rows_a].T, b.values[rows_b].T[order]])
    whole = np.isfinite(units).all(axis=(0, 1))
    units = units[..., whole]
    if units.shape[-1] < _FEWEST_UNITS or not np.ptp(units, axis=-1).all():
        raise InputError(
            f"{one.name} and {other.name} need {_FEWEST_UNITS} shared rows with no gaps, and no "
            f"column may be constant over them. They have {units.shape[-1]:,} such rows."
        )
    account = [f"{s.name}: {note}" for s, table in ((one, a), (other, b)) for note in table.notes]
    account += how + alignment.account
    if not whole.all():
        account.append(f"{count(int((~whole).sum()), 'unit')} left out for a missing value.")
    k = len(order)
    return _Preservation(
        z=fisher_z(np.corrcoef(*units)[:k, k:]),
        variance=np.array(1 / (units.shape[-1] - 3)),
        labels=[[name, b.samples[n]] for name, n in zip(a.samples, order, strict=True)],
        account=account,
        units=units,
    )


def _table(source: Source, load: Load) -> Matrix:
    """Conditions are in the columns, whatever the reader would make of their names."""
    orientation = source.options.orientation or "samples in columns"
    matrix = load_as(Matrix, source.read_with(kind="matrix", orientation=orientation), load)
    if not 2 <= len(matrix.samples) <= MAX_CONDITIONS:
        raise InputError(
            f"{source.name} has {count(len(matrix.samples), 'column')} of numbers; "
            f"λ takes from 2 to {MAX_CONDITIONS} conditions."
        )
    return matrix


def _paired(
    names: list[str], others: list[str], whose: str, others_whose: str
) -> tuple[list[int], list[str]]:
    """By name, less any tag that all share, as in CRBL-GTEx; by position if no name matches."""
    own, theirs = _untagged(names), _untagged(others)
    matches = [namesake(name, theirs) for name in own]
    if len(names) == len(others) and not any(matches):
        pairs = listing((f"{a} = {b}" for a, b in zip(names, others, strict=True)), 20)
        return list(range(len(names))), [f"Conditions were paired by position: {pairs}."]
    if len(names) != len(others) or len(set(filter(None, matches))) < len(names):
        raise InputError(
            f"The conditions of {whose} ({listing(names, 10)}) are not those of {others_whose} "
            f"({listing(others, 10)}). Give both the same names."
        )
    return [theirs.index(str(match)) for match in matches], []


def _untagged(names: list[str]) -> list[str]:
    words = pd.Series(names).str.split(r"[-_. ](?=\w)", regex=True).tolist()
    shared = set(words[0]).intersection(*words)
    bare = [" ".join(word for word in own if word not in shared) for own in words]
    return bare if all(bare) and len(set(bare)) == len(bare) else names
