"""What a problem tells `smooth`: how to perturb it, what to measure, and what theory promises."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from prsolve.core.errors import InputError
from prsolve.core.instance import Instance
from prsolve.core.numbers import Array, Rationals
from prsolve.core.plugins import problem_named
from prsolve.core.result import Result
from prsolve.core.scenarios import ListedScenarios
from prsolve.core.uncertainty import Uncertainty

Measures = dict[str, int | float | None]


@dataclass(frozen=True)
class WorstCaseBound:
    """An upper bound O(nᵃ·xᵇ) on a measure's expectation, over all adversaries; x is 1/σ or φ."""

    measure: str
    formula: str
    source: str
    n_exponent: float | None
    noise_exponent: float | None


@dataclass(frozen=True)
class TailBound:
    """An upper bound c/tᵉ on the chance that some run takes t steps or more. c is None if it is hidden in an O."""

    formula: str
    source: str
    exponent: float
    constant: float | None = None

    def at(self, steps: float) -> float | None:
        return None if self.constant is None else min(1.0, self.constant / max(steps, 1) ** self.exponent)


class Smoothing:
    """As it stands, it serves any problem that has `ListedScenarios` or `Instance.displaced`, in the user's units."""

    searches: Mapping[str, Mapping[str, object]] = {}
    """Local searches, the default first, each with the options that `measure` needs. Any other heuristic runs too."""
    noises: tuple[str, ...] = ("sigma", "phi")
    """`sigma` for Gaussian noise on points, `phi` for weights of bounded density."""
    worst_cases: Mapping[str, Mapping[str, str]] = {}
    """By family, the `init` and the `pivot` under which it is a worst case."""
    stand_ins: Mapping[tuple[str, str], str] = {}
    """By family and noise, the family to study in place of one that cannot take that noise."""

    def scaled(self, instance: Any, noise: str, distance: str | None) -> Instance:
        """The adversary's instance: its points in the unit cube, or its weights at most 1 in size."""
        return instance

    def perturbed(self, scaled: Any, noise: str, amount: float, rng: np.random.Generator) -> Instance:
        if noise == "sigma":
            if type(scaled).displaced is Instance.displaced:
                raise InputError(f"{scaled.problem} has no points for --sigma to move; try --phi")
            return scaled.displaced(amount, rng)
        problem = problem_named(scaled.problem)
        listed = problem.checker and problem.load("checker").scenarios_type
        if not (listed and issubclass(listed, ListedScenarios)):
            raise InputError(f"{scaled.problem} lists no weights for --phi to draw")
        scenarios = listed(scaled, Uncertainty())
        return scenarios.reweighted(redrawn(scenarios.given()[0], -scenarios.signed, amount, rng))

    def measure(self, result: Result) -> Measures:
        """Of one run. Several starts are averaged, except in `smallest_…` and `longest_…`."""
        gains = result.details.get("gains")
        return {} if gains is None else {"smallest_improvement": least_positive(np.asarray(gains))}

    def can_list_steps(self, instance: Any) -> bool:
        return False

    def delta_min(self, instance: Any) -> float | None:
        """The least improvement of any step from any solution, if one improves. Needs `can_list_steps`."""
        return None

    def bounds(self, scaled: Any, search: str, noise: str) -> list[WorstCaseBound]:
        return []

    def tail_bound(self, scaled: Any, search: str, noise: str, amount: float) -> TailBound | None:
        return None


def smoothing_of(problem: str) -> Smoothing:
    found = problem_named(problem)
    return Smoothing() if found.smoothing is None else found.load("smoothing")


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


def redrawn(weights: Rationals, low: int, phi: float, rng: np.random.Generator) -> Rationals:
    """The same noise, for weights in any units: the largest in size counts as 1."""
    shares = at_most_one(weights)
    drawn = with_bounded_density(shares, low, phi, rng)
    return Rationals(drawn.units, drawn.unit * weights.unit / shares.unit)


def least_positive(values: Array, rounding: float = 0.0) -> float | None:
    positive = values[values > rounding]
    return float(positive.min()) if positive.size else None
