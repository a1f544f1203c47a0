"""Where the means of a partition that costs at most a budget can lie: one in a ball around each of S's.

For any prices λ, a partition with means c costs at least Σ w·λ - Σ ρ(c) + Σ w·(what a point pays - λ)₊, where
ρ(c) = Σ w·(λ - |p - c|²)₊. So a mean cannot lie where ρ is more than the *room* below its ceiling. The room is
the budget less the Lagrangian bound, Σ w·λ - k·ceiling.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from prsolve.check.clustering.partition import Clusters
from prsolve.check.clustering.savings import Savings
from prsolve.core.distances import DISTANCES
from prsolve.core.numbers import Array

MAX_MOMENT_CLUSTERS = 300
MAX_MOMENT_WORK = 2 * 10**10
_RINGS = 500


class Confinement(NamedTuple):
    radii: Array
    prices: Array
    room: float
    """What the points can pay above their prices, all together."""


def clearances(clusters: Clusters, radii: Array, chosen: Array) -> Iterator[tuple[Array, Array, Array]]:
    """For some points at a time: their distances to the balls' centres, and the least costs in other balls."""
    for part, distances in clusters.distances(chosen):
        clear = np.maximum(distances * (1 - clusters.slack) - radii, 0) ** 2
        clear[np.arange(len(part)), clusters.labels[part]] = np.inf
        yield part, distances, clear


def _spacings(clusters: Clusters) -> Array:
    spacings = DISTANCES["euclidean"].matrix(clusters.centres, clusters.centres) * (1 - clusters.slack)
    np.fill_diagonal(spacings, np.inf)
    return spacings


def _are_disjoint(clusters: Clusters, radii: Array) -> bool:
    return bool((_spacings(clusters) > radii[:, None] + radii).all())


def by_averaging(clusters: Clusters, budget: float) -> Confinement | None:
    """With no prices: a cluster whose points are all far from every mean would pay more than the budget."""
    reach = clusters.totals(np.sqrt(clusters.squares)) / clusters.masses + np.sqrt(budget / clusters.masses)
    radii = reach * (1 + clusters.slack) ** 2
    return Confinement(radii, np.zeros(len(clusters.labels)), budget) if _are_disjoint(clusters, radii) else None


def _one_in_each(clusters: Clusters, found: Confinement) -> Confinement | None:
    """Given that every mean lies in some ball: without a mean of its own, a cluster would overspend the room."""
    if not _are_disjoint(clusters, found.radii):
        return None
    everyone = np.arange(len(clusters.labels))
    elsewhere = np.concatenate([clear.min(axis=1) for *_, clear in clearances(clusters, found.radii, everyone)])
    overspent = clusters.totals(np.maximum(elsewhere - found.prices, 0)) * (1 - clusters.slack)
    return found if (overspent > found.room).all() else None


def _room(clusters: Clusters, budget: float, prices: Array, ceiling: float) -> float:
    total = float(prices @ clusters.weights)
    return budget + clusters.k * ceiling - total + clusters.slack * (budget + clusters.k * ceiling + total)


def by_boxes(
    clusters: Clusters,
    budget: float,
    proposed: Confinement,
    level: float,
    tolerance: float,
    stop: Callable[[], bool] = lambda: False,
) -> Confinement | None:
    """In few dimensions: a search of boxes shows that outside the balls, ρ is the proposed room below the level."""
    centres, squares = clusters.centres.T[:, :, None], (proposed.radii[:, None] * (1 - clusters.slack)) ** 2

    def discount(low: Array, high: Array) -> Array:
        farthest = sum(np.maximum(at - start, end - at) ** 2 for at, start, end in zip(centres, low, high))
        return np.where((farthest <= squares).any(axis=0), 0.0, proposed.room)

    savings = Savings(clusters.points, clusters.weights, proposed.prices)
    room = _room(clusters, budget, proposed.prices, savings.ceiling(level, tolerance, discount, stop))
    return _one_in_each(clusters, proposed._replace(room=room)) if room < proposed.room else None


def moment_work(clusters: Clusters) -> int:
    dimensions = clusters.points.shape[1]
    return (len(clusters.points) + 4 * clusters.k * dimensions) * dimensions**2


def by_moments(clusters: Clusters, budget: float, worth: float) -> Confinement | None:
    """In any dimension, for clusters that lie far apart. Each cluster's prices exceed its costs by `worth`."""
    spacings, surplus = _spacings(clusters), worth / clusters.masses
    lengths = np.sqrt(clusters.squares) * (1 + clusters.slack)
    farthest = 2 * lengths.max() + np.sqrt(surplus.max()) * (1 + clusters.slack)
    rings = farthest * np.linspace(0, 1, _RINGS + 1) ** 1.5
    savings = np.array([_ring_savings(clusters, each, lengths, surplus[each], rings) for each in range(clusters.k)])
    beyond = np.c_[np.maximum.accumulate(savings[:, ::-1], axis=1)[:, ::-1], np.zeros(clusters.k)]
    # A place in a ring of its nearest cluster is at least as far from every other.
    totals = np.empty_like(savings)
    for cluster, spacing in enumerate(spacings):
        least = np.maximum(rings[:-1], spacing[:, None] - rings[1:])
        others = np.take_along_axis(beyond, np.searchsorted(rings, least, "right") - 1, axis=1).sum(axis=0)
        totals[cluster] = (savings[cluster] + others) * (1 + clusters.slack)
    prices = (clusters.squares + surplus[clusters.labels]) * (1 - clusters.slack)
    room = _room(clusters, budget, prices, totals.max())
    if not room < totals.max():
        return None
    radii = (rings[1:] * (totals >= totals.max() - room)).max(axis=1)
    return _one_in_each(clusters, Confinement(radii, prices, room))


def _ring_savings(clusters: Clusters, cluster: int, lengths: Array, surplus: float, rings: Array) -> Array:
    """What one cluster saves at most by a centre at an offset u, for |u| in each ring.

    A point at offset x saves (surplus - |u|² + 2·x·u)₊. That is bounded by |x|, and by the variance of x·u (Scarf, 1958).
    """
    members = clusters.members[cluster]
    weights, offsets, mass = clusters.weights[members], clusters.offsets[members], clusters.masses[cluster]
    base, outer, order = surplus - rings[:-1] ** 2, rings[1:], np.argsort(lengths[members])
    ordered = lengths[members][order]
    tails = [np.r_[np.cumsum(each[::-1])[::-1], 0] for each in (weights[order], weights[order] * ordered)]
    first = np.searchsorted(ordered, -base / (2 * outer))
    by_lengths = base * tails[0][first] + 2 * outer * tails[1][first]

    scatter = (offsets.T * weights) @ offsets
    trace = float(scatter.trace())
    power = np.linalg.matrix_power(scatter / (trace or 1), 16)
    # The 16th root of the norm of the 16th power is at least the greatest eigenvalue.
    variance = trace * (np.sqrt(np.square(power).sum()) ** (1 / 16) * 1.001 + clusters.slack) / mass
    mean = base + 2 * outer * clusters.drifts[cluster]
    by_variance = mass * (mean + np.sqrt(mean**2 + 4 * outer**2 * variance)) / 2
    return np.minimum(by_lengths, by_variance) + clusters.slack * mass * (surplus + 4 * outer * (outer + ordered[-1]))
