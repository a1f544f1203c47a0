"""A rejection of free k-means' resilience that needs no knowledge of the optimum.

In the optimum of a γ-resilient instance, a cluster of radius r is at least r·(γ - 1)²/(γ + 1) away from every
other point. Two of any k + 1 seeds share a cluster, which therefore holds all that short edges join to them.
That raises its radius, and so admits longer edges. If it comes to cost more than a known partition does, for
every pair of seeds, the instance is not γ-resilient.
"""

from fractions import Fraction

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.check.clustering.checker import MeansChecker
from prsolve.check.clustering.factors import factor_of
from prsolve.check.clustering.partition import Clusters
from prsolve.check.facts import Facts
from prsolve.core.distances import DISTANCES
from prsolve.core.numbers import Array

MAX_SEEDS = 1000
_MAX_ROUNDS = 30


def check(checker: MeansChecker, evidence: Fields) -> Facts:
    checker.require_unweighted()
    factor, size, k = factor_of(evidence), len(checker.labels), checker.instance.k
    seeds, edges = evidence.indices("seeds", (k + 1,), size), evidence.indices("edges", (None, 2), size)
    require(k < MAX_SEEDS and len(edges) < size, "there are too many seeds or edges")
    require(
        chains_reject(checker.clusters, float(factor) / checker.instance.widened(Fraction(1)), seeds, edges),
        "a pair of seeds may share a cluster",
    )
    return Facts(threshold_at_most=max(factor, Fraction(1)))


def _unions(points: Array, parts: Array, seeds: Array, pairs: Array) -> tuple[Array, Array]:
    """For each pair of seeds, lower bounds on the cost and the radius of a cluster that holds both parts."""
    seeded, own = np.unique(parts[seeds], return_inverse=True)
    members = np.flatnonzero(np.isin(parts, seeded))
    groups = Clusters(points[members], np.searchsorted(seeded, parts[members]), len(seeded))
    slack, sizes, (one, other) = groups.slack, groups.sizes, own[pairs]
    squares = np.bincount(groups.labels, groups.squares)
    drifts = groups.drifts
    within = np.maximum(squares * (1 - slack) - sizes * drifts**2 * (1 + slack), 0)
    spacings = DISTANCES["euclidean"].matrix(groups.centres, groups.centres)[one, other] * (1 - slack)
    between = np.maximum(spacings - drifts[one] - drifts[other], 0) ** 2 / (1 / sizes[one] + 1 / sizes[other])
    costs = np.where(one == other, within[one], within[one] + within[other] + between)
    # The points farthest from each part's middle, and from those, span its diameter at least in part.
    far = np.array([each[groups.squares[each].argmax()] for each in groups.members])
    widths = np.zeros(len(seeded))
    np.maximum.at(
        widths,
        groups.labels,
        DISTANCES["euclidean"].between(groups.points, groups.points[far][groups.labels]),
    )
    across = DISTANCES["euclidean"].matrix(groups.points[far], groups.points[far])[one, other]
    return costs * (1 - slack), np.maximum(np.maximum(widths[one], widths[other]), across) / 2 * (1 - slack)


def chains_reject(clusters: Clusters, gamma: float, seeds: Array, edges: Array) -> bool:
    from scipy.sparse import csgraph, csr_array

    points, grow, distance = clusters.points, 1 + clusters.slack, DISTANCES["euclidean"]
    lengths, pairs = distance.between(*points[edges.T]) * grow, np.array(np.triu_indices(len(seeds), 1))
    radii, joined = distance.matrix(points[seeds], points[seeds])[*pairs] / 2 / grow, -1
    gap = max(gamma / grow - 1, 0) ** 2 / (gamma + 1) / grow
    for _ in range(_MAX_ROUNDS):
        short = edges[lengths < gap * radii.min()]
        if len(short) == joined:
            return False
        joined, graph = len(short), csr_array((np.ones(len(short)), tuple(short.T)), shape=(len(points),) * 2)
        costs, wider = _unions(points, csgraph.connected_components(graph, directed=False)[1], seeds, pairs)
        possible = ~(costs > clusters.scatter * grow)
        if not possible.any():
            return True
        pairs, radii = pairs[:, possible], np.maximum(radii, wider)[possible]
    return False
