"""Prim's algorithm on a sparse graph whose vertices add a potential to their edges."""

from typing import NamedTuple

import numpy as np

from prsolve.core.numbers import Array
from prsolve.kernels.adjacency import Adjacency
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
    vertex, waiting, joined = np.uint32(first), 0, 0
    while True:
        tree.order[joined], slot[vertex] = vertex, _DONE
        joined += 1
        for arc in range(np.uint32(graph.first[vertex]), np.uint32(graph.first[vertex + 1])):
            head = np.uint32(graph.head[arc])
            at = np.int64(slot[head])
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
        vertex, waiting, at = np.uint32(heap[0]), waiting - 1, 0
        while 2 * at + 1 < waiting:  # the hole sinks to the bottom, and the last entry rises from there
            child = np.uint32(2 * at + 1)
            child = np.uint32(child + (keys[np.uint32(child + 1)] < keys[child]))
            heap[np.uint32(at)], keys[np.uint32(at)] = heap[child], keys[child]
            slot[np.uint32(heap[child])], at = at, np.int64(child)
        if at < waiting:
            _rise(tree, at, np.uint32(heap[waiting]), keys[waiting])


@kernel(_nrt=False, forceinline=True)
def _rise(tree: Tree, at: int, vertex: int, key: float) -> None:
    heap, keys = tree.heap, tree.keys
    while at and keys[np.uint32((at - 1) >> 1)] > key:
        parent = np.uint32((at - 1) >> 1)
        heap[np.uint32(at)], keys[np.uint32(at)] = heap[parent], keys[parent]
        tree.slot[np.uint32(heap[parent])], at = at, np.int64(parent)
    heap[np.uint32(at)], keys[np.uint32(at)], tree.slot[vertex] = vertex, key, at
