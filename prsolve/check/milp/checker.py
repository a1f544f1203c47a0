"""The checker of a user's model. A solution must be exactly feasible."""

from fractions import Fraction

from prsolve.check.checker import Checker, Fields, require, rules_in
from prsolve.check.milp.multipliers import point_in
from prsolve.check.milp.program import Program
from prsolve.check.milp.view import MilpView
from prsolve.core.numbers import Array


def solution_in(holder: Fields, key: str, program: Program) -> Array:
    point = point_in(holder, key, program.width)
    require(program.admits(point), f"the {key} is not exactly feasible")
    return point


class MilpChecker(Checker):
    instance: MilpView
    rules = rules_in(__name__, "bound")
    no_optimum_rules = rules_in(__name__, "infeasible", "unbounded")

    def score(self, holder: Fields) -> Fraction:
        self.point = solution_in(holder, "solution", self.instance.program)
        return self.instance.value_of(self.instance.program.cost_of(self.point))
