"""The default path."""

from prsolve.check.tsp.public import MAX_CITIES
from prsolve.core.solver import Outcome, Run, solver
from prsolve.problems.tsp import schedule
from prsolve.problems.tsp.exact.engine import Bounds
from prsolve.problems.tsp.instance import Tsp
from prsolve.problems.tsp.relaxations.held_karp import OneTrees

_TINY = 40
"""Up to here the subtour LP is mostly tight, and HiGHS solves it without the kernels of branch and cut."""
_SOON_PROVEN = 1200
_PASSES_OVER_PAIRS = 40


@solver("auto", ("tsp",), "exact")
def auto(instance: Tsp, run: Run) -> Outcome:
    """Lin-Kernighan and the Held-Karp bound, then branch and cut where the instance is small enough."""
    bounds, size = Bounds(instance, run), instance.nodes
    small, roads_missing = size <= MAX_CITIES, instance.missing is not None
    if not (small and roads_missing):  # where 1-trees are slow to reach the LP's bound
        bounds.ascend(run.part(schedule.FIRST_ASCENT), 60, proof_only=True)
    unhurried = bounds.can_branch(run, _PASSES_OVER_PAIRS) or (small and roads_missing)
    if size <= _TINY or size > _SOON_PROVEN or not unhurried:
        # Under a short limit, an ascent narrows the gap far more than a better tour does.
        spare = run.part(at_most=run.budget.remaining - 3 * OneTrees.min_seconds(size))
        bounds.improve(spare.part(schedule.LOCAL_SEARCH), kicks=size)
    if size <= _TINY and not roads_missing:
        bounds.solve_lp(run.part(schedule.SUBTOUR_LP))
    elif not unhurried:
        bounds.ascend(run.part(schedule.ASCENT_BEFORE_BRANCHING if small else 1))
    bounds.branch(run)
    bounds.enumerate_if_tiny()
    if not small:
        bounds.improve(run.part(at_most=run.budget.remaining - bounds.checking_seconds), population=1)
    return bounds.outcome()
