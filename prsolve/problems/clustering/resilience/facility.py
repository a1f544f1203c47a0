"""Bounds on the margin of an assignment to sites that are not the points, as in facility location."""

import math
from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from prsolve.check.clustering.public import facility_ratio, free_move, outward_factor, settled_clients
from prsolve.core.instance import Solution
from prsolve.core.numbers import Array, Ratio
from prsolve.core.solver import Evidence, Run
from prsolve.problems.clustering.exact.engine import Scaling, pass_seconds
from prsolve.problems.clustering.resilience import rivals
from prsolve.problems.clustering.resilience.margins import finite, just_below
from prsolve.problems.clustering.resilience.sums import SumMargins
from prsolve.resilience.margins import Finding
from prsolve.resilience.witness import Witness

_RELAXATION_NODES = 1


class FacilityMargins(SumMargins):
    perturbs = "every cost of serving a point, and any cost of opening a site"

    def ratio_of(self, rival: Solution) -> Ratio:
        return facility_ratio(self.instance, self.solution, rival)

    def witness(self, rival: Solution, factor: Ratio) -> Witness:
        return rivals.facility_witness(self.instance, self.solution, rival, factor)

    def challenge(self, ratio: Ratio, run: Run) -> Iterator[Finding]:
        if not self.first_time("challenge"):
            return
        if move := free_move(self.instance.costs, self.solution):
            yield from self.rival(np.where(self.instance.costs.clients == move[0], move[1], self.solution))
        if near := self.proximity:
            yield from self.rival(near.applied_to(self.solution))
        costs, used = self.instance.costs, np.unique(self.solution)
        spare = np.setdiff1d(costs.sites, used)
        for site in used if len(spare) else ():
            if run.budget.remaining + 0.05 < pass_seconds(self.instance) / len(used):
                return
            members = np.flatnonzero(self.solution == site)
            totals = costs.opening[spare] + sum(
                block.sum(axis=0) for _, block in costs.strips(members, spare)
            )
            yield from self.rival(np.where(self.solution == site, spare[totals.argmin()], self.solution))

    def separate(self, factor: Fraction, run: Run) -> tuple[Array, Evidence] | None:
        if self.instance.k is not None or 20 * pass_seconds(self.instance) > run.budget.remaining + 0.2:
            return None
        sure = settled_clients(self.instance.costs, self.solution, float(factor))
        return sure, {"kind": "separation", "factor": factor}

    def _provable(self, factor: Fraction) -> Fraction:
        """A tree can confirm a tie only where the perturbed costs are whole numbers of modest size."""
        if factor < self.best_ratio or Scaling.of(self.instance, self.solution, factor).exact:
            return factor
        return max(just_below(factor, 1e-5), Fraction(1))

    def defend(self, factor: Ratio, strict: bool, run: Run) -> Iterator[Finding]:
        factor = finite(factor)
        if strict and (finding := self.by_separation(factor, run)):
            yield finding
        elif strict:
            above = min(factor * Fraction(1001, 1000), (factor + finite(self.best_ratio)) / 2)
            yield from self.by_tree(above, run, _RELAXATION_NODES)
        else:
            yield from self.by_tree(
                self._provable(factor), run, math.inf if factor < 1 else _RELAXATION_NODES
            )

    def decide(self, ratio: Ratio, run: Run) -> Iterator[Finding]:
        yield from self.by_tree(self._provable(finite(ratio)), run)
        if not self.is_optimal and ratio == finite(self.best_ratio) and self.first_time("near optimality"):
            yield from self.by_tree(Fraction(9999, 10000), run)


class RadiusMargins(FacilityMargins):
    """For k-center on such sites, the rivals are the nearest other assignments. Its core gives the lower bounds."""

    def ratio_of(self, rival: Solution) -> Ratio:
        costs = self.instance.costs.precise
        mine, theirs = (costs.pairs(costs.clients, each).max() for each in (self.solution, rival))
        return outward_factor(theirs, mine, self.instance.power, True)

    def challenge(self, ratio: Ratio, run: Run) -> Iterator[Finding]:
        yield from super().challenge(ratio, run)
        costs, used = self.instance.costs, self.instance.filled_up(np.unique(self.solution))
        others = np.where(self.solution[:, None] == used, np.inf, costs.block(costs.clients, used))
        if others.min() < np.inf:
            client, slot = np.unravel_index(others.argmin(), others.shape)
            yield from self.rival(np.where(costs.clients == client, used[slot], self.solution))

    def by_tree(self, factor: Fraction, run: Run, nodes: float = math.inf) -> Iterator[Finding]:
        return iter(())

    def core(self, run: Run) -> Iterator[Finding]:
        return iter(())
