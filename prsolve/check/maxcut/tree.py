"""Rule: no cut exceeds the greatest bound of its tree's leaves.

A case ties some vertices to each other. A branch [u, v] first puts the two on the same side, and then apart.
A leaf bounds the graph in which each class of tied vertices is one vertex.
"""

from dataclasses import dataclass

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.check.maxcut.graph import Graph, contracted, tied
from prsolve.check.maxcut.leaf import WORK_PER_NODE, WORK_PER_TERM, Meter, leaf_bound
from prsolve.check.tree import TreeRule
from prsolve.core.numbers import Array

_MAX_STACKED = 50_000_000


def node_work(graph: Graph) -> float:
    width = 1 if graph.weights.dtype != object else 10 + graph.total.bit_length() // 64
    return WORK_PER_NODE + WORK_PER_TERM * (graph.size + width * len(graph.tails))


@dataclass
class TieTree(TreeRule[Array]):
    graph: Graph
    meter: Meter

    def __post_init__(self) -> None:
        self.max_depth = _MAX_STACKED // max(self.graph.size, 1)

    def tighten(self, literals: Array, node: Fields) -> Array:
        self.meter.charge(node_work(self.graph))
        return literals

    def child(self, literals: Array, node: Fields, side: int) -> Array:
        one, other = node.indices("branch", (2,), self.graph.size).tolist()
        require(literals[one] >> 1 != literals[other] >> 1, "a branch ties vertices that are tied already")
        return tied(literals, one, other, side)

    def bound(self, literals: Array, leaf: Fields) -> int:
        classes, constant = contracted(literals, self.graph.tails, self.graph.heads, self.graph.weights)
        return constant + leaf_bound(classes, leaf, self.meter)


def tree_bound(graph: Graph, tree: Fields, meter: Meter) -> int:
    return graph.floor(max(0, *TieTree(graph, meter).leaf_bounds(tree, 2 * np.arange(graph.size))))
