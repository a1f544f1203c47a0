"""Distances between cities, rounded outward so that proofs can use integers."""

from fractions import Fraction

import numpy as np

from prsolve.core.numbers import Array


def exact_sum(values: Array) -> Fraction:
    """Of int64 or of floats, with no rounding and no overflow."""
    if values.dtype.kind != "f":
        return Fraction(sum(values.tolist()))
    mantissas, exponents = np.frexp(values)
    whole = np.ldexp(mantissas, 53).astype(np.int64)
    parts = (
        sum(whole[exponents == exponent].tolist()) * Fraction(2) ** (exponent - 53)
        for exponent in set(exponents.tolist())
    )
    return sum(parts, Fraction(0))
