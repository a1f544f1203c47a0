"""`optimum`: a `solution` that `proofs` show to be exactly optimal in some scenario is a possible optimum.

The scenario is the best one of the solution `favours`. With `restricted`, `solution` and `proofs` concern the
solutions that keep the items proven stable so far, among which is every optimum.
"""

from prsolve.check.checker import Checker, Fields, require
from prsolve.check.facts import Facts


def check(checker: Checker, evidence: Fields) -> Facts:
    favoured = evidence.part("favours")
    checker.about(checker.instance, favoured.content.get("solution"))
    corner = checker.asked_scenarios().corner(checker.solution_in(favoured), best=True, inward=True)
    scenario = checker.restricted(corner, evidence)
    proven = checker.about(scenario.view, evidence.content.get("solution"), evidence.parts("proofs"))
    require(proven.gap <= 0, "the solution is not shown optimal in its scenario")
    return Facts.of_optimum(checker.items, scenario.lift(checker.solution_in(evidence)))
