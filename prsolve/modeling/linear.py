"""Solving a linear model on the back end that the user chose."""

from functools import partial

from prsolve.core.errors import InputError
from prsolve.core.numbers import Array
from prsolve.core.solver import Run
from prsolve.modeling.linear_model import QUICK_ENTRIES, STOPPED, Labels, LinearModel, LinearSolution

__all__ = ["Labels", "LinearModel", "LinearSolution", "solve_linear"]


def solve_linear(
    model: LinearModel, run: Run, *, integer: bool = False, start: Array | None = None
) -> LinearSolution:
    """Solve on the run's back end: HiGHS directly, or `pyomo:NAME`."""
    if run.backend in (None, "highs"):
        from prsolve.modeling.highs import Highs

        return Highs(model, integer=integer, threads=run.threads).solve(run.budget, start)
    route, _, name = str(run.backend).partition(":")
    if route != "pyomo" or not name:
        raise InputError(f"a linear model takes the backend highs or pyomo:NAME, not {run.backend!r}")
    from prsolve.modeling.pyomo_backend import solve_with_pyomo
    from prsolve.parallel.processes import call_in_process

    if not integer and model.entries <= QUICK_ENTRIES:
        return solve_with_pyomo(model, name, integer, None, run.budget)
    solve = partial(solve_with_pyomo, model.unlabelled(), name, integer, run.threads)
    return call_in_process(solve, run.budget, run.threads) or STOPPED
