"""What a relaxation sets out to prove about a tour, in the checker's integer weights."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from prsolve.check.tsp.public import MAX_CITIES, MAX_WEIGHT, Weights, integer_sum, length_bound, outward_total
from prsolve.core.numbers import Array
from prsolve.core.solver import Evidence, Run
from prsolve.problems.tsp.instance import Tsp

_SECONDS_PER_PAIR = 1.5e-7
_TOUR_WEIGHT = 2**50
"""About what the tour weighs: small enough for floats to add exactly, and fine enough to round duals to."""


@dataclass(frozen=True)
class Proof:
    """That every tour, but the listed ones, weighs at least the target."""

    weights: Weights
    target: int
    fields: Evidence | None
    """None if it is too long to be checked."""
    listed: Sequence[Array] = ()

    def content(self) -> Evidence:
        assert self.fields is not None
        return {"scale": self.weights.scale, "target": self.target - drift(self.weights), **self.fields}

    @property
    def length(self) -> Fraction:
        """A bound on all tours, in the user's units."""
        spared = (outward_total(self.weights.instance, tour, np.roll(tour, -1), -1) for tour in self.listed)
        return min([length_bound(self.weights, self.target - drift(self.weights)), *spared])


def has_time_for_pairs(size: int, run: Run, passes: float = 3) -> bool:
    """Whether branch and cut can take so many cities, and price all their pairs so often."""
    return size <= MAX_CITIES and run.budget.remaining > passes * _SECONDS_PER_PAIR * size**2 / 2


def drift(weights: Weights) -> int:
    """What a proof keeps in hand, since another machine's sines may differ in their last digits."""
    distance = weights.instance.distance
    return 64 * len(weights.tour) + 2**10 if distance and distance.name == "great-circle" else 0


class Goal:
    """That no tour is shorter; or with a factor, that no rival beats (if strict, ties) the stretched tour."""

    def __init__(
        self, instance: Tsp, tour: Array, factor: Fraction | None = None, strict: bool = False
    ) -> None:
        self.instance, self.tour, self.factor, self.strict = instance, tour, factor, strict
        stretch = factor or Fraction(1)
        length = (
            outward_total(instance, tour, np.roll(tour, -1), 1) / instance.unit * max(stretch, Fraction(1))
        )
        length = length or Fraction(1, 1 if instance.exact else 2**500)
        whole = stretch.denominator if instance.exact and length * stretch.denominator <= _TOUR_WEIGHT else 1
        room = _TOUR_WEIGHT / (length * whole)
        exponent = min(room.numerator.bit_length() - room.denominator.bit_length(), 1000)
        scale = whole * Fraction(2) ** max(exponent, 0 if whole > 1 else -1000)
        self.weights = Weights(instance, tour, scale, factor)
        self._step = max(1, math.ceil(scale / stretch.denominator)) if instance.exact else 1
        self.weight = integer_sum(self.weights.own)
        """Of the best tour known."""

    @property
    def target(self) -> int:
        return (
            self.weight + (1 if self.strict else 1 - self._step) + (drift(self.weights) if self.factor else 0)
        )

    @property
    def enough(self) -> int:
        """The least target that settles the matter, given the instance's tolerance."""
        return self.target - (0 if self.factor else int(self.weight * self.instance.tolerance / 4))

    @property
    def cost_scale(self) -> float:
        """Brings a typical edge to where an LP solver's absolute tolerances do least harm."""
        typical = max(self.weight, MAX_WEIGHT >> 24) / len(self.tour)
        return 2.0 ** (14 - math.ceil(math.log2(typical)))
