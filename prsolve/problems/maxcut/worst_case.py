"""A graph on which flip takes exponentially many steps, after Michel and Scott (arXiv 2310.19594)."""

from fractions import Fraction

import numpy as np

from prsolve.core.errors import InputError
from prsolve.core.numbers import Rationals
from prsolve.problems.maxcut.from_data import from_edges
from prsolve.problems.maxcut.instance import MaxCut

MAX_LEVELS = 150
_PATH = (7, 5, 5, 3, 3, 1, 1)
_SIGNS = (1, -1, 1)


def flip_exponential(n: int, gamma: Fraction | None, k: int | None, rng: np.random.Generator) -> MaxCut:
    """As many levels as fit in n vertices: 8 each, and 4 more.

    From `init=alternating` exactly one flip improves at each step. Each flip of a level's first vertex
    runs down its path and flips the first vertex of the level below three times.
    """
    levels = (n - 4) // 8
    if not 1 <= levels <= MAX_LEVELS or gamma is not None or k is not None:
        sizes = f"12, 20, 28, … {8 * MAX_LEVELS + 4}"
        raise InputError(f"flip-exponential takes no gamma or k, and n is 8 per level and 4 more: {sizes}")
    edges, first, last = [(0, 1, 7)], 0, 1
    for level in range(1, levels + 1):
        path, scale = range(last + 1, last + 9), 8**level
        edges += [(vertex, vertex + 1, scale * weight) for vertex, weight in zip(path, _PATH)]
        edges += [(first, vertex, scale * sign) for vertex, sign in zip(path[1::2], _SIGNS)]
        edges += [(last, vertex, sign) for vertex, sign in zip(path[2::2], _SIGNS)]
        first, last = path[0], path[-1]
    edges += [(first, last + 1, 8 ** (levels + 1)), (last + 1, last + 2, 2 * 8 ** (levels + 1))]
    tails, heads, weights = zip(*edges)
    instance = from_edges(last + 3, tails, heads, Rationals.of_exact(weights))
    instance.input.update(levels=levels, hint="run flip with --option init=alternating")
    return instance
