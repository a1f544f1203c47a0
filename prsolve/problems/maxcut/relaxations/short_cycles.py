"""A greedy packing of frustrated cycles, for graphs too large to route every frustrated edge of a cut.

No cut satisfies a cycle with an odd number of positive edges. Breadth-first search meets a short one near any
vertex after about √n steps, and the packing is a bound whenever it stops.
"""

import math
from typing import NamedTuple

import numpy as np

from prsolve.check.maxcut.public import Graph
from prsolve.core.budget import Budget
from prsolve.core.numbers import Array
from prsolve.kernels.adjacency import adjacency
from prsolve.kernels.casts import index
from prsolve.kernels.jit import kernel
from prsolve.kernels.vectors import prefetch
from prsolve.problems.maxcut.heuristics.local_search import WORK_PER_CALL
from prsolve.problems.maxcut.relaxations.cycle_packing import packing_leaf
from prsolve.problems.maxcut.relaxations.leaves import Leaf, better

_MAX_SHIFT = 3


class _Packing(NamedTuple):
    spans: Array
    """Where each vertex's arcs with weight left begin and end."""
    targets: Array
    """Twice an arc's head, plus 1 if its edge is positive."""
    edges: Array
    left: Array
    most: int
    """What one cycle may take."""
    literals: Array
    lengths: Array
    amounts: Array
    cursor: Array
    """The next root, the end of the roots, the next cycle and the next literal."""


def by_short_cycles(graph: Graph, budget: Budget) -> Leaf:
    """With time to spare, it packs again with a fraction of an edge in each cycle, which keeps the cycles short."""
    budget = budget.part()
    leaf = _packed(graph, 0, budget)
    spare = budget.remaining / (budget.elapsed + leaf.cost.seconds / 2)
    shift = int(min(math.log2(max(spare, 1)), _MAX_SHIFT, 62 - graph.total.bit_length()))
    return better(leaf, _packed(graph, shift, budget)) if shift else leaf


def _packed(graph: Graph, shift: int, budget: Budget) -> Leaf:
    lists, room = adjacency(graph.size, graph.tails, graph.heads), (4 + 2**shift) * len(graph.tails)
    state = _Packing(
        np.c_[lists.first[:-1], lists.first[1:]],
        2 * lists.head + (graph.weights > 0)[lists.edge],
        lists.edge,
        np.abs(graph.weights) << shift,
        -(-graph.total // len(graph.tails)) if shift else graph.total,
        np.empty(room, np.int32),
        np.empty(room // 3, np.int64),
        np.empty(room // 3, np.int64),
        np.array([0, graph.size, 0, 0]),
    )
    roots = np.argsort(-np.diff(lists.first), kind="stable")
    marks, tree = np.zeros((2, graph.size), np.uint8), np.empty((3, graph.size + 1), np.int32)
    while state.cursor[0] < state.cursor[1] and not budget.expired:
        _pack(state, roots, *marks, *tree)
    *_, cycles, used = state.cursor.tolist()
    return packing_leaf(graph, state.lengths[:cycles], state.literals[:used], state.amounts[:cycles], shift)


@kernel
def _pack(
    state: _Packing, roots: Array, seen: Array, barren: Array, queue: Array, parents: Array, arcs: Array
) -> None:
    """Roots wait in a ring, and each that yields a cycle joins it again. `seen` is 2 plus a vertex's side."""
    spans, targets, cursor = state.spans, state.targets, state.cursor
    size, work = len(seen), 0
    while cursor[0] < cursor[1] and work < WORK_PER_CALL:
        root = roots[cursor[0] % size]
        cursor[0] += 1
        if barren[root]:
            continue
        queue[0], seen[root] = root, 2
        front, back, closing = 0, 1, -1
        while front < back and closing < 0 and back * back < 100 * size:
            prefetch(targets, spans[index(queue[index(min(front + 6, back - 1))]), 0])
            prefetch(spans, 2 * queue[index(min(front + 14, back - 1))])
            vertex = index(queue[index(front)])
            own = seen[vertex]
            for arc in range(spans[vertex, 0], spans[vertex, 1]):
                other, side = index(targets[index(arc)] >> 1), own ^ (targets[index(arc)] & 1)
                before, end = seen[other], index(back)
                if before == side ^ 1:
                    closing = arc
                    break
                seen[other], queue[end], parents[end], arcs[end] = side, other, front, arc
                back += before == 0
            front += 1
        work += 4 * back
        for position in range(back):
            seen[index(queue[position])] = 0
        if closing < 0 or cursor[3] + back > len(state.literals):
            for position in range(front):
                barren[queue[position]] = True
            continue
        while queue[back - 1] != targets[closing] >> 1:
            back -= 1
        _take(state, queue, parents, arcs, closing, front - 1, back - 1)
        roots[cursor[1] % size] = root
        cursor[1] += 1


@kernel
def _take(
    state: _Packing, queue: Array, parents: Array, arcs: Array, closing: int, tail: int, head: int
) -> None:
    """The cycle runs up the tree from the closing arc's head, and down to its tail. Both are places in the queue."""
    spans, targets, edges, left, most, literals, lengths, amounts, cursor = state
    length, amount, down, up = 1, min(most, left[edges[closing]]), tail, head
    while down != up:
        down, up = max(down, up), min(down, up)
        length, amount, down = length + 1, min(amount, left[edges[arcs[down]]]), parents[down]
    low, high = cursor[3], cursor[3] + length - 1
    literals[high] = 2 * queue[tail] + (targets[closing] & 1)
    left[edges[closing]] -= amount
    while tail != head:
        arc = arcs[max(tail, head)]
        left[edges[arc]] -= amount
        if tail > head:
            high, tail = high - 1, parents[tail]
            literals[high] = 2 * queue[tail] + (targets[arc] & 1)
        else:
            literals[low] = 2 * queue[head] + (targets[arc] & 1)
            low, head = low + 1, parents[head]
    for position in range(cursor[3], cursor[3] + length):
        vertex = literals[position] >> 1
        for arc in range(spans[vertex, 1] - 1, spans[vertex, 0] - 1, -1):
            if left[edges[arc]] == 0:
                last = spans[vertex, 1] = spans[vertex, 1] - 1
                targets[arc], edges[arc] = targets[last], edges[last]
    lengths[cursor[2]], amounts[cursor[2]] = length, amount
    cursor[2] += 1
    cursor[3] += length
