"""The clustering instances."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from prsolve.core.distances import DISTANCES, Distance
from prsolve.core.errors import InputError
from prsolve.core.files import PathLike, suffix_of, write_array, write_text
from prsolve.core.instance import Instance, Solution
from prsolve.core.names import Names
from prsolve.core.numbers import FLOAT_TOLERANCE, Array, Rationals
from prsolve.core.result import Record
from prsolve.formats.text.table import csv_text
from prsolve.problems.clustering.costs import EXACT_ROOM, STRIP, Costs, MatrixCosts, PointCosts, scaled_points
from prsolve.problems.clustering.labels import cluster_numbers, read_labels, write_labels

SITED = ("kmeans-discrete", "kmedian", "kcenter", "facility")
MOST_EXACT_COORDINATES = 50_000
"""Beyond this many numbers, free k-means takes its input as binary floats."""


def members_of(labels: Array, count: int) -> list[Array]:
    return np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels, minlength=count))[:-1])


def _write_points(path: PathLike, names: Names, coordinates: Array, opening: Rationals | None = None) -> None:
    if suffix_of(path) == ".npy" and opening is None:
        return write_array(path, coordinates)
    dimensions = coordinates.shape[1]
    titles = list("xyz"[:dimensions]) if dimensions <= 3 else [f"x{axis + 1}" for axis in range(dimensions)]
    whole = (coordinates == np.rint(coordinates)).all() and np.abs(coordinates).max() < EXACT_ROOM
    columns = (coordinates.astype(np.int64) if whole else coordinates).T.tolist()
    if opening is not None:
        titles, columns = [*titles, "opening_cost"], [*columns, opening.texts()]
    write_text(path, csv_text(["point", *titles], zip(names.texts(), *columns)))


class Clustering(Instance):
    item_word = "point"
    names: Names
    k: Any
    """The number of clusters; None in facility location."""
    coordinates: Any
    """A row per point; None for a matrix."""

    def __repr__(self) -> str:
        return f"<{self.problem}: {self.size} points{'' if self.k is None else f', k = {self.k}'}>"

    @property
    def size(self) -> int:
        return len(self.names)

    def item_names(self, positions: Array) -> list[Any]:
        return self.names.at(positions)

    def labels(self, solution: Solution) -> Array:
        """Each point's cluster, from 0."""
        return solution

    def _check_indices(self, solution: Solution, count: int) -> None:
        if solution.shape != (self.size,) or solution.dtype.kind not in "iu":
            raise InputError("a solution needs one whole number per point")
        if not 0 <= solution.min() <= solution.max() < count:
            raise InputError("a point's cluster is out of range")


