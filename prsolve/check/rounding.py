"""Exact sums, and rounding to the side on which a claim stays true."""

from fractions import Fraction

import numpy as np

from prsolve.core.numbers import Array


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
