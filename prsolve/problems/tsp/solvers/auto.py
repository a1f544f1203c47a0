"""The default path."""

from prsolve.check.tsp.public import MAX_CITIES
from prsolve.core.solver import Outcome, Run, solver
from prsolve.problems.tsp import schedule
from prsolve.problems.tsp.exact.engine import Bounds
from prsolve.problems.tsp.instance import Tsp
from prsolve.problems.tsp.relaxations.held_karp import OneTrees

_LP_UP_TO = 400


@solver("auto", ("tsp",), "exact")
def auto(instance: Tsp, run: Run) -> Outcome:
    """Lin-Kernighan and the Held-Karp bound, then branch and cut where the instance is small enough."""
    bounds, small = Bounds(instance, run), instance.nodes <= MAX_CITIES
    if small:
        bounds.branch(run)
        bounds.enumerate_if_tiny()
        return bounds.outcome()
    bounds.ascend(run.part(schedule.FIRST_ASCENT), 60, proof_only=True)
    # Under a short limit, an ascent narrows the gap far more than a better tour does.
    spare = run.part(at_most=run.budget.remaining - 3 * OneTrees.min_seconds(instance.nodes))
    bounds.improve(spare.part(schedule.LOCAL_SEARCH), kicks=instance.nodes)
    if instance.nodes <= _LP_UP_TO:
        bounds.solve_lp(run.part(schedule.SUBTOUR_LP))
    if bounds.relaxation is None or (bounds.relaxation.integral is None and not bounds.closed):
        bounds.ascend(run.part(schedule.ASCENT_BEFORE_BRANCHING if small else 1))
    bounds.branch(run)
    bounds.enumerate_if_tiny()
    if not small:
        bounds.improve(run.part(at_most=run.budget.remaining - bounds.checking_seconds), population=1)
    return bounds.outcome()
