"""Safe bounds (Neumaier and Shcherbina, 2004): any multipliers prove a bound, since the variables' own bounds
absorb what the rows leave over. Everything else in a proof is built from this one step.
"""

import math
from fractions import Fraction
from operator import mul
from typing import NamedTuple

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.check.milp.program import Program, objects
from prsolve.core.errors import Refused
from prsolve.core.numbers import Array
from prsolve.formats.models.data import Exact, Limit, whole_if_possible

MAX_BITS = 6000


class Multipliers(NamedTuple):
    """A positive weight takes its row's lower side, and a negative one its upper side."""

    rows: Array
    weights: list[int]
    scale: int
    """The weight of the function to be bounded. With 0, the rows are to contradict each other."""


def whole_numbers(holder: Fields, key: str) -> list[int]:
    """Of any size up to `MAX_BITS`."""
    listed = holder.content.get(key)
    if not isinstance(listed, list) or not set(map(type, listed)) <= {int}:
        raise Refused(f"{key} is not a list of whole numbers")
    require(
        max(map(abs, listed), default=0).bit_length() <= MAX_BITS, f"{key} holds a number that is too long"
    )
    return listed


def whole_number(holder: Fields, key: str) -> int:
    return whole_numbers(Fields({key: [holder.content.get(key, 0)]}), key)[0]


def positions(holder: Fields, key: str, count: int) -> Array:
    listed = whole_numbers(holder, key)
    require(not listed or 0 <= min(listed) <= max(listed) < count, f"{key} holds a value out of range")
    require(len(set(listed)) == len(listed), f"{key} repeats a value")
    return np.array(listed, np.int64)


def point_in(holder: Fields, key: str, width: int) -> Array:
    listed = holder.content.get(key)
    listed = listed.tolist() if isinstance(listed, np.ndarray) and listed.ndim == 1 else listed
    if not isinstance(listed, list) or len(listed) != width:
        raise Refused(f"{key} does not hold a value for each variable")
    return objects(x if type(x) is int else whole_if_possible(Fields({key: x}).fraction(key)) for x in listed)


def multipliers_in(holder: Fields, program: Program) -> Multipliers:
    found = Multipliers(
        positions(holder, "rows", len(program.rows)),
        whole_numbers(holder, "weights"),
        whole_number(holder, "scale"),
    )
    require(len(found.rows) == len(found.weights) and found.scale >= 0, "multipliers are malformed")
    return found


def least_in_box(factors: Array, lower: Array, upper: Array) -> Limit:
    """The least of `factors · x` with x between the bounds."""
    rising, falling = (factors > 0).nonzero()[0], (factors < 0).nonzero()[0]
    ends = np.concatenate([lower[rising], upper[falling]])
    used = ends.nonzero()[0]
    factors, ends = factors[np.concatenate([rising, falling])[used]], ends[used].tolist()
    return -math.inf if float in set(map(type, ends)) else sum(map(mul, factors.tolist(), ends))


def combination(program: Program, multipliers: Multipliers) -> tuple[Array, Limit]:
    """The inequality `coefficients · x ≥ side` that the weighted rows add up to."""
    rows, weights, _ = multipliers
    side = least_in_box(objects(weights), program.rows.lower[rows], program.rows.upper[rows])
    return program.rows.combined(rows, weights, program.width), side


def least(program: Program, function: Array | int, multipliers: Multipliers) -> Limit:
    """A lower bound on `function · x` over the program's relaxation. The function comes scaled already."""
    coefficients, side = combination(program, multipliers)
    rest = least_in_box(function - coefficients, program.lower, program.upper)
    return -math.inf if isinstance(side, float) or isinstance(rest, float) else side + rest


def least_cost(program: Program, multipliers: Multipliers) -> Limit:
    """What a leaf proves: ∞ if it has no solution."""
    bound = least(program, program.cost_times(multipliers.scale), multipliers)
    if not multipliers.scale:
        return math.inf if bound > 0 else -math.inf
    return bound if isinstance(bound, float) else Fraction(bound, multipliers.scale)


def rounded_up(program: Program, bound: Exact) -> Exact:
    return math.ceil(bound) if program.has_whole_cost else bound
