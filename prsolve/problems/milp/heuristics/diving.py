"""Coefficient diving: round one variable at a time the way that the fewest rows resist, and backtrack a little."""

import math
from collections.abc import Iterator

import numpy as np

from prsolve.check.milp.public import Program
from prsolve.core.budget import Budget
from prsolve.core.numbers import Array
from prsolve.problems.milp.relaxations.node_lp import NodeLp


def whole_points(program: Program, budget: Budget) -> Iterator[Array]:
    """Optima of narrowed relaxations in which the integer variables are whole, in floats."""
    count = len(program.rows)
    lp = NodeLp(program, np.arange(count), np.zeros(count, bool))
    rising, falling = (lp.matrix > 0).T.astype(float), (lp.matrix < 0).T.astype(float)
    below, above = np.isfinite(lp.row_lower), np.isfinite(lp.row_upper)
    locks = np.array([rising @ below + falling @ above, rising @ above + falling @ below])
    waiting = [(lp.lower, lp.upper)]
    for _ in range(2 * int(lp.integer.sum()) + 100):
        if not waiting or budget.expired:
            return
        lower, upper = waiting.pop()
        if lp.solve(lower, upper, budget) in (None, math.inf):
            continue
        point = lp.point().clip(lower, upper)
        fractional = np.flatnonzero(lp.integer & (np.abs(point - np.rint(point)) > 1e-6))
        if not len(fractional):
            yield lp.full_point(point)
            continue
        fractions = point[fractional] % 1
        # Rounding up settles more of a model than rounding down, so it wins a near tie.
        scores = locks[:, fractional] + [fractions + 0.9, 1 - fractions]
        first, place = np.unravel_index(scores.argmin(), scores.shape)
        column, floor, ceiling = fractional[place], upper.copy(), lower.copy()
        floor[column], ceiling[column] = math.floor(point[column]), math.ceil(point[column])
        sides = (lower, floor), (ceiling, upper)
        waiting += [sides[1 - first], sides[first]]
