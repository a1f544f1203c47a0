"""Light dominoes: splits of the vertices in three parts, between which little more than 3 is sent.

The parts are sought among the intervals of some orders. Two dominoes serve alike if the edges between their first
two parts differ by a cut of the graph, so only the lightest of each such class is kept.
"""

from typing import NamedTuple

import numpy as np

from prsolve.core.numbers import Array
from prsolve.kernels.adjacency import Adjacency
from prsolve.kernels.jit import kernel

_MAX_EXCESS = 0.6
_PER_VERTEX = 24
_INTERVALS_PER_VERTEX = 80
_SIZE_PENALTY = 2e-4


class Dominoes(NamedTuple):
    """Row (o, i, j, k) of `bounds` stands for the places [i, j) and [j, k) of order o, taken around its end."""

    orders: Array
    bounds: Array
    excess: Array
    """Over 3, and a little for size."""


class _Intervals(NamedTuple):
    borders: Array
    signs: Array
    """For each start, the slack of the interval up to the present end, and the signature of the edges within it."""
    first: Array
    starts: Array
    slacks: Array
    signatures: Array
    """The same for the light intervals, by their ends."""


def light_dominoes(graph: Adjacency, values: Array, signatures: Array, orders: Array) -> Dominoes:
    """The edges' signatures must have the exclusive or 0 on every cut."""
    size = orders.shape[1]
    room, slots = _INTERVALS_PER_VERTEX * size, 2 << (_PER_VERTEX * size).bit_length()
    found = Dominoes(orders, np.empty((slots, 4), np.int32), np.empty(slots))
    whole = (np.empty(count, np.int64) for count in (size, size + 2, room))
    intervals = _Intervals(np.empty(size), *whole, np.empty(room), np.empty(room, np.int64))  # type: ignore[call-arg]
    classes = np.zeros(slots, np.int64)
    _collect(graph, values, signatures, np.argsort(orders), intervals, classes, found)
    used = np.flatnonzero(classes)
    return Dominoes(orders, found.bounds[used], found.excess[used])


@kernel
def _collect(
    graph: Adjacency,
    values: Array,
    signatures: Array,
    places: Array,
    intervals: _Intervals,
    classes: Array,
    found: Dominoes,
) -> None:
    borders, signs, first, starts, slacks, inside = intervals
    size, vacant = len(borders), len(classes) * 3 // 4
    for row in range(len(places)):
        count = first[0] = first[1] = 0
        for end in range(1, size + 1):
            vertex, borders[end - 1], signs[end - 1] = found.orders[row, end - 1], -2, 0
            for start in range(end):
                borders[start] += 2
            for arc in range(graph.first[vertex], graph.first[vertex + 1]):
                place = places[row, graph.head[arc]]
                value = values[graph.edge[arc]]
                sign = signatures[graph.edge[arc]]
                for start in range(place + 1 if place < end else 0):
                    borders[start] -= 2 * value
                    signs[start] ^= sign
            for start in range(end - 1, -1, -1):
                if borders[start] < 2 * _MAX_EXCESS and count < _INTERVALS_PER_VERTEX * end:
                    starts[count], slacks[count], inside[count] = start, max(borders[start], 0), signs[start]
                    count += 1
            first[end + 1] = count
            for right in range(first[end], count):
                middle = starts[right]
                for left in range(first[middle], first[middle + 1]):
                    start = starts[left]
                    excess = (slacks[left] + slacks[right] + max(borders[start], 0)) / 2
                    if excess >= _MAX_EXCESS or end - start == size:
                        continue
                    key = signs[start] ^ inside[left] ^ inside[right]
                    slot = key & len(classes) - 1
                    while classes[slot] and classes[slot] != key:
                        slot = slot + 1 & len(classes) - 1
                    largest = max(middle - start, end - middle, size - end + start)
                    excess += _SIZE_PENALTY * (size - largest)
                    if (excess < found.excess[slot]) if classes[slot] else (key != 0 and vacant > 0):
                        vacant -= not classes[slot]
                        classes[slot], found.excess[slot], bounds = key, excess, found.bounds[slot]
                        bounds[0], bounds[1], bounds[2], bounds[3] = row, start, middle, end
                        if largest == middle - start:
                            bounds[1], bounds[2], bounds[3] = middle, end, start + size
                        elif largest == end - middle:
                            bounds[1], bounds[2], bounds[3] = end, start + size, middle + size
