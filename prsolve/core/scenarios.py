"""An instance under other weights within their ranges. Regret, fragile items and draws need no more of a family.

No scenario is harder on a solution than its *worst* one, in which the weights that it uses are as bad as they can be
and all others as good. Its *best* one is the reverse, and a solution is optimal in some scenario exactly when it is
in that one (Yaman, Karaşan and Pınar, 2001).
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Generic, TypeVar

import numpy as np

from prsolve.core.instance import View
from prsolve.core.numbers import Array, Rationals, narrowed
from prsolve.core.uncertainty import Uncertainty

ViewType = TypeVar("ViewType", bound=View)

_SHORT_BITS = 44
_DRAW_BITS = 12


def _same(solution: Array) -> Array:
    return solution


@dataclass(frozen=True)
class Restriction(Generic[ViewType]):
    """A smaller instance whose solutions are those that keep the stable items, with the same objectives."""

    view: ViewType
    lift: Callable[[Array], Array] = _same
    project: Callable[[Array], Array] = _same
    """The inverse of `lift`. Of a solution that changes a stable item, it makes any other."""


class Scenarios(ABC, Generic[ViewType]):
    """A scenario has the class and the solutions of `view`, so solvers get an instance and the checker a view."""

    def __init__(self, view: ViewType, uncertainty: Uncertainty) -> None:
        self.view, self.uncertainty = view, uncertainty

    @abstractmethod
    def corner(self, solution: Array, best: bool, inward: bool) -> ViewType:
        """The solution's worst or best scenario. Rounding stays within range if `inward`, or else covers them."""

    @abstractmethod
    def drawn(self, rng: np.random.Generator) -> ViewType:
        """Each weight uniformly from its range."""

    def restricted(self, scenario: ViewType, solution: Array, stable: Array) -> Restriction[ViewType]:
        """A family that can fix the stable items of a solution makes every later solve cheaper."""
        return Restriction(scenario)


class ListedScenarios(Scenarios[ViewType]):
    """For weights that can be listed, where the objective grows with the sum of those that a solution uses."""

    signed = False
    """Whether weights may be negative. If not, their ranges stop at 0."""

    @abstractmethod
    def given(self) -> tuple[Rationals, Rationals, Array | bool]:
        """The first three arguments of `Uncertainty.ends`."""

    @abstractmethod
    def uses(self, solution: Array) -> Array:
        """A truth value per weight."""

    @abstractmethod
    def reweighted(self, weights: Rationals) -> ViewType:
        """The instance with these weights, and no exceptions."""

    def solutions(self, solution: Array, stable: Array, limit: int) -> Array | None:
        """A row for every solution that keeps the stable items of one, or None if there are more than `limit`."""
        return None

    @cached_property
    def ends(self) -> tuple[Rationals, Rationals]:
        return self.uncertainty.ends(*self.given(), self.signed)

    @cached_property
    def _short_ends(self) -> tuple[Rationals, Rationals]:
        """Full-precision floats are rounded inward to short numbers, on which an optimum can be proven exactly."""
        low, high = self.ends
        total = int(np.maximum(np.abs(low.units), np.abs(high.units)).sum())
        if not self.view.tolerance or total.bit_length() <= _SHORT_BITS:
            return low, high
        unit = low.unit * 2 ** (total.bit_length() - _SHORT_BITS)
        bottom, top = low.ceil(unit), high.floor(unit)
        return (Rationals(bottom, unit), Rationals(top, unit)) if (bottom <= top).all() else (low, high)

    def raised(self, solution: Array, best: bool) -> Array:
        """The weights that are at the top of their range in the solution's worst or best scenario."""
        return self.uses(solution) ^ (best != self.view.maximize)

    def corner(self, solution: Array, best: bool, inward: bool) -> ViewType:
        low, high = self._short_ends if inward else self.ends
        units = np.where(self.raised(solution, best), high.units, low.units)
        return self.reweighted(Rationals.reduced(units, low.unit))

    def drawn(self, rng: np.random.Generator) -> ViewType:
        low, high = self._short_ends
        widths = (high.units - low.units).astype(np.float64)
        typical = float(np.median(widths[widths > 0])) if widths.any() else math.inf
        finer = 2 ** math.ceil(max(_DRAW_BITS - math.log2(typical), 0))
        bottom, top = (end.floor(low.unit / finer) for end in (low, high))
        steps = np.rint(rng.random(len(widths)) * widths * finer)
        if object in (bottom.dtype, top.dtype):
            steps = np.array(list(map(int, steps)), object)
        units = np.minimum(bottom + steps.astype(np.result_type(bottom, top)), top)
        return self.reweighted(Rationals.reduced(narrowed(units), low.unit / Fraction(finer)))
