"""Perturbation factors, and what follows for the points that they do not move."""

import math
from fractions import Fraction

from prsolve.check.checker import Fields, require
from prsolve.check.facts import Facts
from prsolve.core.numbers import Array

LARGEST_FACTOR = 10**60


def factor_of(evidence: Fields) -> Fraction:
    factor = evidence.fraction("factor")
    require(Fraction(1, LARGEST_FACTOR) <= factor <= LARGEST_FACTOR, "the factor is out of range")
    return factor


def unmoved(sure: Array, factor: Fraction, gamma: Fraction | None, free_of_cost: bool = False) -> Facts:
    """What follows if the sure points keep their clusters in every perturbation up to the factor."""
    whole = bool(sure.all())
    if whole and free_of_cost:
        return Facts(margin_at_least=math.inf)
    stable = sure if gamma is not None and gamma <= factor else None
    return Facts(margin_above=factor if whole else Fraction(0), stable=stable)
