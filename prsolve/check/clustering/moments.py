"""A confinement in any dimension, for clusters that lie far apart.

Each cluster's prices exceed its costs by the same `worth`, and moments bound ρ. A perturbed optimum R is dearer
than S by at most γ² - 1 times the part of S's cost that it does not share. A cluster of R that is close to one of S's
shares nearly all of that one's cost, and any other falls short of the ceiling by more than a whole cluster can gain.
"""

from typing import NamedTuple

import numpy as np

from prsolve.check.clustering.confinement import Confinement, clearances, room_for, spacings_of
from prsolve.check.clustering.partition import Clusters
from prsolve.core.numbers import Array

MAX_MOMENT_CLUSTERS = 300
MAX_MOMENT_WORK = 2 * 10**10
_RINGS = 500
_REACHES = np.array([0.1, 0.15, 0.2, 0.25, 0.3, 0.35])
_SPENT = 0.85
"""The share of a cluster's shortfall that is set against what it can gain."""


def moment_work(clusters: Clusters) -> int:
    dimensions = clusters.points.shape[1]
    return (len(clusters.points) + 4 * clusters.k * dimensions) * dimensions * (dimensions + 4 * clusters.k)


class _Cloud(NamedTuple):
    """One cluster, by rising distance from its centre."""

    lengths: Array
    weights: Array
    variance: float
    """Along any direction, at most."""
    spacings: Array
    toward: Array
    """For each other centre, the offsets' products with the way there."""


def _cloud(clusters: Clusters, cluster: int) -> _Cloud:
    members = clusters.members[cluster][np.argsort(clusters.squares[clusters.members[cluster]])]
    weights = clusters.weights[members]
    offsets = clusters.offsets[members]
    apart = clusters.centres - clusters.centres[cluster]
    scatter = (offsets * weights[:, None]).T @ offsets if clusters.is_weighted else offsets.T @ offsets
    # The 64th root of the norm of the 64th power is at least the greatest eigenvalue.
    size = float(np.linalg.norm(scatter)) or 1.0
    power = np.linalg.matrix_power(scatter / size, 64)
    greatest = size * (
        max(float(np.linalg.norm(power)), 1e-100) ** (1 / 64) * 1.001 + len(scatter) * clusters.slack
    )
    lengths = np.sqrt(clusters.squares[members]) * (1 + clusters.slack)
    return _Cloud(
        lengths,
        weights,
        greatest / clusters.masses[cluster],
        np.linalg.norm(apart, axis=1),
        apart @ offsets.T,
    )


class Moments:
    def __init__(self, clusters: Clusters) -> None:
        self.clusters, self.clouds = clusters, [_cloud(clusters, each) for each in range(clusters.k)]

    def _by_distance(self, cluster: int, surplus: float, rings: Array) -> Array:
        """What one cluster saves at most by a centre at an offset u, for |u| in each ring.

        A point at offset x saves (surplus - |u|² + 2·x·u)₊. That is bounded by |x|, and also by the variance of
        x·u (Scarf, 1958).
        """
        (lengths, weights, variance, *_), mass = self.clouds[cluster], self.clusters.masses[cluster]
        base, outer = surplus - rings[:-1] ** 2, rings[1:]
        tails = [np.r_[np.cumsum(each[::-1])[::-1], 0] for each in (weights, weights * lengths)]
        first = np.searchsorted(lengths, -base / (2 * outer))
        by_lengths = base * tails[0][first] + 2 * outer * tails[1][first]
        mean = base + 2 * outer * self.clusters.drifts[cluster]
        by_variance = mass * (mean + np.sqrt(mean**2 + 4 * outer**2 * variance)) / 2
        rounding = self.clusters.slack * mass * (surplus + 4 * outer * (outer + lengths[-1]))
        return np.minimum(by_lengths, by_variance) + rounding

    def _by_direction(self, cluster: int, surplus: float, reaches: Array) -> Array:
        """What one cluster saves at most by a centre within each reach of each other cluster's, and then beyond."""
        lengths, weights, _, spacings, toward = self.clouds[cluster]
        savings = np.full((len(spacings), len(reaches) + 1), np.inf)
        rounding = self.clusters.slack * (surplus + 4 * (spacings + lengths[-1]) ** 2)
        for ring, reach in enumerate(reaches):
            gains = toward + lengths * reach
            gains += (surplus + rounding - (spacings - reach) ** 2)[:, None] / 2
            savings[:, ring] = 2 * (np.maximum(gains, 0, out=gains) @ weights)
        savings[cluster] = np.inf
        return savings

    def _ceilings(self, surplus: Array) -> tuple[Array, Array]:
        """Rings, and for each cluster a bound on ρ in each, at the places that are nearest to that cluster."""
        clusters, spacings = self.clusters, spacings_of(self.clusters)
        farthest = 2 * max(cloud.lengths[-1] for cloud in self.clouds) + np.sqrt(surplus.max()) * (
            1 + clusters.slack
        )
        rings, reaches = farthest * np.linspace(0, 1, _RINGS + 1) ** 1.5, spacings.min() * _REACHES
        own = np.array([self._by_distance(each, surplus[each], rings) for each in range(clusters.k)])
        beyond = np.c_[np.maximum.accumulate(own[:, ::-1], axis=1)[:, ::-1], np.zeros(clusters.k)]
        directed = np.array([self._by_direction(each, surplus[each], reaches) for each in range(clusters.k)])
        for cluster, spacing in enumerate(spacings):
            least = np.maximum(rings[:-1], spacing[:, None] - rings[1:])
            others = np.take_along_axis(beyond, np.searchsorted(rings, least, "right") - 1, axis=1)
            own[cluster] += np.minimum(others, directed[:, cluster, np.searchsorted(reaches, rings[1:])]).sum(
                axis=0
            )
        return rings[1:], own * (1 + clusters.slack)

    def confinement(self, gamma: float, worth: float) -> Confinement | None:
        clusters, labels, grow = self.clusters, self.clusters.labels, 1 + self.clusters.slack
        surplus = worth / clusters.masses
        excess = gamma * gamma * grow - 1
        costs = clusters.totals(clusters.squares) * grow
        prices, (rings, ceilings) = (clusters.squares + surplus[labels]) / grow, self._ceilings(surplus)
        gap = room_for(clusters, clusters.scatter * grow, prices, ceilings.max())
        shortfall = max(excess * costs.max() / _SPENT, 4 * gap / (1 - _SPENT))
        radii = (rings * (ceilings >= ceilings.max() - shortfall)).max(axis=1)
        if not (shortfall < ceilings.max() and (spacings_of(clusters) > radii[:, None] + radii).all()):
            return None
        # What a close cluster falls short by for each point that it lacks or adds, and what that point lets it gain.
        lengths, variances = np.sqrt(clusters.squares) * grow, costs / clusters.masses
        lacking = np.maximum(prices - (lengths + radii[labels]) ** 2 * grow, 0)
        nearest = np.concatenate(
            [clear.min(axis=1) for *_, clear in clearances(clusters, radii, np.arange(len(labels)))]
        )
        adding = np.maximum(nearest - prices, 0)
        gains = (
            excess * ((lengths + clusters.drifts[labels]) ** 2 + variances[labels]),
            excess * variances.max(),
        )
        unpaid = sum(np.maximum(gain - _SPENT * paid, 0) for gain, paid in zip(gains, (lacking, adding)))
        room = (gap + float(unpaid @ clusters.weights)) / (1 - _SPENT) * grow
        one_each = (clusters.totals(lacking) > 2 * shortfall * grow).all()
        return Confinement(radii, prices, room) if one_each and room < shortfall else None
