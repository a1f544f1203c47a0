"""The relaxation of a program in HiGHS, without its fixed variables and idle rows, for many quick solves."""

import copy
import math
from typing import Any

import highspy
import numpy as np
import scipy.sparse

from prsolve.check.milp.public import Program
from prsolve.core.budget import Budget
from prsolve.core.numbers import Array
from prsolve.modeling.highs import Highs
from prsolve.modeling.linear_model import QUICK_ENTRIES, LinearModel, cost_scale
from prsolve.problems.milp.arrays import MODEL_BITS, floats, row_scales
from prsolve.problems.milp.exact.leaves import Duals, duals_of

_Status = highspy.HighsModelStatus
_CUT_BITS = 4
_NO_LIMIT = 2**31 - 1
_OPTIONS: dict[str, Any] = {
    "scaled": False,
    "presolve": "off",
    "solver": "simplex",
    "small_matrix_value": 1e-12,
    "dual_feasibility_tolerance": 1e-9,
}


class NodeLp:
    """Its arrays concern its own `columns` and `rows`. Values and duals come in the program's units."""

    def __init__(self, program: Program, rows: Array, is_cut: Array) -> None:
        """`is_cut` tells, for each row of the program, whether it may be dropped."""
        self.program, self.is_cut = program, is_cut
        free = program.lower != program.upper
        free[0] |= not free.any()
        self.columns = np.flatnonzero(free)
        self.lower, self.upper = floats(program.lower[free]), floats(program.upper[free])
        self.integer = program.integer[free]
        self._fixed = np.where(free, 0, program.lower)
        self.cost, self._offset = floats(program.cost[free]), float(program.cost_of(self._fixed))
        self.cost_scale = cost_scale(self.cost)
        model = LinearModel("relaxation")
        model.add_variables(
            "x", self.cost.shape, cost=self.cost * self.cost_scale, lower=self.lower, upper=self.upper
        )
        self.highs = Highs(model, **_OPTIONS)
        self._loaded = self.lower.copy(), self.upper.copy()
        self._iterations = _NO_LIMIT
        self.rows = np.empty(0, np.int64)
        self.row_lower, self.row_upper, self.scales = np.empty((3, 0))
        self.matrix = scipy.sparse.csr_array((0, len(self.columns)))
        self.add_rows(program, rows, is_cut)

    def copy(self) -> "NodeLp":
        """For another thread."""
        twin = copy.copy(self)
        twin.highs, twin._iterations = Highs(LinearModel("relaxation"), **_OPTIONS), _NO_LIMIT
        twin.highs.solver.passModel(self.highs.solver.getLp())
        return twin

    def add_rows(self, program: Program, rows: Array, is_cut: Array) -> None:
        """Rows of a program that extends the last one. Those that the bounds imply are left out."""
        self.program, self.is_cut, every = program, is_cut, program.rows
        whole = scipy.sparse.csr_array(
            (floats(every.values), every.columns, every.starts), (len(every), program.width)
        )
        matrix, fixed = whole[rows][:, self.columns], every.sums(self._fixed)[rows]
        lower, upper = floats(every.lower[rows] - fixed), floats(every.upper[rows] - fixed)
        plus, minus = matrix.maximum(0), matrix.minimum(0)
        least, most = plus @ self.lower + minus @ self.upper, plus @ self.upper + minus @ self.lower
        kept = ~((least >= lower) & (most <= upper))
        rows, matrix, lower, upper = rows[kept], matrix[kept], lower[kept], upper[kept]
        scales = row_scales(every, np.where(is_cut, _CUT_BITS, MODEL_BITS))[rows]
        values = matrix.data * np.repeat(scales, np.diff(matrix.indptr))
        self.highs.add_rows(lower * scales, upper * scales, matrix.indptr, matrix.indices, values)
        self.rows, self.scales = np.r_[self.rows, rows], np.r_[self.scales, scales]
        self.row_lower, self.row_upper = np.r_[self.row_lower, lower], np.r_[self.row_upper, upper]
        self.matrix = scipy.sparse.vstack([self.matrix, matrix], format="csr")

    def narrow(self, program: Program) -> None:
        """Take over the bounds of a program with the same rows."""
        self.lower, self.upper = floats(program.lower[self.columns]), floats(program.upper[self.columns])

    def drop_idle_cuts(self) -> None:
        idle = self.is_cut[self.rows] & (np.abs(self.highs.solver.getSolution().row_dual) < 1e-11)
        basic = np.asarray(self.highs.solver.getBasicVariables()[1]) if idle.any() else np.empty(0, np.int64)
        idle &= np.isin(np.arange(len(idle)), -1 - basic)
        self.highs.delete_rows(np.flatnonzero(idle))
        for name in ("rows", "scales", "row_lower", "row_upper", "matrix"):
            setattr(self, name, getattr(self, name)[~idle])

    def solve(self, lower: Array, upper: Array, budget: Budget, iterations: int = _NO_LIMIT) -> float | None:
        """The least cost between these bounds: ∞ if there is none, and None if the solver failed or was stopped.

        At the limit on iterations it is an estimate from below, and `finished` is false.
        """
        solver = self.highs.solver
        changed = ((lower != self._loaded[0]) | (upper != self._loaded[1])).nonzero()[0]
        self.highs.set_bounds(changed, lower[changed], upper[changed])
        self._loaded = lower, upper
        if iterations != self._iterations:
            self._iterations = iterations
            self.highs.set_options(simplex_iteration_limit=iterations)
        for _ in range(2):
            if budget.expired:
                return None
            if self.matrix.nnz > 10 * QUICK_ENTRIES:
                if self.highs.solve(budget).status == "stopped" and budget.expired:
                    return None
            else:
                solver.setOptionValue("time_limit", solver.getRunTime() + budget.remaining)
                solver.run()
            status = solver.getModelStatus()
            self.finished = status != _Status.kIterationLimit
            if status == _Status.kInfeasible:
                return math.inf
            if status in (_Status.kOptimal, _Status.kIterationLimit):
                return solver.getObjectiveValue() / self.cost_scale + self._offset
            solver.clearSolver()
        return None

    def point(self) -> Array:
        return np.array(self.highs.solver.getSolution().col_value)

    def full_point(self, point: Array) -> Array:
        full = floats(self._fixed)
        full[self.columns] = point
        return full

    def duals(self, value: float) -> Duals:
        """What proves the value that `solve` has just returned."""
        if value < math.inf:
            duals = np.array(self.highs.solver.getSolution().row_dual) / self.cost_scale
        elif (
            empty := (np.diff(self.matrix.indptr) == 0) * 1.0
        ).any():  # HiGHS gives no ray for a row like 0 ≥ 1
            duals = empty * np.where(self.row_lower > 0, 1, -1)
        else:
            duals = self.highs.dual_ray()
        return duals_of(self.program, self.rows, duals * self.scales, value == math.inf)

    def tableau_rows(self, point: Array, most: int) -> scipy.sparse.csr_array:
        """For the most fractional basic variables, the weights of the rows that isolate each."""
        solver = self.highs.solver
        basic = np.asarray(solver.getBasicVariables()[1])
        distance = np.where(
            (basic >= 0) & self.integer[basic.clip(0)], np.abs(point - np.rint(point))[basic.clip(0)], 0
        )
        chosen = [
            int(place) for place in np.argsort(-distance, kind="stable")[:most] if distance[place] > 0.005
        ]
        weights = np.array([solver.getBasisInverseRow(place)[1] for place in chosen]).reshape(
            -1, len(self.rows)
        )
        return scipy.sparse.csr_array(np.where(np.abs(weights) > 1e-12, weights, 0) * self.scales)
