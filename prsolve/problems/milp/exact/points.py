"""From a solver's point to an exactly feasible one.

The integer variables are rounded. The basis of the remaining linear program is solved in rationals, and is corrected
by iterative refinement (Gleixner, Steffy and Wolter, 2016) where it is feasible only within a tolerance.
"""

import math
from dataclasses import replace
from fractions import Fraction

import numpy as np

from prsolve.check.milp.public import Multipliers, Program, is_finite, least_cost, least_in_box, objects
from prsolve.core.budget import Budget
from prsolve.core.numbers import Array
from prsolve.formats.models.data import Exact, whole_if_possible
from prsolve.modeling.highs import Highs
from prsolve.problems.milp.arrays import floats, row_scales, scaled
from prsolve.problems.milp.exact.elimination import Equation, solve_exactly
from prsolve.problems.milp.exact.leaves import certified, duals_of

_REFINEMENTS = 4
_FAR = 10**9


def nearest_point(program: Program, values: Array) -> Array:
    """Whole where it must be, within the bounds, and otherwise to 13 digits."""
    point = objects(
        round(value) if whole or abs(value) < 1e-12 else whole_if_possible(Fraction(f"{value:.13g}"))
        for value, whole in zip(values.tolist(), program.integer.tolist())
    )
    return np.minimum(np.maximum(point, program.lower), program.upper)


def completed(program: Program, values: Array, budget: Budget) -> Array | Multipliers | None:
    """The best solution with these integer values, or multipliers that show there is none, or None if unsure."""
    point = nearest_point(program, values)
    rest = program.fixed_at(point, program.integer)
    if (rest.lower != rest.upper).any():
        return exact_optimum(rest, budget)
    for row in program.bad_rows(point)[:1]:
        attempts = (Multipliers(np.array([row]), [sign], 0) for sign in (1, -1))
        return next(each for each in attempts if least_cost(rest, each) == math.inf)
    return point


def exact_solution(program: Program, values: Array, budget: Budget) -> Array | None:
    found = completed(program, values, budget)
    if isinstance(found, np.ndarray):
        return found
    return point if found is None and program.admits(point := nearest_point(program, values)) else None


def exact_optimum(program: Program, budget: Budget) -> Array | Multipliers | None:
    """For a program whose integer variables are all fixed: a vertex that is optimal to the solver's precision."""
    zoomed = program
    for _ in range(_REFINEMENTS):
        model = scaled(zoomed)
        highs = Highs(model.model, presolve="choose" if zoomed is program else "off", solver="simplex")
        found = highs.solve(budget)
        if found.status == "infeasible":
            ray = duals_of(program, np.arange(len(program.rows)), highs.dual_ray() * model.row_scales, True)
            multipliers, bound = certified(program, ray, lambda bound: bound == math.inf, budget)
            return multipliers if bound == math.inf else None
        if found.status != "optimal" or (point := _basic_point(program, highs, budget)) is None:
            return None
        if program.admits(point):
            return point
        zoomed = _zoomed(program, point)
    return None


def _basic_point(program: Program, highs: Highs, budget: Budget) -> Array | None:
    def end(status: str, lower: Exact, upper: Exact) -> Exact:
        return next(filter(is_finite, (upper, lower) if status == "kUpper" else (lower, upper)), 0)

    basis, rows = highs.solver.getBasis(), program.rows
    statuses = [status.name for status in basis.col_status]
    basic = np.array(statuses) == "kBasic"
    point = np.where(basic, 0, objects(map(end, statuses, program.lower, program.upper)))
    known = rows.sums(point)
    equations: list[Equation] = []
    for row, status in enumerate(status.name for status in basis.row_status):
        if status != "kBasic":
            columns, values = rows.terms(row)
            terms = dict(zip(columns[basic[columns]].tolist(), values[basic[columns]]))
            equations.append((terms, end(status, rows.lower[row], rows.upper[row]) - known[row]))
    if (
        solution := solve_exactly(equations, dict.fromkeys(np.flatnonzero(basic).tolist(), 0), budget)
    ) is None:
        return None
    point[list(solution)] = objects(solution.values())
    return point


def _zoomed(program: Program, point: Array) -> Program:
    """The program as seen from the point, magnified until the largest violation is about 1."""
    rows, sums = program.rows, program.rows.sums(point)
    gaps = [program.lower - point, program.upper - point, rows.lower - sums, rows.upper - sums]
    ones, scales = np.ones(program.width), row_scales(rows)
    sizes = [floats(gap) * scale for gap, scale in zip(gaps, (ones, ones, scales, scales))]
    worst = max(np.r_[sizes[0], -sizes[1], sizes[2], -sizes[3]].max(), 1e-200)
    lower, upper, row_lower, row_upper = (
        np.where(np.abs(size) > _FAR * worst, np.copysign(math.inf, size), floats(gap) / worst)
        for gap, size in zip(gaps, sizes)
    )
    return replace(program, rows=replace(rows, lower=row_lower, upper=row_upper), lower=lower, upper=upper)


def improving_ray(program: Program, budget: Budget) -> Array | None:
    """A direction in which the relaxation improves without end."""
    if is_finite(least_in_box(program.cost, program.lower, program.upper)):
        return None
    cone = program.directions()
    ray = exact_optimum(cone.with_bounds(np.maximum(cone.lower, -1), np.minimum(cone.upper, 1)), budget)
    return ray if isinstance(ray, np.ndarray) and program.cost_of(ray) < 0 else None
