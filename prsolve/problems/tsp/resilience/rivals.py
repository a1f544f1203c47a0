"""Tours that come close to a given one, and how a user would make them win."""

from fractions import Fraction

import numpy as np

from prsolve.check.tsp.public import edges_outside
from prsolve.core.numbers import Array, Ratio
from prsolve.core.solver import Run
from prsolve.problems.tsp.arrays import SpatialIndex, lengths_of
from prsolve.problems.tsp.heuristics.local_search import Improver
from prsolve.problems.tsp.heuristics.tours import tour_of
from prsolve.problems.tsp.instance import Tsp
from prsolve.resilience.witness import Witness, edges_text, factor_text, witness_of


def closest_reversal(space: SpatialIndex, tour: Array, least: float) -> Array | None:
    """The 2-opt neighbour with the lowest ratio of loss to gain, among those whose ratio is at least `least`."""
    order, place = tour_of(space.numbers[tour])
    size, near, best = space.size, space.closest[:, :5], (np.inf, 0, 0)
    cities, slots = np.nonzero(near >= 0)
    others = near[cities, slots]
    entering = lengths_of(space.plain, cities, others)
    leaving = lengths_of(space.geometry, order, np.roll(order, -1))
    for direction in (1, -1):
        one, other = place[cities], place[others]
        ahead = order[(one + direction) % size], order[(other + direction) % size]
        one, other = (one - (direction < 0)) % size, (other - (direction < 0)) % size
        loss, gain = entering + lengths_of(space.plain, *ahead), leaving[one] + leaving[other]
        ratios = np.divide(loss, gain, out=np.where(loss > 0, np.inf, 1.0), where=gain > 0)
        adjacent = (ahead[0] == others) | (ahead[1] == cities)
        ratios[adjacent | (np.minimum(leaving[one], leaving[other]) < 0) | (ratios < least)] = np.inf
        if len(ratios) and ratios[move := ratios.argmin()] < best[0]:
            best = (ratios[move], *sorted((one[move], other[move])))
    if best[0] == np.inf:
        return None
    _, first, last = best
    return np.r_[tour[: first + 1], tour[last:first:-1], tour[last + 1 :]]


def best_under(space: SpatialIndex, tour: Array, factor: float, run: Run) -> Array:
    """What Lin-Kernighan makes of the tour once its own edges are stretched."""
    order = space.numbers[tour]
    improver = Improver(space, order, run, space.stretched(order, factor))
    improver.descend()
    if not improver.steps:
        improver.kick(patience=space.size)
    return improver.solution


def twins_of(space: SpatialIndex) -> Array | None:
    """Two cities that can trade places in any tour at no cost."""
    instance = space.instance
    if instance.nodes < 5 or (instance.matrix is not None and not instance.exact):
        return None
    near = space.closest[:, 0]
    one, other = space.cities[near >= 0], space.cities[near[near >= 0]]
    alike = ~np.isin(one, instance.fixed_edges) & ~np.isin(other, instance.fixed_edges)
    if instance.matrix is None:
        alike &= np.maximum(one, other) < instance.size
        alike &= (
            instance.coordinates.take(one, 0, mode="clip") == instance.coordinates.take(other, 0, mode="clip")
        ).all(axis=1)
    pairs = zip(one[alike].tolist(), other[alike].tolist())
    return next((np.array(pair) for pair in pairs if instance.are_alike(*pair)), None)


def describe_witness(instance: Tsp, tour: Array, rival: Array, factor: Ratio) -> Witness:
    """Stretch the edges that only the tour has."""
    gain = instance.total(*edges_outside(tour, rival))
    stretch = Fraction(factor) if gain else Fraction(1)
    costs = instance.evaluate(tour) + (stretch - 1) * gain, instance.evaluate(rival)
    scaled, added = (
        [list(map(str, pair)) for pair in legs.names(np.flatnonzero(legs.changed(other)))]  # type: ignore[arg-type]
        for legs, other in ((instance.items(tour), rival), (instance.items(rival), tour))
    )
    change = "" if stretch == 1 else f"scale {edges_text(scaled)} by {factor_text(stretch)}"
    move = f"exchanging {'them' if change else edges_text(scaled)} for {edges_text(added)}"
    found = witness_of(
        change, move, stretch, costs, weight="distance", scaled_edges=scaled, added_edges=added
    )
    return {**found, "rival": instance.describe(rival)}
