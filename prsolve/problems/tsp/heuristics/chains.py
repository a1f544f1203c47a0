"""Lin and Kernighan's search (1973) with 3-opt moves as its steps.

A chain opens the tour at one edge and treats it as a path, numbered from its loose end. Each step reverses
stretches of that path on paper only; the tour is touched once the chain is known to shorten it.
"""

from typing import NamedTuple

import numpy as np

from prsolve.core.numbers import Array
from prsolve.kernels.casts import index, wide
from prsolve.kernels.jit import kernel
from prsolve.problems.tsp.arrays import Candidates, Geometry, length
from prsolve.problems.tsp.heuristics.tours import Tour, reverse, wrapped

MAX_STEPS = 30
HEAD, WAITING, LOGGED, STAMP, MOVES = range(5)
_NOISE = 2.0**-44
"""A gain below this share of the lengths given up may be a rounding error."""
LOG_ROOM = 20_000


class Workspace(NamedTuple):
    counts: Array
    queue: Array
    queued: Array
    """The cities from which a chain is still to be tried, as a ring and as flags."""
    cut: Array
    """Holds the chain's stamp at p if the chain has removed the edge after the tour's place p."""
    flips: Array
    """The first and last position on the path of each reversal so far."""
    touched: Array
    log: Array
    """The reversals of the tour since the last kick, for taking them back."""
    random: Array


class _Path(NamedTuple):
    """The tour opened at t1. It runs from the place `origin` in `direction`, with the first `flipped` reversals."""

    t1: int
    origin: int
    direction: int
    flipped: int
    stamp: int
    noise: float


class _Move(NamedTuple):
    """In the paper's terms, t3-t4 and t5-t6 leave, and t2-t3 and t4-t5 enter. A 2-opt move has no t5.

    t3 is at the position `at3` of the path, and t4 is on its side `side4`; likewise t5 and t6.
    """

    gain: float
    closes: bool
    """Whether the gain counts the edge back to t1 too, so that the tour is shorter."""
    at3: int
    side4: int
    t3: int
    t4: int
    at5: int
    side6: int
    t5: int
    t6: int


def workspace(size: int) -> Workspace:
    return Workspace(
        np.zeros(5, np.int64),
        np.empty(size, np.int32),
        np.zeros(size, bool),
        np.zeros(size, np.int64),
        np.empty((3 * MAX_STEPS + 4, 2), np.int64),
        np.empty(4 * MAX_STEPS + 8, np.int64),
        np.empty((LOG_ROOM, 2), np.int64),
        np.zeros(1, np.uint64),
    )


def wake_all(work: Workspace, cities: Array) -> None:
    work.queued[:] = False
    work.queue[: len(cities)], work.queued[cities] = cities, True
    work.counts[HEAD], work.counts[WAITING] = 0, len(cities)


@kernel(forceinline=True)
def _wake(work: Workspace, city: int) -> None:
    if not work.queued[city]:
        work.queued[city] = True
        work.queue[wrapped(work.counts[HEAD] + work.counts[WAITING], len(work.queue))] = city
        work.counts[WAITING] += 1


@kernel(forceinline=True)
def _locate(flips: Array, path: _Path, place: int, size: int) -> tuple[int, int]:
    """Where a place of the tour is on the path, and the direction of the tour that runs forward there."""
    position, direction = (place - path.origin) * path.direction, path.direction
    position += size if position < 0 else 0
    for flip in range(path.flipped):
        first, last = flips[index(flip), 0], flips[index(flip), 1]
        inside = np.uint64(position - first) <= np.uint64(last - first)
        position = first + last - position if inside else position
        direction = -direction if inside else direction
    return position, direction


@kernel(forceinline=True)
def _edge_at(place: int, direction: int, size: int) -> tuple[int, int]:
    """The next place in a direction, and the number of the edge to it."""
    other = wrapped(place + direction, size)
    return index(other), index(place if direction > 0 else other)


@kernel(forceinline=True)
def add_flip(flips: Array, count: int, first: int, last: int) -> int:
    flips[count, 0], flips[count, 1] = first, last
    return count + 1


@kernel
def carry_out(tour: Tour, work: Workspace, flips: int, touched: int, origin: int, direction: int) -> None:
    """Reversing the rest of the tour instead of a stretch gives the same tour, mirrored."""
    size = len(tour.order)
    for flip in range(flips):
        low, high = work.flips[flip, 0], work.flips[flip, 1]
        first, count = wrapped(origin + low if direction > 0 else origin - high, size), high - low + 1
        if 2 * count > size:
            first, count = wrapped(first + count, size), size - count
            origin, direction = (origin + direction * (low + high)) % size, -direction
        reverse(tour, first, count)
        if work.counts[LOGGED] < LOG_ROOM:
            add_flip(work.log, work.counts[LOGGED], first, count)
            work.counts[LOGGED] += 1
    for city in range(touched):
        _wake(work, work.touched[city])


