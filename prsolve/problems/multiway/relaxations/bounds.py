"""The best labels and flows for a task, and the gap between them. All numbers are in the task's units."""

import math
from fractions import Fraction

import numpy as np

from prsolve.core.numbers import Array
from prsolve.core.solver import Evidence, Run
from prsolve.problems.multiway import schedule
from prsolve.problems.multiway.arrays import Task
from prsolve.problems.multiway.heuristics.flows import duals_for, expand, negotiate, unaries_of
from prsolve.problems.multiway.heuristics.regions import Region, fused


class Bounds:
    """It starts from an α-expansion optimum, whose flows are then routed into a first bound."""

    def __init__(self, task: Task, run: Run, start: Array, tolerance: Fraction = Fraction(0)) -> None:
        self.task, self.network, self.run, self.tolerance = task, task.network, run, tolerance
        self.resolution = task.step
        self._duals = duals_for(self.network, start, threads=run.threads)
        self.start_cost = self.network.cost(self._duals.labels, run.threads)
        budget = run.budget.part(schedule.FIRST_EXPANSION)
        self.moves = expand(
            self.network, self._duals, budget, None, lambda cost: run.report(task.value(cost))
        )
        self._expanded = not budget.expired
        self.labels, self.flows, self.unaries, _ = self._duals
        self.cost = self.network.cost(self.labels, run.threads)
        self.bound: float = -math.inf
        """What the flows prove."""
        self.patches: list[Evidence] = []
        self.patch_gain = 0
        """What the trees of the patches add to it."""
        self.trusted_bound: float = -math.inf
        """What holds on a solver's word."""

    def route(self) -> None:
        self.bound = self.cost - negotiate(self.network, self._duals, self.run.budget, self._expanded)
        self.report()
        if not self._expanded and not self.run.budget.expired:
            self.reroute(self.labels)

    @property
    def allowance(self) -> int:
        """A smaller gap is closed."""
        relative = self.tolerance * abs(self.task.value(self.cost)) / self.task.unit if self.tolerance else 0
        return max(self.resolution, int(relative) // 2)

    @property
    def gap(self) -> float:
        """What the evidence leaves open."""
        return self.cost - self.bound - self.patch_gain

    @property
    def proven(self) -> bool:
        return self.gap < self.allowance

    @property
    def closed(self) -> bool:
        return self.proven or self.cost - self.trusted_bound < self.allowance

    @property
    def improved(self) -> bool:
        return self.cost < self.start_cost

    def evidence(self) -> Evidence:
        evidence = self.task.evidence(self.flows, not self.patches, self.run.threads)
        return {**evidence, "patches": self.patches} if self.patches else evidence

    def report(self) -> None:
        self.run.report(
            self.task.value(self.cost), self.task.value(max(self.cost - self.gap, self.trusted_bound))
        )

    def region(self, inside: Array) -> Region:
        return Region(self.network, self.flows, self.unaries, inside)

    def offer_labels(self, vertices: Array, labels: Array) -> bool:
        """Take over the parts that lower the cost, and tell whether there were any."""
        if np.array_equal(labels, self.labels[vertices]):
            return False
        candidate = self.labels.copy()
        candidate[vertices] = labels
        self.labels, saving = fused(self.network, self.labels, candidate)
        self.cost -= saving
        return saving > 0

    def offer_flows(self, region: Region, flows: Array) -> None:
        unaries = unaries_of(region.network, flows)
        if (gain := int(unaries.min(axis=0).sum()) - region.bound) > 0:
            self.flows[:, region.edges], self.unaries[:, region.vertices] = flows, unaries
            self.bound, region.bound = self.bound + gain, region.bound + gain
            self.patches, self.patch_gain = [], 0
        self.report()

    def reroute(self, labels: Array, *, keep_flows: bool = False) -> None:
        """Expand from some labels, then route from the present flows. This is exact where floats are not."""
        duals = duals_for(self.network, labels, self.flows.copy(), self.run.threads)
        expand(self.network, duals, self.run.budget, cold=False)
        self.offer_labels(np.arange(len(labels)), duals.labels)
        bound = self.network.cost(duals.labels) - negotiate(self.network, duals, self.run.budget)
        if bound > (self.cost - self.allowance if keep_flows else self.bound):
            self.bound, self.flows, self.unaries = bound, duals.flows, duals.unaries
            self.patches, self.patch_gain = [], 0
        self.report()

    def troubled(self) -> Array:
        """The fewest vertices that hold the flows' gap, but for a fraction of the allowance."""
        network, labels = self.network, self.labels
        gaps = self.unaries[labels, np.arange(len(labels))] - self.unaries.min(axis=0)
        cut = np.flatnonzero(labels[network.tails] != labels[network.heads])
        tails, heads = network.tails[cut], network.heads[cut]
        loose = network.weights[cut] - self.flows[labels[tails], cut] + self.flows[labels[heads], cut]
        for ends in (tails, heads):
            np.add.at(gaps, ends, loose)
        suspects = np.flatnonzero(gaps)
        suspects = suspects[np.argsort(gaps[suspects])]
        return suspects[np.cumsum(gaps[suspects], dtype=np.float64) > self.allowance / 4]
