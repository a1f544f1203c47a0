"""Upper bounds on ρ(c) = Σ w·(λ - |p - c|²)₊, what points with prices λ would save by a centre at c.

Space is cut into boxes until each has a bound below its ceiling. Within a box, a point that always saves adds
a concave quadratic. One that saves only in a part is bounded by the chord of its hinge, so the
error is of second order.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from prsolve.check.checker import require
from prsolve.check.clustering.corners import CUTS, corner_ceiling
from prsolve.check.rounding import EPSILON
from prsolve.core.errors import Refused
from prsolve.core.numbers import Array

MAX_BOX_WORK = 3 * 10**9
"""The limit on pairs of a box and a point, times the dimensions."""
_MANY_POINTS = 8000
_BATCH = 2**15
_WORK_PER_BATCH = 4000
_ROUNDING = 1e-9


def half_widths(low: Array, middle: Array, high: Array) -> Array:
    """Rounded up by more than an offset from the middle is, so that no point seems too far from a wide box."""
    return np.maximum(high - middle, middle - low) * (1 + 4 * EPSILON)


class Boxes(NamedTuple):
    """Vectors are columns. The quadratic is `value + 2·pull·u - mass·|u|²`, at an offset u from the middle."""

    low: Array
    high: Array
    mass: Array
    pull: Array
    value: Array
    counts: Array
    points: Array
    """For one box after another, the `counts` points that may save in it and are not in its quadratic."""

    @property
    def middle(self) -> Array:
        return (self.low + self.high) / 2

    def only(self, kept: Array) -> "Boxes":
        return Boxes._make(
            [*(each[..., kept] for each in self[:-1]), self.points[np.repeat(kept, self.counts)]]
        )

    def halves(self, borders: Array) -> "Boxes":
        """The cut goes through the widest axis, along a border if there is one."""
        widest, cut = (self.high - self.low).argmax(axis=0) == np.arange(len(self.low))[:, None], self.middle
        if len(borders):
            nearest = np.abs(borders[:, :, None] - cut).argmin(axis=0)
            border = np.take_along_axis(borders.T, nearest, axis=1)
            cut = np.where((self.low < border) & (border < self.high), border, cut)
        low = np.hstack([self.low, np.where(widest, cut, self.low)])
        high = np.hstack([np.where(widest, cut, self.high), self.high])
        mass, pull, value, counts, points = (np.concatenate([each, each], axis=-1) for each in self[2:])
        shift = (low + high) / 2 - np.tile(self.middle, 2)
        value += ((2 * pull - mass * shift) * shift).sum(axis=0)
        return Boxes(low, high, mass, pull - mass * shift, value, counts, points)


class Batch(NamedTuple):
    boxes: Boxes
    bounds: Array
    values: Array
    """Those that ρ takes somewhere in each box. Both include the surcharges."""
    surcharges: tuple[Array, Array]
    tops: Array
    bends: Array
    """In each box, ρ is below its bound by the bend times the squared distance from the top."""
    unfinished: Array
    """Whoever searches clears this for the boxes that need not be split."""


class Savings:
    """A box lacks its upper faces. A subclass adds a surcharge to ρ that depends on the place."""

    is_plain = True

    def __init__(self, points: Array, weights: Array, prices: Array) -> None:
        self.axes, self.weights, self.prices = np.ascontiguousarray(points.T), weights, prices
        self.total, self.borders, self.peak = float(prices @ weights), points[:0], points[0]
        self.low, self.high = self.axes.min(axis=1), self.axes.max(axis=1)
        self.work, self.limit = 0, MAX_BOX_WORK
        self.stop: Callable[[], bool] = lambda: False

    @property
    def rounding(self) -> float:
        return _ROUNDING * self.total

    def surcharges(self, boxes: Boxes, tops: Array, bends: Array) -> tuple[Array, Array]:
        """What is added to each box's value, and to its bound."""
        return 0 * bends, 0 * bends

    def bound(self, k: int, ceiling: float) -> float:
        return float(np.nan_to_num(self.total - k * ceiling - self.rounding, nan=-np.inf, neginf=-np.inf))

    def spend(self, work: int) -> None:
        self.work += work
        require(self.work <= self.limit and not self.stop(), "the search of boxes takes too long")

    def _bounded(self, boxes: Boxes) -> Batch:
        """The boxes get their sure points moved into the quadratic."""
        middle, counts, points = boxes.middle, boxes.counts, boxes.points
        half = half_widths(boxes.low, middle, boxes.high)
        offsets = self.axes.take(points, axis=1) - np.repeat(middle, counts, axis=1)
        sizes, reach = np.abs(offsets), np.repeat(half, counts, axis=1)
        prices = self.prices.take(points)
        central, least, most = (
            prices - np.einsum("ij,ij->j", each, each)
            for each in (offsets, sizes + reach, np.maximum(sizes - reach, 0))
        )
        sure, weights = least >= 0, self.weights.take(points)
        unsure = ~sure & (most > 0)
        filled = counts > 0
        starts = (np.cumsum(counts) - counts)[filled]

        def sums(values: Array) -> Array:
            totals = np.zeros((*values.shape[:-1], len(counts)))
            if len(starts):
                totals[..., filled] = np.add.reduceat(values, starts, axis=-1, dtype=float)
            return totals

        def with_points(shares: Array, values: Array, base: Boxes) -> tuple[Array, Array, Array]:
            return (
                base.mass + sums(shares),
                base.pull + sums(offsets * shares),
                base.value + sums(shares * values),
            )

        quadratic = with_points(sure * weights, central, boxes)
        rest = Boxes(boxes.low, boxes.high, *quadratic, sums(unsure).astype(np.int64), points[unsure])
        slopes = np.divide(most, most - least, out=np.zeros(len(most)), where=unsure) * weights
        mass, pull, value = with_points(slopes, central - least, rest)
        best = np.clip(pull / np.maximum(mass, 1e-300), -half, half)
        bounds = value + ((2 * pull - mass * best) * best).sum(axis=0)
        values = np.where(rest.counts, boxes.value + sums(np.maximum(central, 0) * weights), bounds)
        least, most = surcharges = self.surcharges(rest, middle + best, mass)
        bounds += most + self.rounding
        return Batch(rest, bounds, values + least, surcharges, middle + best, mass, np.ones(len(mass), bool))

    def searched(self) -> Iterator[Batch]:
        low, high = self.low[:, None], np.nextafter(self.high[:, None], np.inf)
        everyone, nothing = np.arange(len(self.prices)), np.zeros(1)
        waiting = [Boxes(low, high, nothing, 0 * low, nothing, np.array([len(everyone)]), everyone)]
        while waiting:
            boxes = waiting.pop()
            if (len(boxes.points) + 8 * len(boxes.counts)) * len(low) > 2 * _BATCH and len(boxes.counts) > 1:
                first = np.arange(len(boxes.counts)) < len(boxes.counts) // 2
                waiting += [boxes.only(first), boxes.only(~first)]
                continue
            self.spend((len(boxes.points) + 8 * len(boxes.counts) + _WORK_PER_BATCH) * len(low))
            yield (batch := self._bounded(boxes))
            if batch.unfinished.any():
                waiting.append(batch.boxes.only(batch.unfinished).halves(self.borders))

    def ceiling(self, level: float, tolerance: float) -> float:
        """A level that ρ(c) plus the surcharge stays below, wherever a mean can lie; infinity if none is found.

        It is the given level, raised to `tolerance` above any greater value that the search meets near `peak`.
        """
        if len(self.axes) in CUTS and len(self.prices) >= _MANY_POINTS and self.is_plain:
            return corner_ceiling(
                self.axes, self.prices, self.weights, level, tolerance, self.rounding, self.stop
            )
        try:
            for _, bounds, values, _, tops, _, unfinished in self.searched():
                if (raised := values.max() + tolerance + 2 * self.rounding) > level:
                    level, self.peak = raised, tops[:, values.argmax()]
                unfinished[:] = ~(bounds < level)
        except Refused:
            return np.inf
        return level
