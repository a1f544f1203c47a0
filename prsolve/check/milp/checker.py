"""The checker of a user's model. A solution must be exactly feasible."""

from fractions import Fraction

from prsolve.check.checker import Checker, Fields, require, rules_in
from prsolve.check.milp.multipliers import point_in
from prsolve.check.milp.narrowing import bounded
from prsolve.check.milp.program import Program
from prsolve.check.milp.scenarios import MilpScenarios, keeping
from prsolve.check.milp.view import MilpView
from prsolve.core.numbers import Array


def feasible_point(holder: Fields, key: str, program: Program) -> Array:
    point = point_in(holder, key, program.width)
    require(program.admits(point), f"the {key} is not exactly feasible")
    return point


class MilpChecker(Checker[MilpScenarios]):
    instance: MilpView
    rules = rules_in(__name__, "bound", "margin", "rival", "regret", "loss", "stable", "optimum")
    scenarios_type = MilpScenarios
    no_optimum_rules = rules_in(__name__, "infeasible", "unbounded")
    proven_optimal = False
    """Whether an earlier `bound` has met the objective of S."""

    def score(self, holder: Fields) -> Fraction:
        self.point = self.solution_in(holder)
        return self.instance.value_of(self.instance.program.cost_of(self.point))

    def solution_in(self, holder: Fields) -> Array:
        return feasible_point(holder, "solution", self.instance.program)

    def factor_in(self, evidence: Fields) -> Fraction:
        factor = evidence.fraction("factor")
        require(factor >= 1 and self.instance.has_threshold, "a factor is below 1, or the costs have ranges")
        return factor

    def keeping_stable(self, evidence: Fields) -> Program:
        """Every possible optimum is among its solutions."""
        return keeping(bounded(self.instance, evidence), self.point, self.stable)
