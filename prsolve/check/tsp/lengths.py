"""Distances between cities, rounded outward so that proofs can use integers."""

import math
from fractions import Fraction

import numpy as np

from prsolve.check.checker import require
from prsolve.check.rounding import exact_sum, integer_sum, ratio_of, spread_of
from prsolve.check.tsp.view import TspView
from prsolve.core.distances import Distance
from prsolve.core.numbers import Array, Ratio

MAX_WEIGHT = 2**54
"""No weight or potential is larger, so that a few of them add up within 64 bits."""
SPHERE_ERROR = 1.3e-11
"""In kilometres: what it can do to a great-circle distance that degrees are rounded to floats."""


def following_in(tour: Array) -> Array:
    following = np.empty(len(tour), np.int64)
    following[tour] = np.roll(tour, -1)
    return following


def in_tour(following: Array, tails: Array, heads: Array) -> Array:
    return (following[tails] == heads) | (following[heads] == tails)


def edges_outside(tour: Array, other: Array) -> tuple[Array, Array]:
    """The edges of one tour that another does not have."""
    heads = np.roll(tour, -1)
    outside = ~in_tour(following_in(other), tour, heads)
    return tour[outside], heads[outside]


def widened(instance: TspView, lengths: Array, side: int) -> Array:
    """At or beyond the true lengths: below them for the side -1, and above for 1."""
    if instance.exact:
        return lengths
    if instance.distance is not None and instance.distance.radius:
        return np.maximum(lengths * (1 + side * 2.0**-46) + side * SPHERE_ERROR * (lengths > 0), 0)
    return lengths * (1 + side * (instance.points.shape[1] + 4) * 2.0**-52)


def outward(instance: TspView, tails: Array, heads: Array, side: int) -> Array:
    lengths = instance.lengths(tails, heads)
    if instance.exact or not instance.has_whole_points:
        return widened(instance, lengths, side)
    # Below 2^25, the root of a whole number rounds to a whole number only if it is one.
    whole = (lengths == np.floor(lengths)) & (lengths < 2**25)
    return np.where(whole, lengths, widened(instance, lengths, side))


def outward_total(instance: TspView, tails: Array, heads: Array, side: int) -> Fraction:
    if instance.matrix is not None:
        return instance.total(tails, heads)
    return exact_sum(outward(instance, tails, heads, side)) * instance.unit


def rival_ratio(instance: TspView, tour: Array, rival: Array, side: int) -> Ratio:
    """The rival's loss over its gain, from below for the side -1 and from above for 1."""
    loss = outward_total(instance, *edges_outside(rival, tour), side)
    gain = outward_total(instance, *edges_outside(tour, rival), -side)
    return ratio_of(loss * spread_of(instance.input_error) ** side, gain)


class Weights:
    """Lengths times a scale, rounded down. With a factor, a tour's own edges are stretched, and rounded up."""

    def __init__(
        self, instance: TspView, tour: Array, scale: Fraction, factor: Fraction | None = None
    ) -> None:
        power_of_two = scale > 0 and (scale.numerator * scale.denominator).bit_count() == 1
        if instance.exact:
            require(Fraction(1, 2**62) <= scale <= MAX_WEIGHT, "the scale is out of range")
            require(power_of_two or scale.denominator == 1, "the scale is neither whole nor a power of two")
        else:
            require(power_of_two and 2**-1000 <= scale <= 2**1000, "the scale is not a usable power of two")
        self.instance, self.tour, self.scale, self.factor = instance, tour, scale, factor
        self.following = following_in(tour)
        cities = np.arange(len(tour))
        self.own = self._floor(outward(instance, cities, self.following, -1))
        """The weight of each city's edge to the next one in the tour."""
        if factor is not None:
            factor *= spread_of(instance.input_error)
            longest = outward(instance, cities, self.following, 1)
            require(
                (Fraction(longest.max().item()) * scale + 1) * max(factor, Fraction(1)) < MAX_WEIGHT // 2,
                "the scale is too large",
            )
            if instance.exact:
                above = -(-longest * scale.numerator // scale.denominator)
            else:
                above = np.maximum(np.ceil(longest * float(scale)), longest > 0)  # the product can underflow
            above = above.astype(np.int64).astype(object)
            self.own = (-(-above * factor.numerator // factor.denominator)).astype(np.int64)

    def _floor(self, lengths: Array) -> Array:
        scale = self.scale
        if not self.instance.exact:
            return (np.minimum(lengths, MAX_WEIGHT / float(scale)) * float(scale)).astype(np.int64)
        return np.minimum(lengths // scale.denominator, MAX_WEIGHT // scale.numerator) * scale.numerator

    def plain(self, tails: Array, heads: Array) -> Array:
        """Right for the pairs that are not edges of the tour."""
        weights, missing = self._floor(outward(self.instance, tails, heads, -1)), self.instance.missing
        return weights if missing is None else np.where(missing[tails, heads], MAX_WEIGHT, weights)

    def between(self, tails: Array, heads: Array) -> Array:
        weights = np.where(self.following[tails] == heads, self.own[tails], self.plain(tails, heads))
        return np.where(self.following[heads] == tails, self.own[heads], weights)

    def of_tour(self, tour: Array) -> int:
        return integer_sum(self.between(tour, np.roll(tour, -1)))

    def across(self, rule: Distance, gaps: Array) -> Array:
        """No more than the plain weight of a pair whose embedded points are this far apart on each axis."""
        instance, lengths = self.instance, self.least_lengths(rule, gaps)
        return self._floor(lengths.astype(np.int64) if instance.exact else widened(instance, lengths, -1))

    @staticmethod
    def least_lengths(rule: Distance, gaps: Array) -> Array:
        if rule.radius:
            return np.maximum(np.sqrt(np.square(gaps).sum(axis=-1)) - (1e-3 if rule.rounded else 1e-9), 0)
        return rule.between(gaps, np.zeros(gaps.shape[-1]))


def length_bound(weights: Weights, weight: int) -> Fraction:
    """What a bound on the weights says in the user's units."""
    least = max(weight, 0) / weights.scale
    return (math.ceil(least) if weights.instance.exact else least) * weights.instance.unit
