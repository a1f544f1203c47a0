"""A weight proof, by a 1-tree or by branching: every tour but the listed ones reaches a target."""

from prsolve.check.checker import Fields, require
from prsolve.check.tsp.checker import TspChecker
from prsolve.check.tsp.lengths import Weights
from prsolve.check.tsp.one_tree import one_tree_bound, row_of
from prsolve.check.tsp.tree import check_branching
from prsolve.core.numbers import Array

MAX_LISTED_TOURS = 40


def least_weight(checker: TspChecker, proof: Fields, weights: Weights) -> tuple[int, list[Array]]:
    """A weight that every tour reaches, and the tours for which that is not shown."""
    size, target = checker.instance.nodes, proof.fraction("target")
    require(size > 3, "up to three cities need no such proof")
    require(target.denominator == 1, "the target is not a whole number")
    if "links" in proof:
        row = row_of(proof, size)
        require(one_tree_bound(weights, row) >= target, "the 1-tree falls short of the target")
        return int(target), [checker.tour] if row.penalty else []
    listed = proof.indices("tours", (None, size), size)
    require(len(listed) <= MAX_LISTED_TOURS, "too many tours are listed")
    tours = [checker.feasible(tour) for tour in listed]
    check_branching(proof, weights, tours, int(target))
    return int(target), tours
