"""Conic models on CVXPY."""

import math
import warnings
from typing import Any

from prsolve.core.errors import InputError
from prsolve.core.solver import Run

_SCS_CAUGHT_CTRL_C = -5


def solve_conic(problem: Any, run: Run, accuracy: float = 1e-6) -> bool:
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
    settings: dict[str, Any] = {"eps": accuracy} if name == "SCS" else {}
    limit = {"SCS": "time_limit_secs", "CLARABEL": "time_limit"}.get(name)
    try:
        data, chain, inverse = problem.get_problem_data(name, solver_opts=settings)
        if run.budget.expired:
            return False
        if limit and math.isfinite(run.budget.remaining):
            settings[limit] = max(run.budget.remaining, 1e-3)
        found = chain.solve_via_data(problem, data, solver_opts=settings)
        if name == "SCS" and found["info"]["status_val"] == _SCS_CAUGHT_CTRL_C:
            run.budget.interrupt()
            return False
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Solution may be inaccurate")
            problem.unpack_results(found, chain, inverse)
    except cvxpy.SolverError as error:
        if run.budget.expired:
            return False
        raise InputError(f"the backend {name} cannot solve this model: {error}") from None
    return all(variable.value is not None for variable in problem.variables())
