"""Shortest walks in the double cover of a graph, whose node 2v + p is vertex v after p marked steps, mod 2."""

from typing import NamedTuple

import numpy as np

from prsolve.core.numbers import Array
from prsolve.kernels.adjacency import Adjacency
from prsolve.kernels.jit import kernel


class Search(NamedTuple):
    """Scratch space. Between searches every distance is infinite."""

    distance: Array
    arrival: Array
    """Twice the arc by which a node was reached, plus 1 if that step is marked; -1 at a source."""
    touched: Array
    heap_keys: Array
    heap_nodes: Array
    steps: Array
    """The walk that was found, in the form of `arrival`."""


def empty_search(graph: Adjacency) -> Search:
    nodes, pushes = 2 * len(graph.first), 4 * len(graph.head) + 4
    arrival, touched, steps = np.empty((3, nodes), np.int64)
    return Search(
        np.full(nodes, np.inf), arrival, touched, np.empty(pushes), np.empty(pushes, np.int64), steps
    )


@kernel
def shortest_walk(
    graph: Adjacency, search: Search, lengths: Array, start: int, end: int, limit: float
) -> tuple[int, int]:
    """Dijkstra's method from both ends. `lengths[e, 1]` is the length of edge e as a marked step.

    From a vertex to itself, the walk is a cycle with an odd number of marked steps. Between two vertices, no
    step may be marked. Returns the number of steps, 0 if no walk is shorter than `limit`, and the work done.
    """
    distance, arrival, touched, keys, nodes, _ = search
    count = queued = 1 if start == end else 2
    for source in range(count):
        node = 2 * end + 1 if source else 2 * start
        distance[node], arrival[node], touched[source], keys[source], nodes[source] = 0.0, -1, node, 0.0, node
    meeting, work, odd = -1, 0, count - 1
    while queued and 2 * keys[0] < limit and (start == end or 0 < odd < queued):
        reached, node = keys[0], nodes[0]
        queued -= 1
        odd -= node & 1
        _sift_down(keys, nodes, queued)
        if reached > distance[node]:
            continue
        for arc in range(graph.first[node >> 1], graph.first[(node >> 1) + 1]):
            work += 1
            for mark in range(2):
                other = 2 * graph.head[arc] + ((node & 1) ^ mark)
                length = reached + lengths[graph.edge[arc], mark]
                if length < distance[other] and length < limit:
                    if distance[other] == np.inf:
                        touched[count] = other
                        count += 1
                    distance[other], arrival[other] = length, 2 * arc + mark
                    _sift_up(keys, nodes, queued, length, other)
                    queued += 1
                    odd += other & 1
                    if length + distance[other ^ 1] < limit:
                        limit, meeting = length + distance[other ^ 1], other
    for position in range(count):
        distance[touched[position]] = np.inf
    return (0 if meeting < 0 else _trace(graph, search, meeting & ~1, start == end)), work


@kernel
def _trace(graph: Adjacency, search: Search, meeting: int, closed: bool) -> int:
    """Write the steps from the start to the meeting point and on to the end, less a stem that both share."""
    steps, count, half = search.steps, 0, 0
    for parity in range(2):
        node = meeting + parity
        while search.arrival[node] >= 0:
            arc, mark = search.arrival[node] >> 1, search.arrival[node] & 1
            steps[count] = 2 * (graph.sister[arc] if parity else arc) + mark
            count += 1
            node = 2 * graph.head[graph.sister[arc]] + ((node & 1) ^ mark)
        half = half if parity else count
    for position in range(half // 2):
        steps[position], steps[half - 1 - position] = steps[half - 1 - position], steps[position]
    stem = 0
    while closed and steps[stem] == 2 * graph.sister[steps[count - 1 - stem] >> 1] + (
        steps[count - 1 - stem] & 1
    ):
        stem += 1
    for position in range(count - 2 * stem):
        steps[position] = steps[position + stem]
    return count - 2 * stem


@kernel(forceinline=True)
def _sift_up(keys: Array, nodes: Array, hole: int, key: float, node: int) -> None:
    while hole and keys[(hole - 1) >> 1] > key:
        keys[hole], nodes[hole] = keys[(hole - 1) >> 1], nodes[(hole - 1) >> 1]
        hole = (hole - 1) >> 1
    keys[hole], nodes[hole] = key, node


@kernel(forceinline=True)
def _sift_down(keys: Array, nodes: Array, last: int) -> None:
    """The entry at `last` replaces the root."""
    hole, child = 0, 1
    while child < last:
        child += child + 1 < last and keys[child + 1] < keys[child]
        if keys[child] >= keys[last]:
            break
        keys[hole], nodes[hole] = keys[child], nodes[child]
        hole, child = child, 2 * child + 1
    keys[hole], nodes[hole] = keys[last], nodes[last]
