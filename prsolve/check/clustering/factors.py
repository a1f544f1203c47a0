"""Perturbation factors, and what follows for the points that they do not move."""

import math
from fractions import Fraction

from prsolve.check.checker import Fields, require
from prsolve.check.facts import Facts
from prsolve.core.numbers import Array, Ratio

EPSILON = 2.0**-52
LARGEST_FACTOR = 10**60


def factor_of(evidence: Fields) -> Fraction:
    factor = evidence.fraction("factor")
    require(Fraction(1, LARGEST_FACTOR) <= factor <= LARGEST_FACTOR, "the factor is out of range")
    return factor


def as_factor(ratio: Ratio, power: int, up: bool, exact: bool = True) -> Ratio:
    """The factor on distances for a ratio of costs: exact if it can be, else rounded outward at 13 digits."""
    if ratio == math.inf or ratio == 0:
        return ratio
    ratio = Fraction(ratio)
    root = ratio if power == 1 else Fraction(math.isqrt(ratio.numerator), math.isqrt(ratio.denominator))
    if root**power == ratio and (exact or root == 1):
        return root
    size = (math.log10(ratio.numerator) - math.log10(ratio.denominator)) / power
    scale = Fraction(10) ** (12 - math.floor(size))
    whole = math.floor(ratio * scale**power)
    return ((whole if power == 1 else math.isqrt(whole)) + up) / scale


def unmoved(sure: Array, factor: Fraction, gamma: Fraction | None, free_of_cost: bool = False) -> Facts:
    """What follows if the sure points keep their clusters in every perturbation up to the factor."""
    whole = bool(sure.all())
    if whole and free_of_cost:
        return Facts(margin_at_least=math.inf)
    stable = sure if gamma is not None and gamma <= factor else None
    return Facts(margin_above=factor if whole else Fraction(0), stable=stable)
