"""Instances whose threshold is known by construction, and random points."""

import math
from fractions import Fraction

import numpy as np

from prsolve.core.errors import InputError
from prsolve.core.numbers import Array, Rationals, times
from prsolve.problems.tsp.from_data import from_matrix, from_points
from prsolve.problems.tsp.instance import Tsp

MAX_CITIES_IN_A_MATRIX = 3000
_SPACING = 1000


def _refuse_k(k: int | None) -> None:
    if k is not None:
        raise InputError("-k does not apply to tsp")


def planted(n: int, gamma: Fraction | None, k: int | None, rng: np.random.Generator) -> Tsp:
    """A matrix whose threshold is exactly γ (2 by default).

    Every pair outside the tour is at least γ times the mean of its two cities' longer tour edges. A rival
    drops as many edges at a city as it adds, so γ* ≥ γ. One 2-opt move meets that with equality.
    """
    _refuse_k(k)
    gamma = gamma or Fraction(2)
    if not 4 <= n <= MAX_CITIES_IN_A_MATRIX:
        raise InputError(
            f"this family is a matrix of 4 to {MAX_CITIES_IN_A_MATRIX} cities; tsp-curve takes more"
        )
    cities, across = np.arange(n), n // 2
    steps = 2 * rng.integers(25, 50, n)
    steps[[0, across]] = 100
    longer = np.maximum(steps, np.roll(steps, 1))
    detours = np.triu(rng.integers(1, 100, (n, n)), 1)
    detours[[0, 1], [across, across + 1]] = 0
    units = times((longer[:, None] + longer) // 2, gamma.numerator) + times(
        detours + detours.T, gamma.denominator
    )
    along = times(steps, gamma.denominator)
    units = units.astype(np.result_type(units, along))
    units[cities, np.roll(cities, -1)] = units[np.roll(cities, -1), cities] = along
    shuffled = rng.permutation(n)
    return from_matrix(Rationals(units[np.ix_(shuffled, shuffled)]))


def curve(n: int, gamma: Fraction | None, k: int | None, rng: np.random.Generator) -> Tsp:
    """Evenly spaced points on a winding loop, whose threshold is above γ (1.5 by default) and below 2.

    The loop is made simpler until every other pair is more than γ times as far apart as its longest edge.
    """
    from scipy.spatial import KDTree

    _refuse_k(k)
    gamma, side = gamma or Fraction(3, 2), max(1, math.isqrt(n // 24))
    while gamma < 2 and n >= 4 and side:
        points = _evenly_along(_maze_loop(side, rng), n)
        longest = np.hypot(*(points - np.roll(points, 1, axis=0)).T).max()
        if KDTree(points).query(points, [4])[0].min() - 1 > gamma * (longest + 1):
            return from_points(rng.permutation(points), "EUC_2D")
        side = side * 2 // 3
    raise InputError(
        f"no loop of {n} points is {float(gamma):g}-resilient: in the plane the threshold is below 2, "
        "and lower for few points; the family tsp plants any gamma"
    )


def _maze_loop(side: int, rng: np.random.Generator) -> Array:
    """The outline of a random tree on a square grid: each cell's ring is spliced into a neighbour's."""
    width = 2 * side
    rows, columns = np.divmod(np.arange(side * side), side)
    corner = 2 * rows * width + 2 * columns
    ring = [corner, corner + 1, corner + width + 1, corner + width]
    following = np.empty(width * width, np.int64)
    following[np.concatenate(ring)] = np.concatenate([*ring[1:], ring[0]])
    leftward = ((rng.random(len(corner)) < 0.5) | (rows == 0)) & (columns > 0)
    left, down = corner[leftward], corner[~leftward & (rows > 0)]
    following[left - 1], following[left + width] = left, left + width - 1
    following[down - width + 1], following[down] = down + 1, down - width
    path, successors = [0], following.tolist()
    while len(path) < len(successors):
        path.append(successors[path[-1]])
    return np.column_stack(np.divmod(path, width)).astype(np.float64)


def _evenly_along(loop: Array, count: int) -> Array:
    """Whole-numbered points on the loop, after Chaikin's rule has rounded its corners."""
    for _ in range(4):
        ahead = np.roll(loop, -1, axis=0)
        loop = np.stack([3 * loop + ahead, loop + 3 * ahead], axis=1).reshape(-1, 2) / 4
    loop = np.r_[loop, loop[:1]]
    covered = np.r_[0, np.hypot(*np.diff(loop, axis=0).T).cumsum()]
    marks = np.linspace(0, covered[-1], count, endpoint=False)
    points = np.column_stack([np.interp(marks, covered, axis) for axis in loop.T])
    return np.rint(points * _SPACING * count / covered[-1])


def uniform(
    n: int, gamma: Fraction | None, k: int | None, rng: np.random.Generator, *, distance: str = "euclidean"
) -> Tsp:
    """Random points in the unit square, to six decimals."""
    _refuse_k(k)
    if gamma is not None:
        raise InputError("this family takes no gamma")
    return from_points(rng.integers(0, 10**6, (n, 2)) / 10**6, distance)
