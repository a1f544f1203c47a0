"""Exact numbers: arrays of rationals over one unit, and their way in and out of floats."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from prsolve.core.errors import InputError

Array = NDArray[Any]
Ratio = Fraction | float
"""A fraction, or `math.inf`; never another float."""

INT64_ROOM = 2**62
FLOAT_TOLERANCE = Fraction(1, 10**9)
LARGEST_EXPONENT = 150
"""Input numbers stay within 1e-150 and 1e150, so that their squares and sums are finite floats."""


def magnitude(integers: Array) -> int:
    return max(int(integers.max()), -int(integers.min())) if integers.size else 0


def narrowed(integers: Array) -> Array:
    """int64 if no sum of these can overflow, else Python integers."""
    if (largest := magnitude(integers)) < INT64_ROOM:
        small = integers.astype(np.int64, copy=False)
        if 2 * largest * small.size < INT64_ROOM or np.abs(small).sum(dtype=np.float64) < INT64_ROOM:
            return small
    return integers.astype(object, copy=False)


def times(integers: Array, factor: int) -> Array:
    """An exact product: it switches to Python integers before int64 sums could overflow."""
    if factor == 1:
        return integers
    if integers.dtype != object and max(magnitude(integers), 1) * abs(factor) < INT64_ROOM:
        return narrowed(integers * factor)
    return narrowed(integers.astype(object) * factor)


@dataclass(frozen=True, eq=False)
class Rationals:
    """The numbers `units * unit`. `units` is int64 when every sum of them fits, else Python integers."""

    units: Array
    unit: Fraction = Fraction(1)

    @classmethod
    def reduced(cls, units: Array, unit: Fraction = Fraction(1)) -> "Rationals":
        """The canonical form, whose units have no common divisor."""
        flat = units.ravel()
        divisor = math.gcd(*flat[:64].tolist())
        if divisor != 1:
            divisor = abs(int(np.gcd.reduce(flat))) if flat.size else 0
        if divisor == 0:
            return cls(np.zeros(units.shape, np.int64))
        return cls(narrowed(units // divisor if divisor > 1 else units), unit * divisor)

    @classmethod
    def ones(cls, count: int, unit: Fraction = Fraction(1)) -> "Rationals":
        return cls(np.ones(count, np.int64), unit)

    @classmethod
    def of_exact(cls, numbers: Iterable[Decimal | Fraction | int]) -> "Rationals":
        ratios = [number.as_integer_ratio() for number in numbers]
        common = math.lcm(*{denominator for _, denominator in ratios})
        units = np.array([top * (common // bottom) for top, bottom in ratios], dtype=object)
        return cls.reduced(units, Fraction(1, common))

    @classmethod
    def of(cls, values: ArrayLike) -> "Rationals":
        """Finite numbers. Floats of at most 15 digits mean their decimals; others their binary value."""
        array = np.asarray(values)
        if array.dtype.kind in "biu":
            return cls.reduced(array.astype(object if array.dtype == np.uint64 else np.int64))
        if array.dtype.kind == "f":
            array = array.astype(np.float64, copy=False)
            if not np.isfinite(array).all():
                raise InputError("a value is NaN or infinite")
            if not in_range(array).all():
                raise InputError(f"a value lies outside 1e-{LARGEST_EXPONENT} to 1e{LARGEST_EXPONENT}")
            if found := _fixed_point(array):
                return found
            if any(float(f"{value:.15g}") != value for value in array.flat):
                return binary(array)
        exact = cls.of_exact(fraction(value) for value in array.ravel().tolist())
        return cls(exact.units.reshape(array.shape), exact.unit)

    def __len__(self) -> int:
        return len(self.units)

    def __getitem__(self, index: Any) -> "Rationals":
        return Rationals(self.units[index], self.unit)

    @property
    def wide(self) -> bool:
        """Whether 64 bits are too few."""
        return self.units.dtype == object

    @cached_property
    def tolerance(self) -> Fraction:
        """The relative gap that counts as optimal: 0, or 1e-9 for full-precision floats."""
        floating = self.wide or (self.unit.denominator > 1 and magnitude(self.units) >= 2**50)
        return FLOAT_TOLERANCE if floating else Fraction(0)

    def value(self, index: Any) -> Fraction:
        return int(self.units[index]) * self.unit

    def total(self, index: Any = slice(None)) -> Fraction:
        return int(self.units[index].sum()) * self.unit

    def floats(self) -> Array:
        if self.wide or max(self.unit.numerator, self.unit.denominator) >= 2**53:
            scaled = self.units.astype(object) * self.unit.numerator
            return (scaled / self.unit.denominator).astype(np.float64)
        return self.units * float(self.unit.numerator) / float(self.unit.denominator)

    def floor(self, unit: Fraction) -> Array:
        """How many of another `unit` each number holds, rounded down."""
        ratio = self.unit / unit
        product = times(self.units, ratio.numerator)
        if ratio.denominator == 1:
            return product
        if ratio.denominator >= INT64_ROOM:
            product = product.astype(object)
        return narrowed(product // ratio.denominator)

    def ceil(self, unit: Fraction) -> Array:
        return -Rationals(-self.units, self.unit).floor(unit)

    def texts(self) -> list[str]:
        """Decimals that read back as the same numbers."""
        if self.unit == 1:
            return list(map(str, self.units.ravel().tolist()))
        return [decimal_text(units * self.unit) for units in self.units.ravel().tolist()]


def joined(*parts: Rationals) -> list[Rationals]:
    """The same numbers over one unit and in one type, so that their units can be added and compared."""
    top = math.gcd(*(p.unit.numerator for p in parts))
    bottom = math.lcm(*(p.unit.denominator for p in parts))
    unit = Fraction(top, bottom)
    arrays = [part.floor(unit) for part in parts]
    if sum(int(np.abs(array).sum()) for array in arrays) >= INT64_ROOM:
        arrays = [array.astype(object) for array in arrays]
    return [Rationals(array, unit) for array in arrays]


def in_range(values: Array) -> Array:
    least, most = 10.0**-LARGEST_EXPONENT, 10.0**LARGEST_EXPONENT
    return (values == 0) | ((values >= least) & (values <= most)) | ((values <= -least) & (values >= -most))


def _fixed_point(values: Array) -> Rationals | None:
    largest, flat = float(max(values.max(initial=0), -values.min(initial=0))), values.reshape(-1)
    units = np.empty(len(flat), np.int64)
    for places in range(23):
        scale = 10.0**places
        if largest * scale >= (10**15 if places else 2**53):
            break
        for start in range(0, len(flat), 2**14):
            part = slice(start, start + 2**14)
            units[part] = scaled = np.rint(flat[part] * scale)
            if (scaled / scale != flat[part]).any():
                break
        else:
            return Rationals.reduced(units.reshape(values.shape), Fraction(1, 10**places))
    return None


def binary(values: Array) -> Rationals:
    """The exact values of floats, which are not all 0."""
    mantissas, exponents = np.frexp(values)
    least = int(exponents[values != 0].min())
    shifts = np.maximum(exponents - least, 0).astype(object)
    units = np.ldexp(mantissas, 53).astype(np.int64).astype(object) << shifts
    return Rationals.reduced(units, Fraction(2) ** (least - 53))


def fraction(value: object, what: str = "a value") -> Fraction:
    """The number that a user means by `1.1`, `"1,1"`, `"11/10"` or a `Fraction`."""
    if isinstance(value, Fraction | int):
        return Fraction(value)
    try:
        top, slash, bottom = str(value).replace(",", ".").partition("/")
        parts = Decimal(top), Decimal(bottom if slash else 1)
        if all(part.is_finite() and abs(part.adjusted()) <= LARGEST_EXPONENT for part in parts):
            return Fraction(parts[0]) / Fraction(parts[1])
    except ArithmeticError:
        pass
    raise InputError(f"{what} must be a finite number, not {value!r}")


def decimal_text(value: Fraction) -> str:
    """The exact decimal where there is one, else the nearest float."""
    places = value.denominator.bit_length()
    digits, remainder = divmod(abs(value.numerator) * 10**places, value.denominator)
    if remainder:
        return repr(float(value))
    text = str(digits).rjust(places + 1, "0")
    return ("-" if value < 0 else "") + f"{text[:-places]}.{text[-places:]}".rstrip("0").rstrip(".")


def plain(value: Ratio, toward: float | None = None) -> int | float:
    """An int if whole, else the nearest float, or the nearest on the side of `toward`."""
    if isinstance(value, float):
        return value
    if value.denominator == 1:
        return int(value)
    near = float(value)
    if toward is not None and Fraction(repr(near)) != value and (near > value) != (toward > value):
        return math.nextafter(near, toward)
    return near


def ratio_text(value: Ratio) -> str:
    return "inf" if value == math.inf else str(value)
