"""Checks for k-means with free centres."""

import math
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from prsolve.check.checker import Checker, Fields, require
from prsolve.check.clustering import chains, semidefinite
from prsolve.check.clustering.common import as_factor, disagreement, factor_of, unmoved
from prsolve.check.clustering.means_separation import Clusters, sure_points
from prsolve.check.facts import Facts
from prsolve.core.distances import DISTANCES
from prsolve.core.errors import Refused
from prsolve.core.numbers import Array, Ratio

MOST_ENUMERATED_POINTS = 40
MOST_CLOSE_RIVALS = 1000
_MOST_CELLS = 2_000_000
_LOOSE = 1e-9


def geometry(instance: Any) -> tuple[Array, Fraction]:
    """The points as floats that are exact, and their unit."""
    return instance.whole or (instance.coordinates, Fraction(1))


def square_distances(points: Array) -> Array:
    return DISTANCES["sqeuclidean"].matrix(points, points)


def sharing(labels: Array) -> Array:
    """The matrix that holds 1/|C| for two points of one cluster C."""
    return (labels[:, None] == labels) / np.bincount(labels)[labels]


def _integers(points: Array) -> tuple[Array, Fraction]:
    """Python integers and their unit."""
    if (points == np.rint(points)).all() and np.abs(points).max() < 2**53:
        return points.astype(np.int64).astype(object), Fraction(1)
    mantissas, exponents = np.frexp(points)
    least = int(exponents.min())
    whole = np.ldexp(mantissas, 53).astype(np.int64).astype(object) << (exponents - least).astype(object)
    return whole, Fraction(2) ** (least - 53)


def _pair_sums(points: Array, groups: Array) -> list[int]:
    """For groups numbered from 0: the sum of the squared distances of all pairs within each."""
    order, counts = np.argsort(groups, kind="stable"), np.bincount(groups)
    starts, ordered = np.cumsum(counts) - counts, points[order]
    sums, squares = np.add.reduceat(ordered, starts), np.add.reduceat((ordered * ordered).sum(axis=1), starts)
    return (counts.astype(object) * squares - (sums * sums).sum(axis=1)).tolist()


def touched(labels: Array, rival: Array) -> Array:
    """The points whose cluster is not a cluster of the rival too."""
    _, cells, counts = np.unique(labels * (labels.max() + 1) + rival, return_inverse=True, return_counts=True)
    return (counts[cells] != np.bincount(labels)[labels]) | (counts[cells] != np.bincount(rival)[rival])


