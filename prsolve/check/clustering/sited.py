"""What the checkers of the problems with sites share."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from itertools import chain, combinations, islice
from typing import Any

import numpy as np

from prsolve.check.checker import Checker, Fields, require
from prsolve.check.clustering.common import EPSILON, disagreement
from prsolve.check.clustering.tree import grid_of, least_cost
from prsolve.check.facts import Facts
from prsolve.core.errors import Refused
from prsolve.core.numbers import Array

MOST_PAIRS = 4 * 10**9
"""The most distances that one pass of a check may compute."""
_MOST_EXHAUSTED = 1_000_000


def rounding_of(costs: Any) -> float:
    """A bound on the relative error of a sum of costs."""
    return costs.error + 2 * (costs.shape[0] + 8) * EPSILON


def centre_sets(sites: int, k: int, at_once: int) -> Iterator[Array]:
    """Every choice of k sites, a row each, in batches."""
    remaining = combinations(range(sites), k)
    while (flat := np.fromiter(chain.from_iterable(islice(remaining, at_once)), np.int64)).size:
        yield flat.reshape(-1, k)


def is_small(instance: Any) -> bool:
    clients, sites = instance.costs.shape
    if sites > 100:
        return False
    picks = sites * 2 ** (sites - 1) if instance.k is None else math.comb(sites, instance.k) * instance.k
    return picks * clients <= _MOST_EXHAUSTED


def can_exhaust(instance: Any) -> bool:
    return is_small(instance) and not instance.costs.precise.error


def exhaust(instance: Any) -> tuple[Fraction, Array]:
    """The least cost and its sites, by trying every choice in Python integers."""
    costs, sites = instance.costs.precise, instance.costs.shape[1]
    matrix, opening = (np.frompyfunc(int, 1, 1)(each) for each in (costs.matrix(), costs.opening))
    best: tuple[Any, Array] = math.inf, np.empty(0)
    for k in range(1, sites + 1) if instance.k is None else [instance.k]:
        for chosen in centre_sets(sites, k, _MOST_EXHAUSTED):
            paid = matrix[:, chosen].min(axis=2)
            totals = (
                paid.max(axis=0) if instance.by_radius else paid.sum(axis=0) + opening[chosen].sum(axis=1)
            )
            best = min(best, (totals.min(), chosen[totals.argmin()]), key=lambda pair: pair[0])
    return best[0] * costs.unit, best[1]


class Partition:
    """An assignment's clusters, and what each would cost with any of its members as the centre."""

    def __init__(self, costs: Any, assignment: Array, by_radius: bool = False) -> None:
        self.costs, self.assignment, self.by_radius = costs, assignment, by_radius
        self.centres, self.labels, self.sizes = np.unique(assignment, return_inverse=True, return_counts=True)
        self.order = np.argsort(self.labels, kind="stable")
        self.starts = np.cumsum(self.sizes) - self.sizes
        self.members = np.split(self.order, self.starts[1:])
        self.paid = costs.pairs(costs.clients, assignment)

    @cached_property
    def totals(self) -> Array:
        require(np.square(self.sizes).sum() <= MOST_PAIRS, "the clusters are too large to check")
        totals = np.zeros(len(self.labels), self.paid.dtype)
        fold = np.maximum if self.by_radius else np.add
        for members in self.members:
            for _, block in self.costs.strips(members, members):
                totals[members] = fold(totals[members], fold.reduce(block, axis=0))
        return totals

    @cached_property
    def is_centred(self) -> bool:
        """Whether no other choice of centres makes the same clusters cheaper, rounding apart."""
        least = np.minimum.reduceat(self.totals[self.order], self.starts)
        own = self.totals[self.centres]
        if self.by_radius:
            least, own = least.max(keepdims=True), own.max(keepdims=True)
        return bool((own <= (least * (1 + 2 * rounding_of(self.costs)) if self.costs.error else least)).all())

    def is_left_by(self, assignment: Array) -> Array:
        """The points that another assignment sends to a centre outside their cluster."""
        return self.labels[assignment] != self.labels


class SitedChecker(Checker):
    def score(self, holder: Fields) -> Fraction:
        self.costs = self.instance.costs
        self.assignment = self._assignment(holder)
        if self.instance.by_radius:
            return self.instance.value(self.costs.largest(self.assignment))
        return self.costs.total(self.assignment)

    def _assignment(self, holder: Fields) -> Array:
        assignment = holder.indices("solution", (self.costs.shape[0],), self.costs.shape[1])
        if self.instance.k is not None:
            centres = np.unique(assignment)
            require(len(centres) == self.instance.k, "the number of centres is not k")
            require((assignment[centres] == centres).all(), "a centre lies outside its own cluster")
        return assignment

    @cached_property
    def partition(self) -> Partition:
        return Partition(self.costs, self.assignment, self.instance.by_radius)

    @cached_property
    def precise(self) -> Partition:
        if self.costs.precise is self.costs:
            return self.partition
        return Partition(self.costs.precise, self.assignment, self.instance.by_radius)

    def _gamma(self) -> Fraction:
        if self.gamma is None:
            raise Refused("moves need a gamma")
        return self.gamma

    def _moves(self, other: Array) -> Facts:
        """What follows if S and the other assignment are each optimal for some γ-perturbation."""
        if self.instance.k is None:
            moved = other != self.assignment
            return Facts(fragile=moved, moves_at_least=int(moved.sum()))
        labels = np.unique(other, return_inverse=True)[1]
        count, moved = disagreement(self.partition.labels, labels, self.instance.k)
        return Facts(fragile=moved & self.partition.is_left_by(other), moves_at_least=count)

    def check_exhaustion(self, evidence: Fields) -> Facts:
        require(can_exhaust(self.instance), "the instance is too large to exhaust")
        return Facts(bound=self.instance.value(exhaust(self.instance)[0]))


class SumChecker(SitedChecker):
    """For objectives that are sums, whose bounds come from trees."""

    def check_bound(self, evidence: Fields) -> Facts:
        scale, step = evidence.fraction("scale"), whole(evidence, "step")
        least = least_cost(grid_of(self.instance, scale, step), evidence, whole(evidence, "target"))
        return Facts(bound=least // step / scale * self.costs.unit)

    def _require_optimal(self, proof: Fields, assignment: Array, factor: Fraction) -> None:
        """Once the distances that the assignment pays are multiplied by the factor."""
        scale, step = proof.fraction("scale"), whole(proof, "step")
        grid = grid_of(self.instance, scale, step, assignment, factor**self.instance.power)
        cost = grid.cost_of(assignment)
        require(least_cost(grid, proof, cost) == cost, "the solution is not shown optimal when perturbed")

    def check_moves(self, evidence: Fields) -> Facts:
        other = self._assignment(evidence)
        self._require_optimal(evidence.part("base"), self.assignment, 1 / self._gamma())
        self._require_optimal(evidence.part("proof"), other, 1 / self._gamma())
        return self._moves(other)


def whole(evidence: Fields, key: str) -> int:
    value = evidence.fraction(key)
    require(value.denominator == 1 and 0 <= value < 2**62, f"{key} is not a whole number in range")
    return int(value)
