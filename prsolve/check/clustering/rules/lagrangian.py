"""`lagrangian`: with prices λ, k-means costs at least Σ w·λ - k·max ρ(c), where ρ(c) = Σ w·(λ - |p - c|²)₊.

A tree branches on how many means lie in a box, and each leaf has its own prices and tolls. With no `value`, it
proves S optimal: where a leaf's bound leaves room below S's cost, the partitions within that room are scored.
"""

import math
from fractions import Fraction

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.check.clustering.checker import MeansChecker
from prsolve.check.clustering.means_separation import budget_of
from prsolve.check.clustering.quotas import Quotas, Tolled
from prsolve.check.clustering.rules.rival import touched
from prsolve.check.facts import Facts
from prsolve.check.rounding import spread_of
from prsolve.check.tree import TreeRule
from prsolve.core.numbers import Array


class _QuotaTree(TreeRule[Quotas]):
    max_depth = 200

    def __init__(self, checker: MeansChecker, is_complete: bool) -> None:
        self.checker, self.is_complete = checker, is_complete
        self.least, self.work, self.is_tied = math.inf, 0, False

    def child(self, case: Quotas, node: Fields, side: int) -> Quotas:
        k = self.checker.instance.k
        return case.child(
            node.floats("box", case.boxes.shape[1:]), node.indices("branch", (1,), k)[0], k, side
        )

    def bound(self, case: Quotas, leaf: Fields) -> None:
        checker, clusters, instance = self.checker, self.checker.clusters, self.checker.instance
        prices, tolls = unsigned(leaf, "prices", instance.size), unsigned(leaf, "tolls", len(case.counts))
        savings = Tolled(clusters.points, clusters.weights, prices, case, tolls)
        savings.work = self.work
        ceiling = savings.ceiling(*unsigned(leaf, "ceiling", 2))
        bound = savings.bound(instance.k, ceiling)
        room = budget_of(clusters, instance.widened(Fraction(1))) - bound
        require(not self.is_complete or room < math.inf, "a leaf has no bound")
        for rival in savings.partitions(instance.k, ceiling, room) if self.is_complete and room >= 0 else ():
            if touched(checker.labels, rival).any():
                cost, margin = instance.cost(rival), instance.tolerance / 4
                require(cost >= checker.objective * (1 - margin), "a listed partition is better")
                self.is_tied |= (
                    cost <= checker.objective * (1 + margin) * spread_of(instance.input_error) ** 2
                )
        self.least, self.work = min(self.least, bound), savings.work


def check(checker: MeansChecker, evidence: Fields) -> Facts:
    tree = _QuotaTree(checker, "value" not in evidence)
    with np.errstate(all="ignore"):
        tree.leaf_bounds(evidence, Quotas.none(checker.points.shape[1]))
    if tree.is_complete:
        least = checker.objective * (1 - checker.instance.tolerance / 2)
        return Facts(bound=least) if tree.is_tied else Facts(margin_above=Fraction(1))
    return checker.stated_bound(evidence, tree.least)


def unsigned(evidence: Fields, key: str, size: int) -> Array:
    values = evidence.floats(key, (size,))
    require(((values >= 0) & (values < 1e250)).all(), f"a value of {key} is out of range")
    return values
