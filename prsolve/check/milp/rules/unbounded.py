"""`unbounded`: a solution, and a ray from it that stays feasible and improves the objective.

The ray is rational, so its multiples include ever longer whole steps.
"""

from prsolve.check.checker import Fields, require
from prsolve.check.milp.checker import feasible_point
from prsolve.check.milp.view import MilpView


def check(instance: MilpView, evidence: Fields) -> None:
    program = instance.program
    feasible_point(evidence, "point", program)
    require(program.cost @ feasible_point(evidence, "ray", program.directions()) < 0, "the ray gains nothing")
