"""`margin`: if S is optimal in its worst case at the factor t, its margin is at least t."""

import math
from fractions import Fraction

from prsolve.check.checker import Fields, require
from prsolve.check.facts import Facts
from prsolve.check.multiway.checker import MultiwayChecker
from prsolve.check.multiway.cuts import worst_case
from prsolve.check.multiway.flow_proof import least_cost


def check(checker: MultiwayChecker, evidence: Fields) -> Facts:
    instance, factor = checker.instance, evidence.fraction("factor")
    require(factor > 0, "the factor is not positive")
    weights = worst_case(instance, checker.cut, factor)
    bound, strict = least_cost(checker, evidence, weights)
    require(bound >= weights.total(checker.cut), "the solution is not shown optimal under the perturbation")
    if factor < 1:
        return Facts(margin_at_least=factor)
    # With held or zero weights, a rival can tie at every factor.
    no_ties = strict or not (instance.held.any() or (instance.low.units == 0).any())
    if not no_ties and "unique" in evidence:
        no_ties = least_cost(
            checker, evidence.part("unique"), worst_case(instance, checker.cut, Fraction(1))
        )[1]
    if not no_ties:
        return Facts(margin_at_least=Fraction(1))
    movable = ~(checker.pinned[instance.tails] & checker.pinned[instance.heads])
    if not (checker.cut & movable & ~instance.held).any():
        return Facts(margin_at_least=math.inf)
    return Facts(margin_at_least=factor, margin_above=factor if strict else Fraction(0))
