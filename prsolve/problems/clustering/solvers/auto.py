"""The default path."""

from typing import Literal

from prsolve.core.errors import InputError
from prsolve.core.solver import Outcome, Run, solver
from prsolve.problems.clustering.exact.feasibility import kept_feasible
from prsolve.problems.clustering.instance import SITED, KMeans, Sited


@solver("auto", ("kmeans", *SITED), "exact")
@kept_feasible
def auto(
    instance: KMeans | Sited,
    run: Run,
    *,
    effort: float = 1.0,
    bound: Literal["by-size", "quick", "sdp"] = "by-size",
) -> Outcome:
    """Swaps, then branching. For free k-means, relocation of centres, then the bound that suits it."""
    if not 0 <= effort <= 1e6:
        raise InputError("the option effort must be from 0 to 1000000")
    if isinstance(instance, KMeans):
        from prsolve.problems.clustering.exact.means import free_centres

        return free_centres(instance, run, effort, bound)
    from prsolve.problems.clustering.solvers.exact import by_prices, optimise

    return by_prices(instance, run) or optimise(instance, run)
