"""One run of one solver, and its record."""

import math
from collections.abc import Callable
from fractions import Fraction

import numpy as np

from prsolve.core.errors import WrongAnswer
from prsolve.core.instance import Instance, Solution
from prsolve.core.numbers import plain
from prsolve.studies.runner.journal import Fields
from prsolve.studies.runner.solvers import warm_solve

_MAX_TRACE_POINTS = 100
_REPORTING_ERROR = 1e-6


def run_once(load: Callable[[], Instance], **arguments: object) -> Fields:
    """One timed run, scored again on a copy of the instance that the solver has never touched."""
    result = warm_solve(load, load(), **arguments)
    instance = load()
    if result.objective is None:
        note = {"unknown": "it found no solution"}.get(result.status, f"the instance is {result.status}")
        return {"status": result.status, "proof": result.proof, "seconds": result.seconds, "note": note}
    if plain(instance.evaluate(result.raw_solution)) != result.objective:
        raise WrongAnswer("the solver changed the instance")
    sign, slack = -1 if instance.maximize else 1, _REPORTING_ERROR * abs(result.objective)
    trace = [
        [
            seconds,
            objective,
            bound if bound is not None and sign * (bound - result.objective) <= slack else None,
        ]
        for seconds, objective, bound in result.trace
        if objective is None or sign * (result.objective - objective) <= slack
    ]
    integral = result.relaxation and result.relaxation.integral
    return {
        **{key: getattr(result, key) for key in ("status", "objective", "bound", "proof", "seconds")},
        "integral": None if integral is None else bool(integral),
        "steps": None if result.steps is None else int(result.steps),
        "trace": _thinned([[_finite(value) for value in point] for point in trace]),
        "solution": result.raw_solution,
    }


def stored(solution: Solution) -> list[int | str]:
    """For JSON, with fractions as text."""
    values = solution.tolist()
    return [x if type(x) is int else str(x) for x in values] if solution.dtype == object else values


def restored(values: list[int | str]) -> Solution:
    return np.array([Fraction(x) for x in values] if str in map(type, values) else values)


def _finite(value: float | None) -> float | None:
    return value if value is not None and math.isfinite(value) else None


def _thinned(trace: list[list[float | None]]) -> list[list[float | None]]:
    """Points at even intervals, and the first with the final objective."""
    if len(trace) <= _MAX_TRACE_POINTS:
        return trace
    first_best = next(position for position, point in enumerate(trace) if point[1] == trace[-1][1])
    kept = np.linspace(0, len(trace) - 1, _MAX_TRACE_POINTS).astype(int).tolist()
    return [trace[position] for position in sorted({*kept, first_best})]
