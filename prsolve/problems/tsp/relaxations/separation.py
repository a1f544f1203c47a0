"""Inequalities that a fractional tour violates.

Subtours are found exactly, and combs (Grötschel and Padberg, 1979) as blossoms of shrunk graphs.
"""

from typing import NamedTuple

import numpy as np

from prsolve.check.tsp.public import Cut
from prsolve.core.graph import components
from prsolve.core.numbers import Array
from prsolve.kernels.adjacency import Adjacency, adjacency
from prsolve.kernels.casts import wide
from prsolve.kernels.jit import kernel

TINY = 1e-7
_MIN_VIOLATION = 1e-3
_MAX_COMBS = 60


class Support(NamedTuple):
    """The edges of positive value."""

    size: int
    tails: Array
    heads: Array
    values: Array


class _Search(NamedTuple):
    residual: Array
    seen: Array
    """The stamp of the last search that reached each vertex; the last entry counts the searches."""
    via: Array
    queue: Array


def _search_on(graph: Adjacency) -> _Search:
    size = len(graph.first) - 1
    return _Search(np.empty(len(graph.head)), np.zeros(size + 1, np.int64), *np.empty((2, size), np.int32))


def _shrunk(support: Support, group: Array, size: int) -> Support:
    tails, heads = group[support.tails], group[support.heads]
    keys, same = np.unique(np.minimum(tails, heads) * size + np.maximum(tails, heads), return_inverse=True)
    between = keys // size != keys % size
    return Support(
        size, keys[between] // size, keys[between] % size, np.bincount(same, support.values)[between]
    )


def subtours(support: Support, rng: np.random.Generator, passes: int = 3) -> list[Cut]:
    """Sets that less than 2 leaves. If there is one, the first pass finds one."""
    # A path of whole edges never has to be cut (Padberg and Rinaldi, 1990).
    whole = support.values > 1 - TINY
    paths, group = np.unique(
        components(support.size, support.tails[whole], support.heads[whole]), return_inverse=True
    )
    support = _shrunk(support, group, len(paths))
    graph = adjacency(support.size, support.tails, support.heads)
    search, cuts = _search_on(graph), []
    for _ in range(passes):
        search.residual[:] = support.values[graph.edge]
        labels = np.zeros(support.size, np.int32)
        count = _light_sets(
            graph, search, int(rng.integers(support.size)), np.empty(support.size, np.int32), labels
        )
        if not count:
            break
        cuts += [(labels == label)[None, group] for label in range(2, count + 2)]
    return cuts


def combs(support: Support, rng: np.random.Generator, share: float) -> list[Cut]:
    """The blossoms left after shrinking a share of the edges of value 1, and of those that this creates.

    Each shrunk set has degree 2, like a city, so a blossom there is a comb here.
    """
    size, tails, heads, values = support
    group = np.arange(size)
    for _ in range(rng.integers(1, 5) if share else 0):
        whole = np.flatnonzero((values > 1 - TINY) & (rng.random(len(values)) < share))
        merged = np.full(size, -1)
        size = _pair_up(tails[(whole := rng.permutation(whole))], heads[whole], merged)
        group = merged[group]
        _, tails, heads, values = _shrunk(Support(size, tails, heads, values), merged, size)
    graph = adjacency(size, tails, heads)
    codes = np.empty((_MAX_COMBS, size), np.int32)
    scratch = np.zeros(size, np.int32), np.zeros(size, np.int32), np.empty(size, np.int32)
    count = _blossoms(graph, values[graph.edge], _search_on(graph), *scratch, codes)
    return list(map(comb_of, codes[:count, group]))


def comb_of(code: Array) -> Cut:
    """A city's code is 1 if it is in the handle, plus twice the number of its tooth."""
    teeth = code >> 1
    comb = teeth == np.arange(teeth.max() + 1)[:, None]
    comb[0] = code & 1
    return comb


def code_of(comb: Cut) -> Array:
    return np.maximum(2 * np.arange(len(comb), dtype=np.int16), 1) @ comb


@kernel(_nrt=False)
def _pair_up(tails: Array, heads: Array, merged: Array) -> int:
    count = 0
    for edge in range(len(tails)):
        if merged[tails[edge]] < 0 and merged[heads[edge]] < 0:
            merged[tails[edge]] = merged[heads[edge]] = count
            count += 1
    for vertex in range(len(merged)):
        if merged[vertex] < 0:
            merged[vertex] = count
            count += 1
    return count


@kernel(_nrt=False)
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


@kernel(_nrt=False)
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
                    order[listed], labels[search.queue[member]] = (
                        search.queue[member],
                        count + 1 if members else 1,
                    )
                    listed += 1
    return count


@kernel(_nrt=False)
def _blossoms(
    graph: Adjacency, values: Array, search: _Search, parents: Array, sinks: Array, marks: Array, codes: Array
) -> int:
    """Handles are the fractional components, and Gusfield's cuts in them under min(x, 1 - x).

    Fills rows of `codes` with 1 for a vertex of the handle, plus twice the number of its tooth.
    """
    size, count = len(parents), 0
    for vertex in range(size):
        parents[vertex] = -1
    for vertex in range(size):
        if count == len(codes):
            break
        fractional = 0
        for arc in range(graph.first[vertex], graph.first[vertex + 1]):
            fractional += values[arc] < 1 - TINY
        if not fractional:
            continue
        for arc in range(len(values)):
            search.residual[arc] = min(values[arc], 1 - values[arc])
        parent = parents[vertex]
        if parent >= 0:
            sinks[parent] = 1
        members = _cut_off(graph, search, vertex, sinks, 1 - _MIN_VIOLATION)
        sinks[parent] = 0
        for member in range(members):
            if parents[search.queue[member]] == parent:
                parents[search.queue[member]] = vertex
        if members >= 3:
            count += _with_teeth(graph, values, search.queue[:members], marks, codes[count])
    return count


@kernel(_nrt=False)
def _with_teeth(graph: Adjacency, values: Array, handle: Array, marks: Array, code: Array) -> bool:
    """Whether the best odd set of teeth makes a violated blossom. A vertex with two teeth changes sides."""
    slack, teeth, nearest, odd_arc = -1.0, 0, np.inf, -1
    for vertex in range(len(code)):
        code[vertex] = marks[vertex] = 0
    for member in range(len(handle)):
        code[handle[member]] = 1
    for member in range(len(handle)):
        for arc in range(graph.first[handle[member]], graph.first[handle[member] + 1]):
            if not code[graph.head[arc]]:
                slack += min(values[arc], 1 - values[arc])
                teeth += values[arc] > 0.5
                if abs(1 - 2 * values[arc]) < nearest:
                    nearest, odd_arc = abs(1 - 2 * values[arc]), arc
    if teeth % 2:
        odd_arc, nearest = -1, 0.0
    if slack + nearest > -_MIN_VIOLATION:
        return False
    for turn in range(2):
        teeth = 0
        for member in range(len(handle)):
            vertex = handle[member]
            for arc in range(graph.first[vertex], graph.first[vertex + 1]):
                head = graph.head[arc]
                if code[head] & 1 or (values[arc] > 0.5) == (arc == odd_arc):
                    continue
                if turn == 0:
                    marks[vertex] += 1
                    marks[head] += 1
                elif marks[vertex] == marks[head] == 1:
                    teeth += 1
                    code[vertex], code[head] = 2 * teeth + 1, 2 * teeth
    for vertex in range(len(code)):
        if marks[vertex] > 1:
            code[vertex] ^= 1
    return teeth >= 3 and teeth % 2 == 1
