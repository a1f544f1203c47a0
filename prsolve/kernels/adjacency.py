"""Neighbour lists in compressed rows."""

from typing import NamedTuple

import numpy as np

from prsolve.core.numbers import Array
from prsolve.kernels.jit import kernel


class Adjacency(NamedTuple):
    """Vertex v's arcs are `first[v]` to `first[v + 1] - 1`; every edge gives two."""

    first: Array
    head: Array
    sister: Array
    """The arc in the other direction."""
    edge: Array
    arc: Array
    """For each edge, its arc from tail to head."""
    band: int
    """If the edges are sorted by their tails, how far apart their ends are at most. It is small in a picture."""


def adjacency(size: int, tails: Array, heads: Array) -> Adjacency:
    head, sister, edge = (np.empty(2 * len(tails), np.int32) for _ in range(3))
    lists = Adjacency(np.zeros(size + 1, np.int32), head, sister, edge, np.empty(len(tails), np.int32), size)
    return lists._replace(
        band=_fill(lists, tails.astype(np.int32, copy=False), heads.astype(np.int32, copy=False))
    )


@kernel
def _fill(lists: Adjacency, tails: Array, heads: Array) -> int:
    first, band = lists.first, 0
    for edge in range(len(tails)):
        first[tails[edge]] += 1
        first[heads[edge]] += 1
        in_order = tails[edge - (edge > 0)] <= tails[edge] <= heads[edge]
        span = heads[edge] - tails[edge] if in_order else len(first)
        band = span if span > band else band
    for vertex in range(1, len(first)):
        first[vertex] += first[vertex - 1]
    for edge in range(len(tails) - 1, -1, -1):
        tail, head = tails[edge], heads[edge]
        first[tail] -= 1
        first[head] -= 1
        forward, backward = first[tail], first[head]
        lists.head[forward], lists.head[backward] = head, tail
        lists.sister[forward], lists.sister[backward] = backward, forward
        lists.edge[forward] = lists.edge[backward] = edge
        lists.arc[edge] = forward
    return band
