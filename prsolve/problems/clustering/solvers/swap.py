"""Swap local search for the problems with sites."""

from prsolve.core.solver import Outcome, Run, solver
from prsolve.problems.clustering.exact.feasibility import kept_feasible
from prsolve.problems.clustering.heuristics.swap import swap_search
from prsolve.problems.clustering.instance import SITED, Sited


@solver("swap", SITED, "heuristic")
@kept_feasible
def swap(instance: Sited, run: Run) -> Outcome:
    """Exchange a centre for another site while that helps. Facilities also open and close."""
    if instance.by_radius:
        from prsolve.problems.clustering.exact.radius import least_radius

        return least_radius(instance, run, exact=False)
    search, converged = swap_search(instance, run)
    return Outcome(
        search.assignment(instance.self_served), steps=search.moves, details={"converged": converged}
    )
