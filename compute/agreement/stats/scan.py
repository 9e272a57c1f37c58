"""Compares every pathway's networks in a set of draws, in tasks of a fraction of a second."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from reproscope.compute.agreement.options import Statistic
from reproscope.compute.agreement.stats.matrices import assumed_variance, preservation_matrices
from reproscope.compute.agreement.stats.networks import Networks
from reproscope.compute.agreement.stats.preservation import batches, flops, redrawn
from reproscope.compute.agreement.stats.resampling import Draws
from reproscope.compute.core.runner import Runner

_TASK_FLOPS = 5e9
_SPLIT_FLOPS = 1e11  # past which one pathway's draws are shared out between tasks
_MOST_SPLIT = 16  # such pathways go one after another, so many of them would idle a cluster
_LEAST_TASKS = 8  # so that no core is left to finish a short scan alone


@dataclass(frozen=True)
class Comparisons:
    """Of some pathways' networks in some draws."""

    layers: np.ndarray  # pathways × draws × layers × networks × networks; see `redrawn`
    genes: np.ndarray  # of each pathway
    conditions: int
    statistic: Statistic

    @property
    def z(self) -> np.ndarray:
        """Pathways × draws × pairs of studies × k × k."""
        return preservation_matrices(self.layers[:, :, 0], self.conditions)

    @property
    def variance(self) -> np.ndarray:
        return assumed_variance(self.genes[:, None], self.statistic)


type Reduce = Callable[[Comparisons], np.ndarray]  # to a row for each pathway; picklable


@dataclass(frozen=True)
class Scan:
    networks: Networks
    pathways: list[np.ndarray]
    statistic: Statistic
    runner: Runner

    @property
    def sizes(self) -> np.ndarray:
        return np.array([len(genes) for genes in self.pathways])

    def only(self, chosen: np.ndarray) -> Scan:
        """With no more genes than those need, once they are few: a cluster is sent them all."""
        pathways = [self.pathways[n] for n in chosen]
        if sum(map(len, pathways)) > len(self.networks.values):
            return replace(self, pathways=pathways)
        used = np.unique(np.concatenate(pathways))
        networks = replace(self.networks, values=self.networks.values[used])
        return replace(self, networks=networks, pathways=[*map(used.searchsorted, pathways)])

    def map(self, reduce: Reduce, draws: Draws, stage: str, hubs: bool = False) -> np.ndarray:
        job = _Job(self.networks, self.statistic, draws, hubs, reduce)
        costs = flops(draws.bounds, self.sizes) * len(draws)
        is_split = costs > max(_SPLIT_FLOPS, costs.sum() / _MOST_SPLIT)
        budget = min(_TASK_FLOPS, costs.sum() / _LEAST_TASKS)
        tasks = batches(np.flatnonzero(~is_split), costs, budget)
        items = [[self.pathways[n] for n in task] for task in tasks]
        found = self.runner.map(_reduce_whole, job, items, stage=stage)
        for n in np.flatnonzero(is_split):
            tasks.append(np.array([n]))
            found.append(self._shared_out(job, self.pathways[n], stage))
        return np.concatenate(found)[np.argsort(np.concatenate(tasks))]

    def _shared_out(self, job: _Job, genes: np.ndarray, stage: str) -> np.ndarray:
        step = max(1, round(_TASK_FLOPS / flops(job.draws.bounds, len(genes))))
        parts = [slice(start, start + step) for start in range(0, len(job.draws), step)]
        own = replace(job, networks=replace(job.networks, values=job.networks.values[genes]))
        layers = self.runner.map(_redraw_part, own, parts, stage=f"{stage} ({len(genes):,} genes)")
        return job.reduced([np.concatenate(layers)], [genes])


@dataclass(frozen=True)
class _Job:
    networks: Networks
    statistic: Statistic
    draws: Draws
    hubs: bool
    reduce: Reduce

    def reduced(self, layers: list[np.ndarray], pathways: list[np.ndarray]) -> np.ndarray:
        genes, k = np.array([len(genes) for genes in pathways]), self.networks.conditions
        return self.reduce(Comparisons(np.stack(layers), genes, k, self.statistic))


def _reduce_whole(job: _Job, pathways: list[np.ndarray]) -> np.ndarray:
    layers = [redrawn(job.networks, own, job.statistic, job.draws, job.hubs) for own in pathways]
    return job.reduced(layers, pathways)


def _redraw_part(job: _Job, part: slice) -> np.ndarray:
    genes = np.arange(len(job.networks.values))
    return redrawn(job.networks, genes, job.statistic, job.draws[part], job.hubs)
