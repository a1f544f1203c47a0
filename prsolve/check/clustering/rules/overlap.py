"""`overlap`: every partition cheap enough to be a perturbed optimum shares most points with S (Meilă 2018)."""

import math
from fractions import Fraction

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.check.clustering.checker import MeansChecker
from prsolve.check.clustering.factors import factor_of
from prsolve.check.clustering.partition import sharing, square_distances
from prsolve.check.clustering.semidefinite import MAX_POINTS, least_value
from prsolve.check.facts import Facts
from prsolve.core.numbers import Array


def check(checker: MeansChecker, evidence: Fields) -> Facts:
    factor = factor_of(evidence)
    moves = moves_at_most(checker, evidence, factor, checker.labels)
    if not moves:
        return Facts(margin_at_least=factor, margin_above=factor if factor >= 1 else Fraction(0))
    require(checker.gamma is not None and factor >= checker.gamma, "the factor is below gamma")
    to_optimum = (
        moves_at_most(checker, evidence.part("base"), Fraction(1), checker.labels)
        if "base" in evidence
        else moves
    )
    return Facts(moves_at_most=moves + to_optimum)


def moves_at_most(checker: MeansChecker, proof: Fields, factor: Fraction, labels: Array) -> int:
    """Meilă's bound on the points that move: in any perturbation by the factor, or below 1 the kindest."""
    checker.require_unweighted()
    size, k, weight = len(checker.labels), checker.instance.k, float(proof.floats("weight", (1,))[0])
    require(size <= MAX_POINTS and 0 < weight < 1e300, "the size or weight is out of range")
    with np.errstate(over="ignore", invalid="ignore"):
        matrix, budget = overlap_problem(checker.points, labels, checker.instance.widened(factor), weight)
        least = least_value(matrix, k, proof, checker.points.shape[1])
    sizes, slack = np.bincount(labels), checker.clusters.slack
    moves = (k * (1 + slack) - (least - budget * (1 + slack)) / weight) * sizes.max() * (1 + slack)
    claimed = proof.fraction("moves")
    require(moves < claimed + 1 <= sizes.min() and claimed >= 0, "the partitions may differ by more")
    return math.ceil(claimed)


def overlap_problem(points: Array, labels: Array, factor: float, weight: float) -> tuple[Array, float]:
    """The matrix whose least product with a partition bounds its overlap with S, and the budget."""
    halves, mine = square_distances(points) / 2, sharing(labels)
    budget = float((halves * mine).sum()) * max(factor, 1) ** 2
    if factor < 1:
        halves = np.where(mine > 0, halves, halves / factor**2)
    return halves + weight * mine, budget
