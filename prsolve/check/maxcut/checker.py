"""The checker of Max-Cut, QUBO and Ising."""

from fractions import Fraction
from functools import cached_property

from prsolve.check.checker import Checker, Fields, require, rules_in
from prsolve.check.maxcut.contraction import Contraction
from prsolve.check.maxcut.scenarios import TermScenarios
from prsolve.check.maxcut.terms import Terms
from prsolve.check.maxcut.view import MaxCutView
from prsolve.core.errors import Refused
from prsolve.core.numbers import Array

MAX_WEIGHT_BITS = 4e9


class MaxCutChecker(Checker):
    instance: MaxCutView
    rules = rules_in(__name__, "bound", "margin", "rival", "far", "near", "stable")
    scenarios_type = TermScenarios

    def score(self, holder: Fields) -> Fraction:
        self.graph = self.instance.graph
        self.sides = self.sides_in(holder)
        self.by_edges = "migrated" in holder
        """Version 1 perturbed the edges of a model's graph, and told solutions apart by them."""
        return self.instance.objective(self.graph.value(self.sides))

    def sides_in(self, holder: Fields) -> Array:
        return holder.indices("solution", (self.graph.size,), 2)

    @cached_property
    def terms(self) -> Terms:
        return Terms.of_edges(self.graph, self.instance.weights) if self.by_edges else self.instance.uncertain

    @property
    def ties_can_hide(self) -> bool:
        return not self.by_edges and self.instance.ties_can_hide

    @cached_property
    def ranges(self) -> tuple[Array, Array]:
        if self.uncertainty is None:
            raise Refused("this evidence needs a gamma")
        low, high = self.uncertainty.ends(self.terms.low, self.terms.high, self.terms.held, signed=True)
        return low.units, high.units

    @cached_property
    def contraction(self) -> Contraction:
        """Each item of `stable` evidence goes on from the last."""
        return Contraction.of(self.terms, self.sides, *self.ranges).closed()

    def usable(self, factor: Fraction) -> Fraction:
        require(factor > 0, "the factor is not positive")
        bits = max(factor.numerator, factor.denominator).bit_length()
        require(bits * len(self.terms.tails) <= MAX_WEIGHT_BITS, "the factor has too many digits")
        return factor
