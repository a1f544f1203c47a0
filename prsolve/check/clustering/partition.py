"""Partitions around sites, and around means."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from itertools import chain, combinations, islice

import numpy as np

from prsolve.check.checker import require
from prsolve.check.clustering.costs import Costs
from prsolve.check.clustering.means_view import MeansView
from prsolve.check.rounding import EPSILON
from prsolve.core.distances import DISTANCES
from prsolve.core.graph import grouped
from prsolve.core.numbers import Array

MAX_PAIRS = 4 * 10**9
"""The most distances that one pass of a check may compute."""


def centre_sets(sites: int, k: int, at_once: int) -> Iterator[Array]:
    """Every choice of k sites, a row each, in batches."""
    remaining = combinations(range(sites), k)
    while (flat := np.fromiter(chain.from_iterable(islice(remaining, at_once)), np.int64)).size:
        yield flat.reshape(-1, k)


class Partition:
    """An assignment's clusters, and what each would cost with any of its members as the centre."""

    def __init__(self, costs: Costs, assignment: Array, by_radius: bool = False) -> None:
        self.costs, self.assignment, self.by_radius = costs, assignment, by_radius
        self.centres, self.labels, self.sizes = np.unique(assignment, return_inverse=True, return_counts=True)
        self.order = np.argsort(self.labels, kind="stable")
        self.starts = np.cumsum(self.sizes) - self.sizes
        self.members = np.split(self.order, self.starts[1:])
        self.paid = costs.pairs(costs.clients, assignment)

    @cached_property
    def totals(self) -> Array:
        require(np.square(self.sizes).sum() <= MAX_PAIRS, "the clusters are too large to check")
        totals = np.zeros(len(self.labels), self.paid.dtype)
        for members in self.members:
            totals[members] = self.costs.member_totals(members, self.by_radius)
        return totals

    @cached_property
    def precise(self) -> "Partition":
        costs = self.costs.precise
        return self if costs is self.costs else Partition(costs, self.assignment, self.by_radius)

    @cached_property
    def is_centred(self) -> bool:
        """Whether no other choice of centres gives the same clusters a lower objective."""
        costs, scored = self.costs, self.costs.scored
        best = np.array([costs.best_centre(each, self.totals[each], self.by_radius) for each in self.members])
        if not costs.error:
            fold = np.max if self.by_radius else np.sum
            return bool(fold(self.totals[self.centres]) <= fold(self.totals[best]))
        score = scored.largest if self.by_radius else scored.total
        return score(self.assignment) <= score(best[self.labels])

    def is_left_by(self, assignment: Array) -> Array:
        """The points that another assignment sends to a centre outside their cluster."""
        return self.labels[assignment] != self.labels


class Clusters:
    """A partition around reference points near its means. No rule relies on their being the exact means."""

    def __init__(self, points: Array, labels: Array, k: int, weights: Array | None = None) -> None:
        self.points, self.labels, self.k, self.is_weighted = points, labels, k, weights is not None
        self.weights = np.ones(len(points)) if weights is None else weights
        self.sizes, self.masses = np.bincount(labels, minlength=k), np.bincount(labels, self.weights, k)
        self.slack = 1e-10 + 4 * (len(points) + points.shape[1]) * EPSILON
        self.centres = np.empty((k, points.shape[1]))
        self.centres[labels] = points
        self.centres += self._means(points - self.centres[labels], self.weights)
        self.offsets = points - self.centres[labels]
        self.squares = np.einsum("ij,ij->i", self.offsets, self.offsets)
        self.scatter = float(self.squares @ self.weights)

    def totals(self, values: Array) -> Array:
        """Each cluster's weighted sum."""
        return np.bincount(self.labels, self.weights * values, self.k)

    def _means(self, offsets: Array, weights: Array) -> Array:
        if offsets.shape[1] > 8 and self.k <= 2 * offsets.shape[1]:
            parts = (slice(start, start + 4096) for start in range(0, len(offsets), 4096))
            sums = sum(
                ((np.arange(self.k)[:, None] == self.labels[part]) * weights[part]) @ offsets[part]
                for part in parts
            )
        else:
            sums = np.column_stack(
                [np.bincount(self.labels, weights * column, self.k) for column in offsets.T]
            )
        return sums / np.maximum(np.bincount(self.labels, weights, self.k), 1e-300)[:, None]

    def drifts_among(self, chosen: Array) -> Array:
        """How far, at most, the mean of each cluster's chosen points is from its reference point."""
        lengths = np.sqrt(np.square(self._means(self.offsets, self.weights * chosen)).sum(axis=1))
        spread = self.totals(self.squares * chosen) / np.maximum(self.totals(chosen), 1e-300)
        return lengths + self.slack * np.sqrt(spread)

    @cached_property
    def drifts(self) -> Array:
        return self.drifts_among(np.ones(len(self.points), bool))

    @cached_property
    def members(self) -> list[Array]:
        return grouped(self.labels, self.k)

    def distances(self, chosen: Array) -> Iterator[tuple[Array, Array]]:
        """Some of the chosen points at a time, and their distances to the reference points."""
        step = max(1, 2**16 // self.k)
        for start in range(0, len(chosen), step):
            part = chosen[start : start + step]
            yield part, DISTANCES["euclidean"].matrix(self.points[part], self.centres)


def geometry(instance: MeansView) -> tuple[Array, Fraction]:
    """The points as floats that are exact, and their unit."""
    return instance.whole or (instance.coordinates, Fraction(1))


def square_distances(points: Array) -> Array:
    return DISTANCES["sqeuclidean"].matrix(points, points)


def sharing(labels: Array, weights: Array | None = None) -> Array:
    """The matrix that holds 1/|C| for two points of one cluster C; with weights, their product over C's weight."""
    together = (labels[:, None] == labels) / np.bincount(labels, weights)[labels]
    return together if weights is None else together * weights * weights[:, None]
