"""HiGHS, driven directly: scaled costs, no default gap, checked return codes, and a deadline that holds."""

import math
import threading

import highspy
import numpy as np

from prsolve.core.budget import Budget
from prsolve.core.errors import SolverError
from prsolve.core.numbers import Array
from prsolve.modeling.linear_model import (
    QUICK_ENTRIES,
    STOPPED,
    LinearModel,
    LinearSolution,
    Status,
    bounds_of,
    cost_scale,
)

_Status = highspy.HighsModelStatus
_STATUSES: dict[object, Status] = {
    _Status.kOptimal: "optimal",
    _Status.kModelEmpty: "optimal",
    _Status.kInfeasible: "infeasible",
}
_GRACE_SECONDS = 0.25


def _checked(status: object, action: str) -> None:
    if status == highspy.HighsStatus.kError:
        raise SolverError(f"HiGHS could not {action}")


class Highs:
    """A loaded model that can be changed and solved again from its last basis."""

    def __init__(
        self, model: LinearModel, *, integer: bool = False, scaled: bool = True, **options: object
    ) -> None:
        cost = model.cost
        self.scale = cost_scale(cost) if scaled else 1.0
        self.offset = model.offset
        self.integer = integer and bool(model.integer.any())
        self.solver = highspy.Highs()
        """The highspy object itself. Its costs are the model's times `scale`."""
        self.set_options(**{"output_flag": False, "mip_rel_gap": 0.0, "mip_abs_gap": 0.0, **options})
        starts, columns, values = model.by_rows()
        sizes = len(cost), len(starts) - 1, len(values)
        kinds = (model.integer & integer).astype(np.int32)
        layout = int(highspy.MatrixFormat.kRowwise), int(highspy.ObjSense.kMinimize), 0.0
        bounds = *bounds_of(model.variables), *bounds_of(model.constraints)
        status = self.solver.passModel(
            *sizes, *layout, cost * self.scale, *bounds, starts, columns, values, kinds
        )
        _checked(status, "load the model")

    def set_options(self, **options: object) -> None:
        for name, value in options.items():
            _checked(self.solver.setOptionValue(name, value), f"set the option {name}")

    def add_rows(self, lower: Array, upper: Array, starts: Array, columns: Array, values: Array) -> None:
        """Rows in compressed form; `starts` has one more entry than there are rows."""
        indices = starts[:-1].astype(np.int32), columns.astype(np.int32)
        _checked(self.solver.addRows(len(lower), lower, upper, len(values), *indices, values), "add rows")

    def delete_rows(self, rows: Array) -> None:
        _checked(self.solver.deleteRows(len(rows), rows.astype(np.int32)), "delete rows")

    def slack_rows(self) -> Array:
        """Those whose variable is basic in the last solution."""
        slack, basic = np.zeros(self.solver.getNumRow(), bool), self.solver.getBasicVariables()[1]
        slack[~basic[basic < 0]] = True
        return slack

    def add_columns(
        self, costs: Array, lower: Array, upper: Array, starts: Array, rows: Array, values: Array
    ) -> None:
        """Columns in compressed form; `starts` has one more entry than there are columns."""
        entries = len(values), starts[:-1].astype(np.int32), rows.astype(np.int32), values
        _checked(self.solver.addCols(len(costs), costs * self.scale, lower, upper, *entries), "add columns")

    def delete_columns(self, columns: Array) -> None:
        _checked(self.solver.deleteCols(len(columns), columns.astype(np.int32)), "delete columns")

    def dual_ray(self) -> Array:
        """After an infeasible solve, row multipliers that show it."""
        return np.array(self.solver.getDualRay()[2])

    def set_costs(self, costs: Array) -> None:
        columns = np.arange(len(costs), dtype=np.int32)
        _checked(self.solver.changeColsCost(len(costs), columns, costs * self.scale), "set costs")

    def set_bounds(self, columns: Array, lower: Array, upper: Array) -> None:
        _checked(
            self.solver.changeColsBounds(len(columns), columns.astype(np.int32), lower, upper), "set bounds"
        )

    def solve(self, budget: Budget, start: Array | None = None) -> LinearSolution:
        """Once the budget has run out, this object must not be used again."""
        if budget.expired:
            return STOPPED
        solver = self.solver
        if start is not None:
            solver.setSolution(len(start), np.arange(len(start), dtype=np.int32), start.astype(np.float64))
        if not self._finished_inline(budget) and not self._finished_on_thread(budget):
            return STOPPED
        status = _STATUSES.get(solver.getModelStatus(), "stopped")
        found = solver.getSolution()
        info = solver.getInfo()
        objective = info.objective_function_value / self.scale + self.offset
        bound = {"optimal": objective, "infeasible": math.inf, "stopped": -math.inf}[status]
        if self.integer and status == "stopped":
            bound = info.mip_dual_bound / self.scale + self.offset
        has_values = found.value_valid or solver.getModelStatus() == _Status.kModelEmpty
        values = np.array(found.col_value) if has_values else None
        duals = np.array(found.row_dual) / self.scale if found.dual_valid else None
        return LinearSolution(status, values, duals, objective, bound)

    def _limit(self, seconds: float) -> None:
        # For LPs, HiGHS counts the time of all earlier solves against the limit.
        self.set_options(time_limit=seconds + (0.0 if self.integer else self.solver.getRunTime()))

    def _finished_inline(self, budget: Budget) -> bool:
        """Cutting-plane loops solve thousands of small LPs, for which a thread would cost too much."""
        if self.integer or self.solver.getNumNz() > QUICK_ENTRIES:
            return False
        self._limit(min(budget.remaining, 0.5))
        # A thread keeps the thread count of its first solve and refuses any other; a new thread takes any.
        refused = self.solver.run() == highspy.HighsStatus.kError
        return not refused and self.solver.getModelStatus() != _Status.kTimeLimit

    def _finished_on_thread(self, budget: Budget) -> bool:
        """HiGHS ignores Ctrl-C and can overrun its limit, so the caller keeps the clock and may walk away."""
        self._limit(budget.remaining)
        worker = threading.Thread(target=self.solver.run, name="prsolve-highs")
        worker.start()
        while worker.is_alive() and not budget.expired:
            worker.join(0.02)
        if worker.is_alive():
            self.set_options(time_limit=0.0)
            worker.join(_GRACE_SECONDS)
        return not worker.is_alive()
