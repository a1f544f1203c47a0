"""An order of the cities in which a sweep has few states.

The states multiply with the later cities whose edges to earlier ones are in doubt. An edge is in doubt to the extent
that its reduced weight is small beside the gap. The *front* of a level adds up that doubt, and an order's estimate
is the sum of the exponentials of its fronts. Greedy orders from many starts are improved by annealing.
"""

from typing import NamedTuple

import numpy as np

from prsolve.check.tsp.public import Priced
from prsolve.core.numbers import Array
from prsolve.core.solver import Run
from prsolve.kernels.casts import index
from prsolve.kernels.jit import kernel
from prsolve.problems.tsp.heuristics.tours import draw, random_state

_NEIGHBOURS = 12
_GROWTH = 0.7
_MAX_SLICE = 20_000


class _Graph(NamedTuple):
    doubts: Array
    near: Array
    """Each city's neighbours, the most doubtful first."""
    degrees: Array


class _Order(NamedTuple):
    order: Array
    place: Array
    fronts: Array
    trial: Array
    behind: Array
    """Scratch: for some cities, the doubt in their edges to those before a level."""


def sweep_order(priced: Priced, effort: int, sharpness: float, run: Run) -> Array:
    """The time grows with the effort, and doubt fades with the sharpness."""
    graph, random, size = _graph_of(priced, sharpness), random_state(run.rng), priced.edges.size
    found: list[tuple[float, _Order]] = []
    while len(found) < 24 * effort and not (found and run.budget.expired):
        state = _Order(*np.empty((2, size), np.int64), *np.zeros((3, size + 1)))
        # A greedy order often ends at a good start.
        start = found[-1][1].order[-1] if len(found) % 2 else run.rng.integers(size)
        _grow(graph, state, int(start), run.rng.choice([0.3, 1, 3]) / size)
        found.append((_estimate(state), state))
    for count, moves in ((3 * effort, 30), (effort, 150)):
        found = sorted(found, key=lambda each: each[0])[:count]
        found = [(_annealed(graph, state, moves * size, random, run), state) for _, state in found]
    return min(found, key=lambda each: each[0])[1].order


def _graph_of(priced: Priced, sharpness: float) -> _Graph:
    edges, size = priced.edges, priced.edges.size
    doubts = np.zeros((size, size), np.float32)
    doubts[edges.tails, edges.heads] = (
        np.exp(-sharpness * np.abs(priced.reduced / priced.gap)) * ~edges.forced + 0.05
    )
    doubts += doubts.T
    count = min(_NEIGHBOURS + 1, size)
    near = np.argpartition(-doubts, count - 1, axis=1)[:, :count]
    near = np.take_along_axis(near, np.argsort(-np.take_along_axis(doubts, near, 1), axis=1), 1)
    weakest = doubts[np.arange(size), near[:, -1]]
    doubts[(doubts <= weakest) | (doubts <= weakest[:, None])] = 0
    present = np.take_along_axis(doubts, near, 1) > 0
    return _Graph(
        doubts, np.take_along_axis(near, np.argsort(~present, 1, kind="stable"), 1), present.sum(axis=1)
    )


def _estimate(state: _Order) -> float:
    return float(np.exp(_GROWTH * state.fronts).sum())


