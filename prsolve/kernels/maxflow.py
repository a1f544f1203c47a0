"""Maximum flow on int64 capacities.

There is no source or sink: a positive `excess` is moved toward negative ones, as far as the arcs allow.
Push-relabel goes first, because it bundles many small amounts. Where amounts have far to go, and they are few or
its waves stop paying, the search trees of Boykov and Kolmogorov find the narrow passages.
A large picture is first worked on in strips, which fit the cache and can be shared among threads.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from prsolve.core.budget import Budget
from prsolve.core.numbers import Array
from prsolve.core.threads import side_by_side
from prsolve.kernels.adjacency import Adjacency
from prsolve.kernels.casts import index
from prsolve.kernels.jit import kernel
from prsolve.kernels.search_trees import FIELDS, augment_by_trees
from prsolve.kernels.vectors import prefetch

_MAXIMAL, _UNFINISHED, _FOR_TREES = range(3)
_LEAST_STRIP, _STRIP_ROUNDS = 8192, 4


class Flow(NamedTuple):
    residual: Array
    excess: Array
    level: Array
    queue: Array
    nodes: Array
    threads: int


def empty_flow(graph: Adjacency, threads: int = 1) -> Flow:
    size = len(graph.first) - 1
    level, queue = np.zeros((2, size + 1), np.int32)
    return Flow(
        np.zeros(len(graph.head), np.int64),
        np.zeros(size, np.int64),
        level,
        queue,
        np.empty((size, FIELDS), np.int32),
        threads,
    )


def strip_count(graph: Adjacency) -> int:
    """The most ranges of vertices, a power of 2, that are each far wider than any edge is long."""
    return 1 << max((len(graph.first) // max(8 * graph.band, _LEAST_STRIP)).bit_length() - 1, 0)


def maximise(graph: Adjacency, flow: Flow, budget: Budget) -> bool:
    """Push until the flow is maximal or the time is up, and tell which. The result is the same on any threads."""
    size, sweep = len(flow.excess), len(graph.head) + len(flow.excess) + 1

    def in_strip(low: int, high: int) -> None:
        if not budget.expired:
            _push(
                graph,
                flow._replace(queue=np.empty(high - low + 1, np.int32)),
                low,
                high,
                _STRIP_ROUNDS,
                np.inf,
            )

    count = strips = strip_count(graph)
    while count > 1 and (count == strips or 500 * np.count_nonzero(flow.excess > 0) > size):
        side_by_side(
            in_strip, list(pairwise(size * each // count for each in range(count + 1))), flow.threads
        )
        count = count // 4 or 1
    if strips > 1 and stranded(graph, flow) >= 0:
        return True
    movable, patience = np.inf, 2 + sweep // 5_000_000
    while True:
        state, movable = _push(graph, flow, 0, size, 10_000_000 // sweep + 1, movable)
        if state == _FOR_TREES:  # they grow crooked, so in the end push-relabel gets another turn
            cursor, movable = np.zeros(3, np.int64), np.inf
            for _ in range(patience):
                if augment_by_trees(
                    graph, flow.residual, flow.excess, flow.nodes, flow.queue, flow.level, cursor
                ):
                    return True
                if budget.expired:
                    return False
            patience *= 3
        if state == _MAXIMAL or budget.expired:
            return bool(state == _MAXIMAL)


@kernel
def _push(
    graph: Adjacency, flow: Flow, low: int, high: int, rounds: int, earlier: float
) -> tuple[int, float]:
    """Push-relabel within a range of vertices. Also returns the excess that could move before the last wave."""
    for _ in range(rounds):
        active, movable = _relabel_all(graph, flow, low, high)
        far = active > 0 and flow.level[flow.queue[0]] > 48
        if far and 32 * active < high - low and _has_bottlenecks(graph, flow, low, high):
            return _FOR_TREES, earlier
        if _wave(graph, flow, low, high, active):
            return _MAXIMAL, earlier
        if far and movable > 0.7 * earlier:
            return _FOR_TREES, earlier
        earlier = movable
    return _UNFINISHED, earlier


@kernel
def _has_bottlenecks(graph: Adjacency, flow: Flow, low: int, high: int) -> bool:
    """Judged by a sample. Where capacities are alike, each augmentation would cut a whole path out of its tree."""
    least, most = np.inf, 0.0
    for arc in range(graph.first[low], graph.first[high], (graph.first[high] - graph.first[low]) // 200 + 1):
        inside = low <= graph.head[arc] < high
        capacity = float(flow.residual[arc] + flow.residual[graph.sister[arc]]) if inside else 0.0
        least, most = min(least, capacity if capacity else least), max(most, capacity)
    return 4 * least < most


@kernel
def _wave(graph: Adjacency, flow: Flow, low: int, high: int, back: int) -> bool:
    """Invariant: `level` never falls by more than 1 along an arc with residual capacity."""
    first, head, sister = graph.first, graph.head, graph.sister
    residual, excess, level, queue = flow.residual, flow.excess, flow.level, flow.queue
    size, front, arcs = high - low, 0, first[high] - first[low]
    steps = (arcs + size) // 2 + back * (arcs // max(size, 1))
    while front != back and steps >= 0:
        vertex = index(queue[front])
        front = front + 1 if front < size else 0
        left, below, lowest = excess[vertex], level[vertex] - 1, size
        for arc in range(index(first[vertex]), index(first[vertex + 1])):
            other = index(head[arc])
            if residual[arc] > 0 and index(other - low) < size:
                if level[other] > below:
                    lowest = min(lowest, level[other])
                    continue
                amount = min(left, residual[arc])
                residual[arc] -= amount
                residual[index(sister[arc])] += amount
                if excess[other] <= 0 < excess[other] + amount:
                    queue[back] = other
                    back = back + 1 if back < size else 0
                excess[other] += amount
                left -= amount
                if left == 0:
                    break
        excess[vertex] = left
        steps -= first[vertex + 1] - first[vertex]
        if left > 0:
            level[vertex] = lowest + 1
            if lowest + 1 < size:
                queue[back] = vertex
                back = back + 1 if back < size else 0
    return front == back


@kernel
def _relabel_all(graph: Adjacency, flow: Flow, low: int, high: int) -> tuple[int, int]:
    """Distances to negative excess. Queues the vertices that can push, farthest first, and sums their excess."""
    residual, excess, level, queue = flow.residual, flow.excess, flow.level, flow.queue
    size = high - low
    back = waiting = 0
    for vertex in range(index(low), index(high)):
        level[vertex] = 0 if excess[vertex] < 0 else size
        queue[back] = vertex
        back += excess[vertex] < 0
        waiting += excess[vertex] > 0
    front = 0
    while front < back and waiting:
        vertex = index(queue[front])
        front += 1
        if front + 16 < back:
            ahead = graph.first[index(queue[front + 8])]
            prefetch(graph.first, queue[front + 16])
            prefetch(graph.head, ahead)
            prefetch(graph.sister, ahead)
            prefetch(residual, ahead)
        for arc in range(index(graph.first[vertex]), index(graph.first[vertex + 1])):
            other = index(graph.head[arc])
            if index(other - low) < size and level[other] == size and residual[index(graph.sister[arc])] > 0:
                level[other] = level[vertex] + 1
                queue[back] = other
                back += 1
                waiting -= excess[other] > 0
    if front < back:  # stopped early: the rest is at least this far
        for vertex in range(index(low), index(high)):
            level[vertex] = min(level[vertex], level[queue[front]] + 1)
    active = movable = 0
    for position in range(back):
        if excess[queue[position]] > 0:
            movable += excess[queue[position]]
            queue[active] = queue[position]
            active += 1
    for position in range(active // 2):
        queue[position], queue[active - 1 - position] = queue[active - 1 - position], queue[position]
    return active, movable


@kernel
def stranded(graph: Adjacency, flow: Flow) -> int:
    """Put the least source side of a minimum cut in the queue, and count it; -1 if the flow is not maximal."""
    residual, excess, seen, queue = flow.residual, flow.excess, flow.level, flow.queue
    back = 0
    for vertex in range(len(excess)):
        seen[vertex] = excess[vertex] > 0
        queue[back] = vertex
        back += seen[vertex]
    front = 0
    while front < back:
        vertex = queue[front]
        front += 1
        if excess[vertex] < 0:
            return -1
        for arc in range(graph.first[vertex], graph.first[vertex + 1]):
            other = graph.head[arc]
            if not seen[other] and residual[arc] > 0:
                seen[other] = 1
                queue[back] = other
                back += 1
    return back
