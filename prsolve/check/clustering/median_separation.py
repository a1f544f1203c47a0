"""The points that keep their cluster in every perturbed optimum of k-median or discrete k-means.

Such an optimum has a true cost of at most the factor times the partition's: the budget. If no solution within
the budget leaves a cluster without a centre, each has exactly one, and its candidates can be narrowed down.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from prsolve.check.checker import require
from prsolve.check.clustering.grid import Grid
from prsolve.check.clustering.partition import MAX_PAIRS, Partition
from prsolve.core.numbers import Array

MAX_CELLS = 50_000_000
"""The limit on points times clusters."""
_MAX_ROUNDS = 15


def without_cluster(grid: Grid, labels: Array, cluster: int) -> Grid:
    kept = labels != cluster
    return Grid(grid.costs[kept], grid.opening[kept], grid.k, grid.step)


class Separation:
    """Factors are on costs, so they are γ² for k-means."""

    def __init__(self, partition: Partition) -> None:
        size = len(partition.labels)
        require(size**2 <= MAX_PAIRS and size * len(partition.centres) <= MAX_CELLS, "too many points")
        self.partition, self.costs = partition, partition.costs
        self.slack = 4 * self.costs.sum_error

    def budget(self, factor: float) -> float:
        return factor * float(self.partition.paid.sum()) * (1 + 3 * self.slack)

    @cached_property
    def outside(self) -> Array:
        """Each point's cost to the nearest point of another cluster."""
        least = np.full(len(self.partition.labels), np.inf)
        for cluster, members in enumerate(self.partition.members):
            others = np.flatnonzero(self.partition.labels != cluster)
            for part, block in self.costs.strips(members, others):
                least[members[part]] = block.min(axis=1, initial=np.inf)
        return least

    def costs_without_centre(self, prices: Array | None = None) -> Array:
        """For each cluster, a lower bound on the solutions that have no centre in it."""
        labels, k = self.partition.labels, len(self.partition.centres)
        bounds = np.bincount(labels, self.outside)
        if prices is None:
            return bounds
        require(0 <= prices.min() <= prices.max() < 1e300, "a price is out of range")
        savings = np.zeros(len(labels))
        for part, block in self.costs.strips(self.costs.clients, self.costs.sites):
            savings += np.maximum(prices[part, None] - block * (1 - self.slack), 0).sum(axis=0)
        order = np.argsort(-savings, kind="stable")
        raised = np.bincount(labels, np.maximum(self.outside * (1 - self.slack) - prices, 0))
        saved = np.array([savings[order[labels[order] != each][:k]].sum() for each in range(k)])
        return np.maximum(bounds, (prices.sum() + raised) * (1 - self.slack) - saved * (1 + self.slack))

    def _capped(self, candidates: list[Array], caps: Array) -> list[Array]:
        """What each cluster's points pay at least, for each candidate as its only centre."""
        totals = [np.zeros(len(sites)) for sites in candidates]
        for members, sites, total in zip(self.partition.members, candidates, totals):
            for part, block in self.costs.strips(members, sites):
                total += np.minimum(block, caps[members[part], None]).sum(axis=0)
        return totals

    @cached_property
    def _first_capped(self) -> list[Array]:
        return self._capped(self.partition.members, self.outside)

    def _ranges(self, candidates: list[Array]) -> tuple[Array, Array]:
        """Each point's least and greatest cost to each cluster's candidates."""
        starts = np.cumsum([0, *map(len, candidates[:-1])])
        near, far = np.empty((2, len(self.partition.labels), len(candidates)))
        for part, block in self.costs.strips(self.costs.clients, np.concatenate(candidates)):
            near[part] = np.minimum.reduceat(block, starts, axis=1)
            far[part] = np.maximum.reduceat(block, starts, axis=1)
        return near, far

    def _undominated(self, candidates: list[Array], near: Array, far: Array, factor: float) -> list[Array]:
        """Drop a site if exchanging it for the partition's own centre gains, whatever the other centres are."""
        kept, shrink = [], 1 - self.slack
        others = [
            np.partition(np.c_[each, np.full(len(each), np.inf)], 1, axis=1)[:, :2] for each in (near, far)
        ]
        for cluster, (sites, centre) in enumerate(zip(candidates, self.partition.centres)):
            nearest, fallback = (
                np.where(each[:, cluster] <= two[:, 0], two[:, 1], two[:, 0])
                for each, two in zip((near, far), others)
            )
            own = self.costs.pairs(self.costs.clients, np.array([centre]))
            after = factor * np.minimum(own, fallback)
            by_moving = np.maximum(nearest * shrink - factor * own, 0)
            points = np.flatnonzero((by_moving > 0) | (near[:, cluster] * shrink < after))
            gains = np.zeros(len(sites))
            for part, block in self.costs.strips(points, sites):
                rows = points[part, None]
                if_served_elsewhere = np.where(nearest[rows] > factor * block, np.inf, by_moving[rows])
                gains += np.minimum(block * shrink - after[rows], if_served_elsewhere).sum(axis=0)
            kept.append(sites[~(gains > 0) | (sites == centre)])
        return kept

    def narrowed(
        self, factor: float, without_centre: Array, stop: Callable[[], bool] = lambda: False
    ) -> tuple[Array, list[Array]]:
        """The sure points, and the sites in each cluster that can be a centre of a perturbed optimum."""
        labels, budget, factor = self.partition.labels, self.budget(factor), factor * (1 + self.slack)
        everyone = np.arange(len(labels))
        sure = np.zeros(len(labels), bool)
        candidates = self.partition.members
        if not without_centre.min() > budget:
            return sure, candidates
        capped = self._first_capped
        with np.errstate(over="ignore", invalid="ignore"):
            for _ in range(_MAX_ROUNDS):
                before, room = sum(map(len, candidates)), budget - sum(each.min() for each in capped)
                if room < 0 or stop():
                    break
                candidates = [sites[h <= h.min() + room] for sites, h in zip(candidates, capped)]
                near, far = self._ranges(candidates)
                outside = np.where(labels[:, None] == np.arange(len(candidates)), np.inf, near).min(axis=1)
                known, sure = int(sure.sum()), factor * far[everyone, labels] < outside
                if sure.all() or stop():
                    break
                candidates = self._undominated(candidates, near, far, factor)
                stuck = sum(map(len, candidates)) > 0.99 * before and known == sure.sum()
                if stuck or not all(map(len, candidates)):
                    break
                capped = self._capped(candidates, outside)
        return sure, candidates
