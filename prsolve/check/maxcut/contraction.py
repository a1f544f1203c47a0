"""The classes of vertices that every possible optimum moves together, and the range of each gain between them.

All is seen from S: a cut of these graphs is a set of classes that change sides, and its weight is what that gains.
"""

from dataclasses import dataclass, replace

import numpy as np

from prsolve.check.maxcut.graph import Graph, merged
from prsolve.check.maxcut.terms import Terms
from prsolve.core.graph import components
from prsolve.core.numbers import Array, narrowed


@dataclass(frozen=True, eq=False)
class Contraction:
    terms: Terms
    sides: Array
    low: Array
    high: Array
    classes: Array
    """For each vertex. They are numbered in the order of their least vertices."""
    size: int
    tails: Array
    heads: Array
    gains: Array
    """Two rows: the least and the most that changing each edge gains."""

    @classmethod
    def of(cls, terms: Terms, sides: Array, low: Array, high: Array) -> "Contraction":
        (tails, heads, one), other = terms.spread(low), terms.spread(high)[2]
        gains = np.where(sides[tails] != sides[heads], -1, 1) * np.stack([one, other])
        vertices = np.arange(terms.order)
        apart = cls(
            terms, sides, low, high, vertices, terms.order, tails, heads, narrowed(np.sort(gains, axis=0))
        )
        return apart.tied(vertices[:0], vertices[:0])

    def tied(self, ones: Array, others: Array) -> "Contraction":
        """With these pairs of classes joined."""
        least, renamed = np.unique(components(self.size, ones, others), return_inverse=True)
        tails, heads, size = renamed[self.tails], renamed[self.heads], len(least)
        apart = tails != heads
        keys = (np.minimum(tails, heads) * size + np.maximum(tails, heads))[apart]
        keys, edges = np.unique(keys, return_inverse=True)
        gains = np.zeros((2, len(keys)), self.gains.dtype)
        for total, row in zip(gains, self.gains):
            np.add.at(total, edges, row[apart])
        tails, heads = np.divmod(keys, size)
        return replace(self, classes=renamed[self.classes], size=size, tails=tails, heads=heads, gains=gains)

    def closed(self, rounds: int = 100) -> "Contraction":
        """Join the ends of each edge that always loses more than all the others at one of its ends can gain back.

        A cut that changed it would gain by flipping that end (Lange, Andres and Swoboda, 2019).
        """
        contraction = self
        for _ in range(rounds):
            tails, heads, (least, most) = contraction.tails, contraction.heads, contraction.gains
            reach = np.maximum(np.abs(least), np.abs(most))
            around = Graph(contraction.size, tails, heads, reach).at_vertices(reach)
            dominant = -most > np.minimum(around[tails], around[heads]) - reach
            if not dominant.any():
                break
            contraction = contraction.tied(tails[dominant], heads[dominant])
        return contraction

    def is_independent(self, region: Array) -> bool:
        """Whether each cut within some classes is a cut of the whole, as in a block."""
        inside = np.zeros(self.size, bool)
        inside[region] = True
        outer = ~(inside[self.tails] & inside[self.heads])
        return len(np.unique(components(self.size, self.tails[outer], self.heads[outer])[region])) == len(
            region
        )

    def corner(self, region: Array, flips: Array, best: bool = False) -> Graph:
        """The gains within a region, in the worst or the best scenario of the solution that makes these flips there.

        The entries of a QUBO each reach three edges, so a part of it gets wider ranges than they allow.
        """
        position = np.full(self.size, -1)
        position[region] = np.arange(len(region))
        if self.terms.problem == "qubo" and len(region) == self.size:
            terms, vertices = self.terms, position[self.classes]
            raised = terms.uses(self.sides ^ flips[vertices]) ^ (best != terms.maximize)
            tails, heads, weights = terms.spread(np.where(raised, self.high, self.low))
            gains = np.where(self.sides[tails] != self.sides[heads], -weights, weights)
            return merged(self.size, vertices[tails], vertices[heads], gains)
        tails, heads = position[self.tails], position[self.heads]
        inner = (tails >= 0) & (heads >= 0)
        tails, heads, (least, most) = tails[inner], heads[inner], self.gains[:, inner]
        return merged(
            len(region), tails, heads, np.where((flips[tails] != flips[heads]) == best, most, least)
        )


def with_bonus(graph: Graph, ones: Array, others: Array, bonuses: Array) -> Graph:
    weights = narrowed(np.r_[graph.weights, bonuses])
    return merged(graph.size, np.r_[graph.tails, ones], np.r_[graph.heads, others], weights)
