"""A k-means instance, as its checker sees it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from prsolve.check.clustering.costs import EXACT_ROOM, STRIP, scaled_points
from prsolve.check.clustering.items import Points
from prsolve.check.clustering.rescaling import Rescaling
from prsolve.check.clustering.view import ClusteringView
from prsolve.check.rounding import input_error, spread_of
from prsolve.core.distances import DISTANCES
from prsolve.core.items import Items
from prsolve.core.names import Names
from prsolve.core.numbers import FLOAT_TOLERANCE, Array, Rationals
from prsolve.core.uncertainty import Exceptions

MAX_EXACT_COORDINATES = 50_000
"""Beyond this many numbers, free k-means takes its input as binary floats."""


def pair_sums(points: Array, groups: Array, weights: Array) -> tuple[list[int], list[int]]:
    """For groups numbered from 0: the weighted sum of the squared distances within each, and each one's weight."""
    order, counts = np.argsort(groups, kind="stable"), np.bincount(groups)
    starts, ordered, weights = np.cumsum(counts) - counts, points[order], weights[order]
    parts = weights, ordered * weights[:, None], (ordered * ordered).sum(axis=1) * weights
    masses, sums, squares = (np.add.reduceat(each, starts) for each in parts)
    return (masses * squares - (sums * sums).sum(axis=1)).tolist(), masses.tolist()


@dataclass(eq=False, repr=False)
class MeansView(ClusteringView):
    """A solution gives each point a label from 0 to k - 1, and leaves no cluster empty."""

    problem = "kmeans"
    degree = 2
    items_fix_cost = True
    names: Names
    coordinates: Array
    k: int
    input: dict[str, Any] = field(default_factory=dict)
    weights: Rationals | None = None
    rescaling: Rescaling | None = None
    exceptions: Exceptions | None = None
    resolved_options: dict[str, Any] = field(default_factory=dict)

    @property
    def paid_weight(self) -> Fraction:
        return self.total_weight / 2

    def plain(self, keys: Array) -> Array:
        return DISTANCES["euclidean"].between(*self.coordinates[np.array(np.divmod(keys, self.size))])

    def items(self, solution: Array) -> Items:
        points = Points(solution, self.size, self.item_names)
        points.weights = self.masses
        return points

    @cached_property
    def masses(self) -> Array | None:
        """The weights as floats."""
        return None if self.weights is None else self.weights.floats()

    @cached_property
    def whole(self) -> tuple[Array, Fraction] | None:
        """The points as small whole numbers and their unit, if the input is short decimals."""
        if self.coordinates.size > MAX_EXACT_COORDINATES or (self.weights and self.weights.tolerance):
            return None
        points, unit, whole = scaled_points(self.coordinates, exact=not self.rescaling)
        return (points, unit) if whole and points.max() * self.size < EXACT_ROOM else None

    @property
    def tolerance(self) -> Fraction:  # type: ignore[override]
        return FLOAT_TOLERANCE if self.whole is None else Fraction(0)

    @cached_property
    def input_error(self) -> float:
        return 0.0 if self.whole else input_error(self.coordinates, DISTANCES["euclidean"], self.blur)

    def widened(self, factor: Fraction) -> float:
        """A factor on the floats' distances that covers this one on the decimals'."""
        return float(factor * spread_of(self.input_error))

    @cached_property
    def _sum_of_squares(self) -> int:
        points = self.whole[0].reshape(-1)  # type: ignore[index]
        if points.max() ** 2 * len(points) < EXACT_ROOM:
            return int(np.square(points).sum())
        return sum(value * value for value in points.astype(np.int64).tolist())

    def _sums(self, points: Array, labels: Array, origins: Array | None = None) -> tuple[Array, float]:
        """Each cluster's sum of offsets from its origin, and the sum of all their squares."""
        dimensions = points.shape[1]
        sums, squares = np.zeros(self.k * dimensions), []
        step, axes = max(STRIP // dimensions, 4 * self.k), np.arange(dimensions)
        for start in range(0, self.size, step):
            own, offsets = labels[start : start + step], points[start : start + step]
            if origins is not None:
                offsets = offsets - origins.take(own, axis=0)
            plain = offsets
            if self.masses is not None:
                offsets = offsets * self.masses[start : start + step, None]
            if dimensions > 4:
                sums += np.bincount((own[:, None] * dimensions + axes).ravel(), offsets.ravel(), len(sums))
            else:
                for axis in axes:
                    sums[axis::dimensions] += np.bincount(own, offsets[:, axis], self.k)
            squares.append(float((offsets * plain).sum()))
        return sums.reshape(self.k, dimensions), math.fsum(squares)

    def _moments(self, labels: Array) -> tuple[Array, float]:
        """The means and the cost. Offsets from a member of the cluster keep both accurate at any origin."""
        member = np.zeros(self.k, np.int64)
        member[labels] = np.arange(self.size)
        origins, counts = self.coordinates[member], np.bincount(labels, self.masses, self.k)[:, None]
        sums, squares = self._sums(self.coordinates, labels, origins)
        means = origins + sums / counts
        cost = squares - math.fsum((sums * (sums / counts)).ravel().tolist())
        if cost < squares / 64:
            sums, squares = self._sums(self.coordinates, labels, means)
            cost = squares - math.fsum((sums * (sums / counts)).ravel().tolist())
        return means, max(cost, 0.0)

    def means(self, labels: Array) -> Array:
        return self._moments(labels)[0]

    def cost(self, labels: Array) -> Fraction:
        """Exact for short decimals. No cluster is empty."""
        if self.whole is None:
            return Fraction(self._moments(labels)[1])
        points, unit = self.whole
        if self.weights is not None:
            whole, weights = points.astype(np.int64).astype(object), self.weights.units.astype(object)
            return (
                sum(map(Fraction, *pair_sums(whole, labels, weights)), Fraction(0))
                * self.weights.unit
                * unit**2
            )
        sums = self._sums(points, labels)[0].astype(np.int64).tolist()
        counts = np.bincount(labels)
        common = math.lcm(*counts.tolist())
        explained = sum(sum(x * x for x in row) * (common // n) for row, n in zip(sums, counts.tolist()))
        return (self._sum_of_squares - Fraction(explained, common)) * unit**2

    def fingerprint(self) -> Iterable[str | Array | Rationals]:
        yield from (f"{self.size} {self.k} points", self.coordinates + 0.0)
        yield from self._extras()
