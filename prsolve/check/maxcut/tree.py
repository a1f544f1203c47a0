"""A tree ties pairs of vertices together or apart. No cut exceeds the largest bound of its leaves."""

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.check.maxcut.graph import Graph, contracted, tied
from prsolve.check.maxcut.leaf import WORK_PER_NODE, WORK_PER_TERM, Meter, leaf_bound

_MAX_STACKED = 50_000_000


def node_work(graph: Graph) -> float:
    width = 1 if graph.weights.dtype != object else 10 + graph.total.bit_length() // 64
    return WORK_PER_NODE + WORK_PER_TERM * (graph.size + width * len(graph.tails))


def tree_bound(graph: Graph, tree: Fields, meter: Meter) -> int:
    """Nodes come in preorder; a branch is followed by its case `same side`, and then by `apart`."""
    pending, bound = [2 * np.arange(graph.size)], 0
    for node in tree.parts("nodes"):
        require(pending, "the tree has too many nodes")
        meter.charge(node_work(graph))
        literals = pending.pop()
        if "branch" in node:
            one, other = node.indices("branch", (2,), graph.size).tolist()
            require(
                literals[one] >> 1 != literals[other] >> 1, "a branch ties vertices that are tied already"
            )
            require(len(pending) * graph.size <= _MAX_STACKED, "the tree is too deep")
            pending += [tied(literals, one, other, apart) for apart in (1, 0)]
        else:
            classes, constant = contracted(literals, graph.tails, graph.heads, graph.weights)
            bound = max(bound, constant + leaf_bound(classes, node, meter))
    require(not pending, "the tree leaves a case open")
    return graph.floor(bound)
