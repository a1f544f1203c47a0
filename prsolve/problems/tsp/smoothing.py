"""2-opt and Lin-Kernighan on perturbed points, or on distances of bounded density."""

from collections.abc import Iterator
from functools import cache
from itertools import combinations

import numpy as np

from prsolve.core.distances import distance_named
from prsolve.core.errors import InputError
from prsolve.core.numbers import Array, Rationals
from prsolve.core.result import Result
from prsolve.core.smoothing import (
    Measures,
    Smoothing,
    TailBound,
    WorstCaseBound,
    at_most_one,
    in_unit_cube,
    least_positive,
    on_fine_grid,
    with_bounded_density,
)
from prsolve.problems.tsp.from_data import from_matrix, from_points
from prsolve.problems.tsp.instance import Tsp

MAX_CITIES_FOR_DELTA_MIN = 64
MAX_CITIES_IN_A_MATRIX = 5000


def links(moves: Array) -> Iterator[tuple[int, int]]:
    """Two steps are linked if the later removes an edge that the earlier added, and they differ in a city."""
    steps = moves.tolist()
    added_by: dict[frozenset[int], int] = {}
    for later, (y1, y2, y3, y4) in enumerate(steps):
        for edge in (y1, y2), (y3, y4):
            earlier = added_by.pop(frozenset(edge), None)
            if earlier is not None and set(steps[earlier]) != {y1, y2, y3, y4}:
                yield earlier, later
        added_by[frozenset((y1, y3))] = added_by[frozenset((y2, y4))] = later


@cache
def _quadruples(size: int) -> Array:
    return np.fromiter(combinations(range(size), 4), np.dtype((np.int8, 4))).T


def _symmetric(size: int, upper: Rationals) -> Rationals:
    units = np.zeros((size, size), upper.units.dtype)
    units[np.triu_indices(size, 1)] = upper.units
    return Rationals(units + units.T, upper.unit)


class TourSmoothing(Smoothing):
    searches = {"two-opt": {"trace": True}, "lin-kernighan": {"kicks": 0}}
    noises = ("sigma", "phi")
    stand_ins = {("tsp", "sigma"): "tsp-uniform"}
    worst_cases = {
        "two-opt-exponential": {"init": "in-order", "pivot": "gadgets"},
        "two-opt-trap": {"init": "in-order"},
    }

    def scaled(self, instance: Tsp, noise: str, distance: str | None) -> Tsp:
        if not instance.is_plain_tour:
            raise InputError("smooth takes no paths, fixed edges, missing roads or one-way distances")
        if instance.distance is None:
            if noise == "sigma" or distance is not None:
                raise InputError("this instance is a matrix, with no points: use --phi, and no --distance")
            assert instance.matrix is not None
            return from_matrix(at_most_one(instance.matrix), instance.names)
        rule = distance_named(distance) if distance else instance.distance
        if rule.rounded or rule.radius:
            if distance:
                raise InputError("in the unit cube, the distance is euclidean, sqeuclidean or manhattan")
            rule = distance_named("manhattan" if rule.norm == 1 else "euclidean")
        points = in_unit_cube(instance.coordinates)
        if noise == "sigma":
            return from_points(points, rule.name, instance.names)
        if instance.nodes > MAX_CITIES_IN_A_MATRIX:
            raise InputError(
                f"--phi draws every distance, so it takes {MAX_CITIES_IN_A_MATRIX} cities at most"
            )
        lengths = rule.matrix(points, points)
        return from_matrix(on_fine_grid(lengths / (lengths.max() or 1.0)), instance.names)

    def perturbed(self, scaled: Tsp, noise: str, amount: float, rng: np.random.Generator) -> Tsp:
        if scaled.distance is not None:
            return from_points(rng.normal(scaled.coordinates, amount), scaled.distance.name, scaled.names)
        assert scaled.matrix is not None
        upper = with_bounded_density(scaled.matrix[np.triu_indices(scaled.size, 1)], 0, amount, rng)
        return from_matrix(_symmetric(scaled.size, upper), scaled.names)

    def measure(self, result: Result) -> Measures:
        if "moves" not in result.details or "gains" not in result.details:
            return super().measure(result)
        gains = np.asarray(result.details.gains)
        pairs = list(links(np.asarray(result.details.moves)))
        paired: set[int] = set()
        for pair in pairs:
            if paired.isdisjoint(pair):
                paired.update(pair)
        return {
            "smallest_improvement": least_positive(gains),
            "linked_pairs": len(paired) // 2,
            "smallest_linked_improvement": least_positive(gains[pairs].max(axis=1)) if pairs else None,
        }

    def can_list_steps(self, instance: Tsp) -> bool:
        return 4 <= instance.nodes <= MAX_CITIES_FOR_DELTA_MIN

    def delta_min(self, instance: Tsp) -> float | None:
        """Four cities can be paired up in three ways, and a step goes from one of them to another."""
        cities = np.arange(instance.nodes)
        lengths = instance.lengths(cities[:, None], cities)
        a, b, c, d = _quadruples(instance.nodes)
        pairings = [
            lengths[a, b] + lengths[c, d],
            lengths[a, c] + lengths[b, d],
            lengths[a, d] + lengths[b, c],
        ]
        gains = np.abs([one - other for one, other in combinations(pairings, 2)])
        least = least_positive(gains, 0 if instance.exact else 4 * np.finfo(float).eps * lengths.max())
        return least and least * float(instance.unit)

    def bounds(self, scaled: Tsp, search: str, noise: str) -> list[WorstCaseBound]:
        if search != "two-opt":
            return []
        if scaled.distance is None:
            return [WorstCaseBound("steps", "O(n⁶ log n) at φ = 1", "Exercise 1.1", 6, None)]
        in_the_plane = {
            "sqeuclidean": [WorstCaseBound("steps", "O(n⁴/σ²)", "Theorem 1.9", 4, 2)],
            "euclidean": [WorstCaseBound("ratio", "O(1/σ)", "Theorem 1.25", 0, 1)],
        }
        return in_the_plane.get(scaled.distance.name, []) if scaled.coordinates.shape[1] == 2 else []

    def tail_bound(self, scaled: Tsp, search: str, noise: str, amount: float) -> TailBound | None:
        if any(bound.source == "Theorem 1.9" for bound in self.bounds(scaled, search, noise)):
            return TailBound("O(n⁸/(σ⁴t²))", "the proof of Theorem 1.9", 2)
        return None


SMOOTHING = TourSmoothing()
