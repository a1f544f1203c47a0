"""Perturbation factors, as evidence states them."""

from fractions import Fraction

from prsolve.check.checker import Fields, require

LARGEST_FACTOR = 10**60


def factor_of(evidence: Fields) -> Fraction:
    factor = evidence.fraction("factor")
    require(Fraction(1, LARGEST_FACTOR) <= factor <= LARGEST_FACTOR, "the factor is out of range")
    return factor


def factor_from_one(evidence: Fields) -> Fraction:
    require((factor := factor_of(evidence)) >= 1, "the factor is below 1")
    return factor
