"""Instances on which 2-opt is slow, or ends far from the optimum."""

import math
from fractions import Fraction

import numpy as np

from prsolve.core.errors import InputError
from prsolve.core.numbers import Rationals
from prsolve.problems.tsp.from_data import from_matrix, from_points
from prsolve.problems.tsp.generators import MAX_CITIES_IN_A_MATRIX
from prsolve.problems.tsp.heuristics.gadgets import LONG, MAX_GADGETS
from prsolve.problems.tsp.instance import Tsp

_BLOCK = ((0, 0), (10, 0), (-1, 14), (-11, 48))
_SHIFT = (-12, 1)


def two_opt_exponential(n: int, gamma: Fraction | None, k: int | None, rng: np.random.Generator) -> Tsp:
    """As many gadgets of 8 points in the plane as fit in n, after Englert, Röglin and Vöcking (2014).

    Each gadget is the next one turned by a right angle and three times as large. From `init=in-order`,
    `pivot=gadgets` takes 2^(g+3) − 14 improving steps on g gadgets.
    """
    if not 1 <= n // 8 <= MAX_GADGETS or gamma is not None or k is not None:
        raise InputError(f"two-opt-exponential takes no gamma or k, and n is 8, 16, 24, … {8 * MAX_GADGETS}")
    gadgets = [np.array(_BLOCK * 2, np.float64)]
    while len(gadgets) < n // 8:
        gadgets.insert(0, gadgets[0][:, ::-1] * (3, -3) + _SHIFT)
    gadgets[0] = gadgets[0][list(LONG)]
    instance = from_points(np.vstack(gadgets))
    instance.input.update(
        gadgets=n // 8, hint="run two-opt with --option init=in-order --option pivot=gadgets"
    )
    return instance


def two_opt_trap(n: int, gamma: Fraction | None, k: int | None, rng: np.random.Generator) -> Tsp:
    """A metric on 2s² ≤ n cities whose tour in order is 2-optimal, and s = √(n/2) times as long as the optimum.

    Each cell of an s × s table has a city in its row's town and one in its column's. A row's town is at distance 1
    from each column's. The optimum visits each town once. The start goes cell by cell, so no two of its legs lead
    from the same town to the same town, which is what an improving step needs (after Hougardy, Zaiser and Zhong).
    """
    side = math.isqrt(n // 2)
    if side < 2 or n > MAX_CITIES_IN_A_MATRIX or gamma is not None or k is not None:
        raise InputError(
            f"two-opt-trap takes no gamma or k, and n is 8, 18, 32, … up to {MAX_CITIES_IN_A_MATRIX}"
        )
    rows, columns = np.divmod(np.arange(side * side), side)
    towns = np.c_[rows, side + columns].ravel()
    alike = (towns[:, None] < side) == (towns < side)
    instance = from_matrix(Rationals(np.where(alike, 2 * (towns[:, None] != towns), 1)))
    instance.input["hint"] = "run two-opt with --option init=in-order"
    return instance
