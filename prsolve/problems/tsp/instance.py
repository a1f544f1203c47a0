"""The TSP instance."""

from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from prsolve.check.tsp.public import TspView, following_in, in_tour, measured
from prsolve.core.errors import InputError
from prsolve.core.files import PathLike, suffix_of, write_text
from prsolve.core.instance import Instance, Solution
from prsolve.core.numbers import Array
from prsolve.formats.geometry.tsplib import matrix_text, points_text
from prsolve.formats.solutions.tours import read_tour, write_tour
from prsolve.formats.text.writing import csv_text


class Tsp(TspView, Instance):
    solution_suffixes = (".tour", ".csv", ".json", ".npy")
    map_suffixes = (".csv", ".npy", ".tour")

    def __repr__(self) -> str:
        return f"Tsp({self.size} cities, {self.distance.name if self.distance else 'matrix'})"

    @property
    def is_plain_tour(self) -> bool:
        """Whether every order of the cities is a tour, and as long as its reverse."""
        return not (self.is_path or self.is_one_way or len(self.fixed_edges)) and self.missing is None

    def evaluate(self, solution: Solution) -> Fraction:
        nodes = np.arange(self.nodes)
        if solution.dtype.kind not in "iu" or not np.array_equal(np.sort(solution), nodes):
            raise InputError("a tour visits every city once")
        following = following_in(solution)
        if (missed := ~in_tour(following, *self.fixed_edges.T)).any():
            if not self.is_leg(*(edge := self.fixed_edges[missed.argmax()])):
                raise InputError(f"the route must be the {self.input.get('route', 'tour')}")
            raise InputError("the tour leaves out the fixed edge {}-{}".format(*self.node_names(edge)))
        if self.missing is not None and self.uses_missing(solution):
            tour = self.in_travel_order(solution)
            at = int(self.missing[tour, np.roll(tour, -1)].argmax())
            raise InputError(
                "there is no road from {} to {}".format(
                    *self.node_labels(np.roll(tour, -at)[:2] % self.stops)
                )
            )
        return self.total(nodes, following)

    def route(self, solution: Solution) -> Array:
        """The cities in the order visited."""
        tour = self.in_travel_order(solution)
        return tour[tour < self.size]

    def node_labels(self, nodes: Array) -> list[object]:
        """Distinct names for the nodes, which are the cities' own where there are no others."""
        if self.nodes == self.size:
            return self.item_names(nodes)
        stops = [*self.names.texts(), "(ends)"]
        return [stops[node % self.stops] + " (exit)" * (node >= self.stops) for node in nodes.tolist()]

    def describe(self, solution: Solution) -> list[Any]:
        return self.names.at(self.route(solution))

    def remarks(self, solution: Solution, stable: Array | None) -> dict[str, object]:
        """`walk` has the places passed on the way too."""
        if self.before is None:
            return {}
        route = self.route(solution).tolist()
        walk = [route[-1] if self.is_path else route[0]]
        for start in reversed(route[:-1] if self.is_path else route):
            while walk[-1] != start:
                walk.append(int(self.before[start, walk[-1]]))
        return {"walk": self.names.at(np.array(walk[::-1]))}

    def parse_solution(self, given: object) -> Solution:
        stops = np.r_[read_tour(given, self.names), self.size : self.stops]
        tour = np.c_[stops, stops + self.stops].ravel() if self.is_one_way else stops
        self.evaluate(tour)
        return tour

    def displaced(self, sigma: float, rng: np.random.Generator) -> "Tsp":
        if self.distance is None:
            return super().displaced(sigma, rng)
        moved = self.coordinates + rng.normal(0, sigma, self.coordinates.shape)
        if self.distance.radius:
            moved[:, 0], moved[:, 1] = np.clip(moved[:, 0], -90, 90), (moved[:, 1] + 180) % 360 - 180
        return replace(self, **measured(moved, self.distance))

    def write_solution(self, solution: Solution, path: PathLike) -> None:
        write_tour(path, self.route(solution), self.names)

    def write_map(self, solution: Solution, values: Array, path: PathLike) -> bool:
        if suffix_of(path) != ".tour":
            return super().write_map(solution, values, path)
        self.write_solution(solution, path)
        return True

    def write(self, path: PathLike) -> None:
        if self.nodes > self.size or self.missing is not None or self.has_exceptions:
            raise InputError("only a round trip with plain two-way distances can be written")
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
