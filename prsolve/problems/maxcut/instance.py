"""The Max-Cut instance, which also stands for a QUBO or an Ising model."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from prsolve.check.maxcut.public import Graph
from prsolve.core.errors import InputError
from prsolve.core.files import PathLike, suffix_of, write_array, write_text
from prsolve.core.instance import Instance, Solution
from prsolve.core.names import Names
from prsolve.core.numbers import Array, Rationals, decimal_text, fraction, joined, narrowed
from prsolve.formats.pairs import read_pairs, stored_solution, write_pairs
from prsolve.formats.source import Source
from prsolve.formats.text.table import csv_text


@dataclass(eq=False, repr=False)
class MaxCut(Instance):
    """A solution puts each vertex on side 0 or 1. Edges have tail < head, are sorted, and never weigh 0.

    A QUBO or an Ising model has one more vertex, the root, at the end: a variable is 0, or a spin +1, when
    it is on the root's side. Solvers always maximise the cut; `objective` turns it into the user's value.
    """

    names: Names
    tails: Array
    heads: Array
    weights: Rationals
    problem: str = "maxcut"
    maximize: bool = True
    offset: Fraction = Fraction(0)
    input: dict[str, Any] = field(default_factory=dict)
    reading: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.tolerance = self.weights.tolerance
        self.item_word = "variable" if self.rooted else "vertex"

    def __repr__(self) -> str:
        return f"MaxCut({self.problem}, {self.order} vertices, {len(self.tails)} edges)"

    @property
    def rooted(self) -> bool:
        return self.problem != "maxcut"

    @property
    def size(self) -> int:
        return len(self.names)

    @property
    def order(self) -> int:
        """The number of vertices, the root included."""
        return self.size + self.rooted

    def item_names(self, positions: Array) -> list[Any]:
        return self.names.at(positions)

    @cached_property
    def graph(self) -> Graph:
        """The exact weights, counted in their own unit."""
        return Graph(self.order, self.tails, self.heads, self.weights.units)

    def objective(self, cut: Fraction | int) -> Fraction:
        """The user's value for a cut of `graph`."""
        return self.offset + cut * self.weights.unit * (1 if self.maximize else -1)

    def evaluate(self, solution: Solution) -> Fraction:
        if solution.shape != (self.order,) or solution.dtype.kind not in "iu":
            raise InputError("a solution needs one whole-numbered side per vertex")
        if not 0 <= solution.min() <= solution.max() <= 1:
            raise InputError("a side must be 0 or 1")
        return self.objective(self.graph.value(solution))

    def values(self, solution: Solution) -> Array:
        """Each item's side, 0/1 value or spin."""
        sides = (solution[:-1] ^ solution[-1] if self.rooted else solution).astype(np.int64)
        return 1 - 2 * sides if self.problem == "ising" else sides

    def describe(self, solution: Solution) -> dict[Any, int]:
        return dict(zip(self.names.all(), self.values(solution).tolist()))

    def parse_solution(self, given: Any) -> Solution:
        source = Source(stored_solution(given))
        if source.array is not None or (source.is_file and source.table.width == 1):
            listed = source.table.floats([0]) if source.array is None else source.array
            if listed.size != self.size:
                raise source.error(None, f"it holds {listed.size} values, and {self.size} are needed")
            positions, labels = list(range(self.size)), listed.ravel().tolist()
            fault: Any = lambda _, cause: source.error(None, cause)  # noqa: E731
        else:
            pairs = read_pairs(given, self.names, self.item_word)
            positions, labels, fault = pairs.positions, pairs.labels, pairs.fault
        numbers = {text: _number(text) for text in set(map(str, labels))}
        spins = self.problem == "ising" or (not self.rooted and -1 in numbers.values())
        side_of: dict[Any, int] = {1: 0, -1: 1} if spins else {0: 0, 1: 1}
        sides = [side_of.get(numbers[str(label)], -1) for label in labels]
        if -1 in sides:
            row = sides.index(-1)
            raise fault(row, f"a value must be {'-1' if spins else '0'} or 1, not {str(labels[row])!r}")
        solution = np.r_[np.full(self.size, -1), np.zeros(self.order - self.size, np.int64)]
        solution[positions] = sides
        if solution.min() < 0:
            missing = self.names[int(solution.argmin())]
            raise source.error(None, f"the solution gives the {self.item_word} {missing} no value")
        return solution

    def write_solution(self, solution: Solution, path: PathLike) -> None:
        if suffix_of(path) == ".npy":
            write_array(path, self.values(solution))
        else:
            write_pairs(path, self.describe(solution), (self.item_word, "value" if self.rooted else "side"))

    def write(self, path: PathLike) -> None:
        """G-set or, for a model, `i j q`. Other names than 1 to n make it a CSV table."""
        tails, heads, weights, offset = self.terms()
        names = self.names.texts()
        numbered = names == list(map(str, range(1, self.size + 1))) and suffix_of(path) != ".csv"
        lines = [f"# vartype={'SPIN' if self.problem == 'ising' else 'BINARY'}\n"] * self.rooted
        lines += [f"# offset={decimal_text(offset)}\n"] * bool(offset)
        rows = [(names[u], names[v], w) for u, v, w in zip(tails.tolist(), heads.tolist(), weights.texts())]
        if numbered and rows:
            lines += [f"{self.size} {len(rows)}\n", *(" ".join(row) + "\n" for row in rows)]
        else:
            isolated = np.setdiff1d(np.arange(self.size), np.r_[tails, heads]).tolist()
            rows += [(names[vertex], names[vertex], "0") for vertex in isolated]
            lines.append(csv_text(("source", "target", "weight"), rows, guarded=False))
        write_text(path, "".join(lines))

    def terms(self) -> tuple[Array, Array, Rationals, Fraction]:
        """The coefficients in the user's terms, linear ones as loops, and the constant."""
        if not self.rooted:
            return self.tails, self.heads, self.weights, self.offset
        costs = Rationals(self.weights.units * (1 if self.maximize else -1), self.weights.unit)
        linear = self.heads == self.size
        if self.problem == "ising":
            heads = np.where(linear, self.tails, self.heads)
            return self.tails, heads, Rationals(-costs.units, costs.unit / 2), self.offset + costs.total() / 2
        degrees = np.zeros(self.order, object)
        np.add.at(degrees, np.r_[self.tails, self.heads], np.tile(costs.units.astype(object), 2))
        pairs = Rationals(-costs.units[~linear], 2 * costs.unit)
        singles, pairs = joined(Rationals(narrowed(degrees[:-1]), costs.unit), pairs)
        tails, heads = (np.r_[np.arange(self.size), end[~linear]] for end in (self.tails, self.heads))
        return tails, heads, Rationals(np.r_[singles.units, pairs.units], pairs.unit), self.offset

    @property
    def certificate_room(self) -> int:
        return 2**27 + 400 * len(self.tails)

    def fingerprint(self) -> Iterable[str | Array | Rationals]:
        yield f"{self.size} {'max' if self.maximize else 'min'} {self.offset}"
        yield from (self.names.spelled(), self.tails, self.heads, self.weights)


def _number(text: str) -> Fraction | None:
    try:
        return fraction({"true": "1", "false": "0"}.get(text.lower(), text))
    except InputError:
        return None
