"""How far the weights may be off.

An `Uncertainty` is a rule that gives any weight its range, so it needs no list of the weights. The few weights
that the user holds, or gives a range of their own, are `Exceptions`, and belong to the instance.
"""

from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from typing import Any

import numpy as np

from prsolve.core.errors import InputError
from prsolve.core.numbers import Array, Rationals, decimal_text, fraction, joined

Number = int | float | str | Fraction


@dataclass(frozen=True)
class Uncertainty:
    """At most one of the three is in use. With none, only the ranges of the instance itself are left."""

    gamma: Fraction = Fraction(1)
    """Each weight may grow in size by up to this factor."""
    error: Fraction = Fraction(0)
    """Each weight may be off by this share of its size, either way."""
    error_abs: Fraction = Fraction(0)
    """Each weight may be off by this amount, either way."""

    @classmethod
    def asked(cls, gamma: Number | None, error: str | None, error_abs: Number | None) -> "Uncertainty | None":
        """From the options of `certify`."""
        if sum(each is not None for each in (gamma, error, error_abs)) > 1:
            raise InputError("give only one of --gamma, --error and --error-abs")
        if gamma is not None:
            if (factor := fraction(gamma, "gamma")) < 1:
                raise InputError(
                    f"gamma must be at least 1, not {gamma}; for weights off by 10%, give --error 10%"
                )
            return cls(gamma=factor)
        if error is not None:
            if not str(error).strip().endswith("%"):
                raise InputError(
                    f"--error needs its % sign, as in --error 5%; for an amount of {error}, give --error-abs {error}"
                )
            return cls(error=_size(str(error).strip()[:-1], "--error") / 100)
        return None if error_abs is None else cls(error_abs=_size(error_abs, "--error-abs"))

    def __str__(self) -> str:
        if self.error:
            return f"±{decimal_text(100 * self.error)}%"
        if self.error_abs:
            return f"±{decimal_text(self.error_abs)}"
        return "their ranges" if self.gamma == 1 else f"a factor of {float(self.gamma):.10g}"

    @property
    def shrink(self) -> Fraction:
        """The least factor on a weight. It is negative for an error above 100%."""
        return 1 - self.error

    @property
    def stretch(self) -> Fraction:
        """The greatest factor on a weight."""
        return self.gamma + self.error

    def factor(self, has_exceptions: bool = False) -> Fraction | None:
        """The γ that allows the same optima, if there is one. Scaling all weights alike changes no optimum."""
        if self.error_abs or self.error >= 1 or (self.error and has_exceptions):
            return None
        return self.stretch / self.shrink

    def ends(
        self, low: Rationals, high: Rationals, held: Array | bool = False, signed: bool = False
    ) -> tuple[Rationals, Rationals]:
        """The exact ranges, over one unit, of weights that lie from `low` to `high` before this rule widens them."""
        amount = Rationals(
            np.ones(low.units.shape, np.int64) * bool(self.error_abs), self.error_abs or low.unit
        )
        scaled = [_times(end, factor) for end in (low, high) for factor in (self.shrink, self.stretch)]
        parts = joined(low, high, amount, *scaled)
        lo, hi, amounts, *products = (part.units for part in parts)
        bottom = np.where(held, lo, reduce(np.minimum, products) - amounts)
        top = np.where(held, hi, reduce(np.maximum, products) + amounts)
        both = Rationals.reduced(np.stack([bottom if signed else np.maximum(bottom, 0), top]), parts[0].unit)
        return both[0], both[1]

    def float_ends(
        self, low: Array, high: Array, held: Array | bool = False, signed: bool = False, inward: bool = False
    ) -> tuple[Array, Array]:
        """The same for floats, rounded outward. Rounded `inward`, they still hold `low` and `high`."""
        factors, amount = (float(self.shrink), float(self.stretch)), float(self.error_abs)
        slack = (-1 if inward else 1) * 2.0**-50 * (self != Uncertainty())
        flipped = factors[0] < 0
        bottom = np.minimum((high if flipped else low) * factors[0], low * factors[1]) - amount
        top = np.maximum((low if flipped else high) * factors[0], high * factors[1]) + amount
        bottom = np.minimum(bottom - slack * (factors[1] * np.abs(low) + amount), low)
        top = np.maximum(top + slack * (factors[1] * np.abs(high) + amount), high)
        return np.where(held, low, bottom if signed else np.maximum(bottom, 0)), np.where(held, high, top)


@dataclass(eq=False, repr=False, kw_only=True)
class ListedWeights:
    """Weights in a list, each with its own range before an `Uncertainty` widens it."""

    weights: Rationals
    low: Rationals
    high: Rationals
    """Both are `weights` itself unless the input has ranges."""
    held: Array
    """The weights that no uncertainty concerns."""

    @staticmethod
    def plain(weights: Rationals) -> dict[str, Any]:
        """The fields for weights with no ranges, of which none is held."""
        return {"weights": weights, "low": weights, "high": weights, "held": np.zeros(len(weights), bool)}

    @property
    def has_ranges(self) -> bool:
        return self.low is not self.high

    @property
    def is_exceptional(self) -> bool:
        return self.has_ranges or bool(self.held.any())

    def only(self, kept: Array) -> dict[str, Any]:
        """The fields for some of the weights."""
        weights = Rationals.reduced(self.weights.units[kept], self.weights.unit)
        low, high = (
            Rationals.reduced(end.units[kept], end.unit) if self.has_ranges else weights
            for end in (self.low, self.high)
        )
        return {"weights": weights, "low": low, "high": high, "held": self.held[kept]}


@dataclass(frozen=True, eq=False)
class Exceptions:
    """The weights with a range of their own. A held weight is one whose range is a single value.

    A family numbers its weights as it likes: by position in a list, or a pair (i, j) as i·n + j.
    """

    keys: Array
    """Rising."""
    low: Rationals
    high: Rationals

    def over(self, keys: Array, weights: Rationals) -> tuple[Rationals, Rationals, Array]:
        """The arguments of `Uncertainty.ends` for some weights."""
        rows, listed = self.find(keys)
        plain, low, high = joined(weights, self.low, self.high)
        lo, hi = (np.where(listed, end.units[rows], plain.units) for end in (low, high))
        return Rationals(lo, plain.unit), Rationals(hi, plain.unit), listed & (lo == hi)

    def over_floats(self, keys: Array, weights: Array) -> tuple[Array, Array, Array]:
        """The arguments of `Uncertainty.float_ends`. The ends of a range become the nearest floats."""
        rows, listed = self.find(keys)
        lo, hi = (np.where(listed, end[rows].floats(), weights) for end in (self.low, self.high))
        return lo, hi, listed & (lo == hi)

    def find(self, keys: Array) -> tuple[Array, Array]:
        rows = np.minimum(np.searchsorted(self.keys, keys), len(self.keys) - 1)
        return rows, self.keys[rows] == keys


def _size(given: Number, option: str) -> Fraction:
    if (size := fraction(str(given).lstrip("±") if isinstance(given, str) else given, option)) < 0:
        raise InputError(f"{option} must not be negative: it holds either way")
    return size


def _times(numbers: Rationals, factor: Fraction) -> Rationals:
    sign = (factor > 0) - (factor < 0)
    return Rationals(numbers.units * sign, numbers.unit * (abs(factor) or 1))
