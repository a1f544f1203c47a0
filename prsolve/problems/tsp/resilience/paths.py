"""Shortest paths in a diagram that holds every possible optimum. Each is the exact optimum of its scenario."""

import numpy as np

from prsolve.check.tsp.public import CEILING, FAR, Diagram
from prsolve.core.numbers import Array
from prsolve.kernels.jit import kernel
from prsolve.problems.tsp.relaxations.separation import Support
from prsolve.problems.tsp.relaxations.tour_lp import tour_in


class Paths:
    """Sets of edges are masks, which like all costs have a last entry for no edge."""

    def __init__(self, diagram: Diagram, low: Array, high: Array) -> None:
        """`low` and `high` are rounded inward."""
        layers = diagram.layers
        starts = np.cumsum([0, 1, *(layer.targets.max() + 1 for layer in layers)])
        rows = (
            np.c_[
                layer.sources + starts[level], layer.targets + starts[level + 1], layer.edges[layer.choices]
            ]
            for level, layer in enumerate(layers)
        )
        self._arcs, self._nodes = np.concatenate([each.astype(np.int32) for each in rows]), int(starts[-1])
        self.tails, self.heads, self.size = diagram.tails, diagram.heads, len(layers)
        self.low, self.high = low, high

    def shortest(self, costs: Array) -> Array:
        used = np.zeros(len(costs), bool)
        _shortest(self._arcs, costs, np.full(self._nodes, FAR), np.empty(self._nodes, np.int64), used)
        used[-1] = False
        return used

    def tour(self, used: Array) -> Array:
        tour = tour_in(Support(self.size, self.tails, self.heads, used[:-1].astype(np.float64)))
        assert tour is not None
        return tour

    def settled(self, used: Array) -> tuple[Array, bool]:
        """The shortest tour in the best scenario of another, and whether that one is as short."""
        costs = np.where(used, self.low, self.high)
        winner = self.shortest(costs)
        return winner, bool(costs[used].sum() <= costs[winner].sum())

    def possible_optimum(self, edge: int, wanted: bool, tries: int, rng: np.random.Generator) -> Array | None:
        """One with or without an edge. Each try answers a random mixture of the tours that beat the earlier ones."""
        shares, beaten = rng.random(len(self.low)), set()
        for _ in range(tries):
            costs = self.low + ((self.high - self.low) * shares).astype(np.int64)
            costs[edge] += -CEILING if wanted else CEILING
            used = self.shortest(costs)
            if used[edge] != wanted:
                return None
            repeated = used.tobytes() in beaten
            beaten.add(used.tobytes())
            winner, stands = self.settled(used)
            while not stands and winner[edge] == wanted and winner.tobytes() not in beaten:
                beaten.add((used := winner).tobytes())
                winner, stands = self.settled(used)
            if stands:
                return used
            step = rng.uniform(0.2, 1)
            shares = (rng.random(len(shares)) if repeated else shares) * (1 - step) + step * winner
        return None


@kernel
def _shortest(arcs: Array, costs: Array, distances: Array, via: Array, used: Array) -> None:
    distances[0] = 0
    for arc in range(len(arcs)):
        reached = distances[arcs[arc, 0]] + costs[arcs[arc, 2]] + costs[arcs[arc, 3]]
        if reached < distances[arcs[arc, 1]]:
            distances[arcs[arc, 1]], via[arcs[arc, 1]] = reached, arc
    node = len(distances) - 1
    while node:
        arc = via[node]
        used[arcs[arc, 2]] = used[arcs[arc, 3]] = True
        node = arcs[arc, 0]
