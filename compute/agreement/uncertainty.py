"""Resamples every pathway: its interval, its chance λ and its p."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from reproscope.compute.agreement import draws
from reproscope.compute.agreement.chance import Redraw, against_chance
from reproscope.compute.agreement.draws import Draws
from reproscope.compute.agreement.drivers import Edges
from reproscope.compute.agreement.intervals import (
    MOST_GENES_FOR_EDGES,
    edge_interval,
    sample_interval,
)
from reproscope.compute.agreement.matrices import assumed_variance, preservation_matrices
from reproscope.compute.agreement.networks import Networks
from reproscope.compute.agreement.options import MOST_FOR_INTERVALS, Statistic
from reproscope.compute.agreement.preservation import batches, flops, redrawn
from reproscope.compute.core.inference import q_values
from reproscope.compute.core.runner import Runner

COLUMNS = ["ci_low", "ci_high", "chance_lambda", "p", "q", "shuffles"]
_TASK_FLOPS = 1e10  # a fraction of a second
_SPLIT_FLOPS = 3e11  # past which one pathway's draws are shared out between tasks
_MOST_SPLIT = 16  # such pathways go one after another, so many of them would idle a cluster


@dataclass(frozen=True, kw_only=True)
class _Plan:
    networks: Networks
    pathways: list[np.ndarray]
    statistic: Statistic
    resamples: Draws
    shuffles: Draws


def uncertainty(
    networks: Networks,
    pathways: list[np.ndarray],
    statistic: Statistic,
    *,
    resamples: int,
    seed: int,
    runner: Runner,
) -> pd.DataFrame:
    """`COLUMNS`, by pathway. Only q depends on which other pathways were chosen."""
    for_intervals, for_chance = np.random.default_rng(seed).spawn(2)
    plan = _Plan(
        networks=networks,
        pathways=pathways,
        statistic=statistic,
        resamples=draws.resamples(networks, min(resamples, MOST_FOR_INTERVALS), for_intervals),
        shuffles=draws.shuffles(networks, resamples, for_chance),
    )
    costs = np.array([flops(networks, len(genes)) * resamples for genes in pathways])
    found = np.empty((len(pathways), len(COLUMNS) - 1))
    is_split = costs > max(_SPLIT_FLOPS, costs.sum() / _MOST_SPLIT)
    tasks = batches(np.flatnonzero(~is_split), costs, _TASK_FLOPS)
    # Dear and cheap tasks take turns, so that the progress bar keeps an even pace.
    tasks = [tasks[n] for n in np.random.default_rng(0).permutation(len(tasks))]
    stage = "Resampling for intervals and p"
    for batch, rows in zip(tasks, runner.map(_assess_all, plan, tasks, stage=stage), strict=True):
        found[batch] = rows
    for n in np.flatnonzero(is_split).tolist():
        found[n] = _assess(plan, n, partial(_shared_out, plan, n, runner))
    table = pd.DataFrame(found, columns=[column for column in COLUMNS if column != "q"])
    return table.assign(q=q_values(table["p"].to_numpy())).astype({"shuffles": int})[COLUMNS]


def edge_intervals(
    networks: Networks,
    pathways: list[np.ndarray],
    statistic: Statistic,
    *,
    resamples: int,
    seed: int,
    runner: Runner,
) -> pd.DataFrame:
    shared = networks, statistic, resamples, seed
    found = runner.map(_edge_interval, shared, pathways, stage="Resampling edges")
    return pd.DataFrame(found, columns=["edge_ci_low", "edge_ci_high"])


def _edge_interval(
    shared: tuple[Networks, Statistic, int, int], genes: np.ndarray
) -> tuple[float, float]:
    networks, statistic, resamples, seed = shared
    if len(genes) > MOST_GENES_FOR_EDGES:
        return np.nan, np.nan
    edges = Edges.of(
        networks.values[genes], networks.bounds, networks.conditions, statistic == "signed"
    )
    variance = assumed_variance(len(genes), statistic)
    return edge_interval(edges.weights, variance, resamples, np.random.default_rng(seed))


def _assess_all(plan: _Plan, batch: np.ndarray) -> list[tuple[float, ...]]:
    return [
        _assess(plan, n, partial(redrawn, plan.networks, plan.pathways[n], plan.statistic))
        for n in batch
    ]


def _assess(plan: _Plan, n: int, redraw: Redraw) -> tuple[float, ...]:
    k, genes = plan.networks.conditions, len(plan.pathways[n])
    variance, observed = (
        assumed_variance(genes, plan.statistic),
        redraw(draws.unchanged(plan.networks))[0],
    )
    z, resampled = (
        preservation_matrices(c, k) for c in (observed[0], redraw(plan.resamples)[:, 0])
    )
    chance = against_chance(observed, k, genes, variance, plan.shuffles, redraw)
    return *sample_interval(z, resampled, variance), chance.lambda_, chance.p, chance.shuffles


def _shared_out(plan: _Plan, n: int, runner: Runner, wanted: Draws) -> np.ndarray:
    genes = plan.pathways[n]
    step = max(1, round(_TASK_FLOPS / flops(plan.networks, len(genes))))
    parts = [wanted[start : start + step] for start in range(0, len(wanted), step)]
    doing = "Resampling" if wanted is plan.resamples else "Shuffling"
    stage = f"{doing} the samples for a network of {len(genes):,} genes"
    own = replace(plan.networks, values=plan.networks.values[genes])  # less to send to a cluster
    shared = own, np.arange(len(genes)), plan.statistic
    return np.concatenate(runner.map(_redraw_part, shared, parts, stage=stage))


def _redraw_part(shared: tuple[Networks, np.ndarray, Statistic], part: Draws) -> np.ndarray:
    return redrawn(*shared, part)
