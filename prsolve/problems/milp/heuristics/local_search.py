"""Tabu search with weighted constraints, after Local-MIP (Lin, Zou and Cai, 2024).

A step takes a violated row, and moves the one of its variables that does most for all rows, just far enough to meet
it. The objective is the last row, and asks for better than the best so far.
"""

import math
from typing import NamedTuple

import numpy as np
import scipy.sparse

from prsolve.check.milp.public import Program, is_empty
from prsolve.core.budget import Budget
from prsolve.core.numbers import Array
from prsolve.core.solver import Run
from prsolve.kernels.jit import kernel
from prsolve.problems.milp.arrays import floats
from prsolve.problems.milp.exact.standing import Standing

PATIENCE = 2000
_WORK_PER_CALL = 2_000_000
_TRAIL = 1024
"""Up to this many moves since the last best point are copied one by one."""
_SAMPLED = 40
_SLACK = 1e-10


class Matrix(NamedTuple):
    starts: Array
    indices: Array
    values: Array


class Walk(NamedTuple):
    by_row: Matrix
    by_column: Matrix
    row_lower: Array
    row_upper: Array
    lower: Array
    upper: Array
    integer: Array
    point: Array
    best: Array
    sums: Array
    weights: Array
    violated: Array
    """The violated rows come first."""
    place: Array
    """Each row's position in `violated`."""
    tabu_until: Array
    """By direction and variable."""
    least_gain: float


def _compressed(matrix: scipy.sparse.sparray) -> Matrix:
    return Matrix(matrix.indptr.astype(np.int64), matrix.indices.astype(np.int64), matrix.data)


def walk_from(program: Program, start: Array | None) -> Walk:
    rows, cost = program.rows, floats(program.cost)
    matrix = scipy.sparse.csr_array(
        (floats(rows.values), rows.columns, rows.starts), (len(rows), program.width)
    )
    scales = 1 / np.r_[rows.sizes, max(np.abs(cost).max(), 1)]
    matrix = scipy.sparse.diags_array(scales) @ scipy.sparse.vstack(
        [matrix, scipy.sparse.csr_array(cost[None])]
    )
    lower, upper = floats(program.lower), floats(program.upper)
    point = np.zeros(program.width).clip(lower, upper) if start is None else floats(start)
    return Walk(
        _compressed(matrix.tocsr()),
        _compressed(matrix.tocsc()),
        np.r_[floats(rows.lower), -math.inf] * scales,
        np.r_[floats(rows.upper), math.inf] * scales,
        lower,
        upper,
        program.integer,
        point,
        point.copy(),
        np.zeros(len(scales)),
        np.ones(len(scales)),
        np.arange(len(scales)),
        np.arange(len(scales)),
        np.zeros((2, program.width), np.int64),
        float(scales[-1] * program.has_whole_cost),
    )


def improve(standing: Standing, run: Run, patience: int = PATIENCE) -> int:
    """Offer the standing better solutions, and return the number of steps. An offer is exact, and so takes time."""
    program, quiet_for, unoffered = standing.program, Budget(0), False
    walk, steps, last_gain = walk_from(program, standing.point), 0, 0
    most = 2**62 if run.max_steps is None else run.max_steps
    while not is_empty(program) and (standing.ray is None or standing.point is None):
        last = min(
            most, last_gain + patience * max(program.width, 100) * (1 if standing.point is not None else 10)
        )
        if steps >= last or (steps and run.budget.expired):
            break
        steps, improved = advance(walk, run.rng, steps, _WORK_PER_CALL, last)
        last_gain, unoffered = steps if improved else last_gain, unoffered or improved
        if unoffered and (quiet_for.expired or steps >= last):
            clock, unoffered = Budget(), False
            standing.offer(walk.best)
            quiet_for = Budget(3 * clock.elapsed)
    if unoffered:
        standing.offer(walk.best)
    return steps


@kernel
def _miss(walk: Walk, row: int, value: float) -> float:
    miss = max(walk.row_lower[row] - value, value - walk.row_upper[row])
    return miss if miss > _SLACK * (1 + abs(value)) else 0.0


