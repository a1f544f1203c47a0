"""`regret`: S loses no more, whatever the distances, than it does to a bound in its worst scenario."""

from fractions import Fraction

import numpy as np

from prsolve.check.checker import Fields
from prsolve.check.facts import Facts
from prsolve.check.rounding import integer_sum
from prsolve.check.tsp.checker import TspChecker
from prsolve.check.tsp.ranges import Ranges, WorstWeights
from prsolve.check.tsp.rules.all_tours import has_one_tour
from prsolve.check.tsp.weight_proof import least_weight


def check(checker: TspChecker, evidence: Fields) -> Facts:
    view, tour, uncertainty = checker.instance, checker.tour, checker.tour_scenarios().uncertainty
    if has_one_tour(view):
        return Facts(regret_at_most=Fraction(0))
    ranges = Ranges(view, uncertainty, evidence.fraction("scale"))
    weights, least = WorstWeights(ranges, tour), 0
    if "target" in evidence:
        target, listed = least_weight(checker, evidence, weights)
        least = min([-(-target // ranges.step) * ranges.step, *map(weights.of_tour, listed)])
    unit, regret = view.unit / ranges.scale, integer_sum(weights.own) - max(least, 0)
    at_best = integer_sum(ranges.low(tour, np.roll(tour, -1)))
    return Facts(regret_at_most=regret * unit, optimum_size=max(at_best - regret, 0) * unit)
