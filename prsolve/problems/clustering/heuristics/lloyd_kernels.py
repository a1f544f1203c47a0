"""The kernels of the k-means method.

Each point holds a margin: a lower bound on how much farther the second nearest centre is than its own.
Moving the centres uses some of it up (Hamerly, 2010), and only points whose margin is spent are revisited.
So that no margin needs updating, it is stored on top of all that its cluster had used up at the time.
"""

from typing import Any, NamedTuple

import numpy as np

from prsolve.core.numbers import Array
from prsolve.kernels.casts import index
from prsolve.kernels.jit import kernel

as_index: Any = np.int64
"""Labels are stored in 32 bits, and widened so that each kernel has one signature."""
_SAFE = 1 - 1e-12
"""Margins shrink by this much, so that rounding never makes pruning change the result."""


class State(NamedTuple):
    points: Array
    origin: Array
    """Sums are of offsets from here, so that data far from zero loses no digits."""
    scale: float
    """It brings offsets within the range of single precision."""
    centres: Array
    sums: Array
    counts: Array
    weights: Array
    """Empty if every point weighs 1."""
    masses: Array
    labels: Array
    proposed: Array
    """Each point's nearest centre, which `_move_points` makes its label."""
    margins: Array
    spent: Array
    neighbours: Array
    """For each centre the nearest others, nearest first. It has no columns when BLAS does the search."""
    spacings: Array


@kernel(forceinline=True)
def squared_gap(points: Array, point: int, centres: Array, centre: int) -> float:
    total = 0.0
    for axis in range(points.shape[1]):
        difference = points[point, axis] - centres[centre, axis]
        total += difference * difference
    return total


@kernel
def two_nearest(points: Array, point: int, centres: Array, first: int) -> tuple[int, float, float]:
    """The nearest centre, `first` on a tie, and the two least squared distances."""
    label, best, second = first, squared_gap(points, point, centres, first), np.inf
    for centre in range(len(centres)):
        if centre != first:
            square = squared_gap(points, point, centres, centre)
            second = min(second, max(square, best))
            if square < best:
                label, best = centre, square
    return label, best, second


@kernel
def rank_neighbours(centres: Array, neighbours: Array, spacings: Array) -> None:
    width = neighbours.shape[1]
    for centre in range(len(centres) if width else 0):
        spacings[centre] = np.inf
        for other in range(len(centres)):
            square = squared_gap(centres, centre, centres, other)
            if other != centre and square < spacings[centre, width - 1]:
                place = width - 1
                while place and spacings[centre, place - 1] > square:
                    spacings[centre, place] = spacings[centre, place - 1]
                    neighbours[centre, place] = neighbours[centre, place - 1]
                    place -= 1
                spacings[centre, place], neighbours[centre, place] = square, other
        for place in range(width):
            spacings[centre, place] = np.sqrt(spacings[centre, place]) * _SAFE


@kernel
def _due(margins: Array, spent: Array, labels: Array, start: int, stop: int, due: Array) -> int:
    count = 0
    for point in range(start, stop):
        due[index(count)] = point
        count += margins[index(point)] <= spent[index(labels[index(point)])]
    return count


@kernel
def _search_neighbours(state: State, due: Array) -> None:
    """A centre that is s away from a point's own is at least s - (the point's distance) from the point."""
    points, centres, neighbours, spacings = state.points, state.centres, state.neighbours, state.spacings
    labels, proposed, margins, spent = state.labels, state.proposed, state.margins, state.spent
    for listed in due:
        point = index(listed)
        own = label = labels[point]
        best, second = squared_gap(points, point, centres, index(own)), np.inf
        reach, beyond = np.sqrt(best), -1.0
        for place in range(neighbours.shape[1]):
            beyond = spacings[index(own), place] - reach
            if beyond > 0 and beyond * beyond >= second or beyond == np.inf:
                beyond = np.inf
                break
            square = squared_gap(points, point, centres, index(neighbours[index(own), place]))
            second = min(second, max(square, best))
            if square < best:
                label, best = neighbours[own, place], square
        if beyond < np.sqrt(best):
            label, best, second = two_nearest(points, point, centres, label)
            beyond = np.inf
        proposed[point] = label
        margins[point] = (min(np.sqrt(second), beyond) + spent[label]) * _SAFE - np.sqrt(best)