@kernel
def _refile(walk: Walk, row: int, count: int) -> int:
    is_violated, place = _miss(walk, row, walk.sums[row]) > 0, walk.place[row]
    if is_violated == (place < count):
        return count
    edge = count if is_violated else count - 1
    other = walk.violated[edge]
    walk.violated[edge], walk.violated[place], walk.place[row], walk.place[other] = row, other, edge, place
    return count + 1 if is_violated else edge


@kernel
def _gain(walk: Walk, column: int, shift: float) -> float:
    gain, matrix = 0.0, walk.by_column
    for entry in range(matrix.starts[column], matrix.starts[column + 1]):
        row = matrix.indices[entry]
        if row == len(walk.sums) - 1 and walk.row_upper[row] == math.inf:  # no solution yet: cost breaks ties
            gain -= 0.5 * math.tanh(matrix.values[entry] * shift)
        before = _miss(walk, row, walk.sums[row])
        after = _miss(walk, row, walk.sums[row] + matrix.values[entry] * shift)
        gain += walk.weights[row] * (
            before / (1 + before) - after / (1 + after) + 0.3 * ((before > 0) - (after > 0))
        )
    return gain


@kernel
def advance(walk: Walk, rng: np.random.Generator, first: int, work: int, last: int) -> tuple[int, bool]:
    """Steps from `first`, until `last` or the work is done. The next step's number, and whether `best` is new."""
    by_row, by_column, objective = walk.by_row, walk.by_column, len(walk.sums) - 1
    count, improved = 0, False
    for row in range(len(walk.sums)):
        span = slice(by_row.starts[row], by_row.starts[row + 1])
        walk.sums[row] = (by_row.values[span] * walk.point[by_row.indices[span]]).sum()
        count = _refile(walk, row, count)
    step, trail, moves = first, np.empty(_TRAIL, np.int64), _TRAIL
    while step < last and work > 0:
        step, work = step + 1, work - 10
        if count == 0:
            if moves < _TRAIL:
                walk.best[trail[:moves]] = walk.point[trail[:moves]]
            else:
                walk.best[:], work = walk.point, work - len(walk.point) // 10
            improved, value, moves = True, walk.sums[objective], 0
            walk.row_upper[objective] = value - max(
                walk.least_gain, 1e-4 * (walk.least_gain == 0) * abs(value), 1e-9 * (1 + abs(value))
            )
            count = _refile(walk, objective, count)
        row = walk.violated[int(rng.random() * count)]
        start, length = by_row.starts[row], by_row.starts[row + 1] - by_row.starts[row]
        wanted = min(max(walk.sums[row], walk.row_lower[row]), walk.row_upper[row]) - walk.sums[row]
        best_gain, best_column, best_shift, tried = -math.inf, -1, 0.0, 0
        offset = int(rng.random() * length)
        for turn in range(length):
            entry = start + (offset + turn) % length
            column, shift = by_row.indices[entry], wanted / by_row.values[entry]
            if walk.integer[column]:
                shift = math.copysign(np.ceil(abs(shift) * (1 - _SLACK)), shift)
            shift = min(
                max(shift, walk.lower[column] - walk.point[column]), walk.upper[column] - walk.point[column]
            )
            work -= 1
            if shift == 0 or walk.tabu_until[int(shift > 0), column] > step:
                continue
            gain, tried = _gain(walk, column, shift), tried + 1
            work -= by_column.starts[column + 1] - by_column.starts[column]
            if gain > best_gain:
                best_gain, best_column, best_shift = gain, column, shift
            if tried == _SAMPLED:
                break
        if best_gain <= 0:
            walk.weights[row] += 1
        if best_column >= 0 and (best_gain > 0 or rng.random() < 0.3):
            walk.point[best_column] += best_shift
            trail[moves % _TRAIL], moves = best_column, moves + 1
            walk.tabu_until[int(best_shift < 0), best_column] = step + 2 + int(rng.random() * 8)
            for entry in range(by_column.starts[best_column], by_column.starts[best_column + 1]):
                walk.sums[by_column.indices[entry]] += by_column.values[entry] * best_shift
                count = _refile(walk, by_column.indices[entry], count)
    return step, improved
