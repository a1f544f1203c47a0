"""`separation`: a point is stable if every solution cheap enough to be a perturbed optimum keeps it in place."""

import math
from fractions import Fraction

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.check.clustering.balls import Balls
from prsolve.check.clustering.checker import CenterChecker, MeansChecker, MedianChecker, SitedChecker
from prsolve.check.clustering.confinement import (
    Confinement,
    by_averaging,
)
from prsolve.check.clustering.costs import Costs
from prsolve.check.clustering.factors import factor_from_one
from prsolve.check.clustering.grid import grid_of, whole
from prsolve.check.clustering.means_separation import budget_of, sure_points
from prsolve.check.clustering.median_separation import without_cluster
from prsolve.check.clustering.moments import MAX_MOMENT_CLUSTERS, MAX_MOMENT_WORK, Moments, moment_work
from prsolve.check.clustering.partition import MAX_PAIRS, Clusters, Partition
from prsolve.check.clustering.rules.lagrangian import unsigned
from prsolve.check.clustering.rules.second_cover import crossings
from prsolve.check.clustering.tree import least_cost
from prsolve.check.facts import Facts
from prsolve.check.rounding import spread_of
from prsolve.core.numbers import Array

MAX_CLUSTER_PAIRS = 300_000_000
_MAX_CLUSTERS = 5000
_MAX_CENTER_ROUNDS = 12
_MAX_FACILITY_ROUNDS = 20


def check_kmeans(checker: MeansChecker, evidence: Fields) -> Facts:
    factor = factor_from_one(evidence)
    clusters, widened = checker.clusters, checker.instance.widened(factor)
    with np.errstate(all="ignore"):
        found = confinement_in(evidence, clusters, widened)
    return checker.unmoved(sure_points(clusters, widened, found), factor, not checker.objective)


def confinement_in(evidence: Fields, clusters: Clusters, gamma: float) -> Confinement | None:
    budget = budget_of(clusters, gamma)
    require(clusters.k <= _MAX_CLUSTERS, "there are too many clusters")
    if "prices" in evidence:
        prices = unsigned(evidence, "prices", len(clusters.labels))
        radii = unsigned(evidence, "radii", clusters.k)
        return Balls(clusters, gamma, prices, radii).confinement()
    if "worth" in evidence:
        fits = clusters.k <= MAX_MOMENT_CLUSTERS and moment_work(clusters) <= MAX_MOMENT_WORK
        require(fits, "the clusters' moments take too long")
        return Moments(clusters).confinement(gamma, abs(float(evidence.floats("worth", (1,))[0])))
    return by_averaging(clusters, budget)


def check_kmedian(checker: MedianChecker, evidence: Fields) -> Facts:
    factor, size = checker.centred_factor(evidence), len(checker.assignment)
    prices = evidence.floats("prices", (size,)) if "prices" in evidence else None
    bounds = checker.separation.costs_without_centre(prices)
    if "trees" in evidence:
        _raise_by_trees(checker, bounds, evidence)
    sure = checker.separation.narrowed(float(factor**checker.instance.power), bounds)[0]
    return checker.unmoved(sure, factor, not checker.partition.paid.any())


def _raise_by_trees(checker: MedianChecker, bounds: Array, evidence: Fields) -> None:
    scale, step, trees = evidence.fraction("scale"), whole(evidence, "step"), evidence.parts("trees")
    work = sum(len(tree.parts("nodes")) for tree in trees) * len(checker.assignment) ** 2
    require(len(trees) <= len(bounds) and work <= 100 * MAX_CLUSTER_PAIRS, "the trees are too large")
    grid = grid_of(checker.instance, scale, step)
    for tree in trees:
        cluster = whole(tree, "cluster")
        require(cluster < len(bounds) > 1, "there is no such cluster")
        least = least_cost(
            without_cluster(grid, checker.partition.labels, cluster), tree, whole(tree, "target")
        )
        bounds[cluster] = max(
            bounds[cluster], least / float(scale * step) * (1 - 1e-14 - checker.costs.input_error)
        )


def check_kcenter(checker: CenterChecker, evidence: Fields) -> Facts:
    factor, partition = checker.centred_factor(evidence), checker.partition
    reach = reach_of(partition, factor**checker.instance.power)
    return checker.unmoved(anchored_points(partition, crossings(partition)[1], reach), factor)


def anchored_points(partition: Partition, outward: Array, reach: float) -> Array:
    """The points that keep their cluster in every partition whose radius is at most the reach."""
    costs, labels = partition.costs, partition.labels
    sure, candidates = outward > reach, partition.members
    if not np.bincount(labels, sure).all():
        return np.zeros(len(labels), bool)
    for _ in range(_MAX_CENTER_ROUNDS):
        kept = []
        for members, sites in zip(partition.members, candidates):
            strips = costs.strips(members[sure[members]], sites)
            kept.append(sites[np.logical_and.reduce([(block <= reach).all(axis=0) for _, block in strips])])
        candidates, before = kept, int(sure.sum())
        sites, unsure = np.concatenate(candidates), np.flatnonzero(~sure)
        for part, block in costs.strips(unsure, sites):
            sure[unsure[part]] = ~((block <= reach) & (labels[unsure[part], None] != labels[sites])).any(
                axis=1
            )
        if sure.sum() == before:
            break
    return sure


def reach_of(partition: Partition, factor: Fraction) -> float:
    """At least the factor (on costs) times the partition's radius."""
    exact = (
        Fraction(partition.paid.max())
        * factor
        * spread_of(partition.costs.error + partition.costs.input_error)
    )
    return math.inf if exact > 1e308 else float(exact)


def check_facility(checker: SitedChecker, evidence: Fields) -> Facts:
    factor = factor_from_one(evidence)
    require(checker.instance.k is None, "sites are settled one by one only where any number may open")
    with np.errstate(over="ignore", invalid="ignore"):
        return checker.unmoved(settled_clients(checker.costs, checker.assignment, float(factor)), factor)


def settled_clients(costs: Costs, assignment: Array, factor: float) -> Array:
    """The clients that keep their facility in every perturbed optimum, by Khumawala's rules with intervals."""
    slack = 4 * costs.sum_error
    factor *= 1 + slack
    possible, certain = costs.sites, np.zeros(costs.shape[1], bool)
    sure = np.zeros(costs.shape[0], bool)
    for _ in range(min(_MAX_FACILITY_ROUNDS, MAX_PAIRS // (4 * math.prod(costs.shape)))):
        needed, offered = np.zeros((2, len(possible)))
        for part, block in costs.strips(costs.clients, possible):
            rows, best = np.arange(len(block)), block.argmin(axis=1)
            anchored = factor * block[:, certain[possible]].min(axis=1, initial=np.inf, keepdims=True)
            offered += np.maximum(anchored - block, 0).sum(axis=0)
            least, others = block[rows, best], np.array(block)
            others[rows, best] = np.inf
            lead = others.min(axis=1) * (1 - slack) - factor * least
            needed += np.bincount(best, np.maximum(lead, 0), len(possible))
            sure[part] = (lead > 0) & (possible[best] == assignment[part])
        before = len(possible), int(certain.sum())
        certain[possible[needed > factor * costs.opening[possible]]] = True
        possible = possible[certain[possible] | ~(offered * (1 + slack) < costs.opening[possible])]
        if before == (len(possible), certain.sum()):
            break
    return sure & certain[assignment]