@dataclass(eq=False, repr=False)
class KMeans(Clustering):
    """A solution gives each point a label from 0 to k - 1, and leaves no cluster empty."""

    problem = "kmeans"
    names: Names
    coordinates: Array
    k: int
    input: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def whole(self) -> tuple[Array, Fraction] | None:
        """The points as small whole numbers and their unit, if the input is short decimals."""
        if self.coordinates.size > MOST_EXACT_COORDINATES:
            return None
        points, unit, whole = scaled_points(self.coordinates)
        return (points, unit) if whole and points.max() * self.size < EXACT_ROOM else None

    @property
    def tolerance(self) -> Fraction:  # type: ignore[override]
        return FLOAT_TOLERANCE if self.whole is None else Fraction(0)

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
            if dimensions > 4:
                sums += np.bincount((own[:, None] * dimensions + axes).ravel(), offsets.ravel(), len(sums))
            else:
                for axis in axes:
                    sums[axis::dimensions] += np.bincount(own, offsets[:, axis], self.k)
            squares.append(float(np.square(offsets).sum()))
        return sums.reshape(self.k, dimensions), math.fsum(squares)

    def _moments(self, labels: Array) -> tuple[Array, float]:
        """The means and the cost. Offsets from a member of the cluster keep both accurate at any origin."""
        member = np.zeros(self.k, np.int64)
        member[labels] = np.arange(self.size)
        origins, counts = self.coordinates[member], np.bincount(labels, minlength=self.k)[:, None]
        sums, squares = self._sums(self.coordinates, labels, origins)
        means = origins + sums / counts
        cost = squares - math.fsum((sums * (sums / counts)).ravel().tolist())
        if cost < squares / 64:
            sums, squares = self._sums(self.coordinates, labels, means)
            cost = squares - math.fsum((sums * (sums / counts)).ravel().tolist())
        return means, max(cost, 0.0)

    def means(self, labels: Array) -> Array:
        return self._moments(labels)[0]

    def evaluate(self, solution: Solution) -> Fraction:
        self._check_indices(solution, self.k)
        solution = solution.astype(np.int64, copy=False)
        counts = np.bincount(solution, minlength=self.k)
        if not counts.all():
            raise InputError("a cluster is empty")
        if self.whole is None:
            return Fraction(self._moments(solution)[1])
        points, unit = self.whole
        sums = self._sums(points, solution)[0].astype(np.int64).tolist()
        common = math.lcm(*counts.tolist())
        explained = sum(sum(x * x for x in row) * (common // n) for row, n in zip(sums, counts.tolist()))
        return (self._sum_of_squares - Fraction(explained, common)) * unit**2

    def describe(self, solution: Solution) -> Record:
        return Record(labels=solution.tolist(), centers=self.means(solution).tolist())

    def parse_solution(self, given: Any) -> Solution:
        """Labels, or k centres, which take their nearest points."""
        found = read_labels(given, self.names, (self.k, self.coordinates.shape[1]))
        if found.labels is not None:
            return cluster_numbers(found, self.k)
        labels, step = np.empty(self.size, np.int64), max(1, STRIP // self.k)
        for start in range(0, self.size, step):
            squares = DISTANCES["sqeuclidean"].matrix(self.coordinates[start : start + step], found.centres)
            labels[start : start + step] = squares.argmin(axis=1)
        if not (counts := np.bincount(labels, minlength=self.k)).all():
            raise found.fault(f"the centre in row {counts.argmin() + 1} is nearest to no point")
        return labels

    def write_solution(self, solution: Solution, path: PathLike) -> None:
        write_labels(path, self, solution, None)

    def write(self, path: PathLike) -> None:
        _write_points(path, self.names, self.coordinates)

    def fingerprint(self) -> Iterable[str | Array | Rationals]:
        yield from (f"{self.size} {self.k} points", self.coordinates + 0.0)


@dataclass(eq=False, repr=False)
class Sited(Clustering):
    """A problem whose centres come from a finite set of sites. A solution gives each point its site.

    Except in facility location the sites are the points, exactly k are used, and each serves itself.
    """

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

    def value(self, cost: Fraction) -> Fraction:
        """The objective that a cost, already times its unit, stands for."""
        if not self.by_radius or self.power == 1:
            return cost
        top, bottom = math.isqrt(cost.numerator), math.isqrt(cost.denominator)
        return Fraction(top, bottom) if Fraction(top, bottom) ** 2 == cost else Fraction(math.sqrt(cost))

    def labels(self, solution: Solution) -> Array:
        return (np.cumsum(np.bincount(solution) > 0) - 1)[solution]

    def assign(self, centres: Array) -> Solution:
        """Each point to its cheapest centre."""
        solution = centres[self.costs.nearest(centres)[0]]
        if self.k is not None:
            solution[centres] = centres
        return solution

    def centred(self, labels: Array) -> Solution:
        """The clusters, each with the member that serves it best."""
        solution = np.empty(self.size, np.int64)
        for members in members_of(labels, int(labels.max()) + 1):
            totals = np.zeros(len(members), self.costs.precise.opening.dtype)
            for _, block in self.costs.precise.strips(members, members):
                totals = (
                    np.maximum(totals, block.max(axis=0)) if self.by_radius else totals + block.sum(axis=0)
                )
            solution[members] = members[totals.argmin()]
        return solution

    def evaluate(self, solution: Solution) -> Fraction:
        self._check_indices(solution, len(self.site_names))
        solution = solution.astype(np.int64, copy=False)
        if self.k is not None:
            centres = np.flatnonzero(np.bincount(solution))
            if len(centres) != self.k:
                raise InputError(f"the solution has {len(centres)} centres, but k is {self.k}")
            if (solution[centres] != centres).any():
                raise InputError("a centre lies outside its own cluster")
        return self.value(self.costs.largest(solution)) if self.by_radius else self.costs.total(solution)

    def describe(self, solution: Solution) -> Record:
        return Record(labels=self.labels(solution).tolist(), centers=self.site_names.at(np.unique(solution)))

    def parse_solution(self, given: Any) -> Solution:
        """Labels, with their centres or else with the best ones. A facility's label is its name."""
        found = read_labels(given, self.names)
        if found.positions is not None:
            solution = found.positions
        elif found.sites is not None or self.k is None:
            sites = found.labels if found.sites is None else found.sites
            solution = self.site_names.positions(sites, "the facility" if self.k is None else "the centre")
        else:
            solution = self.centred(cluster_numbers(found, self.k))
        self.evaluate(solution)
        return solution

    def write_solution(self, solution: Solution, path: PathLike) -> None:
        write_labels(path, self, solution, self.site_names)

    def write(self, path: PathLike) -> None:
        if self.entries is None:
            return _write_points(path, self.names, self.coordinates, self.opening_costs)  # type: ignore[arg-type]
        texts = np.array(self.entries.texts(), object).reshape(self.costs.shape).tolist()
        rows = [[name, *row] for name, row in zip(self.names.texts(), texts)]
        if self.opening_costs is not None:
            rows.append(["opening_cost", *self.opening_costs.texts()])
        write_text(path, csv_text(["", *(name or "-" for name in self.site_names.texts())], rows))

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
