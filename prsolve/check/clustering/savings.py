"""Upper bounds on ρ(c) = Σ w·(λ - |p - c|²)₊, what points with prices λ would save by a centre at c.

Space is cut into boxes until each has a bound below its ceiling. Within a box, a point that always saves adds
a concave quadratic. One that saves only in a part is bounded by the chord of its hinge, so the
error is of second order.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from prsolve.check.clustering.corners import CUTS, corner_ceiling
from prsolve.core.numbers import Array

MAX_BOX_WORK = 3 * 10**9
"""The limit on pairs of a box and a point, times the dimensions."""
_MANY_POINTS = 8000
_BATCH = 2**15
_WORK_PER_BATCH = 4000
_ROUNDING = 1e-9

Discount = Callable[[Array, Array], Array]
"""By how much the ceiling is lower in some part of each box, given its corners."""


class _Boxes(NamedTuple):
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

    def only(self, kept: Array) -> "_Boxes":
        return _Boxes._make(
            [*(each[..., kept] for each in self[:-1]), self.points[np.repeat(kept, self.counts)]]
        )

    def halves(self) -> "_Boxes":
        widest = (self.high - self.low).argmax(axis=0) == np.arange(len(self.low))[:, None]
        low = np.hstack([self.low, np.where(widest, self.middle, self.low)])
        high = np.hstack([np.where(widest, self.middle, self.high), self.high])
        mass, pull, value, counts, points = (np.concatenate([each, each], axis=-1) for each in self[2:])
        shift = (low + high) / 2 - np.tile(self.middle, 2)
        value += ((2 * pull - mass * shift) * shift).sum(axis=0)
        return _Boxes(low, high, mass, pull - mass * shift, value, counts, points)


class Savings:
    def __init__(self, points: Array, weights: Array | None, prices: Array) -> None:
        self.axes, self.weights, self.prices = np.ascontiguousarray(points.T), weights, prices
        self.total = float(prices.sum() if weights is None else prices @ weights)
        self.rounding = _ROUNDING * self.total
        self.work = 0

    def _bounded(self, boxes: _Boxes) -> tuple[_Boxes, Array, Array]:
        """The boxes with their sure points moved into the quadratic, their bounds, and ρ at their middles."""
        middle, counts, points = boxes.middle, boxes.counts, boxes.points
        half = np.maximum(boxes.high - middle, middle - boxes.low)
        offsets = self.axes.take(points, axis=1) - np.repeat(middle, counts, axis=1)
        sizes, reach = np.abs(offsets), np.repeat(half, counts, axis=1)
        prices = self.prices.take(points)
        central, least, most = (
            prices - np.einsum("ij,ij->j", each, each)
            for each in (offsets, sizes + reach, np.maximum(sizes - reach, 0))
        )
        sure, weights = least >= 0, 1.0 if self.weights is None else self.weights.take(points)
        unsure = ~sure & (most > 0)
        filled = counts > 0
        starts = (np.cumsum(counts) - counts)[filled]

        def sums(values: Array) -> Array:
            totals = np.zeros((*values.shape[:-1], len(counts)))
            if len(starts):
                totals[..., filled] = np.add.reduceat(values, starts, axis=-1, dtype=float)
            return totals

        def with_points(shares: Array, values: Array, base: _Boxes) -> tuple[Array, Array, Array]:
            return (
                base.mass + sums(shares),
                base.pull + sums(offsets * shares),
                base.value + sums(shares * values),
            )

        quadratic = with_points(sure * weights, central, boxes)
        rest = _Boxes(boxes.low, boxes.high, *quadratic, sums(unsure).astype(np.int64), points[unsure])
        slopes = np.divide(most, most - least, out=np.zeros(len(most)), where=unsure) * weights
        mass, pull, value = with_points(slopes, central - least, rest)
        best = np.clip(pull / np.maximum(mass, 1e-300), -half, half)
        bounds = value + ((2 * pull - mass * best) * best).sum(axis=0)
        return rest, bounds + self.rounding, boxes.value + sums(np.maximum(central, 0) * weights)

    def ceiling(
        self,
        level: float,
        tolerance: float,
        discount: Discount | None = None,
        stop: Callable[[], bool] = lambda: False,
    ) -> float:
        """A level that ρ(c) plus the discount stays below, wherever a mean can lie; infinity if none is found.

        It is the given level, raised to `tolerance` above any greater value that the search meets.
        """
        if discount is None and len(self.axes) in CUTS and len(self.prices) >= _MANY_POINTS:
            weights = np.ones(len(self.prices)) if self.weights is None else self.weights
            return corner_ceiling(self.axes, self.prices, weights, level, tolerance, self.rounding, stop)
        low, high = self.axes.min(axis=1)[:, None], self.axes.max(axis=1)[:, None]
        everyone, nothing = np.arange(len(self.prices)), np.zeros(1)
        waiting = [_Boxes(low, high, nothing, 0 * low, nothing, np.array([len(everyone)]), everyone)]
        while waiting:
            boxes = waiting.pop()
            if (len(boxes.points) + 8 * len(boxes.counts)) * len(low) > 2 * _BATCH and len(boxes.counts) > 1:
                first = np.arange(len(boxes.counts)) < len(boxes.counts) // 2
                waiting += [boxes.only(first), boxes.only(~first)]
                continue
            self.work += (len(boxes.points) + 8 * len(boxes.counts) + _WORK_PER_BATCH) * len(low)
            if self.work > MAX_BOX_WORK or stop():
                return np.inf
            boxes, bounds, values = self._bounded(boxes)
            if discount:
                lowered = discount(boxes.low, boxes.high)
                bounds, values = bounds + lowered, values + lowered * (bounds - values < tolerance / 2)
            level = max(level, values.max() + tolerance + 2 * self.rounding)
            if (open_boxes := ~(bounds < level)).any():
                waiting.append(boxes.only(open_boxes).halves())
        return level
