"""The subtour LP."""

from prsolve.core.errors import InputError
from prsolve.core.solver import Outcome, Run, solver
from prsolve.problems.tsp import schedule
from prsolve.problems.tsp.exact.engine import Bounds
from prsolve.problems.tsp.instance import Tsp

MAX_CITIES = 30_000


@solver("subtour-lp", ("tsp",), "relaxation", backends=True)
def subtour_lp(instance: Tsp, run: Run) -> Outcome:
    """The LP with all subtour constraints, and whether it is integral, with a Lin-Kernighan tour."""
    if instance.nodes > MAX_CITIES:
        raise InputError(f"subtour-lp takes up to {MAX_CITIES} cities; held-karp nears its value for more")
    bounds = Bounds(instance, run)
    bounds.improve(run.part(schedule.TOUR_BEFORE_RELAXATION), population=4, kicks=0)
    return bounds.outcome(bounds.solve_lp(run))
