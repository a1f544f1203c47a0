"""The TSP instance, as its checker sees it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from prsolve.check.rounding import exact_sum, input_error
from prsolve.check.tsp.legs import Legs
from prsolve.core.distances import Distance
from prsolve.core.instance import View
from prsolve.core.names import Names
from prsolve.core.numbers import Array, Rationals
from prsolve.formats.geometry.matrix import BinaryFloats


@dataclass(eq=False, repr=False, kw_only=True)
class TspView(View):
    """A solution lists the cities in the order visited. There is either a matrix, or points and a distance."""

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

    @cached_property
    def float_matrix(self) -> Array:
        assert self.matrix is not None
        return np.ascontiguousarray(self.matrix.units if self.exact else self.matrix.floats(), np.float64)

    @cached_property
    def has_whole_points(self) -> bool:
        """Whether the distance is Euclidean, between points with whole coordinates."""
        euclidean = self.distance is not None and self.distance.name == "euclidean"
        return euclidean and bool((self.points == np.floor(self.points)).all())

    @cached_property
    def input_error(self) -> float:
        """Scaled points have none, and each length on the sphere is widened by itself."""
        if self.distance is None or self.distance.radius or self.points is not self.coordinates:
            return 0.0
        return input_error(self.points, self.distance)

    def items(self, solution: Array) -> Legs:
        return Legs(solution, self.item_names)

    def lengths(self, tails: Array, heads: Array) -> Array:
        """In units, between cities that broadcast: int64 if `exact`, and floats otherwise."""
        if self.distance is not None:
            found = self.distance.between(self.points.take(tails, axis=0), self.points.take(heads, axis=0))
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
