"""`regret`: S loses no more, whatever the weights, than it does to a bound in its worst scenario.

`proofs` is evidence about any `solution` of that scenario. With `restricted`, both concern the solutions that keep
the items proven stable so far, among which is every optimum.
"""

from fractions import Fraction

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
    sign = -1 if checker.instance.maximize else 1
    worst = sign * checker.about(hardest, solution).question.objective
    best = checker.about(scenarios.corner(solution, best=True, inward=False), solution).question
    regret = worst - sign * bound
    # Every optimum lies between what S costs at worst, and what it costs at best less the regret.
    least_size = max(-worst, sign * best.objective - best.rounding - regret, Fraction(0))
    return Facts(regret_at_most=regret, optimum_size=least_size)
