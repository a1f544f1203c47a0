"""The Lin-Kernighan heuristic, with kicks and with crossings between its tours."""

from prsolve.core.errors import InputError
from prsolve.core.solver import Outcome, Run, solver
from prsolve.problems.tsp.arrays import SpatialIndex
from prsolve.problems.tsp.exact.engine import feasible_tour
from prsolve.problems.tsp.heuristics.construction import Init
from prsolve.problems.tsp.heuristics.local_search import Improver
from prsolve.problems.tsp.instance import Tsp

MAX_CITIES_HELD = 200_000_000


@solver("lin-kernighan", ("tsp",), "heuristic")
def lin_kernighan(
    instance: Tsp, run: Run, *, init: Init = "greedy", kicks: int | None = None, population: int | None = None
) -> Outcome:
    """Chains of 3-opt moves; then crossings between such tours, and local kicks."""
    if (kicks or 0) < 0 or (population is not None and population < 1):
        raise InputError("kicks must be at least 0, and the population at least 1")
    if (population or 1) > min(100_000, MAX_CITIES_HELD // instance.nodes):
        raise InputError(f"a population of {population} tours would not fit in memory")
    space = SpatialIndex(instance, run.budget)
    improver = Improver(space, feasible_tour(space, init, run), run)
    if kicks == 0 and population in (None, 1):
        finished = improver.descend(thorough=True)
        return Outcome(improver.solution, steps=improver.steps, details={"local_optimum": finished})
    improver.descend()
    improver.search(population, kicks)
    if population is None and kicks is None:
        improver.persist()
    return Outcome(improver.solution, steps=improver.steps)
