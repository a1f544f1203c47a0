"""`margin`: if S stays shortest with its own edges times t, its margin is at least t."""

import math
from fractions import Fraction

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.check.facts import Facts
from prsolve.check.rounding import integer_sum
from prsolve.check.tsp.checker import TspChecker
from prsolve.check.tsp.lengths import Weights, following_in, outward
from prsolve.check.tsp.view import TspView
from prsolve.check.tsp.weight_proof import least_weight
from prsolve.core.numbers import Array, Ratio


def check(checker: TspChecker, evidence: Fields) -> Facts:
    factor = evidence.fraction("factor")
    require(factor > 0, "the factor is not positive")
    least, strict = _margin(checker, evidence, factor)
    if least < 1:
        return Facts(margin_at_least=least)
    doubtful = not strict and may_hide_tie(checker.instance, checker.tour)
    if doubtful and not ("unique" in evidence and _margin(checker, evidence.part("unique"), Fraction(1))[1]):
        return Facts(margin_at_least=Fraction(1))
    if not free_lengths(checker.instance, checker.tour, 1).any() and least == factor:
        return Facts(margin_at_least=math.inf)
    return Facts(margin_at_least=least, margin_above=least if strict else Fraction(0))


def _margin(checker: TspChecker, proof: Fields, factor: Fraction) -> tuple[Ratio, bool]:
    """A factor at which no rival beats the stretched tour, and whether none ties with it either."""
    weights = Weights(checker.instance, checker.tour, proof.fraction("scale"), factor)
    target, listed = least_weight(checker, proof, weights)
    lead = (target - integer_sum(weights.own)) / weights.scale
    # With exact lengths, every rival's lead is a multiple of 1 / denominator.
    enough = lead > Fraction(-1, factor.denominator) if checker.instance.exact else lead >= 0
    require(enough, "the tour is not shown optimal under the perturbation")
    least = checker.least_ratio(listed)
    return min(least, factor), lead > 0 and least > factor


def free_lengths(instance: TspView, tour: Array, side: int) -> Array:
    """Of the tour's edges that are not fixed."""
    following, free = following_in(tour), np.ones(len(tour), bool)
    tails, heads = instance.fixed_edges.T
    free[np.where(following[tails] == heads, tails, heads)] = False
    return outward(instance, np.flatnonzero(free), following[free], side)


def may_hide_tie(instance: TspView, tour: Array) -> bool:
    """A rival that only exchanges edges of length 0 ties at every factor."""
    return bool((free_lengths(instance, tour, 1) == 0).sum() >= 2)
