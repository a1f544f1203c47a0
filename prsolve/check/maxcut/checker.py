"""The checker of Max-Cut, QUBO and Ising."""

from fractions import Fraction

from prsolve.check.checker import Checker, Fields, require, rules_in
from prsolve.check.maxcut.graph import Graph, stretched
from prsolve.check.maxcut.view import MaxCutView
from prsolve.core.numbers import Array

MAX_WEIGHT_BITS = 4e9


class MaxCutChecker(Checker):
    instance: MaxCutView
    rules = rules_in(__name__, "bound", "margin", "rival", "far", "near")

    def score(self, holder: Fields) -> Fraction:
        self.graph = self.instance.graph
        self.sides = self.sides_in(holder)
        self.frustrated = self.graph.frustrated(self.sides)
        return self.instance.objective(self.graph.value(self.sides))

    def sides_in(self, holder: Fields) -> Array:
        return holder.indices("solution", (self.graph.size,), 2)

    def stretched(self, edges: Array, factor: Fraction) -> Graph:
        require(factor > 0, "the factor is not positive")
        bits = max(factor.numerator, factor.denominator).bit_length()
        require(bits * len(edges) <= MAX_WEIGHT_BITS, "the factor has too many digits")
        return stretched(self.graph, edges, factor.numerator, factor.denominator)
