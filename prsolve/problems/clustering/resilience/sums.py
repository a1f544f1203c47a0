"""What the margins of k-median, discrete k-means and facility location share: trees on perturbed costs."""

import math
from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from prsolve.check.clustering.public import MAX_SCENARIO_PAIRS
from prsolve.check.facts import Facts
from prsolve.core.instance import Solution
from prsolve.core.numbers import Array
from prsolve.core.solver import Evidence, Run
from prsolve.problems.clustering import schedule
from prsolve.problems.clustering.exact.engine import affords_a_tree, perturbed_tree
from prsolve.problems.clustering.resilience.margins import AssignmentMargins, finite
from prsolve.resilience.margins import Finding

_NODES_PER_WITNESS = 300
_MAX_POINTS_FOR_TWO_WITNESSES = 2000


class SumMargins(AssignmentMargins):
    def _reassigned(self, sites: Array, own: Solution, factor: Fraction) -> Solution:
        """Each point's cheapest of the sites, once the distances that `own` pays are multiplied by the factor."""
        costs, solution = self.instance.costs, np.empty(self.instance.size, np.int64)
        mirrored = self.instance.is_mirrored
        for part, block in costs.strips(costs.clients, sites):
            paid = (own[part, None] == sites) | (mirrored and own[sites] == costs.clients[part, None])
            solution[part] = sites[
                np.where(paid, block * float(factor**self.instance.power), block).argmin(1)
            ]
        if self.instance.self_served:
            solution[sites] = sites
        return solution

    def optimal_under(
        self, solution: Solution, factor: Fraction, run: Run, nodes: float = math.inf
    ) -> tuple[Evidence | None, bool, Solution | None]:
        """The proof that the solution is optimal with its distances scaled, whether it is, or a better one."""
        if not affords_a_tree(self.instance, run.budget):
            return None, False, None
        tree, scaling = perturbed_tree(self.instance, solution, factor, run.budget, nodes)
        if tree.sites is not None:
            return None, False, self._reassigned(tree.sites, solution, factor)
        proof = {**scaling.fields(), **tree.evidence()} if tree.complete and tree.recording else None
        return proof, tree.complete, None

    def by_tree(self, factor: Fraction, run: Run, nodes: float = math.inf) -> Iterator[Finding]:
        proof, holds, better = self.optimal_under(self.solution, factor, run, nodes)
        self.is_optimal |= holds and factor >= 1
        if proof is not None:
            yield Finding({"kind": "margin", "factor": factor, **proof})
        elif holds:
            yield Finding(facts=Facts(margin_at_least=min(factor, Fraction(1))))
        elif better is not None and self.differs(better):
            yield from self.rival(better)
        elif better is not None and not self.instance.fault_in(better):
            yield Finding(rival=better)

    def differs(self, other: Solution) -> bool:
        return not np.array_equal(other, self.solution)

    def _defectors(self, gamma: Fraction) -> Solution:
        """S with every point moved that a perturbation can send to another centre."""
        instance, centres = self.instance, np.unique(self.solution)
        other = self._reassigned(centres, self.solution, gamma * (1 - Fraction(1, 10**6)))
        if not instance.self_served:
            keepers = np.flatnonzero(~np.isin(self.solution, other))
            keepers = keepers[np.unique(self.solution[keepers], return_index=True)[1]]
            other[keepers] = self.solution[keepers]
        return other

    def core(self, run: Run) -> Iterator[Finding]:
        """Where scenarios are too large, the fragile points come from two trees on the perturbed costs."""
        yield from super().core(run.part(schedule.STABLE_PART))
        if math.prod(self.instance.costs.shape) <= MAX_SCENARIO_PAIRS or self.instance.forbidden is not None:
            return
        gamma, base = finite(self.gamma or 1), None
        if gamma != self.gamma or self.best_rival is None or self.best_ratio > gamma:
            return
        for other in (self._defectors(gamma), self.best_rival):
            base = (
                base
                or self.optimal_under(
                    self.solution, 1 / gamma, run.part(schedule.OPTIMUM_BEFORE_WITNESSES), _NODES_PER_WITNESS
                )[0]
            )
            for _ in range(4 if base and self.differs(other) else 0):
                proof, _, better = self.optimal_under(other, 1 / gamma, run, _NODES_PER_WITNESS)
                if proof is not None:
                    yield Finding({"kind": "moves", "solution": other, "base": base, "proof": proof})
                if better is None or not self.differs(better):
                    break
                other = better
            if self.instance.size > _MAX_POINTS_FOR_TWO_WITNESSES:
                return
