"""The legs of a tour as items."""

from typing import Protocol

import numpy as np

from prsolve.core.items import Items, Name, paired
from prsolve.core.numbers import Array


class Route(Protocol):
    """How the nodes of a tour stand for cities."""

    @property
    def is_path(self) -> bool: ...
    def in_travel_order(self, tour: Array) -> Array: ...
    def is_leg(self, tails: Array, heads: Array) -> Array: ...
    def node_names(self, nodes: Array) -> list[Name]: ...


class Legs(Items):
    """Leg i leaves the i-th city of the route. Its value is 1 in a route that has it."""

    words = ("leg", "legs")
    columns = ("from", "to")
    stable_means = "are in every optimal tour"
    loss_words = ("longer than the best tour", "distances")

    def __init__(self, tour: Array, route: Route) -> None:
        tails = route.in_travel_order(tour)
        real = route.is_leg(tails, heads := np.roll(tails, -1))
        self.tails, self.heads, self._route = tails[real], heads[real], route
        super().__init__(tour, len(self.tails), route.node_names)
        if route.is_path:
            self.stable_means = "are in every optimal path"
            self.loss_words = ("longer than the best path", "distances")

    def names(self, positions: Array) -> list[Name]:
        return paired(self._names(self.tails[positions]), self._names(self.heads[positions]))

    def values(self, solution: Array) -> Array:
        following = np.empty(len(solution), np.int64)
        following[solution] = np.roll(solution, -1)
        return (following[self.tails] == self.heads) | (following[self.heads] == self.tails)

    def labels(self, solution: Array, positions: Array) -> list[object]:
        """Each leg's place in the tour, from 1."""
        return (positions + 1).tolist()

    def replacements(self, other: Array, positions: Array) -> list[object]:
        """The other tour's new legs at the two ends of each leg."""
        theirs = Legs(other, self._route)
        at: dict[int, list[int]] = {}
        for leg in np.flatnonzero(~theirs.values(self.solution)).tolist():
            for node in (theirs.tails[leg], theirs.heads[leg]):
                at.setdefault(int(node), []).append(leg)
        ends = zip(self.tails[positions].tolist(), self.heads[positions].tolist())
        return [theirs.names(np.array(at.get(tail, []) + at.get(head, []), np.int64)) for tail, head in ends]
