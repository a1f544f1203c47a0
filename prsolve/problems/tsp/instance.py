"""The TSP instance."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from prsolve.check.tsp.public import exact_sum, following_in, in_tour
from prsolve.core.distances import Distance
from prsolve.core.errors import InputError
from prsolve.core.files import PathLike, suffix_of, write_text
from prsolve.core.instance import Instance, Solution
from prsolve.core.names import Names
from prsolve.core.numbers import Array, Rationals
from prsolve.formats.geometry.matrix import BinaryFloats
from prsolve.formats.geometry.tsplib import matrix_text, points_text
from prsolve.formats.text.table import csv_text
from prsolve.formats.tour import read_tour, write_tour


@dataclass(eq=False, repr=False, kw_only=True)
class Tsp(Instance):
    """A solution lists the cities in the order visited. There is either a matrix, or points and a distance."""

    problem = "tsp"
    item_word = "city"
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

    def __repr__(self) -> str:
        return f"Tsp({self.size} cities, {self.distance.name if self.distance else 'matrix'})"

    @property
    def size(self) -> int:
        return len(self.names)

    def item_names(self, positions: Array) -> list[Any]:
        return self.names.at(positions)

    @cached_property
    def float_matrix(self) -> Array:
        assert self.matrix is not None
        return np.ascontiguousarray(self.matrix.units if self.exact else self.matrix.floats(), np.float64)

    @cached_property
    def has_whole_points(self) -> bool:
        """Whether the distance is Euclidean, between points with whole coordinates."""
        euclidean = self.distance is not None and self.distance.name == "euclidean"
        return euclidean and bool((self.points == np.floor(self.points)).all())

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

    def evaluate(self, solution: Solution) -> Fraction:
        cities = np.arange(self.size)
        if solution.dtype.kind not in "iu" or not np.array_equal(np.sort(solution), cities):
            raise InputError("a tour visits every city once")
        following = following_in(solution)
        if (missed := ~in_tour(following, *self.fixed_edges.T)).any():
            one, other = self.item_names(self.fixed_edges[missed.argmax()])
            raise InputError(f"the tour leaves out the fixed edge {one}-{other}")
        return self.total(cities, following)

    def describe(self, solution: Solution) -> list[Any]:
        return self.names.at(solution)

    def parse_solution(self, given: Any) -> Solution:
        tour = read_tour(given, self.names)
        self.evaluate(tour)
        return tour

    def write_solution(self, solution: Solution, path: PathLike) -> None:
        write_tour(path, solution, self.names)

    def write_map(self, solution: Solution, values: Array, path: PathLike) -> bool:
        if suffix_of(path) != ".tour":
            return super().write_map(solution, values, path)
        self.write_solution(solution, path)
        return True

    def write(self, path: PathLike) -> None:
        if suffix_of(path) == ".csv":
            write_text(path, self._table_text())
        elif self.distance is not None:
            write_text(path, points_text(self.coordinates, self.distance.name, self.fixed_edges))
        elif self.matrix is not None:
            write_text(path, matrix_text(self.matrix, self.fixed_edges))

    def _table_text(self) -> str:
        if len(self.fixed_edges) or (self.distance and self.distance.name != "euclidean"):
            raise InputError("a .csv file holds no fixed edges, and no distance but euclidean; write a .tsp")
        names = self.names.texts()
        if self.matrix is not None:
            rows = ([name, *self.matrix[row].texts()] for row, name in enumerate(names))
            return csv_text(["city", *names], rows)
        axes = self.coordinates.shape[1]
        titles = "xyz"[:axes] if axes <= 3 else [f"x{axis + 1}" for axis in range(axes)]
        return csv_text(
            ["name", *titles], ([name, *row] for name, row in zip(names, self.coordinates.tolist()))
        )

    def fingerprint(self) -> Iterable[str | Array | Rationals]:
        yield f"{self.size} {self.distance.name if self.distance else 'matrix'}"
        yield self.names.spelled()
        yield self.coordinates + 0.0 if self.matrix is None else self.matrix
        yield self.fixed_edges
