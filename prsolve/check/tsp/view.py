"""The TSP instance, as its checker sees it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from prsolve.check.rounding import EPSILON, exact_sum, input_error
from prsolve.check.tsp.legs import Legs
from prsolve.core.distances import Distance
from prsolve.core.instance import View
from prsolve.core.names import Names
from prsolve.core.numbers import Array, Rationals
from prsolve.core.uncertainty import Exceptions
from prsolve.formats.geometry.matrix import BinaryFloats


@dataclass(eq=False, repr=False, kw_only=True)
class TspView(View):
    """A symmetric TSP over *nodes*, from either a matrix, or points and a distance. A solution lists them in order.

    The first nodes are the cities. A path has one more, at no distance from any, where it is closed to a tour.
    With one-way distances all these are entrances, and each has a fixed edge of length 0 to its own exit. The exits
    follow in the same order, and every road leads from an exit to an entrance (Jonker and Volgenant, 1983).
    """

    problem = "tsp"
    item_word = "city"
    items_fix_cost = True
    degree = 1
    names: Names
    fixed_edges: Array
    """Rows of two cities, the lower first, that every tour joins."""
    unit: Fraction
    """What a length of 1 means to the user."""
    exact: bool
    """Whether the lengths are whole numbers, known exactly."""
    tolerance: Fraction
    matrix: Rationals | None = None
    distance: Distance | None = None
    coordinates: Array = field(default_factory=lambda: np.empty((0, 0)))
    """As the user gave them."""
    points: Array = field(default_factory=lambda: np.empty((0, 0)))
    """The coordinates that `lengths` uses: decimals are scaled to whole numbers."""
    input: dict[str, Any] = field(default_factory=dict)
    is_path: bool = False
    ends: tuple[int | None, int | None] = (None, None)
    """The first and the last city of a path, where they are given."""
    is_one_way: bool = False
    missing: Array | None = None
    """For each pair of nodes, whether no tour may join them."""
    held: Array = field(default_factory=lambda: np.empty(0, np.int64))
    """The pairs whose lengths are certain, as lower·nodes + higher."""
    ranges: Exceptions | None = None
    """The pairs with ranges of their own, by the same keys."""
    before: Array | None = None
    """If the distances are shortest ways: for each two cities, the one before the second on the way."""
    resolved_options: dict[str, Any] = field(default_factory=dict)

    @property
    def stops(self) -> int:
        return self.size + self.is_path

    @property
    def nodes(self) -> int:
        return self.stops * (1 + self.is_one_way)

    @property
    def has_exceptions(self) -> bool:  # type: ignore[override]
        return bool(len(self.held)) or self.ranges is not None

    @property
    def default_gamma(self) -> Fraction | None:  # type: ignore[override]
        return None if self.ranges is None else Fraction(1)

    def is_leg(self, tails: Array, heads: Array) -> Array:
        """Whether pairs of nodes stand for two different cities."""
        one, other = tails % self.stops, heads % self.stops
        return (one != other) & (np.maximum(one, other) < self.size)

    def keys_of(self, tails: Array, heads: Array) -> Array:
        return np.minimum(tails, heads) * np.int64(self.nodes) + np.maximum(tails, heads)

    def is_held(self, tails: Array, heads: Array) -> Array:
        held = ~self.is_leg(tails, heads) if self.nodes > self.size else np.False_
        if len(self.held):
            held = held | np.isin(self.keys_of(tails, heads), self.held)
        return np.asarray(held)

    def uses_missing(self, tour: Array) -> bool:
        return self.missing is not None and bool(self.missing[tour, np.roll(tour, -1)].any())

    def are_alike(self, one: int, other: int) -> bool:
        """Whether two nodes have the same roads and lengths to all others."""
        if self.matrix is None:
            return max(one, other) < self.size and bool(
                (self.coordinates[one] == self.coordinates[other]).all()
            )
        tables = [self.matrix.units, *([] if self.missing is None else [self.missing])]
        return all(np.delete(table[one] == table[other], [one, other]).all() for table in tables)

    def in_travel_order(self, tour: Array) -> Array:
        """The same tour in the direction of its roads. A path starts at its first city."""
        if self.is_one_way and tour[(int(tour.argmin()) + 1) % len(tour)] != self.stops:
            tour = tour[::-1]
        if not self.is_path:
            return np.roll(
                tour,
                -int((tour == (tour[0] % self.stops if self.ends[0] is None else self.ends[0])).argmax()),
            )
        tour = np.roll(tour, -1 - int((tour == self.nodes - 1).argmax()))
        backward = not self.is_one_way and (tour[-2] == self.ends[0] or tour[0] == self.ends[1])
        return np.r_[tour[-2::-1], tour[-1]] if backward else tour

    def node_names(self, nodes: Array) -> list[object]:
        """Of the cities that some nodes stand for."""
        return self.item_names(nodes % self.stops)

    def tabulated(self, between: Callable[[Array, Array], Array]) -> Array:
        """For all pairs of nodes, a few rows at a time."""
        everyone = np.arange(self.nodes)
        strips = np.array_split(everyone[:, None], 1 + self.nodes**2 // 2**18)
        return np.concatenate([between(rows, everyone) for rows in strips])

    @cached_property
    def float_matrix(self) -> Array:
        if self.matrix is None:
            return self.tabulated(self.lengths).astype(np.float64, copy=False)
        return np.ascontiguousarray(self.matrix.units if self.exact else self.matrix.floats(), np.float64)

    @cached_property
    def has_whole_points(self) -> bool:
        """Whether the distance is Euclidean, between points with whole coordinates."""
        euclidean = self.distance is not None and self.distance.name == "euclidean"
        return euclidean and bool((self.points == np.floor(self.points)).all())

    @cached_property
    def input_error(self) -> float:
        """Scaled points have none, and each length on the sphere is widened by itself."""
        if self.before is not None and isinstance(self.matrix, BinaryFloats):
            return self.size * EPSILON  # a way is a rounded sum of roads
        if self.distance is None or self.distance.radius or self.points is not self.coordinates:
            return 0.0
        return input_error(self.points, self.distance)

    def items(self, solution: Array) -> Legs:
        return Legs(solution, self)

    def lengths(self, tails: Array, heads: Array) -> Array:
        """In units, between cities that broadcast: int64 if `exact`, and floats otherwise."""
        if self.distance is not None:
            found = self.distance.between(
                *(self.points.take(each, axis=0, mode="clip") for each in (tails, heads))
            )
            if self.is_path:
                found = np.where(np.maximum(tails, heads) == self.size, 0, found)
            return found.astype(np.int64) if self.exact else found
        assert self.matrix is not None
        return (self.matrix.units if self.exact else self.float_matrix)[tails, heads]

    def total(self, tails: Array, heads: Array) -> Fraction:
        """The length of some edges, as the user counts it."""
        if self.matrix is not None and not isinstance(self.matrix, BinaryFloats):
            return self.matrix.total((tails, heads))
        return exact_sum(self.lengths(tails, heads)[tails != heads]) * self.unit

    def fingerprint(self) -> Iterable[str | Array | Rationals]:
        yield f"{self.size} {self.distance.name if self.distance else 'matrix'}"
        yield self.names.spelled()
        yield self.coordinates + 0.0 if self.matrix is None else self.matrix
        yield self.fixed_edges
        if self.is_path or self.is_one_way or self.ends != (None, None):
            yield f"{'path' if self.is_path else 'tour'} {'one-way' if self.is_one_way else 'two-way'}"
            yield np.array([-1 if end is None else end for end in self.ends])
        if self.missing is not None:
            yield from ("missing", np.flatnonzero(self.missing))
        if len(self.held):
            yield from ("held", self.held)
        if self.ranges is not None:
            yield from ("ranges", self.ranges.keys, self.ranges.low, self.ranges.high)
