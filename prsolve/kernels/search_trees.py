"""Augmenting paths by two kinds of search tree that are repaired, not rebuilt (Boykov and Kolmogorov, 2004).

Trees of side 1 grow from positive excess along residual arcs, and trees of side -1 from negative excess against
them. Invariant: a vertex that is not in the queue has no residual arc, in its tree's direction, off its side.
"""

from prsolve.core.numbers import Array
from prsolve.kernels.adjacency import Adjacency
from prsolve.kernels.jit import kernel

FIELDS = 6
SIDE, ARC, PARENT, STAMP, DEPTH, QUEUED = range(FIELDS)
"""ARC leads to the parent. DEPTH was exact at augmentation number STAMP."""
ROOT, ORPHAN = -1, -2
_WORK_PER_CALL = 20_000_000


@kernel
def augment_by_trees(
    graph: Adjacency,
    residual: Array,
    excess: Array,
    nodes: Array,
    queue: Array,
    orphans: Array,
    cursor: Array,
) -> bool:
    """Whether the flow became maximal within some tenths of a second. The last four arrays let the next call go on.

    The cursor holds the queue's front and back, and the augmentations so far. While it is zero, trees are planted.
    """
    size, front, back, stamp, work = len(excess), cursor[0], cursor[1], cursor[2], _WORK_PER_CALL
    for vertex in range(0 if stamp else size):
        side = 1 if excess[vertex] > 0 else -1 if excess[vertex] < 0 else 0
        nodes[vertex, SIDE], nodes[vertex, QUEUED] = side, side != 0
        nodes[vertex, ARC], nodes[vertex, STAMP], nodes[vertex, DEPTH] = ROOT, 0, 1
        queue[back] = vertex
        back += side != 0
    while front != back and work > 0:
        vertex, bridge = queue[front], -1
        side = nodes[vertex, SIDE]
        for arc in range(graph.first[vertex], graph.first[vertex + 1] if side else 0):
            onward, other = arc if side > 0 else graph.sister[arc], graph.head[arc]
            if residual[onward] == 0:
                continue
            if nodes[other, SIDE] == -side:
                bridge = onward
                break
            closer = (
                nodes[other, STAMP] <= nodes[vertex, STAMP] and nodes[other, DEPTH] > nodes[vertex, DEPTH] + 1
            )
            if nodes[other, SIDE] == 0 or closer:
                if nodes[other, SIDE] == 0 and not nodes[other, QUEUED]:
                    nodes[other, QUEUED], queue[back] = 1, other
                    back = back + 1 if back < size else 0
                nodes[other, SIDE], nodes[other, ARC], nodes[other, PARENT] = side, graph.sister[arc], vertex
                nodes[other, STAMP], nodes[other, DEPTH] = nodes[vertex, STAMP], nodes[vertex, DEPTH] + 1
        if bridge < 0:
            nodes[vertex, QUEUED] = 0
            front = front + 1 if front < size else 0
            continue
        stamp += 1
        first_orphan, length = _augment(graph, residual, excess, nodes, orphans, bridge)
        back, adoptions = _adopt(graph, residual, nodes, queue, back, orphans, first_orphan, stamp)
        work -= length + 5 * adoptions * (len(graph.head) // size + 1)
    cursor[0], cursor[1], cursor[2] = front, back, stamp
    return front == back


@kernel(forceinline=True)
def _augment(
    graph: Adjacency, residual: Array, excess: Array, nodes: Array, orphans: Array, bridge: int
) -> tuple[int, int]:
    """Push along the path over the bridge. Its orphans go at the end of their ring, nearest the roots first."""
    amount, length, first_orphan = residual[bridge], 1, len(orphans)
    for side in (1, -1):
        vertex = graph.head[graph.sister[bridge] if side > 0 else bridge]
        while nodes[vertex, ARC] != ROOT:
            amount = min(
                amount, residual[graph.sister[nodes[vertex, ARC]] if side > 0 else nodes[vertex, ARC]]
            )
            vertex, length = nodes[vertex, PARENT], length + 1
        amount = min(amount, side * excess[vertex])
    residual[bridge] -= amount
    residual[graph.sister[bridge]] += amount
    for side in (1, -1):
        vertex = graph.head[graph.sister[bridge] if side > 0 else bridge]
        while vertex >= 0:
            if nodes[vertex, ARC] == ROOT:
                excess[vertex] -= side * amount
                left, parent = excess[vertex], -1
            else:
                arc = graph.sister[nodes[vertex, ARC]] if side > 0 else nodes[vertex, ARC]
                residual[arc] -= amount
                residual[graph.sister[arc]] += amount
                left, parent = residual[arc], nodes[vertex, PARENT]
            if left == 0:
                first_orphan -= 1
                nodes[vertex, ARC], orphans[first_orphan] = ORPHAN, vertex
            vertex = parent
    return first_orphan % len(orphans), length


@kernel(forceinline=True)
def _adopt(
    graph: Adjacency,
    residual: Array,
    nodes: Array,
    queue: Array,
    back: int,
    orphans: Array,
    front: int,
    stamp: int,
) -> tuple[int, int]:
    """Give each orphan the shallowest parent that still has a root, or set it free."""
    size, end, count = len(nodes), 0, 0
    while front != end:
        vertex, count = orphans[front], count + 1
        front = front + 1 if front < size else 0
        side, best, least = nodes[vertex, SIDE], -1, size + 1
        for arc in range(graph.first[vertex], graph.first[vertex + 1]):
            if nodes[graph.head[arc], SIDE] == side and residual[graph.sister[arc] if side > 0 else arc] > 0:
                depth = _depth(nodes, graph.head[arc], stamp)
                if 0 < depth < least:
                    best, least = arc, depth
        if best >= 0:
            nodes[vertex, ARC], nodes[vertex, PARENT] = best, graph.head[best]
            nodes[vertex, STAMP], nodes[vertex, DEPTH] = stamp, least + 1
            continue
        nodes[vertex, SIDE] = 0
        for arc in range(graph.first[vertex], graph.first[vertex + 1]):
            other = graph.head[arc]
            if nodes[other, SIDE] == side:
                if residual[graph.sister[arc] if side > 0 else arc] > 0 and not nodes[other, QUEUED]:
                    nodes[other, QUEUED], queue[back] = 1, other
                    back = back + 1 if back < size else 0
                if nodes[other, ARC] >= 0 and nodes[other, PARENT] == vertex:
                    nodes[other, ARC], orphans[end] = ORPHAN, other
                    end = end + 1 if end < size else 0
    return back, count


@kernel(forceinline=True)
def _depth(nodes: Array, start: int, stamp: int) -> int:
    """The depth of a vertex, noted along its path for later calls; 0 if the path ends at an orphan."""
    vertex, depth = start, 0
    while nodes[vertex, STAMP] != stamp and nodes[vertex, ARC] >= 0:
        vertex, depth = nodes[vertex, PARENT], depth + 1
    if nodes[vertex, STAMP] != stamp and nodes[vertex, ARC] == ROOT:
        nodes[vertex, STAMP], nodes[vertex, DEPTH] = stamp, 1
    depth = depth + nodes[vertex, DEPTH] if nodes[vertex, STAMP] == stamp else 0
    vertex = start
    for remaining in range(depth, 0, -1):
        if nodes[vertex, STAMP] == stamp:
            break
        nodes[vertex, STAMP], nodes[vertex, DEPTH] = stamp, remaining
        vertex = nodes[vertex, PARENT]
    return depth
