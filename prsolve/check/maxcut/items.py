"""The items of a cut. Where mirroring changes nothing they are its edges, and otherwise the model's variables."""

import numpy as np

from prsolve.check.maxcut.graph import Graph, distance
from prsolve.core.graph import components
from prsolve.core.items import Items, Name, paired
from prsolve.core.names import Names
from prsolve.core.numbers import Array


class CutItems(Items):
    """Item i is whether the vertices `tails[i]` and `heads[i]` are apart."""

    def __init__(self, sides: Array, names: Names, problem: str, tails: Array, heads: Array) -> None:
        super().__init__(sides, len(tails), names.at)
        self.problem, self.tails, self.heads = problem, tails, heads
        self.loss_words = {
            "maxcut": ("below the best cut", "weights"),
            "ising": ("worse than the best state", "coefficients"),
            "qubo": ("worse than the best solution", "entries of Q"),
        }[problem]

    def values(self, solution: Array) -> Array:
        return solution[self.tails] != solution[self.heads]


class Variables(CutItems):
    words = ("variable", "variables")
    stable_means = "keep their value in every optimum"

    def __init__(self, sides: Array, names: Names, problem: str) -> None:
        super().__init__(sides, names, problem, np.arange(len(names)), np.full(len(names), len(names)))

    def labels(self, solution: Array, positions: Array) -> list[object]:
        apart = self.values(solution)[positions].astype(np.int64)
        return (1 - 2 * apart if self.problem == "ising" else apart).tolist()


class Edges(CutItems):
    """The weak verdict still counts the vertices that move."""

    words = ("edge", "edges")
    columns = ("source", "target")

    def __init__(self, sides: Array, names: Names, problem: str, skeleton: Graph) -> None:
        super().__init__(sides, names, problem, skeleton.tails, skeleton.heads)
        self._skeleton = skeleton
        self._states = ("uncut", "cut") if problem == "maxcut" else ("aligned", "opposite")
        self.stable_means = f"are {self._states[problem == 'maxcut']} in every optimum or in none"

    def names(self, positions: Array) -> list[Name]:
        return paired(self._names(self.tails[positions]), self._names(self.heads[positions]))

    def labels(self, solution: Array, positions: Array) -> list[object]:
        return [self._states[apart] for apart in self.values(solution)[positions].tolist()]

    def moves(self, other: Array) -> int:
        return distance(self._skeleton, self.solution, other, False)

    def most_moves(self, stable: Array) -> int:
        """In each component, at most half of the vertices move, and none of its largest rigid part."""
        size = self._skeleton.size
        roots = components(size, self.tails, self.heads)
        parts = np.bincount(components(size, self.tails[stable], self.heads[stable]), minlength=size)
        largest, sizes = np.zeros(size, np.int64), np.bincount(roots, minlength=size)
        np.maximum.at(largest, roots, parts)
        return int(np.minimum(sizes - largest, sizes // 2).sum())
