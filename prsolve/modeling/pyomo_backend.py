"""Linear models in Pyomo: for users to extend, and as the route to other solvers."""

import logging
import math
from typing import Any

import numpy as np
import pyomo.environ as pyo
from pyomo.core.expr import LinearExpression
from pyomo.opt import TerminationCondition

from prsolve.core.budget import Budget
from prsolve.core.errors import InputError
from prsolve.modeling.linear import STOPPED, Block, LinearModel, LinearSolution, cost_scale


def _index(block: Block) -> list[Any]:
    return [key[0] if len(key) == 1 else key for key in block.keys()]  # noqa: SIM118


def _finite(bound: float) -> float | None:
    return bound if math.isfinite(bound) else None


def _build(model: LinearModel, integer: bool, scale: float) -> tuple[Any, list[Any], list[Any]]:
    built = pyo.ConcreteModel(model.name)
    variables, constraints = [], []
    for block in model.variables:
        built.add_component(block.name, component := pyo.Var(index := _index(block)))
        for key, lower, upper in zip(index, block.lower.tolist(), block.upper.tolist()):
            component[key].bounds = _finite(lower), _finite(upper)
            variables.append(component[key])
    for column in np.flatnonzero(model.integer & integer):
        variables[column].domain = pyo.Integers
    starts, columns, values = (array.tolist() for array in model.by_rows())
    for block in model.constraints:
        built.add_component(block.name, component := pyo.Constraint(index := _index(block)))
        for key, row, lower, upper in zip(
            index, block.positions.flat, block.lower.tolist(), block.upper.tolist()
        ):
            span = slice(starts[row], starts[row + 1])
            body = LinearExpression(
                linear_coefs=values[span], linear_vars=[variables[c] for c in columns[span]]
            )
            component[key] = (body, lower) if lower == upper else (_finite(lower), body, _finite(upper))
            constraints.append(component[key])
    costs = (model.cost * scale).tolist()
    total = LinearExpression(constant=model.offset * scale, linear_coefs=costs, linear_vars=variables)
    built.objective = pyo.Objective(expr=total)
    return built, variables, constraints


def to_pyomo(model: LinearModel, integer: bool = False) -> Any:
    """A `ConcreteModel` with one component per block, indexed by the user's names."""
    return _build(model, integer, 1.0)[0]


def _solver_named(name: str) -> Any:
    logger = logging.getLogger("pyomo")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        solver = pyo.SolverFactory(name)
        if solver.available(exception_flag=False):
            return solver
    finally:
        logger.setLevel(level)
    raise InputError(f"Pyomo finds no solver {name!r}; install it, or use pyomo:highs")


def solve_with_pyomo(model: LinearModel, name: str, integer: bool, budget: Budget) -> LinearSolution:
    solver, scale = _solver_named(name), cost_scale(model.cost)
    built, variables, constraints = _build(model, integer, scale)
    if budget.expired:
        return STOPPED
    if not integer:
        built.dual = pyo.Suffix(direction=pyo.Suffix.IMPORT)
    elif "highs" in name:
        solver.options["mip_rel_gap"] = 0
    limit = {"timelimit": max(1, math.floor(budget.remaining))} if math.isfinite(budget.remaining) else {}
    results = solver.solve(built, load_solutions=False, **limit)
    ending = results.solver.termination_condition
    if ending == TerminationCondition.infeasible:
        return LinearSolution("infeasible", None, None, math.inf, math.inf)
    if not len(results.solution) or (not integer and ending != TerminationCondition.optimal):
        return STOPPED
    built.solutions.load_from(results)
    values = np.array([variable.value or 0.0 for variable in variables])
    objective = float(model.cost @ values) + model.offset
    if not integer:
        duals = np.array([built.dual.get(constraint, 0.0) for constraint in constraints]) / scale
        return LinearSolution("optimal", values, duals, objective, objective)
    # Many solvers say "optimal" at a default gap, so only the bound that they report counts.
    reported = results.problem.lower_bound
    bound = min(objective, float(reported) / scale) if isinstance(reported, int | float) else -math.inf
    closed = objective - bound <= 1e-12 * abs(objective)
    return LinearSolution("optimal" if closed else "stopped", values, None, objective, bound)
