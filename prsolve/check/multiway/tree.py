"""Rule: no labelling of a patch costs less than the least bound of its tree's leaves.

A case allows each vertex some labels. A branch [vertex, label] first leaves the vertex that label alone, and then
takes it away. A leaf's `flows` reparametrize the costs, and each vertex pays the least among its allowed labels.
"""

from dataclasses import dataclass

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.check.multiway.flows import flows_of, reparametrized
from prsolve.check.tree import TreeRule
from prsolve.core.numbers import Array

MAX_DEPTH = 200


@dataclass
class LabelTree(TreeRule[Array]):
    costs: Array
    tails: Array
    heads: Array
    weights: Array
    max_depth = MAX_DEPTH

    def least_cost(self, patch: Fields) -> int:
        return min(self.leaf_bounds(patch, np.ones(self.costs.shape, bool)))

    def child(self, allowed: Array, node: Fields, side: int) -> Array:
        vertex, label = node.integers("branch", (2,)).tolist()
        require(0 <= vertex < allowed.shape[1] and 0 <= label < len(allowed), "a branch is out of range")
        return restricted(allowed, vertex, label, side)

    def bound(self, allowed: Array, leaf: Fields) -> int:
        flows = flows_of(leaf, len(self.costs), self.weights)
        return least_allowed(reparametrized(self.costs, self.tails, self.heads, flows), allowed)


def restricted(allowed: Array, vertex: int, label: int, side: int) -> Array:
    allowed = allowed.copy()
    allowed[:, vertex] &= (np.arange(len(allowed)) == label) != side
    return allowed


def least_allowed(costs: Array, allowed: Array) -> int:
    """A vertex with no allowed label empties the case, so any of its costs will do."""
    return int(np.where(allowed, costs, costs.max(axis=0)).min(axis=0).sum())
