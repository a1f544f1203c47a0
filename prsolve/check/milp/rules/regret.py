"""`regret`: a `proof` bounds by how much any solution can beat S, whatever the coefficients."""

from prsolve.check.checker import Fields
from prsolve.check.facts import Facts
from prsolve.check.milp.checker import MilpChecker
from prsolve.check.milp.dominance import against
from prsolve.check.milp.scenarios import regret_facts
from prsolve.check.milp.tree import proven_cost


def check(checker: MilpChecker, evidence: Fields) -> Facts:
    ends = checker.asked_scenarios().ends
    program, level, factor = against(checker.keeping_stable(evidence), checker.point, ends)
    bound, _ = proven_cost(program, evidence.part("proof"))
    return regret_facts(checker.instance, ends, checker.point, max(level - bound, 0) * factor)
