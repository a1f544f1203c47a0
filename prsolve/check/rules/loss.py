"""`loss`: the regret of S is at least what it loses to any other `solution` in its worst scenario."""

from fractions import Fraction

from prsolve.check.checker import Checker, Fields
from prsolve.check.facts import Facts


def check(checker: Checker, evidence: Fields) -> Facts:
    scenario = checker.asked_scenarios().corner(checker.solution, best=False, inward=True)
    rival = checker.about(scenario, evidence.content.get("solution"))
    own = checker.about(scenario, checker.solution).question
    loss = (own.objective - rival.question.objective) * (-1 if own.maximize else 1) - own.rounding
    differs = bool(checker.items.changed(checker.solution_in(evidence))[: checker.items.count].any())
    return Facts(regret_at_least=max(loss, Fraction(0)), rivalled=differs and loss >= 0)
