"""The exact solver for the problems with sites."""

from prsolve.core.errors import InputError
from prsolve.core.solver import Outcome, Run, solver
from prsolve.problems.clustering import schedule
from prsolve.problems.clustering.exact.engine import (
    BYTES_PER_PAIR,
    affords_a_tree,
    exhausted,
    fits_a_tree,
    needs_exhaustion,
    prove,
)
from prsolve.problems.clustering.exact.feasibility import kept_feasible
from prsolve.problems.clustering.exact.radius import least_radius
from prsolve.problems.clustering.heuristics.swap import swap_search
from prsolve.problems.clustering.instance import SITED, Sited

_MIN_PRICED = 6000


def by_prices(instance: Sited, run: Run) -> Outcome | None:
    """For many points in few dimensions: swap search, and a bound that needs no table of all pairs."""
    if instance.size < _MIN_PRICED:
        return None
    from prsolve.problems.clustering.relaxations.site_prices import priced, suits_prices

    if not suits_prices(instance):
        return None
    solution = swap_search(instance, run.part(schedule.SWAPS_BEFORE_BRANCHING))[0].assignment(
        instance.self_served
    )
    run.report(objective=instance.cost(solution))
    bound = None if run.budget.expired else priced(instance, solution, run)
    return Outcome(solution, (bound,) if bound else ())


def optimise(instance: Sited, run: Run) -> Outcome:
    """Without the memory or the time for a tree, the answer is that of swap search."""
    if instance.by_radius:
        if needs_exhaustion(instance, not instance.costs.error):
            return exhausted(instance)
        return least_radius(instance, run, exact=True)
    tree_follows = affords_a_tree(instance, run.budget.part(1 - schedule.SWAPS_BEFORE_BRANCHING))
    search = swap_search(instance, run.part(schedule.SWAPS_BEFORE_BRANCHING if tree_follows else 1))[0]
    solution = search.assignment(instance.self_served)
    run.report(objective=search.cost() * float(instance.costs.unit))
    return prove(instance, solution, run) if affords_a_tree(instance, run.budget) else Outcome(solution)


@solver("exact", SITED, "exact")
@kept_feasible
def exact(instance: Sited, run: Run) -> Outcome:
    """Lagrangian bounds, fixing of sites and branching; for k-center, on covering problems."""
    if not instance.by_radius and not fits_a_tree(instance):
        needed = BYTES_PER_PAIR * instance.costs.shape[0] * instance.costs.shape[1] / 2**30
        raise InputError(f"exact would hold all pairs, about {needed:.0f} GB of memory; use auto or swap")
    return optimise(instance, run)
