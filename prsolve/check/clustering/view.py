"""The clustering instances, as their checkers see them."""

import math
from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from prsolve.check.clustering.costs import EXACT_ROOM, STRIP, Costs, MatrixCosts, PointCosts, scaled_points
from prsolve.check.clustering.items import Clients, Members, Points
from prsolve.check.clustering.rescaling import Rescaling
from prsolve.check.clustering.weighted_costs import WeightedCosts
from prsolve.check.rounding import input_error, spread_of
from prsolve.core.distances import DISTANCES, Distance
from prsolve.core.instance import View
from prsolve.core.items import Items
from prsolve.core.names import Names
from prsolve.core.numbers import FLOAT_TOLERANCE, Array, Ratio, Rationals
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


class ClusteringView(View):
    item_word = "point"
    weights: Rationals | None
    """Each above 0."""
    rescaling: Rescaling | None
    exceptions: Exceptions | None
    """A pair's key is its client times the number of sites, plus its site. The opening costs come after the pairs."""
    resolved_options: dict[str, Any]

    @property
    def has_exceptions(self) -> bool:  # type: ignore[override]
        return self.exceptions is not None

    @property
    def has_ranges(self) -> bool:
        return self.exceptions is not None and bool(
            (self.exceptions.low.units != self.exceptions.high.units).any()
        )

    @abstractmethod
    def plain(self, keys: Array) -> Array:
        """Some distances or opening costs, as floats."""

    @cached_property
    def range_factors(self) -> tuple[Fraction, Ratio]:
        """Every range lies between these multiples of its distance."""
        if self.exceptions is None or not self.has_ranges:
            return Fraction(1), Fraction(1)
        plain, error = self.plain(self.exceptions.keys), 1e-9 + 2 * self.input_error
        with np.errstate(all="ignore"):
            low, high = (
                np.nan_to_num(end.floats() / plain, nan=1, posinf=np.inf)
                for end in (self.exceptions.low, self.exceptions.high)
            )
        least, most = min(low.min(), 1) * (1 - error), max(high.max(), 1) * (1 + error)
        return Fraction(f"{least:.12g}"), Fraction(f"{most:.12g}") if most < math.inf else math.inf

    @property
    def default_gamma(self) -> Fraction | None:  # type: ignore[override]
        return Fraction(1) if self.has_ranges else None

    @property
    def total_weight(self) -> Fraction:
        return Fraction(self.size) if self.weights is None else self.weights.total()

    @property
    @abstractmethod
    def paid_weight(self) -> Fraction:
        """No solution's distances, each 1, cost more."""

    @property
    def blur(self) -> float:
        return self.rescaling.blur if self.rescaling else 0.0

    def self_contained(self) -> dict[str, Any]:
        return self.resolved_options

    def _extras(self) -> Iterable[str | Array | Rationals]:
        if self.weights is not None:
            yield from ("weights", self.weights)
        if self.exceptions is not None:
            yield from ("exceptions", self.exceptions.keys, self.exceptions.low, self.exceptions.high)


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


@dataclass(eq=False, repr=False)
class SitedView(ClusteringView):
    """A problem whose centres come from a finite set of sites. A solution gives each point its site.

    If it is `self_served`, the sites are the points, exactly k are used, and each serves itself.
    Otherwise at most k are used.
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
    own_sites: bool = False
    """Whether the sites are other places than the points."""
    site_coordinates: Array | None = None
    forbidden: Array | None = None
    """By client and site."""
    weights: Rationals | None = None
    rescaling: Rescaling | None = None
    exceptions: Exceptions | None = None

    def __post_init__(self) -> None:
        euclidean = self.coordinates is not None and self.distance.name == "euclidean"
        self.degree: int = 2 if self.problem == "kmeans-discrete" else 1
        self.power = 2 if self.by_radius and euclidean and self.weights is None else self.degree
        """Costs are distances to this power. Squares spare k-center the rounding of square roots."""
        self.costs = self._priced(self.power, self.opening_costs, self.weights, self.forbidden)
        self.tolerance = self.costs.tolerance
        self.self_served = self.k is not None and not self.own_sites
        self.items_fix_cost = not self.self_served

    def _priced(
        self, power: int, opening: Rationals | None, weights: Rationals | None, forbidden: Array | None
    ) -> Costs:
        if weights is None and forbidden is None and self.site_coordinates is None:
            return self._plain(power, opening)
        offset = 0 if self.site_coordinates is None else self.size
        return WeightedCosts(
            self._plain(power, None), offset, weights, opening, forbidden, not self.by_radius
        )

    def _plain(self, power: int, opening: Rationals | None) -> Costs:
        if self.entries is not None or self.coordinates is None:
            return MatrixCosts(self.entries, opening, power, not self.by_radius)  # type: ignore[arg-type]
        points = (
            self.coordinates
            if self.site_coordinates is None
            else np.vstack([self.coordinates, self.site_coordinates])
        )
        return PointCosts(points, self.distance, opening, power, not self.by_radius, self.blur)

    @cached_property
    def distances(self) -> Costs:
        return self._priced(1, None, None, None)

    @property
    def is_mirrored(self) -> bool:
        """Whether the two directions between two points are one distance, with one error."""
        return self.self_served and self.costs.symmetric

    @property
    def paid_weight(self) -> Fraction:
        if self.by_radius:
            return Fraction(1) if self.weights is None else self.weights.value(self.weights.units.argmax())
        return self.total_weight + (0 if self.opening_costs is None else len(self.site_names))

    def plain(self, keys: Array) -> Array:
        clients, sites = np.divmod(keys, len(self.site_names))
        values = self.distances.pairs(clients % self.size, sites) * float(self.distances.unit)
        return (
            values
            if self.opening_costs is None
            else np.where(clients < self.size, values, self.opening_costs.floats()[sites])
        )

    def items(self, solution: Array) -> Clients:
        return (Members if self.self_served else Clients)(solution, self.item_names, self.site_names)

    def fault_in(self, assignment: Array) -> str | None:
        """Why an assignment to existing sites is no solution."""
        centres = np.flatnonzero(np.bincount(assignment))
        if self.k is not None and (len(centres) > self.k or (self.self_served and len(centres) < self.k)):
            return f"the solution has {len(centres)} centres, but k is {self.k}"
        if self.self_served and (assignment[centres] != centres).any():
            return "a centre lies outside its own cluster"
        if self.forbidden is not None and (barred := self.forbidden[np.arange(self.size), assignment]).any():
            client = int(barred.argmax())
            return f"{self.names[client]} cannot be served from {self.site_names[int(assignment[client])]}"
        return None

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

    def fingerprint(self) -> Iterable[str | Array | Rationals]:
        yield f"{self.size} {self.k or 0} {'matrix' if self.coordinates is None else self.distance.name}"
        if self.coordinates is not None:
            yield self.coordinates + 0.0
        elif self.entries is not None:
            yield self.entries.floats() + 0.0 if self.costs.precise.error and self.tolerance else self.entries
        if self.opening_costs is not None:
            yield self.opening_costs
        if self.own_sites and self.k is not None:
            yield "own sites"
        if self.site_coordinates is not None:
            yield self.site_coordinates + 0.0
        if self.forbidden is not None:
            yield from ("forbidden", np.flatnonzero(self.forbidden))
        yield from self._extras()
