"""A cut as one integer per city: two bits for its part of each domino, and one for the handle."""

import numpy as np

from prsolve.check.tsp.public import Cut
from prsolve.core.numbers import Array
from prsolve.kernels.casts import wide
from prsolve.kernels.jit import kernel

MAX_DOMINOES = 31
HANDLE = 1 << 2 * MAX_DOMINOES
_FIRST_HALVES = HANDLE // 3


@kernel(forceinline=True)
def count_bits(word: int) -> int:
    """The compiler turns this into one instruction."""
    bits = np.uint64(word)
    bits -= bits >> np.uint64(1) & np.uint64(0x5555555555555555)
    bits = (bits & np.uint64(0x3333333333333333)) + (bits >> np.uint64(2) & np.uint64(0x3333333333333333))
    bits = bits + (bits >> np.uint64(4)) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return wide(bits * np.uint64(0x0101010101010101) >> np.uint64(56))


@kernel(forceinline=True)
def lowest_bit(word: int) -> int:
    return count_bits((word & -word) - 1)


@kernel(forceinline=True)
def dominoes_in(code: int) -> int:
    """The lower bit of each domino in which the code is not 0."""
    return (code | code >> 1) & _FIRST_HALVES


@kernel(forceinline=True)
def is_odd(difference: int) -> int:
    """Whether an edge crosses the handle and the dominoes' middles an odd number of times."""
    return count_bits(difference & difference >> 1 & _FIRST_HALVES | difference & HANDLE) & 1


@kernel(forceinline=True)
def coefficient(difference: int) -> int:
    """Of an edge, from the exclusive or of its ends' codes."""
    return count_bits(dominoes_in(difference)) + is_odd(difference)


def _shifts(dominoes: int) -> Array:
    return np.arange(-2, 2 * dominoes, 2)[:, None] % (2 * MAX_DOMINOES + 2)


def cut_of(cities: Array, codes: Array, dominoes: int, size: int) -> Cut:
    cut = np.zeros((1 + dominoes, size), np.int8)
    cut[:, cities] = codes >> _shifts(dominoes) & 3
    return cut


def codes_of(cut: Cut) -> Array:
    return (cut.astype(np.int64) << _shifts(len(cut) - 1)).sum(axis=0)
