"""Prim's algorithm on a sparse graph whose vertices add a potential to their edges."""

from typing import NamedTuple

import numpy as np

from prsolve.core.numbers import Array
from prsolve.kernels.adjacency import Adjacency
from prsolve.kernels.casts import index, wide
from prsolve.kernels.jit import kernel

_UNSEEN, _DONE = -1, -2


class Tree(NamedTuple):
    order: Array
    """The vertices as they joined."""
    arc: Array
    """For each vertex but the first, the arc by which it joined."""
    heap: Array
    keys: Array
    slot: Array
    """Where each vertex is in the heap."""


def empty_tree(size: int) -> Tree:
    order, arc, heap, slot = np.zeros((4, size), np.int32)
    return Tree(order, arc, heap, np.zeros(size), slot)


@kernel(_nrt=False)
def grow(graph: Adjacency, weights: Array, potentials: Array, first: int, tree: Tree) -> int:
    """The least tree from the vertex `first`, without those before it; a weight per arc. Return its size."""
    heap, keys, slot = tree.heap, tree.keys, tree.slot
    for each in range(len(slot)):
        slot[each] = _DONE if each < first else _UNSEEN
    vertex, waiting, joined = index(first), 0, 0
    while True:
        tree.order[joined], slot[vertex] = vertex, _DONE
        joined += 1
        for arc in range(index(graph.first[vertex]), index(graph.first[vertex + 1])):
            head = index(graph.head[arc])
            at = wide(slot[head])
            if at == _DONE:
                continue
            key = weights[arc] + potentials[vertex] + potentials[head]
            if at == _UNSEEN:
                at, waiting = waiting, waiting + 1
            elif key >= keys[at]:
                continue
            tree.arc[head] = arc
            _rise(tree, at, head, key)
        if not waiting:
            return joined
        vertex, waiting, at = index(heap[0]), waiting - 1, 0
        while 2 * at + 1 < waiting:  # the hole sinks to the bottom, and the last entry rises from there
            child = index(2 * at + 1)
            child = index(child + (keys[index(child + 1)] < keys[child]))
            heap[index(at)], keys[index(at)] = heap[child], keys[child]
            slot[index(heap[child])], at = at, wide(child)
        if at < waiting:
            _rise(tree, at, index(heap[waiting]), keys[waiting])


@kernel(_nrt=False, forceinline=True)
def _rise(tree: Tree, at: int, vertex: int, key: float) -> None:
    heap, keys = tree.heap, tree.keys
    while at and keys[index((at - 1) >> 1)] > key:
        parent = index((at - 1) >> 1)
        heap[index(at)], keys[index(at)] = heap[parent], keys[parent]
        tree.slot[index(heap[parent])], at = at, wide(parent)
    heap[index(at)], keys[index(at)], tree.slot[vertex] = vertex, key, at
