"""For each watched variable: what changing it costs, and how far its own coefficient can move. All is numerical."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from prsolve.check.milp.public import Program, is_finite
from prsolve.core.numbers import Array, plain
from prsolve.core.solver import Run
from prsolve.formats.models.data import Limit
from prsolve.problems.milp.exact.points import improving_ray
from prsolve.problems.milp.exact.standing import credible_bound, solved_numerically
from prsolve.problems.milp.instance import Milp
from prsolve.problems.milp.relaxations.node_lp import NodeLp

_MAX_ITERATIONS = 30


@dataclass
class _Side:
    """One direction of one variable. Until it is `exact`, both figures are lower bounds."""

    column: int
    sign: int
    price: Limit = 0
    """The least extra cost of moving an integer variable this way."""
    rate: Limit = 0
    """The least extra cost per unit moved, which is how far the coefficient can move the other way."""
    exact: bool = False


class _Ranging:
    def __init__(self, program: Program, solution: Array) -> None:
        self.program, self.solution, self.cost = program, solution, program.cost_of(solution)
        self.seen: list[tuple[Array, Limit]] = []

    def room(self, side: _Side) -> Limit:
        end = (self.program.upper if side.sign > 0 else self.program.lower)[side.column]
        return side.sign * (end - self.solution[side.column])

    def moved(self, side: _Side) -> Program:
        bounds = self.program.lower.copy(), self.program.upper.copy()
        bounds[side.sign < 0][side.column] = self.solution[side.column] + side.sign
        return self.program.with_bounds(*bounds)

    def estimate(self, sides: list[_Side], run: Run) -> None:
        """By the relaxation, so that every integer variable has a figure when time runs out."""
        lp = NodeLp(self.program, np.arange(len(self.program.rows)), np.zeros(len(self.program.rows), bool))
        for side in (each for each in sides if self.program.integer[each.column]):
            bounds = lp.lower.copy(), lp.upper.copy()
            bounds[side.sign < 0][lp.columns.searchsorted(side.column)] = (
                self.solution[side.column] + side.sign
            )
            if (value := lp.solve(*bounds, run.budget)) is None:
                return
            side.price = max(credible_bound(self.program, value, None) - self.cost, 0)
            side.exact = value == math.inf
            side.rate = side.price if self.room(side) == 1 or side.exact else 0

    def settle(self, side: _Side, run: Run) -> None:
        column = side.column
        rate: Limit = math.inf
        if self.program.integer[column]:
            known = [
                (cost, point) for point, cost in self.seen if side.sign * (point - self.solution)[column] > 0
            ]
            cost, point = min(known, key=lambda pair: pair[0], default=(math.inf, None))
            if cost - self.cost > side.price:
                point, bound = solved_numerically(self.moved(side), run, point)
                cost = credible_bound(self.program, bound, point)
            side.price = max(side.price, cost - self.cost)
            side.rate = side.price if self.room(side) == 1 or cost == math.inf else 0
            if point is None or cost < self.program.cost_of(point):
                side.exact = cost == math.inf
                return
            self.seen.append((point, cost))
            rate = Fraction(side.price) / (side.sign * (point - self.solution)[column])
            if self.room(side) == 1:
                side.exact = True
                return
        self._lower_rate(side, rate, run)

    def _lower_rate(self, side: _Side, rate: Limit, run: Run) -> None:
        """Dinkelbach's iteration: move the coefficient that far, and see whether anything beats S."""
        for _ in range(_MAX_ITERATIONS):
            top, bottom = (1, 0) if isinstance(rate, float) else rate.as_integer_ratio()
            cost = self.program.cost * bottom
            cost[side.column] -= side.sign * top
            tilted = replace(self.program, cost=cost)
            if not tilted.fits_floats:
                return
            if (step := improving_ray(tilted, run.budget)) is None:
                point, bound = solved_numerically(tilted, run, self.solution)
                if point is None or tilted.cost_of(point) >= tilted.cost_of(self.solution):
                    if credible_bound(tilted, bound, self.solution) >= tilted.cost_of(self.solution):
                        side.rate, side.exact = rate, True
                    return
                step = point - self.solution
            if side.sign * step[side.column] <= 0:
                return
            rate = Fraction(self.program.cost_of(step), side.sign * step[side.column])
            rate = rate if rate.denominator < 2**64 else Fraction(float(rate) * (1 - 1e-12))


def sensitivity_table(instance: Milp, solution: Array, run: Run) -> dict[str, list[object]]:
    """By title, the columns of the table that `certify -o` writes when it is given no uncertainty."""
    program, unit, ranging = instance.program, abs(instance.unit), _Ranging(instance.program, solution)
    pairs = [(_Side(column, 1), _Side(column, -1)) for column in instance.watched.tolist()]
    sides = [side for pair in pairs for side in pair]
    for side in sides:
        if ranging.room(side) <= 0:
            side.price, side.rate, side.exact = math.inf, math.inf, True
    ranging.estimate([side for side in sides if not side.exact], run.part(0.3))
    for side in sorted(sides, key=lambda side: (solution[side.column] == 0, side.price)):
        if not side.exact and not run.budget.expired:
            ranging.settle(side, run.part(0.3))

    def shown(value: Limit) -> int | float:
        return plain(Fraction(value)) if is_finite(value) else float(value)

    rows = []
    for up, down in pairs:
        coefficient = program.cost[up.column] * instance.unit
        fall, rise = (down, up) if instance.maximize else (up, down)
        price = shown(min(up.price, down.price) * unit) if program.integer[up.column] else None
        ends = shown(coefficient - fall.rate * unit), shown(coefficient + rise.rate * unit)
        accuracy = "exact" if up.exact and down.exact else "at least"
        rows.append((shown(solution[up.column]), price, shown(coefficient), *ends, accuracy))
    titles = ("value", "cost_of_change", "coefficient", "coefficient_low", "coefficient_high", "accuracy")
    return {"variable": instance.names.all(), **dict(zip(titles, map(list, zip(*rows))))}
