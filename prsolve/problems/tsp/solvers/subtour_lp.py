"""The subtour LP."""

from prsolve.core.errors import InputError
from prsolve.core.solver import Outcome, Run, solver
from prsolve.problems.tsp.exact.engine import Standing
from prsolve.problems.tsp.instance import Tsp

MOST_CITIES = 30_000


@solver("subtour-lp", ("tsp",), "relaxation", backends=True)
def subtour_lp(instance: Tsp, run: Run) -> Outcome:
    """The LP with all subtour constraints, and whether it is integral, with a Lin-Kernighan tour."""
    if instance.size > MOST_CITIES:
        raise InputError(f"subtour-lp takes up to {MOST_CITIES} cities; held-karp nears its value for more")
    standing = Standing(instance, run)
    standing.improve(run.part(0.15), population=4, kicks=0)
    return standing.outcome(standing.solve_lp(run))
