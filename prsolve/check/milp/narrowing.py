"""Steps that narrow the bounds within which every possible optimum lies.

The case starts as all points that can tie or beat S. Besides the steps of a proof tree, there are three:
`winner` adds the dominance cut of a solution, or of a weighted mean of solutions; `probe` refutes one side of a
branch by a tree of its own; and `limit` bounds one variable by a proof of its own.
"""

import math
from dataclasses import replace
from fractions import Fraction
from typing import TypeVar

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.check.milp.dominance import against, undominated
from prsolve.check.milp.multipliers import (
    least_in_box,
    point_in,
    positions,
    rounded_up,
    whole_number,
    whole_numbers,
)
from prsolve.check.milp.program import Program, is_finite
from prsolve.check.milp.propagation import sides_of
from prsolve.check.milp.scenarios import Ends
from prsolve.check.milp.tree import ProgramTree, proven_cost, under_ceiling
from prsolve.check.milp.view import MilpView
from prsolve.core.errors import Refused
from prsolve.core.numbers import Array
from prsolve.formats.models.data import Exact, Limit, whole_if_possible

ViewType = TypeVar("ViewType", bound=MilpView)


class Narrowing:
    def __init__(self, program: Program, solution: Array, ends: Ends) -> None:
        """`program` must hold every possible optimum."""
        self.program, self.solution, self.ends = program, solution, ends
        self.start, self.level, _ = against(without_idle_moves(program, ends), solution, ends)
        self.ceiling: Exact = math.floor(self.level) if self.start.has_whole_cost else self.level

    def fixed(self, evidence: Fields, key: str) -> Array:
        """The variables whose bounds meet at the solution after the steps."""
        case, width = under_ceiling(self.start, self.ceiling), self.program.width
        for step in evidence.parts(key):
            case = self.after(case, step)
        return (case.lower[:width] == self.solution) & (case.upper[:width] == self.solution)

    def after(self, case: Program, step: Fields) -> Program:
        if "winner" in step:
            return undominated(case, self._mean(step.parts("winner")), self.ends, "exact" in step)
        if "limit" in step:
            return _limited(case, [_limit_in(case, step)])
        narrowed = self._probed(case, step) if "probe" in step else ProgramTree().tighten(case, step)
        if narrowed is None:
            raise Refused("the steps leave no possible optimum")
        return narrowed

    def _mean(self, winners: list[Fields]) -> Array:
        total, weights = np.zeros(self.program.width, object), 0
        for winner in winners:
            point, columns = self.solution.copy(), positions(winner, "columns", self.program.width)
            point[columns] = point_in(winner, "values", len(columns))
            require(self.program.admits(point), "a winner is not exactly feasible")
            require((weight := whole_number(winner, "weight")) > 0, "a winner's weight is not positive")
            total, weights = total + weight * point, weights + weight
        require(weights, "a step names no winner")
        return (
            total
            if weights == 1
            else np.array([whole_if_possible(Fraction(x, weights)) for x in total], object)
        )

    def _probed(self, case: Program, step: Fields) -> Program | None:
        *branch, side = whole_numbers(step, "probe") or [-1]
        require(side in (0, 1), "a probe is malformed")
        tree, node = ProgramTree(), Fields({"branch": branch})
        if (refuted := tree.child(case, node, side)) is not None:
            bounds = tree.leaf_bounds(step, refuted)
            require(not bounds or rounded_up(case, min(bounds)) > self.ceiling, "a probe refutes nothing")
        return tree.child(case, node, 1 - side)


def pushing(case: Program, column: int, sign: int) -> Program:
    """The program that minimises one variable, or with a sign of -1 maximises it."""
    cost = np.zeros(case.width, object)
    cost[column] = sign
    return replace(case, cost=cost)


def _limit_in(case: Program, step: Fields) -> tuple[int, int, Limit]:
    """A column, a sign, and a lower bound on their product."""
    limit = whole_numbers(step, "limit")
    require(len(limit) == 2 and 0 <= limit[0] < case.width and limit[1] in (1, -1), "a limit is malformed")
    bound, _ = proven_cost(pushing(case, *limit), step.part("proof"))
    require(is_finite(bound), "a limit leaves no possible optimum")
    return limit[0], limit[1], bound


def _limited(case: Program, limits: list[tuple[int, int, Limit]]) -> Program:
    lower, upper = case.lower.copy(), case.upper.copy()
    for column, sign, bound in limits:
        ends = lower if sign > 0 else upper
        ends[column] = sign * max(sign * ends[column], bound)
    return case.with_bounds(lower, upper)


def bounded(view: ViewType, evidence: Fields) -> ViewType:
    """The same model, with the bounds that its `limits` prove for all solutions, rounded outward."""
    limits = (
        [_limit_in(view.program, step) for step in evidence.parts("limits")] if "limits" in evidence else []
    )
    return replace(
        view, program=_limited(view.program, [(j, sign, math.floor(bound)) for j, sign, bound in limits])
    )


def without_idle_moves(program: Program, ends: Ends) -> Program:
    """Dual fixing: a variable whose every cost pushes it one way, with no row in that way, is at its bound."""
    rows, lower, upper = program.rows, program.lower.copy(), program.upper.copy()
    may_fall, may_rise = ends.low > 0, ends.high < 0
    for row in np.flatnonzero(np.diff(rows.starts)).tolist():
        for _, columns, values, side in sides_of(program, row):
            if (
                is_finite(side)
                and least_in_box(values, program.lower[columns], program.upper[columns]) < side
            ):
                may_fall[columns[values > 0]], may_rise[columns[values < 0]] = False, False
    falling, rising = may_fall & (lower > -math.inf), may_rise & (upper < math.inf)
    upper[falling], lower[rising] = lower[falling], upper[rising]
    return program.with_bounds(lower, upper)
