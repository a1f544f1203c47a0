"""The points that keep their cluster in every perturbed optimum of free k-means.

Such an optimum has a true cost of at most γ² times the partition's, the budget. That confines one of its
means to a ball around each of the partition's. And no single point can leave its cluster at a profit.
"""

from collections.abc import Callable

import numpy as np

from prsolve.check.checker import require
from prsolve.check.clustering.partition import Clusters
from prsolve.core.distances import DISTANCES
from prsolve.core.numbers import Array

MAX_SEPARATION_WORK = 4 * 10**9
"""The limit on points times clusters times dimensions."""
_MAX_ROUNDS = 12


def _clearances(clusters: Clusters, part: Array, distances: Array, balls: Array) -> Array:
    """The least squared distance from each point to each other cluster's ball."""
    clear = np.maximum(distances * (1 - clusters.slack) - balls, 0) ** 2
    clear[np.arange(len(part)), clusters.labels[part]] = np.inf
    return clear


def _stayers(clusters: Clusters, unsure: Array, balls: Array, budget: float) -> Array:
    """How many points each cluster keeps at least, since those that leave pay for it."""
    prices = np.concatenate(
        [_clearances(clusters, *each, balls).min(axis=1) for each in clusters.distances(unsure)]
    )
    labels = clusters.labels[unsure]
    order = np.lexsort((prices, labels))
    groups = np.split(prices[order], np.cumsum(np.bincount(labels, minlength=clusters.k))[:-1])
    return clusters.sizes - [np.count_nonzero(~(np.cumsum(group) > budget)) for group in groups]


def _smaller_balls(clusters: Clusters, sure: Array, pull: Array, budget: float) -> Array:
    """A mean is near that of the cluster's sure points: by the budget, and by the others' total `pull`."""
    slack, labels = clusters.slack, clusters.labels[sure]
    counts, drifts = np.bincount(labels, minlength=clusters.k), clusters.drifts(sure)
    squares = np.bincount(labels, clusters.squares[sure], clusters.k)
    drifts += slack * np.sqrt(squares / np.maximum(counts, 1))
    spent = (squares * (1 - slack) - counts * drifts**2 * (1 + slack)).sum()
    radii = (drifts + np.minimum(np.sqrt(max(budget - spent, 0) / counts), pull / counts)) * (1 + slack)
    return np.where(counts > 0, radii, np.inf)


def sure_points(clusters: Clusters, gamma: float, stop: Callable[[], bool] = lambda: False) -> Array:
    require(
        clusters.points.size * clusters.k <= MAX_SEPARATION_WORK and clusters.k <= 5000,
        "there are too many points",
    )
    labels, sizes, grow = clusters.labels, clusters.sizes, 1 + clusters.slack
    sure, radii = np.zeros(len(labels), bool), np.sqrt(clusters.squares) * grow
    with np.errstate(all="ignore"):
        factor = gamma**2 * grow
        budget = factor * clusters.scatter * grow**2
        balls = (np.bincount(labels, radii) / sizes + np.sqrt(budget / sizes)) * grow
        spacings = DISTANCES["euclidean"].matrix(clusters.centres, clusters.centres) / grow
        if not ((spacings > balls[:, None] + balls) | np.eye(clusters.k, dtype=bool)).all():
            return sure
        for _ in range(_MAX_ROUNDS):
            unsure, pull = np.flatnonzero(~sure), np.zeros(clusters.k)
            stayers = _stayers(clusters, unsure, balls, budget)
            for part, distances in clusters.distances(unsure):
                own = labels[part]
                spread = (factor - 1) * budget / np.minimum(stayers[own, None] + 1, stayers)
                staying = (factor * (radii[part] + balls[own])[:, None] ** 2 + spread) * grow
                open_to = ~(_clearances(clusters, part, distances, balls) > np.fmin(staying, budget))
                sure[part] = ~open_to.any(axis=1)
                open_to[np.arange(len(part)), own] = ~sure[part]
                pull += (distances * open_to).sum(axis=0)
            smaller = np.fmin(balls, _smaller_balls(clusters, sure, pull, budget))
            if sure.all() or stop() or (sure[unsure].sum() == 0 and (smaller > 0.99 * balls).all()):
                break
            balls = smaller
    return sure
