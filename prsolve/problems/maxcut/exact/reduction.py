"""Shrinking a graph without changing its optimum, and splitting it at its cut vertices."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from prsolve.check.maxcut.public import Graph, Reducer, doubled
from prsolve.core.budget import Budget
from prsolve.core.graph import grouped
from prsolve.core.numbers import Array
from prsolve.core.solver import Evidence
from prsolve.kernels.adjacency import Adjacency, adjacency
from prsolve.kernels.jit import kernel

_SPARE_BITS = 10
"""Weights are doubled this often, so that turning stars into triangles can halve them."""
_EDGES_PER_SECOND = 400_000
_MAX_REDUCED = 1_500_000
_MAX_RECHECKED = 500
_MAX_PARTS = 50_000


@dataclass(frozen=True)
class Reduction:
    size: int
    shift: int
    gained: int
    removed: list[tuple[int, dict[int, int]]]
    """Each vertex with the edges that it had when it was removed."""
    labels: Array
    parts: list[tuple[Graph, Array]]
    """Each with its vertices. A part shares at most one of them with all the later parts."""
    seconds: float

    def original(self, cuts: int) -> int:
        """The weight in the original graph, given the sum over the parts."""
        return (self.gained + cuts) >> self.shift

    def solution(self, cuts: list[Array]) -> Array:
        sides = np.full(self.size, -1, np.int8)
        for (_, vertices), cut in zip(self.parts[::-1], cuts[::-1]):
            sides[vertices] = cut ^ (sides[vertices] == 1 - cut).any()
        listed = np.maximum(sides, 0).tolist()
        for vertex, edges in reversed(self.removed):
            listed[vertex] = int(
                sum(-weight if listed[other] else weight for other, weight in edges.items()) > 0
            )
        return np.array(listed, np.int8)

    def proof(self, trees: list[Evidence]) -> Evidence:
        proof: Evidence = {"shift": self.shift, "trees": trees}
        if self.removed:
            proof["removed"] = np.array([vertex for vertex, _ in self.removed])
        if [part.size for part, _ in self.parts] != [self.size]:
            proof["parts"] = self.labels
        return proof


def reduce(graph: Graph, budget: Budget) -> Reduction:
    shift, gained, removed, budget = 0, 0, [], budget.part()
    affordable = len(graph.tails) < min(_EDGES_PER_SECOND * budget.remaining, _MAX_REDUCED)
    if affordable and len(candidates := _candidates(graph)) > graph.size // 200:
        bits = graph.total.bit_length()
        shift = _SPARE_BITS if graph.weights.dtype == object else min(_SPARE_BITS, max(44 - bits, 0))
        reducer = Reducer(doubled(graph, shift))
        removed = _removals(reducer, candidates, budget)
        graph, gained = reducer.graph(), reducer.gained
    labels, count = block_labels(graph)
    one_giant = np.bincount(labels, minlength=1).max() > 0.95 * len(labels)
    if count > min(_MAX_PARTS, 1 + (500 if one_giant else 5000) * budget.remaining):
        labels, count = 0 * labels, 1
    if count == 1 and graph.at_vertices(np.ones(len(labels), bool)).all():
        parts = [(graph, np.arange(graph.size))]
    else:
        parts = [graph.part(edges) for edges in grouped(labels, count)]
    return Reduction(graph.size, shift, gained, removed, labels, parts, budget.elapsed)


def block_labels(graph: Graph) -> tuple[Array, int]:
    """The block of each edge, and their number."""
    labels = np.zeros(len(graph.tails), np.int64)
    return labels, _label_blocks(adjacency(graph.size, graph.tails, graph.heads), labels)


def _candidates(graph: Graph) -> list[int]:
    sizes = np.abs(graph.weights)
    heaviest = np.zeros(graph.size, sizes.dtype)
    for ends in (graph.tails, graph.heads):
        np.maximum.at(heaviest, ends, sizes)
    degrees = graph.at_vertices(np.ones(len(sizes), np.int64))
    return np.flatnonzero(
        (degrees > 0) & ((degrees == 3) | (2 * heaviest >= graph.at_vertices(sizes)))
    ).tolist()


def _removals(reducer: Reducer, candidates: list[int], budget: Budget) -> list[tuple[int, dict[int, int]]]:
    queue, queued, removed, work = deque(candidates), set(candidates), [], 0
    while queue:
        queued.remove(vertex := queue.popleft())
        work += len(reducer.neighbours[vertex]) + 1
        if edges := reducer.remove(vertex):
            removed.append((vertex, edges))
            again = [
                each
                for each in edges
                if each not in queued and len(reducer.neighbours[each]) <= _MAX_RECHECKED
            ]
            queue += again
            queued.update(again)
        if work > 20_000:
            work = 0
            if budget.expired:
                break
    return removed


@kernel
def _label_blocks(graph: Adjacency, labels: Array) -> int:
    """Biconnected components by Hopcroft and Tarjan's search, numbered as they are finished."""
    size = len(graph.first) - 1
    depth, low, next_arc = np.zeros(size, np.int64), np.zeros(size, np.int64), np.zeros(size, np.int64)
    path = np.zeros(size + 1, np.int64)
    entry = np.zeros(size, np.int64)
    edges = np.zeros(len(labels), np.int64)
    count = stacked = 0
    for root in range(size):
        if depth[root]:
            continue
        level = depth[root] = low[root] = 1
        path[1], next_arc[root] = root, graph.first[root]
        while level:
            vertex = path[level]
            arc = next_arc[vertex]
            if arc < graph.first[vertex + 1]:
                next_arc[vertex] += 1
                other = graph.head[arc]
                if depth[other] == 0 or depth[other] < level - 1:
                    edges[stacked] = graph.edge[arc]
                    stacked += 1
                    if depth[other]:
                        low[vertex] = min(low[vertex], depth[other])
                    else:
                        level += 1
                        path[level], next_arc[other], entry[other] = other, graph.first[other], stacked - 1
                        depth[other] = low[other] = level
                continue
            level -= 1
            if level and low[vertex] >= level:
                for position in range(entry[vertex], stacked):
                    labels[edges[position]] = count
                count, stacked = count + 1, entry[vertex]
            elif level:
                low[path[level]] = min(low[path[level]], low[vertex])
    return count
