"""An LP with bounded variables that is changed and solved again thousands of times, as in branch and cut.

Unlike HiGHS, it keeps its steepest-edge weights when rows come and go, and tries a branch without factorising. Its
pivots are dense, so it suits a few thousand rows. Nothing that it returns counts as proof.
"""

import math
from collections.abc import Sequence

import numpy as np

from prsolve.core.budget import Budget
from prsolve.core.numbers import Array
from prsolve.kernels.simplex import pivoting
from prsolve.kernels.simplex.inverse import ETAS, SIDES, Inverse
from prsolve.kernels.simplex.lu import Sparse, Steps, active
from prsolve.kernels.simplex.pivoting import (
    CEILING,
    COST,
    FLOOR,
    LEVEL,
    LOWER,
    REDUCED,
    SIDE,
    UPPER,
    VALUE,
    Scratch,
    State,
)
from prsolve.modeling.linear_model import STOPPED, LinearModel, LinearSolution, bounds_of

_MAX_ETAS = 80
_STALLED_ROUNDS = 12
_NUDGE = 1e-6


def _variables(costs: Array | float, lower: Array, upper: Array, side: int) -> Array:
    table = np.zeros((VALUE + 1, len(lower)))
    table[COST], table[LOWER], table[UPPER], table[SIDE] = costs, lower, upper, side
    return table


