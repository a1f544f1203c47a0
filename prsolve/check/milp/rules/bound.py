"""`bound`: no solution is better than a proof tree shows."""

from prsolve.check.checker import Fields
from prsolve.check.facts import Facts
from prsolve.check.milp.checker import MilpChecker
from prsolve.check.milp.tree import proven_cost


def check(checker: MilpChecker, evidence: Fields) -> Facts:
    program = checker.instance.program
    bound, _ = proven_cost(program, evidence)
    assert not isinstance(bound, float), "the solution lies in some leaf"
    checker.proven_optimal |= bound >= program.cost_of(checker.point)
    return Facts(bound=checker.instance.value_of(bound))
