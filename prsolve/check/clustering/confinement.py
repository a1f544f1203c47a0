"""Where the means of a partition that costs at most a budget can lie: one in a ball around each of S's.

For any prices λ, a partition with means c costs at least Σ w·λ - Σ ρ(c) + Σ w·(what a point pays - λ)₊, where
ρ(c) = Σ w·(λ - |p - c|²)₊. So a mean cannot lie where ρ is more than the *room* below its ceiling. The room is
the budget less the Lagrangian bound, Σ w·λ - k·ceiling.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from prsolve.check.clustering.partition import Clusters
from prsolve.core.distances import DISTANCES
from prsolve.core.numbers import Array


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


def spacings_of(clusters: Clusters) -> Array:
    spacings = DISTANCES["euclidean"].matrix(clusters.centres, clusters.centres) * (1 - clusters.slack)
    np.fill_diagonal(spacings, np.inf)
    return spacings


def _are_disjoint(clusters: Clusters, radii: Array) -> bool:
    return bool((spacings_of(clusters) > radii[:, None] + radii).all())


def by_averaging(clusters: Clusters, budget: float) -> Confinement | None:
    """With no prices: a cluster whose points are all far from every mean would pay more than the budget."""
    reach = clusters.totals(np.sqrt(clusters.squares)) / clusters.masses + np.sqrt(budget / clusters.masses)
    radii = reach * (1 + clusters.slack) ** 2
    return (
        Confinement(radii, np.zeros(len(clusters.labels)), budget) if _are_disjoint(clusters, radii) else None
    )


def one_in_each(clusters: Clusters, found: Confinement) -> Confinement | None:
    """Given that every mean lies in some ball: without a mean of its own, a cluster would overspend the room."""
    if not _are_disjoint(clusters, found.radii):
        return None
    everyone = np.arange(len(clusters.labels))
    elsewhere = np.concatenate(
        [clear.min(axis=1) for *_, clear in clearances(clusters, found.radii, everyone)]
    )
    overspent = clusters.totals(np.maximum(elsewhere - found.prices, 0)) * (1 - clusters.slack)
    return found if (overspent > found.room).all() else None


def room_for(clusters: Clusters, budget: float, prices: Array, ceiling: float) -> float:
    total = float(prices @ clusters.weights)
    return budget + clusters.k * ceiling - total + clusters.slack * (budget + clusters.k * ceiling + total)
