"""Greedy k-means++ (Arthur and Vassilvitskii, 2007)."""

import math

import numpy as np

from prsolve.core.numbers import Array
from prsolve.core.solver import Run
from prsolve.kernels.jit import kernel

_SAMPLE_PER_CENTRE = 60
_MIN_SAMPLE = 4000


@kernel(fastmath={"reassoc"})
def _nearer(axes: Array, candidate: int, squares: Array, out: Array) -> float:
    """The squared distances to the nearest centre once the candidate is one, and their sum."""
    out[:] = 0.0
    for values in axes:
        origin = values[candidate]
        for point in range(len(out)):
            out[point] += (values[point] - origin) ** 2
    total = 0.0
    for point in range(len(out)):
        out[point] = out[point] if out[point] < squares[point] else squares[point]
        total += out[point]
    return total


@kernel
def drawn(weights: Array, mass: float) -> int:
    """The first position at which the running sum of the weights exceeds `mass`."""
    for position in range(len(weights)):
        mass -= weights[position]
        if mass < 0:
            return position
    return len(weights) - 1


@kernel
def _extend(axes: Array, squares: Array, draws: Array, chosen: Array) -> None:
    trial, kept = np.empty(len(squares)), np.empty(len(squares))
    total = squares.sum()
    for centre in range(len(chosen)):
        least = np.inf
        for draw in draws[centre]:
            candidate = drawn(squares, draw * total)
            cost = _nearer(axes, candidate, squares, trial)
            if cost < least:
                least, chosen[centre], trial, kept = cost, candidate, kept, trial
        for point in range(len(squares)):
            squares[point] = kept[point]
        total = least


def plus_plus(points: Array, k: int, run: Run) -> Array:
    """Large inputs are seeded from a sample. Out of time, the remaining centres are drawn uniformly."""
    wanted = max(_MIN_SAMPLE, _SAMPLE_PER_CENTRE * k)
    if len(points) > 2 * wanted:
        points = points[np.sort(run.rng.choice(len(points), wanted, False))]
    axes, chosen = np.ascontiguousarray(points.T), run.rng.choice(len(points), k, False)
    squares, draws = np.empty(len(points)), run.rng.random((k, 2 + int(math.log(k))))
    _nearer(axes, chosen[0], np.full(len(points), np.inf), squares)
    step = max(1, 2**26 // (axes.size * draws.shape[1]))
    for start in range(1, k, step):
        if not run.budget.expired:
            _extend(axes, squares, draws[start : start + step], chosen[start : start + step])
    return points[chosen]
