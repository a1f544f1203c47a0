"""The points that keep their cluster in every perturbed optimum of free k-means.

Such an optimum has a true cost of at most γ² times the partition's, the budget. That confines one of its
means to a ball around each of the partition's. And no single point can leave its cluster at a profit.
Each point that is sure to stay narrows the balls in turn.
"""

from collections.abc import Callable

import numpy as np

from prsolve.check.checker import require
from prsolve.check.clustering.confinement import Confinement, clearances
from prsolve.check.clustering.partition import Clusters
from prsolve.core.numbers import Array

MAX_SEPARATION_WORK = 4 * 10**9
"""The limit on points times clusters times dimensions."""
_MAX_ROUNDS = 25
_MAX_TRIAL_BITS = 24


def budget_of(clusters: Clusters, gamma: float) -> float:
    return gamma * gamma * clusters.scatter * (1 + clusters.slack) ** 3


def _stayers(clusters: Clusters, unsure: Array, found: Confinement) -> Array:
    """The weight that each cluster keeps at least, since the points that leave use up the room."""
    elsewhere = np.concatenate([clear.min(axis=1) for *_, clear in clearances(clusters, found.radii, unsure)])
    extra, labels = np.maximum(elsewhere - found.prices[unsure], 0), clusters.labels[unsure]
    order = np.lexsort((extra, labels))
    leaving = np.zeros(clusters.k)
    for cluster, rows in enumerate(
        np.split(order, np.cumsum(np.bincount(labels, minlength=clusters.k))[:-1])
    ):
        weights = clusters.weights[unsure[rows]]
        count = np.count_nonzero(~(np.cumsum(weights * extra[rows]) > found.room))
        leaving[cluster] = weights[: count + clusters.is_weighted].sum()
    return np.maximum(clusters.masses * (1 - clusters.slack) - leaving * (1 + clusters.slack), 0)


def _sure_parts(clusters: Clusters, sure: Array) -> tuple[Array, Array, Array]:
    """For each cluster's sure points: their weight, how far their mean is off, and a bound on what they cost."""
    slack, masses = clusters.slack, clusters.totals(sure)
    squares = clusters.totals(clusters.squares * sure)
    drifts = clusters.drifts_among(sure)
    return masses, drifts, np.maximum(squares * (1 - slack) - masses * drifts**2 * (1 + slack), 0)


def _sure_by_trial(clusters: Clusters, choices: Array, budget: float) -> Array:
    """Try every way to place the unsure points, if they are few. `choices` has rows of a point and a cluster."""
    unsure, counts = np.unique(choices[:, 0], return_counts=True)
    sure = np.zeros(len(clusters.labels), bool)
    if np.log2(counts).sum() + np.log2(clusters.centres.size + len(unsure)) > _MAX_TRIAL_BITS:
        return sure
    sure[:], sure[unsure] = True, False
    kept = clusters.weights * sure
    masses = np.bincount(clusters.labels, kept, clusters.k)[None]
    squares = np.array([kept @ clusters.squares])
    sums, moved = np.zeros((1, *clusters.centres.shape)), np.zeros((1, 0), bool)
    np.add.at(sums[0], clusters.labels, clusters.offsets * kept[:, None])
    for point, targets in zip(unsure, np.split(choices[:, 1], np.cumsum(counts)[:-1])):
        chosen, weight = np.tile(targets, len(masses)), clusters.weights[point]
        masses, squares, sums, moved = (
            np.repeat(each, len(targets), axis=0) for each in (masses, squares, sums, moved)
        )
        offsets, rows = clusters.points[point] - clusters.centres[chosen], np.arange(len(chosen))
        masses[rows, chosen] += weight
        sums[rows, chosen] += weight * offsets
        squares += weight * np.square(offsets).sum(axis=1)
        moved = np.c_[moved, chosen != clusters.labels[point]]
    explained = (np.square(sums).sum(axis=2) / np.maximum(masses, 1e-300)).sum(axis=1)
    sure[unsure] = ~moved[~(squares * (1 - 3 * clusters.slack) - explained > budget)].any(axis=0)
    return sure


def sure_points(
    clusters: Clusters, gamma: float, found: Confinement | None, stop: Callable[[], bool] = lambda: False
) -> Array:
    """`found` confines the means of every partition within the budget."""
    require(clusters.points.size * clusters.k <= MAX_SEPARATION_WORK, "there are too many points")
    labels, weights, grow = clusters.labels, clusters.weights, 1 + clusters.slack
    sure, lengths, spent = np.zeros(len(labels), bool), np.sqrt(clusters.squares) * grow, np.zeros(clusters.k)
    factor, budget = gamma * gamma * grow, budget_of(clusters, gamma)
    with np.errstate(all="ignore"):
        for _round in range(_MAX_ROUNDS if found else 0):
            assert found
            unsure, radii, pull = np.flatnonzero(~sure), found.radii, np.zeros((2, *clusters.centres.shape))
            choices = []
            stayers, spare = _stayers(clusters, unsure, found), max(budget - spent.sum(), 0)
            for part, _, clear in clearances(clusters, radii, unsure):
                own, weight = labels[part], weights[part, None]
                two_clusters = spare + spent[own, None] + spent
                spread = (factor - 1) * two_clusters / np.minimum(stayers[own, None] + weight, stayers)
                staying = factor * (lengths[part] + radii[own])[:, None] ** 2 + spread
                open_to = ~(clear > np.fmin(staying, found.prices[part, None] + found.room / weight) * grow)
                open_to[np.arange(len(part)), own] = False
                sure[part] = ~open_to.any(axis=1)
                open_to[np.arange(len(part)), own] = ~sure[part]
                rows, targets = np.nonzero(open_to)
                choices.append(np.c_[part[rows], targets])
                offsets = (clusters.points[part[rows]] - clusters.centres[targets]) * weight[rows]
                for side, sign in enumerate((1, -1)):
                    np.add.at(pull[side], targets, np.maximum(sign * offsets, 0))
            if sure.all():
                break
            # A mean is near that of the cluster's sure points: by the budget, and by the others' total pull.
            masses, drifts, spent = _sure_parts(clusters, sure)
            shift = np.minimum(
                np.sqrt(max(budget - spent.sum(), 0) / masses),
                np.linalg.norm(pull.max(axis=0), axis=1) / masses,
            )
            smaller = np.fmin(radii, np.where(masses > 0, (drifts + shift) * grow, np.inf))
            if stop() or (not sure[unsure].any() and (smaller > 0.99 * radii).all()):
                return sure | _sure_by_trial(clusters, np.concatenate(choices), budget)
            found = found._replace(radii=smaller)
    return sure
