"""Dual simplex pivots for min c·x with Ax = r, and bounds on x and r.

The leaving row is chosen by steepest edge (Forrest and Goldfarb, 1992), and the entering column by Harris's ratio
test with bound flipping. Every basis is dual feasible once its variables stand at the right bounds.
"""

from typing import NamedTuple

from prsolve.core.numbers import Array
from prsolve.kernels.casts import index, wide
from prsolve.kernels.jit import kernel
from prsolve.kernels.simplex.inverse import ETAS, STEPS, Inverse, inverse_row, solve_backward, solve_forward
from prsolve.kernels.simplex.lu import NO_ROOM, Active, Sparse, Steps, factorise, interleave

OPTIMAL, CUT_OFF, INFEASIBLE, UNFINISHED, STALE = range(5)
COST, LOWER, UPPER, SIDE, WEIGHT, REDUCED, VALUE = range(7)
"""The rows of `variables`. A side is 1 at the lower bound, -1 at the upper one, and 0 in the basis."""
LEVEL, FLOOR, CEILING, _NORM = range(4)
_PRIMAL_TOLERANCE = 1e-8
_DUAL_TOLERANCE = 2e-8
_LEAST_PIVOT = 1e-7


class State(NamedTuple):
    variables: Array
    """A column for each x and then for each r."""
    basis: Array
    basics: Array
    """For each place of the basis, its variable's value, bounds and steepest-edge weight."""


class Scratch(NamedTuple):
    sides: Array
    solutions: Array
    multipliers: Array
    """A row of the inverse."""
    tableau_row: Array
    candidates: Array


@kernel
def transpose(rows: Sparse, columns: Sparse) -> None:
    """Also add a column -e for each row."""
    first, count = columns.first, len(rows.first) - 1
    for place in rows.places:
        first[place] += 1
    for column in range(1, len(first)):
        first[column] += first[column - 1] + (len(first) - 1 - count <= column < len(first) - 1)
    for row in range(count):
        first[len(first) - 1 - count + row] -= 1
        columns.places[len(rows.places) + row], columns.values[len(rows.places) + row] = row, -1
        for entry in range(rows.first[row], rows.first[row + 1]):
            first[rows.places[entry]] -= 1
            columns.places[first[rows.places[entry]]] = row
            columns.values[first[rows.places[entry]]] = rows.values[entry]


@kernel(forceinline=True)
def _add_column(columns: Sparse, variable: int, amount: float, sides: Array, side: int) -> None:
    for entry in range(columns.first[variable], columns.first[variable + 1]):
        sides[columns.places[entry], side] += amount * columns.values[entry]


@kernel
def refactorise(columns: Sparse, state: State, inverse: Inverse, work: Active, steps: Steps) -> bool:
    """From the variables' sides. Dependent columns give way to rows' variables. Return whether there was room."""
    variables, basis, _ = state
    size, complete = len(basis), False
    while not complete:
        listed = 0
        for variable in range(variables.shape[1]):
            if not variables[SIDE, variable]:
                basis[listed], listed = variable, listed + 1
        count, complete = factorise(columns, basis, work, steps), True
        if count == NO_ROOM:
            return False
        for place in range(size):
            if work.row_of[place] < 0:
                variables[SIDE, basis[place]], complete = 1, False
        for place in range(size):
            work.hits[place] = basis[place]
            if work.limit[place]:
                variables[SIDE, place - size], variables[WEIGHT, place - size] = 0, 0
    for place in range(size):
        basis[work.row_of[place]] = work.hits[place]
    interleave(steps, count, work, inverse.steps)
    inverse.counts[STEPS], inverse.counts[ETAS] = count, 0
    return True


