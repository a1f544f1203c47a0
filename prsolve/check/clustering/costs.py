"""What it costs to serve a client from a site, from a matrix or from points, without storing all pairs."""

import copy
import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, partial, reduce

import numpy as np

from prsolve.check.rounding import EPSILON, MAX_INPUT_ERROR, exact_sum, input_error
from prsolve.core.distances import DISTANCES, Distance, check_range, great_circle
from prsolve.core.numbers import FLOAT_TOLERANCE, Array, Rationals, joined, magnitude

EXACT_ROOM = 2**53
STRIP = 2**16
"""Entries handled at once, so that NumPy's temporaries stay in the cache."""
_MAX_PRECISE = 10_000


def scaled_points(coordinates: Array, exact: bool = True) -> tuple[Array, Fraction, bool]:
    """The points in a unit of their own, and whether they are whole numbers in it, as short decimals are."""
    sample = coordinates.reshape(-1)[:: max(1, coordinates.size // 61)]
    if exact and not Rationals.of(sample).tolerance:
        short = Rationals.of(coordinates)
        if not short.tolerance and magnitude(short.units) < EXACT_ROOM // 2:
            return (short.units - short.units.min(axis=0)).astype(np.float64), short.unit, True
    exponent = math.frexp(max(coordinates.max(), -coordinates.min()))[1]
    return np.ldexp(coordinates, -exponent), Fraction(2) ** exponent, False


class Costs(ABC):
    """Entries are multiples of `unit`. With an `error` of 0 they are whole numbers, and their sums exact."""

    shape: tuple[int, int]
    unit: Fraction
    error: float
    """A bound on each entry's relative error."""
    opening: Array
    """Each site's opening cost; zeros except in facility location."""
    symmetric: bool
    tolerance: Fraction
    dearest: float
    """No plain cost is greater."""
    prohibitive: float = math.inf
    """What a forbidden pair costs."""

    @property
    def input_error(self) -> float:
        """What the rounding of decimal coordinates adds to `error`. Objectives and bounds leave it aside."""
        return 0.0

    @cached_property
    def scored(self) -> "Costs":
        """The costs that objectives are computed from."""
        return self

    @abstractmethod
    def pairs(self, clients: Array, sites: Array) -> Array:
        """The two index arrays broadcast."""

    def block(self, clients: Array, sites: Array) -> Array:
        if len(sites) < 16 <= len(clients):
            return self.pairs(clients[None], sites[:, None]).T
        return self.pairs(clients[:, None], sites[None])

    def strips(self, clients: Array, sites: Array) -> Iterator[tuple[slice, Array]]:
        """The block, a few clients at a time."""
        step = max(1, STRIP // max(len(sites), 1))
        for start in range(0, len(clients), step):
            part = slice(start, start + step)
            yield part, self.block(clients[part], sites)

    @property
    def clients(self) -> Array:
        return np.arange(self.shape[0])

    @property
    def sites(self) -> Array:
        return np.arange(self.shape[1])

    def matrix(self) -> Array:
        """Not to be written to."""
        whole = np.empty(self.shape)
        for part, block in self.strips(self.clients, self.sites):
            whole[part] = block
        return whole

    def nearest(self, centres: Array) -> tuple[Array, Array]:
        """For each client, the position among `centres` of the cheapest, and its cost."""
        positions, least = np.empty(self.shape[0], np.int64), np.empty(self.shape[0])
        for part, block in self.strips(self.clients, centres):
            positions[part], least[part] = block.argmin(axis=1), block.min(axis=1)
        return positions, least

    def member_totals(self, members: Array, by_radius: bool) -> Array:
        """What a cluster costs with each of its members as the centre."""
        fold = np.maximum if by_radius else np.add
        return reduce(fold, (fold.reduce(block, axis=0) for _, block in self.strips(members, members)))

    def best_centre(self, members: Array, totals: Array, by_radius: bool) -> int:
        """Rounded totals only narrow the choice, which exact ones then make."""
        if not self.error or not totals.min():
            return int(members[totals.argmin()])
        close = members[totals <= totals.min() * (1 + 2 * self.scored.sum_error)]
        return (
            int(close[0])
            if len(close) == 1
            else min(close.tolist(), key=lambda centre: self.scored.served(members, centre, by_radius))
        )

    def served(self, members: Array, centre: int, by_radius: bool) -> Fraction:
        """A cluster's cost, with no rounding of its own, in some fixed unit."""
        paid = self.pairs(members, np.array([centre]))
        return Fraction(paid.max()) if by_radius else exact_sum(paid)

    @property
    def sum_error(self) -> float:
        """A bound on the relative error of a sum of costs."""
        return self.error + self.input_error + 2 * (self.shape[0] + 8) * EPSILON

    def total(self, assignment: Array) -> Fraction:
        """What the clients pay, and the sites that serve any."""
        used = np.flatnonzero(np.bincount(assignment))
        paid = np.concatenate([self.pairs(self.clients, assignment), self.opening[used]])
        return Fraction(math.fsum(paid.tolist()) if self.error else int(paid.sum())) * self.unit

    def largest(self, assignment: Array) -> Fraction:
        return Fraction(self.pairs(self.clients, assignment).max()) * self.unit

    @property
    def precise(self) -> "Costs":
        """The same costs with less error, where that is to be had: for a small matrix, none."""
        return self


class MatrixCosts(Costs):
    def __init__(
        self, entries: Rationals, opening: Rationals | None, power: int, summed: bool = True
    ) -> None:
        self.entries, self.power, self._opening = entries, power, opening
        self.tolerance = max(entries.tolerance, opening.tolerance if opening else Fraction(0))
        exact = None if self.tolerance else self._in_one_unit()
        terms = len(entries) + 1 if summed and exact else 1
        if exact and max(magnitude(exact[0]) ** power * terms, 2 * int(exact[1].sum())) < EXACT_ROOM:
            self.values, self.opening = exact[0].astype(np.float64), exact[1].astype(np.float64)
            self.unit, self.error = exact[2] ** power, 0.0
        else:
            self.values = np.ascontiguousarray(entries.floats())
            self.unit = Fraction(1)
            self.error = 8 * EPSILON
            self.opening = opening.floats() if opening else np.zeros(self.values.shape[1])
        self.values = np.ascontiguousarray(self.values if power == 1 else self.values**power)
        self.shape, self.dearest = (self.values.shape[0], self.values.shape[1]), float(self.values.max())

    def _in_one_unit(self) -> tuple[Array, Array, Fraction]:
        if self._opening is None:
            return self.entries.units, np.zeros(self.entries.units.shape[1], np.int64), self.entries.unit
        entries, opening = joined(self.entries, self._opening)
        return entries.units, opening.units, entries.unit

    @cached_property
    def symmetric(self) -> bool:  # type: ignore[override]
        known = self.values if self.error == 0 or self.tolerance else self.entries.units
        return self._opening is None and np.array_equal(known, known.T)

    def pairs(self, clients: Array, sites: Array) -> Array:
        return self.values[clients, sites]

    def block(self, clients: Array, sites: Array) -> Array:
        if 8 * len(sites) < self.shape[1]:
            return self.pairs(clients[:, None], sites[None])
        return self.values[clients].take(sites, axis=1)

    def matrix(self) -> Array:
        return self.values

    def _paid(self, clients: Array, sites: Array) -> list[int] | None:
        """In the entries' own unit, where floats are too short and the input is not floats itself."""
        if self.error == 0 or (self.tolerance and self.values.size > _MAX_PRECISE):
            return None
        return [entry**self.power for entry in self.entries.units[clients, sites].tolist()]

    def served(self, members: Array, centre: int, by_radius: bool) -> Fraction:
        if (paid := self._paid(members, np.array([centre]))) is None:
            return super().served(members, centre, by_radius)
        return Fraction(max(paid) if by_radius else sum(paid))

    def total(self, assignment: Array) -> Fraction:
        if (paid := self._paid(self.clients, assignment)) is None:
            return super().total(assignment)
        opened = self._opening.total(np.unique(assignment)) if self._opening else 0
        return sum(paid) * self.entries.unit**self.power + opened

    def largest(self, assignment: Array) -> Fraction:
        paid = self._paid(self.clients, assignment)
        return super().largest(assignment) if paid is None else max(paid) * self.entries.unit**self.power

    @cached_property
    def precise(self) -> Costs:
        if self.error == 0 or self.values.size > _MAX_PRECISE:
            return self
        entries, opening, unit = self._in_one_unit()
        exact = copy.copy(self)
        exact.error, exact.unit = 0.0, unit**self.power
        exact.values, exact.opening = entries.astype(object) ** self.power, opening.astype(object)
        return exact


class PointCosts(Costs):
    symmetric = True

    def __init__(
        self,
        coordinates: Array,
        distance: Distance,
        opening: Rationals | None,
        power: int,
        summed: bool = True,
        blur: float = 0.0,
    ) -> None:
        """`blur` is how far derived coordinates may be off."""
        count, dimensions = coordinates.shape
        points, unit, whole = coordinates, Fraction(1), distance.rounded
        if not distance.rounded and not distance.radius:
            points, unit, whole = scaled_points(coordinates, exact=not blur)
        self._whole_points = whole
        if distance.name == "sqeuclidean":
            unit = unit**2
        self.unit, self._measured = unit**power, (coordinates, distance, blur)
        self._degree = power * (2 if distance.name == "sqeuclidean" else 1)
        if not whole:
            check_range(points, max(self._degree, 1 if distance.name == "manhattan" else 2))
        if distance.name == "euclidean" and power == 2:
            distance, power = DISTANCES["sqeuclidean"], 1
        whole = whole and (distance.name != "euclidean" or dimensions == 1)
        if distance.name == "euclidean" and dimensions == 1:
            distance = DISTANCES["manhattan"]
        self.distance, self.power, self.shape = distance, power, (count, count)
        self.axes = np.ascontiguousarray(points.T)
        self.scale, self.opening = 1.0, np.zeros(count)
        if opening is not None and whole and not opening.tolerance:
            one, fees = joined(Rationals(np.ones(1, np.int64), self.unit), opening)
            whole = max(int(one.units[0]), 2 * int(fees.units.sum())) < EXACT_ROOM
            if whole:
                self.scale, self.opening, self.unit = float(one.units[0]), fees.units.astype(float), fees.unit
        if opening is not None and (not whole or opening.tolerance):
            self.opening, whole = opening.floats() / float(self.unit), False
        corners = points.min(axis=0), points.max(axis=0)
        diameter = 2.1e4 if distance.radius else float(distance.between(*corners))
        self.dearest = diameter**power * self.scale
        whole = whole and diameter < (EXACT_ROOM / self.scale / (2 * count if summed else 2)) ** (1 / power)
        self.error = 0.0 if whole else 1e-12 if distance.radius else (dimensions + 8) * power * EPSILON
        self.tolerance = Fraction(0) if whole else FLOAT_TOLERANCE

    @cached_property
    def input_error(self) -> float:
        if self._whole_points:
            return 0.0
        spare = 0.9e-12 if self.distance.radius else 0.0  # of `error`, which the formula does not need
        error = input_error(*self._measured)
        return max(self._degree * error - spare, error if error == MAX_INPUT_ERROR else 0.0)

    @cached_property
    def precise(self) -> Costs:
        """On the sphere, decimal degrees that are scaled to whole numbers have exact differences."""
        if not self.distance.radius or not self.input_error:
            return self
        decimals = Rationals.of(self.axes)
        if 360 * decimals.unit.denominator >= EXACT_ROOM:
            return self
        finer, degree = copy.copy(self), decimals.unit.denominator
        finer.axes, finer.error = decimals.floor(Fraction(1, degree)).astype(np.float64), 2.0**-45
        finer.distance = replace(self.distance, between=partial(great_circle, degree=float(degree)))
        vars(finer).update(input_error=0.0, scored=self)
        return finer

    def pairs(self, clients: Array, sites: Array) -> Array:
        one, other = (np.moveaxis(self.axes.take(each, axis=1), 0, -1) for each in (clients, sites))
        values = self.distance.between(one, other)
        if self.distance.name == "GEO":
            values = np.where(clients == sites, 0.0, values)
        if self.power == 2:
            values *= values
        return values if self.scale == 1 else values * self.scale
