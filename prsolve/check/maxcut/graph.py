"""Signed graphs in whole numbers, and the exact operations on them that Max-Cut proofs use."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from prsolve.core.graph import components
from prsolve.core.numbers import Array, narrowed, times

MAX_ENUMERATED = 20


@dataclass(frozen=True, eq=False)
class Graph:
    """Each edge once, with tail < head, sorted. Weights are int64 only if all their sums fit."""

    size: int
    tails: Array
    heads: Array
    weights: Array

    def cut(self, sides: Array) -> Array:
        return sides[self.tails] != sides[self.heads]

    def value(self, sides: Array) -> int:
        return int(self.weights[self.cut(sides)].sum())

    def at_vertices(self, values: Array) -> Array:
        """The sum of a value per edge over each vertex's edges."""
        sums = np.zeros(self.size, values.dtype)
        np.add.at(sums, self.tails, values)
        np.add.at(sums, self.heads, values)
        return sums

    def frustrated(self, sides: Array) -> Array:
        """The edges that are positive and uncut, or negative and cut."""
        return self.cut(sides) != (self.weights > 0)

    def gains(self, sides: Array) -> Array:
        """What each edge adds to the cut when one of its ends changes sides."""
        return np.where(self.cut(sides), -self.weights, self.weights)

    @cached_property
    def positive_weight(self) -> int:
        return int(self.weights[self.weights > 0].sum())

    @cached_property
    def total(self) -> int:
        return int(np.abs(self.weights).sum())

    @cached_property
    def step(self) -> int:
        """It divides every cut, since a side's cut is its degrees less twice the weight inside it."""
        return abs(int(np.gcd.reduce(np.r_[self.at_vertices(self.weights), 2 * self.weights, 0]))) or 1

    def floor(self, bound: int) -> int:
        return bound - bound % self.step

    def with_weights(self, weights: Array) -> "Graph":
        return replace(self, weights=weights)

    def part(self, edges: Array) -> tuple["Graph", Array]:
        """Some edges as a graph of their own, and its vertices in ascending order."""
        vertices, ends = np.unique(np.r_[self.tails[edges], self.heads[edges]], return_inverse=True)
        return Graph(len(vertices), ends[: len(edges)], ends[len(edges) :], self.weights[edges]), vertices

    def every_cut(self) -> Array:
        """Entry k is the cut whose side 1 is the bits of k. The last vertex stays on side 0."""
        matrix = np.zeros((self.size, self.size), self.weights.dtype)
        matrix[self.tails, self.heads] = matrix[self.heads, self.tails] = self.weights
        values = np.zeros(1, matrix.dtype)
        for vertex in range(self.size - 1):
            gains = matrix[vertex].sum(keepdims=True)
            for other in range(vertex):
                gains = np.concatenate([gains, gains - 2 * matrix[vertex, other]])
            values = np.concatenate([values, values + gains])
        return values


def merged(size: int, tails: Array, heads: Array, weights: Array) -> Graph:
    """Repeats are added up; loops and zero weights are dropped."""
    keys = np.minimum(tails, heads).astype(np.int64) * size + np.maximum(tails, heads)
    if size * size <= 16 * len(keys):
        sums = np.zeros(size * size, weights.dtype)
        np.add.at(sums, keys, weights)
        keys = np.flatnonzero(sums)
        sums = sums[keys]
    else:
        keys, positions = np.unique(keys, return_inverse=True)
        sums = np.zeros(len(keys), weights.dtype)
        np.add.at(sums, positions, weights)
    low, high = np.divmod(keys, max(size, 1))
    kept = (low != high) & (sums != 0)
    return Graph(size, low[kept], high[kept], sums[kept])


def contracted(literals: Array, tails: Array, heads: Array, weights: Array) -> tuple[Graph, int]:
    """Vertex v joins class `literals[v] // 2`, on its other side if the literal is odd.

    Returns the graph of classes, and what to add to its cuts.
    """
    crossed = (literals[tails] ^ literals[heads]) & 1 == 1
    size = int(literals.max(initial=0)) // 2 + 1
    graph = merged(size, literals[tails] >> 1, literals[heads] >> 1, np.where(crossed, -weights, weights))
    return graph, int(weights[crossed].sum())


