"""`optimum`: a `solution` that `proofs` show shortest in the best scenario of `favours` is a possible optimum.

If some range is too narrow to hold a whole number, the scenario lies outside it. It then still says all that is
needed of the favoured tour itself, whose edges it rounds up, and all others down.
"""

from prsolve.check.checker import Fields, require
from prsolve.check.facts import Facts
from prsolve.check.tsp.checker import TspChecker
from prsolve.check.tsp.lengths import edges_outside
from prsolve.check.tsp.scenarios import CEILING


def check(checker: TspChecker, evidence: Fields) -> Facts:
    scenarios, tour = checker.asked_scenarios(), checker.tour_in(evidence)
    favoured = checker.tour_in(evidence.part("favours"))
    low, high, unit = scenarios.listed
    require(
        (low <= high).all() or not len(edges_outside(tour, favoured)[0]), "the scenario leaves the ranges"
    )
    proven = checker.about(scenarios.corner(favoured, best=True, inward=True), tour, evidence.parts("proofs"))
    shortest = proven.gap <= 0 and proven.question.objective < CEILING * unit
    require(shortest, "the tour is not shown optimal in its scenario")
    return Facts.of_optimum(checker.legs, tour)
