"""`regret`: S loses no more, whatever the weights, than it does to a bound in its worst scenario.

`proofs` is evidence about any `solution` of that scenario. With `restricted`, both concern the solutions that keep
the items proven stable so far, among which is every optimum.
"""

from prsolve.check.checker import Checker, Fields
from prsolve.check.facts import Facts
from prsolve.core.errors import Refused


def check(checker: Checker, evidence: Fields) -> Facts:
    scenarios, solution = checker.asked_scenarios(), checker.solution
    hardest = scenarios.corner(solution, best=False, inward=False)
    restricted = checker.restricted(hardest, evidence).view
    bound = checker.about(restricted, evidence.content.get("solution"), evidence.parts("proofs")).bound
    if bound is None:
        raise Refused("the worst scenario has no bound")
    worst = checker.about(hardest, solution).question
    best = checker.about(scenarios.corner(solution, best=True, inward=False), solution).question
    regret = bound - worst.objective if worst.maximize else worst.objective - bound
    return Facts.of_regret(regret, worst.objective, best.objective - best.rounding, worst.maximize)
