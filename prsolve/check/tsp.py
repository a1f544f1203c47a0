"""Checks for the TSP, in integer arithmetic. docs/certificates/tsp.md states each rule."""

import math
from fractions import Fraction
from itertools import permutations
from typing import Any

import numpy as np

from prsolve.check.checker import Checker, Fields, require
from prsolve.check.facts import Facts
from prsolve.check.tsp_branching import MOST_LISTED_TOURS, check_branching
from prsolve.check.tsp_lengths import (
    Weights,
    edges_outside,
    following_in,
    in_tour,
    integer_sum,
    length_bound,
    outward,
    outward_total,
    rival_ratio,
)
from prsolve.check.tsp_trees import row_of, tree_bound
from prsolve.core.numbers import Array, Ratio

MOST_ENUMERATED = 8


def has_one_tour(instance: Any) -> bool:
    """Three cities, or fixed edges that form one path through all cities but at most one."""
    paths = instance.size - len(instance.fixed_edges)
    return (
        instance.size <= 3
        or paths <= 1
        or (paths == 2 and len(np.unique(instance.fixed_edges)) < instance.size)
    )


def all_tours(instance: Any) -> list[Array]:
    tours = (np.array((0, *rest)) for rest in permutations(range(1, instance.size)) if rest[0] < rest[-1])
    return [tour for tour in tours if in_tour(following_in(tour), *instance.fixed_edges.T).all()]


def free_lengths(instance: Any, tour: Array, side: int) -> Array:
    """Of the tour's edges that are not fixed."""
    following, free = following_in(tour), np.ones(len(tour), bool)
    tails, heads = instance.fixed_edges.T
    free[np.where(following[tails] == heads, tails, heads)] = False
    return outward(instance, np.flatnonzero(free), following[free], side)


def may_hide_tie(instance: Any, tour: Array) -> bool:
    """A rival that only exchanges edges of length 0 ties at every factor."""
    return bool((free_lengths(instance, tour, 1) == 0).sum() >= 2)


class TspChecker(Checker):
    def score(self, holder: Fields) -> Fraction:
        self.tour = self._tour(holder.indices("solution", (self.instance.size,), self.instance.size))
        return self.instance.total(self.tour, np.roll(self.tour, -1))

    def _tour(self, tour: Array) -> Array:
        require(np.bincount(tour).max() == 1, "a tour repeats a city")
        require(in_tour(following_in(tour), *self.instance.fixed_edges.T).all(), "a tour lacks a fixed edge")
        return tour

    def _is_rival(self, tour: Array) -> bool:
        return len(edges_outside(tour, self.tour)[0]) > 0

    def _shortest(self, tours: list[Array]) -> list[Fraction]:
        return [outward_total(self.instance, tour, np.roll(tour, -1), -1) for tour in tours]

    def _least_ratio(self, tours: list[Array]) -> Ratio:
        ratios = (rival_ratio(self.instance, self.tour, tour, -1) for tour in tours if self._is_rival(tour))
        return min(ratios, default=math.inf)

    def _least_weight(self, proof: Fields, factor: Fraction | None) -> tuple[Weights, int, list[Array]]:
        """The weights, a weight that every tour reaches, and the tours for which that is not shown."""
        size = self.instance.size
        require(size > 3, "up to three cities need no such proof")
        weights, target = (
            Weights(self.instance, self.tour, proof.fraction("scale"), factor),
            proof.fraction("target"),
        )
        require(target.denominator == 1, "the target is not a whole number")
        if "links" in proof:
            row = row_of(proof, size)
            require(tree_bound(weights, row) >= target, "the 1-tree falls short of the target")
            return weights, int(target), [self.tour] if row.penalty else []
        listed = proof.indices("tours", (None, size), size)
        require(len(listed) <= MOST_LISTED_TOURS, "too many tours are listed")
        tours = [self._tour(tour) for tour in listed]
        check_branching(proof, weights, tours, int(target))
        return weights, int(target), tours

    def check_bound(self, evidence: Fields) -> Facts:
        if "scale" not in evidence:
            return Facts(bound=Fraction(0))
        weights, target, listed = self._least_weight(evidence, None)
        return Facts(bound=min([length_bound(weights, target), *self._shortest(listed)]))

    def _margin(self, proof: Fields, factor: Fraction) -> tuple[Ratio, bool]:
        """A factor at which no rival beats the stretched tour, and whether none ties with it either."""
        weights, target, listed = self._least_weight(proof, factor)
        lead = (target - integer_sum(weights.own)) / weights.scale
        # With exact lengths, every rival's lead is a multiple of 1 / denominator.
        enough = lead > Fraction(-1, factor.denominator) if self.instance.exact else lead >= 0
        require(enough, "the tour is not shown optimal under the perturbation")
        least = self._least_ratio(listed)
        return min(least, factor), lead > 0 and least > factor

    def check_margin(self, evidence: Fields) -> Facts:
        factor = evidence.fraction("factor")
        require(factor > 0, "the factor is not positive")
        least, strict = self._margin(evidence, factor)
        if least < 1:
            return Facts(margin_at_least=least)
        doubtful = not strict and may_hide_tie(self.instance, self.tour)
        if doubtful and not ("unique" in evidence and self._margin(evidence.part("unique"), Fraction(1))[1]):
            return Facts(margin_at_least=Fraction(1))
        if not free_lengths(self.instance, self.tour, 1).any() and least == factor:
            return Facts(margin_at_least=math.inf)
        return Facts(margin_at_least=least, margin_above=least if strict else Fraction(0))

    def check_rival(self, evidence: Fields) -> Facts:
        rival = self._tour(evidence.indices("solution", (self.instance.size,), self.instance.size))
        require(self._is_rival(rival), "the rival is the same tour")
        return Facts(margin_at_most=rival_ratio(self.instance, self.tour, rival, 1))

    def check_twins(self, evidence: Fields) -> Facts:
        instance = self.instance
        one, other = twins = evidence.indices("cities", (2,), instance.size)
        require(instance.size >= 5 and one != other, "twins are two of at least five cities")
        require(not np.isin(twins, instance.fixed_edges).any(), "a twin has a fixed edge")
        if instance.matrix is None:
            alike = instance.coordinates[one] == instance.coordinates[other]
        else:
            alike = np.delete(instance.matrix.units[one] == instance.matrix.units[other], twins)
        require(alike.all(), "the two cities are not alike")
        return Facts(threshold_at_most=Fraction(1))

    def check_all_tours(self, evidence: Fields) -> Facts:
        if has_one_tour(self.instance):
            return Facts(margin_at_least=math.inf)
        require(self.instance.size <= MOST_ENUMERATED, "the instance is too large to enumerate")
        tours = all_tours(self.instance)
        return Facts(bound=min(self._shortest(tours)), margin_at_least=self._least_ratio(tours))
