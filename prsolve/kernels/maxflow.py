"""Maximum flow on int64 capacities, by push-relabel with global relabelling.

There is no source or sink: a positive `excess` is moved toward negative ones, as far as the arcs allow.
Invariant: `level` never falls by more than 1 along an arc with residual capacity.
"""

from typing import NamedTuple

import numpy as np

from prsolve.core.numbers import Array
from prsolve.kernels.adjacency import Adjacency
from prsolve.kernels.jit import kernel


class Flow(NamedTuple):
    residual: Array
    excess: Array
    level: Array
    queue: Array


def empty_flow(graph: Adjacency) -> Flow:
    size = len(graph.first) - 1
    return Flow(
        np.zeros(len(graph.head), np.int64),
        np.zeros(size, np.int64),
        np.zeros(size, np.int32),
        np.zeros(size + 1, np.int32),
    )


@kernel
def push_flow(graph: Adjacency, flow: Flow, work: int) -> bool:
    """Push for about `work` steps, and tell whether the flow is maximal. Call again to go on."""
    first, head, sister = graph.first, graph.head, graph.sister
    residual, excess, level, queue = flow
    size = len(excess)
    while work > 0:
        back = _relabel_all(graph, flow)
        front = 0
        steps = len(head) + size
        work -= 2 * steps
        while front != back and steps > 0:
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
        if front == back:
            return True
    return False


@kernel
def _relabel_all(graph: Adjacency, flow: Flow) -> int:
    """Exact distances to negative excess. Queues the vertices that can still push, farthest first."""
    residual, excess, level, queue = flow
    size = len(excess)
    back = 0
    for vertex in range(size):
        level[vertex] = size
        if excess[vertex] < 0:
            level[vertex] = 0
            queue[back] = vertex
            back += 1
    front = 0
    while front < back:
        vertex = queue[front]
        front += 1
        for arc in range(graph.first[vertex], graph.first[vertex + 1]):
            other = graph.head[arc]
            if level[other] == size and residual[graph.sister[arc]] > 0:
                level[other] = level[vertex] + 1
                queue[back] = other
                back += 1
    active = 0
    for position in range(back):
        if excess[queue[position]] > 0:
            queue[active] = queue[position]
            active += 1
    for position in range(active // 2):
        queue[position], queue[active - 1 - position] = queue[active - 1 - position], queue[position]
    return active


@kernel
def stranded(graph: Adjacency, flow: Flow) -> int:
    """After a maximal flow, put the least source side of a minimum cut in the queue, and count it."""
    residual, excess, seen, queue = flow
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
