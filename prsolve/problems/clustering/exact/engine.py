"""Trees for k-median, discrete k-means and facility location: on their true costs, and on perturbed ones."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from prsolve.check.clustering.public import (
    MAX_CLIENTS,
    MAX_COST,
    MAX_GRID_PAIRS,
    Grid,
    can_exhaust,
    exhaust,
    grid_of,
)
from prsolve.core.budget import Budget
from prsolve.core.instance import Solution
from prsolve.core.numbers import Array
from prsolve.core.solver import Evidence, Outcome, Relaxation, Run
from prsolve.problems.clustering.exact.branching import MAX_SITES, Tree
from prsolve.problems.clustering.instance import Sited
from prsolve.problems.clustering.memory import has_memory

BYTES_PER_PAIR = 32
_ROOM = MAX_COST // 2


def pass_seconds(instance: Sited) -> float:
    """A cautious guess at the time that NumPy needs to go over all pairs once."""
    dimensions = 1 if instance.coordinates is None else instance.coordinates.shape[1]
    return math.prod(instance.costs.shape) * (6 + (40 if instance.distance.radius else dimensions)) * 1e-9


def fits_a_tree(instance: Sited) -> bool:
    clients, sites = instance.costs.shape
    sizes_fit = clients <= MAX_CLIENTS and sites <= MAX_SITES and clients * sites <= MAX_GRID_PAIRS
    return sizes_fit and has_memory(BYTES_PER_PAIR * clients * sites)


def affords_a_tree(instance: Sited, budget: Budget) -> bool:
    return fits_a_tree(instance) and budget.remaining > 6 * pass_seconds(instance)


def _power_of_two(at_most: Fraction) -> Fraction:
    return Fraction(2) ** (at_most.numerator.bit_length() - at_most.denominator.bit_length() - 1)


@dataclass(frozen=True)
class Scaling:
    """Costs become whole numbers when multiplied by `scale`; prices are finer than those by `step`."""

    scale: Fraction
    step: int
    exact: bool

    @classmethod
    def of(cls, instance: Sited, solution: Solution, factor: Fraction | None = None) -> "Scaling":
        """`factor` is on the costs that the solution pays; without one, a tolerance may be used."""
        costs = instance.costs
        cost = costs.total(solution) / costs.unit * max(factor or 1, 1)
        step, scale = 2 ** (16 * instance.size).bit_length(), Fraction(factor.denominator if factor else 1)
        if not costs.error and cost * scale * 16 <= _ROOM:
            return cls(scale, int(min(step, _power_of_two(_ROOM / max(cost * scale, Fraction(1))))), True)
        step = 1 if factor is None else step // 16
        return cls(_power_of_two(_ROOM / (cost or Fraction(1)) / step), step, False)

    def fields(self) -> Evidence:
        return {"scale": self.scale, "step": self.step}


def first_prices(grid: Grid, solution: Solution) -> Array:
    """A little above what each client pays, as at the optimum of a tight relaxation."""
    sites, clients = np.unique(solution), np.arange(len(solution))
    paid = grid.costs[solution, clients]
    if len(sites) == 1:
        return paid + grid.opening[sites[0]] / len(paid)
    second = np.partition(grid.costs[sites], 1, axis=0)[1]
    share = grid.opening[solution] / np.bincount(solution)[solution] if grid.k is None else paid.mean() / 2
    return np.minimum(paid + share, np.maximum(second, paid))


def bound_evidence(scaling: Scaling, target: int, tree: Evidence) -> Evidence:
    return {"kind": "bound", **scaling.fields(), "target": target, **tree}


def needs_exhaustion(instance: Sited, exact: bool) -> bool:
    """Whole numbers too long for floats leave no tolerance, and so need Python's integers."""
    return not exact and not instance.tolerance and can_exhaust(instance)


def exhausted(instance: Sited) -> Outcome:
    centres = exhaust(instance)[1]
    solution = centres[instance.costs.precise.block(instance.costs.clients, centres).argmin(axis=1)]
    if instance.self_served:
        solution[centres] = centres
    return Outcome(solution, ({"kind": "exhaustion"},))


def _before_checking(budget: Budget, started: float) -> Budget:
    """The checker builds the grid again, which has just taken the time since `started`."""
    return budget.part(at_most=max(budget.remaining - 1.5 * (budget.elapsed - started), 0))


def prove(instance: Sited, solution: Solution, run: Run) -> Outcome:
    """Improve the solution and bound the optimum, until they meet or the time is up."""
    scaling, unit = Scaling.of(instance, solution), instance.costs.unit
    if needs_exhaustion(instance, scaling.exact):
        return exhausted(instance)
    started = run.budget.elapsed
    grid, worth = grid_of(instance, scaling.scale, scaling.step), unit / scaling.scale / scaling.step
    tolerance, cost = 0.0 if scaling.exact else 4e-10, grid.cost_of(solution)

    tree = Tree(grid, cost - int(cost * tolerance), first_prices(grid, solution), tolerance)
    tree.on_progress = lambda: run.report(
        objective=tree.target * worth / (1 - tolerance), bound=min(tree.root_bound, tree.target) * worth
    )
    tree.solve(
        _before_checking(run.budget, started),
        math.inf if run.max_steps is None else run.max_steps + 1,
        run.threads,
    )
    if tree.sites is not None:
        solution = min(solution, instance.assign(tree.sites), key=instance.cost)
        if tree.target < cost / 4 and not scaling.exact and not run.budget.expired:
            return prove(instance, solution, run)
    if tree.root_bound <= 0 and not tree.complete:
        return Outcome(solution)
    # Ascent stops short of the relaxation's value, so only a root that reaches the target tells of it.
    tight = Relaxation(float(instance.cost(solution)), True, None, tree.root_shares)
    return Outcome(
        solution,
        (bound_evidence(scaling, tree.target, tree.evidence()),),
        tree.bound * worth,
        tight if tree.root_is_tight else None,
        steps=tree.nodes,
    )


def perturbed_tree(
    instance: Sited, solution: Solution, factor: Fraction, budget: Budget, max_nodes: float = math.inf
) -> tuple[Tree, Scaling]:
    """Try to show the solution optimal once the distances that it pays are multiplied by the factor."""
    scaling = Scaling.of(instance, solution, factor**instance.power)
    started = budget.elapsed
    grid = grid_of(instance, scaling.scale, scaling.step, solution, factor**instance.power)
    budget = _before_checking(budget, started)
    tree = Tree(grid, grid.cost_of(solution), first_prices(grid, solution), first_only=True)
    return tree.solve(budget, max_nodes), scaling
