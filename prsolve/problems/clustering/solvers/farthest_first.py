"""Gonzalez's traversal for k-center."""

import numpy as np

from prsolve.check.clustering.center import COVER_STEP, MOST_COVER_CELLS, coverage
from prsolve.check.clustering.tree import LEAF, MOST_CLIENTS
from prsolve.core.solver import Outcome, Run, solver
from prsolve.problems.clustering import covering
from prsolve.problems.clustering.instance import Sited


@solver("farthest-first", ("kcenter",), "heuristic")
def farthest_first(instance: Sited, run: Run) -> Outcome:
    """Make the farthest point a centre, k times. On a metric this is within twice its own bound."""
    costs, k = instance.costs, instance.k
    start = run.rng.integers(instance.size, size=1) if run.start is None else run.start
    solution = instance.assign(covering.farthest_first(instance, start, run.budget))
    if (
        k == instance.size
        or k >= MOST_CLIENTS - 1
        or instance.size * (k + 1) > MOST_COVER_CELLS // 4
        or run.budget.expired
    ):
        return Outcome(solution)
    # Below this radius no site reaches two of these k + 1 points.
    clients = np.union1d(solution, costs.pairs(costs.clients, solution).argmax())
    if len(clients) == k:
        return Outcome(solution, ({"kind": "cover", "radius": [0.0]},))
    two_least = np.full((2, instance.size), np.inf)
    for _, block in costs.strips(clients, costs.sites):
        two_least = np.partition(np.vstack([two_least, block]), 1, axis=0)[:2]
    radius = float(two_least[1].min())
    proof = {
        "radius": [radius],
        "clients": clients,
        "stand_ins": covering.undominated(coverage(costs, clients, radius), run.budget),
        "actions": [LEAF],
        "multipliers": np.full((1, k + 1), COVER_STEP),
    }
    return Outcome(solution, ({"kind": "cover", **proof},))
