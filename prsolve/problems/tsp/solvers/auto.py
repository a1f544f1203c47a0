"""The default path."""

from prsolve.check.tsp.public import MAX_CITIES
from prsolve.core.solver import Outcome, Run, solver
from prsolve.problems.tsp.exact.engine import Standing
from prsolve.problems.tsp.instance import Tsp

_LP_UP_TO = 400


@solver("auto", ("tsp",), "exact")
def auto(instance: Tsp, run: Run) -> Outcome:
    """Lin-Kernighan and the Held-Karp bound, then branch and cut where the instance is small enough."""
    standing, small = Standing(instance, run), instance.size <= MAX_CITIES
    standing.ascend(run.part(0.1), 60, proof_only=True)
    standing.improve(run.part(0.5), kicks=instance.size)
    if instance.size <= _LP_UP_TO:
        standing.solve_lp(run.part(0.5))
    if standing.relaxation is None or (standing.relaxation.integral is None and not standing.closed):
        standing.ascend(run.part(0.7 if small else 1))
    standing.branch(run)
    standing.enumerate_if_tiny()
    if not small:
        standing.improve(run.part(at_most=run.budget.remaining - standing.checking_seconds), population=1)
    return standing.outcome()