def loss_and_gain(points: Array, labels: Array, rival: Array) -> tuple[Fraction, Fraction]:
    """What the rival pays on the pairs that weigh more in it, and the reverse. Exact."""
    changed = touched(labels, rival)
    whole, unit = _integers(points[changed])
    mine, theirs = (np.unique(each[changed], return_inverse=True)[1] for each in (labels, rival))
    sizes, rival_sizes = np.bincount(mine).tolist(), np.bincount(theirs).tolist()
    gain = sum(map(Fraction, _pair_sums(whole, mine), sizes), Fraction(0))
    loss = sum(map(Fraction, _pair_sums(whole, theirs), rival_sizes), Fraction(0))
    keys, cells = np.unique(mine * len(rival_sizes) + theirs, return_inverse=True)
    common = Fraction(0)
    for key, total in zip(keys.tolist(), _pair_sums(whole, cells)):
        common += Fraction(total, max(sizes[key // len(rival_sizes)], rival_sizes[key % len(rival_sizes)]))
    return (loss - common) * unit**2, (gain - common) * unit**2


def rival_factor(points: Array, labels: Array, rival: Array, up: bool) -> Ratio:
    loss, gain = loss_and_gain(points, labels, rival)
    return as_factor(loss / gain, 2, up) if gain else math.inf if loss else Fraction(1)


def partitions_within(squares: Array, k: int, budget: float) -> tuple[Array, Array] | None:
    """Every partition that costs at most the budget, a row each, and its cost; None if they are too many."""
    size = len(squares)
    order, nearest = [int(squares.max(axis=1).argmax())], np.full(size, np.inf)
    while len(order) < size:  # far-apart points first, so that costs rise early
        nearest = np.minimum(nearest, squares[order[-1]])
        nearest[order] = -1
        order.append(int(nearest.argmax()))
    squares, clusters = squares[np.ix_(order, order)], np.arange(k)
    labels, sums, counts = np.zeros((1, size), np.int8), np.zeros((1, k)), np.zeros((1, k))
    for point in range(size):
        added = np.column_stack([(labels[:, :point] == each) @ squares[point, :point] for each in clusters])
        parts, used = sums / np.maximum(counts, 1), (counts > 0).sum(axis=1, keepdims=True)
        costs = parts.sum(axis=1, keepdims=True) - parts + (sums + added) / (counts + 1)
        fillable = np.maximum(used, clusters + 1) + size - point - 1 >= k
        rows, chosen = np.nonzero((costs <= budget * (1 + _LOOSE)) & (clusters <= used) & fillable)
        if len(rows) * size > _MOST_CELLS:
            return None
        labels, sums, counts, new = labels[rows], sums[rows], counts[rows], np.arange(len(rows))
        labels[:, point] = chosen
        sums[new, chosen] += added[rows, chosen]
        counts[new, chosen] += 1
    return labels[:, np.argsort(order)].astype(np.int64), (sums / counts).sum(axis=1)


def close_rivals(points: Array, labels: Array, factor: float) -> Array | None:
    """Every rival that may tie at this factor on distances, strongest first; None if they are too many."""
    squares, mine = square_distances(points), sharing(labels)
    budget = factor**2 * (mine * squares).sum() / 2
    if (found := partitions_within(squares, int(labels.max()) + 1, budget)) is None:
        return None
    rivals, gaps, differs = found[0], np.zeros(len(found[0])), np.zeros(len(found[0]), bool)
    for point in range(len(labels)):
        together = rivals == rivals[:, point, None]
        change = together / together.sum(axis=1, keepdims=True) - mine[point]
        gaps += np.where(change > 0, change, factor**2 * change) @ squares[point] / 2
        differs |= (together != (labels == labels[point])).any(axis=1)
    close = np.flatnonzero(differs & (gaps <= _LOOSE * budget))
    return rivals[close[np.argsort(gaps[close], kind="stable")]]


class MeansChecker(Checker):
    def score(self, holder: Fields) -> Fraction:
        self.labels = self._labelling(holder)
        self.points, self.unit = geometry(self.instance)
        # Floats have no one right sum, so the instance's is taken, once it is seen to be this one.
        objective = self.instance.evaluate(self.labels)
        gap = abs(objective / self.unit**2 - Fraction(self.clusters.cost))
        require(gap <= self.clusters.slack * self.clusters.scatter, "the objective is not the cost")
        return objective

    @cached_property
    def clusters(self) -> Clusters:
        return Clusters(self.points, self.labels, self.instance.k)

    def _labelling(self, holder: Fields) -> Array:
        labels = holder.indices("solution", (self.instance.size,), self.instance.k)
        require(np.bincount(labels, minlength=self.instance.k).all(), "a cluster is empty")
        return labels

    def check_rival(self, evidence: Fields) -> Facts:
        rival = self._labelling(evidence)
        require(touched(self.labels, rival).any(), "the rival is the same partition")
        return Facts(margin_at_most=max(rival_factor(self.points, self.labels, rival, True), Fraction(1)))

    def check_enumeration(self, evidence: Fields) -> Facts:
        factor, size = factor_of(evidence), len(self.labels)
        require(factor >= 1, "the factor is below 1")
        if self.instance.k in (1, size):
            return Facts(margin_at_least=math.inf)
        require(size <= MOST_ENUMERATED_POINTS, "the instance is too large to enumerate")
        with np.errstate(over="ignore", invalid="ignore"):
            require(float(factor) ** 2 * self.clusters.scatter < 1e300, "the factor is too large")
        rivals = close_rivals(self.points, self.labels, float(factor))
        if rivals is None or len(rivals) > MOST_CLOSE_RIVALS:
            raise Refused("there are too many rivals to enumerate")
        if not len(rivals):
            return unmoved(np.ones(size, bool), factor, self.gamma, not self.objective)
        least = min(factor, *(rival_factor(self.points, self.labels, rival, False) for rival in rivals))
        require(least >= 1, "a rival is better")
        return Facts(margin_at_least=least)

    def check_separation(self, evidence: Fields) -> Facts:
        factor = factor_of(evidence)
        require(factor >= 1, "the factor is below 1")
        return unmoved(sure_points(self.clusters, float(factor)), factor, self.gamma, not self.objective)

    def _bound(self, evidence: Fields, proven: float) -> Facts:
        """The evidence states its value, so that the claim does not depend on this machine's rounding."""
        claimed = float(evidence.floats("value", (1,))[0])
        require(0 <= claimed <= max(proven, 0), "the bound is not proven")
        return Facts(bound=min(Fraction(claimed) * self.unit**2, self.objective))

    def check_spectral(self, evidence: Fields) -> Facts:
        return self._bound(evidence, semidefinite.spectral_bound(self.points, self.instance.k, evidence))

    def check_peng_wei(self, evidence: Fields) -> Facts:
        size, k, total = len(self.labels), self.instance.k, 0.0
        seen = np.zeros(size, np.int64)
        for group in evidence.parts("groups"):
            members = group.indices("points", (None,), size)
            seen += np.bincount(members, minlength=size)
            require(k <= len(members) <= semidefinite.MOST_POINTS, "a group is too small or too large")
            require(seen.max() <= 1, "a point is listed twice")
            halves = square_distances(self.points[members]) / 2
            total += max(semidefinite.least_value(halves, k, group, self.points.shape[1]), 0)
        return self._bound(evidence, total * (1 - self.clusters.slack))

    def _moves_at_most(self, proof: Fields, factor: Fraction, labels: Array) -> int:
        """Meilă's bound on the points that move: in any perturbation by the factor, or below 1 the kindest."""
        size, k, weight = len(self.labels), self.instance.k, float(proof.floats("weight", (1,))[0])
        require(size <= semidefinite.MOST_POINTS and 0 < weight < 1e300, "the size or weight is out of range")
        with np.errstate(over="ignore", invalid="ignore"):
            matrix, budget = overlap_problem(self.points, labels, float(factor), weight)
            least = semidefinite.least_value(matrix, k, proof, self.points.shape[1])
        sizes, slack = np.bincount(labels), self.clusters.slack
        moves = (k * (1 + slack) - (least - budget * (1 + slack)) / weight) * sizes.max() * (1 + slack)
        claimed = proof.fraction("moves")
        require(moves < claimed + 1 <= sizes.min() and claimed >= 0, "the partitions may differ by more")
        return math.ceil(claimed)

    def check_overlap(self, evidence: Fields) -> Facts:
        factor = factor_of(evidence)
        moves = self._moves_at_most(evidence, factor, self.labels)
        if not moves:
            return Facts(margin_at_least=factor, margin_above=factor if factor >= 1 else Fraction(0))
        require(self.gamma is not None and factor >= self.gamma, "the factor is below gamma")
        to_optimum = (
            self._moves_at_most(evidence.part("base"), Fraction(1), self.labels)
            if "base" in evidence
            else moves
        )
        return Facts(moves_at_most=moves + to_optimum)

    def check_moves(self, evidence: Fields) -> Facts:
        other = self._labelling(evidence)
        for key, labels in (("base", self.labels), ("proof", other)):
            factor = factor_of(proof := evidence.part(key))
            require(self.gamma is not None and 1 <= 1 / factor <= self.gamma, "a factor is beyond gamma")
            require(not self._moves_at_most(proof, factor, labels), "a partition is not shown optimal")
        count, moved = disagreement(self.labels, other, self.instance.k)
        return Facts(fragile=moved, moves_at_least=count)

    def check_chains(self, evidence: Fields) -> Facts:
        factor, size, k = factor_of(evidence), len(self.labels), self.instance.k
        seeds, edges = evidence.indices("seeds", (k + 1,), size), evidence.indices("edges", (None, 2), size)
        require(k < chains.MOST_SEEDS and len(edges) < size, "there are too many seeds or edges")
        require(
            chains.chains_reject(self.clusters, float(factor), seeds, edges),
            "a pair of seeds may share a cluster",
        )
        return Facts(threshold_at_most=max(factor, Fraction(1)))


def overlap_problem(points: Array, labels: Array, factor: float, weight: float) -> tuple[Array, float]:
    """The matrix whose least product with a partition bounds its overlap with S, and the budget."""
    halves, mine = square_distances(points) / 2, sharing(labels)
    budget = float((halves * mine).sum()) * max(factor, 1) ** 2
    if factor < 1:
        halves = np.where(mine > 0, halves, halves / factor**2)
    return halves + weight * mine, budget
