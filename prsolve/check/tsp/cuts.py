"""Rule: every tour satisfies the subtour and domino-parity inequalities (Letchford, 2000).

A cut has a *handle*, which is a set of cities, and p *dominoes*, each of which splits the cities in three parts 0, 1
and 2. An edge counts once for each domino in which it joins two parts. It counts once more if it is *odd*: if it
crosses the handle's border and the dominoes' *middles*, between parts 1 and 2, an odd number of times in all.

With no domino, a tour leaves the handle at least twice. Otherwise p is odd, and a tour counts at least 3p + 1. It
needs three edges for each domino. If it has no more, it crosses each middle once; and since it crosses the handle's
border an even number of times, one of its edges is then odd. A comb is such a cut, whose teeth the handle halves.
"""

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.core.numbers import Array

MAX_MEMBERSHIPS = 200_000_000
Cut = Array
"""A row of 0 and 1 for the handle, and then a row of 0, 1 and 2 for each domino."""


def is_valid(cut: Cut) -> bool:
    if len(cut) == 1:
        return bool(cut.min() == 0 and cut.max() == 1)
    return bool(
        len(cut) % 2 == 0 and cut[0].max() < 2 and (np.bitwise_or.reduce(1 << cut[1:], axis=1) == 7).all()
    )


def least_count(cut: Cut) -> int:
    return 2 if len(cut) == 1 else 3 * len(cut) - 2


def odd_edges(differences: Array) -> Array:
    """From the exclusive or of the ends' columns, in which 3 stands for a middle."""
    return differences[0] ^ np.logical_xor.reduce(differences[1:] == 3)


def counts(cut: Cut, tails: Array, heads: Array) -> Array:
    """The cut's coefficients on some edges."""
    if len(cut) * len(tails) > 2**24 and (half := len(tails) // 2):
        return np.r_[counts(cut, tails[:half], heads[:half]), counts(cut, tails[half:], heads[half:])]
    differences = cut.take(tails, axis=1) ^ cut.take(heads, axis=1)
    return (differences[1:] > 0).sum(axis=0) + odd_edges(differences)


def cuts_of(proof: Fields, size: int) -> list[Cut]:
    members = proof.indices("members", (None,), size)
    set_sizes = proof.indices("set_sizes", (None,), size)
    cut_sizes = proof.indices("cut_sizes", (None,), size)
    fitting = set_sizes.sum() == len(members) and cut_sizes.sum() == len(set_sizes) and cut_sizes.all()
    require(fitting, "the sizes of the sets and of the cuts do not add up")
    require(len(set_sizes) * size <= MAX_MEMBERSHIPS, "there are too many sets")
    sets = np.zeros((len(set_sizes), size), np.int8)
    halves = proof.indices("halves", (len(members),), 2) if "halves" in proof else 0
    sets[np.arange(len(sets)).repeat(set_sizes), members] = 1 + halves
    cuts = np.split(sets, np.cumsum(cut_sizes))[:-1]
    for comb in () if "halves" in proof else cuts:
        comb[1:] *= 2 - comb[0]
    require(all(map(is_valid, cuts)), "a cut is neither a proper set nor a handle with dominoes")
    return cuts
