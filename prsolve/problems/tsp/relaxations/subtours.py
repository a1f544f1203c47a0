"""Sets of cities that a fractional tour leaves less than twice, found exactly by flows."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from prsolve.core.numbers import Array
from prsolve.kernels.adjacency import Adjacency, adjacency
from prsolve.kernels.casts import wide
from prsolve.kernels.jit import kernel
from prsolve.problems.tsp.relaxations.cut_codes import HANDLE
from prsolve.problems.tsp.relaxations.shrinking import TINY, Support, shrunk


class _Search(NamedTuple):
    residual: Array
    seen: Array
    """The stamp of the last search that reached each vertex; the last entry counts the searches."""
    via: Array
    queue: Array


def subtours(support: Support, rng: np.random.Generator, passes: int) -> Iterator[Array]:
    """The codes of such sets. If there is one, the first pass finds one."""
    (size, tails, heads, values), group = shrunk(support, for_subtours=True)
    graph = adjacency(size, tails, heads)
    for _ in range(passes):
        search = _Search(values[graph.edge], np.zeros(size + 1, np.int64), *np.empty((2, size), np.int32))
        labels = np.zeros(size, np.int32)
        if not (
            count := _light_sets(graph, search, int(rng.integers(size)), np.empty(size, np.int32), labels)
        ):
            return
        labels = labels[group]
        for label in range(2, count + 2):
            yield (labels == label) * HANDLE


@kernel
def _cut_off(graph: Adjacency, search: _Search, source: int, sinks: Array, wanted: float) -> int:
    """Push a flow to the vertices marked in `sinks`. If it falls short, the queue's first entries are the
    source's side of a least cut: return their number, and else 0.
    """
    residual, seen, via, queue = search
    while wanted > TINY:
        seen[-1] += 1
        stamp, done, reached, sink = seen[-1], 0, 1, -1
        queue[0], seen[source] = source, stamp
        while done < reached and sink < 0:
            vertex = queue[done]
            done += 1
            for arc in range(graph.first[vertex], graph.first[vertex + 1]):
                head = graph.head[arc]
                if residual[arc] > 1e-3 * TINY and seen[head] != stamp:
                    seen[head], via[head], queue[reached] = stamp, arc, head
                    reached += 1
                    sink = head if sinks[head] else sink
        if sink < 0:
            return reached
        amount, vertex = wanted, sink
        while vertex != source:
            amount, vertex = min(amount, residual[via[vertex]]), graph.head[graph.sister[via[vertex]]]
        while sink != source:
            arc = via[sink]
            residual[arc] -= amount
            residual[graph.sister[arc]] += amount
            sink = graph.head[graph.sister[arc]]
        wanted -= amount
    return 0


@kernel
def _light_sets(graph: Adjacency, search: _Search, root: int, order: Array, labels: Array) -> int:
    """Each vertex in turn sends 2 to those before it, and then joins them. Light sets get labels from 2."""
    size, count, listed = len(labels), 0, 1
    order[0], labels[root] = root, 1
    done = unlisted = 0
    while listed < size:
        if done < listed:
            first, last = graph.first[order[done]], graph.first[order[done] + 1]
            done += 1
        else:
            while labels[unlisted]:
                unlisted += 1
            first, last = np.int32(-1), np.int32(0)
        for arc in range(first, last):
            vertex = wide(graph.head[arc] if arc >= 0 else unlisted)
            if not labels[vertex]:
                members = _cut_off(graph, search, vertex, labels, 2 - 10 * TINY)
                count += members > 0
                for member in range(max(members, 1)):
                    order[listed] = search.queue[member]
                    labels[search.queue[member]] = count + 1 if members else 1
                    listed += 1
    return count
