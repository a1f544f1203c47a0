"""`rival`: the margin of S is at most the least factor at which another solution ties with it."""

import math
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.check.clustering.checker import CenterChecker, MeansChecker, MedianChecker, SitedChecker
from prsolve.check.clustering.costs import Costs
from prsolve.check.clustering.means_view import MeansView, pair_sums
from prsolve.check.clustering.partition import Partition, geometry
from prsolve.check.clustering.sited_view import SitedView
from prsolve.check.facts import Facts
from prsolve.check.rounding import are_decimals, as_factor, outward_factor
from prsolve.core.numbers import Array, Ratio, Rationals, binary


def check_kmeans(checker: MeansChecker, evidence: Fields) -> Facts:
    rival = checker.labelling_in(evidence)
    require(touched(checker.labels, rival).any(), "the rival is the same partition")
    return Facts(margin_at_most=max(means_factor(checker.instance, checker.labels, rival, True), Fraction(1)))


def _integers(points: Array, decimal: bool) -> tuple[Array, Fraction]:
    """Python integers and their unit."""
    if (points == np.rint(points)).all() and np.abs(points).max() < 2**53:
        return points.astype(np.int64).astype(object), Fraction(1)
    exact = Rationals.of(points) if decimal else binary(points)
    if decimal and exact.tolerance:
        exact = Rationals.of_exact(map(Decimal, map(repr, points.ravel().tolist())))
    return exact.units.astype(object).reshape(points.shape), exact.unit


def touched(labels: Array, rival: Array) -> Array:
    """The points whose cluster is not a cluster of the rival too."""
    _, cells, counts = np.unique(labels * (labels.max() + 1) + rival, return_inverse=True, return_counts=True)
    return (counts[cells] != np.bincount(labels)[labels]) | (counts[cells] != np.bincount(rival)[rival])


def loss_and_gain(instance: MeansView, labels: Array, rival: Array) -> tuple[Fraction, Fraction]:
    """What the rival pays on the pairs that weigh more in it, and the reverse. Exact."""
    changed, (points, worth) = touched(labels, rival), geometry(instance)
    whole, unit = _integers(points[changed], are_decimals(points))
    given = instance.weights or Rationals.ones(len(points))
    weights = given.units[changed].astype(object)
    mine, theirs = (np.unique(each[changed], return_inverse=True)[1] for each in (labels, rival))
    (sums, sizes), (rival_sums, rival_sizes) = (pair_sums(whole, each, weights) for each in (mine, theirs))
    gain, loss = sum(map(Fraction, sums, sizes)), sum(map(Fraction, rival_sums, rival_sizes))
    keys, cells = np.unique(mine * len(rival_sizes) + theirs, return_inverse=True)
    common = Fraction(0)
    for key, total in zip(keys.tolist(), pair_sums(whole, cells, weights)[0]):
        common += Fraction(total, max(sizes[key // len(rival_sizes)], rival_sizes[key % len(rival_sizes)]))
    scale = (unit * worth) ** 2 * given.unit
    return (loss - common) * scale, (gain - common) * scale


def means_factor(instance: MeansView, labels: Array, rival: Array, up: bool) -> Ratio:
    return outward_factor(*loss_and_gain(instance, labels, rival), 2, up)


def check_kmedian(checker: MedianChecker, evidence: Fields) -> Facts:
    rival = checker.assignment_in(evidence)
    require(checker.partition.is_left_by(rival).any(), "the rival is the same partition")
    return Facts(margin_at_most=max(median_factor(checker, rival, True), Fraction(1)))


def median_factor(checker: MedianChecker, rival: Array, up: bool) -> Ratio:
    ratio = median_ratio(checker.partition.precise, rival, up)
    return as_factor(ratio, checker.instance.power, up, not checker.partition.precise.costs.error)


def shared_costs(partition: Partition, rivals: Array, paid: Array) -> Array:
    """For each rival (a row) and point c: the cost of the pairs within c's cluster, at c, that it uses."""
    inside = np.where(partition.labels[rivals] == partition.labels, paid, 0)
    shared = inside.copy() if partition.costs.symmetric else np.zeros_like(inside)
    np.add.at(shared, (np.arange(len(rivals))[:, None], rivals), inside)
    return shared


def median_ratio(partition: Partition, rival: Array, up: bool) -> Ratio:
    """The least factor on the costs that the rival does not use at which it ties the partition.

    It is 0 if the rival wins as it is. The partition's cost is concave in the factor, since each cluster
    takes its best centre, so Newton's method rises to the answer in a few steps.
    """
    costs = partition.costs
    paid = costs.pairs(costs.clients, rival)
    held, totals, cost = shared_costs(partition, rival[None], paid[None])[0], partition.totals, paid.sum()
    stretched = totals - held
    if costs.error:
        slack = costs.sum_error * (1 if up else -1)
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


def check_kcenter(checker: CenterChecker, evidence: Fields) -> Facts:
    rival, partition = checker.assignment_in(evidence), checker.partition.precise
    left = partition.is_left_by(rival) if checker.instance.self_served else rival != checker.assignment
    require(left.any(), "the rival is the same partition")
    radius = max(partition.costs.pairs(checker.costs.clients, rival).max(), partition.paid.max())
    return Facts(margin_at_most=checker.over_radius(partition, radius, True))


def check_facility(checker: SitedChecker, evidence: Fields) -> Facts:
    rival = checker.assignment_in(evidence)
    require((rival != checker.assignment).any(), "the rival is the same assignment")
    return Facts(margin_at_most=facility_ratio(checker.instance, checker.assignment, rival))


def only_paid_by(costs: Costs, assignment: Array, other: Array) -> Any:
    """In the costs' unit."""
    moved = np.flatnonzero(assignment != other)
    return costs.pairs(moved, assignment[moved]).sum() + costs.opening[np.setdiff1d(assignment, other)].sum()


def facility_ratio(instance: SitedView, assignment: Array, rival: Array) -> Ratio:
    """Loss over gain, rounded up."""
    costs = instance.costs.precise
    loss, gain = only_paid_by(costs, rival, assignment), only_paid_by(costs, assignment, rival)
    return outward_factor(loss, gain, instance.power, True, costs.sum_error if costs.error else 0)
