"""Gonzalez's traversal (1985) for k-center."""

from prsolve.core.solver import Outcome, Run, solver
from prsolve.problems.clustering.exact.feasibility import kept_feasible
from prsolve.problems.clustering.exact.radius import packing_proof, traversal
from prsolve.problems.clustering.instance import Sited


@solver("farthest-first", ("kcenter",), "heuristic")
@kept_feasible
def farthest_first(instance: Sited, run: Run) -> Outcome:
    """Make the farthest point a centre, k times. On a metric this is within twice its own bound."""
    solution = traversal(instance, run)
    return Outcome(solution, ({"kind": "cover", **packing_proof(instance, solution, run.budget)},))