@kernel(fastmath={"reassoc"})
def _to_single(points: Array, rows: Array, origin: Array, scale: float, out: Array, squares: Array) -> None:
    for place in range(len(rows)):
        source, target = points[rows[place]], out[place]
        for axis in range(len(origin)):
            target[axis] = np.float32((source[axis] - origin[axis]) * scale)
        total = np.float32(0)
        for axis in range(len(origin)):
            total += target[axis] * target[axis]
        squares[place] = total


@kernel(fastmath={"reassoc"})
def _long_gap(one: Array, other: Array) -> float:
    total = 0.0
    for axis in range(len(one)):
        total += (one[axis] - other[axis]) ** 2
    return total


@kernel
def _two_least(products: Array, squares: Array, best: Array, second: Array, labels: Array) -> None:
    """Per column, of |c|² - 2 c·x. The inner loop runs across points, so that it is vectorised."""
    best[:], second[:], labels[:] = np.inf, np.inf, 0
    for centre in range(len(squares)):
        row, square = products[centre], squares[centre]
        for place in range(len(best)):
            score = square - (row[place] + row[place])
            least = best[place]
            runner_up = second[place]
            label = labels[place]
            larger = score if score > least else least
            second[place] = larger if larger < runner_up else runner_up
            labels[place] = np.int32(centre) if score < least else label
            best[place] = score if score < least else least


@kernel
def _search_by_products(state: State, due: Array, block: int) -> None:
    """Single-precision BLAS, with a bound on its error; a point that is too close to call is done exactly."""
    points, centres, scale = state.points, state.centres, state.scale
    proposed, margins, spent = state.proposed, state.margins, state.spent
    k, dimensions = centres.shape
    single, lengths = np.empty((k, dimensions), np.float32), np.empty(k, np.float32)
    _to_single(centres, np.arange(k), state.origin, scale, single, lengths)
    batch, products = np.zeros((block, dimensions), np.float32), np.empty((k, block), np.float32)
    squares = np.empty(block, np.float32)
    best = np.empty(block, np.float32)
    second = np.empty(block, np.float32)
    labels, error = np.empty(block, np.int32), (dimensions + 8) * 2.0**-24
    for start in range(0, len(due), block):
        rows = due[start : start + block]
        _to_single(points, rows, state.origin, scale, batch, squares)
        np.dot(single, batch.T, products)
        _two_least(products, lengths, best, second, labels)
        for place in range(len(rows)):
            # A squared distance s is off by at most error·(|x| + |c|)² ≤ error·(8|x|² + 2s).
            point, label, length = rows[place], as_index(labels[place]), np.float64(squares[place])
            noise = 8 * error * length + 1e-30
            near = (best[place] + length + noise) * (1 + 4 * error) / scale**2
            far = (second[place] + length - noise) * (1 - 4 * error) / scale**2
            if not near < far:
                own, limit, near, far = state.labels[point], near, np.inf, np.inf
                for centre in range(k):
                    score = lengths[centre] - (products[centre, place] + products[centre, place])
                    square = (score + length - noise) * (1 - 4 * error) / scale**2
                    if not square > limit:
                        square = _long_gap(points[point], centres[centre])
                    far = min(far, max(square, near))
                    if square < near or (square == near and centre == own):
                        label, near = centre, square
            proposed[point] = label
            margins[point] = (np.sqrt(far) + spent[label]) * _SAFE - np.sqrt(near)


@kernel
def propose(state: State, start: int, stop: int, block: int | None) -> None:
    """Find the nearest centres of a range of points. Threads may take different ranges.

    BLAS searches `block` points at once. With None the neighbours are searched, and BLAS's part is not compiled.
    """
    due = np.empty(min(stop - start + 1, 8192), np.int64)
    for first in range(start, stop, len(due)):
        count = _due(state.margins, state.spent, state.labels, first, min(first + len(due), stop), due)
        if block is None:
            _search_neighbours(state, due[:count])
        elif count:
            _search_by_products(state, due[:count], block)


