"""First tours. Each is complete even if the time is up, and holds the fixed edges."""

from typing import Literal

import numpy as np

from prsolve.core.errors import InputError
from prsolve.core.numbers import Array
from prsolve.core.solver import Run
from prsolve.kernels.jit import kernel
from prsolve.problems.tsp.arrays import NEAREST_COUNT, Candidates, Geometry, SpatialIndex, length, lengths_of
from prsolve.problems.tsp.heuristics.assignment import patched

Init = Literal["greedy", "random", "nearest-neighbour", "insertion", "in-order", "given"]
_LENGTHS_PER_SLICE = 5_000_000
_GREEDY_ROUNDS = 30


def first_tour(space: SpatialIndex, init: Init, run: Run) -> Array:
    """The run's own start if it has one."""
    if run.start is not None:
        return space.numbers[run.start]
    if init == "given":
        raise InputError("init=given needs a tour: give --start FILE")
    if space.instance.is_one_way and init == "greedy":
        return with_fixed_edges(space, patched(space.one_way_lengths, space.assignment.following))
    if space.size <= 3:
        return np.arange(space.size, dtype=np.int32)
    if init == "random":
        tour = space.numbers[run.rng.permutation(space.size)]
    elif init == "in-order":
        tour = space.numbers[np.arange(space.size)]
    elif init == "greedy":
        tour = greedy(space)
    else:
        tour = insertion(space, run) if init == "insertion" else nearest_neighbour(space, run)
    return with_fixed_edges(space, tour)


def with_fixed_edges(space: SpatialIndex, tour: Array) -> Array:
    """Each path of fixed edges goes where the first of its ends stood. One-way roads enter it there."""
    if not len(space.fixed):
        return tour
    links = np.full((space.size, 2), -1, np.int32)
    _join(links, np.arange(space.size, dtype=np.int32), *np.ascontiguousarray(space.fixed.T))
    return _strung(links, tour[tour < space.instance.stops])


def greedy(space: SpatialIndex, wanted: tuple[Array, Array] | None = None) -> Array:
    """After any wanted edges, the shortest that still fits; the neighbours are renewed among the loose ends."""
    links = np.full((space.size, 2), -1, np.int32)
    other_end = np.arange(space.size, dtype=np.int32)
    _join(links, other_end, *np.ascontiguousarray(space.fixed.T))
    if wanted:
        _join(links, other_end, *wanted)
    ends, near = np.arange(space.size, dtype=np.int32), space.closest
    for _ in range(0 if space.budget.expired else _GREEDY_ROUNDS):
        tails, heads = ends.repeat(near.shape[1]), near.ravel()
        usable = heads > tails if len(ends) > 1000 and near is space.closest else heads >= 0
        tails, heads = tails[usable], heads[usable]
        ranked = np.argsort(lengths_of(space.plain, tails, heads))
        _join(links, other_end, tails[ranked], heads[ranked])
        ends = np.flatnonzero(links[:, 1] < 0).astype(np.int32)
        if len(ends) <= 2 or space.budget.expired:
            break
        near = space.nearest(5, ends)
    return _strung(links, np.arange(space.size, dtype=np.int32))


def nearest_neighbour(space: SpatialIndex, run: Run) -> Array:
    tour, place = np.arange(space.size, dtype=np.int32), np.arange(space.size, dtype=np.int32)
    first = int(run.rng.integers(space.size))
    tour[[0, first]] = place[[0, first]] = first, 0
    done = 1
    while done < space.size and not run.budget.expired:
        done = _go_to_nearest(space.geometry, space.candidates, tour, place, done)
    tour[done:].sort()
    return tour


def insertion(space: SpatialIndex, run: Run) -> Array:
    """The cities in a random order, each where it lengthens the tour least."""
    tour = space.numbers[run.rng.permutation(space.size)]
    spans, done = np.zeros(space.size), 1
    while done < space.size and not run.budget.expired:
        done = _insert(space.plain, tour, spans, done)
    tour[done:].sort()
    return tour


def _strung(links: Array, order: Array) -> Array:
    tour = np.empty(len(links), np.int32)
    _string(links, order, np.zeros(len(links), bool), tour)
    return tour


@kernel
def _join(links: Array, other_end: Array, tails: Array, heads: Array) -> None:
    """Add each edge that joins the ends of two paths."""
    for edge in range(len(tails)):
        tail, head = tails[edge], heads[edge]
        if links[tail, 1] < 0 and links[head, 1] < 0 and other_end[tail] != head:
            links[tail, int(links[tail, 0] >= 0)] = head
            links[head, int(links[head, 0] >= 0)] = tail
            first, last = other_end[tail], other_end[head]
            other_end[first], other_end[last] = last, first


@kernel
def _string(links: Array, order: Array, seen: Array, tour: Array) -> None:
    """The paths one after another, as their ends come in `order`."""
    done = 0
    for end in order:
        if links[end, 1] < 0 and not seen[end]:
            previous, city = -1, end
            while city >= 0:
                tour[done], seen[city] = city, True
                done += 1
                previous, city = city, links[city, int(links[city, 0] == previous)]


@kernel
def _go_to_nearest(geometry: Geometry, candidates: Candidates, tour: Array, place: Array, done: int) -> int:
    """The cities not yet visited stand after the first `done`."""
    work = 0
    while done < len(tour) and work < _LENGTHS_PER_SLICE:
        city, chosen, least = tour[done - 1], -1, np.inf
        for slot in range(NEAREST_COUNT - 1, -1, -1):
            if place[candidates.cities[city, slot]] >= done:
                chosen = candidates.cities[city, slot]
        if chosen < 0:
            work += len(tour) - done
            for later in range(done, len(tour)):
                span = length(geometry, city, tour[later])
                if span < least:
                    chosen, least = tour[later], span
        displaced = tour[done]
        tour[place[chosen]], place[displaced] = displaced, place[chosen]
        tour[done], place[chosen] = chosen, done
        done += 1
    return done


@kernel
def _insert(geometry: Geometry, tour: Array, spans: Array, done: int) -> int:
    """`spans` holds the length of the edge into each of the first `done` places."""
    work = 0
    while done < len(tour) and work < _LENGTHS_PER_SLICE:
        city, chosen, least = tour[done], 0, np.inf
        before = length(geometry, tour[done - 1], city)
        for place in range(done):
            after = length(geometry, city, tour[place])
            if before + after - spans[place] < least:
                chosen, least = place, before + after - spans[place]
            before = after
        for place in range(done, chosen, -1):
            tour[place], spans[place] = tour[place - 1], spans[place - 1]
        tour[chosen] = city
        spans[chosen] = length(geometry, tour[chosen - 1 if chosen else done], city)
        spans[chosen + 1] = length(geometry, city, tour[chosen + 1])
        done += 1
        work += done
    return done
