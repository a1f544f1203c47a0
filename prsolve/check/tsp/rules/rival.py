"""`rival`: the margin of S is at most the loss of any other tour over its gain."""

from prsolve.check.checker import Fields, require
from prsolve.check.facts import Facts
from prsolve.check.tsp.checker import TspChecker
from prsolve.check.tsp.lengths import rival_ratio


def check(checker: TspChecker, evidence: Fields) -> Facts:
    rival = checker.tour_in(evidence)
    require(checker.is_rival(rival), "the rival is the same tour")
    return Facts(margin_at_most=rival_ratio(checker.instance, checker.tour, rival, 1))
