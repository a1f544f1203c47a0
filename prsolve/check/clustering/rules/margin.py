"""`margin`: if S stays optimal with the costs that it pays times t, its margin is at least t."""

import math
from fractions import Fraction

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.check.clustering.checker import MedianChecker, SitedChecker
from prsolve.check.clustering.costs import Costs
from prsolve.check.clustering.factors import factor_of
from prsolve.check.clustering.grid import grid_of, whole
from prsolve.check.clustering.tree import least_cost
from prsolve.check.facts import Facts
from prsolve.core.numbers import Array


def check_kmedian(checker: MedianChecker, evidence: Fields) -> Facts:
    factor = factor_of(evidence)
    require(factor <= 1, "a tree proves no margin above 1 where centres can move")
    require_optimal(checker, evidence, checker.assignment, factor)
    return Facts(margin_at_least=factor)


def check_facility(checker: SitedChecker, evidence: Fields) -> Facts:
    factor = factor_of(evidence)
    require_optimal(checker, evidence, checker.assignment, factor)
    if factor <= 1 or free_move(checker.costs, checker.assignment):
        return Facts(margin_at_least=min(factor, Fraction(1)))
    return Facts(margin_at_least=factor if checker.objective and checker.costs.shape[1] > 1 else math.inf)


def free_move(costs: Costs, assignment: Array) -> tuple[int, int] | None:
    """A client that pays nothing, and another facility that would take it for nothing."""
    free = np.union1d(assignment, np.flatnonzero(costs.opening == 0))
    clients = np.flatnonzero(costs.pairs(costs.clients, assignment) == 0)
    for part, block in costs.strips(clients, free):
        for row, column in np.argwhere((block == 0) & (assignment[clients[part], None] != free))[:1]:
            return int(clients[part][row]), int(free[column])
    return None


def require_optimal(checker: SitedChecker, proof: Fields, assignment: Array, factor: Fraction) -> None:
    """Once the distances that the assignment pays are multiplied by the factor."""
    scale, step = proof.fraction("scale"), whole(proof, "step")
    grid = grid_of(checker.instance, scale, step, assignment, factor**checker.instance.power)
    cost = grid.cost_of(assignment)
    require(least_cost(grid, proof, cost) == cost, "the solution is not shown optimal when perturbed")
