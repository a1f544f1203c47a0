"""`moves`: if S and another solution are both perturbed optima, the points where they differ are fragile."""

from fractions import Fraction

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.check.clustering.checker import CenterChecker, MeansChecker, SitedChecker
from prsolve.check.clustering.factors import factor_of
from prsolve.check.clustering.rules.cover import uncovered_radius
from prsolve.check.clustering.rules.margin import require_optimal
from prsolve.check.clustering.rules.overlap import moves_at_most
from prsolve.check.facts import Facts
from prsolve.core.numbers import Array


def check(checker: SitedChecker, evidence: Fields) -> Facts:
    other = checker.assignment_in(evidence)
    require_optimal(checker, evidence.part("base"), checker.assignment, 1 / checker.asked_gamma())
    require_optimal(checker, evidence.part("proof"), other, 1 / checker.asked_gamma())
    return _moves(checker, other)


def check_kcenter(checker: CenterChecker, evidence: Fields) -> Facts:
    other, least = checker.assignment_in(evidence), uncovered_radius(checker, evidence.part("base"))
    radius = max(checker.costs.pairs(checker.costs.clients, other).max(), checker.partition.paid.max())
    allowed = (
        checker.asked_gamma() ** checker.instance.power
        * Fraction(least)
        * (1 - 4 * Fraction(checker.costs.error + checker.costs.input_error))
    )
    require(Fraction(radius) <= allowed, "a partition's radius is above γ times the least")
    return _moves(checker, other)


def check_kmeans(checker: MeansChecker, evidence: Fields) -> Facts:
    other = checker.labelling_in(evidence)
    for key, labels in (("base", checker.labels), ("proof", other)):
        factor = factor_of(proof := evidence.part(key))
        require(checker.gamma is not None and 1 <= 1 / factor <= checker.gamma, "a factor is beyond gamma")
        require(not moves_at_most(checker, proof, factor, labels), "a partition is not shown optimal")
    count, moved = disagreement(checker.labels, other, checker.instance.k)
    return Facts(fragile=moved, moves_at_least=count)


def _moves(checker: SitedChecker, other: Array) -> Facts:
    """What follows if S and the other assignment are each optimal for some γ-perturbation."""
    if not checker.instance.self_served:
        moved = other != checker.assignment
        return Facts(fragile=moved, moves_at_least=int(moved.sum()))
    labels = np.unique(other, return_inverse=True)[1]
    count, moved = disagreement(checker.partition.labels, labels, checker.instance.k)
    return Facts(fragile=moved & checker.partition.is_left_by(other), moves_at_least=count)


def disagreement(labels: Array, others: Array, k: int) -> tuple[int, Array]:
    """A lower bound on the points that any matching of two partitions' clusters leaves unmatched.

    Also those points themselves, if majorities leave no doubt about the matching.
    """
    cells, overlaps = np.unique(labels * k + others, return_counts=True)
    order = np.argsort(overlaps, kind="stable")
    largest, partners = np.zeros(k, np.int64), np.zeros(k, np.int64)
    largest[cells[order] // k], partners[cells[order] // k] = overlaps[order], cells[order] % k
    sizes = np.maximum(np.bincount(labels, minlength=k), np.bincount(others, minlength=k)[partners])
    clear = len(set(partners.tolist())) == k and bool((2 * largest >= sizes).all())
    clear = clear and bool((2 * largest > np.bincount(labels, minlength=k)).all())
    return len(labels) - int(largest.sum()), (partners[labels] != others) & clear
