"""The 2-opt heuristic (Croes, 1958), as smoothed analysis studies it."""

import math
from itertools import islice
from typing import Literal, NamedTuple

import numpy as np

from prsolve.core.numbers import Array
from prsolve.core.solver import Outcome, Run, solver
from prsolve.kernels.casts import wide
from prsolve.kernels.jit import kernel
from prsolve.problems.tsp.arrays import (
    Blocks,
    Candidates,
    Geometry,
    SpatialIndex,
    candidates_of,
    length,
    within,
)
from prsolve.problems.tsp.exact.engine import feasible_tour
from prsolve.problems.tsp.heuristics.construction import Init
from prsolve.problems.tsp.heuristics.gadgets import gadget_steps
from prsolve.problems.tsp.heuristics.tours import Tour, beside, draw, random_state, reverse, tour_of, wrapped
from prsolve.problems.tsp.instance import Tsp

FIRST, BEST, RANDOM, LEAST = range(4)
_PIVOTS = {"first": FIRST, "best": BEST, "random": RANDOM, "least": LEAST, "gadgets": FIRST}
_CITY, _QUIET, _FOUND, _WORK = range(4)
_WORK_PER_SLICE = 4_000_000
_STEPS_PER_SLICE = 4096


class _Scan(NamedTuple):
    """A pass over the cities, which can be resumed."""

    counts: Array
    """The next city, the cities passed since the last step, the improving steps seen, and the work done."""
    move: Array
    gain: Array
    """The step chosen so far."""
    random: Array
    blocks: Blocks
    others: Array


@solver("two-opt", ("tsp",), "heuristic")
def two_opt(
    instance: Tsp,
    run: Run,
    *,
    pivot: Literal["first", "best", "random", "least", "gadgets"] = "first",
    init: Init = "greedy",
    trace: bool = False,
) -> Outcome:
    """Exchange two edges for two shorter ones, until no such step is left."""
    space = SpatialIndex(instance, run.budget)
    tour = tour_of(feasible_tour(space, init, run))
    start = space.cities[tour.order]
    run.report(objective=instance.evaluate(start))
    near = candidates_of(space.plain, space.closest)
    counts, move = np.zeros((2, 4), np.int64)
    scan = _Scan(
        counts, move, np.zeros(1), random_state(run.rng), space.blocks(), np.empty(space.size, np.int32)
    )
    steps, limit = 0, math.inf if run.max_steps is None else run.max_steps
    all_gains, all_moves = [np.empty(0)], [np.empty((0, 4), np.int64)]
    if pivot == "gadgets":
        last, scripted = start.tolist(), []
        for step in islice(gadget_steps(instance, start), run.max_steps):
            steps, last = steps + 1, step.order
            scripted += [step[:2]] * trace
            if run.budget.expired:
                break
        tour = tour_of(space.numbers[last])
        all_gains.append(np.array([gain for _, gain in scripted]))
        moved = np.array([cities for cities, _ in scripted], np.int64).reshape(-1, 4)
        all_moves.append(space.numbers[moved].astype(np.int64))
    finished = space.size < 4
    while not finished and steps < limit and not run.budget.expired:
        room = int(min(_STEPS_PER_SLICE, limit - steps))
        gains, moves = np.empty(room), np.empty((room, 4), np.int64)
        taken = _descend(space.geometry, near, tour, _PIVOTS[pivot], scan, gains, moves)
        steps += taken
        finished = bool(scan.counts[_QUIET] >= space.size)
        if trace:
            all_gains.append(gains[:taken])
            all_moves.append(moves[:taken])
        if space.size <= 100_000:
            run.report(objective=instance.evaluate(space.cities[tour.order]))
    details: dict[str, object] = {"local_optimum": finished}
    if trace:
        details["gains"] = np.concatenate(all_gains) * float(instance.unit)
        details["moves"] = space.cities[np.concatenate(all_moves)]
        details["start"] = start
    return Outcome(space.solution(tour.order), steps=steps, details=details)


@kernel(_nrt=False)
def _descend(
    geometry: Geometry, near: Candidates, tour: Tour, pivot: int, scan: _Scan, gains: Array, moves: Array
) -> int:
    """Take steps until a whole pass finds none, the log is full or the slice is over."""
    size, counts, taken = len(tour.order), scan.counts, 0
    counts[_WORK] = 0
    while counts[_QUIET] < size and taken < len(gains) and counts[_WORK] < _WORK_PER_SLICE:
        for direction in (1, -1):
            _look_from(geometry, near, tour, counts[_CITY], direction, pivot, scan)
        if pivot != FIRST or not counts[_FOUND]:
            counts[_CITY] = wrapped(counts[_CITY] + 1, size)
            counts[_QUIET] += 1
        if counts[_FOUND] and (pivot == FIRST or counts[_QUIET] == size):
            first = tour.place[scan.move[1]]
            count = wrapped(tour.place[scan.move[2]] - first, size) + 1
            if 2 * count > size:
                first, count = tour.place[scan.move[3]], size - count
            reverse(tour, wide(first), count)
            gains[taken] = scan.gain[0]
            for each in range(4):
                moves[taken, each] = scan.move[each]
            taken += 1
            counts[_QUIET] = counts[_FOUND] = 0
            counts[_WORK] += count
    return taken


@kernel(_nrt=False)
def _look_from(
    geometry: Geometry, near: Candidates, tour: Tour, city: int, direction: int, pivot: int, scan: _Scan
) -> None:
    """Offer the steps that give a city a shorter edge than the one to its neighbour in a direction.

    Every improving step is one of these. Where the neighbour list is too short, all close cities are tried.
    """
    listed, counts = near.cities.shape[1], scan.counts
    neighbour = beside(tour, city, direction)
    leaving = length(geometry, city, neighbour)
    covered = leaving <= near.lengths[city, listed - 1] < np.inf
    slot, stop = -1 if covered or pivot == FIRST else listed - 1, listed
    while not (pivot == FIRST and counts[_FOUND]):
        slot += 1
        counts[_WORK] += 1
        if slot == listed and not covered:
            stop += within(geometry, scan.blocks, city, leaving, scan.others)
        if slot == stop or (covered and near.lengths[city, slot] >= leaving):
            return
        other = wide(near.cities[city, slot] if slot < listed else scan.others[slot - listed])
        entering = length(geometry, city, other)
        if entering >= leaving or other == city:
            continue
        opposite = beside(tour, other, direction)
        if other == neighbour or opposite == city:
            continue
        also_leaving, also_entering = length(geometry, other, opposite), length(geometry, neighbour, opposite)
        # Rounding is monotone, so a step that passes this test shortens the tour in exact arithmetic too.
        gain = (leaving + also_leaving) - (entering + also_entering)
        if gain <= 0:
            continue
        move = (city, neighbour, other, opposite) if direction == 1 else (opposite, other, neighbour, city)
        if pivot == RANDOM and (move[0] > move[2] or (direction == -1 and also_entering < also_leaving)):
            continue  # each step is drawn from one of its four cities only
        counts[_FOUND] += 1
        if pivot == RANDOM:
            chosen = draw(scan.random, counts[_FOUND]) == 0
        else:
            chosen = counts[_FOUND] == 1 or (gain > scan.gain[0] if pivot == BEST else gain < scan.gain[0])
        if chosen:
            scan.gain[0] = gain
            scan.move[0], scan.move[1], scan.move[2], scan.move[3] = move
