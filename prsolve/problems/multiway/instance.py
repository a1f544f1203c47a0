"""The multiway cut instance."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import numpy as np

from prsolve.core.errors import InputError
from prsolve.core.files import PathLike, suffix_of, write_array, write_text
from prsolve.core.instance import Instance, Solution
from prsolve.core.names import Names
from prsolve.core.numbers import Array, Rationals
from prsolve.formats.graphs.steinlib import steinlib_text
from prsolve.formats.pairs import read_pairs, write_pairs
from prsolve.formats.source import Source

FREE = -1


@dataclass(eq=False, repr=False)
class MultiwayCut(Instance):
    """A solution gives each vertex a label from 0 to k - 1.

    The vertices are the user's, less the components without a terminal. A Potts model adds one per label
    at the end, and its unary costs are the edges to those.
    """

    problem = "multiway"
    names: Names
    kept: Array
    """Where each vertex stands among the user's names."""
    labels: list[Any]
    pinned: Array
    """Each terminal's or seed's label, and FREE for the other vertices."""
    tails: Array
    heads: Array
    weights: Rationals
    low: Rationals
    high: Rationals
    """Each weight's interval before γ stretches it; the weight itself unless the user gave one."""
    held: Array
    """The edges that γ leaves alone."""
    shape: tuple[int, ...]
    """How the user's vertices are laid out: a list, or a grid."""
    offset: Fraction = Fraction(0)
    perturbs: str = "every edge weight"
    input: dict[str, Any] = field(default_factory=dict)
    resolved_options: dict[str, Any] = field(default_factory=dict)
    picture: Any = None
    """The `Picture`, if the vertices are pixels."""

    def __post_init__(self) -> None:
        self.tolerance = self.weights.tolerance
        self.default_gamma = Fraction(1) if self.has_intervals else None

    def __repr__(self) -> str:
        return f"MultiwayCut({len(self.names)} vertices, {len(self.tails)} edges, {self.k} labels)"

    @property
    def k(self) -> int:
        return len(self.labels)

    @property
    def size(self) -> int:
        return len(self.kept)

    @property
    def has_intervals(self) -> bool:
        return self.low is not self.high

    def item_names(self, positions: Array) -> list[Any]:
        return self.names.at(self.kept[positions])

    def vertex_names(self, vertices: Array) -> list[Any]:
        """Like `item_names`, with a Potts model's added vertices too."""
        own = iter(self.item_names(vertices[vertices < self.size]))
        return [
            next(own) if v < self.size else f"label {self.labels[v - self.size]}" for v in vertices.tolist()
        ]

    def cut(self, solution: Solution) -> Array:
        return solution[self.tails] != solution[self.heads]

    def evaluate(self, solution: Solution) -> Fraction:
        if solution.shape != self.pinned.shape or solution.dtype.kind not in "iu":
            raise InputError("a solution needs one whole-numbered label per vertex")
        if not 0 <= solution.min() <= solution.max() < self.k:
            raise InputError("a label is out of range")
        if (moved := (self.pinned != FREE) & (solution != self.pinned)).any():
            vertex = moved.argmax()
            name, label = self.vertex_names(np.array([vertex]))[0], self.labels[self.pinned[vertex]]
            raise InputError(f"the terminal {name} must keep the label {label}")
        return self.weights.total(self.cut(solution)) + self.offset

    def spread(self, values: Array, fill: float) -> Array:
        """A value per item as an array over all the user's vertices, in their shape."""
        full = np.full(len(self.names), fill, values.dtype)
        full[self.kept] = values[: self.size]
        return full.reshape(self.shape)

    def describe(self, solution: Solution) -> dict[Any, Any]:
        labels = [*self.labels, None]
        return dict(
            zip(self.names.all(), map(labels.__getitem__, self.spread(solution, -1).ravel().tolist()))
        )

    def parse_solution(self, given: Any) -> Solution:
        number = {str(label): position for position, label in enumerate(self.labels)}
        full = np.full(len(self.names), FREE)
        if (array := self._label_array(given)) is not None:
            distinct, positions = np.unique(array, return_inverse=True)
            full = np.array([number.get(str(label), FREE) for label in distinct.tolist()])[positions]
        else:
            pairs = read_pairs(given, self.names)
            for row, (position, label) in enumerate(zip(pairs.positions, pairs.labels)):
                if label not in (None, "") and str(label) not in number:
                    raise pairs.fault(row, f"{str(label)!r} is not the name of a terminal or a label")
                full[position] = number.get(str(label), FREE)
        solution = np.r_[full[self.kept], self.pinned[self.size :]]
        solution = np.where(solution == FREE, self.pinned, solution)
        if (missing := np.flatnonzero(solution == FREE)).size:
            raise InputError(
                f"the solution gives the vertex {self.item_names(missing[:1])[0]} no known label"
            )
        self.evaluate(solution)
        return solution

    def _label_array(self, given: Any) -> Array | None:
        source = Source(given)
        array = source.array if self.picture is None else self.picture.labels_in(source, self.labels)
        if array is not None and array.size != len(self.names):
            raise source.error(None, f"it holds {array.size} labels for {len(self.names)} vertices")
        return None if array is None else array.ravel()

    def check_output(self, path: PathLike) -> None:
        if self.picture is None or not self.picture.can_write(path):
            super().check_output(path)

    def write_solution(self, solution: Solution, path: PathLike) -> None:
        if suffix_of(path) == ".npy":
            numbered = all(str(label).isdecimal() for label in self.labels)
            names = np.array([*map(int, self.labels), -1] if numbered else [*map(str, self.labels), ""])
            write_array(path, names[self.spread(solution, -1)])
        elif self.picture is not None and self.picture.can_write(path):
            self.picture.write_labels(self.spread(solution, -1), path)
        else:
            write_pairs(path, self.describe(solution), ("vertex", "label"))

    def write_map(self, solution: Solution, values: Array, path: PathLike) -> bool:
        if self.picture is None or not self.picture.can_write(path):
            return super().write_map(solution, self.spread(values, 0), path)
        self.write_solution(solution, path)
        return True

    def write(self, path: PathLike) -> None:
        terminals = np.flatnonzero(self.pinned != FREE)
        if len(terminals) != self.k or self.held.any() or self.has_intervals or len(self.pinned) > self.size:
            raise InputError("SteinLib files cannot hold seeds, held weights, intervals or Potts models")
        terminals = self.kept[terminals[np.argsort(self.pinned[terminals])]]
        ends = self.kept[self.tails], self.kept[self.heads]
        write_text(path, steinlib_text(len(self.names), *ends, self.weights, terminals))

    def self_contained(self) -> dict[str, Any]:
        return self.resolved_options

    @property
    def certificate_room(self) -> int:
        return min(10_000 * self.k * len(self.tails), 2**29) + 200 * self.k * (len(self.tails) + self.size)

    def fingerprint(self) -> Iterable[str | Array | Rationals]:
        yield from (f"{len(self.names)} {self.k} {self.offset}", self.names.spelled(), self.kept)
        yield from (self.pinned, self.tails, self.heads, self.weights, np.flatnonzero(self.held))
        if self.has_intervals:
            yield from (self.low, self.high)
