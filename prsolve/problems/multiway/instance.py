"""The multiway cut instance."""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from prsolve.check.multiway.public import FREE, MultiwayView
from prsolve.core.errors import InputError
from prsolve.core.files import PathLike, write_text
from prsolve.core.instance import Instance, Solution
from prsolve.core.numbers import Array
from prsolve.core.result import Record
from prsolve.formats.graphs.steinlib import steinlib_text
from prsolve.formats.solutions.labellings import label_array, labels_by_name, read_labelling, write_labelling


class MultiwayCut(MultiwayView, Instance):
    solution_suffixes = (".csv", ".json", ".npy")

    def __repr__(self) -> str:
        return f"MultiwayCut({len(self.names)} vertices, {len(self.tails)} edges, {self.k} labels)"

    def vertex_names(self, vertices: Array) -> list[object]:
        """Like `item_names`, with a Potts model's added vertices too."""
        own = iter(self.item_names(vertices[vertices < self.size]))
        return [
            next(own) if v < self.size else f"label {self.labels[v - self.size]}" for v in vertices.tolist()
        ]

    def evaluate(self, solution: Solution) -> Fraction:
        if solution.shape != self.pinned.shape or solution.dtype.kind not in "iu":
            raise InputError("a solution needs one whole-numbered label per vertex")
        if not 0 <= solution.min() <= solution.max() < self.k:
            raise InputError("a label is out of range")
        if (moved := (self.pinned != FREE) & (solution != self.pinned)).any():
            vertex = moved.argmax()
            name, label = self.vertex_names(np.array([vertex]))[0], self.labels[self.pinned[vertex]]
            raise InputError(f"the terminal {name} must keep the label {label}")
        if self.is_barred(solution):
            raise InputError("a vertex has a label whose cost is infinite")
        return self.weights.total(self.cut(solution)) + self.offset

    def spread(self, values: Array, fill: float) -> Array:
        """A value per item as an array over all the user's vertices, in their shape."""
        full = np.full(len(self.names), fill, values.dtype)
        full[self.kept] = values[: self.size]
        return (full if self.leaders is None else full[self.leaders]).reshape(self.shape)

    def describe(self, solution: Solution) -> dict[Any, Any]:
        return labels_by_name(self.spread(solution, -1), self.names, self.labels)

    def label_array(self, solution: Solution) -> Array:
        return label_array(self.spread(solution, -1), self.labels)

    def remarks(self, solution: Solution, stable: Array | None) -> dict[str, object]:
        """Each label's area or volume in a picture, and the labels that have hardly grown."""
        if self.picture is None:
            return {}
        labels, cell = solution[: self.size], math.prod(self.picture.spacing or [1])
        counts, pinned = np.bincount(labels, minlength=self.k), self.pinned[: self.size]
        sizes = [Record(label=label, size=count * cell) for label, count in zip(self.labels, counts.tolist())]
        if stable is not None:
            sure = np.bincount(labels[stable | (pinned != FREE)], minlength=self.k)
            for size, count in zip(sizes, sure.tolist()):
                size.update(least=count * cell, greatest=(count + self.size - int(sure.sum())) * cell)
        seeds = np.bincount(pinned[pinned != FREE], minlength=self.k)
        stunted = [
            self.labels[each]
            for each in np.flatnonzero((counts < 3 * seeds) & (20 * self.k * counts < self.size))
        ]
        return {"sizes": sizes, **({"hardly_grown": stunted} if stunted else {})}

    def parse_solution(self, given: object) -> Solution:
        full = read_labelling(given, self.names, self.labels, self.picture)
        solution = np.r_[full[self.kept], self.pinned[self.size :]]
        solution = np.where(solution == FREE, self.pinned, solution)
        if (missing := np.flatnonzero(solution == FREE)).size:
            raise InputError(
                f"the solution gives the vertex {self.item_names(missing[:1])[0]} no known label"
            )
        self.evaluate(solution)
        return solution

    def check_output(self, path: PathLike, per_item: bool = False) -> None:
        if self.picture is None or not self.picture.can_write(path):
            super().check_output(path, per_item)

    def write_solution(self, solution: Solution, path: PathLike) -> None:
        write_labelling(path, self.spread(solution, -1), self.names, self.labels, self.picture)

    def write_map(self, solution: Solution, values: Array, path: PathLike) -> bool:
        if self.picture is None or not self.picture.can_write(path):
            return super().write_map(solution, self.spread(values, 0), path)
        self.write_solution(solution, path)
        return True

    def write(self, path: PathLike) -> None:
        terminals = np.flatnonzero(self.pinned != FREE)
        plain = not (self.held.any() or self.has_ranges) and self.leaders is None
        if len(terminals) != self.k or not plain or len(self.pinned) > self.size:
            raise InputError(
                "SteinLib files cannot hold seeds, held or infinite weights, intervals or Potts models"
            )
        terminals = self.kept[terminals[np.argsort(self.pinned[terminals])]]
        ends = self.kept[self.tails], self.kept[self.heads]
        write_text(path, steinlib_text(len(self.names), *ends, self.weights, terminals))
