"""Descents by Lin and Kernighan's chains, and the double-bridge kicks that restart them."""

import numpy as np

from prsolve.core.numbers import Array
from prsolve.kernels.casts import wide
from prsolve.kernels.jit import kernel
from prsolve.problems.tsp.arrays import Candidates, Geometry, length
from prsolve.problems.tsp.heuristics.chains import (
    HEAD,
    LOG_ROOM,
    LOGGED,
    MOVES,
    WAITING,
    Workspace,
    add_flip,
    carry_out,
    chain,
)
from prsolve.problems.tsp.heuristics.tours import Tour, draw, reverse, wrapped


@kernel
def _descend(
    geometry: Geometry, near: Candidates, tour: Tour, work: Workspace, depth: int, tries: int, moves: int
) -> float:
    """Try chains from the waiting cities, within a number of tries and of moves; return the gain."""
    counts, total = work.counts, 0.0
    while counts[WAITING] and tries > 0 and moves > 0:
        city = wide(work.queue[counts[HEAD]])
        counts[HEAD] = wrapped(counts[HEAD] + 1, len(work.queue))
        counts[WAITING] -= 1
        work.queued[city] = False
        tries -= 1
        for direction in range(-1, 2, 2):
            gain = chain(geometry, near, tour, work, city, direction, depth)
            if gain > 0:
                total += gain
                counts[MOVES] += 1
                moves -= 1
                break
    return total


@kernel(forceinline=True)
def _loose(geometry: Geometry, tour: Tour, place: int) -> int:
    """The next place, if the edge into this one is fixed."""
    size = len(tour.order)
    fixed = (
        len(geometry.special)
        and length(geometry, tour.order[wrapped(place - 1, size)], tour.order[place]) < 0
    )
    return wrapped(place + 1, size) if fixed else place


@kernel
def _double_bridge(
    geometry: Geometry, near: Candidates, tour: Tour, work: Workspace, city: int, walk: int
) -> float:
    """Reorder the four stretches between cities that a random walk meets; return the gain."""
    size, origin = len(tour.order), wide(tour.place[city])
    origin = _loose(geometry, tour, origin)
    ends = work.touched
    for found in range(3):
        for _ in range(1 + draw(work.random, walk)):
            city = wide(near.cities[city, draw(work.random, near.cities.shape[1])])
        ends[found] = wrapped(_loose(geometry, tour, wide(tour.place[city])) - origin, size)
    one, three = min(ends[0], ends[1], ends[2]), max(ends[0], ends[1], ends[2])
    two = ends[0] + ends[1] + ends[2] - one - three
    if not 0 < one < two < three:
        return 0.0
    gain = 0.0
    for side, position in enumerate((wide(0), one, two, three)):
        ends[2 * side] = tour.order[wrapped(origin + position - 1, size)]
        ends[2 * side + 1] = tour.order[wrapped(origin + position, size)]
    for side in range(4):
        gain += length(geometry, ends[2 * side], ends[2 * side + 1])
        gain -= length(geometry, ends[2 * side], ends[(2 * side + 5) % 8])
    for side in range(4):
        if len(geometry.special) and length(geometry, ends[2 * side], ends[2 * side + 1]) < 0:
            return 0.0
    flips = add_flip(work.flips, add_flip(work.flips, 0, 0, one - 1), one, two - 1)
    flips = add_flip(work.flips, add_flip(work.flips, flips, two, three - 1), 0, three - 1)
    carry_out(tour, work, flips, wide(8), origin, wide(1))
    return gain


def descend(
    geometry: Geometry, near: Candidates, tour: Tour, work: Workspace, depth: int, tries: int, moves: int
) -> float:
    return _improve(geometry, near, tour, work, depth, tries, moves, 0, np.empty(0, np.int64))


def kick(
    geometry: Geometry, near: Candidates, tour: Tour, work: Workspace, depth: int, walk: int, cities: Array
) -> float:
    """At each of some cities: disturb the tour, descend, and go back if it is longer. Return the gain."""
    moves = LOG_ROOM // len(work.flips) - 1
    return _improve(geometry, near, tour, work, depth, 100 * moves, moves, walk, cities)


@kernel
def _improve(
    geometry: Geometry,
    near: Candidates,
    tour: Tour,
    work: Workspace,
    depth: int,
    tries: int,
    moves: int,
    walk: int,
    cities: Array,
) -> float:
    """Descents and kicks share one kernel, so that the chains are compiled once."""
    if not walk:
        return _descend(geometry, near, tour, work, depth, tries, moves)
    total = 0.0
    for turn in range(len(cities)):
        work.counts[LOGGED] = 0
        gain = _double_bridge(geometry, near, tour, work, cities[turn], walk)
        gain += _descend(geometry, near, tour, work, depth, tries, moves)
        if gain >= 0:
            total += gain
            continue
        for entry in range(work.counts[LOGGED] - 1, -1, -1):
            reverse(tour, work.log[entry, 0], work.log[entry, 1])
    return total