@kernel(fastmath=True)
def restart(columns: Sparse, state: State, inverse: Inverse, scratch: Scratch) -> None:
    """Work out all values anew. Reduced costs and unknown weights, which are 0, need fresh factors."""
    variables, basis, basics = state
    vector = scratch.multipliers
    if not inverse.counts[ETAS]:
        for place in range(len(basis)):
            if not variables[WEIGHT, basis[place]]:
                inverse_row(inverse, place, vector)
                variables[WEIGHT, basis[place]] = _squared_norm(vector)
        for place in range(len(basis)):
            vector[place] = variables[COST, basis[place]]
        solve_backward(inverse, vector)
        for variable in range(variables.shape[1]):
            reduced = variables[COST, variable]
            for entry in range(index(columns.first[variable]), index(columns.first[variable + 1])):
                reduced -= columns.values[entry] * vector[columns.places[entry]]
            variables[REDUCED, variable] = reduced * abs(variables[SIDE, variable])
    for variable in range(variables.shape[1]):
        if variables[SIDE, variable] * variables[REDUCED, variable] < -5 * _DUAL_TOLERANCE:
            variables[SIDE, variable] *= -1
        side = variables[SIDE, variable]
        variables[VALUE, variable] = variables[LOWER if side > 0 else UPPER, variable] * abs(side)
        if variables[VALUE, variable]:
            _add_column(columns, variable, -variables[VALUE, variable], scratch.sides, wide(0))
    solve_forward(inverse, scratch.sides, scratch.solutions)
    for place, variable in enumerate(basis):
        basics[LEVEL, place], basics[_NORM, place] = scratch.solutions[0, place], variables[WEIGHT, variable]
        basics[FLOOR, place], basics[CEILING, place] = variables[LOWER, variable], variables[UPPER, variable]


@kernel(fastmath=True)
def _squared_norm(vector: Array) -> float:
    total = 0.0
    for place in range(len(vector)):
        total += vector[place] * vector[place]
    return total


@kernel(fastmath=True)
def iterate(
    rows: Sparse, columns: Sparse, state: State, inverse: Inverse, scratch: Scratch, most: int, cutoff: float
) -> tuple[int, float]:
    """Pivot at most so often. Return how it ended, and the objective, which is a lower bound throughout."""
    variables, basis, basics = state
    multipliers, tableau_row, status = scratch.multipliers, scratch.tableau_row, UNFINISHED
    size, width = len(basis), variables.shape[1]
    while True:
        objective, leaving, best = 0.0, -1, 0.0
        for variable in range(width):
            objective += variables[REDUCED, variable] * variables[VALUE, variable]
        for place in range(size):
            level = basics[LEVEL, place]
            miss = max(basics[FLOOR, place] - level, level - basics[CEILING, place])
            multipliers[place] = miss * miss * (miss > _PRIMAL_TOLERANCE)
        for place in range(size):
            if multipliers[place] > best * basics[_NORM, place]:
                leaving, best = place, multipliers[place] / basics[_NORM, place]
        if leaving < 0 or objective >= cutoff or not most or inverse.counts[ETAS] == len(inverse.etas):
            status = (
                OPTIMAL if leaving < 0 else CUT_OFF if objective >= cutoff else STALE if most else UNFINISHED
            )
            break
        inverse_row(inverse, leaving, multipliers)
        basics[_NORM, leaving], most = _squared_norm(multipliers), most - 1
        for variable in range(width - size):
            tableau_row[variable] = 0
        for row in range(size):
            amount = multipliers[row]
            tableau_row[index(width - size + row)], scratch.sides[row, 1] = -amount, amount
            if abs(amount) > 1e-12:
                for entry in range(index(rows.first[row]), index(rows.first[row + 1])):
                    tableau_row[rows.places[entry]] += amount * rows.values[entry]
        sign = 1.0 if basics[LEVEL, leaving] > basics[CEILING, leaving] else -1.0
        bound = basics[CEILING if sign > 0 else FLOOR, leaving]
        entering, flips = _ratio_test(variables, scratch, sign, abs(basics[LEVEL, leaving] - bound))
        if entering >= 0:
            _add_column(columns, entering, 1.0, scratch.sides, wide(0))
            for variable in scratch.candidates[:flips]:
                amount = variables[SIDE, variable] * (variables[UPPER, variable] - variables[LOWER, variable])
                _add_column(columns, wide(variable), amount, scratch.sides, wide(2))
        solve_forward(inverse, scratch.sides, scratch.solutions)
        pivot = scratch.solutions[0, leaving]
        if entering < 0 or (inverse.counts[ETAS] and abs(pivot - tableau_row[entering]) > 1e-7 * abs(pivot)):
            status = INFEASIBLE if entering < 0 and not inverse.counts[ETAS] else STALE
            for row in range(size):
                multipliers[row] *= sign
            break
        _exchange(state, inverse, scratch, leaving, entering, flips, sign)
    for place in range(size):
        variables[WEIGHT, basis[place]] = basics[_NORM, place]
    return status, objective


