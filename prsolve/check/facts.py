"""Facts about one solution S, and the rules that turn them into verdicts."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, reduce

import numpy as np

from prsolve.core.instance import View
from prsolve.core.items import Items
from prsolve.core.numbers import Array, Ratio
from prsolve.core.uncertainty import Uncertainty

RESILIENT, NOT_RESILIENT, UNDECIDED = "resilient", "not-resilient", "undecided"


@dataclass(frozen=True, eq=False)
class Facts:
    """What some evidence proves. The defaults say nothing.

    A *possible optimum* is an optimum for some weights within their ranges. A mask may leave out the sites.
    """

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
    """The items on which every possible optimum agrees with S."""
    fragile: Array | None = None
    """The items on which two possible optima disagree."""
    moves_at_most: float = math.inf
    """No possible optimum differs from any optimum of the instance on more items."""
    moves_at_least: int = 0
    """Some possible optimum differs from S on this many. It counts once S is proven optimal."""
    moves_from_solution: float = math.inf
    """No possible optimum differs from S on more items."""
    changed: Array | None = None
    """The items on which some possible optimum differs from S."""
    kept: Array | None = None
    """The items on which some possible optimum agrees with S."""
    rivalled: bool = False
    """For some weights within their ranges, a solution with other items is no worse than S."""
    regret_at_least: Fraction = Fraction(0)
    regret_at_most: Ratio = math.inf
    """The regret is the most that S loses to the optimum, over all weights within their ranges."""
    optimum_size: Fraction = Fraction(0)
    """For no such weights is the optimal objective nearer to 0."""

    @classmethod
    def of_optimum(cls, items: Items, optimum: Array) -> "Facts":
        return cls(
            changed=items.changed(optimum), kept=items.kept(optimum), moves_at_least=items.moves(optimum)
        )

    @classmethod
    def of_regret(cls, regret: Fraction, worst: Fraction, best: Fraction, maximize: bool) -> "Facts":
        """Every optimum lies between the objective of S at its worst, and that at its best improved by the regret."""
        sign = -1 if maximize else 1
        return cls(regret_at_most=regret, optimum_size=max(-sign * worst, sign * best - regret, Fraction(0)))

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
            _union(self.changed, other.changed),
            _union(self.kept, other.kept),
            self.rivalled or other.rivalled,
            max(self.regret_at_least, other.regret_at_least),
            min(self.regret_at_most, other.regret_at_most),
            max(self.optimum_size, other.optimum_size),
        )

    def with_all(self, others: Iterable["Facts"], maximize: bool = False) -> "Facts":
        return reduce(lambda known, other: known.joined(other, maximize), others, self)


def _union(one: Array | None, other: Array | None) -> Array | None:
    if one is None or other is None:
        return other if one is None else one
    length = max(len(one), len(other))
    return padded(one, length) | padded(other, length)


def padded(mask: Array | None, length: int) -> Array:
    if mask is None:
        return np.zeros(length, bool)
    return mask if len(mask) == length else np.r_[mask, np.zeros(length - len(mask), bool)]


@dataclass(frozen=True)
class Question:
    """What the facts are held against."""

    objective: Fraction
    maximize: bool
    tolerance: Fraction
    size: int
    """What `delta` is a share of."""
    gamma: Fraction | None = None
    """The factor that allows the same optima as the uncertainty, if there is one."""
    delta: Fraction | None = None
    rounding: Fraction = Fraction(0)
    """What was added to an irrational objective. Bounds are rounded down alike, to tell different values apart."""
    uncertainty: Uncertainty | None = None
    items: Items | None = None
    items_fix_cost: bool = False
    degree: int | None = None
    """As in `View`, where the ranges lie between two multiples of the weights."""


def question_for(
    instance: View,
    objective: Fraction,
    uncertainty: Uncertainty | None = None,
    delta: Fraction | None = None,
    items: Items | None = None,
) -> Question:
    multiples = uncertainty is not None and not uncertainty.error_abs and not instance.has_exceptions
    return Question(
        objective,
        instance.maximize,
        instance.tolerance,
        instance.size,
        factor_for(instance, uncertainty),
        delta,
        instance.rounding_in(objective),
        uncertainty,
        items,
        instance.items_fix_cost,
        instance.degree if multiples else None,
    )


def factor_for(instance: View, uncertainty: Uncertainty | None) -> Fraction | None:
    """The γ at which margins answer for the uncertainty."""
    return uncertainty.factor(instance.has_exceptions) if uncertainty and instance.has_threshold else None


@dataclass(frozen=True, eq=False)
class Conclusions:
    facts: Facts
    question: Question

    @cached_property
    def bound(self) -> Fraction | None:
        optimal = max(self.facts.margin_at_least, self.facts.margin_above) >= 1
        optimal = (
            optimal or (self.question.items_fix_cost and self._all_stable) or self.facts.regret_at_most == 0
        )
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
    def above(self) -> Ratio:
        """γ* is larger than this, if it is at least 1."""
        return max(self.facts.margin_above, (self._all_stable and self.question.gamma) or Fraction(0))

    @cached_property
    def lower(self) -> Ratio:
        """A lower bound on the threshold γ*, which is never below 1."""
        return max(Fraction(1), self.facts.margin_at_least, self.above)

    @cached_property
    def upper(self) -> Ratio:
        """If S is optimal for some g-perturbation, then either γ* ≤ g, or S is the optimum and γ* = ρ(S)."""
        facts, gamma = self.facts, self.question.gamma
        bounds = [facts.threshold_at_most]
        if self.gap <= 0:
            bounds.append(max(Fraction(1), facts.margin_at_most))
        elif facts.margin_at_least > 0:
            bounds.append(max(1 / facts.margin_at_least, facts.margin_at_most))
        if gamma is not None and self._two_optima:
            bounds.append(gamma)
        return min(bounds)

    @cached_property
    def verdict(self) -> str | None:
        gamma = self.question.gamma
        if gamma is None and self.question.uncertainty is None:
            return None
        if self._all_stable or (
            gamma is not None and (gamma < self.facts.margin_at_least or gamma <= self.above)
        ):
            return RESILIENT
        return NOT_RESILIENT if self._two_optima or (gamma is not None and gamma >= self.upper) else UNDECIDED

    @property
    def _count(self) -> int:
        return self.question.size if self.question.items is None else self.question.items.count

    @property
    def _total(self) -> int:
        return self.question.size if self.question.items is None else self.question.items.total

    @cached_property
    def _all_stable(self) -> bool:
        return self.facts.stable is not None and bool(self.facts.stable[: self._count].all())

    @property
    def _is_possible(self) -> bool:
        """Whether S is a possible optimum."""
        gamma = self.question.gamma
        return self.gap <= 0 or (gamma is not None and self.facts.margin_at_least * gamma >= 1)

    @cached_property
    def _two_optima(self) -> bool:
        rivalled = self.facts.rivalled and self.question.items_fix_cost
        # If every item is kept and there is only one possible optimum, that one is S.
        possible = self.kept[: self._count].all()
        return bool(self._moved or self._fragile[: self._count].any() or (rivalled and possible))

    @cached_property
    def changed(self) -> Array:
        return padded(self.facts.changed, self._total)

    @cached_property
    def kept(self) -> Array:
        return padded(self.facts.kept, self._total) | self._is_possible

    @cached_property
    def _fragile(self) -> Array:
        return padded(self.facts.fragile, self._total) | (self.changed & self.kept)

    @cached_property
    def stable(self) -> Array | None:
        """Over the items and then the sites, like `fragile` and `undecided`."""
        if self.verdict is None:
            return None
        whole = np.full(self._count, self.verdict == RESILIENT)
        return padded(self.facts.stable, self._total) | padded(whole, self._total)

    @property
    def fragile(self) -> Array | None:
        return None if self.verdict is None else self._fragile

    @cached_property
    def undecided(self) -> Array:
        return ~(padded(self.stable, self._total) | self._fragile)

    @property
    def regret_lower(self) -> Fraction:
        return self.facts.regret_at_least

    @cached_property
    def regret_upper(self) -> Ratio:
        """Where no weight is negative, each cost lies between those at the bottom and the top of all ranges."""
        question, gamma = self.question, self.question.gamma
        stays_optimal = self.verdict == RESILIENT or (
            gamma is not None and gamma <= self.facts.margin_at_least
        )
        if stays_optimal and question.items_fix_cost:
            return Fraction(0)
        if question.uncertainty is None or question.degree is None:
            return self.facts.regret_at_most
        dearest = question.objective * question.uncertainty.stretch**question.degree
        return min(self.facts.regret_at_most, dearest - self._least_optimum)

    @property
    def _least_optimum(self) -> Fraction:
        uncertainty, degree = self.question.uncertainty, self.question.degree
        if uncertainty is None or degree is None or self.bound is None:
            return Fraction(0)
        return max(uncertainty.shrink, Fraction(0)) ** degree * max(self.bound, Fraction(0))

    @property
    def regret_share(self) -> Fraction | None:
        """S never loses a larger fraction of the optimum."""
        size = max(self.facts.optimum_size, self._least_optimum)
        if self.regret_upper == 0:
            return Fraction(0)
        return Fraction(self.regret_upper) / size if size and self.regret_upper < math.inf else None

    @property
    def regret_is_exact(self) -> bool:
        return self.regret_upper - self.regret_lower <= 2 * self.question.tolerance * abs(
            self.question.objective
        )

    @property
    def _moved(self) -> int:
        return self.facts.moves_at_least if self.gap <= 0 else 0

    @property
    def _moves_at_most(self) -> float:
        """Between any optimum and any possible one. Under ties, both can be far from S, on opposite sides."""
        unique = self.lower > 1 or self.above >= 1
        stable, items = padded(self.stable, self._total), self.question.items
        unstable = int((~stable).sum()) if items is None else items.most_moves(stable)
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
        both = self.stable is not None and (self.stable & (self._fragile | self.changed)).any()
        crossed = self.lower > self.upper or math.inf > self.above >= self.upper
        crossed = crossed or self.regret_lower > self.regret_upper
        return bool(self.gap < 0 or crossed or both or (self._moved and self._moved > self._moves_at_most))
