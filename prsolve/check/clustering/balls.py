"""A confinement in few dimensions, by searches of boxes inside and outside the balls.

With ε = γ² - 1, a perturbed optimum's cost plus ε times the part of S's cost that it shares is within the budget.
A cluster shares all that S's cluster i costs, but for at most w·(|p - μᵢ|² + vᵢ) for each point p that it lacks,
and w·vᵢ for each that it adds, where vᵢ is the variance. That is counted for a cluster whose mean lies in ball i.
"""

from collections.abc import Callable

import numpy as np

from prsolve.check.clustering.confinement import Confinement, one_in_each, room_for
from prsolve.check.clustering.means_separation import budget_of
from prsolve.check.clustering.partition import Clusters
from prsolve.check.clustering.savings import MAX_BOX_WORK, Boxes, Savings
from prsolve.core.errors import Refused
from prsolve.core.numbers import Array


def _ends(boxes: Boxes, centres: Array) -> tuple[Array, Array]:
    """For each centre and box, the least and the greatest distance."""
    below, above = boxes.low - centres[:, :, None], centres[:, :, None] - boxes.high
    nearest, farthest = np.maximum(np.maximum(below, above), 0), np.minimum(below, above)
    return np.linalg.norm(nearest, axis=1), np.linalg.norm(farthest, axis=1)


def _away(tops: Array, centres: Array) -> Array:
    """For each centre and top, at least their distance before the top was rounded."""
    return np.linalg.norm(np.abs(tops - centres[:, :, None]) + np.spacing(np.abs(tops)), axis=1)


class _Outside(Savings):
    def __init__(self, clusters: Clusters, prices: Array, radii: Array) -> None:
        super().__init__(clusters.points, clusters.weights, prices)
        self.centres, self.radii = clusters.centres, radii[:, None] * (1 - clusters.slack)

    def surcharges(self, boxes: Boxes, tops: Array, bends: Array) -> tuple[Array, Array]:
        """A box's bound falls on the way from its top to the rim."""
        nearest, farthest = _ends(boxes, self.centres)
        depths = (self.radii - _away(tops, self.centres)).max(axis=0).clip(0)
        most = np.where((farthest <= self.radii).any(axis=0), -np.inf, -bends * depths**2)
        return np.where((nearest > self.radii).all(axis=0) | (boxes.counts == 0), most, -np.inf), most

    def stays_below(self, level: float) -> bool:
        try:
            for batch in self.searched():
                if batch.values.max() + 2 * self.rounding >= level:
                    return False
                batch.unfinished[:] = ~(batch.bounds < level)
        except Refused:
            return False
        return True


class _Inside(Savings):
    is_plain = False

    def __init__(self, clusters: Clusters, prices: Array, cluster: int, radius: float) -> None:
        self.centre, self.radius = clusters.centres[cluster], radius * (1 + clusters.slack)
        lengths = np.linalg.norm(clusters.points - self.centre, axis=1) * (1 - clusters.slack)
        near = (lengths < self.radius + np.sqrt(prices)) | (clusters.labels == cluster)
        super().__init__(clusters.points[near], clusters.weights[near], prices[near])
        self.low = np.nextafter(self.centre - self.radius, -np.inf).clip(min=clusters.points.min(axis=0))
        self.high = np.nextafter(self.centre + self.radius, np.inf).clip(max=clusters.points.max(axis=0))
        self.limit = MAX_BOX_WORK // (4 * clusters.k)

    def surcharges(self, boxes: Boxes, tops: Array, bends: Array) -> tuple[Array, Array]:
        outside = np.where(_ends(boxes, self.centre[None])[0][0] > self.radius, -np.inf, 0)
        return outside, outside

    def reach(self, floor: float, room: float) -> float:
        """How far from the ball's centre ρ can be as high as the floor."""
        reach = 0.0
        try:
            for boxes, bounds, values, _, tops, bends, unfinished in self.searched():
                by_slope = _away(tops, self.centre[None])[0] + np.sqrt((bounds - floor) / bends)
                farthest = np.fmin(_ends(boxes, self.centre[None])[1][0], by_slope)
                unfinished[:], is_tight = ~(bounds < floor), bounds - values < room / 4 + self.rounding
                reach = farthest.max(initial=reach, where=unfinished & is_tight)
                unfinished &= ~(farthest <= reach)
        except Refused:
            return np.inf
        return reach


class Balls:
    def __init__(
        self,
        clusters: Clusters,
        gamma: float,
        prices: Array,
        radii: Array,
        stop: Callable[[], bool] = lambda: False,
    ) -> None:
        self.clusters, self.prices, self.radii, self.stop = clusters, prices, radii, stop
        grow, labels, costs = 1 + clusters.slack, clusters.labels, clusters.totals(clusters.squares)
        excess, self.budget = gamma * gamma * grow - 1, budget_of(clusters, gamma)
        self.adding = excess * costs / clusters.masses * grow
        lengths = np.sqrt(clusters.squares) + clusters.drifts[labels]
        self.lacking = excess * lengths**2 * grow + self.adding[labels]
        shared = excess * (costs / grow - clusters.masses * clusters.drifts**2)
        self.offsets = clusters.totals(self.lacking) * grow - shared
        self.tolerance = (excess + 1e-3) * clusters.scatter / (200 * clusters.k)
        self._searches, self._ceilings = self._searched(prices, radii)
        self.room = room_for(clusters, self.budget, prices, self._ceilings.max())

    def _searched(self, prices: Array, radii: Array) -> tuple[list[_Inside], Array]:
        """For each ball, a search and a ceiling on the savings less the shared cost."""
        clusters, searches = self.clusters, []
        for each in range(clusters.k):
            own = np.where(clusters.labels == each, prices - self.lacking, prices + self.adding[each])
            searches.append(_Inside(clusters, own.clip(0), each, radii[each]))
            searches[-1].stop = self.stop
        return searches, np.array([each.ceiling(0, self.tolerance) for each in searches]) + self.offsets

    def _narrowed(self, prices: Array, searches: list[_Inside], ceilings: Array) -> Array:
        """With one mean in each ball, each has its own ceiling."""
        room = room_for(self.clusters, self.budget, prices, ceilings.mean())
        floors, grow = ceilings - self.offsets - room, 1 + self.clusters.slack
        return np.array([each.reach(floor, room) * grow for each, floor in zip(searches, floors)])

    def confinement(self) -> Confinement | None:
        clusters, outside = self.clusters, _Outside(self.clusters, self.prices, self.radii)
        found = one_in_each(clusters, Confinement(self.radii, self.prices + self.adding.max(), self.room))
        outside.stop = self.stop
        if not (found and self.room >= 0 and outside.stays_below(self._ceilings.max() - self.room)):
            return None
        radii = np.fmin(self.radii, self._narrowed(self.prices, self._searches, self._ceilings))
        if clusters.k == 1:
            return found._replace(radii=radii)
        # Prices at which each point saves as far as halfway to the next centre often narrow the balls further.
        pairs = [np.partition(each, 1)[:, :2] for _, each in clusters.distances(np.arange(len(self.prices)))]
        halfway = np.concatenate(pairs).mean(axis=1) ** 2 + self.lacking / 2
        return found._replace(radii=np.fmin(radii, self._narrowed(halfway, *self._searched(halfway, radii))))
