"""The dynamic programme over a spanning tree (Angelidakis, Makarychev and Makarychev, 2017).

A vertex's table holds, for each number j of cuts allowed in its subtree and each centre c, the least cost of
the subtree when the vertex's own cluster has that centre. Vertices are numbered in postorder with the largest
child first, so only a stack of about log n tables is ever alive. Facility location has the one row j = 0,
and its cuts are free but pay an opening cost.
"""

from typing import NamedTuple

import numpy as np

from prsolve.core.numbers import Array
from prsolve.kernels.jit import kernel


class Programme(NamedTuple):
    parents: Array
    sizes: Array
    opening: Array
    cut: int
    """How many of the allowed cuts one cut uses: 1, or 0 in facility location."""
    by_radius: bool
    best: Array
    """For each vertex and j, the least cost of its subtree as clusters of its own."""
    best_centres: Array


@kernel(forceinline=True)
def _join(one: float, other: float, by_radius: bool) -> float:
    return (one if one > other else other) if by_radius else one + other


@kernel
def _lower(target: Array, one: Array, other: Array, by_radius: bool) -> None:
    for centre in range(len(target)):
        joined = _join(one[centre], other[centre], by_radius)
        target[centre] = joined if joined < target[centre] else target[centre]


@kernel
def _merge(table: Array, height: int, child: Array, child_height: int, by_radius: bool, spare: Array) -> int:
    """Share the cuts between a table and a further child's. Returns the number of rows now in use."""
    merged = min(height + child_height - 1, len(table))
    for cuts in range(merged - 1, -1, -1):
        spare[:] = np.inf
        for given in range(max(cuts - height + 1, 0), min(cuts + 1, child_height)):
            _lower(spare, table[cuts - given], child[given], by_radius)
        row = table[cuts]
        for centre in range(len(row)):
            row[centre] = spare[centre]
    return merged


@kernel
def _offer_cut(table: Array, height: int, best: Array, cut: int) -> int:
    """Turn a vertex's table into what its parent sees: the edge between them may be cut."""
    offered = min(height + cut, len(table))
    for cuts in range(offered - 1, cut - 1, -1):
        row, source, apart = table[cuts], table[min(cuts, height - 1)], best[cuts - cut]
        for centre in range(len(row)):
            row[centre] = source[centre] if source[centre] < apart else apart
    return offered


@kernel
def _add_vertex(table: Array, height: int, costs: Array, is_leaf: bool, by_radius: bool) -> None:
    for cuts in range(height):
        row = table[cuts]
        for centre in range(len(row)):
            row[centre] = costs[centre] if is_leaf else _join(row[centre], costs[centre], by_radius)


@kernel
def _has_elder(programme: Programme, vertex: int) -> bool:
    """Whether the vertex's parent has a child before it."""
    parent = programme.parents[vertex]
    return parent >= 0 and vertex - programme.sizes[vertex] > parent - programme.sizes[parent]


@kernel
def fill(programme: Programme, first: int, costs: Array, stack: Array, heights: Array, top: int) -> int:
    """Take the next vertices, given their costs to every centre. Returns the new top of the stack."""
    spare, opening = np.empty(costs.shape[1]), programme.opening
    for vertex in range(first, first + len(costs)):
        is_leaf = programme.sizes[vertex] == 1
        if is_leaf:
            top += 1
            heights[top] = 1
        _add_vertex(stack[top], heights[top], costs[vertex - first], is_leaf, programme.by_radius)
        for cuts in range(heights[top]):
            row, least, chosen = stack[top, cuts], np.inf, 0
            for centre in range(len(row)):
                if row[centre] + opening[centre] < least:
                    least, chosen = row[centre] + opening[centre], centre
            programme.best[vertex, cuts], programme.best_centres[vertex, cuts] = least, chosen
        heights[top] = _offer_cut(stack[top], heights[top], programme.best[vertex], programme.cut)
        if _has_elder(programme, vertex):
            top -= 1
            child, child_height = stack[top + 1], heights[top + 1]
            heights[top] = _merge(stack[top], heights[top], child, child_height, programme.by_radius, spare)
    return top


@kernel
def cut_children(programme: Programme, root: int, cuts: int, costs: Array) -> Array:
    """Retrace the root's cluster, given its subtree's costs to its centre. Returns rows of (vertex cut, its j)."""
    size, first, by_radius = len(costs), root + 1 - len(costs), programme.by_radius
    whole, offered = np.zeros((size, cuts + 1, 1)), np.zeros((size, cuts + 1, 1))
    before, spare = np.zeros((size, cuts + 1, 1)), np.empty(1)
    heights = np.ones(size, np.int64)
    offered_heights = np.ones(size, np.int64)
    before_heights = np.ones(size, np.int64)
    for own in range(size - 1):
        parent = programme.parents[first + own] - first
        _add_vertex(whole[own], heights[own], costs[own : own + 1], False, by_radius)
        for row in range(cuts + 1):
            offered[own, row, 0], before[own, row, 0] = whole[own, row, 0], whole[parent, row, 0]
        offered_heights[own] = _offer_cut(
            offered[own], heights[own], programme.best[first + own], programme.cut
        )
        before_heights[own] = heights[parent]
        heights[parent] = _merge(
            whole[parent], heights[parent], offered[own], offered_heights[own], by_radius, spare
        )
    left, found, count, own = np.zeros(size, np.int64), np.empty((size, 2), np.int64), 0, size - 2
    left[size - 1] = cuts
    while own >= 0:
        parent, least, share = programme.parents[first + own] - first, np.inf, 0
        for given in range(min(left[parent] + 1, offered_heights[own])):
            kept = min(left[parent] - given, before_heights[own] - 1)
            cost = _join(before[own, kept, 0], offered[own, given, 0], by_radius)
            if cost < least:
                least, share = cost, given
        left[parent] -= share
        left[own] = min(share, heights[own] - 1)
        if offered[own, share, 0] < whole[own, left[own], 0]:
            found[count, 0], found[count, 1] = first + own, share - programme.cut
            count, own = count + 1, own - programme.sizes[first + own]
        else:
            own -= 1
    return found[:count]
