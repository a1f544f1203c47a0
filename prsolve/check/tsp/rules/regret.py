"""`regret`: S loses no more, whatever the distances, than it does to a bound in its worst scenario."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from prsolve.check.checker import Fields
from prsolve.check.facts import Facts
from prsolve.check.rounding import integer_sum
from prsolve.check.tsp.checker import TspChecker
from prsolve.check.tsp.ranges import Ranges, WorstWeights
from prsolve.check.tsp.rules.all_tours import has_one_tour
from prsolve.check.tsp.weight_proof import least_weight
from prsolve.core.numbers import Array


def check(checker: TspChecker, evidence: Fields) -> Facts:
    view, tour, uncertainty = checker.instance, checker.tour, checker.asked_scenarios().uncertainty
    if has_one_tour(view):
        return Facts(regret_at_most=Fraction(0))
    ranges = Ranges(view, uncertainty, evidence.fraction("scale"))
    weights = WorstWeights(ranges, tour)
    return regret_facts(
        weights, *(least_weight(checker, evidence, weights) if "target" in evidence else (0,))
    )


def regret_facts(weights: WorstWeights, target: int, listed: Sequence[Array] = ()) -> Facts:
    """If every tour but the listed ones weighs at least the target."""
    ranges, tour = weights.ranges, weights.tour
    least = min([-(-target // ranges.step) * ranges.step, *map(weights.of_tour, listed)])
    unit, regret = ranges.view.unit / ranges.scale, integer_sum(weights.own) - max(least, 0)
    at_best = integer_sum(ranges.low(tour, np.roll(tour, -1)))
    return Facts(regret_at_most=regret * unit, optimum_size=max(at_best - regret, 0) * unit)
