"""`bound`: no tour is shorter than a weight proof's target, or than its shortest listed tour."""

from fractions import Fraction

from prsolve.check.checker import Fields
from prsolve.check.facts import Facts
from prsolve.check.tsp.checker import TspChecker
from prsolve.check.tsp.lengths import Weights, length_bound
from prsolve.check.tsp.weight_proof import least_weight


def check(checker: TspChecker, evidence: Fields) -> Facts:
    if "scale" not in evidence:
        return Facts(bound=Fraction(0))
    weights = Weights(checker.instance, checker.tour, evidence.fraction("scale"))
    target, listed = least_weight(checker, evidence, weights)
    return Facts(bound=min([length_bound(weights, target), *checker.lengths_from_below(listed)]))
