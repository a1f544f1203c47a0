"""The linear relaxations, solved on the modelling layer."""

from fractions import Fraction

import numpy as np

from prsolve.check.clustering.public import COVER_STEP, MAX_COST, coverage, grid_of
from prsolve.core.numbers import Array
from prsolve.core.solver import Evidence, Outcome, Relaxation, Run, solver
from prsolve.modeling.linear import solve_linear
from prsolve.problems.clustering import schedule
from prsolve.problems.clustering.exact.branching import proof_by_prices
from prsolve.problems.clustering.exact.covering import farthest_first
from prsolve.problems.clustering.exact.engine import Scaling, bound_evidence
from prsolve.problems.clustering.exact.feasibility import kept_feasible
from prsolve.problems.clustering.exact.radius import traversal
from prsolve.problems.clustering.heuristics.swap import swap_search
from prsolve.problems.clustering.instance import SITED, Sited
from prsolve.problems.clustering.memory import require_memory
from prsolve.problems.clustering.models import BYTES_PER_PAIR, cover_model, linear_model

_NOISE = 1e-6
_PAIRS_PER_SECOND = 1e6
"""How fast a model is built and loaded, which the clock cannot interrupt."""


def _is_integral(shares: Array) -> bool:
    return bool((np.abs(shares - np.rint(shares)) < _NOISE).all())


def _assignment_lp(instance: Sited, run: Run) -> Outcome:
    (clients, sites), solution = (
        instance.costs.shape,
        swap_search(instance, run.part(schedule.SWAPS_BEFORE_LP).inner(run.start))[0].assignment(
            instance.self_served
        ),
    )
    if clients * sites > _PAIRS_PER_SECOND * (run.budget.remaining + 0.5):
        return Outcome(solution)
    found = solve_linear(linear_model(instance), run.part(schedule.LP))
    if found.status != "optimal" or found.values is None or found.duals is None:
        return Outcome(solution)
    shares = found.values[:sites]
    rounded = np.argsort(-shares, kind="stable")[: instance.k or max(round(shares.sum()), 1)]
    improved = swap_search(instance, run.inner(), rounded)[0].assignment(instance.self_served)
    solution = min(instance.assign(rounded), improved, solution, key=instance.cost)
    scaling = Scaling.of(instance, solution)
    prices = found.duals[:clients] * float(scaling.scale * scaling.step / instance.costs.unit)
    root = proof_by_prices(np.rint(prices.clip(0, MAX_COST)).astype(np.int64))
    target = grid_of(instance, scaling.scale, scaling.step).cost_of(solution)
    relaxation = Relaxation(found.objective, _is_integral(shares), None, shares)
    return Outcome(solution, (bound_evidence(scaling, target, root),), relaxation=relaxation)


def _cover_lp(instance: Sited, run: Run) -> Outcome:
    """The least radius at which k sites cover all points fractionally, by bisection."""
    costs, k = instance.costs, instance.k
    solution = traversal(instance, run)
    if instance.size**2 > 10 * _PAIRS_PER_SECOND * (run.budget.remaining + 0.1):
        return Outcome(solution)
    radii = np.unique(costs.matrix())
    radii = radii[radii <= costs.pairs(costs.clients, solution).max()]
    low, high = 0, len(radii) - 1
    proof: Evidence = {"radius": [0.0]}
    shares = np.isin(costs.sites, solution).astype(float)
    while low < high:
        middle = (low + high) // 2
        found = solve_linear(
            cover_model(coverage(costs, costs.clients, radii[middle + 1])), run.part(schedule.LP)
        )
        if found.status != "optimal" or found.values is None or found.duals is None:
            return Outcome(solution, ({"kind": "cover", **proof},))
        prices = np.floor(found.duals.clip(0, 1) * (1 - _NOISE) * COVER_STEP).astype(np.int64)
        if found.objective <= k + _NOISE:
            high, shares = middle, found.values
            rounded = np.argsort(-shares, kind="stable")[: min(k, np.count_nonzero(shares > _NOISE))]
            centres = farthest_first(instance, rounded, run.budget)
            solution = min(solution, instance.assign(centres), key=instance.cost)
            continue
        low = middle + 1
        if prices.sum() > k * COVER_STEP:
            proof = {"radius": [float(radii[low])], "clients": costs.clients, "stand_ins": costs.sites}
            proof |= proof_by_prices(prices)
    value = instance.value(Fraction(radii[low]) * costs.unit)
    relaxation = Relaxation(
        float(value), instance.cost(solution) <= value or _is_integral(shares), None, shares
    )
    return Outcome(solution, ({"kind": "cover", **proof},), relaxation=relaxation)


@solver("lp", SITED, "relaxation", backends=True)
@kept_feasible
def lp(instance: Sited, run: Run) -> Outcome:
    """The linear relaxation, rounded. For k-center, the least radius with a fractional cover."""
    clients, sites = instance.costs.shape
    require_memory(BYTES_PER_PAIR * clients * sites // (8 if instance.by_radius else 1), "lp")
    return _cover_lp(instance, run) if instance.by_radius else _assignment_lp(instance, run)
