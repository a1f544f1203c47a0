"""Evidence for free k-means: bounds on its optimum, and on how far a near-optimal partition can stray."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import partial

import numpy as np

from prsolve.check.checker import Fields
from prsolve.check.clustering.public import (
    Clusters,
    geometry,
    overlap_problem,
    scatter_of,
    spectral_bound,
    square_distances,
)
from prsolve.core.budget import Budget
from prsolve.core.numbers import Array
from prsolve.core.solver import Evidence, Relaxation, Run
from prsolve.problems.clustering import schedule
from prsolve.problems.clustering.instance import KMeans
from prsolve.problems.clustering.relaxations.peng_wei import PengWei

MAX_SDP_POINTS = 1100
_NEIGHBOURS = 6
_GROUP, _MAX_GROUP = 150, 700
_MAX_GROUPS = 64
_CLOSE = 1e-5
_SAFE = 1 - 1e-8
"""A stated value stays this far below the computed one, so that other machines confirm it too."""


def spectral_evidence(instance: KMeans) -> Evidence | None:
    """None where the bound is void: the k - 1 axes that clusters can explain are all that there are."""
    (size, dimensions), k = instance.coordinates.shape, instance.k
    if not k <= dimensions <= 1000:
        return None
    values, vectors = np.linalg.eigh(scatter_of(instance)[0])
    shift, margin = max(values[-k], 0), 2e-14 * (size + dimensions**2) * values.sum() + 1e-270
    top = slice(dimensions - k + 1, None)
    proof = {
        "shift": np.array([shift + margin]),
        "vectors": (vectors[:, top] * np.sqrt((values[top] - shift).clip(0))).T,
    }
    value = spectral_bound(instance, Fields(proof)) - margin
    return {"kind": "spectral", "value": [float(value)], **proof} if value > 0 else None


def peng_wei_evidence(instance: KMeans, labels: Array, run: Run) -> tuple[Evidence, Relaxation | None, Array]:
    """The SDP, and the labels that its solution suggests.

    Many points are dealt into groups that each resemble the whole. The groups' optima add up to a bound.
    """
    (points, unit), k = geometry(instance), instance.k
    whole, worth = instance.size <= MAX_SDP_POINTS, float(unit**2)
    count = 1 if whole else instance.size // min(max(_GROUP, 12 * k), _MAX_GROUP)
    order = np.lexsort((run.rng.random(instance.size), labels))
    groups, total, relaxation = [], 0.0, None

    def report(earlier: float, bound: float) -> None:
        run.report(bound=(earlier + max(bound, 0)) * worth)

    for number in range(min(count, _MAX_GROUPS)):
        members = np.sort(order[number::count])
        if run.budget.expired or not 1 < k < len(members):
            break
        budget = run.budget.part(
            max(1 / (min(count, _MAX_GROUPS) - number), schedule.MIN_SDP_GROUP) * schedule.SDP
        )
        sdp = PengWei(square_distances(points[members]) / 2, labels[members], k)
        sdp.solve(
            budget,
            sdp.cost * (1 - (_CLOSE if whole else 5e-3)),
            partial(report, total),
        )
        proof, value = sdp.proof(points.shape[1])
        groups.append({"points": members, **proof})
        total += max(value, 0)
        if whole:
            integral = True if value >= sdp.cost * (1 - 2 * _CLOSE) else None if budget.expired else False
            relaxation = Relaxation(max(value, 0) * worth, integral, None, sdp.spectral)
    evidence = {"kind": "peng-wei", "value": [float(total * _SAFE)], "groups": groups}
    return (
        evidence,
        relaxation,
        points if relaxation is None else relaxation.fractional @ instance.coordinates,
    )


def single_move_terms(clusters: Clusters) -> Iterator[tuple[Array, Array, Array, Array]]:
    """For some points at a time and each cluster to move to: the loss on new pairs, on old pairs, and the gain."""
    masses, labels, costs = clusters.masses, clusters.labels, clusters.totals(clusters.squares)
    for part, distances in clusters.distances(np.flatnonzero(clusters.sizes[labels] > 1)):
        mass, cost, weight = (
            masses[labels[part], None],
            costs[labels[part], None],
            clusters.weights[part, None],
        )
        own = weight * (mass * clusters.squares[part, None] + cost)
        joining = weight * (masses * distances**2 + costs) / (masses + weight)
        joining[np.arange(len(part)), labels[part]] = np.inf
        staying = (mass * cost - own).clip(0) * weight / (mass * (mass - weight))
        yield part, joining, staying, own / mass + costs * weight / (masses + weight)


def overlap_weight(clusters: Clusters, factor: float) -> float:
    """A weight on the overlap at which no single move pays yet, under the kindest perturbation by the factor."""
    weight, shares = np.inf, 1 / clusters.sizes
    for part, joining, staying, gain in single_move_terms(clusters):
        lead = joining / min(factor, 1) ** 2 + staying - gain
        weight = min(weight, (lead / (shares[clusters.labels[part], None] + shares)).min())
    return 0.25 * weight


def overlap_proof(
    instance: KMeans, clusters: Clusters, factor: Fraction, weight: float, moves: int, budget: Budget
) -> Evidence | None:
    """Try to show that at most so many points move, by Meilă's bound."""
    points, sizes, k = clusters.points, clusters.sizes, clusters.k
    moves = min(moves, int(sizes.min()) - 1)
    if clusters.is_weighted or not 0 < weight < math.inf or not 1 < k < len(points) <= MAX_SDP_POINTS:
        return None
    matrix, allowance = overlap_problem(points, clusters.labels, instance.widened(factor), weight)
    needed = (allowance + weight * k) * (1 + 1e-8) - 0.999 * weight * (moves + 1) / sizes.max()
    sdp = PengWei(matrix, clusters.labels, k)
    if (
        needed >= sdp.cost
        or sdp.solve(budget.part(schedule.SDP), needed + 0.01 * (sdp.cost - needed)).bound < needed
    ):
        return None
    proof, value = sdp.proof(points.shape[1])
    return {"factor": factor, "weight": [float(weight)], "moves": moves, **proof} if value >= needed else None


def short_edges(points: Array) -> Array:
    """A minimum spanning forest of the graph of nearest neighbours, a row per edge."""
    from scipy.sparse import csgraph, csr_array
    from scipy.spatial import KDTree

    count = min(len(points), _NEIGHBOURS if len(points) > 20_000 else 4 * _NEIGHBOURS)
    lengths, neighbours = KDTree(points).query(points, count)
    places = np.repeat(np.arange(len(points)), count), neighbours.ravel()
    graph = csr_array((lengths.ravel() + 1e-300, places), shape=(len(points),) * 2)
    return np.column_stack(csgraph.minimum_spanning_tree(graph).tocoo().coords).astype(np.int64)
