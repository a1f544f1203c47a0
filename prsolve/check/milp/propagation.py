"""Bounds on variables that follow from one inequality and from the bounds of its other variables."""

import math
from collections.abc import Iterable, Iterator
from operator import mul
from typing import NamedTuple

import numpy as np

from prsolve.check.milp.program import Program, is_finite
from prsolve.core.numbers import Array
from prsolve.formats.models.data import Limit

LARGEST_BOUND = 2**70
_SWEEPS = 4


class Change(NamedTuple):
    column: int
    is_lower: bool
    bound: int


def tighten(program: Program, columns: Array, values: Array, side: Limit) -> list[Change]:
    """Narrow the program's bounds in place by `values · x[columns] ≥ side`.

    New bounds are whole: rounded inward for an integer variable, and outward for a continuous one.
    """
    if not is_finite(side):
        return []
    lowers, uppers = program.lower[columns], program.upper[columns]
    ends, moving = np.where(values > 0, uppers, lowers), (lowers != uppers).nonzero()[0]
    if len(endless := [place for place in moving.tolist() if not is_finite(ends[place])]) > 1:
        return []
    ends[endless] = 0
    used = ends.nonzero()[0]
    slack, changes = sum(map(mul, values[used].tolist(), ends[used])) - side, []
    chosen = endless or moving
    for place, value, lower, upper in zip(chosen, values[chosen].tolist(), lowers[chosen], uppers[chosen]):
        if is_finite(lower) and is_finite(upper) and abs(value) * (upper - lower) <= slack:
            continue
        column = int(columns[place])
        reach = value * ends[place] - slack  # value · x is at least this
        least = -(-reach // abs(value)) if program.integer[column] else reach // abs(value)
        if abs(least) <= LARGEST_BOUND and least > (lower if value > 0 else -upper):
            changes.append(change := Change(column, value > 0, least if value > 0 else -least))
            (program.lower if change.is_lower else program.upper)[column] = change.bound
    return changes


def sides_of(program: Program, row: int) -> Iterator[tuple[int, Array, Array, Limit]]:
    """A row as two inequalities `≥`, each with the weight that gives it."""
    columns, values = program.rows.terms(row)
    yield 1, columns, values, program.rows.lower[row]
    yield -1, columns, -values, -program.rows.upper[row]


def propagated(program: Program, rows: Iterable[int], useful: list[int] | None = None) -> Program:
    """After each of the rows has had its turn. Those that changed a bound are appended to `useful`."""
    program = program.with_bounds(program.lower.copy(), program.upper.copy())
    for row in rows:
        if sum(len(tighten(program, *side[1:])) for side in sides_of(program, row)) and useful is not None:
            useful.append(row)
    return program


def is_empty(program: Program) -> bool:
    return bool((program.lower > program.upper).any())


def with_finite_bounds(program: Program) -> Program:
    """A few sweeps over the rows that hold a variable with an infinite bound."""
    for _ in range(_SWEEPS):
        endless = (program.lower == -math.inf) | (program.upper == math.inf)
        places = np.flatnonzero(endless[program.rows.columns])
        program = propagated(
            program, np.unique(np.searchsorted(program.rows.starts, places, "right") - 1).tolist()
        )
    return program
