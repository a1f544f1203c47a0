"""The points that keep their cluster in every perturbed optimum of k-median or discrete k-means."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from prsolve.check.checker import require
from prsolve.check.clustering.sited import MOST_PAIRS, Partition, rounding_of
from prsolve.core.numbers import Array

MOST_CELLS = 50_000_000
"""The limit on points times clusters."""
_MOST_ROUNDS = 12


class Separation:
    """Every perturbed optimum has a true cost of at most the factor times the partition's: the budget."""

    def __init__(
        self, partition: Partition, multipliers: Array | None = None, earlier: "Separation | None" = None
    ) -> None:
        size = len(partition.labels)
        require(size**2 <= MOST_PAIRS and size * len(partition.centres) <= MOST_CELLS, "too many points")
        require(multipliers is None or 0 <= multipliers.min() <= multipliers.max() < 1e300, "bad multipliers")
        self.partition, self.costs, self.multipliers = partition, partition.costs, multipliers
        self.slack = 4 * rounding_of(self.costs)
        self.outside: Array = self._outside() if earlier is None else earlier.outside
        """Each point's cost to the nearest point of another cluster."""
        self.capped: list[Array] = (
            self._capped(partition.members, self.outside) if earlier is None else earlier.capped
        )

    def _outside(self) -> Array:
        least = np.full(len(self.partition.labels), np.inf)
        for cluster, members in enumerate(self.partition.members):
            others = np.flatnonzero(self.partition.labels != cluster)
            for part, block in self.costs.strips(members, others):
                least[members[part]] = block.min(axis=1, initial=np.inf)
        return least

    def _capped(self, candidates: list[Array], caps: Array) -> list[Array]:
        """What each cluster's points pay at least, for each candidate as its only centre."""
        totals = []
        for members, sites in zip(self.partition.members, candidates):
            strips = self.costs.strips(members, sites)
            totals.append(sum(np.minimum(block, caps[members[part], None]).sum(0) for part, block in strips))
        return totals

    @cached_property
    def cost_without_centre(self) -> float:
        """A lower bound on any solution that leaves some cluster without a centre."""
        labels, prices, k = self.partition.labels, self.multipliers, len(self.partition.centres)
        bounds = np.bincount(labels, self.outside)
        if prices is not None:
            savings = np.zeros(len(labels))
            for part, block in self.costs.strips(self.costs.clients, self.costs.sites):
                savings += np.maximum(prices[part, None] - block * (1 - self.slack), 0).sum(axis=0)
            order = np.argsort(-savings, kind="stable")
            raised = np.bincount(labels, np.maximum(self.outside * (1 - self.slack) - prices, 0))
            saved = np.array([savings[order[labels[order] != each][:k]].sum() for each in range(k)])
            bounds = np.maximum(bounds, (prices.sum() + raised) * (1 - self.slack) - saved * (1 + self.slack))
        return float(bounds.min())

    def _ranges(self, candidates: list[Array]) -> tuple[Array, Array]:
        """Each point's least and greatest cost to each cluster's candidates."""
        starts = np.cumsum([0, *map(len, candidates[:-1])])
        near, far = np.empty((2, len(self.partition.labels), len(candidates)))
        for part, block in self.costs.strips(self.costs.clients, np.concatenate(candidates)):
            near[part], far[part] = (
                fold.reduceat(block, starts, axis=1) for fold in (np.minimum, np.maximum)
            )
        return near, far

    def _undominated(self, cluster: int, sites: Array, sure: Array, visitors: Array, factor: float) -> Array:
        """Drop a site if the partition's own centre would serve its points better, whichever they are."""
        own, excess = self.partition.centres[cluster : cluster + 1], np.zeros(len(sites))
        members = self.partition.members[cluster]
        for points, cap in ((members[sure[members]], np.inf), (np.flatnonzero(visitors), 0.0)):
            rival = factor * self.costs.block(points, own)
            for part, block in self.costs.strips(points, sites):
                excess += np.minimum(block * (1 - self.slack) - rival[part], cap).sum(axis=0)
        return sites[~(excess > 0)]

    def sure(self, factor: float, stop: Callable[[], bool] = lambda: False) -> Array:
        """`factor` is on costs, so it is γ² for k-means."""
        return self.narrowed(factor, stop)[0]

    def narrowed(self, factor: float, stop: Callable[[], bool] = lambda: False) -> tuple[Array, list[Array]]:
        """The sure points, and the sites in each cluster that can be a centre of a perturbed optimum."""
        labels, factor = self.partition.labels, factor * (1 + self.slack)
        everyone, sure = np.arange(len(labels)), np.zeros(len(labels), bool)
        with np.errstate(over="ignore", invalid="ignore"):
            budget = factor * self.partition.paid.sum() * (1 + self.slack)
            if not self.cost_without_centre > budget:
                return sure, self.partition.members
            candidates, capped = self.partition.members, self.capped
            for _ in range(_MOST_ROUNDS):
                before, room = sum(map(len, candidates)), budget - sum(each.min() for each in capped)
                candidates = [sites[h <= h.min() + room] for sites, h in zip(candidates, capped)]
                if room < 0 or stop():
                    break
                near, far = self._ranges(candidates)
                possible = near <= factor * far.min(axis=1, keepdims=True)
                near[everyone, labels] = np.inf
                outside, known = near.min(axis=1), int(sure.sum())
                sure = factor * far[everyone, labels] < outside
                if sure.all():
                    break
                candidates = [
                    self._undominated(cluster, sites, sure, possible[:, cluster] & ~sure, factor)
                    for cluster, sites in enumerate(candidates)
                ]
                stuck = sum(map(len, candidates)) > 0.98 * before and known == sure.sum()
                if stuck or not all(map(len, candidates)):
                    break
                capped = self._capped(candidates, outside)
        return sure, candidates
