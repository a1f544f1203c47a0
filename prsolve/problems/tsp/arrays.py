"""Lengths and neighbour lists as the local searches see them."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from prsolve.core.budget import Budget
from prsolve.core.numbers import Array
from prsolve.kernels.casts import index, wide
from prsolve.kernels.jit import kernel
from prsolve.kernels.neighbours import ANYWHERE, kd_tree, keep_least, nearest
from prsolve.problems.tsp.heuristics.assignment import Assignment, assignment
from prsolve.problems.tsp.instance import Tsp

ROUNDED_PLANE, PLANE, MATRIX, EUCLIDEAN, SQUARED, MANHATTAN, MAXIMUM, ATT, SPHERE = range(9)
UNROUNDED, NEAREST, UPWARD, NEXT = range(4)
_RULES = {
    "euclidean": (EUCLIDEAN, UNROUNDED),
    "sqeuclidean": (SQUARED, UNROUNDED),
    "manhattan": (MANHATTAN, UNROUNDED),
    "great-circle": (SPHERE, UNROUNDED),
    "EUC": (EUCLIDEAN, NEAREST),
    "MAN": (MANHATTAN, NEAREST),
    "MAX": (MAXIMUM, NEAREST),
    "CEIL": (EUCLIDEAN, UPWARD),
    "ATT": (ATT, UPWARD),
    "GEO": (SPHERE, NEXT),
}
NEAREST_COUNT = 8
PER_QUADRANT = 2


class Geometry(NamedTuple):
    table: Array
    """A row per city: its coordinates, or its lengths."""
    special: Array
    """Empty, or for each city two others and then the lengths that replace those edges' own."""
    kind: int
    rounding: int
    radius: float


class Candidates(NamedTuple):
    """Each city's row is sorted by length, and padded with the city itself at an infinite length."""

    cities: Array
    lengths: Array


class Blocks(NamedTuple):
    """About √n runs of cities, each with its bounding box. A matrix is one run, in no dimensions."""

    start: Array
    stop: Array
    low: Array
    high: Array


@kernel(_nrt=False, forceinline=True)
def length(geometry: Geometry, one: int, other: int) -> float:
    table, a, b = geometry.table, index(one), index(other)
    if geometry.kind > PLANE or len(geometry.special):
        return _any_length(geometry, wide(one), wide(other))
    across, along = table[a, 0] - table[b, 0], table[a, 1] - table[b, 1]
    straight = np.sqrt(across * across + along * along)
    return np.floor(straight + 0.5) if geometry.kind == ROUNDED_PLANE else straight


@kernel(_nrt=False)
def _any_length(geometry: Geometry, one: int, other: int) -> float:
    table, special, kind = geometry.table, geometry.special, geometry.kind
    if len(special):
        if special[one, 0] == other:
            return special[one, 2]
        if special[one, 1] == other:
            return special[one, 3]
    if kind == MATRIX:
        return table[one, other]
    total = 0.0
    for axis in range(table.shape[1]):
        gap = abs(table[one, axis] - table[other, axis])
        total = (
            total + gap if kind == MANHATTAN else max(total, gap) if kind == MAXIMUM else total + gap * gap
        )
    if kind <= EUCLIDEAN:
        total = np.sqrt(total)
    elif kind == ATT:
        total = np.sqrt(total / 10)
    elif kind == SPHERE:
        total = 2 * geometry.radius * np.arcsin(min(np.sqrt(total) / (2 * geometry.radius), 1.0))
    if geometry.rounding == UNROUNDED:
        return total
    if geometry.rounding == UPWARD:
        return np.ceil(total)
    return np.floor(total + (0.5 if geometry.rounding == NEAREST else 1.0))


@kernel(_nrt=False)
def within(geometry: Geometry, blocks: Blocks, city: int, reach: float, found: Array) -> int:
    """List at least the cities that are closer than `reach`, and return how many there are."""
    radius = (
        np.sqrt(max(reach, 0)) if geometry.kind == SQUARED else reach * (4 if geometry.kind == ATT else 1)
    )
    radius, count = radius * (1 + 1e-9), 0
    for block in range(len(blocks.start)):
        gap = 0.0
        for axis in range(blocks.low.shape[1]):
            here = geometry.table[city, axis]
            gap = max(gap, blocks.low[block, axis] - here, here - blocks.high[block, axis])
        if gap <= radius:
            for other in range(blocks.start[block], blocks.stop[block]):
                found[count] = other
                count += 1
    return count


