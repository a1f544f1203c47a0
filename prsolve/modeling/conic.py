"""Conic models on CVXPY."""

import math
import warnings
from functools import partial
from typing import TYPE_CHECKING

from prsolve.core.budget import Budget
from prsolve.core.errors import InputError
from prsolve.core.solver import Run

if TYPE_CHECKING:
    from cvxpy import Problem
    from cvxpy.reductions.solution import Solution

_SCS_CAUGHT_CTRL_C = -5


def solve_conic(problem: "Problem", run: Run, accuracy: float = 1e-6) -> bool:
    """Solve on the run's `cvxpy:NAME` back end (SCS by default), and tell whether there are values.

    Neither the values nor the duals are feasible to rely on: a bound must be proven from them.
    """
    import cvxpy

    route, _, name = (run.backend or "cvxpy").partition(":")
    name = name.upper() or "SCS"
    if route != "cvxpy":
        raise InputError(f"a conic model takes the backend cvxpy:NAME, not {run.backend!r}")
    if name not in cvxpy.installed_solvers():
        raise InputError(f"CVXPY has no solver {name}; installed are {', '.join(cvxpy.installed_solvers())}")
    if name == "SCS":  # the only one that stops promptly, at its limit and at Ctrl-C
        return _solve(problem, name, {"eps": accuracy}, run.budget) is not None
    from prsolve.parallel.processes import call_in_process

    solution = call_in_process(partial(_solve, problem, name, {}), run.budget, run.threads)
    if solution is not None:
        problem.unpack(solution)
    return solution is not None


def _solve(problem: "Problem", name: str, settings: dict[str, float], budget: Budget) -> "Solution | None":
    import cvxpy

    limit = {"SCS": "time_limit_secs", "CLARABEL": "time_limit"}.get(name)
    try:
        data, chain, inverse = problem.get_problem_data(name, solver_opts=settings)
        if budget.expired:
            return None
        if limit and math.isfinite(budget.remaining):
            settings[limit] = max(budget.remaining, 1e-3)
        found = chain.solve_via_data(problem, data, solver_opts=settings)
        if name == "SCS" and found["info"]["status_val"] == _SCS_CAUGHT_CTRL_C:
            budget.interrupt()
            return None
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Solution may be inaccurate")
            problem.unpack_results(found, chain, inverse)
    except cvxpy.SolverError as error:
        if budget.expired:
            return None
        raise InputError(f"the backend {name} cannot solve this model: {error}") from None
    problem.solution.attr = {}  # the solver's own objects, which need not be picklable
    return problem.solution if all(each.value is not None for each in problem.variables()) else None
