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

    def parse_solution(self, given: object) -> Solution:
        tour = read_tour(given, self.names)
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
