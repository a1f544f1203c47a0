"""The range of each distance under an uncertainty, in whole numbers."""

import math
from fractions import Fraction

import numpy as np

from prsolve.check.checker import require
from prsolve.check.tsp.lengths import MAX_WEIGHT, Weights, following_in, outward, widened
from prsolve.check.tsp.view import TspView
from prsolve.core.distances import Distance
from prsolve.core.numbers import Array, Rationals
from prsolve.core.uncertainty import Exceptions, Uncertainty

_ROUNDING = 2.0**-48
"""More than the relative error of the few operations that turn a length into an end of its range."""


def _denominator(view: TspView, uncertainty: Uncertainty) -> int:
    """If lengths are exact, the ends of all ranges times this are whole numbers of units."""
    units = [view.unit, *([] if view.ranges is None else [view.ranges.low.unit, view.ranges.high.unit])]
    factors = (1, uncertainty.shrink, uncertainty.stretch)
    steps = [uncertainty.error_abs, *(unit * factor for unit in units for factor in factors)]
    return math.lcm(*((step / view.unit).denominator for step in steps))


class Ranges:
    """Ends count in the view's unit over `scale`, and stop at `MAX_WEIGHT`, which is also a missing road's."""

    def __init__(self, view: TspView, uncertainty: Uncertainty, scale: Fraction) -> None:
        self.view, self.uncertainty, self.scale = view, uncertainty, scale
        step = scale / _denominator(view, uncertainty)
        self.exact = view.exact and step.denominator == 1 and 0 < scale <= MAX_WEIGHT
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

        def affine(lengths: Array, slope: Fraction, shift: Fraction = amount) -> Array:
            times, plus = int(slope * self.scale), int(shift * self.scale)
            fits = (int(lengths.max(initial=0)) + 1) * times + abs(plus) < 2**62
            return np.clip(
                (lengths if fits else lengths.astype(object)) * times + plus, 0, MAX_WEIGHT
            ).astype(np.int64)

        lengths, held = view.lengths(tails, heads), view.is_held(tails, heads)
        ends = affine(lengths, factor)
        if view.ranges is not None:
            listed, given = self._given(view.ranges, tails, heads, top)
            ends[listed] = affine(given.units, factor * given.unit / view.unit)
        return np.where(held, affine(lengths, Fraction(1), Fraction(0)), ends) if held.any() else ends

    def _floats(self, tails: Array, heads: Array, top: int, side: int) -> Array:
        """In units, beyond the true end on the given side."""
        view = self.view
        lengths = outward(view, tails, heads, side).astype(np.float64)
        if view.ranges is not None:
            listed, given = self._given(view.ranges, tails, heads, top)
            lengths[listed] = given.floats() / float(view.unit)
        return self.moved(lengths, top, side, view.is_held(tails, heads))

    def _given(self, ranges: Exceptions, tails: Array, heads: Array, top: int) -> tuple[Array, Rationals]:
        """Which pairs have a range of their own, and one of its ends."""
        rows, listed = ranges.find(self.view.keys_of(tails, heads))
        return listed, (ranges.high if top else ranges.low)[rows[listed]]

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
        """It is not asked if there are ranges, and a held pair is no shorter than it would be otherwise."""
        lengths = widened(self.instance, self.least_lengths(rule, gaps), -1)
        return self.ranges.rounded(self.ranges.moved(lengths, 0, -1), -1)
