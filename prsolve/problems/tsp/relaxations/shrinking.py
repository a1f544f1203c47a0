"""Merging the cities of a fractional tour: safely, to leave a smaller graph, and greedily, to put them in order."""

from typing import NamedTuple

import numpy as np

from prsolve.core.numbers import Array
from prsolve.kernels.adjacency import Adjacency
from prsolve.kernels.casts import wide
from prsolve.kernels.jit import kernel
from prsolve.kernels.union_find import root_of
from prsolve.problems.tsp.heuristics.tours import draw, random_state

TINY = 1e-7
_NOISE = 0.3
_RISE = 0.15


class Support(NamedTuple):
    """The edges of positive value."""

    size: int
    tails: Array
    heads: Array
    values: Array


class _Clusters(NamedTuple):
    """The edges between clusters, each of which goes by the number of its leader."""

    leader: Array
    tails: Array
    heads: Array
    values: Array
    first: Array
    following: Array
    """Each cluster's edges to higher numbers, as a linked list."""


def _clusters(support: Support) -> _Clusters:
    size, tails, heads, values = support
    links = np.empty(size, np.int64), np.empty(len(tails), np.int64)
    return _Clusters(np.arange(size), tails.astype(np.int64), heads.astype(np.int64), values.copy(), *links)


def shrunk(support: Support, *, for_subtours: bool = False) -> tuple[Support, Array]:
    """A smaller graph with a violated cut if this one has any (Padberg and Rinaldi, 1990), and each city's vertex.

    The ends of an edge of value 1 merge. For other cuts than subtours, they must also send 1 to a third vertex.
    """
    clusters = _clusters(support)
    count = _shrink(clusters, for_subtours, np.empty((support.size, 2), np.int64))
    leaders = clusters.leader == np.arange(support.size)
    numbers = np.cumsum(leaders) - 1
    ends = numbers[clusters.tails[:count]], numbers[clusters.heads[:count]]
    return Support(int(leaders.sum()), *ends, clusters.values[:count]), numbers[clusters.leader]


def clustered_order(support: Support, graph: Adjacency, rng: np.random.Generator) -> Array:
    """A random order in which many sets with a light border are intervals. The support must be connected."""
    size = support.size
    order, ends, links = np.empty(size, np.int64), np.arange(size).repeat(2), np.zeros(size, np.int64)
    scratch = np.full(size, 2.0), np.empty(size), np.empty(len(support.tails))
    _agglomerate(_clusters(support), graph, support.values, ends, links, *scratch, random_state(rng), order)
    return order


@kernel(forceinline=True)
def _edge_between(clusters: _Clusters, one: int, other: int) -> int:
    edge = clusters.first[min(one, other)]
    while edge >= 0 and clusters.heads[edge] != max(one, other):
        edge = clusters.following[edge]
    return edge


@kernel
def _gather(clusters: _Clusters, count: int) -> int:
    """Drop the edges within clusters, add up parallel ones, and return how many are left."""
    leader, tails, heads, values, first, following = clusters
    for edge in range(count):
        one, other = root_of(leader, tails[edge]), root_of(leader, heads[edge])
        tails[edge], heads[edge] = min(one, other), max(one, other)
        first[one] = first[other] = -1
    kept = 0
    for edge in range(count):
        tail, head = tails[edge], heads[edge]
        if tail == head:
            continue
        parallel = _edge_between(clusters, tail, head)
        if parallel >= 0:
            values[parallel] += values[edge]
        else:
            tails[kept], heads[kept], values[kept], following[kept] = tail, head, values[edge], first[tail]
            first[tail] = kept
            kept += 1
    return kept


@kernel
def _shrink(clusters: _Clusters, for_subtours: bool, partners: Array) -> int:
    """A vertex has at most two partners, by edges of value 1. They are -2 once it has merged in this pass."""
    leader, tails, heads, values, _, _ = clusters
    count, mergers = len(tails), 1
    while mergers:
        count, mergers = _gather(clusters, count), 0
        for edge in range(count):
            for slot in range(2):
                partners[tails[edge], slot] = partners[heads[edge], slot] = -1
        for arc in range(2 * count):
            if abs(values[arc >> 1] - 1) < TINY:
                vertex = tails[arc >> 1] if arc & 1 else heads[arc >> 1]
                partners[vertex, wide(partners[vertex, 0] >= 0)] = tails[arc >> 1] + heads[arc >> 1] - vertex
        for trial in range(4 * count):
            edge = trial >> 2
            vertex, third = (tails[edge], heads[edge]) if trial & 1 else (heads[edge], tails[edge])
            partner = partners[vertex, trial >> 1 & 1]
            if partner < 0 or min(partners[partner, 0], partners[third, 0]) == -2:
                continue
            other = _edge_between(clusters, partner, third)
            sent = values[edge] + (values[other] if other >= 0 else 0)
            if for_subtours or (partner != third and sent > 1 - TINY):
                leader[partner], mergers = vertex, mergers + 1
                for slot in range(2):
                    partners[vertex, slot] = partners[partner, slot] = -2
    for vertex in range(len(leader)):
        leader[vertex] = root_of(leader, vertex)
    return count


@kernel
def _agglomerate(
    clusters: _Clusters,
    graph: Adjacency,
    weights: Array,
    ends: Array,
    links: Array,
    borders: Array,
    best: Array,
    scores: Array,
    random: Array,
    order: Array,
) -> None:
    """Each cluster is a path, whose vertices hold the exclusive or of their neighbours' numbers plus 1."""
    leader, tails, heads, values, _, _ = clusters
    count = len(tails)
    while count:
        count, least = _gather(clusters, count), np.inf
        for edge in range(count):
            best[tails[edge]] = best[heads[edge]] = np.inf
        for edge in range(count):
            tail, head = tails[edge], heads[edge]
            score = borders[tail] + borders[head] - 2 * values[edge] + _NOISE / 2**20 * draw(random, 2**20)
            scores[edge], least = score, min(least, score)
            best[tail], best[head] = min(best[tail], score), min(best[head], score)
        for edge in range(count):
            tail, head = tails[edge], heads[edge]
            if best[tail] == best[head] == scores[edge] <= least + _RISE:
                one = _closer_end(graph, weights, leader, ends, tail, head)
                other = _closer_end(graph, weights, leader, ends, head, tail)
                links[ends[one]] ^= ends[other] + 1
                links[ends[other]] ^= ends[one] + 1
                ends[one], leader[head] = ends[other ^ 1], tail
                borders[tail] += borders[head] - 2 * values[edge]
                best[tail] = best[head] = -1
    previous, vertex = -1, ends[2 * root_of(leader, 0)]
    for place in range(len(order)):
        order[place], previous, vertex = vertex, vertex, (links[vertex] ^ previous + 1) - 1


@kernel
def _closer_end(graph: Adjacency, weights: Array, leader: Array, ends: Array, own: int, other: int) -> int:
    """The end of a cluster that sends more to another one, and less to the rest."""
    lead = 0.0
    for side in range(2):
        for arc in range(graph.first[ends[2 * own + side]], graph.first[ends[2 * own + side] + 1]):
            reached = root_of(leader, wide(graph.head[arc]))
            lead += (
                (2 * side - 1)
                * weights[graph.edge[arc]]
                * (1.5 * (reached == other) - 0.5 * (reached != own))
            )
    return 2 * own + (lead > 0)
