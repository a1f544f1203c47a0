"""A graph as the local search kernels read it, and the simplest searches."""

from typing import NamedTuple

import numpy as np

from prsolve.check.maxcut.public import Graph
from prsolve.core.budget import Budget
from prsolve.core.numbers import Array
from prsolve.kernels.adjacency import adjacency
from prsolve.kernels.jit import kernel

WORK_PER_CALL = 10_000_000
"""The arcs that a kernel may visit between two looks at the clock."""


class Neighbours(NamedTuple):
    """Vertex v's arcs are `first[v]` to `first[v + 1] - 1`. Unsigned indices spare Numba a check."""

    first: Array
    head: Array
    weight: Array


def neighbours_of(graph: Graph) -> Neighbours:
    lists = adjacency(graph.size, graph.tails, graph.heads)
    return Neighbours(lists.first.view(np.uint32), lists.head.view(np.uint32), graph.weights[lists.edge])


def descend(lists: Neighbours, sides: Array, budget: Budget) -> int:
    """Flip improving vertices in place until there is none, and return the cut's weight."""
    while True:
        value, settled = _sweep_down(lists, sides)
        if settled or budget.expired:
            return value


@kernel
def _sweep_down(lists: Neighbours, sides: Array) -> tuple[int, bool]:
    first, head, weight = lists
    gains = np.zeros(len(sides), np.int64)
    twice = 0
    for vertex in range(len(sides)):
        gain = 0
        for arc in range(first[vertex], first[vertex + 1]):
            crossing = weight[arc] * (sides[vertex] ^ sides[head[arc]])
            twice += crossing
            gain += weight[arc] - 2 * crossing
        gains[vertex] = gain
    work, settled = 0, False
    while not settled and work < WORK_PER_CALL:
        settled = True
        work += len(sides)
        for vertex in range(len(sides)):
            if gains[vertex] > 0:
                settled = False
                twice += 2 * gains[vertex]
                gains[vertex] = -gains[vertex]
                sides[vertex] ^= 1
                for arc in range(first[vertex], first[vertex + 1]):
                    gains[head[arc]] += 2 * weight[arc] * (1 - 2 * (sides[vertex] ^ sides[head[arc]]))
                    work += 1
    return twice // 2, settled


@kernel
def absorb(lists: Neighbours, sides: Array, other: Array) -> None:
    """Flip each connected piece of the difference from another cut, unless that loses. It overwrites the other."""
    first, head, weight = lists
    queue = np.empty(len(sides) + 1, np.uint32)
    for vertex in range(len(sides)):
        other[vertex] ^= sides[vertex]  # 1 where they differ, and 2 once that is visited
    for root in range(len(sides)):
        if other[root] == 1:
            queue[0], other[root], front, back, gain = root, 2, 0, 1, 0
            while front < back:
                vertex, front = queue[front], front + 1
                for arc in range(first[vertex], first[vertex + 1]):
                    state, queue[back] = other[head[arc]], head[arc]
                    gain += (state == 0) * weight[arc] * (1 - 2 * (sides[vertex] ^ sides[head[arc]]))
                    back, other[head[arc]] = back + (state == 1), 2 * (state != 0)
            for position in range(back if gain >= 0 else 0):
                sides[queue[position]] ^= 1


def forest_cut(graph: Graph) -> Array:
    """The cut that satisfies a spanning forest of the heaviest edges, and so every edge if one cut can."""
    order = np.argsort(-np.abs(graph.weights), kind="stable")
    return _satisfy(graph.size, graph.tails[order], graph.heads[order], graph.weights[order])


@kernel
def _satisfy(size: int, tails: Array, heads: Array, weights: Array) -> Array:
    """Union-find on literals: `parent[v]` is twice v's parent, plus 1 if they are on different sides."""
    parent = np.empty(size, np.int64)
    for vertex in range(size):
        parent[vertex] = 2 * vertex
    for edge in range(len(tails)):
        one, other = _root(parent, tails[edge]), _root(parent, heads[edge])
        if one >> 1 != other >> 1:
            parent[max(one, other) >> 1] = min(one, other) ^ (max(one, other) & 1) ^ (weights[edge] > 0)
    sides = np.empty(size, np.int8)
    for vertex in range(size):
        sides[vertex] = _root(parent, vertex) & 1
    return sides


@kernel
def _root(parent: Array, vertex: int) -> int:
    flipped = 0
    while parent[vertex] >> 1 != vertex:
        parent[vertex] = parent[parent[vertex] >> 1] ^ (parent[vertex] & 1)
        flipped ^= parent[vertex] & 1
        vertex = parent[vertex] >> 1
    return 2 * vertex + flipped
