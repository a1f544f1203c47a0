"""Maximum flow on int64 capacities.

There is no source or sink: a positive `excess` is moved toward negative ones, as far as the arcs allow.
Push-relabel goes first, because it bundles many small amounts. Where amounts have far to go, and they are few or
its waves stop paying, the search trees of Boykov and Kolmogorov find the narrow passages.
"""

from typing import NamedTuple

import numpy as np

from prsolve.core.numbers import Array
from prsolve.kernels.adjacency import Adjacency
from prsolve.kernels.jit import kernel
from prsolve.kernels.search_trees import FIELDS, augment_by_trees


class Flow(NamedTuple):
    residual: Array
    excess: Array
    level: Array
    queue: Array
    nodes: Array


def empty_flow(graph: Adjacency) -> Flow:
    size = len(graph.first) - 1
    level, queue = np.zeros((2, size + 1), np.int32)
    return Flow(
        np.zeros(len(graph.head), np.int64),
        np.zeros(size, np.int64),
        level,
        queue,
        np.empty((size, FIELDS), np.int32),
    )


@kernel
def push_flow(graph: Adjacency, flow: Flow) -> bool:
    """Work for a tenth of a second or so, and tell whether the flow is maximal. Call again to go on."""
    sweep = len(graph.head) + len(flow.excess)
    work, earlier = max(40_000_000, 6 * sweep), np.inf
    while work > 0:
        active, movable = _relabel_all(graph, flow)
        far = active > 0 and flow.level[flow.queue[0]] > 48
        few_and_far = far and 32 * active < len(flow.excess) and _has_bottlenecks(graph, flow)
        if not few_and_far and _wave(graph, flow, active, sweep // 2):
            return True
        work -= 2 * sweep
        if few_and_far or (far and movable > 0.7 * earlier):
            return augment_by_trees(
                graph, flow.residual, flow.excess, flow.nodes, flow.queue, flow.level, work + 4 * sweep
            )
        earlier = movable
    return False


@kernel(forceinline=True)
def _has_bottlenecks(graph: Adjacency, flow: Flow) -> bool:
    """Judged by a sample. Where capacities are alike, each augmentation would cut a whole path out of its tree."""
    least, most = np.inf, 0.0
    for arc in range(0, len(graph.head), len(graph.head) // 200 + 1):
        capacity = flow.residual[arc] + flow.residual[graph.sister[arc]]
        least, most = min(least, capacity if capacity else least), max(most, capacity)
    return 4 * least < most


@kernel(forceinline=True)
def _wave(graph: Adjacency, flow: Flow, back: int, steps: int) -> bool:
    """Invariant: `level` never falls by more than 1 along an arc with residual capacity."""
    first, head, sister = graph.first, graph.head, graph.sister
    residual, excess, level, queue, _ = flow
    size, front = len(excess), 0
    steps += back * (len(head) // max(size, 1))
    while front != back and steps >= 0:
        vertex = queue[front]
        front = front + 1 if front < size else 0
        left, below, lowest = excess[vertex], level[vertex] - 1, size
        for arc in range(first[vertex], first[vertex + 1]):
            if residual[arc] > 0:
                other = head[arc]
                if level[other] > below:
                    lowest = min(lowest, level[other])
                    continue
                amount = min(left, residual[arc])
                residual[arc] -= amount
                residual[sister[arc]] += amount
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


@kernel(forceinline=True)
def _relabel_all(graph: Adjacency, flow: Flow) -> tuple[int, int]:
    """Distances to negative excess. Queues the vertices that can push, farthest first, and sums their excess."""
    residual, excess, level, queue, _ = flow
    size = len(excess)
    back = waiting = 0
    for vertex in range(size):
        level[vertex] = 0 if excess[vertex] < 0 else size
        queue[back] = vertex
        back += excess[vertex] < 0
        waiting += excess[vertex] > 0
    front = 0
    while front < back and waiting:
        vertex = queue[front]
        front += 1
        for arc in range(graph.first[vertex], graph.first[vertex + 1]):
            other = graph.head[arc]
            if level[other] == size and residual[graph.sister[arc]] > 0:
                level[other] = level[vertex] + 1
                queue[back] = other
                back += 1
                waiting -= excess[other] > 0
    if front < back:  # stopped early: the rest is at least this far
        for vertex in range(size):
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
    """After a maximal flow, put the least source side of a minimum cut in the queue, and count it."""
    residual, excess, seen, queue, _ = flow
    back = 0
    for vertex in range(len(excess)):
        seen[vertex] = excess[vertex] > 0
        queue[back] = vertex
        back += seen[vertex]
    front = 0
    while front < back:
        vertex = queue[front]
        front += 1
        for arc in range(graph.first[vertex], graph.first[vertex + 1]):
            other = graph.head[arc]
            if not seen[other] and residual[arc] > 0:
                seen[other] = 1
                queue[back] = other
                back += 1
    return back
