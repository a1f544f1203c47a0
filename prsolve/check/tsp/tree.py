"""Rule: if every leaf's dual reaches the target, so does every tour that is not listed.

The `reductions` first drop and force edges by their reduced weights. A case then has some edges in and some out,
and a branch [u, v] first leaves that edge out and then takes it. A leaf's dual prices the degree equations and
valid cuts; a dual ray shows that the case holds no tour. A `sweep` may take the place of the
tree.
"""

import math
from collections.abc import Sequence

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.check.tree import TreeRule
from prsolve.check.tsp.cuts import Cut, cuts_of
from prsolve.check.tsp.diagram import lightest_path
from prsolve.check.tsp.duals import MAX_WORK, Dual, Edges, in_range
from prsolve.check.tsp.lengths import Weights
from prsolve.check.tsp.sweep import priced_for, swept
from prsolve.core.numbers import Array

MAX_CITIES = 2500


def dual_of(given: Fields, cuts: Sequence[Cut], size: int, tours: int) -> Dual:
    used = given.indices("cuts", (None,), len(cuts))
    dual = Dual(
        given.integers("potentials", (size,)),
        used,
        given.integers("multipliers", (len(used),)),
        given.integers("penalties", (None,)),
        given.content.get("ray") is True,
    )
    require(len(dual.penalties) <= tours and in_range(dual, cuts), "a multiplier is out of range")
    return dual


class _EdgeTree(TreeRule[dict[int, int]]):
    """A case maps the positions of some edges to 1 if they are in, and to 0 if they are out."""

    max_depth = 1000

    def __init__(self, proof: Fields, weights: Weights, tours: Sequence[Array], target: int) -> None:
        self.edges, self.tours, self.target = Edges(weights, MAX_WORK), tours, target
        self.cuts = cuts_of(proof, self.edges.size)

    def gap(self, given: Fields, low: Array, high: Array) -> tuple[int, Array]:
        """What the bound lacks of the target (of 1, for a ray), and the reduced weights."""
        dual = dual_of(given, self.cuts, self.edges.size, len(self.tours))
        bound, reduced = self.edges.price(dual, self.cuts, self.tours, low, high)
        return (1 if dual.ray else self.target) - bound, reduced

    def child(self, case: dict[int, int], node: Fields, side: int) -> dict[int, int] | None:
        (edge,) = self.edges.find(*node.indices("branch", (2,), self.edges.size)[:, None]).tolist()
        if edge < 0:  # a reduction has dropped it
            return None if side else case
        decided = 1 if self.edges.forced[edge] else case.get(edge, side)
        return {**case, edge: side} if decided == side else None

    def bound(self, case: dict[int, int], leaf: Fields) -> int:
        low, high = self.edges.forced.copy(), np.ones(len(self.edges.keys), bool)
        low[list(case)] = high[list(case)] = list(case.values())
        return self.target - self.gap(leaf, low, high)[0]


def check_branching(proof: Fields, weights: Weights, tours: Sequence[Array], target: int) -> None:
    """Refuse unless every tour that is not listed weighs at least the target."""
    require(len(weights.tour) <= MAX_CITIES, f"branching is checked for up to {MAX_CITIES} cities")
    tree = _EdgeTree(proof, weights, tours, target)
    edges = tree.edges
    for reduction in proof.parts("reductions"):
        gap, reduced = tree.gap(reduction, edges.forced, np.ones(len(edges.keys), bool))
        if gap <= 0:
            return
        cutoff = reduction.fraction("cutoff")
        require(cutoff >= target and "ray" not in reduction, "a reduction does not hold up to the target")
        edges.reduce(gap + math.ceil(cutoff) - target, reduced)
    if "sweep" in proof:
        sweep = proof.part("sweep")
        priced = priced_for(edges, dual_of(sweep, tree.cuts, edges.size, 0), tree.cuts, target)
        layers = swept(priced, sweep.indices("order", (edges.size,), edges.size))
        path = lightest_path(layers, priced.edges.weights)
        require(path is None or priced.edges.weights[path].sum() >= target, "the sweep finds a lighter tour")
        return
    require(min(tree.leaf_bounds(proof, {}), default=target) >= target, "a leaf falls short of the target")
