"""Bounds on what a solution costs if it leaves one of the partition's clusters without a centre."""

import math
from functools import cached_property

import numpy as np

from prsolve.check.clustering.public import (
    MAX_CLUSTER_PAIRS,
    MAX_COST,
    Grid,
    Separation,
    grid_of,
    without_cluster,
)
from prsolve.core.budget import Budget
from prsolve.core.numbers import Array
from prsolve.core.solver import Evidence
from prsolve.problems.clustering import schedule
from prsolve.problems.clustering.exact.branching import Tree
from prsolve.problems.clustering.exact.engine import Scaling, affords_a_tree, first_prices, pass_seconds
from prsolve.problems.clustering.instance import Sited

_MAX_NODES = 30


class Occupancy:
    """Distances come first, then one set of Lagrangian prices for all clusters, then a tree for each."""

    def __init__(self, instance: Sited, separation: Separation) -> None:
        self.instance, self.separation, self.partition = instance, separation, separation.partition
        self.bounds = separation.costs_without_centre()
        self._prices: Array | None = None
        self._trees: dict[int, Evidence] = {}
        self._unreachable = math.inf
        # Budgets are some times the partition's cost, so the grid leaves room for those.
        scaling = Scaling.of(instance, self.partition.assignment)
        self._scaling = scaling if scaling.exact else Scaling(scaling.scale / 2**12, 1, False)
        self._worth = 1 / float(self._scaling.scale * self._scaling.step)

    @cached_property
    def _grid(self) -> Grid:
        return grid_of(self.instance, self._scaling.scale, self._scaling.step)

    def evidence(self) -> Evidence:
        trees = {**self._scaling.fields(), "trees": list(self._trees.values())} if self._trees else {}
        return {"prices": self._prices, **trees}

    def raise_above(self, cost: float, budget: Budget) -> None:
        if self.bounds.min() > cost or cost >= self._unreachable or not affords_a_tree(self.instance, budget):
            return
        grid, solution = self._grid, self.partition.assignment
        if self._prices is None:
            root = Tree(grid, grid.cost_of(solution), first_prices(grid, solution)).solve(
                budget.part(schedule.OCCUPANCY_PRICES), 1
            )
            self._prices = root.root_steps[0] * self._worth
            self.bounds = self.separation.costs_without_centre(self._prices)
        short = [cluster for cluster in np.argsort(self.bounds).tolist() if self.bounds[cluster] <= cost]
        count = len({*short, *self._trees})
        target = (int(cost * 1.000001 / self._worth / grid.step) + 1) * grid.step
        too_many = count * grid.costs.size > MAX_CLUSTER_PAIRS
        if too_many or target > MAX_COST or count * pass_seconds(self.instance) > budget.remaining:
            return
        for cluster in short:
            others = without_cluster(grid, self.partition.labels, cluster)
            tree = Tree(others, target, self._prices / self._worth, first_only=True).solve(budget, _MAX_NODES)
            if not tree.complete or not tree.recording:
                self._unreachable = cost
                return
            self._trees[cluster] = {"cluster": cluster, "target": target, **tree.evidence()}
            self.bounds[cluster] = target * self._worth * (1 - 1e-12)
