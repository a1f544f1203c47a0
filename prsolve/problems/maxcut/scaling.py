"""From exact weights to the 64-bit graph that the kernels work on."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from prsolve.check.maxcut_graph import Graph, shifted
from prsolve.core.numbers import Array

ROUNDED_BITS = 56
_SPARE_BITS = 10
"""Exact weights are doubled this often, so that turning stars into triangles can halve them."""


@dataclass(frozen=True)
class Scaled:
    graph: Graph
    shift: int
    """The weights were multiplied by 2 to this power."""

    @property
    def exact(self) -> bool:
        return self.shift >= 0

    @property
    def unit(self) -> Fraction:
        return Fraction(2) ** -self.shift

    def unscaled(self, cut: int) -> Fraction:
        """A cut's weight before scaling, or a little less where weights were rounded."""
        return (cut - (0 if self.exact else len(self.graph.tails))) * self.unit


def scaled(graph: Graph, around: Array | None = None) -> Scaled:
    """Any rounding is against the cut `around`, and else upward."""
    bits = graph.total.bit_length()
    shift = ROUNDED_BITS - bits if bits > 61 else min(_SPARE_BITS, max(40 - bits, 0))
    result = shifted(graph, shift, np.zeros(graph.size, np.int8) if around is None else around)
    return Scaled(result.with_weights(result.weights.astype(np.int64, copy=False)), shift)
