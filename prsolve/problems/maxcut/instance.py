"""The Max-Cut instance, which also stands for a QUBO or an Ising model."""

from fractions import Fraction
from typing import Any

import numpy as np

from prsolve.check.maxcut.public import MaxCutView
from prsolve.core.errors import InputError
from prsolve.core.files import PathLike, suffix_of, write_text
from prsolve.core.instance import Instance, Solution
from prsolve.core.numbers import Array, Rationals, decimal_text, joined, narrowed
from prsolve.formats.solutions.sides import read_sides, write_sides
from prsolve.formats.text.writing import csv_text


class MaxCut(MaxCutView, Instance):
    solution_suffixes = (".csv", ".json", ".npy")

    def __repr__(self) -> str:
        return f"MaxCut({self.problem}, {self.order} vertices, {len(self.tails)} edges)"

    @property
    def perturbs(self) -> str:
        numbers = {
            "maxcut": "every weight",
            "qubo": "every entry of Q",
            "ising": "every coupling J and field h",
        }
        held = int(self.uncertain.held.sum()) if self.has_exceptions else 0
        return numbers[self.problem] + (f" but the {held} held" if held else "")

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

    def parse_solution(self, given: object) -> Solution:
        sides = read_sides(
            given, self.names, self.item_word, self.problem == "ising" if self.rooted else None
        )
        return np.r_[sides, np.zeros(self.order - self.size, np.int64)]

    def write_solution(self, solution: Solution, path: PathLike) -> None:
        write_sides(
            path, self.values(solution), self.names, (self.item_word, "value" if self.rooted else "side")
        )

    def write(self, path: PathLike) -> None:
        """G-set or, for a model, `i j q`. Other names than 1 to n make it a CSV table."""
        if self.has_exceptions:
            raise InputError("these files cannot hold ranges or held weights")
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
