"""From a solver's duals to multipliers that prove as much exactly."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from prsolve.check.milp.public import MAX_BITS, Multipliers, Program, least_cost, over_one_denominator
from prsolve.core.budget import Budget
from prsolve.core.numbers import Array
from prsolve.core.solver import Evidence
from prsolve.formats.models.data import Exact, Limit
from prsolve.problems.milp.arrays import floats
from prsolve.problems.milp.exact.elimination import Equation, solve_exactly

NO_MULTIPLIERS = Multipliers(np.empty(0, np.int64), [], 1)
_PRECISIONS = (10, 22, 50)
_ZERO = 1e-9


class Duals(NamedTuple):
    """Floats, for the program's own rows."""

    rows: Array
    values: Array
    is_ray: bool = False


def duals_of(program: Program, rows: Array, values: Array, is_ray: bool = False) -> Duals:
    """Without the noise, some of which would take a side that its row does not have."""
    used = values.nonzero()[0]
    rows, values = rows[used], values[used]
    weights = np.abs(values) * program.rows.sizes[rows]
    sides = floats(np.where(values > 0, program.rows.lower[rows], program.rows.upper[rows]))
    kept = np.isfinite(sides) & (weights > 1e-14 * weights.max(initial=0))
    return Duals(rows[kept], values[kept], is_ray)


def rounded(program: Program, duals: Duals, bits: int) -> Multipliers:
    """No row's rounding moves a coefficient by more than 2^-bits of the largest term."""
    if not len(duals.rows):
        return NO_MULTIPLIERS
    sizes = program.rows.sizes[duals.rows]
    shift = bits + math.ceil(math.log2(sizes.max()) - math.log2((np.abs(duals.values) * sizes).max()))
    shift = min(shift if duals.is_ray else max(shift, 0), 900)
    weights = np.rint(np.ldexp(duals.values, shift))
    used = weights.nonzero()[0]
    return Multipliers(
        duals.rows[used], list(map(int, weights[used].tolist())), 0 if duals.is_ray else 1 << shift
    )


def solved(program: Program, duals: Duals, budget: Budget) -> Multipliers | None:
    """Multipliers whose reduced costs are exactly zero wherever those of the duals are nearly so."""
    cost = np.zeros(program.width, object) if duals.is_ray else program.cost
    by_column: dict[int, dict[int, Exact]] = {}
    reduced, size = floats(cost), np.abs(floats(cost))
    for row, dual in zip(duals.rows.tolist(), duals.values.tolist()):
        columns, values = program.rows.terms(row)
        reduced[columns] -= (terms := dual * floats(values))
        size[columns] += np.abs(terms)
        for column, value in zip(columns.tolist(), values):
            by_column.setdefault(column, {})[row] = value
    equations: list[Equation] = [
        (terms, cost[column])
        for column, terms in by_column.items()
        if abs(reduced[column]) <= _ZERO * size[column] and program.lower[column] != program.upper[column]
    ]
    guess = {row: Fraction(f"{dual:.15g}") for row, dual in zip(duals.rows.tolist(), duals.values.tolist())}
    if (exact := solve_exactly(equations, guess, budget)) is None:
        return None
    weights, scale = over_one_denominator(exact.values())
    if max([scale, *map(abs, weights)]).bit_length() > MAX_BITS:
        return None
    return Multipliers(duals.rows, weights.tolist(), 0 if duals.is_ray else scale)


def certified(
    program: Program, duals: Duals, enough: Callable[[Limit], bool], budget: Budget, first_try: int = 0
) -> tuple[Multipliers, Limit]:
    """The shortest multipliers whose bound is enough, or else the best that were found; and their bound."""
    best: tuple[Multipliers, Limit] = NO_MULTIPLIERS, -math.inf
    for bits in (*_PRECISIONS[first_try:], None):
        multipliers = solved(program, duals, budget) if bits is None else rounded(program, duals, bits)
        if multipliers is not None and (bound := least_cost(program, multipliers)) > best[1]:
            best = multipliers, bound
            if enough(bound):
                break
    return best


def stated(multipliers: Multipliers) -> Evidence:
    scale = {"scale": multipliers.scale} if multipliers.scale else {}
    return {"rows": multipliers.rows.tolist(), "weights": multipliers.weights, **scale}