def _annealed(graph: _Graph, state: _Order, moves: int, random: Array, run: Run) -> float:
    slices = max(8, moves // _MAX_SLICE)
    for left in range(slices - 1, -1, -1):
        if not run.budget.expired:
            heat = (0.2 * (left / slices) ** 2 + 1e-4) * np.exp(_GROWTH * state.fronts.max())
            _anneal(graph, state, moves // slices, heat, random)
    return _estimate(state)


@kernel(_nrt=False, forceinline=True)
def _open(doubt: float) -> float:
    """What a city adds to the front. It has three degrees, however many edges are in doubt."""
    return min(doubt, 0.5 + 0.5 * doubt, 1.2)


@kernel(_nrt=False)
def _grow(graph: _Graph, state: _Order, city: int, patience: float) -> None:
    """Always take the city of the front that widens it least, with a bonus for having waited."""
    order, place, fronts, met, behind = state
    size, waiting = len(order), 1
    for each in range(size):
        order[each], place[each], met[each] = each, each, -1
    order[0], order[city], place[city], place[0] = city, 0, 0, city
    for level in range(size):
        waiting = max(waiting, level + 1)
        chosen, least, widening = level, np.inf, 0.0
        for position in range(level, waiting):
            city = order[position]
            change = -_open(behind[city])
            for slot in range(graph.degrees[city]):
                other = index(graph.near[city, slot])
                if place[other] >= level:
                    change += _open(behind[other] + graph.doubts[city, other]) - _open(behind[other])
            if change + patience * met[city] < least:
                chosen, least, widening = position, change + patience * met[city], change
        city = _swap(state, chosen, level)
        fronts[level + 1] = fronts[level] + widening
        for slot in range(graph.degrees[city]):
            neighbour = graph.near[city, slot]
            behind[neighbour] += graph.doubts[city, neighbour]
            if place[neighbour] >= waiting:
                met[_swap(state, place[neighbour], waiting)] = level
                waiting += 1


@kernel(_nrt=False, forceinline=True)
def _swap(state: _Order, one: int, other: int) -> int:
    """Exchange the cities at two places, and return the first."""
    city, displaced = state.order[one], state.order[other]
    state.order[one], state.order[other], state.place[city], state.place[displaced] = (
        displaced,
        city,
        other,
        one,
    )
    return city


@kernel(_nrt=False)
def _anneal(graph: _Graph, state: _Order, moves: int, heat: float, random: Array) -> None:
    """Slide single cities toward and past their neighbours."""
    for _ in range(moves):
        start = draw(random, len(state.order))
        city = state.order[start]
        end = state.place[graph.near[city, draw(random, min(4, graph.degrees[city]))]] + draw(random, 5) - 2
        if 0 <= end < len(state.order) and end != start:
            allowed = -heat * np.log((draw(random, 2**20) + 1) / 2**20)
            end, step = _slide(graph, state, start, end, allowed), 1 if end > start else -1
            for position in range(start, end, step):
                state.fronts[position + (step > 0)] = state.trial[position + (step > 0)]
                _swap(state, position, position + step)


@kernel(_nrt=False)
def _slide(graph: _Graph, state: _Order, start: int, end: int, allowed: float) -> int:
    """How far toward `end` a city can go at the allowed cost, or at a gain. The new fronts go into `trial`."""
    order, place, fronts, trial, behind = state
    city, step = order[start], 1 if end > start else -1
    count = graph.degrees[city]
    for slot in range(count + 1):  # the neighbours and then the city, whose own edges are left out
        other = graph.near[city, slot] if slot < count else city
        behind[slot] = 0
        for further in range(graph.degrees[other]):
            if place[graph.near[other, further]] < start:
                behind[slot] += graph.doubts[other, graph.near[other, further]]
    change, least, reached = 0.0, 0.0, start
    for position in range(start + step, end + step, step):
        passed, level = index(order[position]), position + (step < 0)
        behind[count] += step * graph.doubts[passed, city]
        added = -_open(behind[count])  # to the front, by having the city before the level
        for slot in range(count):
            neighbour = index(graph.near[city, slot])
            behind[slot] += step * graph.doubts[passed, neighbour]
            if place[neighbour] >= position + (step > 0):
                added += _open(behind[slot] + graph.doubts[city, neighbour]) - _open(behind[slot])
        trial[level] = fronts[level + step] - step * added
        change += np.exp(_GROWTH * trial[level]) - np.exp(_GROWTH * fronts[level])
        if change <= least + allowed:
            least, reached = min(least, change), position
    return reached
