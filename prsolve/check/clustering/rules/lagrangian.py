"""`lagrangian`: with prices λ, k-means costs at least Σ w·λ - k·max ρ(c), where ρ(c) = Σ w·(λ - |p - c|²)₊.

A tree branches on how many means lie in a box, and each leaf has its own prices and tolls. With a `solution`, it
proves that optimal: where a leaf's bound leaves room below its cost, the partitions within that room are scored.
"""

import math
from fractions import Fraction

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.check.clustering.checker import MeansChecker
from prsolve.check.clustering.means_separation import budget_of
from prsolve.check.clustering.means_view import MeansView
from prsolve.check.clustering.partition import Clusters
from prsolve.check.clustering.quotas import Quotas, Tolled
from prsolve.check.clustering.rules.rival import touched
from prsolve.check.facts import Facts
from prsolve.check.rounding import spread_of
from prsolve.check.tree import TreeRule
from prsolve.core.numbers import Array


class _QuotaTree(TreeRule[Quotas]):
    max_depth = 200

    def __init__(self, instance: MeansView, clusters: Clusters, cost: Fraction | None) -> None:
        """With the cost of the clusters, no partition may be cheaper."""
        self.instance, self.clusters, self.cost = instance, clusters, cost
        self.least, self.work, self.is_tied = math.inf, 0, False

    def child(self, case: Quotas, node: Fields, side: int) -> Quotas:
        k = self.instance.k
        return case.child(
            node.floats("box", case.boxes.shape[1:]), node.indices("branch", (1,), k)[0], k, side
        )

    def bound(self, case: Quotas, leaf: Fields) -> None:
        clusters, instance = self.clusters, self.instance
        prices, tolls = unsigned(leaf, "prices", instance.size), unsigned(leaf, "tolls", len(case.counts))
        savings = Tolled(clusters.points, clusters.weights, prices, case, tolls)
        savings.work = self.work
        ceiling = savings.ceiling(*unsigned(leaf, "ceiling", 2))
        bound = savings.bound(instance.k, ceiling)
        if self.cost is not None:
            room = budget_of(clusters, instance.widened(Fraction(1))) - bound
            require(room < math.inf, "a leaf has no bound")
            for rival in savings.partitions(instance.k, ceiling, room) if room >= 0 else ():
                if touched(clusters.labels, rival).any():
                    cost, margin = instance.cost(rival), instance.tolerance / 4
                    require(cost >= self.cost * (1 - margin), "a listed partition is better")
                    self.is_tied |= cost <= self.cost * (1 + margin) * spread_of(instance.input_error) ** 2
        self.least, self.work = min(self.least, bound), savings.work


def check(checker: MeansChecker, evidence: Fields) -> Facts:
    instance, is_complete = checker.instance, "solution" in evidence
    labels = checker.labelling_in(evidence) if is_complete else checker.labels
    clusters = Clusters(checker.points, labels, instance.k, instance.masses)
    tree = _QuotaTree(instance, clusters, instance.cost(labels) if is_complete else None)
    with np.errstate(all="ignore"):
        tree.leaf_bounds(evidence, Quotas.none(checker.points.shape[1]))
    if tree.cost is None:
        return checker.stated_bound(evidence, tree.least)
    if tree.is_tied or touched(checker.labels, labels).any():
        return Facts(bound=min(tree.cost, checker.objective) * (1 - instance.tolerance / 2))
    return Facts(margin_above=Fraction(1))


def unsigned(evidence: Fields, key: str, size: int) -> Array:
    values = evidence.floats(key, (size,))
    require(((values >= 0) & (values < 1e250)).all(), f"a value of {key} is out of range")
    return values
