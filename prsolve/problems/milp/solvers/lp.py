"""The linear relaxation, and a dive from it."""

import math
from fractions import Fraction

import numpy as np

from prsolve.check.milp.public import is_empty
from prsolve.core.solver import Outcome, Relaxation, Run, solver
from prsolve.modeling.linear import solve_linear
from prsolve.problems.milp.arrays import scaled
from prsolve.problems.milp.exact.leaves import certified, duals_of, stated
from prsolve.problems.milp.exact.standing import Standing
from prsolve.problems.milp.heuristics.diving import whole_points
from prsolve.problems.milp.instance import Milp


@solver("lp", ("milp",), "relaxation", backends=True)
def lp(instance: Milp, run: Run) -> Outcome:
    """The LP relaxation with its bound. If it is fractional, a dive ends at its first solution."""
    program, standing = instance.program, Standing(instance, run)
    model = scaled(program)
    found = None if is_empty(program) else solve_linear(model.model, run.part(0.8))
    if found is None or found.status != "optimal" or found.values is None or found.duals is None:
        standing.look_for_ray()
        standing.prove(run)
        return standing.outcome()
    integral = bool(np.abs(found.values - np.rint(found.values))[program.integer].max(initial=0) <= 1e-6)
    value = float(instance.value_of(Fraction(found.objective / model.cost_scale)))
    values = dict(zip(instance.variables.all(), found.values.tolist()))
    standing.relaxation = Relaxation(value, integral, fractional=values)
    run.report(bound=value)
    if integral:
        standing.offer(found.values)
    if not integral or standing.point is None:
        for point in whole_points(program, run.budget.part(0.9)):
            standing.offer(point)
            if standing.point is not None:
                break
    if standing.point is None:
        standing.prove(run, until_solution=True)
    if standing.point is None:
        standing.bound = found.objective / model.cost_scale
        return standing.outcome()
    duals = duals_of(program, np.arange(len(program.rows)), model.exact_duals(found.duals))
    enough = standing.cost if integral else found.objective / model.cost_scale
    multipliers, bound = certified(program, duals, lambda bound: bound >= enough, run.budget, 2)
    standing.proof = {"nodes": [stated(multipliers)]} if bound > -math.inf else None
    standing.bound = found.objective / model.cost_scale if standing.proof is None or integral else -math.inf
    return standing.outcome()