def tied(literals: Array, one: int, other: int, apart: int) -> Array:
    """The literals once two vertices of different classes are on one side (0) or apart (1).

    Classes stay numbered in the order of their least vertices.
    """
    low, high = sorted((int(literals[one]), int(literals[other])))
    classes = literals >> 1
    joined = (low ^ (high & 1) ^ apart) ^ (literals & 1)
    return np.where(classes == high >> 1, joined, literals - 2 * (classes > high >> 1))


def doubled(graph: Graph, shift: int) -> Graph:
    return graph.with_weights(times(graph.weights, 2**shift)) if shift else graph


def rounded(graph: Graph, bits: int, around: Array) -> Graph:
    """The weights less their last bits, rounded so that no rival's lead over the cut `around` shrinks."""
    weights = graph.weights.astype(object)
    return graph.with_weights(narrowed(np.where(graph.cut(around), weights >> bits, -(-weights >> bits))))


def unrounded(bound: int, graph: Graph, coarse: Graph, bits: int, around: Array) -> int:
    """A bound on the graph from one on its rounded form."""
    return graph.floor(graph.value(around) + ((bound - coarse.value(around)) << bits))


class Reducer:
    """Removes vertices whose best side follows from their neighbours'. The maximum cut falls by `gained`."""

    def __init__(self, graph: Graph) -> None:
        self.size, self.gained = graph.size, 0
        self.neighbours: list[dict[int, int]] = [{} for _ in range(graph.size)]
        for tail, head, weight in zip(graph.tails.tolist(), graph.heads.tolist(), graph.weights.tolist()):
            if weight:
                self.neighbours[tail][head] = self.neighbours[head][tail] = weight

    def remove(self, vertex: int) -> dict[int, int] | None:
        """Returns the vertex's edges, or None if no rule applies to it."""
        edges = self.neighbours[vertex]
        total = sum(map(abs, edges.values()))
        leader = max(edges, key=lambda other: (abs(edges[other]), -other), default=None)
        if leader is None:
            return None
        if 2 * abs(edges[leader]) >= total:
            # Some optimum satisfies an edge that outweighs the others together.
            sign = -1 if edges[leader] > 0 else 1
            self.gained += sum(edges.values()) if sign < 0 else 0
            for other, weight in edges.items():
                if other != leader:
                    self._add(leader, other, sign * weight)
        elif len(edges) == 3 and total % 2 == 0:
            self._star_to_triangle(edges, total)
        else:
            return None
        for other in edges:
            del self.neighbours[other][vertex]
        self.neighbours[vertex] = {}
        return edges

    def _star_to_triangle(self, edges: dict[int, int], total: int) -> None:
        """The centre follows the majority, so a neighbour that dissents alone costs its own edge."""
        self.gained += max(sum(edges.values()), 0)
        for third in edges:
            one, other = (each for each in edges if each != third)
            strength = total // 2 - abs(edges[third])
            self._add(one, other, -strength if edges[one] * edges[other] > 0 else strength)

    def _add(self, one: int, other: int, weight: int) -> None:
        weight += self.neighbours[one].get(other, 0)
        self.neighbours[one][other] = self.neighbours[other][one] = weight
        if not weight:
            del self.neighbours[one][other], self.neighbours[other][one]

    def graph(self) -> Graph:
        """What is left, with the removed vertices isolated."""
        edges = [(u, v, w) for u, row in enumerate(self.neighbours) for v, w in row.items() if u < v]
        tails, heads, weights = np.array(edges, object).reshape(-1, 3).T
        return merged(self.size, tails.astype(np.int64), heads.astype(np.int64), narrowed(weights))


def moved(graph: Graph, sides: Array, other: Array, rooted: bool) -> Array:
    """The fewest vertices that turn one cut into the other. The root, the last vertex, stays."""
    roots, differs = components(graph.size, graph.tails, graph.heads), sides != other
    mirror = 2 * np.bincount(roots[differs], minlength=graph.size) > np.bincount(roots, minlength=graph.size)
    if rooted:
        mirror[roots[-1]] = differs[-1]
    return differs != mirror[roots]


def distance(graph: Graph, sides: Array, other: Array, rooted: bool) -> int:
    return int(moved(graph, sides, other, rooted).sum())
