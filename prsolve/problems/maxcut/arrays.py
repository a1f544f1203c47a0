"""From exact weights to the 64-bit graph that the kernels work on."""

from dataclasses import dataclass

import numpy as np

from prsolve.check.maxcut.public import Graph, rounded, unrounded
from prsolve.core.numbers import Array
from prsolve.core.solver import Evidence

ROUNDED_BITS = 56
_EXACT_BITS = 61


@dataclass(frozen=True)
class Coarse:
    exact: Graph
    graph: Graph
    bits: int
    """How many bits the weights have lost; 0 unless their sums would overflow."""
    around: Array

    @classmethod
    def of(cls, exact: Graph, around: Array | None = None) -> "Coarse":
        """Any rounding is against the cut `around`, so that it can still be proven optimal exactly."""
        around = np.zeros(exact.size, np.int8) if around is None else around
        bits = exact.total.bit_length() - ROUNDED_BITS if exact.total.bit_length() > _EXACT_BITS else 0
        weights = rounded(exact, bits, around).weights if bits else exact.weights
        graph = (
            exact
            if weights is exact.weights and weights.dtype != object
            else exact.with_weights(weights.astype(np.int64))
        )
        return cls(exact, graph, bits, around)

    def at_least(self, cut: int) -> int:
        """The least that a cut of this coarse weight can weigh."""
        return (cut - len(self.graph.tails)) << self.bits if self.bits else cut

    def bound(self, bound: int) -> int:
        return unrounded(bound, self.exact, self.graph, self.bits, self.around) if self.bits else bound

    def tree(self, nodes: list[Evidence]) -> Evidence:
        """A proof about the coarse graph as one about the exact graph."""
        return {"nodes": nodes, **({"bits": self.bits, "around": self.around} if self.bits else {})}
