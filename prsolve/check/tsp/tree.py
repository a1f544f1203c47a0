"""Rule: if every leaf's dual reaches the target, so does every tour that is not listed.

The `reductions` first drop and force edges by their reduced weights. A branch [u, v] first leaves that edge out and
then takes it. A branch [c] names a cut of one set, whose border a tour crosses an even number of times: first
twice, and then at least four times. A leaf's dual prices the degree equations and valid cuts; a dual ray shows that
the case holds no tour. A `sweep` may take the place of the tree.
"""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.check.tree import TreeRule
from prsolve.check.tsp.cuts import Cut, cuts_of
from prsolve.check.tsp.diagram import lightest_path
from prsolve.check.tsp.duals import MAX_WORK, NO_BORDERS, Borders, Dual, Edges, in_range
from prsolve.check.tsp.lengths import Weights
from prsolve.check.tsp.sweep import priced_for, swept
from prsolve.core.numbers import Array

MAX_CITIES = 2500


def dual_of(given: Fields, cuts: Sequence[Cut], size: int, tours: int, borders: Borders = NO_BORDERS) -> Dual:
    used = given.indices("cuts", (None,), len(cuts))
    dual = Dual(
        given.integers("potentials", (size,)),
        used,
        given.integers("multipliers", (len(used),)),
        given.integers("penalties", (None,)),
        given.content.get("ray") is True,
    )
    require(len(dual.penalties) <= tours and in_range(dual, cuts, borders), "a multiplier is out of range")
    return dual


class _Case(NamedTuple):
    taken: Mapping[int, bool] = {}
    """Whether the edges at some positions are in."""
    borders: Borders = NO_BORDERS


class _EdgeTree(TreeRule[_Case]):
    max_depth = 1000

    def __init__(self, proof: Fields, weights: Weights, tours: Sequence[Array], target: int) -> None:
        self.edges, self.tours, self.target = Edges(weights, MAX_WORK), tours, target
        self.cuts = cuts_of(proof, self.edges.size)

    def gap(self, given: Fields, case: _Case) -> tuple[int, Array]:
        """What the bound lacks of the target (of 1, for a ray), and the reduced weights."""
        dual = dual_of(given, self.cuts, self.edges.size, len(self.tours), case.borders)
        low, high = self.edges.forced.copy(), np.ones(len(self.edges.keys), bool)
        low[list(case.taken)] = high[list(case.taken)] = list(case.taken.values())
        bound, reduced = self.edges.price(dual, self.cuts, self.tours, low, high, case.borders)
        return (1 if dual.ray else self.target) - bound, reduced

    def child(self, case: _Case, node: Fields, side: int) -> _Case | None:
        if len(node.integers("branch", (None,))) == 1:
            (cut,) = node.indices("branch", (1,), len(self.cuts)).tolist()
            require(len(self.cuts[cut]) == 1, "a branch names a cut of several sets")
            return case._replace(borders={**case.borders, cut: bool(side)})
        (edge,) = self.edges.find(*node.indices("branch", (2,), self.edges.size)[:, None]).tolist()
        if edge < 0:  # a reduction has dropped it
            return None if side else case
        decided = self.edges.forced[edge] or case.taken.get(edge, side)
        return case._replace(taken={**case.taken, edge: bool(side)}) if decided == side else None

    def bound(self, case: _Case, leaf: Fields) -> int:
        return self.target - self.gap(leaf, case)[0]


def check_branching(proof: Fields, weights: Weights, tours: Sequence[Array], target: int) -> None:
    """Refuse unless every tour that is not listed weighs at least the target."""
    require(len(weights.tour) <= MAX_CITIES, f"branching is checked for up to {MAX_CITIES} cities")
    tree = _EdgeTree(proof, weights, tours, target)
    edges = tree.edges
    for reduction in proof.parts("reductions"):
        gap, reduced = tree.gap(reduction, _Case())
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
    require(
        min(tree.leaf_bounds(proof, _Case()), default=target) >= target, "a leaf falls short of the target"
    )
