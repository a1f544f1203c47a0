"""A bound for k-median and discrete k-means on too many points for a table of all pairs."""

import numpy as np
from scipy.spatial import KDTree

from prsolve.check.clustering.public import priced_bound, takes_prices
from prsolve.core.instance import Solution
from prsolve.core.numbers import Array
from prsolve.core.solver import Evidence, Run
from prsolve.problems.clustering import schedule
from prsolve.problems.clustering.instance import Sited
from prsolve.problems.clustering.relaxations.price_ascent import PriceAscent

_MIN_PAIRS = 6000**2
_MAX_DIMENSIONS = 8


def suits_prices(instance: Sited) -> bool:
    large = instance.size * len(instance.site_names) > _MIN_PAIRS
    straight = instance.distance.name in ("euclidean", "great-circle", "CEIL_2D")
    return (
        large
        and straight
        and takes_prices(instance)
        and np.asarray(instance.coordinates).shape[1] <= _MAX_DIMENSIONS
    )


class _SiteAscent(PriceAscent):
    sites: Array

    def admitted(self, moved: Array, before: Array) -> Array:
        if "_tree" not in vars(self):
            self._tree = KDTree(self.sites)
        return self.sites[self._tree.query(moved)[1]]


def priced(instance: Sited, solution: Solution, run: Run) -> Evidence | None:
    """On a sphere the ascent measures chords, which are hardly shorter than the arcs within a cluster."""
    points = instance.distance.embedded(np.asarray(instance.coordinates))
    places = (
        points if instance.site_coordinates is None else instance.distance.embedded(instance.site_coordinates)
    )
    if not instance.cost(solution):
        return None
    weights = instance.weights.floats() if instance.weights else None
    centres = instance.filled_up(np.unique(solution))
    ascent = _SiteAscent(
        points, weights, places[centres], instance.labels(solution), rooted=instance.degree == 1
    )
    ascent.sites = ascent.scaled(places)
    ascent.solve(run.part(schedule.ASCENT), 1e-3, finest=3e-4)
    prices, level = ascent.stated()
    prices, budget = prices.astype(np.float32).astype(float), run.budget.part(schedule.BOXES)
    level += max(ascent.gap / 4, 5e-4) * float(instance.cost(solution)) / instance.k
    value = priced_bound(instance, prices, level, lambda: budget.expired) * (1 - 1e-8)
    return {"kind": "prices", "prices": prices, "value": np.array([level, value])} if value > 0 else None
