"""Odd clique inequalities: 3, 5 or 7 spins, some negated, have a sum whose square is at least 1.

With three they are the triangle inequalities. A clique is a row of literals 2v + negated, padded with -1.
"""

import numpy as np

from prsolve.check.maxcut.public import MAX_CLIQUE
from prsolve.core.budget import Budget
from prsolve.core.numbers import Array
from prsolve.kernels.jit import kernel

_TAGS = np.random.default_rng(0).integers(0, 2**62, MAX_CLIQUE)
_PLACES = 4096
"""More than the most vertices."""
_TRIPLES_PER_CALL = 30_000_000


def no_cliques(count: int = 0) -> Array:
    return np.full((count, MAX_CLIQUE), -1, np.int32)


def distinct(cliques: Array, multipliers: Array) -> tuple[Array, Array]:
    """Each clique once, short ones first, with the sum of its multipliers."""
    lengths = _normalise(cliques)
    tags = ((cliques @ _TAGS) & (2**56 - 1)) | (lengths << 56)
    _, first, positions = np.unique(tags, return_index=True, return_inverse=True)
    useful = lengths[first] > 1
    return cliques[first[useful]], np.bincount(positions, multipliers, len(first))[useful]


def violated_triangles(gram: Array, count: int, least: float, budget: Budget) -> Array:
    """The most violated triangles, but at most one for each pair of vertices as its two lowest."""
    size = len(gram)
    violations, thirds = np.zeros((size, size)), np.zeros((size, size), np.int32)
    batch = max(1, _TRIPLES_PER_CALL // size**2)
    for start in range(0, size, batch):
        if not budget.expired:
            _worst_triangles(gram, start, min(start + batch, size), least, violations, thirds)
    pairs = np.flatnonzero(violations)
    if len(pairs) > count:
        pairs = pairs[np.argpartition(-violations.ravel()[pairs], count)[:count]]
    one, other = np.divmod(pairs, size)
    triangles, third = no_cliques(len(pairs)), thirds.ravel()[pairs]
    triangles[:, 0], triangles[:, 1], triangles[:, 2] = 2 * one, 2 * other + (third & 1), third >> 1
    return triangles


def violated_cliques(gram: Array, seeds: Array, count: int, least: float, rng: np.random.Generator) -> Array:
    """Lengthen each seed by two members, improve it by exchanges, and keep the most violated."""
    cliques, violations = seeds.copy(), np.empty(len(seeds))
    _grow(gram, cliques, rng.integers(0, 2 * len(gram), len(seeds)), violations)
    best = np.argsort(-violations)[:count]
    return cliques[best[violations[best] > least]]


@kernel
def _normalise(cliques: Array) -> Array:
    """Sort each row, cancel opposite literals, and negate the row if its first literal is negated."""
    lengths = np.zeros(len(cliques), np.int64)
    for row in range(len(cliques)):
        members, length = cliques[row], 0
        for position in range(len(members)):
            literal = members[position]
            members[position] = -1
            if literal < 0:
                continue
            place = 0
            while place < length and members[place] >> 1 < literal >> 1:
                place += 1
            if place < length and members[place] == literal ^ 1:
                length -= 1
                for later in range(place, length):
                    members[later] = members[later + 1]
                members[length] = -1
            else:
                for later in range(length, place, -1):
                    members[later] = members[later - 1]
                members[place] = literal
                length += 1
        for position in range(length - 1, -1, -1):
            members[position] ^= members[0] & 1
        lengths[row] = length
    return lengths


@kernel(fastmath=True)
def _worst_triangles(
    gram: Array, start: int, stop: int, least: float, violations: Array, thirds: Array
) -> None:
    """`thirds` gets twice the third literal, plus 1 if the second is negated."""
    for one in range(start, stop):
        for other in range(one + 1, len(gram)):
            shared, here, there = gram[one, other], gram[one, other + 1 :], gram[other, other + 1 :]
            found = 0
            for offset in range(len(here)):
                plain = abs(here[offset] + there[offset]) - shared
                negated = abs(here[offset] - there[offset]) + shared
                found += max(plain, negated) > np.float32(1 + least)
            worst = least
            for offset in range(len(here) if found else 0):
                for negate in range(2):
                    sign = 1 - 2 * negate
                    towards = here[offset] + sign * there[offset]
                    if abs(towards) - sign * shared - 1 > worst:
                        worst = violations[one, other] = abs(towards) - sign * shared - 1
                        thirds[one, other] = 2 * (2 * (other + 1 + offset) + (towards > 0)) + negate


@kernel(fastmath=True)
def _grow(gram: Array, cliques: Array, newcomers: Array, violations: Array) -> None:
    """`sums[v]` is the inner product of v with the clique's signed sum; members are masked by `free`."""
    size = len(gram)
    sums, free = np.empty(size, np.float32), np.ones(size, np.float32)
    for row in range(len(cliques)):
        members, length = cliques[row], 0
        sums[:] = 0
        while length < len(members) and members[length] >= 0:
            _include(gram, sums, free, members[length], 1.0)
            length += 1
        if length == len(members):
            _include(gram, sums, free, members[newcomers[row] % length], -1.0)
            members[newcomers[row] % length] = newcomers[row]
            _include(gram, sums, free, newcomers[row], 1.0)
        else:
            members[length] = newcomers[row] if row % 2 else _most_opposed(sums, free)
            _include(gram, sums, free, members[length], 1.0)
            members[length + 1] = _most_opposed(sums, free)
            _include(gram, sums, free, members[length + 1], 1.0)
            length += 2
        place = unchanged = 0
        for _ in range(4 * length):
            old = members[place]
            _include(gram, sums, free, old, -1.0)
            members[place] = _most_opposed(sums, free)
            _include(gram, sums, free, members[place], 1.0)
            unchanged = unchanged + 1 if members[place] == old else 0
            place = place + 1 if place + 1 < length else 0
            if unchanged == length:
                break
        square = 0.0
        for place in range(length):
            square += (1 - 2 * (members[place] & 1)) * sums[members[place] >> 1]
            free[members[place] >> 1] = 1
        violations[row] = (1 - square) / 2


@kernel(fastmath=True, forceinline=True)
def _include(gram: Array, sums: Array, free: Array, literal: int, times: float) -> None:
    vertex, factor = literal >> 1, np.float32(times * (1 - 2 * (literal & 1)))
    free[vertex] = times < 0
    for other in range(len(sums)):
        sums[other] += factor * gram[vertex, other]


@kernel(fastmath=True, forceinline=True)
def _most_opposed(sums: Array, free: Array) -> int:
    """Value and position share one integer, since a maximum of integers is what vectorises."""
    best = np.int32(0)
    for vertex in range(len(sums)):
        size = np.int32(abs(sums[vertex]) * free[vertex] * np.float32(2**15))
        best = max(best, np.int32(size * _PLACES + vertex))
    chosen = int(best) % _PLACES
    return 2 * chosen + (sums[chosen] > 0)
