"""Facts about one solution S, and the rules that turn them into verdicts."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from prsolve.core.numbers import Array, Ratio

RESILIENT, NOT_RESILIENT, UNDECIDED = "resilient", "not-resilient", "undecided"


@dataclass(frozen=True, eq=False)
class Facts:
    """What some evidence proves. The defaults say nothing."""

    bound: Fraction | None = None
    """No solution has a better objective."""
    margin_at_least: Ratio = Fraction(0)
    """From 1 up, ρ(S) ≥ this. A value t below 1 says that S is optimal for some (1/t)-perturbation."""
    margin_above: Ratio = Fraction(0)
    """From 1 up, ρ(S) > this: S is the only optimum of every perturbation up to this factor."""
    margin_at_most: Ratio = math.inf
    """Some rival ties or beats S under a perturbation by this factor."""
    threshold_at_most: Ratio = math.inf
    """γ* is no larger, whatever S is."""
    stable: Array | None = None
    """The items on which every optimum of every γ-perturbation agrees with S."""
    fragile: Array | None = None
    """The items on which two optima of γ-perturbations disagree."""
    moves_at_most: float = math.inf
    """No optimum of a γ-perturbation differs from any optimum of the instance on more items."""
    moves_at_least: int = 0
    """Some optimum of a γ-perturbation differs from S on this many. It counts once S is proven optimal."""
    moves_from_solution: float = math.inf
    """No optimum of a γ-perturbation differs from S on more items."""

    def joined(self, other: "Facts", maximize: bool) -> "Facts":
        bounds = [bound for bound in (self.bound, other.bound) if bound is not None]
        return Facts(
            (min if maximize else max)(bounds, default=None),
            max(self.margin_at_least, other.margin_at_least),
            max(self.margin_above, other.margin_above),
            min(self.margin_at_most, other.margin_at_most),
            min(self.threshold_at_most, other.threshold_at_most),
            _union(self.stable, other.stable),
            _union(self.fragile, other.fragile),
            min(self.moves_at_most, other.moves_at_most),
            max(self.moves_at_least, other.moves_at_least),
            min(self.moves_from_solution, other.moves_from_solution),
        )


def _union(one: Array | None, other: Array | None) -> Array | None:
    return one if other is None else other if one is None else one | other


@dataclass(frozen=True)
class Question:
    """What the facts are held against."""

    objective: Fraction
    maximize: bool
    tolerance: Fraction
    size: int
    gamma: Fraction | None = None
    delta: Fraction | None = None
    rounding: Fraction = Fraction(0)
    """What was added to an irrational objective. Bounds are rounded down alike, to tell different values apart."""


@dataclass(frozen=True, eq=False)
class Conclusions:
    facts: Facts
    question: Question

    @cached_property
    def bound(self) -> Fraction | None:
        optimal = max(self.facts.margin_at_least, self.facts.margin_above) >= 1
        return self.question.objective - self.question.rounding if optimal else self.facts.bound

    @cached_property
    def gap(self) -> Ratio:
        """How much better than S the optimum can be."""
        if self.bound is None:
            return math.inf
        return (self.question.objective - self.question.rounding - self.bound) * (
            -1 if self.question.maximize else 1
        )

    @property
    def optimal(self) -> bool:
        return self.gap <= self.question.tolerance * abs(self.question.objective)

    @cached_property
    def lower(self) -> Ratio:
        """A lower bound on the threshold γ*, which is never below 1."""
        return max(Fraction(1), self.facts.margin_at_least, self.facts.margin_above)

    @cached_property
    def upper(self) -> Ratio:
        """If S is optimal for some g-perturbation, then either γ* ≤ g, or S is the optimum and γ* = ρ(S)."""
        facts, gamma = self.facts, self.question.gamma
        bounds = [facts.threshold_at_most]
        if self.gap <= 0:
            bounds.append(max(Fraction(1), facts.margin_at_most))
        elif facts.margin_at_least > 0:
            bounds.append(max(1 / facts.margin_at_least, facts.margin_at_most))
        if gamma is not None and (self._moved or (facts.fragile is not None and facts.fragile.any())):
            bounds.append(gamma)
        return min(bounds)

    @property
    def verdict(self) -> str | None:
        gamma = self.question.gamma
        if gamma is None:
            return None
        if gamma < self.facts.margin_at_least or gamma <= self.facts.margin_above:
            return RESILIENT
        return NOT_RESILIENT if gamma >= self.upper else UNDECIDED

    @property
    def stable(self) -> Array | None:
        return np.ones(self.question.size, bool) if self.verdict == RESILIENT else self.facts.stable

    @property
    def fragile(self) -> Array | None:
        if self.facts.fragile is None and self.stable is not None:
            return np.zeros(self.question.size, bool)
        return self.facts.fragile

    @property
    def _moved(self) -> int:
        return self.facts.moves_at_least if self.gap <= 0 else 0

    @property
    def _moves_at_most(self) -> float:
        """Between any optimum and any perturbed one. Under ties, both can be far from S, on opposite sides."""
        unique = self.lower > 1 or self.facts.margin_above >= 1
        unstable = self.question.size - (0 if self.stable is None else int(self.stable.sum()))
        return min(self.facts.moves_at_most, self.facts.moves_from_solution * (1 if unique else 2), unstable)

    @property
    def weak(self) -> str | None:
        if self.question.delta is None:
            return None
        allowed = self.question.delta * self.question.size
        if self._moves_at_most <= allowed:
            return RESILIENT
        moved = max(self._moved, self.verdict == NOT_RESILIENT)
        return NOT_RESILIENT if moved > allowed else UNDECIDED

    @property
    def contradictory(self) -> bool:
        both = self.stable is not None and self.fragile is not None and (self.stable & self.fragile).any()
        crossed = self.lower > self.upper or math.inf > self.facts.margin_above >= self.upper
        return bool(self.gap < 0 or crossed or both or self._moved > self._moves_at_most)
