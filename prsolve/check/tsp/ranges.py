"""The range of each distance under an uncertainty, in whole numbers."""

import math
from fractions import Fraction
from functools import cached_property

import numpy as np

from prsolve.check.checker import require
from prsolve.check.tsp.lengths import MAX_WEIGHT, Weights, following_in, outward, widened
from prsolve.check.tsp.view import TspView
from prsolve.core.distances import Distance
from prsolve.core.numbers import Array
from prsolve.core.uncertainty import Uncertainty

_ROUNDING = 2.0**-48
"""More than the relative error of the few operations that turn a length into an end of its range."""


def _denominator(view: TspView, uncertainty: Uncertainty) -> int:
    """If lengths are exact, the ends of all ranges times this are whole numbers of units."""
    units = [view.unit, *(end.unit for end in view.intervals or ())]
    factors = (1, uncertainty.shrink, uncertainty.stretch)
    steps = [uncertainty.error_abs, *(unit * factor for unit in units for factor in factors)]
    return math.lcm(*((step / view.unit).denominator for step in steps))


class Ranges:
    """Ends count in the view's unit over `scale`, and stop at `MAX_WEIGHT`, which is also a missing road's."""

    def __init__(self, view: TspView, uncertainty: Uncertainty, scale: Fraction) -> None:
        self.view, self.uncertainty, self.scale = view, uncertainty, scale
        step = scale / _denominator(view, uncertainty)
        short = view.exact and not any(end.wide for end in view.intervals or ())
        self.exact = short and step.denominator == 1 and 0 < scale <= MAX_WEIGHT
        self.step = int(step) if self.exact else 1
        """Every true end is a multiple of this, if they are exact."""
        require(2**-1000 <= scale <= 2**1000, "the scale of the ranges is out of range")

    @classmethod
    def around(
        cls, view: TspView, uncertainty: Uncertainty, tour: Array, bits: int, exact_bits: int
    ) -> "Ranges":
        """At a scale that gives the tour at its longest about `bits` bits, or up to `exact_bits` to stay exact."""
        tops = cls(view, uncertainty, Fraction(1))._floats(tour, np.roll(tour, -1), 1, 1)
        length = Fraction(float(tops.sum())) or Fraction(1, 1 if view.exact else 2**500)
        whole = _denominator(view, uncertainty) if view.exact else 0
        if not 0 < length * whole <= 2**exact_bits:
            whole = 0
        room = 2**bits / (length * (whole or 1))
        exponent = min(room.numerator.bit_length() - room.denominator.bit_length(), 1000)
        return cls(view, uncertainty, (whole or 1) * Fraction(2) ** max(exponent, 0 if whole else -1000))

    def low(self, tails: Array, heads: Array, inward: bool = False) -> Array:
        return self._end(tails, heads, 0, 1 if inward else -1)

    def high(self, tails: Array, heads: Array, inward: bool = False) -> Array:
        return self._end(tails, heads, 1, -1 if inward else 1)

    def _end(self, tails: Array, heads: Array, top: int, side: int) -> Array:
        view = self.view
        if self.exact:
            ends = self._whole(tails, heads, top)
        else:
            ends = self.rounded(self._floats(tails, heads, top, side), side)
        return ends if view.missing is None else np.where(view.missing[tails, heads], MAX_WEIGHT, ends)

    def _terms(self, top: int) -> tuple[Fraction, Fraction]:
        """The factor on a length that is not held, and the amount to add."""
        uncertainty = self.uncertainty
        factor = uncertainty.stretch if top else max(uncertainty.shrink, Fraction(0))
        return factor, (1 if top else -1) * uncertainty.error_abs / self.view.unit

    def _whole(self, tails: Array, heads: Array, top: int) -> Array:
        view, (factor, amount) = self.view, self._terms(top)
        given = view.intervals and view.intervals[top]
        lengths = given.units[tails, heads] if given else view.lengths(tails, heads)
        scale = self.scale * (given.unit / view.unit if given else 1)

        def affine(slope: int, shift: int) -> Array:
            fits = (int(lengths.max(initial=0)) + 1) * slope + abs(shift) < 2**62
            ends = (lengths if fits else lengths.astype(object)) * slope + shift
            return np.clip(ends, 0, MAX_WEIGHT).astype(np.int64)

        ends, held = affine(int(scale * factor), int(amount * self.scale)), view.is_held(tails, heads)
        return np.where(held, affine(int(scale), 0), ends) if held.any() else ends

    def _floats(self, tails: Array, heads: Array, top: int, side: int) -> Array:
        """In units, beyond the true end on the given side."""
        view = self.view
        if view.intervals:
            lengths = self._given[top][tails, heads]
        else:
            lengths = outward(view, tails, heads, side).astype(np.float64)
        return self.moved(lengths, top, side, view.is_held(tails, heads))

    @cached_property
    def _given(self) -> list[Array]:
        return [end.floats() / float(self.view.unit) for end in self.view.intervals or ()]

    def moved(self, lengths: Array, top: int, side: int, held: Array | bool = False) -> Array:
        factor, amount = map(float, self._terms(top))
        lengths = lengths * (1 + side * (_ROUNDING + 2 * self.view.input_error))
        ends = lengths * factor + (amount + side * _ROUNDING * abs(amount))
        return np.where(held, lengths, np.maximum(ends, 0))

    def rounded(self, ends: Array, side: int) -> Array:
        scaled = np.minimum(ends, 2 * MAX_WEIGHT / float(self.scale)) * float(self.scale)
        whole = np.floor(scaled) if side < 0 else np.maximum(np.ceil(scaled), ends > 0)
        return np.minimum(whole, MAX_WEIGHT).astype(np.int64)


class WorstWeights(Weights):
    """A tour's worst scenario: its own edges at the top of their ranges, and all others at the bottom."""

    def __init__(self, ranges: Ranges, tour: Array) -> None:
        self.instance, self.tour, self.scale, self.factor = ranges.view, tour, ranges.scale, None
        self.ranges, self.following = ranges, following_in(tour)
        self.own = ranges.high(np.arange(len(tour)), self.following)
        require(self.own.max() < MAX_WEIGHT // 2, "the scale of the ranges is too large")

    def plain(self, tails: Array, heads: Array) -> Array:
        return self.ranges.low(tails, heads)

    def across(self, rule: Distance, gaps: Array) -> Array:
        """Points have no ranges of their own, and a held pair is no shorter than it would be otherwise."""
        lengths = widened(self.instance, self.least_lengths(rule, gaps), -1)
        return self.ranges.rounded(self.ranges.moved(lengths, 0, -1), -1)
