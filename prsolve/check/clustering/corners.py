"""The ceiling of `savings` for many points in few dimensions, where matrix products do the work.

A place in a box is a mean of the box's corners, with a variance of at most the squared half diagonal. So with every
price raised by that, some corner saves at least as much.
"""

from collections.abc import Callable

import numpy as np

from prsolve.core.numbers import Array

MAX_CORNER_WORK = 3 * 10**10
"""The limit on pairs of a corner and a point."""
CUTS = {1: 16, 2: 6, 3: 4}
"""The parts along a box's widest axis, by the number of dimensions."""
_WORK_PER_BOX = 100_000
_STRIP = 2**15


def _mesh(ticks: list[Array]) -> Array:
    """Every combination, a column each."""
    return np.array(np.meshgrid(*ticks, indexing="ij")).reshape(len(ticks), -1)


def _bounds(ticks: list[Array], offsets: Array, prices: Array, weights: Array) -> Array:
    """For each part of a box. The ticks and the points are offsets from its middle."""
    corners, variance = _mesh(ticks), sum(np.diff(each).max() ** 2 / 4 for each in ticks)
    squares, reach = np.square(offsets).sum(axis=0), np.square(corners).sum(axis=0)
    by_point = np.vstack([offsets, prices + variance - squares, -np.ones(len(prices))]).T
    by_corner, totals = np.vstack([2 * corners, np.ones(len(reach)), reach]), np.zeros(len(reach))
    for start in range(0, len(prices), step := _STRIP // len(reach) + 1):
        savings = by_point[start : start + step] @ by_corner
        totals += weights[start : start + step] @ np.maximum(savings, 0, out=savings)
    totals = totals.reshape([len(each) for each in ticks]) + 1e-13 * (weights @ (squares + reach.max()))
    for axis in range(len(ticks)):
        totals = np.maximum(np.delete(totals, 0, axis), np.delete(totals, -1, axis))
    return totals.ravel()


def corner_ceiling(
    axes: Array,
    prices: Array,
    weights: Array,
    level: float,
    tolerance: float,
    rounding: float,
    stop: Callable[[], bool],
) -> float:
    waiting, work = [(axes.min(axis=1), axes.max(axis=1), np.inf, axes, prices, weights)], 0
    while waiting:
        low, high, bound, axes, prices, weights = waiting.pop()
        if bound < level:
            continue
        gaps = np.square(np.maximum(np.maximum(low[:, None] - axes, axes - high[:, None]), 0)).sum(axis=0)
        near, middle, widths = np.flatnonzero(gaps * (1 - 1e-9) < prices), (low + high) / 2, high - low
        axes, prices, weights = axes.take(near, axis=1), prices[near], weights[near]
        offsets = axes - middle[:, None]
        level = max(
            level, weights @ np.maximum(prices - np.square(offsets).sum(axis=0), 0) + tolerance + 2 * rounding
        )
        counts = np.ceil(CUTS[len(low)] * widths / (widths.max() or 1)).clip(1).astype(int)
        ticks = [np.linspace(*each) for each in zip(low, high, counts + 1)]
        bounds = _bounds([each - at for each, at in zip(ticks, middle)], offsets, prices, weights) + rounding
        work += _WORK_PER_BOX + 30 * len(gaps) + len(near) * int((counts + 1).prod())
        if work > MAX_CORNER_WORK or stop() or not np.isfinite(bounds).all():
            return np.inf
        lows, highs = _mesh([each[:-1] for each in ticks]), _mesh([each[1:] for each in ticks])
        for part in np.argsort(bounds)[np.sort(bounds) >= level]:
            waiting.append((lows[:, part], highs[:, part], bounds[part], axes, prices, weights))
    return float(level)