class DualSimplex:
    """It has the methods of `Highs`. Rows must have a lower bound, and costs should be near 10⁴."""

    def __init__(self, model: LinearModel) -> None:
        self._table, self._width = _variables(model.cost, *bounds_of(model.variables), 1), len(model.cost)
        self._rows = Sparse(np.zeros(1, np.int64), np.empty(0, np.uint32), np.empty(0))
        self._room = 0
        self.add_rows(*bounds_of(model.constraints), *model.by_rows())

    def add_rows(self, lower: Array, upper: Array, starts: Array, columns: Array, values: Array) -> None:
        first, places, known = self._rows
        self._rows = Sparse(
            np.concatenate([first, first[-1] + starts[1:]]),
            np.concatenate([places, columns.astype(np.uint32)]),
            np.concatenate([known, values]),
        )
        self._changed(np.concatenate([self._table, _variables(0, lower, upper, 0)], axis=1))

    def delete_rows(self, rows: Array) -> None:
        """They must be slack in the last solution."""
        kept, (first, places, values) = np.ones(self._table.shape[1], bool), self._rows
        kept[self._width + rows], lengths = False, np.diff(first)
        entries = kept[self._width :].repeat(lengths)
        self._rows = Sparse(
            np.concatenate([[0], lengths[kept[self._width :]].cumsum()]), places[entries], values[entries]
        )
        self._changed(self._table.compress(kept, axis=1))

    def add_columns(
        self, costs: Array, lower: Array, upper: Array, starts: Array, rows: Array, values: Array
    ) -> None:
        first, places, known = self._rows
        order = np.argsort(rows)
        columns = np.arange(self._width, self._width + len(costs)).repeat(np.diff(starts))
        ends = first[rows[order] + 1]
        first = first + np.searchsorted(rows[order], np.arange(len(first)))
        self._rows = Sparse(
            first, np.insert(places, ends, columns[order]), np.insert(known, ends, values[order])
        )
        table, width, self._width = self._table, self._width, self._width + len(costs)
        self._changed(
            np.concatenate([table[:, :width], _variables(costs, lower, upper, 1), table[:, width:]], axis=1)
        )

    def delete_columns(self, columns: Array) -> None:
        """Where they are basic, rows' variables take over. The factorisation sorts out which ones can."""
        lost, sides = np.count_nonzero(self._table[SIDE, columns] == 0), self._table[SIDE, self._width :]
        sides[np.flatnonzero(sides)[:lost]] = 0
        kept, (first, places, values) = np.ones(self._table.shape[1], bool), self._rows
        kept[columns], self._width = False, self._width - len(columns)
        entries = kept[places]
        places = (np.cumsum(kept) - 1).astype(np.uint32)[places[entries]]
        self._rows = Sparse(np.concatenate([[0], entries.cumsum()])[first], places, values[entries])
        self._changed(self._table.compress(kept, axis=1))

    def slack_rows(self) -> Array:
        return self._table[SIDE, self._width :] == 0

    def __copy__(self) -> "DualSimplex":
        twin = object.__new__(DualSimplex)
        twin._width, twin._rows, twin._room = self._width, self._rows, self._room
        twin._changed(self._table.copy())
        return twin

    def _changed(self, table: Array) -> None:
        self._table, self._loaded = table, False

    def set_costs(self, costs: Array) -> None:
        self._table[COST, : self._width], self._loaded = costs, False

    def set_bounds(self, columns: Array, lower: Array, upper: Array) -> None:
        self._table[LOWER, columns], self._table[UPPER, columns] = lower, upper

    def dual_ray(self) -> Array:
        return self._scratch.multipliers.copy()

    def _load(self) -> None:
        """A row without an upper bound gets one that it cannot reach."""
        table, (first, _, values), size = self._table, self._rows, len(self._rows.first) - 1
        reach = np.diff(np.concatenate([[0], np.abs(values).cumsum()])[first])
        reach *= np.abs(table[LOWER : UPPER + 1, : self._width]).max(initial=0)
        ceilings, floors = table[UPPER, self._width :], table[LOWER, self._width :]
        ceilings[ceilings > floors] = np.maximum(reach, floors)[ceilings > floors] + 1
        entries = len(values) + size
        self._columns = Sparse(
            np.zeros(table.shape[1] + 1, np.int64), np.empty(entries, np.uint32), np.empty(entries)
        )
        pivoting.transpose(self._rows, self._columns)
        self._state = State(table, np.empty(size, np.int64), np.empty((4, size)))
        space = np.zeros(SIDES * size + 8)
        aligned = space[-space.ctypes.data // 8 % 8 :]  # so that no row lies across two cache lines
        sides = aligned[: SIDES * size].reshape(size, SIDES)
        self._scratch = Scratch(
            sides,
            np.empty((3, size)),
            np.empty(size),
            np.empty(table.shape[1]),
            np.empty(table.shape[1] + 1, np.uint32),
        )
        self._allocate(max(self._room, 3 * entries + 16 * size))
        self._loaded = True
        self._refactorise()

    def _allocate(self, room: int) -> None:
        size, self._room = len(self._state.basis), room
        self._work = active(size, room)
        self._steps, ordered = (
            Steps(np.empty((room - 1, 2), np.uint32), np.empty(room - 1)) for _ in range(2)
        )
        lists = np.empty(_MAX_ETAS, np.uint32), np.zeros(2, np.int64), np.empty(_MAX_ETAS + 2, np.uint32)
        self._inverse = Inverse(ordered, np.empty((_MAX_ETAS, size)), *lists)

    def _refactorise(self) -> None:
        while not pivoting.refactorise(self._columns, self._state, self._inverse, self._work, self._steps):
            self._allocate(2 * self._room)

    def _pivot(self, state: State, most: int, cutoff: float) -> tuple[int, float]:
        cutoff = min(float(cutoff), 1e300)  # the kernel takes its numbers to be finite
        return pivoting.iterate(self._rows, self._columns, state, self._inverse, self._scratch, most, cutoff)

    def solve(self, budget: Budget, cutoff: float = math.inf) -> LinearSolution:
        """Once the objective reaches the cutoff, the answer counts as optimal, though only its duals are feasible."""
        if not self._loaded:
            self._load()
        last, stalled = -math.inf, 0
        while not budget.expired:
            pivoting.restart(self._columns, self._state, self._inverse, self._scratch)
            status, objective = self._pivot(self._state, 2 * _MAX_ETAS, cutoff)
            if status == pivoting.INFEASIBLE:
                return LinearSolution("infeasible", None, None, math.inf, math.inf)
            if status != pivoting.STALE:
                values = self._table[VALUE].copy()
                values[self._state.basis] = self._state.basics[LEVEL]
                duals = self._table[REDUCED, self._width :].copy()
                return LinearSolution("optimal", values[: self._width], duals, objective, objective)
            last, stalled = max(last, objective), 0 if objective > last + _NUDGE else stalled + 1
            if stalled == _STALLED_ROUNDS:  # ties can make the pivots cycle
                nudges = _NUDGE * np.random.default_rng(self._state.basis[:8]).random(self._width)
                self._table[COST, : self._width] += nudges * self._table[SIDE, : self._width]
                stalled = 0
            self._refactorise()
        return STOPPED

    def split(self, variable: int, below: float, above: float, side: int) -> None:
        """Keep a column, or a row counted after the columns, to one side of a gap."""
        self._changed(self._table)
        self._table[LOWER : UPPER + 1, variable] = self._side(variable, below, above, side)

    def _side(self, variable: int, below: float, above: float, side: int) -> tuple[float, float]:
        lower, upper = self._table[LOWER : UPPER + 1, variable]
        return (above, upper + (variable >= self._width) * (above - lower)) if side else (lower, below)

    def probe(self, gaps: Sequence[tuple[int, float, float]], pivots: int, cutoff: float) -> Array:
        """After a solve: bounds on the objective for both sides of each `split` of a basic variable."""
        self._load()
        pivoting.restart(self._columns, self._state, self._inverse, self._scratch)
        bounds = np.empty((len(gaps), 2))
        for row, side in np.ndindex(bounds.shape):
            state, variable = State(*(part.copy() for part in self._state)), gaps[row][0]
            state.variables[LOWER : UPPER + 1, variable] = ends = self._side(*gaps[row], side)
            state.basics[FLOOR : CEILING + 1, state.basis == variable] = np.array(ends)[:, None]
            status, objective = self._pivot(state, pivots, cutoff)
            bounds[row, side] = math.inf if status == pivoting.INFEASIBLE else objective
            self._inverse.counts[ETAS] = 0
        return bounds
