"""The legs of a tour as items."""

from collections.abc import Callable, Sequence

import numpy as np

from prsolve.core.items import Items, Name
from prsolve.core.numbers import Array


class Legs(Items):
    """Leg i joins the cities at the positions i and i + 1 of the tour. Its value is 1 in a tour that has it."""

    words = ("leg", "legs")
    columns = ("from", "to")
    stable_means = "are in every optimal tour"
    loss_words = ("longer than the best tour", "distances")

    def __init__(self, tour: Array, city_names: Callable[[Array], Sequence[Name]]) -> None:
        super().__init__(tour, len(tour), city_names)
        self.tails, self.heads = tour, np.roll(tour, -1)

    def names(self, positions: Array) -> list[Name]:
        return self._pairs(self.tails[positions], self.heads[positions])

    def _pairs(self, tails: Array, heads: Array) -> list[Name]:
        return list(map(list, zip(self._names(tails), self._names(heads))))  # type: ignore[arg-type]

    def values(self, solution: Array) -> Array:
        following = np.empty(len(solution), np.int64)
        following[solution] = np.roll(solution, -1)
        return (following[self.tails] == self.heads) | (following[self.heads] == self.tails)

    def labels(self, solution: Array, positions: Array) -> list[object]:
        """Each leg's place in the tour, from 1."""
        return (positions + 1).tolist()

    def replacements(self, other: Array, positions: Array) -> list[object]:
        """The other tour's new legs at the two ends of each leg."""
        new = ~Legs(other, self._names).values(self.solution)
        place = np.argsort(other)
        found: list[object] = []
        for ends in zip(self.tails[positions].tolist(), self.heads[positions].tolist()):
            legs = np.array([(place[city] - back) % len(other) for city in ends for back in (0, 1)])
            legs = legs[new[legs]]
            found.append(self._pairs(other[legs], other[(legs + 1) % len(other)]))
        return found
