"""Checks for k-median and discrete k-means."""

import math
from fractions import Fraction
from functools import cached_property

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.check.clustering.common import as_factor, factor_of, unmoved
from prsolve.check.clustering.separation import Separation, without_cluster
from prsolve.check.clustering.sited import Partition, SumChecker, centre_sets, rounding_of, whole
from prsolve.check.clustering.tree import grid_of, least_cost
from prsolve.check.facts import Facts
from prsolve.core.errors import Refused
from prsolve.core.numbers import Array, Ratio

MOST_CLOSE_RIVALS = 1000
MOST_CLUSTER_PAIRS = 300_000_000
_MOST_SCREENED = 40_000_000
_MOST_ENUMERATED = 3_000_000
_LOOSE = 1e-9


def shared_costs(partition: Partition, rivals: Array, paid: Array) -> Array:
    """For each rival (a row) and point c: the cost of the pairs within c's cluster, at c, that it uses."""
    inside = np.where(partition.labels[rivals] == partition.labels, paid, 0)
    shared = inside.copy() if partition.costs.symmetric else np.zeros_like(inside)
    np.add.at(shared, (np.arange(len(rivals))[:, None], rivals), inside)
    return shared


def rival_ratio(partition: Partition, rival: Array, up: bool) -> Ratio:
    """The least factor on the costs that the rival does not use at which it ties the partition.

    It is 0 if the rival wins as it is. The partition's cost is concave in the factor, since each cluster
    takes its best centre, so Newton's method rises to the answer in a few steps.
    """
    costs = partition.costs
    paid = costs.pairs(costs.clients, rival)
    held, totals, cost = shared_costs(partition, rival[None], paid[None])[0], partition.totals, paid.sum()
    stretched = totals - held
    if costs.error:
        slack = rounding_of(costs) * (1 if up else -1)
        scale = 2.0**70 / max(cost, totals[partition.centres].sum(), 1e-280)
        stretched = np.maximum(stretched - 3 * slack * totals, 0)
        with np.errstate(over="ignore"):
            parts = (np.minimum(each * scale, 1e100) for each in (held * (1 - slack), stretched))
            held, stretched = map(np.floor if up else np.ceil, parts)
        cost = (np.ceil if up else np.floor)(cost * (1 + slack) * scale)
    clusters = [
        set(zip(map(int, held[members].tolist()), map(int, stretched[members].tolist())))
        for members in partition.members
    ]
    ratio, cost = Fraction(1), int(cost)
    while True:
        top, bottom = ratio.as_integer_ratio()
        best = [min((a * bottom + b * top, b, a) for a, b in choices) for choices in clusters]
        value, slope, base = map(sum, zip(*best))
        if value >= cost * bottom:
            return ratio if value == cost * bottom else Fraction(0)
        if not slope:
            return math.inf
        ratio = Fraction(cost - base, slope)


def can_enumerate(size: int, k: int) -> bool:
    return size <= 400 and math.comb(size, k) * size * k <= _MOST_SCREENED


