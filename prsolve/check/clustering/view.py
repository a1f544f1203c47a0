"""The clustering instances, as their checkers see them."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from prsolve.check.clustering.costs import EXACT_ROOM, STRIP, Costs, MatrixCosts, PointCosts, scaled_points
from prsolve.check.rounding import input_error
from prsolve.core.distances import DISTANCES, Distance
from prsolve.core.instance import View
from prsolve.core.names import Names
from prsolve.core.numbers import FLOAT_TOLERANCE, Array, Rationals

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
class MeansView(View):
    """A solution gives each point a label from 0 to k - 1, and leaves no cluster empty."""

    problem = "kmeans"
    degree = 2
    item_word = "point"
    names: Names
    coordinates: Array
    k: int
    input: dict[str, Any] = field(default_factory=dict)
    weights: Rationals | None = None
    """Each above 0."""

    @cached_property
    def masses(self) -> Array | None:
        """The weights as floats."""
        return None if self.weights is None else self.weights.floats()

    @cached_property
    def whole(self) -> tuple[Array, Fraction] | None:
        """The points as small whole numbers and their unit, if the input is short decimals."""
        if self.coordinates.size > MAX_EXACT_COORDINATES or (self.weights and self.weights.tolerance):
            return None
        points, unit, whole = scaled_points(self.coordinates)
        return (points, unit) if whole and points.max() * self.size < EXACT_ROOM else None

    @property
    def tolerance(self) -> Fraction:  # type: ignore[override]
        return FLOAT_TOLERANCE if self.whole is None else Fraction(0)

    @cached_property
    def input_error(self) -> float:
        return 0.0 if self.whole else input_error(self.coordinates, DISTANCES["euclidean"])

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
            return sum(map(Fraction, *pair_sums(whole, labels, weights)), Fraction(0)) * self.weights.unit * unit**2
        sums = self._sums(points, labels)[0].astype(np.int64).tolist()
        counts = np.bincount(labels)
        common = math.lcm(*counts.tolist())
        explained = sum(sum(x * x for x in row) * (common // n) for row, n in zip(sums, counts.tolist()))
        return (self._sum_of_squares - Fraction(explained, common)) * unit**2

    def fingerprint(self) -> Iterable[str | Array | Rationals]:
        yield from (f"{self.size} {self.k} points", self.coordinates + 0.0)
        if self.weights is not None:
            yield self.weights


@dataclass(eq=False, repr=False)
class SitedView(View):
    """A problem whose centres come from a finite set of sites. A solution gives each point its site.

    Except in facility location the sites are the points, exactly k are used, and each serves itself.
    """

    item_word = "point"
    problem: str
    names: Names
    site_names: Names
    k: Any
    coordinates: Array | None = None
    distance: Distance = DISTANCES["euclidean"]
    entries: Rationals | None = None
    opening_costs: Rationals | None = None
    input: dict[str, Any] = field(default_factory=dict)
    resolved_options: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.degree = 2 if self.problem == "kmeans-discrete" else 1
        euclidean = self.coordinates is not None and self.distance.name == "euclidean"
        self.power = 2 if self.problem == "kmeans-discrete" or (self.by_radius and euclidean) else 1
        """Costs are distances to this power. Squares spare k-center the rounding of square roots."""
        pricing = self.opening_costs, self.power, not self.by_radius
        self.costs: Costs = (
            PointCosts(self.coordinates, self.distance, *pricing)
            if self.entries is None and self.coordinates is not None
            else MatrixCosts(self.entries, *pricing)  # type: ignore[arg-type]
        )
        self.tolerance = self.costs.tolerance

    @property
    def by_radius(self) -> bool:
        return self.problem == "kcenter"

    @property
    def input_error(self) -> float:
        return self.costs.input_error

    @cached_property
    def _root_step(self) -> Fraction:
        """If exact costs are squared radii: a step so fine that different radii never round alike."""
        if not self.by_radius or self.power == 1 or self.costs.error:
            return Fraction(0)
        return Fraction(*map(math.isqrt, self.costs.unit.as_integer_ratio())) / 2**80

    def value(self, cost: Fraction) -> Fraction:
        """The radius or sum that a cost, already times its unit, stands for. An exact one is rounded down."""
        if not self.by_radius or self.power == 1:
            return cost
        if self._root_step:
            return math.isqrt(cost // self._root_step**2) * self._root_step
        root = Fraction(*map(math.isqrt, cost.as_integer_ratio()))
        return root if root**2 == cost else Fraction(math.sqrt(cost))  # within the error of the costs

    def rounding_in(self, value: Fraction) -> Fraction:
        return self._root_step if self._root_step and value**2 % self.costs.unit else Fraction(0)

    def cost(self, assignment: Array) -> Fraction:
        value = self.value(self.costs.largest(assignment) if self.by_radius else self.costs.total(assignment))
        return value + self.rounding_in(value)

    def self_contained(self) -> dict[str, Any]:
        return self.resolved_options

    def fingerprint(self) -> Iterable[str | Array | Rationals]:
        yield f"{self.size} {self.k or 0} {'matrix' if self.coordinates is None else self.distance.name}"
        if self.coordinates is not None:
            yield self.coordinates + 0.0
        elif self.entries is not None:
            yield self.entries.floats() + 0.0 if self.costs.precise.error and self.tolerance else self.entries
        if self.opening_costs is not None:
            yield self.opening_costs
