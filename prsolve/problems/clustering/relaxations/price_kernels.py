"""What points with prices would save by each of many candidate centres. Points lie in compact blocks."""

from typing import NamedTuple

import numpy as np

from prsolve.core.numbers import Array
from prsolve.kernels.jit import kernel

BLOCK = 64
_NEAR = np.float32(0.05)


class Blocks(NamedTuple):
    axes: Array
    """By block, axis and point. The last block is filled up with points of weight 0."""
    weights: Array
    low: Array
    high: Array
    """The corners of the blocks, by axis and block."""
    rooted: bool
    """Whether a cost is the distance, and not its square."""


@kernel(fastmath=True)
def _gaps(blocks: Blocks, centre: Array, gaps: Array) -> None:
    """The least cost of serving a point of each block."""
    gaps[:] = 0.0
    for axis in range(len(centre)):
        low, high, at = blocks.low[axis], blocks.high[axis], centre[axis]
        for block in range(len(gaps)):
            gaps[block] += max(low[block] - at, at - high[block], np.float32(0)) ** 2
    if blocks.rooted:
        for block in range(len(gaps)):
            gaps[block] = np.sqrt(gaps[block])


@kernel(fastmath=True, forceinline=True)
def _costs(axes: Array, block: int, centre: Array, rooted: bool, costs: Array) -> None:
    for point in range(BLOCK):
        costs[point] = 0.0
    for axis in range(len(centre)):
        at = centre[axis]
        for point in range(BLOCK):
            costs[point] += (axes[block, axis, point] - at) ** 2
    if rooted:
        for point in range(BLOCK):
            costs[point] = np.sqrt(costs[point])


@kernel(fastmath=True)
def savings(blocks: Blocks, prices: Array, tops: Array, centres: Array, width: np.float32) -> Array:
    """Each candidate's savings, with the hinge rounded off over ±`width`. `tops` are the blocks' highest prices."""
    axes, weights, zero = blocks.axes, blocks.weights, np.float32(0)
    values, gaps, costs = np.zeros(len(centres)), np.empty(len(tops), np.float32), np.empty(BLOCK, np.float32)
    bend = np.float32(0.25 / width if width > 0 else 0)
    for candidate in range(len(centres)):
        centre, total = centres[candidate], 0.0
        _gaps(blocks, centre, gaps)
        for block in range(len(tops)):
            if gaps[block] < tops[block] + width:
                _costs(axes, block, centre, blocks.rooted, costs)
                part = zero
                for point in range(BLOCK):
                    saving = prices[block, point] - costs[point]
                    near = max(width - abs(saving), zero)
                    part += weights[block, point] * (max(saving, zero) + bend * near * near)
                total += float(part)
        values[candidate] = total
    return values


@kernel(fastmath=True)
def coverage(
    blocks: Blocks, prices: Array, tops: Array, centres: Array, width: np.float32, shares: Array
) -> Array:
    """For each point, the shares of the candidates by which it would save: the derivative of `savings`."""
    axes, covered = blocks.axes, np.zeros(prices.shape, np.float32)
    gaps, costs = np.empty(len(tops), np.float32), np.empty(BLOCK, np.float32)
    slope, half = np.float32(0.5 / width), np.float32(0.5)
    for candidate in range(len(centres)):
        centre, share = centres[candidate], np.float32(shares[candidate])
        _gaps(blocks, centre, gaps)
        for block in range(len(tops)):
            if gaps[block] < tops[block] + width:
                _costs(axes, block, centre, blocks.rooted, costs)
                for point in range(BLOCK):
                    part = half + slope * (prices[block, point] - costs[point])
                    covered[block, point] += share * min(max(part, np.float32(0)), np.float32(1))
    return covered


@kernel(fastmath=True)
def shifted(blocks: Blocks, prices: Array, tops: Array, centres: Array) -> Array:
    """Each candidate moved to the mean of the points that save by it: a step of mean shift, which raises ρ.

    For distances, nearer points count for more, as in Weiszfeld's method.
    """
    axes, weights, moved = blocks.axes, blocks.weights, centres.copy()
    gaps = np.empty(len(tops), np.float32)
    costs = np.empty(BLOCK, np.float32)
    pull = np.empty(centres.shape[1])
    for candidate in range(len(centres)):
        centre, mass = centres[candidate], 0.0
        pull[:] = 0.0
        _gaps(blocks, centre, gaps)
        for block in range(len(tops)):
            if gaps[block] < tops[block]:
                _costs(axes, block, centre, blocks.rooted, costs)
                part = np.float32(0)
                for point in range(BLOCK):
                    share = weights[block, point] / (costs[point] + _NEAR if blocks.rooted else np.float32(1))
                    costs[point] = share if costs[point] < prices[block, point] else np.float32(0)
                    part += costs[point]
                mass += float(part)
                for axis in range(len(centre)):
                    part = np.float32(0)
                    for point in range(BLOCK):
                        part += costs[point] * (axes[block, axis, point] - centre[axis])
                    pull[axis] += part
        for axis in range(len(centre) if mass > 0 else 0):
            moved[candidate, axis] += pull[axis] / mass
    return moved
