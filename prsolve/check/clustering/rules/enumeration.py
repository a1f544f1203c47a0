"""`enumeration`: the margin is the least ratio of all rivals, and only those that come close need one."""

import math
from typing import Any

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.check.clustering.checker import CenterChecker, MeansChecker, MedianChecker
from prsolve.check.clustering.factors import factor_from_one
from prsolve.check.clustering.partition import Clusters, Partition, centre_sets, sharing, square_distances
from prsolve.check.clustering.rules.exhaustion import is_small
from prsolve.check.clustering.rules.rival import means_factor, median_factor, shared_costs
from prsolve.check.facts import Facts
from prsolve.core.errors import Refused
from prsolve.core.numbers import Array

MAX_ENUMERATED_POINTS = 40
MAX_CLOSE_RIVALS = 1000
_MAX_CELLS = 2_000_000
_LOOSE = 1e-9
_MAX_SCREENED = 40_000_000
_MAX_ENUMERATED = 3_000_000


def check_kmeans(checker: MeansChecker, evidence: Fields) -> Facts:
    factor, size = factor_from_one(evidence), len(checker.labels)
    if checker.instance.k in (1, size):
        return Facts(margin_at_least=math.inf)
    require(size <= MAX_ENUMERATED_POINTS, "the instance is too large to enumerate")
    with np.errstate(over="ignore", invalid="ignore"):
        require(float(factor) ** 2 * checker.clusters.scatter < 1e300, "the factor is too large")
    rivals = close_partitions(checker.clusters, checker.instance.widened(factor))
    if rivals is None or len(rivals) > MAX_CLOSE_RIVALS:
        raise Refused("there are too many rivals to enumerate")
    if not len(rivals):
        return checker.unmoved(np.ones(size, bool), factor, not checker.objective)
    least = min(factor, *(means_factor(checker.instance, checker.labels, rival, False) for rival in rivals))
    require(least >= 1, "a rival is better")
    return Facts(margin_at_least=least)


def partitions_within(squares: Array, weights: Array, k: int, budget: float) -> tuple[Array, Array] | None:
    """Every partition that costs at most the budget, a row each, and its cost; None if they are too many."""
    size = len(squares)
    order, nearest = [int(squares.max(axis=1).argmax())], np.full(size, np.inf)
    while len(order) < size:  # far-apart points first, so that costs rise early
        nearest = np.minimum(nearest, squares[order[-1]])
        nearest[order] = -1
        order.append(int(nearest.argmax()))
    weights, clusters = weights[order], np.arange(k)
    squares = squares[np.ix_(order, order)] * weights * weights[:, None]
    labels, sums, counts = np.zeros((1, size), np.int8), np.zeros((1, k)), np.zeros((1, k))
    for point in range(size):
        added = np.column_stack([(labels[:, :point] == each) @ squares[point, :point] for each in clusters])
        parts, used = sums / np.maximum(counts, 1e-300), (counts > 0).sum(axis=1, keepdims=True)
        costs = parts.sum(axis=1, keepdims=True) - parts + (sums + added) / (counts + weights[point])
        fillable = np.maximum(used, clusters + 1) + size - point - 1 >= k
        rows, chosen = np.nonzero((costs <= budget * (1 + _LOOSE)) & (clusters <= used) & fillable)
        if len(rows) * size > _MAX_CELLS:
            return None
        labels, sums, counts, new = labels[rows], sums[rows], counts[rows], np.arange(len(rows))
        labels[:, point] = chosen
        sums[new, chosen] += added[rows, chosen]
        counts[new, chosen] += weights[point]
    return labels[:, np.argsort(order)].astype(np.int64), (sums / counts).sum(axis=1)


def close_partitions(clusters: Clusters, factor: float) -> Array | None:
    """Every rival that may tie at this factor on distances, strongest first; None if they are too many."""
    labels, weights = clusters.labels, clusters.weights
    squares, mine = square_distances(clusters.points), sharing(labels, weights)
    budget = factor**2 * (mine * squares).sum() / 2
    if (found := partitions_within(squares, weights, clusters.k, budget)) is None:
        return None
    rivals, gaps, differs = found[0], np.zeros(len(found[0])), np.zeros(len(found[0]), bool)
    for point in range(len(labels)):
        together = rivals == rivals[:, point, None]
        change = together * weights * (weights[point] / (together @ weights))[:, None] - mine[point]
        gaps += np.where(change > 0, change, factor**2 * change) @ squares[point] / 2
        differs |= (together != (labels == labels[point])).any(axis=1)
    close = np.flatnonzero(differs & (gaps <= _LOOSE * budget))
    return rivals[close[np.argsort(gaps[close], kind="stable")]]


def check_kmedian(checker: MedianChecker, evidence: Fields) -> Facts:
    factor, size, k = checker.centred_factor(evidence), len(checker.assignment), checker.instance.k
    if k in (1, size):
        return Facts(margin_at_least=math.inf)
    require(can_enumerate(size, k), "the instance is too large to enumerate")
    rivals = close_assignments(checker.partition, float(factor**checker.instance.power))
    if rivals is None or len(rivals) > MAX_CLOSE_RIVALS:
        raise Refused("there are too many rivals to enumerate")
    least = min([factor, *(median_factor(checker, rival, False) for rival in rivals)])
    require(least >= 1, "a rival may be better")
    if not len(rivals):
        return checker.unmoved(np.ones(size, bool), factor, not checker.partition.paid.any())
    return Facts(margin_at_least=least)


def can_enumerate(size: int, k: int) -> bool:
    return size <= 400 and math.comb(size, k) * size * k <= _MAX_SCREENED


def close_assignments(partition: Partition, factor: float) -> Array | None:
    """Every rival that may tie at this factor on costs, strongest first; None if there are too many."""
    matrix, size, k = partition.costs.matrix(), len(partition.labels), len(partition.centres)
    everyone = np.arange(size)
    allowance = (_LOOSE + 8 * partition.costs.input_error) * factor * partition.paid.sum()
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
            if work + len(rows) * size > _MAX_ENUMERATED:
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


def check_kcenter(checker: CenterChecker, evidence: Fields) -> Facts:
    require(is_small(checker.instance), "the instance is too large to enumerate")
    require(checker.partition.precise.is_centred, "a centre is not the best")
    return Facts(
        margin_at_least=checker.over_radius(
            checker.partition.precise, best_other(checker.partition.precise)[0], False
        )
    )


def best_other(partition: Partition) -> tuple[Any, Array]:
    """The least radius of another partition, and its centres, by trying every choice of them."""
    matrix, labels = partition.costs.matrix(), partition.labels
    beyond = 2 * matrix.max() + 1
    crossing = np.where(labels[:, None] != labels, matrix, beyond)
    (chosen,) = centre_sets(len(labels), len(partition.centres), 10**7)
    leaving = crossing.T[chosen].min(axis=1)
    np.put_along_axis(leaving, chosen, beyond, axis=1)
    radii = np.maximum(matrix.T[chosen].min(axis=1).max(axis=1), leaving.min(axis=1))
    return math.inf if radii.min() == beyond else radii.min(), chosen[radii.argmin()]
