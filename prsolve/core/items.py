"""What a core is about: vertices, edges, legs, points, sites or variables."""

from collections.abc import Callable, Hashable, Sequence

import numpy as np

from prsolve.core.numbers import Array

Name = Hashable | list[Hashable]
"""An edge or a leg is a list of two names."""


def paired(ones: Sequence[Name], others: Sequence[Name]) -> list[Name]:
    return list(map(list, zip(ones, others)))  # type: ignore[arg-type]


class Items:
    """The decisions that make up one solution S. Unless a family overrides it, they are the first entries of S.

    Two solutions that agree on all `count` items are the same solution. A problem with sites numbers them after
    its items: they can be stable or fragile too, but play no part in a verdict.
    """

    words = ("vertex", "vertices")
    columns: tuple[str, ...] = ()
    """The titles of a name's parts in a table, if a name is a pair."""
    stable_means = "keep their label in every optimum"
    """It follows "83 of 100 vertices" in the summary."""
    loss_words = ("worse than the best solution", "weights")
    """They follow "At most 0.9%" and "whatever the"."""
    sites = 0

    def __init__(self, solution: Array, count: int, names: Callable[[Array], Sequence[Name]]) -> None:
        self.solution, self.count, self._names = solution, count, names

    @property
    def total(self) -> int:
        return self.count + self.sites

    def names(self, positions: Array) -> list[Name]:
        return list(self._names(positions))

    def values(self, solution: Array) -> Array:
        """Each item's value in any solution, comparable with its value in S. An open site has 1, a closed one 0."""
        return solution[: self.count]

    def changed(self, other: Array) -> Array:
        return np.asarray(self.values(other) != self.values(self.solution))

    def kept(self, other: Array) -> Array:
        """The items that keep their value, in whichever way the other solution is written."""
        return ~self.changed(other)

    def distinct(self, solutions: Array) -> Array:
        """One row for each solution that has several ways to be written, with different values."""
        return solutions

    def labels(self, solution: Array, positions: Array) -> list[object]:
        """The values of some items in the user's terms."""
        return self.values(solution)[positions].tolist()

    def replacements(self, other: Array, positions: Array) -> list[object]:
        """What takes the place of some items that another solution changes."""
        return self.labels(other, positions)

    def moves(self, other: Array) -> int:
        """How far another solution is from S, in the units of `--weak`."""
        return int(self.changed(other)[: self.count].sum())

    def most_moves(self, stable: Array) -> int:
        """How far apart two solutions can be that agree on the stable items."""
        return self.count - int(stable[: self.count].sum())
