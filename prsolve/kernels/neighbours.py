"""Nearest neighbours of points, by a k-d tree."""

from typing import NamedTuple

import numpy as np

from prsolve.core.numbers import Array
from prsolve.kernels.jit import kernel

LEAF_SIZE = 10
ANYWHERE = -1


class KdTree(NamedTuple):
    """Node v has the children 2v and 2v + 1, and holds `points[start[v] : stop[v]]`. The root is 1."""

    order: Array
    """Where each of the tree's points stood in the input. Close places in it are close in space."""
    points: Array
    start: Array
    stop: Array
    low: Array
    high: Array


def kd_tree(points: Array) -> KdTree:
    size, dimensions = points.shape
    nodes = 2 << ((size - 1) // LEAF_SIZE).bit_length()
    start, stop = np.zeros((2, nodes), np.int64)
    low, high = np.zeros((2, nodes, dimensions))
    tree = KdTree(np.arange(size), np.array(points, np.float64, order="C"), start, stop, low, high)
    _build(tree)
    return tree


def nearest(
    tree: KdTree, found: Array, first: int, last: int, norm: float = 2, quadrant: int = ANYWHERE
) -> None:
    """Fill the rows `first` to `last - 1` of `found` with each point's neighbours, the nearest first.

    Points are numbered as in the tree, and -1 pads a row. The norm is 1, 2 or infinite. A quadrant from 0
    to 3 keeps to that quarter of the plane of the first two axes, and so leaves out coincident points.
    """
    _search(
        tree, found, first, last, float(norm), quadrant, np.empty(found.shape[1]), np.empty(128, np.int64)
    )


@kernel(_nrt=False)
def _build(tree: KdTree) -> None:
    points, nodes = tree.points, len(tree.start)
    tree.stop[1] = len(points)
    for node in range(1, nodes):
        start, stop = tree.start[node], tree.stop[node]
        widest, width = 0, -1.0
        for axis in range(points.shape[1]):
            low, high = np.inf, -np.inf
            for point in range(start, stop):
                low, high = min(low, points[point, axis]), max(high, points[point, axis])
            tree.low[node, axis], tree.high[node, axis] = low, high
            if high - low > width:
                widest, width = axis, high - low
        if 2 * node < nodes:
            middle = (start + stop) // 2
            _select(tree, start, stop - 1, middle, widest)
            tree.start[2 * node], tree.stop[2 * node] = start, middle
            tree.start[2 * node + 1], tree.stop[2 * node + 1] = middle, stop


@kernel(_nrt=False)
def _select(tree: KdTree, first: int, last: int, rank: int, axis: int) -> None:
    """Hoare's selection. The pivot's place is scrambled, since points often come sorted."""
    points, order = tree.points, tree.order
    while first < last:
        pivot = points[first + (first * 40503 + last * 2654435761) % 1000003 % (last - first + 1), axis]
        left, right = first, last
        while left <= right:
            while points[left, axis] < pivot:
                left += 1
            while points[right, axis] > pivot:
                right -= 1
            if left <= right:
                order[left], order[right] = order[right], order[left]
                for each in range(points.shape[1]):
                    points[left, each], points[right, each] = points[right, each], points[left, each]
                left += 1
                right -= 1
        if right < rank:
            first = left
        if rank < left:
            last = right


@kernel(_nrt=False, forceinline=True)
def _reach(points: Array, point: int, low: Array, high: Array, box: int, norm: float, quadrant: int) -> float:
    """From a point to a box (squared, in the 2-norm); infinite if the box misses the quadrant."""
    if quadrant != ANYWHERE:
        right, up = high[box, 0] - points[point, 0], high[box, 1] - points[point, 1]
        left, down = points[point, 0] - low[box, 0], points[point, 1] - low[box, 1]
        if quadrant & 2:
            right, up, left = left, down, right
        ahead, aside = (up, left) if quadrant & 1 else (right, up)
        if (ahead <= 0) | (aside < 0):
            return np.inf
    if points.shape[1] == 2 and norm == 2:
        across = max(low[box, 0] - points[point, 0], points[point, 0] - high[box, 0], 0.0)
        along = max(low[box, 1] - points[point, 1], points[point, 1] - high[box, 1], 0.0)
        return across * across + along * along
    total = 0.0
    for axis in range(points.shape[1]):
        gap = max(low[box, axis] - points[point, axis], points[point, axis] - high[box, axis], 0.0)
        total = total + gap * gap if norm == 2 else total + gap if norm == 1 else max(total, gap)
    return total


@kernel(_nrt=False)
def _search(
    tree: KdTree, found: Array, first: int, last: int, norm: float, quadrant: int, reach: Array, stack: Array
) -> None:
    points, leaves, count = tree.points, len(tree.start) // 2, found.shape[1]
    for point in range(first, last):
        for slot in range(count):
            found[point, slot], reach[slot] = -1, np.inf
        node, height = 1, 0
        while node < leaves:
            node = 2 * node + (point >= tree.stop[2 * node])
            stack[height] = node ^ 1
            height += 1
        stack[height] = node
        while height >= 0:
            node = stack[height]
            height -= 1
            if _reach(points, point, tree.low, tree.high, node, norm, quadrant) >= reach[count - 1]:
                continue
            if node < leaves:
                nearer = 2 * node + (point >= tree.stop[2 * node])
                one = _reach(points, point, tree.low, tree.high, nearer, norm, quadrant)
                if _reach(points, point, tree.low, tree.high, nearer ^ 1, norm, quadrant) < one:
                    nearer ^= 1
                stack[height + 1], stack[height + 2] = nearer ^ 1, nearer
                height += 2
                continue
            for other in range(tree.start[node], tree.stop[node]):
                length = _reach(points, point, points, points, other, norm, quadrant)
                if length < reach[count - 1] and other != point:
                    keep_least(found[point], reach, other, length)


@kernel(_nrt=False, forceinline=True)
def keep_least(items: Array, keys: Array, item: int, key: float) -> None:
    """Insert into a sorted list, whose last entry drops out."""
    slot = len(keys) - 1
    while slot > 0 and keys[slot - 1] > key:
        items[slot], keys[slot] = items[slot - 1], keys[slot - 1]
        slot -= 1
    items[slot], keys[slot] = item, key
