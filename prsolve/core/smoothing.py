"""What a problem tells `smooth`: how to perturb it, what to measure, and what theory promises."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from prsolve.core.errors import InputError
from prsolve.core.instance import Instance
from prsolve.core.numbers import Array, Rationals
from prsolve.core.result import Result

Measures = dict[str, int | float | None]


@dataclass(frozen=True)
class WorstCaseBound:
    """An upper bound O(nᵃ·xᵇ) on a measure's expectation, over all adversaries; x is 1/σ or φ."""

    measure: str
    formula: str
    source: str
    n_exponent: float | None
    noise_exponent: float | None


class Smoothing(ABC):
    searches: Mapping[str, Mapping[str, Any]]
    """The local searches to study, the default first, each with the options that `measure` needs."""
    noises: tuple[str, ...]
    """`sigma` for Gaussian noise on points, `phi` for weights of bounded density."""
    worst_starts: Mapping[str, str] = {}
    """By family, the `init` from which it is a worst case."""
    stand_ins: Mapping[tuple[str, str], str] = {}
    """By family and noise, the family to study in place of one that cannot take that noise."""

    @abstractmethod
    def scaled(self, instance: Any, noise: str, distance: str | None) -> Instance:
        """The adversary's instance: its points in the unit cube, or its weights at most 1 in size."""

    @abstractmethod
    def perturbed(self, scaled: Any, noise: str, amount: float, rng: np.random.Generator) -> Instance: ...

    @abstractmethod
    def measure(self, result: Result) -> Measures:
        """Of one run. Several starts are averaged, except in `smallest_…` and `longest_…`."""

    def can_list_steps(self, instance: Any) -> bool:
        return False

    def delta_min(self, instance: Any) -> float | None:
        """The least improvement of any step from any solution, if one improves. Needs `can_list_steps`."""
        return None

    @abstractmethod
    def bounds(self, scaled: Any, search: str, noise: str) -> list[WorstCaseBound]: ...


def in_unit_cube(points: Array) -> Array:
    """Shifted, and scaled by one factor so that shapes stay."""
    shifted = points.astype(np.float64) - points.min(axis=0)
    return shifted / (shifted.max() or 1.0)


def at_most_one(weights: Rationals) -> Rationals:
    return Rationals(weights.units, Fraction(1, int(np.abs(weights.units).max(initial=1))))


def on_fine_grid(values: Array) -> Rationals:
    """Numbers up to 1 in size, on the finest binary grid at which sums of 64-bit integers stay exact."""
    bits = min(49, 58 - values.size.bit_length())
    return Rationals(np.rint(values * 2.0**bits).astype(np.int64), Fraction(1, 2**bits))


def with_bounded_density(weights: Rationals, low: int, phi: float, rng: np.random.Generator) -> Rationals:
    """Each weight, drawn again from an interval of length 1/φ that holds it and lies within [low, 1]."""
    if phi * (1 - low) < 1:
        raise InputError(f"phi must be at least {1 / (1 - low):g}, the uniform density on [{low}, 1]")
    if phi == math.inf:
        return weights
    share = 1 / (phi * (1 - low))
    return on_fine_grid((1 - share) * weights.floats() + share * rng.uniform(low, 1, len(weights)))


def least_positive(values: Array, rounding: float = 0.0) -> float | None:
    positive = values[values > rounding]
    return float(positive.min()) if positive.size else None
