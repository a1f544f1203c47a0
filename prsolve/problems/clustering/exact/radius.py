"""The search for k-center's least radius."""

import math
from fractions import Fraction

import numpy as np

from prsolve.check.clustering.public import COVER_STEP, MAX_CLIENTS, MAX_COVER_CELLS, coverage
from prsolve.core.budget import Budget
from prsolve.core.instance import Solution
from prsolve.core.solver import Evidence, Outcome, Run
from prsolve.problems.clustering import schedule
from prsolve.problems.clustering.exact.branching import proof_by_prices
from prsolve.problems.clustering.exact.covering import Covering, farthest_first, undominated
from prsolve.problems.clustering.heuristics.swap import nearest
from prsolve.problems.clustering.instance import Sited


def traversal(instance: Sited, run: Run) -> Solution:
    start = run.rng.integers(instance.costs.shape[1], size=1) if run.start is None else run.start
    return instance.assign(farthest_first(instance, start, run.budget))


def packing_proof(instance: Sited, solution: Solution, budget: Budget) -> Evidence:
    """The radius below which no site reaches two of the centres and the farthest point."""
    costs, k = instance.costs, instance.k
    if instance.own_sites:
        return {"radius": [0.0]}
    clients = np.union1d(solution, costs.pairs(costs.clients, solution).argmax())
    cells = instance.size * (k + 1)
    if not k < len(clients) < MAX_CLIENTS or cells > min(MAX_COVER_CELLS, 2e7 * (budget.remaining + 0.01)):
        return {"radius": [0.0]}
    first, second = np.full((2, instance.size), np.inf)
    for client in clients:
        row = costs.pairs(client[None], costs.sites)
        first, second = np.minimum(first, row), np.minimum(second, np.maximum(first, row))
    radius = float(second.min())
    return {
        "radius": [radius],
        "clients": clients,
        "stand_ins": undominated(coverage(costs, clients, radius), budget),
        **proof_by_prices(np.full(k + 1, COVER_STEP)),
    }


def least_radius(instance: Sited, run: Run, exact: bool) -> Outcome:
    """Shrink the radius by ever smaller shares. If exact, then prove that the last step is impossible."""
    costs, solution = instance.costs, traversal(instance, run)
    proof = (
        packing_proof(instance, solution, run.budget.part(schedule.PACKING_BOUND))
        if exact
        else {"radius": [0.0]}
    )
    # Assigning the points, and checking the proof, come after the search.
    budget = run.budget.part(at_most=max(run.budget.remaining - 2e-8 * instance.size * instance.k, 0))
    covering, lower = Covering(instance, np.unique(solution), run), proof["radius"][0]
    radius, share, steps = costs.pairs(costs.clients, solution).max(), 0.15, 0
    while lower < radius and steps != run.max_steps and not budget.expired:
        run.report(*(instance.value(Fraction(each) * costs.unit) for each in (radius, lower)))
        trial = max(radius * (1 - share), (lower + radius) / 2) if share > 2e-3 else radius
        trial = trial if costs.error else float(math.ceil(trial))
        attempt = covering.attempt(trial, budget, 0 if not exact else math.inf if trial == radius else 1)
        if attempt.centres is not None:
            covering.centres, steps = attempt.centres, steps + 1
            radius = nearest(costs, attempt.centres)[1].max()
        elif attempt.impossible:
            lower, proof, share = trial, attempt.proof or proof, share / 2
        elif trial == radius:
            break
        else:
            share /= 3
    solution = instance.assign(covering.centres) if steps else solution
    if not exact:
        return Outcome(solution, steps=steps)
    bound = instance.value(Fraction(lower) * (1 - Fraction(costs.error)) * costs.unit)
    return Outcome(solution, ({"kind": "cover", **proof},), bound, steps=steps)
