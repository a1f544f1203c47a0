"""Or-opt (Or, 1976), for stretches of any length."""

from prsolve.core.solver import Outcome, Run, solver
from prsolve.problems.tsp.arrays import SpatialIndex
from prsolve.problems.tsp.exact.engine import feasible_tour
from prsolve.problems.tsp.heuristics.construction import Init
from prsolve.problems.tsp.heuristics.local_search import Improver
from prsolve.problems.tsp.instance import Tsp


@solver("or-opt", ("tsp",), "heuristic")
def or_opt(instance: Tsp, run: Run, *, init: Init = "greedy") -> Outcome:
    """Reverse a stretch of the tour, or move it elsewhere, until no such step among neighbours is left."""
    space = SpatialIndex(instance, run.budget)
    improver = Improver(space, feasible_tour(space, init, run), run)
    finished = improver.descend(1, thorough=True)
    return Outcome(improver.solution, steps=improver.steps, details={"local_optimum": finished})
