"""`loss`: the regret of S is at least what it can lose to any other `solution`."""

from fractions import Fraction

from prsolve.check.checker import Fields
from prsolve.check.facts import Facts
from prsolve.check.milp.checker import MilpChecker


def check(checker: MilpChecker, evidence: Fields) -> Facts:
    rival, ends = checker.solution_in(evidence), checker.asked_scenarios().ends
    loss = -ends.difference(rival, checker.point) * abs(ends.unit)
    differs = bool(checker.items.changed(rival).any())
    return Facts(regret_at_least=max(loss, Fraction(0)), rivalled=differs and loss >= 0)