@kernel(fastmath=True)
def _ratio_test(variables: Array, scratch: Scratch, sign: float, slope: float) -> tuple[int, int]:
    """The entering variable or -1, and how many of the first candidates go to their other bounds."""
    row, candidates, count, flips = scratch.tableau_row, scratch.candidates, 0, 0
    for variable in range(len(row)):
        candidates[index(count)] = variable
        movable = variables[UPPER, variable] > variables[LOWER, variable]
        count += (sign * variables[SIDE, variable] * row[variable] > _LEAST_PIVOT) & movable
    while flips < count:
        reach, end, entering, largest = 1e300, flips, -1, 0.0
        for place in range(flips, count):
            variable = candidates[index(place)]
            room = max(variables[SIDE, variable] * variables[REDUCED, variable], 0) + _DUAL_TOLERANCE
            reach = min(reach, room / abs(row[variable]))
        for place in range(flips, count):
            variable = candidates[index(place)]
            if variables[SIDE, variable] * variables[REDUCED, variable] <= reach * abs(row[variable]):
                candidates[place], candidates[end], end = candidates[end], variable, end + 1
                slope -= abs(row[variable]) * (variables[UPPER, variable] - variables[LOWER, variable])
                if abs(row[variable]) > largest:
                    entering, largest = wide(variable), abs(row[variable])
        if slope <= _PRIMAL_TOLERANCE or end == flips:
            return entering, flips
        flips = end
    return -1, flips


@kernel(fastmath=True)
def _exchange(
    state: State, inverse: Inverse, scratch: Scratch, place: int, entering: int, flips: int, sign: float
) -> None:
    variables, basis, basics = state
    solutions, eta, leaving = scratch.solutions, inverse.etas[inverse.counts[ETAS]], basis[place]
    for variable in scratch.candidates[:flips]:
        variables[VALUE, variable] = variables[UPPER if variables[SIDE, variable] > 0 else LOWER, variable]
        variables[SIDE, variable] *= -1
    reciprocal, bound = 1 / solutions[0, place], basics[CEILING if sign > 0 else FLOOR, place]
    dual_step = variables[REDUCED, entering] * reciprocal
    dual_step *= dual_step * sign > 0  # a reduced cost within the tolerance counts as 0
    for variable in range(variables.shape[1]):
        variables[REDUCED, variable] -= (
            dual_step * scratch.tableau_row[variable] * abs(variables[SIDE, variable])
        )
    miss, norm = basics[LEVEL, place] - solutions[2, place] - bound, basics[_NORM, place]
    for row in range(len(basis)):
        share = eta[row] = solutions[0, row] * reciprocal
        basics[LEVEL, row] -= solutions[2, row] + miss * share
        basics[_NORM, row] = max(basics[_NORM, row] + share * (share * norm - 2 * solutions[1, row]), 1e-4)
    eta[place], inverse.eta_rows[inverse.counts[ETAS]], basis[place] = 1 - reciprocal, place, entering
    inverse.counts[ETAS] += 1
    basics[LEVEL, place] = variables[VALUE, entering] + miss * reciprocal
    basics[_NORM, place] = max(norm * reciprocal**2, 1e-4)
    basics[FLOOR, place], basics[CEILING, place] = variables[LOWER, entering], variables[UPPER, entering]
    variables[SIDE, entering] = variables[REDUCED, entering] = variables[VALUE, entering] = 0
    variables[SIDE, leaving] = -sign
    variables[REDUCED, leaving] = -dual_step
    variables[VALUE, leaving] = bound
