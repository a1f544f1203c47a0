"""Linear models in Pyomo: for users to extend, and as the route to other solvers."""

import logging
import math
from subprocess import TimeoutExpired

import numpy as np
import pyomo.environ as pyo
from pyomo.common.errors import ApplicationError
from pyomo.core.expr import LinearExpression
from pyomo.opt import OptSolver, SolverStatus, TerminationCondition

from prsolve.core.budget import Budget
from prsolve.core.errors import InputError, SolverError
from prsolve.modeling.linear_model import STOPPED, Block, LinearModel, LinearSolution, bounds_of, cost_scale


def _index(block: Block) -> list[object]:
    return [key[0] if len(key) == 1 else key for key in block.keys()]  # noqa: SIM118


def _finite(bound: float) -> float | None:
    return bound if math.isfinite(bound) else None


def _build(
    model: LinearModel, integer: bool, scale: float
) -> tuple[pyo.ConcreteModel, list[pyo.Var], list[pyo.Constraint]]:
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


def to_pyomo(model: LinearModel, integer: bool = False) -> pyo.ConcreteModel:
    """A `ConcreteModel` with one component per block, indexed by the user's names."""
    return _build(model, integer, 1.0)[0]


def _solver_named(name: str) -> OptSolver:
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


def solve_with_pyomo(
    model: LinearModel, name: str, integer: bool, threads: int | None, budget: Budget
) -> LinearSolution:
    solver, scale = _solver_named(name), cost_scale(model.cost)
    built, variables, constraints = _build(model, integer, scale)
    if budget.expired:
        return STOPPED
    if not integer:
        built.dual = pyo.Suffix(direction=pyo.Suffix.IMPORT)
    if "highs" in name:
        solver.options.update({"mip_rel_gap": 0, "threads": threads or 0})
    limit = {"timelimit": max(1, math.floor(budget.remaining))} if math.isfinite(budget.remaining) else {}
    allowed = Budget(0.9 * limit.get("timelimit", math.inf))
    try:
        results = solver.solve(built, load_solutions=False, **limit)
    except TimeoutExpired:
        return STOPPED
    except ApplicationError as error:
        raise SolverError(f"the backend pyomo:{name} failed: {error}") from error
    ending = results.solver.termination_condition
    # When the limit cuts its preprocessing short, CBC says "infeasible".
    if ending == TerminationCondition.infeasible and not allowed.expired:
        return LinearSolution("infeasible", None, None, math.inf, math.inf)
    finished = ending == TerminationCondition.optimal
    if not len(results.solution) or not (integer or finished):
        return STOPPED
    results.solver.status = SolverStatus.ok  # or Pyomo warns of every solve that met its limit
    built.solutions.load_from(results)
    values = np.array([variable.value or 0.0 for variable in variables]).clip(*bounds_of(model.variables))
    if not model.admits(values, integer):  # with no solution at the limit, CBC hands over its LP's point
        return STOPPED
    objective = float(model.cost @ values) + model.offset
    if not integer:
        if constraints and not built.dual:
            raise InputError(f"the backend pyomo:{name} gives no duals, which an LP's bound needs")
        duals = np.array([built.dual.get(constraint, 0.0) for constraint in constraints]) / scale
        return LinearSolution("optimal", values, duals, objective, objective)
    # Many solvers say "optimal" at a default gap, so only the bound that they report counts.
    reported = results.problem.lower_bound
    bound = float(reported) / scale if isinstance(reported, int | float) else -math.inf
    if objective - bound > 1e-12 * abs(objective):
        return LinearSolution("stopped", values, None, objective, bound)
    if finished:
        return LinearSolution("optimal", values, None, objective, objective)
    return LinearSolution("stopped", values, None, objective, -math.inf)
