"""A mixed-integer program in whole numbers: minimise `cost · x` over rows and bounds.

Exact numbers are Python integers and fractions in object arrays. The only floats among them are ±∞.
"""

import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import chain

import numpy as np

from prsolve.core.numbers import INT64_ROOM, Array, magnitude
from prsolve.formats.models.data import Exact, Limit, whole_if_possible

Row = tuple[Mapping[int, Exact], Limit, Limit]
"""Coefficients by column, and the least and the most that their sum may be."""


def objects(values: Iterable[object]) -> Array:
    return np.fromiter(values, object)


def is_finite(value: Limit) -> bool:
    return not isinstance(value, float)


def over_one_denominator(values: Iterable[Exact]) -> tuple[Array, int]:
    listed = list(values)
    common = math.lcm(*{value.denominator for value in listed})
    return objects(value.numerator * (common // value.denominator) for value in listed), common


def _size(values: Iterable[Exact]) -> float:
    return float(min(max((abs(value.numerator) for value in values), default=1), 2**1000))


def whole_row(terms: Mapping[int, Exact], lower: Limit, upper: Limit) -> Row:
    """The row times the least common denominator of its numbers, in the order of its columns and without zeros."""
    numbers: list = [*terms.values(), *filter(is_finite, (lower, upper))]
    common = math.lcm(*{number.denominator for number in numbers})
    lower, upper = (int(side * common) if is_finite(side) else side for side in (lower, upper))
    return {column: int(terms[column] * common) for column in sorted(terms) if terms[column]}, lower, upper


@dataclass(frozen=True, eq=False)
class Rows:
    """Compressed rows of whole numbers."""

    starts: Array
    columns: Array
    values: Array
    lower: Array
    upper: Array
    sizes: Array
    """Each row's largest coefficient in size, as a float."""

    @classmethod
    def of(cls, rows: Iterable[Row]) -> "Rows":
        whole = [whole_row(*row) for row in rows]
        return cls(
            np.cumsum([0, *(len(terms) for terms, _, _ in whole)]),
            np.fromiter(chain.from_iterable(terms for terms, _, _ in whole), np.int64),
            objects(chain.from_iterable(terms.values() for terms, _, _ in whole)),
            objects(lower for _, lower, _ in whole),
            objects(upper for _, _, upper in whole),
            np.array([_size(terms.values()) for terms, _, _ in whole]),
        )

    def __len__(self) -> int:
        return len(self.lower)

    def __add__(self, other: "Rows") -> "Rows":
        starts = np.r_[self.starts, self.starts[-1] + other.starts[1:]]
        names = ("columns", "values", "lower", "upper", "sizes")
        return Rows(starts, *(np.concatenate([getattr(self, name), getattr(other, name)]) for name in names))

    def terms(self, row: int) -> tuple[Array, Array]:
        span = slice(self.starts[row], self.starts[row + 1])
        return self.columns[span], self.values[span]

    @cached_property
    def _narrow_values(self) -> Array:
        return np.where(np.repeat(self.sizes, np.diff(self.starts)) < INT64_ROOM, self.values, 0).astype(
            np.int64
        )

    def combined(self, rows: Array, weights: list[int], width: int) -> Array:
        """Σ weight · row: in 64 bits if each entry stays below 2⁶², and otherwise in Python integers."""
        firsts = self.starts[rows]
        lengths = self.starts[rows + 1] - firsts
        places = np.arange(lengths.sum()) + (firsts - lengths.cumsum() + lengths).repeat(lengths)
        small = (
            max(map(abs, weights), default=0) < INT64_ROOM and self.sizes[rows].max(initial=0) < INT64_ROOM
        )
        small = small and np.abs(np.array(weights, float)) @ self.sizes[rows] < INT64_ROOM
        values = self._narrow_values if small else self.values
        total = np.zeros(width, values.dtype)
        np.add.at(
            total, self.columns[places], np.array(weights, values.dtype).repeat(lengths) * values[places]
        )
        return total

    def sums(self, point: Array) -> Array:
        """Each row's value at a point."""
        total, used = np.zeros(len(self), object), np.flatnonzero((point != 0)[self.columns])
        rows = np.searchsorted(self.starts, used, side="right") - 1
        whole, common = over_one_denominator(point)
        np.add.at(total, rows, self.values[used] * whole[self.columns[used]])
        return total if common == 1 else objects(whole_if_possible(Fraction(each, common)) for each in total)


@dataclass(frozen=True, eq=False)
class Program:
    cost: Array
    rows: Rows
    lower: Array
    upper: Array
    """The bounds of integer variables are whole."""
    integer: Array

    @property
    def width(self) -> int:
        return len(self.cost)

    @cached_property
    def has_whole_cost(self) -> bool:
        """Whether every solution costs a whole number."""
        return bool(self.integer[self.cost != 0].all())

    def with_rows(self, rows: Iterable[Row]) -> "Program":
        return replace(self, rows=self.rows + Rows.of(rows))

    def with_bounds(self, lower: Array, upper: Array) -> "Program":
        return Program(self.cost, self.rows, lower, upper, self.integer)

    def fixed_at(self, point: Array, fixed: Array) -> "Program":
        return self.with_bounds(np.where(fixed, point, self.lower), np.where(fixed, point, self.upper))

    @property
    def fits_floats(self) -> bool:
        """Whether solvers can be given its numbers."""
        return bool(max([self.rows.sizes.max(initial=0), *map(abs, self.cost)]) < 2**700)

    def cost_of(self, point: Array) -> Exact:
        return sum(self.cost * point)

    def cost_times(self, scale: int) -> Array:
        """In 64 bits on the same terms as `Rows.combined`."""
        with suppress(OverflowError):
            if max(magnitude(narrow := self.cost.astype(np.int64)), 1) * scale < INT64_ROOM:
                return narrow * scale
        return self.cost * scale

    def without_cost(self) -> "Program":
        return replace(self, cost=np.zeros(self.width, object))

    def bad_columns(self, point: Array) -> Array:
        """The variables that are out of bounds, or fractional where they must be whole."""
        fractional = np.array([value.denominator != 1 for value in point], bool)
        return np.flatnonzero((point < self.lower) | (point > self.upper) | (fractional & self.integer))

    def bad_rows(self, point: Array) -> Array:
        sums = self.rows.sums(point)
        return np.flatnonzero((sums < self.rows.lower) | (sums > self.rows.upper))

    def admits(self, point: Array) -> bool:
        return not len(self.bad_columns(point)) and not len(self.bad_rows(point))

    def directions(self) -> "Program":
        """The recession cone: the directions in which one can go from any solution without end."""

        def zeroed(limits: Array) -> Array:
            return objects(0 if is_finite(each) else each for each in limits)

        rows = replace(self.rows, lower=zeroed(self.rows.lower), upper=zeroed(self.rows.upper))
        return Program(self.cost, rows, zeroed(self.lower), zeroed(self.upper), np.zeros(self.width, bool))