@kernel
def chain(
    geometry: Geometry, near: Candidates, tour: Tour, work: Workspace, t1: int, direction: int, depth: int
) -> float:
    """Try to shorten the tour without the edge from t1 in a direction; return the gain."""
    work.counts[STAMP] += 1
    stamp = work.counts[STAMP]
    start, opened = _edge_at(tour.place[t1], direction, len(tour.order))
    origin, t2 = wide(start), index(tour.order[start])
    work.cut[opened] = stamp
    gain = removed = length(geometry, t1, t2)
    work.touched[0], work.touched[1] = t1, t2
    flipped, touched = 0, 2
    for _ in range(depth):
        path = _Path(t1, origin, direction, flipped, stamp, _NOISE * removed)
        move = _best_move(geometry, near, tour, work, path, t2, gain)
        if move.gain == 0:
            break
        flipped = _note(work.flips, flipped, move)
        for one, other in ((move.t3, move.t4), (move.t5, move.t6)):
            if one >= 0:
                forward = wrapped(tour.place[one] + 1, len(tour.order)) == tour.place[other]
                work.cut[tour.place[one if forward else other]] = stamp
                removed += length(geometry, one, other)
                work.touched[touched], work.touched[touched + 1] = one, other
                touched += 2
        if move.closes:
            carry_out(tour, work, flipped, touched, origin, direction)
            return move.gain
        gain, t2 = move.gain, index(move.t6)
    return 0.0


@kernel(forceinline=True)
def _best_move(
    geometry: Geometry, near: Candidates, tour: Tour, work: Workspace, path: _Path, t2: int, gain: float
) -> _Move:
    """The first move from the loose end t2 that closes with a gain, or else the most promising."""
    size, best = len(tour.order), _Move(0.0, False, 0, 0, 0, 0, 0, 0, 0, 0)
    for slot in range(near.cities.shape[1]):
        gain3 = gain - near.lengths[t2, index(slot)]
        if gain3 <= 0:
            break
        t3 = index(near.cities[t2, index(slot)])
        place3 = tour.place[t3]
        at3, forward3 = _locate(work.flips, path, place3, size)
        if at3 == 1 or at3 == size - 1 or abs(place3 - tour.place[t2]) == 1:
            continue
        for side4 in range(-1, 2, 2):
            place4, edge34 = _edge_at(place3, forward3 * side4, size)
            if work.cut[edge34] == path.stamp:
                continue
            t4 = index(tour.order[place4])
            gain4 = gain3 + length(geometry, t3, t4)
            if side4 < 0:
                closing = gain4 - length(geometry, path.t1, t4)
                if closing > path.noise + _NOISE * gain4:
                    return _Move(closing, True, at3, side4, wide(t3), wide(t4), 0, 0, -1, -1)
            begun = _Move(gain4, False, at3, side4, wide(t3), wide(t4), 0, 0, -1, -1)
            best = _best_ending(geometry, near, tour, work, path, begun, wide(place4), best)
            if best.closes:
                return best
    return best


@kernel(forceinline=True)
def _best_ending(
    geometry: Geometry,
    near: Candidates,
    tour: Tour,
    work: Workspace,
    path: _Path,
    begun: _Move,
    place4: int,
    best: _Move,
) -> _Move:
    """Choose t5 and t6 for a move that has got to t4. Keep `best` unless the result closes or promises more."""
    size, at3, side4, t4 = len(tour.order), begun.at3, begun.side4, index(begun.t4)
    for slot in range(near.cities.shape[1]):
        gain5 = begun.gain - near.lengths[t4, index(slot)]
        if gain5 <= 0:
            break
        t5 = index(near.cities[t4, index(slot)])
        place5 = tour.place[t5]
        if abs(place5 - place4) == 1:
            continue
        at5, forward5 = _locate(work.flips, path, place5, size)
        if side4 < 0:
            if at5 == size - 1 or at3 - 2 <= at5 <= at3:
                continue
            first_side = last_side = 1 if at5 < at3 else -1
        elif at5 < at3:
            first_side, last_side = -1 if at5 else 1, 1
        else:
            continue
        for side6 in range(first_side, last_side + 1, 2):
            place6, edge56 = _edge_at(place5, forward5 * side6, size)
            if work.cut[edge56] == path.stamp:
                continue
            t6 = index(tour.order[place6])
            gain6 = gain5 + length(geometry, t5, t6)
            closing = gain6 - length(geometry, path.t1, t6)
            if closing > path.noise + _NOISE * (begun.gain + gain6):
                return _Move(closing, True, at3, side4, begun.t3, begun.t4, at5, side6, wide(t5), wide(t6))
            if gain6 > best.gain and gain6 > near.lengths[t6, 0]:
                best = _Move(gain6, False, at3, side4, begun.t3, begun.t4, at5, side6, wide(t5), wide(t6))
    return best


@kernel(forceinline=True)
def _note(flips: Array, count: int, move: _Move) -> int:
    """The reversals that make t6, or t4 if `side6` is 0, the path's loose end."""
    at3, at5, side6 = move.at3, move.at5, move.side6
    if move.side4 < 0:
        count = add_flip(flips, count, 0, at3 - 1)
        return add_flip(flips, count, 0, at5 - 1 if side6 < 0 else at3 - at5 - 2) if side6 else count
    if side6 < 0:
        return add_flip(flips, add_flip(flips, count, 0, at5 - 1), at5, at3)
    return add_flip(flips, add_flip(flips, add_flip(flips, count, 0, at5), at5 + 1, at3), 0, at3)
