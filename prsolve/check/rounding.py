"""Exact sums, and rounding to the side on which a claim stays true."""

import math
from fractions import Fraction

import numpy as np

from prsolve.core.distances import Distance
from prsolve.core.numbers import Array, Ratio

EPSILON = 2.0**-52
MAX_INPUT_ERROR = 1e-3
"""From here up, an `input_error` is not a bound, and no margin is proven."""


def exact_sum(values: Array) -> Fraction:
    """Of int64 or of floats, with no rounding and no overflow."""
    if values.dtype.kind != "f":
        return Fraction(integer_sum(values))
    mantissas, exponents = np.frexp(values)
    whole = np.ldexp(mantissas, 53).astype(np.int64)
    parts = (
        integer_sum(whole[exponents == exponent]) * Fraction(2) ** (exponent - 53)
        for exponent in (np.flatnonzero(np.bincount(exponents + 1100)) - 1100).tolist()
    )
    return sum(parts, Fraction(0))


def integer_sum(values: Array) -> int:
    return (int((values >> 32).sum()) << 32) + int((values & (2**32 - 1)).sum())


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


def ratio_of(loss: Ratio, gain: Ratio) -> Ratio:
    """0/0 is 1, since such a rival ties."""
    if loss == math.inf or not gain:
        return math.inf if loss else Fraction(1)
    return Fraction(loss) / Fraction(gain)


def tying_ratio(loss: Fraction | int, gain: Fraction | int) -> Ratio:
    """The least factor at which a rival ties or wins; below 1 if it wins anyway, as with a negative loss."""
    return Fraction(0) if loss < 0 else ratio_of(Fraction(loss), Fraction(gain))


def spread_of(error: float) -> Fraction:
    """A factor that covers this relative error in both terms of a ratio."""
    return 1 + 4 * Fraction(error)


def outward_factor(loss: Ratio, gain: Ratio, power: int, up: bool, error: float = 0.0) -> Ratio:
    """The factor on distances for the ratio of two costs, each known up to a relative error."""
    widening = (spread_of(error) if up else 2 - spread_of(error)) if gain else 1
    return as_factor(ratio_of(loss, gain) * widening, power, up, not error)


def are_decimals(points: Array) -> bool:
    """Whether most coordinates have at most 15 digits. Then each means its decimal, and not its float."""
    sample = points.ravel()[:: points.size // 100 | 1].tolist()
    return 2 * sum(float(f"{value:.15g}") == value for value in sample) > len(sample)


def input_error(points: Array, distance: Distance, blur: float = 0.0) -> float:
    """A bound on the share by which a distance changes when decimal coordinates are rounded to floats.

    Nearby points agree in their leading digits, so it can be far above the error of the arithmetic.
    Coordinates that were derived from others are off by up to `blur`.
    """
    if distance.rounded or not (blur or are_decimals(points)):
        return 0.0
    error, shift = 0.0, 0.0
    for axis in map(np.unique, points.T):
        shifts = np.where((axis == np.rint(axis)) & (np.abs(axis) < 2**53), 0, np.spacing(np.abs(axis)) / 2)
        shifts += blur
        error = max(error, ((shifts[1:] + shifts[:-1]) / np.diff(axis)).max(initial=0))
        shift += 2 * shifts.max()
    if shift and (distance.radius or (error > 1e-9 and min(points.shape) * points.size < 10**7)):
        from scipy.spatial import KDTree

        distinct = distance.embedded(np.unique(points, axis=0))
        least = KDTree(distinct).query(distinct, 2)[0][:, 1].min()
        # Kilometres per degree, and the rounding of the embedding.
        shift, least = (112 * shift, least - 1e-10) if distance.radius else (shift, least)
        error = min(math.inf if distance.radius else error, shift / least if least > 0 else math.inf)
    return min(1.01 * float(error), MAX_INPUT_ERROR)