class SpatialIndex:
    """Neighbour queries on an instance, with its cities renumbered so that neighbours are close in memory."""

    def __init__(self, instance: Tsp, budget: Budget) -> None:
        self.instance, self.budget, self.size = instance, budget, instance.nodes
        rule, plain = instance.distance, np.empty((0, 4))
        if rule is None or instance.is_path:
            self.cities, self.tree = np.arange(self.size), None
            self.plain = Geometry(self.penalised(instance.float_matrix), plain, MATRIX, UNROUNDED, 0.0)
        else:
            points = rule.embedded(instance.points)
            self.tree = kd_tree(points if points.shape[1] > 1 else np.c_[points, np.zeros(self.size)])
            self.cities = self.tree.order
            kind, rounding = _RULES[rule.name.partition("_")[0]]
            if kind == EUCLIDEAN and self.tree.points.shape[1] == 2 and rounding != UPWARD:
                kind = ROUNDED_PLANE if rounding == NEAREST else PLANE
            self.plain = Geometry(self.tree.points, plain, kind, rounding, rule.radius or 0.0)
        self.numbers = np.empty(self.size, np.int32)
        self.numbers[self.cities] = np.arange(self.size)
        self.fixed = self.numbers[instance.fixed_edges]
        self.geometry = self.stretched(np.empty(0, np.int32), 1.0) if len(self.fixed) else self.plain

    def penalised(self, lengths: Array) -> Array:
        """A matrix as floats, in which a missing road is longer than any tour."""
        table, missing = lengths.astype(np.float64, copy=False), self.instance.missing
        if missing is None:
            return table
        return np.where(missing, 2 * table.max(axis=1, where=~missing, initial=0).sum() or 1, table)

    def stretched(self, tour: Array, factor: float) -> Geometry:
        """With a tour's edges times a factor."""
        return self.overridden(self.plain, tour, factor * lengths_of(self.plain, tour, np.roll(tour, -1)))

    def overridden(self, plain: Geometry, tour: Array, lengths: Array) -> Geometry:
        """With other lengths for a tour's edges. A fixed edge is so short that no search gives it up."""
        if not len(tour) and not len(self.fixed):
            return plain
        special = np.full((self.size, 4), -1.0)
        special[tour] = np.c_[np.roll(tour, 1), np.roll(tour, -1), np.roll(lengths, 1), lengths]
        if len(self.fixed):
            table = plain.table
            if self.tree is None:
                across = table.max()
            else:
                corners = plain._replace(table=np.array([table.min(axis=0), table.max(axis=0)]))
                across = 4 * plain.radius + lengths_of(corners, np.array([0]), np.array([1]))[0]
            bonus = np.ceil((self.size if self.instance.missing is None else 8) * across + lengths.sum()) + 1
            for cities, partners in self._fixed_rounds:
                sides = ((special[cities, 0] != -1) & (special[cities, 0] != partners)).astype(np.int64)
                special[cities, sides], special[cities, 2 + sides] = partners, -bonus
        return plain._replace(special=special)

    @cached_property
    def _fixed_rounds(self) -> list[Array]:
        """The fixed edges from both ends, in two parts within which no city repeats."""
        arcs = np.r_[self.fixed, self.fixed[:, ::-1]]
        firsts = np.unique(arcs[:, 0], return_index=True)[1]
        return [arcs[firsts].T, np.delete(arcs, firsts, axis=0).T]

    def solution(self, tour: Array) -> Array:
        """In the instance's numbers, from its first city toward the lower of that city's neighbours."""
        cities = self.cities[tour]
        cities = np.roll(cities, -int(cities.argmin()))
        return np.r_[cities[:1], cities[:0:-1]] if cities[-1] < cities[1 % self.size] else cities

    def nearest(self, count: int, among: Array | None = None, quadrant: int = ANYWHERE) -> Array:
        """The nearest others of each city, or of some among themselves. -1 pads, also once time is up."""
        size = self.size if among is None else len(among)
        found = np.full((size, count), -1, np.int32)
        cities = np.arange(size, dtype=np.int32) if among is None else among.astype(np.int32)
        tree, table = self.tree, self._reduced if self.instance.is_one_way else self.plain.table
        if tree is not None and among is not None:
            tree = kd_tree(table[among])
            cities = cities[tree.order]
        rows = max(1, 20_000_000 // (min(size, 4 ** min(table.shape[1], 12) * 8) * min(table.shape[1], 64)))
        rows = min(rows, 30_000)
        for first in range(0, size, rows):
            if (first or size > rows) and self.budget.expired:
                break
            last = min(first + rows, size)
            if tree is None:
                _nearest_in_matrix(table, cities, found, first, last, np.empty(count))
            else:
                nearest(tree, found, first, last, self.instance.distance.norm, quadrant)  # type: ignore[union-attr]
        if among is None:
            return found
        found = np.where(found < 0, -1, cities[found])
        return found if tree is None else found[np.argsort(tree.order)]

    @cached_property
    def one_way_lengths(self) -> Array:
        """From each exit to each entrance, with a prohibitive diagonal."""
        lengths = self.plain.table[self.instance.stops :, : self.instance.stops].copy()
        np.fill_diagonal(lengths, self.plain.table.max())
        if self.instance.is_path:
            for end, others in zip(self.instance.ends, (lengths[-1], lengths[:, -1])):
                others[np.arange(len(others)) != end] += (end is not None) * self.plain.table.max()
        return lengths

    @cached_property
    def assignment(self) -> Assignment:
        return assignment(self.one_way_lengths)

    @cached_property
    def _reduced(self) -> Array:
        """One-way lengths less the duals of the assignment, which say better than lengths what is near."""
        reduced = self.one_way_lengths - self.assignment.leaving[:, None] - self.assignment.entering
        never = np.full_like(reduced, np.inf)
        return np.block([[never, reduced.T], [reduced, never]])

    def blocks(self) -> Blocks:
        if self.tree is None:
            return Blocks(np.array([0]), np.array([self.size]), *np.empty((2, 1, 0)))
        count = min(1 << self.size.bit_length() // 2, len(self.tree.start) // 2)
        return Blocks(*(part[count : 2 * count] for part in self.tree[2:]))

    @cached_property
    def closest(self) -> Array:
        return self.nearest(NEAREST_COUNT)

    @cached_property
    def listed(self) -> Array:
        """The nearest cities, and the nearest in each direction, so that clusters are joined too."""
        if self.tree is None:
            return self.nearest(NEAREST_COUNT + 4 * PER_QUADRANT)
        return np.hstack([self.closest, *(self.nearest(PER_QUADRANT, quadrant=each) for each in range(4))])

    @cached_property
    def candidates(self) -> Candidates:
        return candidates_of(self.geometry, self.listed)


def candidates_of(geometry: Geometry, listed: Array) -> Candidates:
    """From rows of cities in any order, with repeats and padding."""
    cities = np.arange(len(listed), dtype=np.int32).repeat(listed.shape[1]).reshape(listed.shape)
    candidates = Candidates(cities, np.full(listed.shape, np.inf))
    _sort_rows(geometry, np.ascontiguousarray(listed, np.int32), candidates)
    return candidates


def lengths_of(geometry: Geometry, tails: Array, heads: Array) -> Array:
    found = np.empty(len(tails))
    _measure(geometry, tails.astype(np.int32), heads.astype(np.int32), found)
    return found


@kernel(_nrt=False)
def _measure(geometry: Geometry, tails: Array, heads: Array, found: Array) -> None:
    for edge in range(len(tails)):
        found[edge] = length(geometry, tails[edge], heads[edge])


@kernel(_nrt=False)
def _sort_rows(geometry: Geometry, listed: Array, candidates: Candidates) -> None:
    for city in range(len(listed)):
        for slot in range(listed.shape[1]):
            other = listed[city, slot]
            fresh = other >= 0 and other != city
            for earlier in range(slot):
                fresh &= listed[city, earlier] != other
            if fresh:
                keep_least(
                    candidates.cities[city], candidates.lengths[city], other, length(geometry, city, other)
                )


@kernel(_nrt=False)
def _nearest_in_matrix(
    table: Array, cities: Array, found: Array, first: int, last: int, reach: Array
) -> None:
    """Each row starts after its own city, so that ties do not all go to the same few."""
    size = len(cities)
    for row in range(first, last):
        for slot in range(len(reach)):
            reach[slot] = np.inf
        for ahead in range(row + 1, row + size):
            column = ahead - size if ahead >= size else ahead
            if table[cities[row], cities[column]] < reach[-1]:
                keep_least(found[row], reach, column, table[cities[row], cities[column]])
