"""Branch and cut."""

from prsolve.check.tsp.public import MAX_CITIES
from prsolve.core.errors import InputError
from prsolve.core.solver import Outcome, Run, solver
from prsolve.problems.tsp import schedule
from prsolve.problems.tsp.exact.engine import Bounds
from prsolve.problems.tsp.instance import Tsp


@solver("exact", ("tsp",), "exact")
def exact(instance: Tsp, run: Run) -> Outcome:
    """Branch and cut with subtours and domino-parity cuts, on the edges that reduced costs leave."""
    if instance.nodes > MAX_CITIES:
        raise InputError(f"exact holds every pair of up to {MAX_CITIES} cities; for more, use --solver auto")
    bounds = Bounds(instance, run)
    bounds.improve(run.part(schedule.TOUR_BEFORE_BRANCHING))
    bounds.branch(run)
    bounds.enumerate_if_tiny()
    return bounds.outcome()
