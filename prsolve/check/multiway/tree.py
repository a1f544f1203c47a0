"""The tree of a patch bounds its cost by the least bound of its leaves."""

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.check.multiway.flows import flows_of, reparametrized
from prsolve.core.numbers import Array

MAX_DEPTH = 200


def tree_bound(
    node: Fields, costs: Array, tails: Array, heads: Array, weights: Array, allowed: Array, depth: int
) -> int:
    """A leaf has flows of its own; any other node asks whether a vertex has a label."""
    if "flows" in node:
        heights = reparametrized(costs, tails, heads, flows_of(node, len(costs), weights))
        return int(np.where(allowed, heights, heights.max(axis=0)).min(axis=0).sum())
    require(depth < MAX_DEPTH, "the tree is too deep")
    vertex, label = node.fraction("vertex"), node.fraction("label")
    require(vertex in range(costs.shape[1]) and label in range(len(costs)), "a branch is out of range")
    bounds = []
    for answer, wanted in (("yes", True), ("no", False)):
        child = allowed.copy()
        child[:, int(vertex)] &= (np.arange(len(costs)) == int(label)) == wanted
        bounds.append(tree_bound(node.part(answer), costs, tails, heads, weights, child, depth + 1))
    return min(bounds)