def close_rivals(partition: Partition, factor: float) -> Array | None:
    """Every rival that may tie at this factor on costs, strongest first; None if there are too many."""
    matrix, size, k = partition.costs.matrix(), len(partition.labels), len(partition.centres)
    everyone, allowance = np.arange(size), _LOOSE * factor * partition.paid.sum()
    # What a point's choice adds to a rival's loss, were the partition to keep its centres.
    losses = matrix - factor * partition.paid[:, None]
    losses[everyone, partition.assignment] = 0
    found, work, by_site = [np.empty((0, size), np.int64)], 0, np.ascontiguousarray(losses.T)
    for chosen in centre_sets(size, k, 2**18 // (size * k) + 1):
        least = by_site[chosen].min(axis=1)
        np.put_along_axis(least, chosen, losses[chosen, chosen], axis=1)
        room = allowance - least.sum(axis=1)
        sets = np.flatnonzero(room >= 0)
        room, rivals = room[sets], np.zeros((len(sets), size), np.int16)
        for point in everyone if len(sets) else ():
            centres = chosen[sets]
            left = room[:, None] - (losses[point, centres] - least[sets, point, None])
            allowed = (centres == point) | ~(centres == point).any(axis=1, keepdims=True)
            rows, slots = np.nonzero((left >= 0) & allowed)
            if work + len(rows) * size > _MOST_ENUMERATED:
                return None
            sets, room, rivals = sets[rows], left[rows, slots], rivals[rows]
            rivals[:, point] = centres[rows, slots]
        work += rivals.size
        found.append(rivals[partition.is_left_by(rivals).any(axis=1)].astype(np.int64))
    rivals = np.concatenate(found)
    paid = matrix[everyone, rivals]
    perturbed = factor * partition.totals - (factor - 1) * shared_costs(partition, rivals, paid)
    gaps = paid.sum(axis=1) - np.minimum.reduceat(perturbed[:, partition.order], partition.starts, 1).sum(1)
    close = np.flatnonzero(gaps <= allowance)
    return rivals[close[np.argsort(gaps[close], kind="stable")]]


class MedianChecker(SumChecker):
    @cached_property
    def separation(self) -> Separation:
        return Separation(self.partition)

    def _factor(self, rival: Array, up: bool) -> Ratio:
        ratio = rival_ratio(self.precise, rival, up)
        return as_factor(ratio, self.instance.power, up, not self.precise.costs.error)

    def check_margin(self, evidence: Fields) -> Facts:
        factor = factor_of(evidence)
        require(factor <= 1, "a tree proves no margin above 1 where centres can move")
        self._require_optimal(evidence, self.assignment, factor)
        return Facts(margin_at_least=factor)

    def check_rival(self, evidence: Fields) -> Facts:
        rival = self._assignment(evidence)
        require(self.partition.is_left_by(rival).any(), "the rival is the same partition")
        return Facts(margin_at_most=max(self._factor(rival, True), Fraction(1)))

    def check_enumeration(self, evidence: Fields) -> Facts:
        factor, size, k = factor_of(evidence), len(self.assignment), self.instance.k
        require(factor >= 1 and self.precise.is_centred, "the factor is below 1, or a centre is not the best")
        if k in (1, size):
            return Facts(margin_at_least=math.inf)
        require(can_enumerate(size, k), "the instance is too large to enumerate")
        rivals = close_rivals(self.partition, float(factor**self.instance.power))
        if rivals is None or len(rivals) > MOST_CLOSE_RIVALS:
            raise Refused("there are too many rivals to enumerate")
        least = min([factor, *(self._factor(rival, False) for rival in rivals)])
        require(least >= 1, "a rival may be better")
        if not len(rivals):
            return unmoved(np.ones(size, bool), factor, self.gamma, not self.partition.paid.any())
        return Facts(margin_at_least=least)

    def check_separation(self, evidence: Fields) -> Facts:
        factor, size = factor_of(evidence), len(self.assignment)
        require(factor >= 1 and self.precise.is_centred, "the factor is below 1, or a centre is not the best")
        prices = evidence.floats("prices", (size,)) if "prices" in evidence else None
        bounds = self.separation.costs_without_centre(prices)
        if "trees" in evidence:
            self._raise_by_trees(bounds, evidence)
        sure = self.separation.narrowed(float(factor**self.instance.power), bounds)[0]
        return unmoved(sure, factor, self.gamma, not self.partition.paid.any())

    def _raise_by_trees(self, bounds: Array, evidence: Fields) -> None:
        scale, step, trees = evidence.fraction("scale"), whole(evidence, "step"), evidence.parts("trees")
        work = sum(len(tree.integers("actions", (None,))) for tree in trees) * len(self.assignment) ** 2
        require(len(trees) <= len(bounds) and work <= 100 * MOST_CLUSTER_PAIRS, "the trees are too large")
        grid = grid_of(self.instance, scale, step)
        for tree in trees:
            cluster = whole(tree, "cluster")
            require(cluster < len(bounds) > 1, "there is no such cluster")
            least = least_cost(
                without_cluster(grid, self.partition.labels, cluster), tree, whole(tree, "target")
            )
            bounds[cluster] = max(bounds[cluster], least / float(scale * step) * (1 - 1e-14))
