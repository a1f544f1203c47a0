"""A plugin with a solver for multiway cut, and a new problem: minimum vertex cover."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Any

import numpy as np

from prsolve import InputError, Instance
from prsolve.core.data import GraphData, Reading
from prsolve.core.files import PathLike, write_text
from prsolve.core.numbers import Array
from prsolve.core.plugins import Problem
from prsolve.core.solver import Outcome, Run, solver
from prsolve.formats.source import Source


@solver("one-label", ("multiway",), "heuristic")
def one_label(instance: Any, run: Run, *, label: int = 0) -> Outcome:
    """Give every free vertex the same label."""
    return Outcome(np.where(instance.pinned >= 0, instance.pinned, label))


class Cover(Instance):
    """A solution has a 1 for each chosen vertex."""

    problem = "cover"

    def __init__(self, graph: GraphData, reading: Reading) -> None:
        self.names, self.tails, self.heads = graph.names, graph.tails, graph.heads
        self.input = {"vertices": len(self.names), "edges": len(self.tails)}

    @property
    def size(self) -> int:
        return len(self.names)

    def item_names(self, positions: Array) -> list[Any]:
        return self.names.at(positions)

    def evaluate(self, solution: Array) -> Fraction:
        if not (solution[self.tails] | solution[self.heads]).all():
            raise InputError("an edge is not covered")
        return Fraction(np.count_nonzero(solution))

    def describe(self, solution: Array) -> list[Any]:
        return self.item_names(np.flatnonzero(solution))

    def parse_solution(self, given: Any) -> Array:
        source = Source(given)
        chosen = self.names.positions(source.text.split() if source.is_file else given, "the vertex")
        return np.isin(np.arange(self.size), chosen).astype(int)

    def write_solution(self, solution: Array, path: PathLike) -> None:
        write_text(path, "".join(f"{name}\n" for name in self.describe(solution)))

    def fingerprint(self) -> Iterable[str | Array]:
        return self.names.spelled(), self.tails, self.heads


COVER = Problem("cover", family="cover", accepts=("graph",), options=(), build="prsolve_example:Cover")


@solver("auto", ("cover",), "heuristic")
def matching(instance: Cover, run: Run) -> Outcome:
    """Take both ends of a maximal matching, then drop the spare ones. The matching's size is a bound."""
    chosen, matched = np.zeros(instance.size, int), 0
    for tail, head in zip(instance.tails, instance.heads):
        if not chosen[tail] and not chosen[head]:
            chosen[[tail, head]], matched = 1, matched + 1
    for vertex in np.flatnonzero(chosen)[::-1]:
        chosen[vertex] = 0
        chosen[vertex] = not (chosen[instance.tails] | chosen[instance.heads]).all()
    return Outcome(chosen, bound=Fraction(matched))