@kernel(forceinline=True)
def shift_sum(state: State, point: int, cluster: int, sign: int) -> None:
    """Add a point to a cluster's sums, or take it off."""
    points, origin, sums = state.points, state.origin, state.sums
    weight = sign * (state.weights[point] if len(state.weights) else 1.0)
    for axis in range(points.shape[1]):
        sums[cluster, axis] += weight * (points[point, axis] - origin[axis])
    state.counts[cluster] += sign
    state.masses[cluster] += weight


@kernel
def recount(state: State) -> None:
    for cluster in range(len(state.counts)):
        state.counts[cluster], state.masses[cluster] = 0, 0.0
        for axis in range(len(state.origin)):
            state.sums[cluster, axis] = 0.0
    for point in range(len(state.labels)):
        shift_sum(state, point, state.labels[point], 1)


@kernel
def _fill_empty(state: State, empty: int) -> None:
    """The point farthest from its centre leaves for the empty cluster, as in scikit-learn."""
    points, centres, labels, counts = state.points, state.centres, state.labels, state.counts
    farthest, largest = 0, -1.0
    for point in range(len(labels)):
        square = squared_gap(points, point, centres, labels[point])
        if square > largest and counts[labels[point]] > 1:
            farthest, largest = point, square
    for cluster, sign in ((as_index(labels[farthest]), -1), (empty, 1)):
        shift_sum(state, farthest, cluster, sign)
    labels[farthest] = state.proposed[farthest] = empty
    state.margins[farthest] = -np.inf


@kernel
def _move_points(state: State, afresh: bool) -> int:
    """Relabel as proposed, leaving no cluster empty. Returns the number of points moved."""
    counts, labels, proposed, moved = state.counts, state.labels, state.proposed, 0
    for point in range(len(labels)):
        old, new = labels[point], proposed[point]
        if old != new:
            labels[point] = new
            moved += 1
            if not afresh:
                shift_sum(state, point, old, -1)
                shift_sum(state, point, new, 1)
    if afresh:
        recount(state)
    for cluster in range(len(counts)):
        if counts[cluster] == 0:
            _fill_empty(state, cluster)
            moved += 1
    return moved


@kernel
def _move_centres(state: State) -> None:
    centres, spent = state.centres, state.spent
    shifts, largest, runner_up = np.empty(len(centres)), 0.0, 0.0
    for cluster in range(len(centres)):
        square = 0.0
        for axis in range(centres.shape[1]):
            mean = state.origin[axis] + state.sums[cluster, axis] / state.masses[cluster]
            square += (mean - centres[cluster, axis]) ** 2
            centres[cluster, axis] = mean
        shifts[cluster] = np.sqrt(square)
        runner_up = max(runner_up, min(shifts[cluster], largest))
        largest = max(largest, shifts[cluster])
    for cluster in range(len(centres)):
        others = runner_up if shifts[cluster] == largest else largest
        spent[cluster] += (shifts[cluster] + others) / _SAFE
    rank_neighbours(centres, state.neighbours, state.spacings)


@kernel
def iterate(
    state: State, stop: int, block: int | None, most: int, settled: int, afresh: bool
) -> tuple[int, bool]:
    """Up to `most` iterations, until one moves at most `settled` points. Returns how many moved any.

    Points from `stop` on have had their centres proposed already.
    """
    for step in range(most):
        propose(state, 0, stop, block)
        moved = _move_points(state, afresh)
        if moved or not stop:
            _move_centres(state)
        if moved <= settled:
            return step + (moved > 0), True
    return most, False


@kernel
def own_squares(points: Array, centres: Array, labels: Array) -> Array:
    squares = np.empty(len(points))
    for point in range(len(points)):
        squares[point] = squared_gap(points, point, centres, labels[point])
    return squares
