"""The least that x costs more than a point y, over all costs within their ranges, as part of a program.

It is Σ low·(x − y) − (high − low)·(y − x)₊. The last term is concave where y lies strictly between the bounds.
A new variable then stands for (y − x)₊, held below its secant or, with a binary variable as well, below itself.
"""

import math
from dataclasses import replace
from fractions import Fraction

import numpy as np

from prsolve.check.checker import require
from prsolve.check.milp.program import Program, Row, is_finite, objects
from prsolve.check.milp.propagation import with_finite_bounds
from prsolve.check.milp.scenarios import Ends
from prsolve.core.numbers import Array
from prsolve.formats.models.data import Exact, Limit, whole_if_possible


def inner_columns(program: Program, point: Array, ends: Ends) -> Array:
    count = len(point)
    return np.flatnonzero(
        (ends.low < ends.high) & (program.lower[:count] < point) & (point < program.upper[:count])
    )


def with_difference(program: Program, point: Array, ends: Ends, exact: bool) -> tuple[Program, Array, Exact]:
    """A wider program, and the difference as `function · x − constant`.

    Each solution extends to one at which this is the true difference. The secant may make it less at others.
    """
    function = np.where(point >= program.upper[: len(point)], ends.high, ends.low)
    constant = sum(function * point)
    added: list[tuple[Exact, Limit, bool]] = []
    rows: list[Row] = []
    for column in inner_columns(program, point, ends).tolist():
        at, short = point[column], program.width + len(added)
        below, above = at - program.lower[column], program.upper[column] - at
        require(is_finite(below) or is_finite(above), "an uncertain variable has no bound on either side")
        whole = bool(program.integer[column]) and at.denominator == 1
        added.append((ends.low[column] - ends.high[column], below, whole and exact))
        if not is_finite(below):
            rows.append(({short: 1, column: 1}, -math.inf, at + above))
        elif is_finite(above) and exact:
            added.append((0, 1, True))
            rows.append(({short: 1, short + 1: -below}, -math.inf, 0))
            rows.append(({short: 1, column: 1, short + 1: above}, -math.inf, at + above))
        elif is_finite(above):
            rows.append(({short: below + above, column: below}, -math.inf, below * (at + above)))
    costs, uppers, integer = (objects(each[part] for each in added) for part in range(3))
    zeros = np.zeros(len(added), object)
    wider = Program(
        np.r_[program.cost, zeros],
        program.rows,
        np.r_[program.lower, zeros],
        np.r_[program.upper, uppers],
        np.r_[program.integer, integer.astype(bool)],
    )
    return (
        wider.with_rows(rows),
        np.r_[function, np.zeros(program.width - len(point), object), costs],
        constant,
    )


def undominated(program: Program, point: Array, ends: Ends, exact: bool) -> Program:
    """With the dominance cut: an optimum costs no more than the point."""
    wider, function, constant = with_difference(program, point, ends, exact)
    return wider.with_rows([(dict(enumerate(function)), -math.inf, constant)])


def against(program: Program, solution: Array, ends: Ends) -> tuple[Program, Exact, int]:
    """A program whose cost, less a constant and times a factor, is the difference from the solution.

    It holds every point whose difference is not positive. That also gives bounds to variables that have none.
    """
    width, program = program.width, with_finite_bounds(program)
    inner = inner_columns(program, solution, ends)
    if not all(map(is_finite, (*program.lower[inner], *program.upper[inner]))):
        bounded = with_finite_bounds(undominated(program, solution, ends, exact=False))
        program = program.with_bounds(bounded.lower[:width], bounded.upper[:width])
    wider, function, constant = with_difference(program, solution, ends, exact=True)
    divisor = math.gcd(*function) or 1
    return replace(wider, cost=function // divisor), whole_if_possible(Fraction(constant, divisor)), divisor
