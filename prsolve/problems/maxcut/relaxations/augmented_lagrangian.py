"""The augmented Lagrangian of the SDP with clique inequalities, minimised over low-rank factors by L-BFGS.

With X = VVᵀ and unit rows, minimise ½⟨W, X⟩ subject to slack(X) = Σ ±X[i, j] + (k - 1)/2 ≥ 0 for each clique.
"""

from typing import NamedTuple

import numpy as np

from prsolve.core.numbers import Array
from prsolve.kernels.jit import kernel

_MEMORY = 4
_NOISE = 1e-7


class Constraints(NamedTuple):
    first: Array
    """Clique c's terms are `first[c]` to `first[c + 1] - 1`."""
    terms: Array
    """Twice the place of a pair i ≥ j in the packed lower triangle, plus 1 if its sign is negative."""
    constant: Array
    penalty: Array
    multiplier: Array


class Point(NamedTuple):
    """The vectors, and all that follows from them, in single precision."""

    vectors: Array
    gram: Array
    matrix: Array
    """W less the inequalities times their new multipliers."""
    gradient: Array
    signed: Array
    """Scratch space with an entry per possible term."""
    pushes: Array
    duals: Array
    multiplier: Array


def constraints_of(cliques: Array, multipliers: Array, penalty: float) -> Constraints:
    lengths = (cliques >= 0).sum(axis=1)
    first = np.r_[0, np.cumsum(lengths * (lengths - 1) // 2)].astype(np.uint32)
    terms, constant = np.empty(first[-1], np.uint32), (lengths - 1) / 2
    _list_terms(cliques, terms)
    return Constraints(first, terms, constant, penalty / constant**1.5, multipliers)


def point_at(vectors: Array, count: int) -> Point:
    size = len(vectors)
    gram, matrix = np.empty((2, size, size), np.float32)
    signed, pushes = np.zeros((2, size * (size + 1)), np.float32)
    return Point(
        vectors, gram, matrix, np.empty_like(vectors), signed, pushes, np.empty(size), np.empty(count)
    )


def inequality_matrix(constraints: Constraints, multipliers: Array, size: int) -> Array:
    """The inequalities times these multipliers, off the diagonal and in double precision."""
    sums = np.bincount(
        constraints.terms, np.repeat(multipliers, np.diff(constraints.first)), size * (size + 1)
    )
    lower = np.zeros((size, size))
    lower[np.tri(size, dtype=bool)] = sums[::2] - sums[1::2]
    return lower + lower.T


@kernel
def _list_terms(cliques: Array, terms: Array) -> None:
    term = 0
    for members in cliques:
        for later in range(len(members)):
            for earlier in range(later if members[later] >= 0 else 0):
                row, column = members[later] >> 1, members[earlier] >> 1
                terms[term] = row * (row + 1) + 2 * column + ((members[earlier] ^ members[later]) & 1)
                term += 1


@kernel(fastmath=True, forceinline=True)
def _push(constraints: Constraints, point: Point, clique: int, count: int) -> float:
    """Update one multiplier, and return the clique's part of the value. A constant `count` unrolls the loops."""
    terms, start, total = constraints.terms, constraints.first[clique], np.float32(0)
    for term in range(count):
        total += point.signed[terms[start + np.uint32(term)]]
    old, penalty = constraints.multiplier[clique], constraints.penalty[clique]
    point.multiplier[clique] = new = max(old - penalty * (total + constraints.constant[clique]), 0.0)
    if new > 0:
        for term in range(count):
            point.pushes[terms[start + np.uint32(term)]] += np.float32(new)
    return new * total + (new * new - old * old) / (2 * penalty)


@kernel(fastmath=True)
def _evaluate(weights: Array, constraints: Constraints, point: Point) -> float:
    vectors, gram, matrix, gradient, signed, pushes, duals, _ = point
    size, first = len(vectors), constraints.first
    np.dot(vectors, vectors.T, gram)
    for row in range(size):
        packed = signed[row * (row + 1) :]
        for column in range(row + 1):
            packed[2 * column], packed[2 * column + 1] = gram[row, column], -gram[row, column]
    for term in range(len(pushes)):
        pushes[term] = 0
    value = 0.0
    for clique in range(len(first) - 1):
        if first[clique + 1] - first[clique] == 3:
            value += _push(constraints, point, clique, 3)
        elif first[clique + 1] - first[clique] == 10:
            value += _push(constraints, point, clique, 10)
        else:
            value += _push(constraints, point, clique, 21)
    for row in range(size):
        packed = pushes[row * (row + 1) :]
        for column in range(row + 1):
            matrix[row, column] = matrix[column, row] = (
                weights[row, column] - packed[2 * column] + packed[2 * column + 1]
            )
        matrix[row, row] *= 2
    np.dot(matrix, vectors, gradient)
    for vertex in range(size):
        along = np.float32(0)
        for axis in range(vectors.shape[1]):
            along += gradient[vertex, axis] * vectors[vertex, axis]
        for axis in range(vectors.shape[1]):
            gradient[vertex, axis] -= along * vectors[vertex, axis]
        duals[vertex] = -along
        value += duals[vertex] / -2
    return value


@kernel(fastmath=True)
def minimise(weights: Array, constraints: Constraints, point: Point, scales: Array, iterations: int) -> None:
    """`scales` has the vectors' shape, and is the inverse of a guess at the Hessian's diagonal."""
    vectors, gradient, scale = point.vectors.ravel(), point.gradient.ravel(), scales.ravel()
    length = len(vectors)
    moves, changes = np.empty((_MEMORY, length), np.float32), np.empty((_MEMORY, length), np.float32)
    curvatures, shares = np.empty(_MEMORY, np.float32), np.empty(_MEMORY, np.float32)
    direction, origin, slopes = np.empty_like(vectors), np.empty_like(vectors), np.empty_like(vectors)
    value, stored, stride = _evaluate(weights, constraints, point), 0, np.float32(0.3)
    for _ in range(iterations):
        for index in range(length):
            direction[index] = slopes[index] = gradient[index]
        for index in range(length):
            origin[index] = vectors[index]
        for age in range(stored - 1, max(stored - _MEMORY, 0) - 1, -1):
            slot = age % _MEMORY
            shares[slot] = _dot(moves[slot], direction) / curvatures[slot]
            _add(direction, -shares[slot], changes[slot])
        for index in range(length):
            direction[index] *= stride * scale[index]
        for age in range(max(stored - _MEMORY, 0), stored):
            slot = age % _MEMORY
            _add(direction, shares[slot] - _dot(changes[slot], direction) / curvatures[slot], moves[slot])
        step, slope, before = np.float32(1), _dot(direction, slopes), value
        while True:
            for index in range(length):
                vectors[index] = origin[index] - step * direction[index]
            _normalise_rows(point.vectors)
            value = _evaluate(weights, constraints, point)
            if value <= before - 1e-4 * step * slope + _NOISE * abs(before) or step < 1e-4:
                break
            step *= np.float32(0.3)
        slot, curvature, norm = stored % _MEMORY, np.float32(0), np.float32(0)
        for index in range(length):
            moves[slot, index] = vectors[index] - origin[index]
        for index in range(length):
            changes[slot, index] = change = gradient[index] - slopes[index]
            curvature += moves[slot, index] * change
            norm += change * change * scale[index]
        if step < 1e-4 or norm < 1e-13:
            return
        curvatures[slot] = curvature
        stored, stride = (stored + 1, curvature / norm) if curvature > 1e-6 * norm else (0, stride)


@kernel(fastmath=True)
def _dot(one: Array, other: Array) -> np.float32:
    total = np.float32(0)
    for index in range(len(one)):
        total += one[index] * other[index]
    return total


@kernel(fastmath=True)
def _add(target: Array, factor: float, other: Array) -> None:
    for index in range(len(target)):
        target[index] += factor * other[index]


@kernel(fastmath=True)
def _normalise_rows(vectors: Array) -> None:
    for vertex in range(len(vectors)):
        square = np.float32(0)
        for axis in range(vectors.shape[1]):
            square += vectors[vertex, axis] * vectors[vertex, axis]
        factor = np.float32(1) / np.sqrt(square)
        for axis in range(vectors.shape[1]):
            vectors[vertex, axis] *= factor
