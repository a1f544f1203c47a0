"""`loss`: the regret of S is at least what it loses to any other `solution` in its worst scenario."""

from prsolve.check.checker import Fields
from prsolve.check.facts import Facts
from prsolve.check.rounding import integer_sum
from prsolve.check.tsp.checker import TspChecker
from prsolve.check.tsp.lengths import edges_outside


def check(checker: TspChecker, evidence: Fields) -> Facts:
    rival, tour = checker.tour_in(evidence), checker.tour
    ranges = checker.asked_scenarios().ranges(tour, 50, 50)
    loss = integer_sum(ranges.high(*edges_outside(tour, rival), inward=True))
    loss -= integer_sum(ranges.low(*edges_outside(rival, tour), inward=True))
    regret = max(loss, 0) * checker.instance.unit / ranges.scale
    return Facts(regret_at_least=regret, rivalled=loss >= 0 and checker.is_rival(rival))
